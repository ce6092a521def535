"""A scrapyd job, its signs of life, and how due sites are split into jobs."""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from feedspiders.fetch.pacing import host_of
from feedspiders.files import FileVersion, names_in, open_or_create, version_of
from feedspiders.health.status import SiteStatus
from feedspiders.service.scrapyd_nodes import Node
from feedspiders.site import Site
from feedspiders.store.paths import Home

K = TypeVar("K")

# The names become one command-line argument, which Linux limits to 128 KB.
NAMES_BYTES = 100_000
# A job that ends no request for this long has stalled.
STALLED_AFTER = 30 * 60


@dataclass(slots=True, eq=False)
class ScrapydJob:
    node: Node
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
        silence = now - self.alive_at - STALLED_AFTER
        # A site may have been told to wait longer than that between requests, or for one.
        sites = (sent.site for sent in self.waiting.values() if sent.site)
        return silence > 0 and all(silence > site.delay + site.timeout for site in sites)

    @property
    def hosts(self) -> set[str]:
        return {host_of(sent.site) for sent in self.waiting.values() if sent.site}

    def take_finished(self, sites: Mapping[str, SiteStatus], now: float) -> list[SiteStatus]:
        """A site is finished once its store tells of another attempt, even if the job still runs."""
        finished = []
        for name, sent in list(self.waiting.items()):
            if name not in sites:
                del self.waiting[name]
            elif sent.site and sites[name].record.last_attempt not in (None, sent.record.last_attempt):
                del self.waiting[name]
                self.alive_at = self.progressed_on[host_of(sent.site)] = now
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


def split_by_host(sites: Iterable[Site], loads: Mapping[K, int]) -> dict[K, list[str]]:
    """One job's names for each node. A host goes whole to the node with least to do, so that its `delay` holds.

    Sites that do not fit are left for a later job.
    """
    by_host = defaultdict(list)
    for site in sites:
        by_host[host_of(site)].append(site.name)
    batches: dict[K, list[str]] = {node: [] for node in loads}
    room = dict.fromkeys(loads, NAMES_BYTES)
    for names in by_host.values() if loads else ():
        node = min(loads, key=lambda node: loads[node] + len(batches[node]))
        for name in names:
            room[node] -= len(name) + 1
            if room[node] >= 0:
                batches[node].append(name)
    return {node: names for node, names in batches.items() if names}
