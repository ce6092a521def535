"""How each site stands, for `feedspiders status`, the service and the health feed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from feedspiders.errors import DefinitionError
from feedspiders.health.alerts import Finding, finding_of
from feedspiders.health.state import Condition, condition_of
from feedspiders.history.record import GOOD_OUTCOMES, Record
from feedspiders.history.schedule import next_due
from feedspiders.problems import Problem
from feedspiders.site import NAME, Site
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.histories import Summary, read_summary
from feedspiders.store.paths import Home
from feedspiders.store.privacy import why_private


@dataclass(frozen=True, slots=True)
class SiteStatus:
    name: str
    # None when the definition is wrong.
    site: Site | None
    record: Record
    definition_error: str = ""
    title: str = ""
    # None for a feed that anyone may read.
    why_private: Problem | None = None
    # Of a merged feed.
    members: tuple["SiteStatus", ...] = ()

    @property
    def is_private(self) -> bool:
        return self.why_private is not None

    @property
    def state(self) -> str:
        """One of `condition.STATES`."""
        return "paused" if self.site and not self.site.enabled else self._condition.state

    @property
    def message(self) -> str:
        return self._condition.cause

    @property
    def outcome(self) -> str | None:
        """The state in the terms of a crawl. None before the first one."""
        state = self._condition.state
        return {"invalid": "failed", "new": None, "stale": self.record.outcome}.get(state, state)

    @property
    def is_up(self) -> bool:
        return self.outcome in GOOD_OUTCOMES

    @property
    def next_due(self) -> float | None:
        """None for a site that is not crawled by itself, and 0 for one that is due at once."""
        return next_due(self.site, self.record, time.time()) if self.site and self.site.enabled else None

    @property
    def finding(self) -> Finding | None:
        """What the health feed should hold true of it. None while that is open."""
        if self.site is None:
            return Finding("invalid", self.definition_error)
        last_try = self.record.setback or self.record
        if last_try.definition != self.site.digest:
            # The last crawl says nothing about a definition that was edited since.
            return None
        return finding_of(self.site, self._condition, self.record)

    @property
    def _condition(self) -> Condition:
        if self.site is None:
            return Condition("invalid", self.definition_error)
        members = {member.name: member._condition for member in self.members if member.state != "paused"}
        return condition_of(self.site, self.record, time.time(), members)


def build_status(
    home: Home, definitions: Definitions, name: str, summary: Summary, status_of_member: Callable[[str], SiteStatus]
) -> SiteStatus:
    title = (summary.about and summary.about.title) or name
    privacy = why_private(home, definitions, name)
    try:
        site = definitions.site(name)
    except DefinitionError as error:
        return SiteStatus(name, None, summary.record, str(error), title, privacy)
    members = tuple(map(status_of_member, dict.fromkeys(site.merge)))
    return SiteStatus(name, site, summary.record, "", site.title or title, privacy, members)


def status_of(home: Home, definitions: Definitions, name: str) -> SiteStatus:
    summary = read_summary(home, name) if NAME.fullmatch(name) else Summary()
    return build_status(home, definitions, name, summary, lambda member: status_of(home, definitions, member))


def statuses_of(home: Home, definitions: Definitions) -> dict[str, SiteStatus]:
    return {name: status_of(home, definitions, name) for name in definitions.names}
