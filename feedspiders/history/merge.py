"""Merging what a page lists into a history: lasting guids and dates, and retention.

Retention also undoes what a clock that was ahead did to it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from msgspec.structs import replace

from feedspiders.history.identity.pairing import differ
from feedspiders.history.model import Content, Entry, History, Leap
from feedspiders.markup.links import link_key
from feedspiders.markup.text import digest, html_to_text

# How many expired items are remembered, beyond as many as the site's longest list holds.
REMEMBERED = 1_000

_content_of = attrgetter(*Content.__struct_fields__)
_REMEMBERED_FIELDS = (
    *("title", "link", "guid", "date", "dating", "utc_offset", "updated", "last_seen"),
    *("original", "site_id", "linkless", "description_digest", "date_text_digest", "announced", "due"),
)

# A stored time that is more seconds ahead than this came from a clock that was wrong.
_CLOCK_SKEW = 600
# Longer than the pause between the crawls of a daily site.
_LEAST_LEAP = 2 * 86400
# A clock that has not come back by then was right, and the crawls had only paused.
_LEAP_KEPT_FOR = 30 * 86400


def adopt(
    drafts: Sequence[Entry],
    matches: Sequence[Entry | None],
    stored: Sequence[Entry],
    now: float,
    redate: bool = False,
) -> list[Entry]:
    """The drafts with their lasting guids and dates. With `redate`, the page's date replaces the stored one."""
    # An update is a new item under a known link.
    matches = [
        None if match and draft.replaces == match.guid != draft.guid else match
        for draft, match in zip(drafts, matches, strict=True)
    ]
    has_new = not all(matches)
    taken = {entry.guid for entry in stored} if has_new else set()
    mentions = Counter(link_key(draft.link) for draft in drafts if has_new and not draft.change_of)
    arrivals = _arrival_dates(drafts, matches, stored, now)
    listed = []
    for position, (draft, match) in enumerate(zip(drafts, matches, strict=True)):
        if match is None:
            guid = _new_guid(
                draft, taken, bool(draft.change_of or draft.replaces) or mentions[link_key(draft.link)] > 1
            )
            entry = replace(draft, guid=guid, date=draft.date or arrivals[position])
            taken.add(guid)
        elif draft is match:
            entry = match
        else:
            entry = _continued(draft, match, now, redate)
        listed.append(entry if entry.last_seen is None else replace(entry, last_seen=None))
    return listed


def _new_guid(draft: Entry, taken: set[str], link_is_shared: bool) -> str:
    guid = draft.guid or ("" if draft.linkless or link_is_shared else draft.link)
    values, attempt = (draft.title, draft.description_digest, draft.date_text_digest), 0
    while not guid or guid in taken:
        suffix = digest(draft.replaces or draft.site_id or values, attempt)
        guid, attempt = f"{draft.link}{'-' if '#' in draft.link else '#'}{suffix}", attempt + 1
    return guid


def _continued(draft: Entry, match: Entry, now: float, redate: bool) -> Entry:
    # A draft that has a guid was already checked for edits, in a member of a merged feed or earlier in this crawl.
    is_edited = not draft.guid and _is_edited(draft, match)
    entry = replace(draft, guid=match.guid, updated=int(now) if is_edited else max(draft.updated, match.updated))
    entry.announced, entry.due = draft.announced or match.announced, draft.due or match.due
    entry.news = draft.news or match.news
    if not (redate and draft.dating == "page"):
        entry.date, entry.utc_offset = match.date, match.utc_offset
        if match.dating == "page" and not redate:
            entry.dating = "page"
        elif draft.dating == "page":
            # Its date can be read now, but readers have the one that it came with.
            entry.dating, entry.upcoming = "none", match.upcoming
    return entry


def _is_edited(draft: Entry, match: Entry) -> bool:
    """Whether the site changed what an item says. Reading the same page in a new way is no edit."""
    if draft.fingerprint and draft.fingerprint == match.fingerprint:
        return False
    if draft.text_digest and draft.text_digest == match.text_digest:
        return False
    return (
        draft.title != match.as_on_page().title
        or differ(draft.description_digest, match.description_digest)
        or differ(draft.enclosure, match.enclosure)
        or (differ(draft.content, match.content) and html_to_text(draft.content) != html_to_text(match.content))
    )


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
    # An entry that announces a change is on no page, so its `retention` starts at once.
    listed = [replace(entry, last_seen=now, fingerprint="") if entry.change_of else entry for entry in listed]
    current = {entry.guid: entry for entry in listed}
    in_feed = {entry.guid for entry in history.entries}
    entries = [entry for entry in listed if entry.guid not in in_feed]
    successors = {entry.replaces: entry.guid for entry in listed if entry.replaces}
    for entry in history.entries:
        if entry.guid in current:
            entry = current[entry.guid]
        elif entry.guid in successors and not entry.change_of:
            entry = replace(entry, change_of=successors[entry.guid], fingerprint="", last_seen=entry.last_seen or now)
        elif entry.last_seen is None and (pages_read is None or entry.page in pages_read or entry.guid in withdrawn):
            entry = replace(entry, last_seen=history.record.last_success or now)
        entries.append(entry)
    # The sort is stable, so items of one date keep the page's order, with later arrivals on top.
    entries.sort(key=attrgetter("date"), reverse=True)
    remembered = [entry for entry in history.remembered if entry.guid not in current and entry.guid not in successors]
    longest = max(history.longest_list, len(listed), sum(entry.last_seen is None for entry in history.entries))
    merged = replace(history, entries=entries, remembered=remembered, longest_list=longest)
    return _dated(expire(merged, now, retention, withdrawn), history, now)


