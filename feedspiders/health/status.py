"""How each site stands. The dashboard, `status`, the metrics and the health feed all ask here."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from feedspiders.errors import DefinitionError
from feedspiders.history.record import Record, Setback
from feedspiders.history.schedule import asked_to_wait_until, next_due, overdue_from
from feedspiders.history.state import State
from feedspiders.problems import Problem, Reason, as_problem, joined, problem
from feedspiders.site import NAME, Site
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import Summary, last_unstored, read_summary
from feedspiders.store.paths import Home
from feedspiders.store.privacy import why_private

_FAILURES_BEFORE_ALERT = 3
_NAMED_MEMBERS = 3
# A site that asks for a longer rest is reported without waiting for more failures.
_LONG_REST = 86400
_UNSTORED = problem("unstored", "its last crawl could not be stored", "check the disk's space and permissions")


class Standing(NamedTuple):
    state: State
    cause: Reason = ""
    # False while the trouble may yet pass by itself, as after a single failure. The health feed waits that out.
    is_settled: bool = True


@dataclass(frozen=True, slots=True)
class SiteStatus:
    name: str
    # None when the definition is wrong.
    site: Site | None
    record: Record
    definition_error: Reason = ""
    title: str = ""
    # None for a feed that anyone may read.
    why_private: Problem | None = None
    # Of a merged feed.
    members: tuple["SiteStatus", ...] = ()

    @property
    def is_private(self) -> bool:
        return self.why_private is not None

    @property
    def state(self) -> State:
        return State.PAUSED if self.site and not self.site.enabled else self.standing.state

    @property
    def problem(self) -> Problem:
        return as_problem(self.standing.cause)

    @property
    def message(self) -> str:
        return str(self.problem)

    @property
    def outcome(self) -> State | None:
        """The nearest of the five outcomes that a crawl can have. None before the first crawl."""
        match state := self.standing.state:
            case State.INVALID:
                return State.FAILED
            case State.NEW | State.STALE | State.UNSURE:
                return self.record.outcome
        return state

    @property
    def is_up(self) -> bool:
        return self.outcome is not None and not self.outcome.is_broken and "overdue" not in self.problem.codes

    @property
    def next_due(self) -> float | None:
        """None for a site that is not crawled by itself, and 0 for one that is due at once."""
        return next_due(self.site, self.record, time.time()) if self.site and self.site.enabled else None

    @property
    def standing(self) -> Standing:
        """The state as if the site were not paused. The tests go from the gravest down, and the first decides."""
        site, record, now = self.site, self.record, time.time()
        if site is None:
            return Standing(State.INVALID, self.definition_error)
        if (setback := record.setback) and setback.definition == site.digest:
            state = State.INVALID if setback.kind == "invalid" else State.FAILED
            return Standing(state, setback.cause, setback.is_serious)
        if record.outcome == State.FAILED:
            return _failing(site, record, now)
        if record.outcome == State.EMPTY:
            return Standing(State.EMPTY, record.message)
        quiet = _quiet(site, record, now)
        if site.enabled and record.last_success and now > overdue_from(site, record.last_success):
            cause, advice = "it has had no good crawl since {then}", "check that cron or the service runs, and the disk"
            overdue = problem("overdue", cause, advice, then=_utc(record.last_success))
            # Being overdue is no news for the health feed: whatever could write that is about to crawl the site.
            return Standing(State.STALE, joined(overdue, quiet), is_settled=bool(quiet))
        if partial := self._partial():
            return partial
        if record.doubt:
            return Standing(State.UNSURE, record.doubt)
        if quiet:
            return Standing(State.STALE, quiet)
        return Standing(record.outcome or State.NEW, record.message)

    def _partial(self) -> Standing | None:
        record = self.record
        of_receivers = record.send_error or record.receiver_fault
        is_own = record.outcome == State.PARTIAL or bool(of_receivers)
        unwell = {one.name: one.standing for one in self.members if one.state.is_broken or one.state is State.PARTIAL}
        if not is_own and not unwell:
            return None
        causes = joined(record.message, of_receivers, record.doubt, *_about_members(unwell))
        return Standing(State.PARTIAL, causes, is_own or any(one.is_settled for one in unwell.values()))


def build_status(
    home: Home, definitions: Definitions, name: str, summary: Summary, status_of_member: Callable[[str], SiteStatus]
) -> SiteStatus:
    title, record = (summary.about and summary.about.title) or name, summary.record
    privacy = why_private(home, definitions, name)
    try:
        site = definitions.site(name)
    except DefinitionError as error:
        return SiteStatus(name, None, record, error.problem, title, privacy)
    if not record.setback and record.last_attempt and record.last_attempt < last_unstored(home, name) <= time.time():
        record = replace(record, setback=Setback("unstored", _UNSTORED, site.digest))
    members = tuple(map(status_of_member, dict.fromkeys(site.merge)))
    return SiteStatus(name, site, record, "", site.title or title, privacy, members)


def status_of(home: Home, definitions: Definitions, name: str) -> SiteStatus:
    summary = read_summary(home, name) if NAME.fullmatch(name) else Summary()
    return build_status(home, definitions, name, summary, lambda member: status_of(home, definitions, member))


def statuses_of(home: Home, definitions: Definitions) -> dict[str, SiteStatus]:
    return {name: status_of(home, definitions, name) for name in definitions.names}


def _failing(site: Site, record: Record, now: float) -> Standing:
    until = asked_to_wait_until(record, now)
    if until - (record.last_attempt or now) >= _LONG_REST:
        cause, advice = "the site asked to be left alone until {until}", "to try sooner, {run.crawl}"
        rest = problem("asked-to-wait", cause, advice, until=_utc(until), site=site.name)
        return Standing(State.FAILED, joined(record.message, rest))
    if record.failures >= _FAILURES_BEFORE_ALERT:
        often = problem("keeps-failing", "it failed {count} times running", count=record.failures)
        return Standing(State.FAILED, joined(record.message, often))
    return Standing(State.FAILED, record.message, is_settled=False)


def _quiet(site: Site, record: Record, now: float) -> Problem | None:
    if not (site.stale_after and record.last_new and now - record.last_new > site.stale_after):
        return None
    advice = "check whether the list has moved, or raise {key.stale_after}"
    return problem("quiet", "nothing new has come since {then}", advice, then=_utc(record.last_new))


def _about_members(unwell: dict[str, Standing]) -> list[Reason]:
    causes: list[Reason] = [
        problem("member-unwell", "its member {name:site} is {state}: {cause}", name=name, state=state, cause=cause)
        for name, (state, cause, _) in unwell.items()
    ]
    more = len(causes) - _NAMED_MEMBERS
    return causes[:_NAMED_MEMBERS] + ([f"and {more} more"] if more > 0 else [])


def _utc(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))
