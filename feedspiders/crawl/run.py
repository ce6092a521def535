"""One crawl from its plan to its health feed, shared by the spider and the pipeline. Any thread may report a site."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from feedspiders.errors import DefinitionError, FeedspidersError, StoreError, UsageError
from feedspiders.files import version_of
from feedspiders.health.feed import Findings
from feedspiders.health.status import SiteStatus, status_of
from feedspiders.history.merged_feed import merged_feeds_to_write
from feedspiders.history.record import Record, Setback
from feedspiders.history.schedule import asked_to_wait_until, next_due
from feedspiders.history.state import State
from feedspiders.home.privacy import place_feeds
from feedspiders.home.upkeep import clear_reused_names, mark_removed
from feedspiders.limits import Limits
from feedspiders.markup.text import counted
from feedspiders.notify.outboxes import Courier, SiteOutbox, send_health_messages, send_without_storing
from feedspiders.notify.receivers import has_unchecked_receivers, with_checked_receivers
from feedspiders.problems import problem
from feedspiders.site import Site
from feedspiders.site.definitions import Definitions
from feedspiders.store.due_index import maybe_due
from feedspiders.store.histories import amend_record, read_record, record_setback
from feedspiders.store.paths import Home
from feedspiders.store.publishing import Published, publish_merged, restore_feeds

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Result:
    """A result without a name is about the home as a whole."""

    name: str
    # The crawl's outcome, or INVALID for a wrong definition or an unknown site.
    outcome: State
    message: str = ""
    items: int = 0
    new_items: int = 0
    is_unsure: bool = False

    @property
    def state(self) -> State:
        return State.UNSURE if self.is_unsure else self.outcome

    @property
    def exit_code(self) -> int:
        return self.state.exit_code

    @property
    def log_level(self) -> int:
        return logging.ERROR if self.state.is_broken else logging.WARNING if self.state.needs_a_look else logging.INFO

    def __str__(self) -> str:
        counts = "" if self.state.is_broken else f", {counted(self.items, 'item')}, {self.new_items} new"
        summary = f"{self.name}: {self.state}{counts}" if self.name and self.state is not State.INVALID else ""
        return ": ".join(filter(None, (summary, self.message)))


class CrawlRun:
    def __init__(self, home: Home, limits: Limits, sites_copy: str | None = None) -> None:
        """`sites_copy` is read if sites.json cannot be. The service gives its last good one."""
        self.home, self.limits = home, limits
        self.results: list[Result] = []
        # The number of results to expect.
        self.planned = 0
        # Called after each site, and after each merged feed is written.
        self.on_result: Callable[[Result], None] = lambda result: None
        self.on_published: Callable[[Site, Published], None] = lambda site, published: None
        self._sites_copy = sites_copy
        # As they were for the plan, and as they were last seen.
        self._definitions = self._latest = Definitions({}, home.sites_file)
        self._latest_version = version_of(home.sites_file)
        self._chosen: dict[str, Site] = {}
        self._crawled: set[str] = set()
        self._setbacks: dict[str, Setback] = {}
        self._findings = Findings(home)
        self._courier = Courier()
        self._sending: dict[str, tuple[Site, Published]] = {}
        self._has_health_messages = self._insists = False
        self._lock = threading.RLock()

    @property
    def exit_code(self) -> int:
        """The highest of the sites', and at least 1 for a crawl that was cut short."""
        return max([int(self._unfinished > 0), *(result.exit_code for result in self.results)])

    @property
    def _unfinished(self) -> int:
        return self.planned - sum(bool(result.name) for result in self.results)

    def plan(self, names: list[str], spider: str | None, due: bool, force: bool) -> list[Site]:
        """The sites to fetch: those named, or else all that are enabled. With `spider`, only those that use it."""
        try:
            self._definitions = self._latest = definitions = self._read_definitions()
        except UsageError as error:
            self._report(Result("", State.INVALID, str(error)))
            if self.home.state.is_dir():
                self._findings.note_sites_file(error)
            return []
        # If the home cannot be written, each site's crawl will say so.
        with suppress(StoreError):
            clear_reused_names(self.home, definitions)
            if not names:
                mark_removed(self.home, definitions)
                restore_feeds(self.home, definitions)
        candidates = names or (maybe_due(self.home, definitions, time.time()) if due else definitions.names)
        sites = _chosen_sites(definitions, candidates, set(names), spider, self.fail)
        self._chosen = {site.name: site for site in sites if not due or self._is_due(site)}
        self._insists = bool(names) or force
        self.planned = len(self.results) + len(self._chosen)
        for name, news in place_feeds(self.home, definitions).items():
            self._report(Result("", State.FAILED if isinstance(news, StoreError) else State.PARTIAL, f"{name}: {news}"))
        if not self.planned:
            uses = f' with "spider": "{spider}"' if spider else ""
            logger.info("No site is due" if due else f"There is no enabled site{uses} to crawl in {definitions.path}")
        return [site for site in self._chosen.values() if not site.merge]

    def skips(self, site: Site, record: Record) -> bool:
        """A crawl of all sites honours a Retry-After. Naming the site, or `force`, overrides it."""
        now = time.time()
        wait = asked_to_wait_until(record, now) - now
        if wait <= 0 or self._insists:
            return False
        logger.info("%s: skipped, since the site asked to be left alone for another %d s", site.name, wait)
        self._expect(-1)
        return True

    def is_still_defined(self, name: str) -> bool:
        """A site that is removed during its crawl must not come back as files."""
        return name in self._latest_definitions().written

    def succeed(self, site: Site, published: Published | None) -> None:
        if published is None:
            self._expect(-1)
            return
        self._crawled.add(site.name)
        if published.record.unsent:
            self._courier.take(SiteOutbox(self.home, site), site.notify)
        if published.record.unsent or has_unchecked_receivers(site, published.record):
            # Its result depends on whether its receivers work, which is known at the end.
            self._sending[site.name] = site, published
        else:
            self._conclude(site, published)

    def fail(self, name: str, error: FeedspidersError) -> None:
        """For trouble that kept a site's crawl from being recorded."""
        self._crawled.add(name)
        # Without a setback in its store, `status` would go on showing the site's last crawl.
        site = self._chosen.get(name)
        if site and isinstance(error, DefinitionError):
            error = self._definitions.located(error)
            self._setbacks[name] = Setback("invalid", error.problem, site.digest, is_serious=True)
        elif site:
            self._setbacks[name] = Setback("unstored", error.problem, site.digest)
        self._findings.note_error(name, error)
        self._report(Result(name, State.INVALID if isinstance(error, UsageError) else State.FAILED, str(error)))

    def finish(self) -> None:
        """Write the merged feeds and the health feed, which depend on all other sites, and wait for the messages."""
        for name, setback in self._setbacks.items():
            if self.is_still_defined(name):
                with suppress(StoreError):
                    record_setback(self.home, name, setback)
        for site in merged_feeds_to_write(self._definitions, self._crawled, self._chosen):
            self._write_merged(site)
        # The health feed does not wait for slow receivers either.
        self._write_health()
        self._courier.wait()
        for site, published in self._sending.values():
            self._conclude(site, replace(published, record=self._record_after_sending(site)))
        self._write_health()
        if self._has_health_messages:
            self._send_health_messages()
        if (left := self._unfinished) > 0:
            self._report(Result("", State.FAILED, f"The crawl was stopped with {counted(left, 'site')} still to do"))
        # The service watches this folder's time, which crawls that changed no store have left as it was.
        with suppress(OSError):
            os.utime(self.home.state)

    def _read_definitions(self) -> Definitions:
        try:
            definitions = Definitions.read(self.home.sites_file, self.limits)
        except UsageError:
            if not self._sites_copy:
                raise
            # The service reports the broken file itself.
            return Definitions.read(Path(self._sites_copy), self.limits)
        self._findings.note_sites_file(None)
        return definitions

    def _latest_definitions(self) -> Definitions:
        """The last that could be read."""
        with self._lock, suppress(UsageError):
            if (version := version_of(self._latest.path)) != self._latest_version:
                self._latest_version = version
                self._latest = Definitions.read(self._latest.path, self.limits)
        return self._latest

    def _is_due(self, site: Site) -> bool:
        now, record = time.time(), read_record(self.home, site.name)
        is_due = next_due(site, record, now) <= now
        if record.unsent and not is_due:
            # Its next crawl may be further off than its messages are kept.
            self._courier.take(SiteOutbox(self.home, site), site.notify)
        return is_due

    def _record_after_sending(self, site: Site) -> Record:
        if self.is_still_defined(site.name):
            with suppress(StoreError):
                return amend_record(self.home, site.name, partial(with_checked_receivers, site))
        return read_record(self.home, site.name)

    def _conclude(self, site: Site, published: Published) -> None:
        record, status = published.record, SiteStatus(site.name, site, published.record)
        if site.merge:
            status = status_of(self.home, self._definitions, site.name)
        self._findings.note_status(status)
        # An unsent message, or a merged feed's failing member, makes a good crawl partial.
        standing = status.standing
        message = standing.cause if standing.state in (State.PARTIAL, State.UNSURE) else record.message
        outcome, is_unsure = status.outcome or State.OK, standing.state is State.UNSURE
        self._report(Result(site.name, outcome, str(message), record.items, published.new_items, is_unsure))

    def _write_health(self) -> None:
        if self._findings and (self.results or self.home.state.is_dir()):
            try:
                self._has_health_messages = self._findings.report(self._latest_definitions())
            except StoreError as error:
                self._report(Result("", State.FAILED, str(error)))
                send_without_storing(self.home, self._latest_definitions(), self._crawled, error)

    def _send_health_messages(self) -> None:
        try:
            cause = send_health_messages(self.home, self._latest_definitions())
        except StoreError as error:
            cause = str(error)
        if cause:
            self._report(Result("", State.PARTIAL, str(cause)))

    def _write_merged(self, site: Site) -> None:
        self._expect(site.name not in self._chosen)
        try:
            published = publish_merged(self.home, site, self._definitions, time.time(), self.is_still_defined)
        except StoreError as error:
            self.fail(site.name, error)
            return
        if published:
            self.on_published(site, published)
        self.succeed(site, published)

    def _expect(self, more: int) -> None:
        with self._lock:
            self.planned += more

    def _report(self, result: Result) -> None:
        with self._lock:
            self.results.append(result)
            logger.log(result.log_level, "%s", result)
            self.on_result(result)


def _chosen_sites(
    definitions: Definitions,
    candidates: list[str],
    asked_for: Collection[str],
    spider: str | None,
    refuse: Callable[[str, UsageError], None],
) -> Iterator[Site]:
    """The candidates that are enabled or asked for by name, with the members of those that are merged feeds.

    With `spider`, only the sites that use it. A site that cannot be crawled goes to `refuse`.
    """
    waiting = list(dict.fromkeys(candidates))
    listed = set(waiting)
    for name in waiting:
        try:
            site = definitions.site(name)
            if spider and site.spider != spider and name in asked_for:
                cause, advice = 'site {name:site} does not use the spider "{spider}"', "set its {key.spider!r} key"
                raise UsageError(problem("other-spider", cause, advice, name=name, spider=spider))
        except UsageError as error:
            if name in asked_for or not spider:
                refuse(name, error)
            continue
        if (site.enabled or name in asked_for) and spider in (None, site.spider):
            waiting += [member for member in dict.fromkeys(site.merge) if member not in listed]
            listed.update(site.merge)
            yield site
