"""Telling the health feed what no crawl would: wrong definitions, and sites that have gone quiet."""

import logging
import time

from feedspiders.errors import StoreError
from feedspiders.history.health import SITES_FILE, SITES_FILE_IS_WELL, Finding, examine
from feedspiders.home.health import report_health
from feedspiders.service.board import Board

logger = logging.getLogger(__name__)


class HealthWatch:
    """It reports only changes in what it sees, since a crawl may know of trouble that no store shows."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._last_error = ""
        self._told: dict[str, str] = {SITES_FILE: ""}

    def look(self) -> None:
        self._board.refresh()
        findings = self._findings(time.time())
        news = {name: one for name, one in findings.items() if one.state != self._told.get(name, "well")}
        if not news:
            return
        try:
            report_health(self._board.home, news, time.time(), self._board.definitions.public_url)
        except StoreError as error:
            logger.error("%s", error)
        self._told |= {name: finding.state for name, finding in news.items()}
        # A job that read the file before it broke says at its end that all is well, so this is said again.
        if self._board.error:
            self._told[SITES_FILE] = ""

    def _findings(self, now: float) -> dict[str, Finding]:
        findings, error = {}, self._board.error
        if not error:
            findings[SITES_FILE] = SITES_FILE_IS_WELL
        # An editor that saves in place leaves half a file for a moment, which is no news.
        elif error == self._last_error:
            findings[SITES_FILE] = Finding("invalid", error)
        self._last_error = error
        for name, standing in self._board.sites.items():
            if standing.site is None:
                findings[name] = Finding("invalid", standing.definition_error)
            elif standing.site.enabled and (finding := examine(standing.site, standing.record, now)):
                findings[name] = finding
        return findings
