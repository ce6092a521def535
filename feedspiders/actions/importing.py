"""Importing subscriptions that came through the web pages."""

from collections.abc import Mapping

from feedspiders.actions.remote import EDITABLE
from feedspiders.errors import UsageError
from feedspiders.importers.adding import Arrival, add_sites
from feedspiders.importers.reading import translate_subscriptions
from feedspiders.importers.translation import BrokenFile, TranslatedSite
from feedspiders.importers.validation import make_literal
from feedspiders.store.paths import Home


def import_subscriptions(home: Home, lists: Mapping[str, bytes]) -> tuple[list[Arrival], list[str]]:
    """`lists` are OPML or URLs, by what to call them. Gives what came in, and why other entries did not."""
    sites, skipped = [], []
    for label, data in lists.items():
        try:
            found = translate_subscriptions(data)
        except BrokenFile as cause:
            raise UsageError(f"In {label}: {cause}") from None
        sites += found.sites
        skipped += found.skipped
    for site in sites:
        _keep_to_editable_keys(site)
    return add_sites(home, sites, withhold_secrets=True), skipped


def _keep_to_editable_keys(site: TranslatedSite) -> None:
    """An upload may set no more than the form may."""
    # This moves a password from the address into the headers.
    make_literal(site)
    for key in [key for key in site.keys if key not in EDITABLE]:
        del site.keys[key]
        site.missing.append(f"{key}: can be set only in sites.json")
