"""The service's background work. Its rhythm never depends on the time of day, which may jump either way."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from feedspiders.errors import StoreError
from feedspiders.health.alerts import SITES_FILE, SITES_FILE_IS_WELL, Event, Finding, finding_of
from feedspiders.health.feed import report_health
from feedspiders.history.state import State
from feedspiders.home.upkeep import clean_sites
from feedspiders.notify.outboxes import Courier, SiteOutbox, send_health_messages
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.scrapyd_nodes import OwnScrapyd, ScrapydNode
from feedspiders.service.status_cache import StatusCache, start_sites_file
from feedspiders.store.paths import Home
from feedspiders.store.publishing import restore_feeds

logger = logging.getLogger(__name__)

_TICK_EVERY = 1
_MONITOR_EVERY = 5
_RESTORE_EVERY = 30
_CLEAN_EVERY = 90 * 60
_STOP_WAIT = 5


class Scheduler:
    def __init__(self, home: Home, nodes: Sequence[ScrapydNode]) -> None:
        """Without nodes, it runs a scrapyd of its own."""
        start_sites_file(home)
        self.statuses = StatusCache(home)
        self._own = None if nodes else OwnScrapyd(home)
        self.dispatcher = Dispatcher(self.statuses, [self._own.node] if self._own else nodes)
        self._monitor = HealthMonitor(self.statuses, self.dispatcher)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._repeat(self._tick, _TICK_EVERY)
        self._repeat(self._monitor.look, _MONITOR_EVERY)
        self._repeat(lambda: restore_feeds(self.statuses.home, self.statuses.definitions), _RESTORE_EVERY)
        self._repeat(self.clean, _CLEAN_EVERY, first_after=_CLEAN_EVERY)

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(_STOP_WAIT)
        if self._own:
            self._own.stop()
        for node in self.dispatcher.nodes:
            node.close()

    def clean(self) -> None:
        dropped, errors = clean_sites(self.statuses.home, self.statuses.definitions)
        for error in errors:
            logger.error("%s", error)
        if dropped:
            logger.info("dropped %d expired items", dropped)

    def _tick(self) -> None:
        if self._own:
            if self._own.has_died:
                self.dispatcher.forget_jobs(self._own.node)
            self._own.keep_running()
        self.dispatcher.tick()

    def _repeat(self, task: Callable[[], None], seconds: float, first_after: float = 0) -> None:
        def work() -> None:
            pause = first_after
            while not self._stopping.wait(pause):
                pause = seconds
                try:
                    task()
                except Exception:
                    # A fault in one round must not end all later ones.
                    logger.exception("unexpected error in the background")

        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()


# Telling the health feed what no crawl would: wrong definitions, quiet sites, stopped jobs and dead nodes.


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
        # An error in sites.json is reported each time, since a job that began before it may have said all is well.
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