def expire(history: History, now: float, retention: float, withdrawn: Collection[str] = ()) -> History:
    """Take the items that left the site over `retention` ago out of the feed."""
    history = _corrected(history, now)
    expired = {
        entry.guid: entry
        for entry in history.entries
        if entry.last_seen is not None and (now - entry.last_seen > retention or entry.guid in withdrawn)
    }
    if not expired:
        return history
    remembered = [_remembrance(entry) for entry in expired.values() if not entry.change_of] + history.remembered
    remembered.sort(key=lambda entry: entry.last_seen or 0, reverse=True)
    entries = [entry for entry in history.entries if entry.guid not in expired]
    del remembered[REMEMBERED + history.longest_list :]
    leap = _leap_to(now, history, (entry for entry in expired.values() if entry.guid not in withdrawn))
    return replace(history, entries=entries, remembered=remembered, updated=int(now), leap=leap)


def _remembrance(entry: Entry) -> Entry:
    return Entry(**{name: getattr(entry, name) for name in _REMEMBERED_FIELDS})


def _dated(merged: History, before: History, now: float) -> History:
    same = len(merged.entries) == len(before.entries) and all(
        new is old or _content_of(new) == _content_of(old)
        for new, old in zip(merged.entries, before.entries, strict=True)
    )
    return replace(merged, updated=merged.updated if same and before.updated else int(now))


def _arrival_dates(
    drafts: Sequence[Entry], matches: Sequence[Entry | None], stored: Sequence[Entry], now: float
) -> dict[int, int]:
    """The date of each new and undated draft, by its position. They are a second apart, to keep the page's order."""
    undated = [at for at, match in enumerate(matches) if match is None and not drafts[at].date]
    if not undated:
        return {}
    older = _older_items(undated, drafts, matches, stored)
    newer = undated[: len(undated) - len(older)]
    # Earlier arrivals were dated a second apart too, so the latest of many may lie in the future.
    horizon = now + _CLOCK_SKEW + len(stored)
    latest = max((entry.date for entry in stored if entry.date <= horizon), default=0)
    top = max(int(now), latest + len(newer))
    bottom = min([int(now), *(match.date for match in matches if match)]) - 1
    dates = {position: top - rank for rank, position in enumerate(newer)}
    return dates | {position: max(bottom - rank, 1) for rank, position in enumerate(older)}


def _older_items(
    undated: list[int], drafts: Sequence[Entry], matches: Sequence[Entry | None], stored: Sequence[Entry]
) -> list[int]:
    """The undated drafts that are old: they stand below all known items, on a site that adds new ones at the top."""
    known = {position: match for position, match in enumerate(matches) if match}
    last = max(known, default=len(drafts))
    below = [position for position in undated if position > last and not drafts[position].replaces]
    if len(below) < 2 or any(drafts[position].dating == "future" for position in below):
        return []
    listed = [entry for entry in stored if entry.last_seen is None and not entry.change_of]
    # Below a few pinned items, or on a page that lost all of its own, the list has only turned over.
    emptied_pages = {entry.page for entry in listed} - {drafts[position].page for position in known}
    if 2 * len(known) <= len(listed) or any(drafts[position].page in emptied_pages for position in below):
        return []
    first_date, last_date = known[min(known)].date, known[last].date
    # Items that arrived together are a second apart, so a wider gap shows that the upper ones came later.
    grew_at_top = first_date - last_date >= sum(last_date <= entry.date <= first_date for entry in stored)
    return below if last_date <= first_date and (grew_at_top or min(known) > 0) else []


def _leap_to(now: float, history: History, expired: Iterable[Entry]) -> Leap | None:
    """After a long gap between two crawls, what expires is kept whole, in case it was the clock that leapt."""
    last_crawl = history.record.last_success
    is_leap = last_crawl is not None and now - last_crawl > _LEAST_LEAP
    return Leap(now, list(expired)) if is_leap else history.leap


def _corrected(history: History, now: float) -> History:
    """The history as it should be if the clock has come back. Usually that is `history` itself."""
    if history.leap and now < history.leap.at - _CLOCK_SKEW:
        history = _with_leap_undone(history, history.leap)
    elif history.leap and now > history.leap.at + _LEAP_KEPT_FOR:
        history = replace(history, leap=None)

    def is_ahead(entry: Entry) -> bool:
        return entry.last_seen is not None and entry.last_seen > now + _CLOCK_SKEW

    def leaving_now(entries: list[Entry]) -> list[Entry]:
        return [replace(entry, last_seen=now) if is_ahead(entry) else entry for entry in entries]

    if history.updated <= now + _CLOCK_SKEW and not any(map(is_ahead, history.entries)):
        return history
    # What left while the clock was ahead would otherwise stay until the clock catches up.
    entries, remembered = leaving_now(history.entries), leaving_now(history.remembered)
    return replace(history, entries=entries, remembered=remembered, updated=min(history.updated, int(now)))


def _with_leap_undone(history: History, leap: Leap) -> History:
    """The items that expired early are in the feed again. Those whose time is really up expire once more."""
    in_feed = {entry.guid for entry in history.entries}
    restored = {entry.guid: entry for entry in leap.expired if entry.guid not in in_feed}
    entries = sorted([*history.entries, *restored.values()], key=attrgetter("date"), reverse=True)
    remembered = [entry for entry in history.remembered if entry.guid not in restored]
    return replace(history, entries=entries, remembered=remembered, leap=None)
