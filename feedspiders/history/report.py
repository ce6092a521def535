"""What a visit found, and the history that follows from it."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec.structs import replace

from feedspiders.history.about import About
from feedspiders.history.identity import recognise
from feedspiders.history.merge import adopt, expire, merge
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Notes
from feedspiders.history.pairing import Rules
from feedspiders.history.record import Outcome, Record
from feedspiders.site import Site

GOOD_OUTCOMES = ("ok", "unchanged", "partial")
CHART_DAYS = 28


@dataclass(slots=True)
class SiteDone:
    """The end of one site's visit. The spider yields it after the site's items, and the pipeline then publishes."""

    site: Site
    # The history that the visit started from.
    basis: History
    at: float
    outcome: Outcome
    notes: Notes
    message: str = ""
    # What the site lists now, in the page's order. None if that was not read.
    listed: list[Entry] | None = None
    # The guids of those that are new or changed.
    fresh: set[str] = field(default_factory=set)
    about: About | None = None
    rules: Rules = field(default_factory=Rules)
    # See `merge`.
    withdrawn: Collection[str] = ()
    pages_read: Collection[str] | None = None
    not_before: float | None = None


def apply(history: History, done: SiteDone) -> tuple[History, int]:
    """The history after a visit, and the number of new items. `history` may be newer than the visit's basis."""
    overtaken = history.record.last_attempt != done.basis.record.last_attempt
    listed, arrived = done.listed, 0
    if listed is not None:
        known = history.known
        if overtaken:
            listed = adopt(listed, recognise(listed, known, done.rules)[0], known, done.at)
        arrived = len({entry.guid for entry in listed}.difference(entry.guid for entry in known))
        after = merge(history, listed, done.at, done.site.retention, done.withdrawn, done.pages_read)
        after.about = done.about or history.about or About()
    elif done.outcome in GOOD_OUTCOMES:
        after = expire(history, done.at, done.site.retention)
    else:
        after = history
    # Notes describe the entries beside them, so those of an overtaken visit count only with its items.
    notes = done.notes if listed is not None or not overtaken else history.notes
    return replace(after, notes=notes, record=_recorded(history.record, done, len(after.entries), arrived)), arrived


def _recorded(before: Record, done: SiteDone, items: int, arrived: int) -> Record:
    good = done.outcome in GOOD_OUTCOMES
    arrivals = before.arrivals
    if arrived:
        today, oldest = day_of(done.at), day_of(done.at - CHART_DAYS * 86400)
        arrivals = {day: count for day, count in arrivals.items() if day > oldest}
        arrivals[today] = arrivals.get(today, 0) + arrived
    return Record(
        outcome=done.outcome,
        message=done.message,
        items=items,
        last_attempt=done.at,
        last_success=done.at if good else before.last_success,
        last_new=done.at if arrived or (good and before.last_new is None) else before.last_new,
        failures=before.failures + 1 if done.outcome == "failed" else 0,
        not_before=done.not_before,
        definition=done.site.digest,
        arrivals=arrivals,
    )


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))
