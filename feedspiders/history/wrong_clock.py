"""Undoing what a clock that was ahead did to a history's retention."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from feedspiders.history.model import Entry, History, Leap

# A stored time that is more seconds ahead than this came from a clock that was wrong.
CLOCK_SKEW = 600
# Longer than the pause between the crawls of a daily site.
_LEAST_LEAP = 2 * 86400
# A clock that has not come back by then was right, and the crawls had only paused.
_LEAP_KEPT_FOR = 30 * 86400


def leap_to(now: float, history: History, expired: Iterable[Entry]) -> Leap | None:
    """After a long gap between two crawls, what expires is kept whole, in case it was the clock that leapt."""
    last_crawl = history.record.last_success
    is_leap = last_crawl is not None and now - last_crawl > _LEAST_LEAP
    return Leap(now, list(expired)) if is_leap else history.leap


def corrected(history: History, now: float) -> History:
    """The history as it should be if the clock has come back. Usually that is `history` itself."""
    if history.leap and now < history.leap.at - CLOCK_SKEW:
        history = _with_leap_undone(history, history.leap)
    elif history.leap and now > history.leap.at + _LEAP_KEPT_FOR:
        history = replace(history, leap=None)

    def is_ahead(entry: Entry) -> bool:
        return entry.last_seen is not None and entry.last_seen > now + CLOCK_SKEW

    def leaving_now(entries: list[Entry]) -> list[Entry]:
        return [replace(entry, last_seen=now) if is_ahead(entry) else entry for entry in entries]

    if history.updated <= now + CLOCK_SKEW and not any(map(is_ahead, history.entries)):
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
