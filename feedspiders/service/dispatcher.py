"""Sending due sites to the nodes as scrapyd jobs, and following those jobs by their signs of life."""

import logging
import math
import os
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from feedspiders.fetch.pacing import host_of_site
from feedspiders.files import FileVersion, names_in, open_or_create, version_of
from feedspiders.health.status import SiteStatus
from feedspiders.history.record import GOOD_OUTCOMES, Setback
from feedspiders.problems import problem
from feedspiders.service.scrapyd_nodes import NodeError, ScrapydNode
from feedspiders.service.status_cache import StatusCache
from feedspiders.site import Site
from feedspiders.store.paths import HEARTBEAT_SETTING, HOME_VARIABLE, SITES_COPY_SETTING, Home

K = TypeVar("K")

# The names become one command-line argument, which Linux limits to 128 KB.
NAMES_BYTES = 100_000
# A job that ends no request for this long has stalled.
_STALLED_AFTER = 30 * 60

logger = logging.getLogger(__name__)

_JOBS_PER_NODE = 6
# A job costs a process, so a due site waits for others to share one: for this part of its interval, up to a minute.
_WAIT_SHARE, _LONGEST_WAIT = 0.05, 60
# Once a job has finished none of a host's sites for this many seconds, a second job may go to that host.
_HOST_HELD = 10
_FIRST_PAUSE, _LONGEST_PAUSE = 10, 3600
# So many jobs in a row that store nothing for a site are worth an entry in the health feed.
_TRIES_BEFORE_ALERT = 3


@dataclass(slots=True, eq=False)
class ScrapydJob:
    node: ScrapydNode
    id: str
    # Whether it crawls its sites even if they are not due.
    is_forced: bool
    # The sites that it has not finished, as they stood when it was sent.
    waiting: dict[str, SiteStatus]
    # The file that it touches while requests keep ending.
    heartbeat: str
    # When it was sent or last showed life. All times here are of the monotonic clock.
    alive_at: float
    was_stopped: bool = False
    # All its sites, finished or not.
    names: tuple[str, ...] = field(init=False)
    # When it was sent or last finished a site, by host.
    progressed_on: dict[str, float] = field(init=False)
    _last_beat: FileVersion | None = field(init=False)

    def __post_init__(self) -> None:
        self.names = tuple(self.waiting)
        self.progressed_on = dict.fromkeys(self.hosts, self.alive_at)
        self._last_beat = version_of(self.heartbeat)

    def has_stalled(self, now: float) -> bool:
        if (beat := version_of(self.heartbeat)) != self._last_beat:
            self._last_beat, self.alive_at = beat, now
        silence = now - self.alive_at - _STALLED_AFTER
        # A site may have been told to wait longer than that between requests, or for one.
        sites = (sent.site for sent in self.waiting.values() if sent.site)
        return silence > 0 and all(silence > site.delay + site.timeout for site in sites)

    @property
    def hosts(self) -> set[str]:
        return {host_of_site(sent.site) for sent in self.waiting.values() if sent.site}

    def take_finished(self, sites: Mapping[str, SiteStatus], now: float) -> list[SiteStatus]:
        """A site is finished once its store tells of another attempt, even if the job still runs."""
        finished = []
        for name, sent in list(self.waiting.items()):
            if name not in sites:
                del self.waiting[name]
            elif sent.site and sites[name].record.last_attempt not in (None, sent.record.last_attempt):
                del self.waiting[name]
                self.alive_at = self.progressed_on[host_of_site(sent.site)] = now
                finished.append(sites[name])
        return finished


class Heartbeats:
    """The files that jobs touch to show that they are alive. See crawl/heartbeat.py."""

    def __init__(self, home: Home) -> None:
        self._folder = home.service_state / "heartbeats"
        self.keep_only(set())

    def new_file(self) -> str:
        path = str(self._folder / secrets.token_hex(8))
        # Without the file, a job shows life only by finishing sites.
        with suppress(OSError):
            os.close(open_or_create(path))
        return path

    def keep_only(self, paths: set[str]) -> None:
        for path in {str(self._folder / name) for name in names_in(self._folder)} - paths:
            with suppress(OSError):
                os.unlink(path)


@dataclass(frozen=True, slots=True)
class Retry:
    """A job ended without recording anything for a site, which is therefore tried again."""

    # As it stood when that job ended.
    status: SiteStatus
    tries: int
    # On the monotonic clock.
    until: float
    is_forced: bool

    def holds_for(self, status: SiteStatus | None) -> bool:
        """A retry is no longer needed once the site has been edited or crawled."""
        if status is None or status.site != self.status.site:
            return False
        return status.record.last_attempt == self.status.record.last_attempt


