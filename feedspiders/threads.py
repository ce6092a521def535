"""Keeping work that may take seconds off the event loop, where it would make other sites time out."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

# Python 3.11's own holds one lock for all instances, so one slow page would keep every other from being parsed.
if TYPE_CHECKING:
    from functools import cached_property
else:
    from boltons.cacheutils import cachedproperty as cached_property

__all__ = ["cached_property", "off_loop"]

P = ParamSpec("P")
T = TypeVar("T")

# Most work takes a millisecond or two. The loop waits this long for it, since two busy threads cost more CPU than one.
_PATIENCE = 0.05

# Each job is the work, the future for its result, and a lock that is released once that is set.
_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any], Any]]
# The queues of the threads that have nothing to do.
_idle: list[_Jobs] = []


def _serve(jobs: _Jobs) -> None:
    while True:
        _perform(jobs, *jobs.get())


def _perform(jobs: _Jobs, work: Callable[[], Any], future: Future[Any], finished: Lock) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)
    _idle.append(jobs)
    finished.release()


def _free_thread() -> _Jobs:
    try:
        return _idle.pop()
    except IndexError:
        jobs: _Jobs = SimpleQueue()
        # Unlike those of a ThreadPoolExecutor, a daemon thread that is stuck does not keep the process from ending.
        Thread(target=_serve, args=(jobs,), daemon=True).start()
        return jobs


async def off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` in a thread. If the caller is cancelled, the work still runs to its end."""
    future: Future[T] = Future()
    finished = Lock()
    future.set_running_or_notify_cancel()
    finished.acquire()
    _free_thread().put((partial(work, *args, **kwargs), future, finished))
    return future.result() if finished.acquire(timeout=_PATIENCE) else await asyncio.wrap_future(future)
