"""Which sites may be due, found without validating every definition and reading every store.

The index is only a shortcut. Each time in it holds for one version of sites.json and of the site's store, and is the
earliest at which the site can be due.
"""

import msgspec

from feedspiders.errors import DefinitionError
from feedspiders.files import FileVersion, version_of
from feedspiders.history.schedule import next_due
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import read_record
from feedspiders.store.paths import Home

_NAME = "_due"


class _Index(msgspec.Struct):
    definitions: str
    made: float
    # For the sites that were not due: the store's version, and the time. It is None for a paused site.
    sites: dict[str, tuple[FileVersion | None, float | None]]


def maybe_due(home: Home, definitions: Definitions, now: float) -> list[str]:
    """The names of the sites that are due, are wrongly defined or have messages to send."""
    index = _Index(definitions.revision, now, {})
    stored = home.read_cache(_NAME, _Index)
    # After the clock has stepped back, its times may be too late.
    known = stored.sites if stored and stored.definitions == index.definitions and stored.made <= now else {}
    names = []
    for name in definitions.names:
        version, entry = version_of(home.store_file(name)), known.get(name)
        if entry is None or entry[0] != version or _is_past(entry[1], now):
            entry = version, _due_time(home, definitions, name, now)
        if _is_past(entry[1], now):
            names.append(name)
        else:
            index.sites[name] = entry
    if index.sites != known:
        home.save_cache(_NAME, index)
    return names


def _due_time(home: Home, definitions: Definitions, name: str, now: float) -> float | None:
    try:
        site = definitions.site(name)
    except DefinitionError:
        return 0
    if not site.enabled:
        return None
    record = read_record(home, name)
    return 0 if record.unsent else next_due(site, record, now)


def _is_past(due: float | None, now: float) -> bool:
    return due is not None and due <= now