class _Lull(NamedTuple):
    """A time in which no site needs a job, so that ticks need not look. It ends early if `sites` is replaced."""

    sites: Mapping[str, SiteStatus] = {}
    start: float = 0
    end: float = 0


class Dispatcher:
    """One thread calls `tick` and `forget_jobs`. Others may call `request`, and ask about `nodes` and sites."""

    def __init__(self, statuses: StatusCache, nodes: Sequence[ScrapydNode]) -> None:
        self.nodes = nodes
        self.jobs: list[ScrapydJob] = []
        self.jobs_sent = 0
        self._statuses = statuses
        self._heartbeats = Heartbeats(statuses.home)
        self._retries: dict[str, Retry] = {}
        self._requested: set[str] = set()
        self._lull = _Lull()

    def request(self, name: str) -> None:
        """Crawl the site soon, due or not, and read its page even if that is unchanged."""
        self._requested.add(name)

    def is_busy_with(self, name: str) -> bool:
        return name in self._requested or any(name in job.waiting for job in self.jobs)

    def next_crawl(self, status: SiteStatus) -> float | None:
        due, retry = status.next_due, self._retries.get(status.name)
        if due is None or retry is None:
            return due
        pause = retry.until - time.monotonic()
        until = time.time() + pause if pause > 0 else 0
        return until if retry.is_forced else max(due, until)

    def forget_jobs(self, node: ScrapydNode) -> None:
        """For a node that died. Its due sites are simply still due."""
        for job in self.jobs:
            if job.node is node and job.is_forced:
                self._requested.update(job.waiting)
        self._drop([job for job in self.jobs if job.node is node])

    def tick(self) -> None:
        # The nodes are asked before the stores are read, so that all that an ended job wrote is seen.
        ended = [job for node in self.nodes for job in self._ended_jobs(node)]
        self._statuses.refresh(thorough=bool(ended), busy=[name for job in self.jobs for name in job.waiting])
        sites = self._statuses.sites
        for job in self.jobs:
            for status in job.take_finished(sites, time.monotonic()):
                _log(status)
        for job in ended:
            if job.node.is_up:
                for sent in job.waiting.values():
                    # A job rightly skips a site that was edited, or that is no longer due.
                    present = sites[sent.name]
                    if present.site == sent.site and (job.is_forced or (present.next_due or 0) <= time.time()):
                        self._retry_later(present, job)
                self._drop([job])
            else:
                self.forget_jobs(job.node)
        sites, now = self._statuses.sites, time.time()
        self._retries = {name: retry for name, retry in self._retries.items() if retry.holds_for(sites.get(name))}
        self._send_requested(sites, now)
        if sites is not self._lull.sites or not self._lull.start <= now < self._lull.end:
            self._send_due(sites, now)

    def _drop(self, jobs: list[ScrapydJob]) -> None:
        self.jobs, self._lull = [job for job in self.jobs if job not in jobs], _Lull()
        self._heartbeats.keep_only({job.heartbeat for job in self.jobs})

    def _ended_jobs(self, node: ScrapydNode) -> list[ScrapydJob]:
        jobs, now = [job for job in self.jobs if job.node is node], time.monotonic()
        if not jobs and now < node.next_check:
            return []
        try:
            unfinished = node.unfinished_jobs()
            for job in jobs:
                if job.id in unfinished and job.has_stalled(now):
                    logger.warning("job %s on %s has stalled, and is stopped", job.id, node.name)
                    job.was_stopped = True
                    node.kill(job.id)
        except NodeError:
            return jobs
        return [job for job in jobs if job.id not in unfinished]

    def _retry_later(self, status: SiteStatus, job: ScrapydJob) -> None:
        assert status.site
        tries = before.tries + 1 if (before := self._retries.get(status.name)) else 1
        pause = min(_FIRST_PAUSE * 3 ** (tries - 1), _LONGEST_PAUSE)
        self._retries[status.name] = Retry(status, tries, time.monotonic() + pause, job.is_forced)
        setback = status.record.setback
        # The crawl may have recorded why.
        if not (setback and setback.kind != "lost" and setback.definition == status.site.digest):
            what = f"was stopped after {_STALLED_AFTER // 60} idle minutes" if job.was_stopped else "stored nothing"
            advice = "see the log of job {job} on {node_url}"
            cause = problem("job-lost", "its last crawl {what}", advice, what=what, job=job.id, node_url=job.node.name)
            setback = Setback("lost", cause, status.site.digest, job.was_stopped or tries >= _TRIES_BEFORE_ALERT)
            self._statuses.set_back(status.name, setback)
        logger.warning("%s: %s; next try in %d s", status.name, setback.cause, pause)

    def _send_requested(self, sites: Mapping[str, SiteStatus], now: float) -> None:
        wanted = []
        forced = (sites[name] for name, retry in self._retries.items() if retry.is_forced)
        again = [one.name for one in forced if (moment := self.next_crawl(one)) is not None and moment <= now]
        for name in self._requested.union(again):
            if name not in sites or not (site := sites[name].site):
                self._requested.discard(name)
            elif not any(name in job.waiting for job in self.jobs):
                wanted.append(site)
        self._requested.difference_update(self._send(wanted, sites, "force"))

    def _send_due(self, sites: Mapping[str, SiteStatus], now: float) -> None:
        busy = {name for job in self.jobs for name in job.waiting}
        due, deadline = [], math.inf
        for name, status in sites.items():
            if status.site and name not in busy and (moment := self.next_crawl(status)) is not None:
                can_wait = name not in self._retries and not status.site.schedule
                wait = min(status.site.interval * _WAIT_SHARE, _LONGEST_WAIT) if can_wait else 0
                deadline = min(deadline, moment + wait)
                if moment <= now:
                    due.append((moment, status.site))
        self._lull = _Lull(sites, now, deadline)
        if deadline <= now:
            held = self._held_hosts()
            # A merged feed is rewritten with its members, and naming it would crawl them a second time.
            coming = busy | {site.name for _, site in due}
            longest_due_first = (site for _, site in sorted(due, key=lambda pair: pair[0]))
            free = [
                site
                for site in longest_due_first
                if (coming.isdisjoint(site.merge) if site.merge else not (site.delay and host_of_site(site) in held))
            ]
            self._send(free, sites, "due")

    def _held_hosts(self) -> set[str]:
        """`delay` holds within one process, so a host that a job is working through gets no second job."""
        now = time.monotonic()
        return {host for job in self.jobs for host in job.hosts if now - job.progressed_on[host] < _HOST_HELD}

    def _send(self, wanted: Sequence[Site], sites: Mapping[str, SiteStatus], switch: str) -> list[str]:
        """Gives the names that a node took."""
        jobs = {node: [job for job in self.jobs if job.node is node] for node in self.nodes if node.is_up}
        loads = {node: sum(len(job.waiting) for job in own) for node, own in jobs.items() if len(own) < _JOBS_PER_NODE}
        home = self._statuses.home
        settings = {HOME_VARIABLE: str(home.root), SITES_COPY_SETTING: str(home.last_good_sites)}
        # A job's process is its own, so it can run the ordinary spiders too.
        switches = {switch: "1", "ordinary": "1"}
        taken = []
        for node, names in split_by_host(wanted, loads).items():
            with suppress(NodeError):
                heartbeat = self._heartbeats.new_file()
                job_id = node.schedule({"site": ",".join(names), **switches}, settings | {HEARTBEAT_SETTING: heartbeat})
                waiting = {name: sites[name] for name in names}
                self.jobs.append(ScrapydJob(node, job_id, switch == "force", waiting, heartbeat, time.monotonic()))
                self.jobs_sent += 1
                taken += names
        return taken


def split_by_host(sites: Iterable[Site], loads: Mapping[K, int]) -> dict[K, list[str]]:
    """One job's names for each node. A host goes whole to the node with least to do, so that its `delay` holds.

    Sites that do not fit are left for a later job.
    """
    by_host = defaultdict(list)
    for site in sites:
        by_host[host_of_site(site)].append(site.name)
    batches: dict[K, list[str]] = {node: [] for node in loads}
    room = dict.fromkeys(loads, NAMES_BYTES)
    for names in by_host.values() if loads else ():
        node = min(loads, key=lambda node: loads[node] + len(batches[node]))
        for name in names:
            room[node] -= len(name) + 1
            if room[node] >= 0:
                batches[node].append(name)
    return {node: names for node, names in batches.items() if names}


def _log(status: SiteStatus) -> None:
    record = status.record
    level = logging.INFO if record.outcome in GOOD_OUTCOMES else logging.WARNING
    logger.log(level, "%s: %s", status.name, ": ".join(filter(None, (record.outcome, str(record.message)))))
