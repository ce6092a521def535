"""The process that tries selectors on a page that is already fetched, and what it is asked.

It stays for a few minutes, so that each keystroke is answered at once. The service is spared its memory, and a page or
a selector that takes for ever holds up no feed.
"""

import asyncio
from asyncio.subprocess import Process
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from feedspiders.errors import CrawlError
from feedspiders.home import Home
from feedspiders.service.probes import end_child, start_child

T = TypeVar("T")

PICKABLE_FIELDS = ("title", "link", "description", "date")
_SECONDS = 30
_IDLE_SECONDS = 180


class Task(Struct, tag=True):
    url: str
    html: str
    # The site's keys, with the defaults filled in.
    definition: dict[str, Any]


class Read(Task):
    """Gives an Answer."""

    was_rendered: bool


class Show(Task):
    """Gives the page for the picker's frame."""


class Pick(Task):
    """Gives a Picked. Without a node, it only marks what the selectors match."""

    selectors: dict[str, str]
    field: str
    node: int | None


class Picked(Struct):
    # The keys that the click changes.
    selectors: dict[str, str]
    # Node numbers, for "item" and for each field.
    marks: dict[str, list[int]]
    problem: str = ""


class Reply(Struct):
    value: Any = None
    error: str = ""


def framed(message: Struct) -> bytes:
    """A message on a pipe: its length on a line, then its JSON."""
    data = msgspec.json.encode(message)
    return b"%d\n%b" % (len(data), data)


class Workbench:
    def __init__(self, home: Home, seconds: float = _SECONDS) -> None:
        self._home, self._seconds = home, seconds
        self._turn = asyncio.Lock()
        self._child: Process | None = None
        self._dismissal: asyncio.Task[None] | None = None

    async def warm_up(self) -> None:
        if not self._turn.locked():
            async with self._turn:
                await self._running_child()

    async def do(self, task: Task, shape: type[T]) -> T:
        """Raises CrawlError."""
        async with self._turn:
            child = await self._running_child()
            try:
                data = await asyncio.wait_for(_exchange(child, task), self._seconds)
            except (OSError, EOFError, ValueError):
                await end_child(child)
                raise CrawlError(
                    f"the page could not be read within {self._seconds:g} s; try simpler selectors"
                ) from None
        reply = msgspec.json.decode(data, type=Reply)
        if reply.error:
            raise CrawlError(reply.error)
        return msgspec.convert(reply.value, shape)

    async def close(self) -> None:
        if self._child:
            await end_child(self._child)

    async def _running_child(self) -> Process:
        if self._dismissal:
            self._dismissal.cancel()
        if self._child is None or self._child.returncode is not None:
            self._child = await start_child("feedspiders.service.workbench_main", self._home)
        self._dismissal = asyncio.create_task(self._dismiss())
        return self._child

    async def _dismiss(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        async with self._turn:
            await self.close()


async def _exchange(child: Process, task: Task) -> bytes:
    assert child.stdin and child.stdout
    child.stdin.write(framed(task))
    await child.stdin.drain()
    return await child.stdout.readexactly(int(await child.stdout.readline()))
