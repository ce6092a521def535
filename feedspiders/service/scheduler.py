"""The service's background work, and its clock."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from feedspiders.home import Home
from feedspiders.home.upkeep import clean_sites
from feedspiders.service.board import Board
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.nodes import Node
from feedspiders.service.own_scrapyd import OwnScrapyd
from feedspiders.service.watch import HealthWatch

logger = logging.getLogger(__name__)

_TICK_EVERY = 1
_WATCH_EVERY = 5
_CLEAN_EVERY = 90 * 60


class Scheduler:
    def __init__(self, home: Home, nodes: Sequence[Node]) -> None:
        """Without nodes, it runs a scrapyd of its own."""
        self.board = Board(home)
        self._own = None if nodes else OwnScrapyd(home)
        self.dispatcher = Dispatcher(self.board, [self._own.node] if self._own else nodes)
        self._clock = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._every(_TICK_EVERY, self._tick)
        self._every(_WATCH_EVERY, HealthWatch(self.board).look)
        self._clock.add_job(self.clean, "interval", seconds=_CLEAN_EVERY)

    def start(self) -> None:
        # A tick that waits for a slow node makes the next one skip its turn, which is no fault.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        self._clock.start()

    def stop(self) -> None:
        self._clock.shutdown()
        if self._own:
            self._own.stop()
        for node in self.dispatcher.nodes:
            node.close()

    def clean(self) -> None:
        dropped, errors = clean_sites(self.board.home, self.board.definitions)
        for error in errors:
            logger.error("%s", error)
        if dropped:
            logger.info("dropped %d expired items", dropped)

    def _every(self, seconds: float, task: Callable[[], None]) -> None:
        self._clock.add_job(task, "interval", seconds=seconds, next_run_time=datetime.now(UTC))

    def _tick(self) -> None:
        if self._own:
            if self._own.has_died:
                self.dispatcher.forget_jobs(self._own.node)
            self._own.keep_running()
        self.dispatcher.tick()
