"""What a crawl has to tell the health feed."""

import time

from feedspiders.errors import DefinitionError, FeedspidersError, StoreError
from feedspiders.health.alerts import SITES_FILE, SITES_FILE_IS_WELL, Finding
from feedspiders.health.feed import report_health
from feedspiders.health.status import SiteStatus, status_of
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home


class Findings:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._findings: dict[str, Finding] = {}
        # The sites whose stores hold what was found.
        self._recorded: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._findings)

    def note_sites_file(self, error: FeedspidersError | None) -> None:
        self._findings[SITES_FILE] = Finding("invalid", str(error)) if error else SITES_FILE_IS_WELL

    def note_status(self, status: SiteStatus) -> None:
        if finding := status.finding:
            self._findings[status.name] = finding
            self._recorded.add(status.name)

    def note_error(self, name: str, error: FeedspidersError) -> None:
        if isinstance(error, DefinitionError | StoreError):
            self._findings[name] = Finding("invalid" if isinstance(error, DefinitionError) else "unstored", str(error))

    def report(self, definitions: Definitions) -> bool:
        """Write the health feed, and say whether any of its entries wait to be sent."""
        findings, self._findings = self._findings, {}

        def look_again(name: str) -> Finding | None:
            """Another crawl may have visited the site since this one did, or the user may have edited it."""
            if name not in self._recorded:
                return findings[name]
            return status_of(self._home, definitions, name).finding if name in definitions.written else None

        return bool(report_health(self._home, findings, time.time(), definitions, look_again))
