"""Importing what came through the web pages."""

from pathlib import PurePath

from feedspiders.actions.remote import EDITABLE
from feedspiders.errors import UsageError
from feedspiders.importers.adding import Arrival, add_sites
from feedspiders.importers.reading import translate
from feedspiders.importers.translation import BrokenFile
from feedspiders.limits import Limits
from feedspiders.store.paths import Home


def import_upload(home: Home, file_name: str, content: bytes, typed: str) -> tuple[list[Arrival], list[str]]:
    """Of a file, if it has a name, and of typed addresses. Gives what came in, and why other entries did not."""
    sites, skipped = [], []
    given = [(file_name, content, False)] if file_name else []
    given += [("the addresses", typed.encode(errors="replace"), True)] if typed.strip() else []
    for label, data, is_typed in given:
        try:
            found = translate(data, PurePath(label).stem, Limits.load(), is_typed)
        except BrokenFile as cause:
            raise UsageError(f"In {label}: {cause}") from None
        sites += found.sites
        skipped += found.skipped
    # An upload may set no more than the form may.
    return add_sites(home, sites, EDITABLE), skipped
