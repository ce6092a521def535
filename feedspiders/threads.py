"""Keeping work that may take seconds off the event loop, where it would make other sites time out."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

# Python 3.11's own holds one lock for all instances, so one slow page would keep every other from being parsed.
if TYPE_CHECKING:
    from functools import cached_property
else:
    from boltons.cacheutils import cachedproperty as cached_property

__all__ = ["cached_property", "off_loop"]

P = ParamSpec("P")
T = TypeVar("T")

# Jobs take turns, since threads that vie for the interpreter cost a tenth more CPU. Most take a few milliseconds. After
# this long the next one starts beside it, and the event loop runs all the while.
_TURN_SECONDS = 0.02
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()

# One thread's queue. Each job is the work, and the future for its result.
_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
# The queues of the threads that have nothing to do.
_idle: list[_Jobs] = []


async def off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` in a thread. If the caller is cancelled, work that has begun still runs to its end."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    loop = asyncio.get_running_loop()
    async with _turns.setdefault(loop, asyncio.Lock()):
        _free_thread().put((partial(work, *args, **kwargs), future))
        result = asyncio.wrap_future(future)
        try:
            await asyncio.wait([result], timeout=_TURN_SECONDS)
        except asyncio.CancelledError:
            result.cancel()
            raise
    return await result


def _free_thread() -> _Jobs:
    try:
        return _idle.pop()
    except IndexError:
        jobs: _Jobs = SimpleQueue()
        # Unlike those of a ThreadPoolExecutor, a daemon thread that is stuck does not keep the process from ending.
        Thread(target=_serve, args=(jobs,), daemon=True).start()
        return jobs


def _serve(jobs: _Jobs) -> None:
    while True:
        _perform(*jobs.get())
        _idle.append(jobs)


def _perform(work: Callable[[], Any], future: Future[Any]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)
