"""Live previews. A page is fetched once and kept for a while, so that changed selectors apply to it at once."""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Any

from boltons.cacheutils import LRU

from feedspiders.errors import CrawlError
from feedspiders.extract.feed import is_feed
from feedspiders.extract.page import Page
from feedspiders.extract.sitemap import is_sitemap
from feedspiders.extract.text import digest
from feedspiders.home import Home
from feedspiders.probe.messages import Answer, Question
from feedspiders.service.probes import Probes
from feedspiders.service.workbench import Read, Workbench
from feedspiders.site import LIST_SELECTOR_KEYS, Site

_KEPT_PAGES, _KEPT_SECONDS = 6, 600
_SAMPLE = 5
_NOT_ABOUT_ITEMS = ("title", "description", "interval")


@dataclass(frozen=True, slots=True)
class Fetched:
    # Its name in the picker's requests.
    token: str
    definition: dict[str, Any]
    answer: Answer

    @property
    def is_web_page(self) -> bool:
        page = Page(self.answer.url, self.answer.html)
        return bool(page.root_name) and not is_feed(page) and not is_sitemap(page)


class Previews:
    def __init__(self, home: Home) -> None:
        self.probes, self.workbench = Probes(home), Workbench(home)
        self._fetches: dict[str, asyncio.Task[Fetched]] = LRU(_KEPT_PAGES)

    def page(self, token: str) -> Fetched | None:
        done = (task.result() for task in self._fetches.values() if _has_result(task))
        return next((fetched for fetched in done if fetched.token == token), None)

    async def preview(self, site: Site, definition: dict[str, Any], afresh: bool = False) -> tuple[Answer, Fetched]:
        """`definition` is the site's, with canonical keys and the defaults filled in."""
        definition = {key: value for key, value in definition.items() if key not in _NOT_ABOUT_ITEMS}
        has_selectors = any(definition.get(key) for key in LIST_SELECTOR_KEYS)
        by_page = digest(sorted((key, value) for key, value in definition.items() if key not in LIST_SELECTOR_KEYS))
        fetched = await self._fetch(by_page, definition, afresh)
        if fetched.definition == definition or fetched.answer.outcome in ("failed", "invalid"):
            return fetched.answer, fetched
        first = fetched.answer
        if not (first.html and has_selectors and site.kind in ("auto", "page", "json")):
            fetched = await self._fetch(digest(sorted(definition.items())), definition, afresh)
            return fetched.answer, fetched
        try:
            task = Read(first.url, first.html, definition, first.in_browser)
            answer = await self.workbench.do(task, Answer)
        except CrawlError as error:
            return Answer("failed", str(error)), fetched
        answer.in_browser = first.in_browser
        return answer, fetched

    async def close(self) -> None:
        for task in self._fetches.values():
            task.cancel()
        await asyncio.gather(*self._fetches.values(), return_exceptions=True)
        await self.workbench.close()

    async def _fetch(self, key: str, definition: dict[str, Any], afresh: bool) -> Fetched:
        task = self._fetches.get(key)
        if task is None or (task.done() and (afresh or not _has_result(task))):
            task = self._fetches[key] = asyncio.create_task(self._probe(definition))
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._forget, key, id(task))
        return await asyncio.shield(task)

    async def _probe(self, definition: dict[str, Any]) -> Fetched:
        answer = await self.probes.ask(Question("preview", definition, sample=_SAMPLE, wants_html=True))
        if answer.html:
            await self.workbench.warm_up()
        return Fetched(secrets.token_urlsafe(12), definition, answer)

    def _forget(self, key: str, task_id: int) -> None:
        if id(self._fetches.get(key)) == task_id:
            del self._fetches[key]


def _has_result(task: asyncio.Task[Fetched]) -> bool:
    return task.done() and not task.cancelled() and not task.exception()
