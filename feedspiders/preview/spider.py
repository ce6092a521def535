"""The spider that answers questions for as long as they come."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any, BinaryIO

from boltons.cacheutils import LRU
from msgspec.structs import replace
from scrapy.http import Response

from feedspiders.crawl.saved_page import SavedPage
from feedspiders.crawl.visit import Visit
from feedspiders.errors import CrawlError, DefinitionError, FeedspidersError, UsageError, about_key
from feedspiders.fetch.document import ApiAnswer
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.sender import Call
from feedspiders.history.after_visit import apply
from feedspiders.history.merged_feed import join_members
from feedspiders.history.model import History
from feedspiders.history.state import State
from feedspiders.markup.text import digest
from feedspiders.preview.answers import preview_answer, repair_answer
from feedspiders.preview.picking import page_to_pick_on, pick
from feedspiders.preview.protocol import Answer, Pick, Picked, Question, as_line, from_line, shown_items, with_selectors
from feedspiders.preview.watched import only_counters
from feedspiders.problems import joined
from feedspiders.runner import project_settings, run_spider
from feedspiders.site import Site, parse_site, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.values import as_list
from feedspiders.spiders.selector2rss import FeedSpider
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home
from feedspiders.store.publishing import member_histories

# What each call gave, by a digest of the call.
Fetched = dict[str, tuple[Response, Sequence[ApiAnswer]] | CrawlError]

# With another value for one of these, the same call may get another answer.
_FETCH_KEYS = (
    *("headers", "cookies", "login", "proxy", "language", "robots", "verify_tls", "timeout"),
    *("allow_private_hosts", "wait_for", "click", "scroll"),
)

_REMEMBERED_SITES = 3


def _fetch_digest(site: Site) -> str:
    """Definitions with the same digest share what was fetched. It covers secret arguments, which a `Call` hides."""
    return digest(site.written_url, [getattr(site, key) for key in _FETCH_KEYS])


class RememberingFetcher(Fetcher):
    """It asks for each page once, so that an edited definition is tried again at once."""

    fetched: Fetched

    async def _fetch(self, call: Call) -> Response:
        key = digest(call.url, call.method, call.body, call.headers, call.limit, bool(call.browser))
        if key not in self.fetched:
            try:
                self.fetched[key] = await super()._fetch(call), call.browser.api_answers if call.browser else ()
            except CrawlError as error:
                # Each keystroke would otherwise wait for a dead server, or try a wrong password again.
                self.fetched[key] = error
        if isinstance(known := self.fetched[key], CrawlError):
            raise known
        if call.browser:
            call.browser.api_answers = known[1]
        return known[0]


class PreviewSpider(FeedSpider):
    name = "preview"
    # Where the questions come from, and where the answers go.
    pipes: tuple[BinaryIO, BinaryIO] | None = None

    async def start(self) -> AsyncIterator[Any]:
        assert self.pipes
        questions, answers = self.pipes
        self._fetched: dict[str, Fetched] = LRU(_REMEMBERED_SITES)
        while line := await asyncio.to_thread(questions.readline):
            answers.write(as_line(await self._reply(from_line(line, Question | Pick))))
            answers.flush()
        return
        yield

    async def _reply(self, asked: Question | Pick) -> Answer | Picked:
        try:
            return pick(asked, self.run.limits) if isinstance(asked, Pick) else await self._answer(asked)
        except DefinitionError as error:
            return Answer(State.INVALID, joined(*(about_key(*wrong) for wrong in error.reasons.items())))
        except FeedspidersError as error:
            return Answer(State.INVALID if isinstance(error, UsageError) else State.FAILED, error.problem)

    async def _answer(self, question: Question) -> Answer:
        definition, saved = question.definition, None
        if question.saved_page is not None:
            saved = SavedPage.of(question.saved_page, self.run.limits, next(iter(as_list(definition.get("url"))), None))
            definition = definition | {"url": saved.url}
        site = parse_site(question.name, definition, question.defaults)
        if site.merge and not question.repair:
            return self._merged(site, question)
        if site.merge:
            raise UsageError(f'"{site.name}" is a merged feed and has no page; try one of {", ".join(site.merge)}')
        if saved:
            keys = with_canonical_keys(question.defaults) | definition | {"schedule": None}
            visit = saved.visit(site.name, keys, self.run.limits, self.code_of(site))
        else:
            history = self._history(site, question)
            visit = Visit(history, self._fetcher(site, question), time.time(), force=True, code=self.code_of(site))
        done = await visit.run()
        if question.repair:
            answer = await repair_answer(done, visit)
            answer.new_items = await self._count_news(question, answer.found, done.basis) if answer.found else 0
            return answer
        answer = preview_answer(question, done, visit)
        if question.for_picker and answer.can_pick:
            answer.page, answer.inert_copy = await page_to_pick_on(visit) or (None, "")
        return answer

    async def _count_news(self, question: Question, repair: dict[str, str], history: History) -> int:
        """Run the crawl that would follow the repair on the pages that were just fetched, and count its new items."""
        site = parse_site(question.name, with_selectors(question.definition, repair), question.defaults)
        fetcher = self._fetcher(site, replace(question, afresh=False))
        done = await Visit(history, fetcher, time.time(), force=True, code=self.code_of(site)).run()
        return len(apply(history, done)[1])

    def _history(self, site: Site, question: Question) -> History:
        """A saved site keeps the list that it follows. A watch forgets its past, so that the preview shows the page."""
        if question.repair:
            return read_history(self.run.home, site.name)
        history = read_history(self.run.home, site.name) if question.is_saved else History.new()
        if history.notes.list_digest != site.list_digest:
            return History.new()
        is_watched = any(choice.source in ("text", "product") for choice in history.notes.choices.values())
        notes = replace(history.notes, source_memories=only_counters(history.notes), watched={})
        return replace(History.new() if is_watched else history, notes=notes)

    def _fetcher(self, site: Site, question: Question) -> RememberingFetcher:
        session = self.run.home.session_file(site.name) if site.login and question.is_saved else None
        fetcher = RememberingFetcher(site, self.download, self._hosts, self.run.limits, self._headers, {}, session)
        fetcher.sample = 0 if question.repair else question.sample
        if question.afresh:
            self._fetched.pop(_fetch_digest(site), None)
            self._hosts.robots.clear()
        fetcher.fetched = self._fetched.setdefault(_fetch_digest(site), {})
        return fetcher

    def _merged(self, site: Site, question: Question) -> Answer:
        """From what its members have stored."""
        home = self.run.home
        done = join_members(
            site, History.new(), member_histories(home, site, Definitions.read(home.sites_file)), time.time()
        )
        items = shown_items(done.listed or (), site.timezone, is_stored=True)
        return Answer(State.OK, site=question.definition, source="merge", items=items)


def answer_all(home: Home, questions: BinaryIO, answers: BinaryIO) -> None:
    try:
        settings = project_settings(home, LOG_LEVEL="WARNING", LOG_FILE=None, ITEM_PIPELINES={})
        run_spider(settings, PreviewSpider, {"pipes": (questions, answers)})
    except UsageError as error:
        # The home's settings are wrong. Whoever asks should learn that.
        questions.readline()
        answers.write(as_line(Answer(State.INVALID, error.problem)))
        answers.flush()
