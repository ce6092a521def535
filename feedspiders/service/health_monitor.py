"""Telling the health feed what no crawl would: wrong definitions, quiet sites, stopped jobs and dead nodes."""

import logging
import time

from feedspiders.errors import StoreError
from feedspiders.health.alerts import SITES_FILE, SITES_FILE_IS_WELL, Event, Finding, finding_of
from feedspiders.health.feed import report_health
from feedspiders.history.state import State
from feedspiders.notify.outboxes import Courier, SiteOutbox, send_health_messages
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.status_cache import StatusCache

logger = logging.getLogger(__name__)

# A node that is restarted is back sooner than this.
_NODE_GRACE = 30
# How often messages that failed are tried again.
_RETRY_EVERY = 600


class HealthMonitor:
    """It reports only changes in what it sees, since a crawl may know of trouble that no store shows.

    It never says that a site has recovered. That takes a good crawl, which says so itself.
    """

    def __init__(self, statuses: StatusCache, dispatcher: Dispatcher) -> None:
        self._statuses, self._dispatcher = statuses, dispatcher
        self._last_error = ""
        self._told: dict[str, str] = {}
        self._of_service: dict[str, Finding] = {}
        self._tried: set[str] = set()
        self._next_retry = 0.0

    def look(self) -> None:
        self._statuses.refresh()
        of_service = self._of_sites_file() | self._of_nodes()
        troubles = self._new_troubles()
        # A job that read sites.json before it broke says at its end that all is well, so that is said each time.
        if troubles or of_service != self._of_service or self._statuses.error or time.monotonic() >= self._next_retry:
            self._of_service = of_service
            try:
                self._report(troubles | of_service)
            except StoreError as error:
                logger.error("%s", error)

    def _report(self, findings: dict[str, Finding]) -> None:
        home, definitions, now = self._statuses.home, self._statuses.definitions, time.monotonic()
        is_time_to_retry = now >= self._next_retry
        if is_time_to_retry:
            self._next_retry = now + _RETRY_EVERY
            self._resend_items()
        unsent = report_health(home, findings, time.time(), definitions)
        if unsent and definitions.data and (is_time_to_retry or unsent - self._tried):
            self._tried = unsent
            if cause := send_health_messages(home, definitions):
                logger.warning("%s", cause)

    def _resend_items(self) -> None:
        """A site's next crawl may be further off than its messages are kept."""
        courier = Courier()
        for one in self._statuses.sites.values():
            if one.record.unsent and one.site and one.site.enabled:
                courier.take(SiteOutbox(self._statuses.home, one.site), one.site.notify)

    def _of_sites_file(self) -> dict[str, Finding]:
        error, before = self._statuses.error, self._last_error
        self._last_error = error
        if not error:
            return {SITES_FILE: SITES_FILE_IS_WELL}
        # An editor that saves in place leaves half a file for a moment, which is no news.
        return {SITES_FILE: Finding(State.INVALID, error)} if error == before else {}

    def _of_nodes(self) -> dict[str, Finding]:
        findings = {}
        for node in self._dispatcher.nodes:
            if node.is_up and not node.problem:
                findings[node.title] = Finding(Event.RECOVERED, "It takes jobs again.")
            elif node.problem and time.monotonic() - node.down_since >= _NODE_GRACE:
                findings[node.title] = Finding(Event.NODE_DOWN, node.problem)
        return findings

    def _new_troubles(self) -> dict[str, Finding]:
        unwell = {name: one for name, one in self._statuses.sites.items() if one.state.needs_a_look}
        # A job tells of all its sites at its end, so that those that fail together share an entry.
        in_jobs = {name for job in self._dispatcher.jobs for name in job.names}
        findings = ((name, finding_of(one)) for name, one in unwell.items() if name not in in_jobs or one.site is None)
        news = {name: finding for name, finding in findings if finding and finding.state != self._told.get(name)}
        self._told = {name: state for name, state in self._told.items() if name in unwell}
        self._told |= {name: finding.state for name, finding in news.items()}
        return news
