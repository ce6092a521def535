"""The spider that answers one question, and the function that runs it."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from feedspiders.crawl.saved_page import SavedPage
from feedspiders.crawl.visit import Visit
from feedspiders.errors import DefinitionError, FeedspidersError, UsageError
from feedspiders.history.model import History
from feedspiders.history.report import SiteDone
from feedspiders.home import Home
from feedspiders.home.definitions import Definitions
from feedspiders.home.store import read_history
from feedspiders.probe.messages import Answer, Question
from feedspiders.probe.preview import preview
from feedspiders.probe.repair import propose
from feedspiders.runner import project_settings, run_spider
from feedspiders.site import parse_site, with_canonical_keys
from feedspiders.spiders.base import FeedSpider


@dataclass(slots=True)
class Trial:
    question: Question
    answer: Answer
    # What a crawl would have published.
    done: SiteDone | None = None


class ProbeSpider(FeedSpider):
    name = "probe"
    trial: Trial | None = None

    async def start(self) -> AsyncIterator[Any]:
        assert self.trial
        try:
            await self._answer(self.trial)
        except FeedspidersError as error:
            problems = error.problems if isinstance(error, DefinitionError) else {}
            self.trial.answer = Answer("invalid" if isinstance(error, UsageError) else "failed", str(error), problems)
        return
        yield

    async def _answer(self, trial: Trial) -> None:
        question, home = trial.question, self.run.home
        defaults = Definitions.read_or_empty(home.sites_file).defaults
        definition = with_canonical_keys(defaults) | with_canonical_keys(question.definition)
        saved = SavedPage.read(Path(question.file), self.run.limits) if question.file else None
        site = parse_site(question.name, question.definition | ({"url": saved.url} if saved else {}), defaults)
        if site.merge:
            raise UsageError(f'"{site.name}" is a merged feed and has no page; try one of {", ".join(site.merge)}')
        if saved:
            visit = saved.visit(site.name, definition, self.run.limits, self.code_of(site))
        else:
            history = read_history(home, site.name) if question.repair else History.new()
            fetcher = self.fetcher_for(site, history, is_saved=False)
            fetcher.sample = 0 if question.repair else question.sample
            visit = Visit(history, fetcher, time.time(), force=True, code=self.code_of(site))
        trial.done = await visit.run()
        arguments = question, trial.done, visit.reading
        trial.answer = await propose(*arguments) if question.repair else preview(*arguments)


def ask(home: Home, question: Question) -> Trial:
    """Runs in this process, which can then run no other spider. Nothing is stored."""
    trial = Trial(question, Answer("failed", "the page was not read to the end"))
    run_spider(project_settings(home, LOG_LEVEL="WARNING", ITEM_PIPELINES={}), ProbeSpider, {"trial": trial})
    return trial
