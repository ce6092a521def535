"""Keeping work that may take seconds off the event loop, where it would make other sites time out.

Jobs are gathered into turns. One thread works through a turn, and then all its callers go on together. So the sites of
a crawl take each step side by side while its code is in the processor's cache, and the thread seldom vies with the loop
for the interpreter. That saves a fifth of a large crawl's CPU.

A job may be a generator. The thread then goes on to the next job at each `yield`, so that several go through their
stages together. Sites that are written in this way share their waits for the disk.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from inspect import GEN_CREATED, getgeneratorstate
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar, cast

# Python 3.11's own holds one lock for all instances, so one slow page would keep every other from being parsed.
if TYPE_CHECKING:
    from functools import cached_property
else:
    from boltons.cacheutils import cachedproperty as cached_property

__all__ = ["Stages", "at_once", "cached_property", "off_loop", "off_loop_in_stages"]

P = ParamSpec("P")
T = TypeVar("T")
# Work that pauses at each `yield`, and then returns its result.
Stages = Generator[None, None, T]

# A turn starts once the loop has been mostly idle for this long, or after so many such waits.
_LULL_SECONDS, _MOST_LULLS = 0.001, 20
# Most stages take a few milliseconds. One that takes this long is left to its thread, and the others go on without it.
# Only that lets a job wait for a lock while others of its turn hold theirs, as when two crawls meet.
_PATIENCE_SECONDS = 0.05


class _Job(NamedTuple):
    # A turn is sorted by this, so that the same code runs back to back.
    kind: str
    stages: Stages[Any]
    result: asyncio.Future[Any]


# For each loop that has jobs: those that wait for a turn, and the task that gives it to them.
_queues: dict[asyncio.AbstractEventLoop, tuple[list[_Job], asyncio.Task[None]]] = {}
# A thread is known by the queue from which it takes its work. There are more than one only after a slow job.
_Inbox = SimpleQueue[Callable[[], None]]
_idle_threads: deque[_Inbox] = deque()


async def off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` in a thread. If the caller is cancelled, work that has begun still runs to its end."""

    def one_stage() -> Stages[T]:
        yield from ()  # This makes it a generator, without a pause.
        return work(*args, **kwargs)

    return await _queued(work, one_stage())


async def off_loop_in_stages(work: Callable[P, Stages[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `off_loop`, for a generator. Each of its stages may run in another thread."""
    return await _queued(work, work(*args, **kwargs))


def at_once(stages: Stages[T]) -> T:
    """Go through all the stages in this thread."""
    try:
        while True:
            next(stages)
    except StopIteration as end:
        return cast(T, end.value)


def _queued(work: object, stages: Stages[T]) -> asyncio.Future[T]:
    loop = asyncio.get_running_loop()
    if loop not in _queues:
        _queues[loop] = ([], loop.create_task(_take_turns(loop)))
    result: asyncio.Future[T] = loop.create_future()
    _queues[loop][0].append(_Job(getattr(work, "__qualname__", ""), stages, result))
    return result


async def _take_turns(loop: asyncio.AbstractEventLoop) -> None:
    waiting = _queues[loop][0]
    try:
        while waiting:
            for _ in range(_MOST_LULLS):
                worked = time.thread_time()
                await asyncio.sleep(_LULL_SECONDS)
                if time.thread_time() - worked < _LULL_SECONDS / 2:
                    break
            turn = deque(sorted(waiting, key=lambda job: job.kind))
            waiting.clear()
            await _run(turn, loop)
            waiting += _taken_from(turn)
    finally:
        del _queues[loop]


async def _run(turn: deque[_Job], loop: asyncio.AbstractEventLoop) -> None:
    """Work through the turn, up to a stage that takes too long. The jobs after that one stay in it."""
    # For each finished job, its result and the call that sets it.
    finished: deque[tuple[asyncio.Future[Any], Callable[[], None]]] = deque()
    end: asyncio.Future[None] = loop.create_future()
    stages_done = 0

    def hand_back() -> None:
        for result, settle in _taken_from(finished):
            if not result.done():
                settle()

    def work_through() -> None:
        nonlocal stages_done
        for job in _taken_from(turn):
            _, stages, result = job
            try:
                if not (result.cancelled() and getgeneratorstate(stages) == GEN_CREATED):
                    next(stages)
                    turn.append(job)
            except StopIteration as last:
                finished.append((result, partial(result.set_result, last.value)))
            except BaseException as error:
                finished.append((result, partial(result.set_exception, error)))
            stages_done += 1
        # The loop may have closed, if nobody waited for a slow job any more.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(end.set_result, None)

    end.add_done_callback(lambda _: hand_back())
    (next(_taken_from(_idle_threads), None) or _new_thread()).put(work_through)
    while not end.done():
        count = stages_done
        await asyncio.wait([end], timeout=_PATIENCE_SECONDS)
        if stages_done == count:
            break
    hand_back()


def _new_thread() -> _Inbox:
    inbox: _Inbox = SimpleQueue()

    def serve() -> None:
        while True:
            inbox.get()()
            _idle_threads.append(inbox)

    # Unlike those of a ThreadPoolExecutor, a daemon thread that is stuck does not keep the process from ending.
    Thread(target=serve, daemon=True).start()
    return inbox


def _taken_from(queue: deque[T]) -> Iterator[T]:
    """Empties a queue that another thread may be emptying too."""
    with suppress(IndexError):
        while True:
            yield queue.popleft()
