"""Trying a definition on its page, without storing anything."""

import asyncio
from contextlib import aclosing
from typing import Any

from feedspiders.actions.worker_pool import WorkerPool
from feedspiders.errors import CrawlError
from feedspiders.preview.messages import Answer, Pick, Picked, Question, as_line, from_line
from feedspiders.site import with_canonical_keys
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home


class Previewer:
    def __init__(self, home: Home, seconds: float | None = None) -> None:
        self._pool = WorkerPool(home, seconds)

    async def ask(self, question: Question) -> Answer:
        # A user's spider may have been edited since the worker imported it.
        restart = question.afresh and bool((question.defaults | question.definition).get("spider"))
        try:
            line = await self._pool.exchange(as_line(question), str(question.definition.get("url")), restart)
        except CrawlError as error:
            return Answer("failed", str(error))
        answer: Answer = from_line(line, Answer)
        return answer

    async def pick(self, click: Pick) -> Picked:
        try:
            line = await self._pool.exchange(as_line(click), click.page.url)
        except CrawlError as error:
            return Picked(message=str(error))
        picked: Picked = from_line(line, Picked)
        return picked

    async def aclose(self) -> None:
        await self._pool.close()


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


def preview_json(answer: Answer) -> dict[str, Any]:
    return {
        "site": answer.site,
        "items": answer.items,
        "outcome": answer.outcome,
        "message": answer.message,
        "hints": answer.hints,
        "others": [{"site": other.selectors, "count": other.count, "titles": other.sample} for other in answer.others],
        "close_call": answer.is_close_call,
    }
