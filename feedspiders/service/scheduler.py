"""The service's background work. Its rhythm never depends on the time of day, which may jump either way."""

import logging
import threading
from collections.abc import Callable, Sequence

from feedspiders.home.upkeep import clean_sites
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.health_monitor import HealthMonitor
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
