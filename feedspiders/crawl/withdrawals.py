"""The items that leave a feed at once, without waiting for `retention`."""

from collections.abc import Sequence

from feedspiders.crawl.matching import Matching
from feedspiders.crawl.paging import Reading
from feedspiders.extract.filters import passes_filters
from feedspiders.history.model import Entry
from feedspiders.sources.base import source_named


def turned_away_by_edit(reading: Reading, matching: Matching) -> set[str]:
    """The guids of the items that an edited filter, limit, URL or item selector no longer gives."""
    site, history = reading.site, reading.history
    unwanted = [entry for entry in history.entries if not passes_filters(entry.as_item(site.name), site)]
    if history.notes.list_digest != site.list_digest and not reading.problems:
        if not any(matching.matches):
            unwanted = history.entries
        # After a bad crawl, new selectors are a repair, and the items that left meanwhile belong to the same list.
        elif history.record.outcome in ("ok", "unchanged"):
            unwanted += [entry for entry in history.entries if entry.last_seen is None]
    return _not_listed([*unwanted, *filter(None, matching.matches)], matching.listed)


def outdated_changes(reading: Reading, listed: Sequence[Entry]) -> set[str]:
    """The guids of the changes that a watched text or product no longer lists."""
    choices = {page.name: page.found.choice for page in reading.pages}
    watched = {name for name, choice in choices.items() if choice and source_named(choice.source).lists_changes}
    return _not_listed([entry for entry in reading.history.entries if entry.page in watched], listed)


def _not_listed(entries: Sequence[Entry], listed: Sequence[Entry]) -> set[str]:
    return {entry.guid for entry in entries} - {entry.guid for entry in listed} if entries else set()
