"""Merging what a page lists into a history: lasting guids and dates, and retention."""

from collections import Counter
from collections.abc import Collection, Sequence
from operator import attrgetter

from msgspec.structs import replace

from feedspiders.extract.links import link_key
from feedspiders.extract.text import digest
from feedspiders.history.model import Entry, History

REMEMBERED = 1_000

_shown = attrgetter(
    *("guid", "title", "link", "date", "description", "content", "author", "categories", "image", "enclosure"),
    *("comments", "fields", "source", "upcoming"),
)


def adopt(
    drafts: Sequence[Entry],
    matches: Sequence[Entry | None],
    stored: Sequence[Entry],
    now: float,
    redate: bool = False,
) -> list[Entry]:
    """The drafts with their lasting guids and dates. With `redate`, the page's date replaces the stored one."""
    new = [draft for draft, match in zip(drafts, matches, strict=True) if match is None]
    taken = {entry.guid for entry in stored} if new else set()
    mentions = Counter(link_key(draft.link) for draft in drafts) if new else Counter()
    # Undated items are a second apart, so that readers keep the page's order, and all lie above what came before.
    latest = max((entry.date for entry in stored), default=0)
    arrival = max(int(now), latest + sum(not draft.date for draft in new))
    listed = []
    for draft, match in zip(drafts, matches, strict=True):
        if match is None:
            entry = replace(draft, guid=_new_guid(draft, taken, mentions[link_key(draft.link)] > 1))
            taken.add(entry.guid)
            if not entry.date:
                entry.date, arrival = arrival, arrival - 1
        elif draft is match:
            entry = match
        else:
            entry = _continued(draft, match, redate)
        listed.append(entry if entry.last_seen is None else replace(entry, last_seen=None))
    return listed


def _new_guid(draft: Entry, taken: set[str], link_is_shared: bool) -> str:
    guid = draft.guid or ("" if draft.linkless or link_is_shared else draft.link)
    attempt = 0
    while not guid or guid in taken:
        suffix = digest(draft.site_id or (draft.title, draft.description_digest, draft.date_text_digest), attempt)
        guid, attempt = f"{draft.link}{'-' if '#' in draft.link else '#'}{suffix}", attempt + 1
    return guid


def _continued(draft: Entry, match: Entry, redate: bool) -> Entry:
    entry = replace(draft, guid=match.guid)
    if not (redate and draft.dating == "page"):
        entry.date, entry.utc_offset = match.date, match.utc_offset
        if match.dating == "page" and not redate:
            entry.dating = "page"
        elif draft.dating == "page":
            # Its date can be read now, but readers have the one that it came with.
            entry.dating, entry.upcoming = "none", match.upcoming
    return entry


def merge(
    history: History,
    listed: Sequence[Entry],
    now: float,
    retention: float,
    withdrawn: Collection[str] = (),
    pages_read: Collection[str] | None = None,
) -> History:
    """The history after a good crawl.

    `withdrawn` are guids that leave the feed at once. `pages_read` is given when some pages failed: the items of the
    other pages were not seen to leave, so they stay listed.
    """
    current = {entry.guid: entry for entry in listed}
    in_feed = {entry.guid for entry in history.entries}
    entries = [entry for entry in listed if entry.guid not in in_feed]
    for entry in history.entries:
        if entry.guid in current:
            entry = current[entry.guid]
        elif entry.last_seen is None and (pages_read is None or entry.page in pages_read or entry.guid in withdrawn):
            entry = replace(entry, last_seen=history.record.last_success or now)
        entries.append(entry)
    # The sort is stable, so items of one date keep the page's order, with later arrivals on top.
    entries.sort(key=attrgetter("date"), reverse=True)
    remembered = [entry for entry in history.remembered if entry.guid not in current]
    merged = expire(replace(history, entries=entries, remembered=remembered), now, retention, withdrawn)
    return _dated(merged, history, now)


def expire(history: History, now: float, retention: float, withdrawn: Collection[str] = ()) -> History:
    """Take the items that left the site over `retention` ago out of the feed."""
    expired = {
        entry.guid: entry
        for entry in history.entries
        if entry.last_seen is not None and (now - entry.last_seen > retention or entry.guid in withdrawn)
    }
    if not expired:
        return history
    remembered = [*map(_remembrance, expired.values()), *history.remembered]
    remembered.sort(key=lambda entry: entry.last_seen or 0, reverse=True)
    entries = [entry for entry in history.entries if entry.guid not in expired]
    return replace(history, entries=entries, remembered=remembered[:REMEMBERED], updated=int(now))


def _remembrance(entry: Entry) -> Entry:
    kept = (
        "title",
        "link",
        "guid",
        "date",
        "dating",
        "last_seen",
        "site_id",
        "linkless",
        "description_digest",
        "date_text_digest",
    )
    return Entry(**{name: getattr(entry, name) for name in kept})


def _dated(merged: History, before: History, now: float) -> History:
    same = len(merged.entries) == len(before.entries) and all(
        new is old or _shown(new) == _shown(old) for new, old in zip(merged.entries, before.entries, strict=True)
    )
    return replace(merged, updated=before.updated if same and before.updated else int(now))
