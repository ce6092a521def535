"""One crawl's plan and results, which the spider and the pipeline share."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from feedspiders.errors import DefinitionError, FeedspidersError, StoreError, UsageError
from feedspiders.extract.text import counted
from feedspiders.history.health import SITES_FILE, SITES_FILE_IS_WELL, Finding, examine
from feedspiders.history.record import Record
from feedspiders.history.report import GOOD_OUTCOMES
from feedspiders.history.schedule import next_due
from feedspiders.home import Home
from feedspiders.home.definitions import Definitions
from feedspiders.home.files import stamp_of
from feedspiders.home.health import report_health
from feedspiders.home.publishing import Published, publish_merged
from feedspiders.home.store import read_record
from feedspiders.site import Site
from feedspiders.site.limits import Limits

logger = logging.getLogger(__name__)

_LOG_LEVELS = {"ok": logging.INFO, "unchanged": logging.INFO, "partial": logging.WARNING}


@dataclass(frozen=True, slots=True)
class Result:
    """`outcome` is one of a crawl's, or "invalid" for a wrong definition or an unknown site."""

    name: str
    outcome: str
    message: str = ""
    items: int = 0
    new_items: int = 0

    @property
    def exit_code(self) -> int:
        return 0 if self.outcome in GOOD_OUTCOMES else 2 if self.outcome == "invalid" else 1

    def __str__(self) -> str:
        counts = f", {counted(self.items, 'item')}, {self.new_items} new" if self.outcome in GOOD_OUTCOMES else ""
        summary = f"{self.name}: {self.outcome}{counts}" if self.name and self.outcome != "invalid" else ""
        return ": ".join(filter(None, (summary, self.message)))


