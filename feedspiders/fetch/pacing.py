"""What all the sites of one crawl share about the hosts that they visit."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest
from math import inf
from weakref import WeakValueDictionary

from boltons.cacheutils import LRU

from feedspiders.fetch.addresses import origin_of
from feedspiders.history.notes import Robots
from feedspiders.site import Site


class Hosts:
    def __init__(self) -> None:
        self._last_request: dict[str, float] = {}
        self._last_page: dict[str, float] = {}
        self._robots_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # By origin, so that the sites of one host ask for its robots.txt once.
        self.robots: dict[str, Robots] = LRU(256)

    async def take_turn(self, host: str, delay: float, crawl_delay: float = 0) -> None:
        """Wait until `delay` has passed since the host's last request, and `crawl_delay` since its last page.

        The request for robots.txt is no page, so a site with a long Crawl-delay gets its first page at once.
        """
        while True:
            turn = max(self._last_request.get(host, -inf) + delay, self._last_page.get(host, -inf) + crawl_delay)
            if (now := time.monotonic()) >= turn:
                break
            await asyncio.sleep(turn - now)
        self._last_request[host] = now
        if crawl_delay:
            self._last_page[host] = now

    def robots_lock(self, origin: str) -> asyncio.Lock:
        return self._robots_locks.setdefault(origin, asyncio.Lock())


def host_of_site(site: Site) -> str:
    return origin_of(site.url[0])[1] if site.url else ""


def spread_by_host(sites: Iterable[Site]) -> list[Site]:
    """One site from each host in turn, so that many sites on one slow host do not hold up the rest."""
    by_host = defaultdict(list)
    for site in sites:
        by_host[host_of_site(site)].append(site)
    return [site for site in chain.from_iterable(zip_longest(*by_host.values())) if site]
