"""The processes that previews run in.

A worker stays for a few minutes with what it has fetched, so that each keystroke in the form is answered at once. Its
caller is spared Scrapy's reactor and memory, and a page or a selector that takes for ever holds up nothing else.
"""

import asyncio
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from feedspiders.errors import CrawlError
from feedspiders.store.paths import HOME_VARIABLE, Home

_WORKERS, _MOST_WAITING = 2, 6
_IDLE_SECONDS, _CLOSING_SECONDS = 300, 2
# An answer may hold a whole page, twice.
_LONGEST_LINE = 2**30


class WorkerPool:
    def __init__(self, home: Home, seconds: float | None) -> None:
        """`seconds` is how long one answer may take."""
        self._workers = [_Worker(home, seconds) for _ in range(_WORKERS)]

    async def exchange(self, line: bytes, topic: str, restart: bool = False) -> bytes:
        """Lines on one topic go to one worker, which has its pages until a `restart`. Raises CrawlError."""
        if sum(worker.load for worker in self._workers) >= _WORKERS + _MOST_WAITING:
            raise CrawlError("too many pages are being fetched at once; try again in a moment")
        worker = min(self._workers, key=lambda one: (one.topic != topic, one.load, not one.is_running, one.last_used))
        worker.topic, worker.last_used = topic, time.monotonic()
        worker.load += 1
        try:
            return await worker.exchange(line, restart)
        finally:
            worker.load -= 1

    async def close(self) -> None:
        for worker in self._workers:
            await worker.end()


class _Worker:
    def __init__(self, home: Home, seconds: float | None) -> None:
        self.topic, self.load, self.last_used = "", 0, 0.0
        self._home, self._seconds = home, seconds
        self._turn = asyncio.Lock()
        self._process: Process | None = None
        self._dismissal: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def exchange(self, line: bytes, restart: bool) -> bytes:
        async with self._turn:
            if self._dismissal:
                self._dismissal.cancel()
            if restart:
                await self.end()
            answer = b""
            try:
                answer = await asyncio.wait_for(self._ask(line), self._seconds)
            except TimeoutError:
                slow = f"the page was not read within {self._seconds:g} s"
                raise CrawlError(f"{slow}; try simpler selectors or fewer pages") from None
            except (OSError, EOFError):
                raise CrawlError("the page could not be read; the log tells why") from None
            finally:
                # Its late answer would be taken for that to the next question.
                if not answer:
                    await self.end()
            self._dismissal = asyncio.create_task(self._dismiss())
            return answer

    async def end(self) -> None:
        """An idle worker gets a moment to close its browser. Whatever is left of it after that is killed."""
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 0 if self.load else _CLOSING_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()

    async def _ask(self, line: bytes) -> bytes:
        if not self.is_running:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "feedspiders.preview"),
                stdin=PIPE,
                stdout=PIPE,
                env=os.environ | {HOME_VARIABLE: str(self._home.root)},
                start_new_session=True,
                limit=_LONGEST_LINE,
            )
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(line)
        await self._process.stdin.drain()
        return await self._process.stdout.readuntil()

    async def _dismiss(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        await self.end()