class Run:
    def __init__(self, home: Home, limits: Limits, sites_copy: str | None = None) -> None:
        """`sites_copy` is read if sites.json cannot be. The service gives its last good one."""
        self.home, self.limits = home, limits
        self._sites_file, self._sites_copy = home.sites_file, sites_copy
        self.results: list[Result] = []
        # Called after each site.
        self.on_result: Callable[[Result], None] = lambda result: None
        # The number of results to expect.
        self.planned = 0
        self._definitions = Definitions({}, self._sites_file)
        self._latest = self._definitions, stamp_of(self._sites_file)
        self._merged: dict[str, Site] = {}
        self._findings: dict[str, Finding] = {}
        self._examined: dict[str, Site] = {}
        self._insists = False

    @property
    def exit_code(self) -> int:
        """The highest of the sites', and at least 1 for a crawl that was cut short."""
        return max([int(len(self.results) < self.planned), *(result.exit_code for result in self.results)])

    def plan(self, names: list[str], spider: str | None, due: bool, force: bool) -> list[Site]:
        """The sites to fetch: those named, or else all that are enabled. With `spider`, only those that use it."""
        try:
            self._definitions = self._read_definitions()
        except UsageError as error:
            self.fail("", error)
            if self.home.state.is_dir():
                self._findings[SITES_FILE] = Finding("invalid", str(error))
            return []
        self._latest = self._definitions, self._latest[1]
        chosen = [site for site in self._chosen(names, spider) if not due or self._is_due(site)]
        self._insists = bool(names) or force
        self._merged = {site.name: site for site in chosen if site.merge}
        self.planned = len(self.results) + len(chosen)
        if not self.planned:
            uses = f' with "spider": "{spider}"' if spider else ""
            logger.info("No site is due" if due else f"There is no enabled site{uses} to crawl in {self._sites_file}")
        return [site for site in chosen if not site.merge]

    def _read_definitions(self) -> Definitions:
        try:
            definitions = Definitions.read(self._sites_file, self.limits)
        except UsageError:
            if not self._sites_copy:
                raise
            # The service reports the broken file itself.
            return Definitions.read(Path(self._sites_copy), self.limits)
        self._findings[SITES_FILE] = SITES_FILE_IS_WELL
        return definitions

    def _chosen(self, names: list[str], spider: str | None) -> Iterator[Site]:
        waiting, asked_for = list(dict.fromkeys(names or self._definitions.names)), set(names)
        listed = set(waiting)
        for name in waiting:
            try:
                site = self._definitions.site(name)
                if spider and site.spider != spider and name in asked_for:
                    raise UsageError(f'site "{name}" does not use the spider "{spider}"; set its "spider" key')
            except UsageError as error:
                if name in asked_for or not spider:
                    self.fail(name, error)
                continue
            if (site.enabled or name in asked_for) and spider in (None, site.spider):
                waiting += [member for member in site.merge if member not in listed]
                listed.update(site.merge)
                yield site

    def _is_due(self, site: Site) -> bool:
        return next_due(site, read_record(self.home, site.name)) <= time.time()

    def skips(self, site: Site, record: Record) -> bool:
        """A crawl of all sites honours a Retry-After. Naming the site, or `force`, overrides it."""
        wait = (record.not_before or 0) - time.time()
        if wait <= 0 or self._insists:
            return False
        logger.info("%s: skipped, since the site asked to be left alone for another %d s", site.name, wait)
        self.planned -= 1
        return True

    def is_still_defined(self, name: str) -> bool:
        """A site that is removed during its crawl must not come back as files."""
        definitions, stamp = self._latest
        if (current := stamp_of(self._sites_file)) != stamp:
            try:
                definitions = Definitions.read(self._sites_file, self.limits)
            except UsageError:
                return True
            self._latest = definitions, current
        return name in definitions.written

    def succeed(self, site: Site, published: Published | None) -> None:
        if published is None:
            self.planned -= 1
            return
        record = published.record
        if finding := examine(site, record, time.time()):
            self._findings[site.name], self._examined[site.name] = finding, site
        self._report(Result(site.name, record.outcome or "ok", record.message, record.items, published.new_items))

    def fail(self, name: str, error: FeedspidersError) -> None:
        """For trouble that cannot be recorded in the site's own store."""
        if isinstance(error, DefinitionError | StoreError):
            self._findings[name] = Finding("invalid" if isinstance(error, DefinitionError) else "unstored", str(error))
        self._report(Result(name, "invalid" if isinstance(error, UsageError) else "failed", str(error)))

    def finish(self) -> None:
        """Write the merged feeds and the health feed, which both depend on all the other sites."""
        self._publish_merged()
        if self._findings and (self.results or self.home.state.is_dir()):
            public_url = self._definitions.public_url
            try:
                report_health(self.home, self._findings, time.time(), public_url, self._look_again)
            except StoreError as error:
                self._report(Result("", "failed", str(error)))

    def _look_again(self, name: str) -> Finding | None:
        """Another crawl may have visited the site since this one did."""
        if site := self._examined.get(name):
            return examine(site, read_record(self.home, name), time.time())
        return self._findings[name]

    def _publish_merged(self) -> None:
        touched, visited = {result.name for result in self.results}, set()

        def refresh(name: str) -> None:
            visited.add(name)
            try:
                site = self._definitions.site(name)
            except DefinitionError:
                return
            for member in site.merge:
                if member in merged_names and member not in visited:
                    refresh(member)
            if name in self._merged or (site.enabled and not touched.isdisjoint(site.merge)):
                touched.add(name)
                self.planned += name not in self._merged
                try:
                    self.succeed(site, publish_merged(self.home, site, self._definitions, time.time()))
                except StoreError as error:
                    self.fail(name, error)

        merged_names = self._definitions.merged_names
        for name in merged_names:
            if name not in visited:
                refresh(name)

    def _report(self, result: Result) -> None:
        self.results.append(result)
        logger.log(_LOG_LEVELS.get(result.outcome, logging.ERROR), "%s", result)
        self.on_result(result)
