"""Sending due sites to the nodes, and following their jobs."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from feedspiders.errors import DefinitionError
from feedspiders.fetch.pacing import host_of
from feedspiders.fetch.secrets import Access
from feedspiders.history.report import GOOD_OUTCOMES
from feedspiders.home.paths import HOME_VARIABLE, SITES_COPY_SETTING
from feedspiders.service.board import Board, Standing, last_good_file
from feedspiders.service.jobs import Job, split_by_host
from feedspiders.service.nodes import Node, NodeError
from feedspiders.site import Site

logger = logging.getLogger(__name__)

_JOBS_PER_NODE = 6
# A job costs a process, so a due site waits for company: for the last 5% of its interval, and a minute at most.
_WAIT_SHARE, _LONGEST_WAIT = 0.05, 60
# A job that finishes none of a host's sites for this long no longer has that host to itself.
_HOST_HELD = 10
_STALLED = 30 * 60
_FIRST_PAUSE, _LONGEST_PAUSE = 10, 3600


@dataclass(frozen=True, slots=True)
class Setback:
    """A job ended without recording anything for a site, which is therefore tried again."""

    standing: Standing
    cause: str
    pause: float
    until: float
    is_forced: bool

    def holds_for(self, standing: Standing | None) -> bool:
        """An edit or a crawl ends it."""
        before = self.standing
        return standing is not None and (standing.site, standing.record) == (before.site, before.record)


class Dispatcher:
    """One thread calls `tick` and `forget_jobs`. Others may call `request`, and ask about `nodes` and sites."""

    def __init__(self, board: Board, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.setbacks: dict[str, Setback] = {}
        self.jobs: list[Job] = []
        self.jobs_sent = 0
        self._board = board
        self._requested: set[str] = set()
        # While the board shows these sites, none needs a job before that time.
        self._quiet: tuple[Mapping[str, Standing], float] = {}, 0

    def request(self, name: str) -> None:
        """Crawl the site soon, due or not, and read its page even if that is unchanged."""
        self._requested.add(name)

    def is_busy_with(self, name: str) -> bool:
        return name in self._requested or any(name in job.waiting for job in self.jobs)

    def state_of(self, standing: Standing) -> str:
        """The site's state, with what no store shows."""
        return "failed" if standing.name in self.setbacks else standing.state

    def next_crawl(self, standing: Standing) -> float | None:
        due, setback = standing.next_due, self.setbacks.get(standing.name)
        if due is None or setback is None:
            return due
        return setback.until if setback.is_forced else max(due, setback.until)

    def forget_jobs(self, node: Node) -> None:
        """For a node that died. Its due sites are simply still due."""
        for job in self.jobs:
            if job.node is node and job.is_forced:
                self._requested.update(job.waiting)
        self.jobs, self._quiet = [job for job in self.jobs if job.node is not node], ({}, 0)

    def tick(self) -> None:
        # The nodes are asked before the stores are read, so that all that an ended job wrote is seen.
        ended = [job for node in self.nodes for job in self._ended_jobs(node)]
        self._board.refresh(thorough=bool(ended))
        sites, now = self._board.sites, time.time()
        for job in self.jobs:
            for standing in job.take_finished(sites, now):
                _log(standing)
        self.setbacks = {name: one for name, one in self.setbacks.items() if one.holds_for(sites.get(name))}
        for node in {job.node for job in ended if not job.node.is_up}:
            self.forget_jobs(node)
        for job in (job for job in ended if job.node.is_up):
            for standing in job.waiting.values():
                self._set_back(standing, job, now)
        if ended:
            self.jobs, self._quiet = [job for job in self.jobs if job not in ended], ({}, 0)
        self._send_requested(sites, now)
        if sites is not self._quiet[0] or now >= self._quiet[1]:
            self._send_due(sites, now)

    def _ended_jobs(self, node: Node) -> list[Job]:
        jobs, now = [job for job in self.jobs if job.node is node], time.time()
        if not jobs and now < node.next_check:
            return []
        try:
            unfinished = node.unfinished_jobs()
            for job in jobs:
                if job.id in unfinished and now - job.progressed > _STALLED:
                    logger.warning("job %s on %s has stalled, and is stopped", job.id, node.name)
                    node.kill(job.id)
        except NodeError:
            return jobs
        return [job for job in jobs if job.id not in unfinished]

    def _set_back(self, standing: Standing, job: Job, now: float) -> None:
        assert standing.site
        cause = f"its last crawl stored nothing; see the health feed, or the log of job {job.id} on {job.node.name}"
        try:
            Access(standing.site)
        except DefinitionError as unset:
            cause = str(unset)
        before = self.setbacks.get(standing.name)
        pause = min(before.pause * 3, _LONGEST_PAUSE) if before else _FIRST_PAUSE
        self.setbacks[standing.name] = Setback(standing, cause, pause, now + pause, job.is_forced)
        logger.warning("%s: %s; next try in %d s", standing.name, cause, pause)

    def _send_requested(self, sites: Mapping[str, Standing], now: float) -> None:
        wanted = []
        forced = (sites[name] for name, setback in self.setbacks.items() if setback.is_forced)
        again = [one.name for one in forced if (moment := self.next_crawl(one)) is not None and moment <= now]
        for name in self._requested.union(again):
            if name not in sites or not (site := sites[name].site):
                self._requested.discard(name)
            elif not any(name in job.waiting for job in self.jobs):
                wanted.append(site)
        self._requested.difference_update(self._send(wanted, sites, "force"))

    def _send_due(self, sites: Mapping[str, Standing], now: float) -> None:
        busy = {name for job in self.jobs for name in job.waiting}
        due, deadline = [], math.inf
        for name, standing in sites.items():
            if standing.site and name not in busy and (moment := self.next_crawl(standing)) is not None:
                wait = 0 if name in self.setbacks else min(standing.site.interval * _WAIT_SHARE, _LONGEST_WAIT)
                deadline = min(deadline, moment + wait)
                if moment <= now:
                    due.append((moment, standing.site))
        self._quiet = sites, deadline
        if deadline <= now:
            held = self._held_hosts(now)
            # A merged feed is rewritten with its members, and naming it would crawl them a second time.
            coming = busy | {site.name for _, site in due}
            longest_due_first = (site for _, site in sorted(due, key=lambda pair: pair[0]))
            free = [
                site
                for site in longest_due_first
                if (coming.isdisjoint(site.merge) if site.merge else not (site.delay and host_of(site) in held))
            ]
            self._send(free, sites, "due")

    def _held_hosts(self, now: float) -> set[str]:
        """`delay` holds within one process, so a host that a job is working through gets no second job."""
        return {host for job in self.jobs for host in job.hosts if now - job.progressed_on[host] < _HOST_HELD}

    def _send(self, wanted: Sequence[Site], sites: Mapping[str, Standing], switch: str) -> list[str]:
        """Gives the names that a node took."""
        jobs = {node: [job for job in self.jobs if job.node is node] for node in self.nodes if node.is_up}
        loads = {node: sum(len(job.waiting) for job in own) for node, own in jobs.items() if len(own) < _JOBS_PER_NODE}
        home = self._board.home
        settings = {HOME_VARIABLE: str(home.root), SITES_COPY_SETTING: str(last_good_file(home))}
        taken = []
        for node, names in split_by_host(wanted, loads).items():
            with suppress(NodeError):
                job_id = node.schedule({"site": ",".join(names), switch: "1"}, settings)
                job = Job(node, job_id, switch == "force", {name: sites[name] for name in names}, time.time())
                job.progressed_on = dict.fromkeys(job.hosts, job.progressed)
                self.jobs.append(job)
                self.jobs_sent += 1
                taken += names
        return taken


def _log(standing: Standing) -> None:
    record = standing.record
    level = logging.INFO if record.outcome in GOOD_OUTCOMES else logging.WARNING
    logger.log(level, "%s: %s", standing.name, ": ".join(filter(None, (record.outcome, record.message))))
