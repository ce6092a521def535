"""What all spiders share: choosing sites, visiting them side by side, and yielding what they list."""

import asyncio
import inspect
import sys
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import cache, cached_property
from typing import Any, Self

import scrapy
from scrapy.crawler import Crawler
from scrapy.spiderloader import SpiderLoaderProtocol, get_spider_loader

from feedspiders.crawl.run import Run
from feedspiders.crawl.visit import SiteCode, Visit
from feedspiders.errors import CrawlError, DefinitionError, FeedspidersError, UsageError, did_you_mean
from feedspiders.extract.page import Page
from feedspiders.extract.text import digest
from feedspiders.fetch.fetcher import Download, Fetcher
from feedspiders.fetch.pacing import Hosts, spread_by_host
from feedspiders.history.model import History
from feedspiders.history.report import SiteDone
from feedspiders.home import Home
from feedspiders.home.paths import HOME_VARIABLE, SITES_COPY_SETTING
from feedspiders.home.store import read_history
from feedspiders.items import FeedItem
from feedspiders.site import Site
from feedspiders.site.limits import Limits

_ARGUMENTS = ("site", "due", "force")
_YES, _NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


class FeedSpider(scrapy.Spider):
    """Takes the arguments `site` (names, separated by commas), `due` and `force`."""

    run: Run
    # Whether it crawls every site, or only those whose `spider` key names it.
    crawls_all_sites = False

    def __init__(self, site: str = "", due: object = False, force: object = False, **others: Any) -> None:
        # scrapyd passes arguments of its own, such as _job.
        for name in others:
            if not name.startswith("_") and not hasattr(self, name):
                raise UsageError(
                    f'unknown argument "{name}"{did_you_mean(name, _ARGUMENTS)}; there are site, due and force'
                )
        super().__init__(**others)
        self._names = [name.strip() for name in site.split(",") if name.strip()]
        self._due, self._force = _switch("due", due), _switch("force", force)
        self._hosts = Hosts()
        self._codes: dict[str, SiteCode] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        settings = crawler.settings
        spider.run = Run(
            Home.find(settings.get(HOME_VARIABLE)), Limits.load(settings), settings.get(SITES_COPY_SETTING)
        )
        return spider

    async def start(self) -> AsyncIterator[FeedItem | SiteDone]:
        """Each site's new and changed items, then its SiteDone. With -o or -O, all the items that it lists."""
        is_exporting = bool(self.settings.getdict("FEEDS"))
        sites = self.run.plan(self._names, None if self.crawls_all_sites else self.name, self._due, self._force)
        async for done in self._visit_all(spread_by_host(sites), self._force or is_exporting):
            for entry in done.listed or ():
                if entry.guid in done.fresh:
                    yield entry.as_item(done.site.name)
            yield done

    async def _visit_all(self, sites: list[Site], force: bool) -> AsyncIterator[SiteDone]:
        # Scrapy does not bound engine.download_async, so a fixed number of workers does.
        count = min(self.settings.getint("CONCURRENT_REQUESTS"), len(sites))
        finished: asyncio.Queue[SiteDone | None] = asyncio.Queue(maxsize=1)

        async def work(waiting: Iterator[Site]) -> None:
            for site in waiting:
                await finished.put(await self._visit(site, force))

        waiting = iter(sites)
        workers = [asyncio.create_task(work(waiting)) for _ in range(count)]
        try:
            for _ in sites:
                if done := await finished.get():
                    yield done
        finally:
            for worker in workers:
                worker.cancel()

    async def _visit(self, site: Site, force: bool) -> SiteDone | None:
        history, now = None, time.time()
        try:
            history = read_history(self.run.home, site.name)
            if self.run.skips(site, history.record):
                return None
            return await Visit(history, self.fetcher_for(site, history), now, force, self.code_of(site)).run()
        except FeedspidersError as error:
            self.run.fail(site.name, error)
            return None
        except Exception as error:
            # A fault of this program must not stop the other sites, and deserves its traceback.
            self.logger.exception("%s: unexpected error", site.name)
            history = history or History.new()
            return SiteDone(
                site, history, now, "failed", history.notes, f"unexpected {type(error).__name__}; see the log"
            )

    def fetcher_for(self, site: Site, history: History, download: Download | None = None) -> Fetcher:
        download = download or self.crawler.engine.download_async
        return Fetcher(site, download, self._hosts, self.run.limits, self._headers, history.notes.robots)

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {**self.settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": self.settings["USER_AGENT"]}

    @cached_property
    def _loader(self) -> SpiderLoaderProtocol:
        return get_spider_loader(self.settings)

    def code_of(self, site: Site) -> SiteCode | None:
        if site.spider and site.spider not in self._codes:
            spider = (
                self if site.spider == self.name else site_spider_class(self._loader, site).from_crawler(self.crawler)
            )
            if not isinstance(spider, SiteSpider):
                return None
            self._codes[site.spider] = SiteCode(spider.extract, _source_digest(type(spider).__module__))
        return self._codes.get(site.spider or "")


class SiteSpider(FeedSpider):
    """The base of a per-site spider, which sets `name` and writes `extract`."""

    def extract(self, page: Page) -> Iterable[FeedItem]:
        """The items of one page, with raw values. Fetching, paging, cleaning, history and feeds are taken care of."""
        raise CrawlError(f'the spider "{self.name}" needs a method extract(self, page)')


def site_spider_class(loader: SpiderLoaderProtocol, site: Site) -> type[SiteSpider]:
    try:
        found = loader.load(site.spider or "")
    except KeyError as error:
        raise DefinitionError(site.name, {"spider": error.args[0]}) from None
    if not issubclass(found, SiteSpider):
        raise DefinitionError(
            site.name, {"spider": f'"{site.spider}" is no SiteSpider; leave the key out for selectors'}
        )
    return found


@cache
def _source_digest(module: str) -> str:
    """So that an edited spider applies though the page is unchanged."""
    try:
        return digest(inspect.getsource(sys.modules[module]))
    except (OSError, KeyError):
        return ""


def _switch(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _YES + _NO:
        raise UsageError(f"the argument {name} must be 1 or 0, not {value!r}")
    return word in _YES
