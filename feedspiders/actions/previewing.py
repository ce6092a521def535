"""Trying a definition on its page, in a worker process and without storing anything.

A worker stays for a few minutes with what it has fetched, so that each keystroke in the form is answered at once. Its
caller is spared Scrapy's reactor and memory, and a page or a selector that takes for ever holds up nothing else.
"""

import asyncio
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from contextlib import aclosing, suppress
from typing import Any

from feedspiders.errors import CrawlError
from feedspiders.history.state import State
from feedspiders.preview.protocol import Answer, Pick, Picked, Question, as_line, from_line
from feedspiders.problems import problem
from feedspiders.site import with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.store.paths import HOME_VARIABLE, Home

_WORKERS, _MOST_WAITING = 2, 6
_IDLE_SECONDS, _CLOSING_SECONDS = 300, 2
# An answer may hold a whole page, twice.
_LONGEST_LINE = 2**30


class Previewer:
    def __init__(self, home: Home, seconds: float | None = None) -> None:
        """`seconds` is how long one answer may take."""
        self._workers = [_Worker(home, seconds) for _ in range(_WORKERS)]

    async def ask(self, question: Question) -> Answer:
        # A user's spider may have been edited since the worker imported it.
        restart = question.afresh and bool((question.defaults | question.definition).get("spider"))
        try:
            line = await self._exchange(as_line(question), str(question.definition.get("url")), restart)
        except CrawlError as error:
            return Answer(State.FAILED, error.problem)
        answer: Answer = from_line(line, Answer)
        return answer

    async def pick(self, click: Pick) -> Picked:
        try:
            line = await self._exchange(as_line(click), click.page.url)
        except CrawlError as error:
            return Picked(message=str(error))
        picked: Picked = from_line(line, Picked)
        return picked

    async def aclose(self) -> None:
        for worker in self._workers:
            await worker.end()

    async def _exchange(self, line: bytes, topic: str, restart: bool = False) -> bytes:
        """`topic` is the address. Its questions go to the worker that has already fetched it. Raises CrawlError."""
        if sum(worker.load for worker in self._workers) >= _WORKERS + _MOST_WAITING:
            raise CrawlError(problem("busy", "too many pages are being fetched at once", "try again in a moment"))
        worker = min(self._workers, key=lambda one: (one.topic != topic, one.load, not one.is_running, one.last_used))
        worker.topic, worker.last_used = topic, time.monotonic()
        worker.load += 1
        try:
            return await worker.exchange(line, restart)
        finally:
            worker.load -= 1


def ask_once(home: Home, question: Question) -> Answer:
    """For a command, which may then still run a crawl of its own."""

    async def ask() -> Answer:
        async with aclosing(Previewer(home)) as previewer:
            return await previewer.ask(question)

    return asyncio.run(ask())


def question_about(definitions: Definitions, name: str, definition: Any, **options: Any) -> Question:
    """`options` are the other fields of a Question."""
    return Question(name, with_canonical_keys(definition), definitions.defaults, name in definitions.written, **options)


def repair_question(definitions: Definitions, name: str) -> Question:
    """Raises UsageError for an unknown site or a wrong definition."""
    definitions.site(name)
    return question_about(definitions, name, definitions.written[name], repair=True, afresh=True)


def options_question(definitions: Definitions, name: str) -> Question:
    """Its answer has the `options`. Raises UsageError for an unknown site or a wrong definition."""
    definitions.site(name)
    return question_about(definitions, name, definitions.written[name], with_options=True, afresh=True, sample=0)


def preview_json(answer: Answer) -> dict[str, Any]:
    return {
        "site": answer.site,
        "items": answer.items,
        "outcome": answer.outcome,
        "message": str(answer.message),
        "hints": list(map(str, answer.hints)),
        "others": [{"site": other.selectors, "count": other.count, "titles": other.sample} for other in answer.others],
        "close_call": answer.is_close_call,
        "doubt": str(answer.doubt),
        "why": answer.why,
    }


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
                cause, advice = "the page was not read within {seconds:g} s", "try simpler selectors or fewer pages"
                raise CrawlError(problem("slow-preview", cause, advice, seconds=self._seconds)) from None
            except (OSError, EOFError):
                raise CrawlError(problem("worker-died", "the page could not be read", "the log tells why")) from None
            finally:
                # The worker is ended, since a late answer would be taken for the answer to the next question.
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
