"""Keeping work that may take seconds off the event loop, where it would make other sites time out."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Most work takes a millisecond or two. The loop waits this long for it, since two busy threads cost more CPU than one.
_PATIENCE = 0.05

_idle: list["_Worker"] = []


class _Worker(Thread):
    """Unlike those of a ThreadPoolExecutor, one that is stuck does not keep the process from ending."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], object], Future[object]]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            self._perform(*self.jobs.get())

    def _perform(self, work: Callable[[], object], future: Future[object]) -> None:
        try:
            settle = partial(future.set_result, work())
        except BaseException as error:
            settle = partial(future.set_exception, error)
        _idle.append(self)
        settle()


async def off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` in a thread. If the caller is cancelled, the work still runs to its end."""
    worker, future = None, Future[T]()
    with suppress(IndexError):
        worker = _idle.pop()
    future.set_running_or_notify_cancel()
    (worker or _Worker()).jobs.put((partial(work, *args, **kwargs), future))  # type: ignore[arg-type]
    return future.result() if wait([future], _PATIENCE).done else await asyncio.wrap_future(future)
