"""Previews and repairs, each in a process of its own."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

import msgspec

from feedspiders.home import Home
from feedspiders.home.paths import HOME_VARIABLE
from feedspiders.probe.messages import Answer, Question

_AT_ONCE, _WAITING = 2, 6
_SECONDS = 90


async def start_child(module: str, home: Home) -> Process:
    environment = os.environ | {HOME_VARIABLE: str(home.root)}
    return await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True
    )


async def end_child(child: Process) -> None:
    """Along with any browser that it started."""
    if child.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        await child.communicate()


class Probes:
    def __init__(self, home: Home, seconds: float = _SECONDS) -> None:
        self._home, self._seconds = home, seconds
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._asked = 0

    async def ask(self, question: Question) -> Answer:
        if self._asked >= _AT_ONCE + _WAITING:
            return Answer("failed", "too many pages are being fetched at once; try again in a moment")
        self._asked += 1
        try:
            async with self._turns:
                return await self._run(question)
        finally:
            self._asked -= 1

    async def _run(self, question: Question) -> Answer:
        child = await start_child("feedspiders.probe", self._home)
        try:
            output, _ = await asyncio.wait_for(child.communicate(msgspec.json.encode(question)), self._seconds)
            return msgspec.json.decode(output, type=Answer)
        except TimeoutError:
            return Answer("failed", f"the page took more than {self._seconds:g} s; try `feedspiders preview`")
        except msgspec.DecodeError:
            return Answer("failed", "the page could not be read; the service's log tells why")
        finally:
            await end_child(child)
