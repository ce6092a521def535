"""Telling the health feed what no crawl would: wrong definitions, quiet sites, stopped jobs and dead nodes."""

import logging
import time

from feedspiders.errors import StoreError
from feedspiders.history.health import SITES_FILE, SITES_FILE_IS_WELL, Finding
from feedspiders.home.health import report_health
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.status_cache import StatusCache

logger = logging.getLogger(__name__)

# A node that is restarted is back sooner than this.
_NODE_GRACE = 30


class HealthMonitor:
    """It reports only changes in what it sees, since a crawl may know of trouble that no store shows.

    It never says that a site has recovered. That takes a good crawl, which says so itself.
    """

    def __init__(self, statuses: StatusCache, dispatcher: Dispatcher) -> None:
        self._statuses, self._dispatcher = statuses, dispatcher
        self._last_error = ""
        self._told: dict[str, str] = {}

    def look(self) -> None:
        self._statuses.refresh()
        of_service = self._of_sites_file() | self._of_nodes()
        news = {name: one for name, one in self._of_sites().items() if one.state != self._told.get(name)}
        self._told |= {name: finding.state for name, finding in news.items()}
        troubles = {name: finding for name, finding in news.items() if finding.state != "well"}
        # These are said each time: a job that read sites.json before it broke says at its end that all is well.
        findings = troubles | of_service
        try:
            report_health(self._statuses.home, findings, time.time(), self._statuses.definitions.public_url)
        except StoreError as error:
            logger.error("%s", error)

    def _of_sites_file(self) -> dict[str, Finding]:
        error, before = self._statuses.error, self._last_error
        self._last_error = error
        if not error:
            return {SITES_FILE: SITES_FILE_IS_WELL}
        # An editor that saves in place leaves half a file for a moment, which is no news.
        return {SITES_FILE: Finding("invalid", error)} if error == before else {}

    def _of_nodes(self) -> dict[str, Finding]:
        findings = {}
        for node in self._dispatcher.nodes:
            if node.is_up and not node.problem:
                findings[node.title] = Finding("well", "It takes jobs again.")
            elif node.problem and time.monotonic() - node.down_since >= _NODE_GRACE:
                findings[node.title] = Finding("down", node.problem)
        return findings

    def _of_sites(self) -> dict[str, Finding]:
        # A job tells of all its sites at its end, so that those that fail together share an entry.
        in_jobs = {name for job in self._dispatcher.jobs for name in job.names}
        watched = (one for name, one in self._statuses.sites.items() if name not in in_jobs or one.site is None)
        return {one.name: finding for one in watched if one.state != "paused" and (finding := one.finding)}
