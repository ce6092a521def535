"""The generic spider: it chooses sites, visits them side by side, and yields what they list.

A per-site spider is the same spider with an `extract` of its own.
"""

import asyncio
import inspect
import sys
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, ClassVar, Self

import scrapy
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoaderProtocol, get_spider_loader

from feedspiders.components import keep_needed_components, keep_own_components, refused_settings
from feedspiders.crawl.run import CrawlRun
from feedspiders.crawl.visit import Visit
from feedspiders.errors import CrawlError, DefinitionError, FeedspidersError, UsageError, did_you_mean, is_library
from feedspiders.extract.page import Page
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.pacing import Hosts, spread_by_host
from feedspiders.fetch.sender import Download
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import History
from feedspiders.history.state import State
from feedspiders.items import FeedItem
from feedspiders.limits import Limits
from feedspiders.logs import hiding_secrets
from feedspiders.markup.text import digest
from feedspiders.middlewares import IS_ORDINARY, SiteCrawler
from feedspiders.pipelines import OWN_RUNNER, FeedPipeline
from feedspiders.problems import problem
from feedspiders.site import Site, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.spider import SiteCode
from feedspiders.spiders.ordinary import OrdinaryCrawl
from feedspiders.store.histories import read_history
from feedspiders.store.paths import HOME_VARIABLE, SITES_COPY_SETTING, Home

_ARGUMENTS = ("site", "due", "force", "ordinary")
_YES, _NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


class FeedSpider(scrapy.Spider):
    """Takes the arguments `site` (names, separated by commas), `due`, `force` and `ordinary`."""

    run: CrawlRun
    # As they were before this crawl dropped the components that it does not need.
    project_settings: Settings
    # Whether it crawls every site, or only those whose `spider` key names it.
    crawls_all_sites = False
    # The ordinary spider of its name, if it was made to run that one. It then passes its other arguments on.
    stands_in_for: ClassVar[type[scrapy.Spider] | None] = None

    def __init__(
        self, site: str = "", due: object = False, force: object = False, ordinary: object = False, **others: Any
    ) -> None:
        self._ordinary_arguments, others = (others, {}) if self.stands_in_for else ({}, others)
        # scrapyd passes arguments of its own, such as _job.
        for name in others:
            if not name.startswith("_") and not hasattr(self, name):
                raise UsageError(
                    f'unknown argument "{name}"{did_you_mean(name, _ARGUMENTS)}; there are {", ".join(_ARGUMENTS)}'
                )
        super().__init__(**others)
        self._names = [name.strip() for name in site.split(",") if name.strip()]
        self._due, self._force = _switch("due", due), _switch("force", force)
        self._runs_ordinary = _switch("ordinary", ordinary) or not self.crawls_all_sites
        self._hosts = Hosts()
        self._codes: dict[str, SiteCode] = {}
        # By site: the crawlers of the ordinary spiders that are running.
        self._crawlers: dict[str, SiteCrawler] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        settings = crawler.settings
        spider.run = CrawlRun(
            Home.find(settings.get(HOME_VARIABLE)), Limits.load(settings), settings.get(SITES_COPY_SETTING)
        )
        if not settings.frozen:
            keep_own_components(settings)
            stands_in = cls.stands_in_for is not None
            for refusal in refused_settings(settings, stands_in):
                spider.logger.warning("%s", refusal)
            spider.project_settings = settings.copy()
            keep_needed_components(settings, stands_in)
        return spider

    async def start(self) -> AsyncIterator[FeedItem]:
        """Each site's new and changed items. With -o or -O, all the items that it lists."""
        pipeline = self.crawler.get_item_pipeline(FeedPipeline)
        if pipeline is None:
            self.logger.warning("FeedPipeline is not among the ITEM_PIPELINES, so no feed is written")
        is_exporting = bool(self.settings.getdict("FEEDS"))
        planned = self.run.plan(self._names, None if self.crawls_all_sites else self.name, self._due, self._force)
        sites = [site for site in planned if not self._leaves_out(site)]
        async for done in self._visit_all(spread_by_host(sites), self._force or is_exporting):
            if pipeline:
                pipeline.expect(done)
            for entry in done.listed or ():
                if entry.guid in done.fresh:
                    yield entry.as_item(done.site.name)
            if pipeline:
                pipeline.publish_when_through(done)

    def closed(self, reason: str) -> None:
        # A project with commands of its own has Scrapy's `crawl`, which fails only if it finds no spider at the end.
        if self.run.exit_code and scrapy_command() == "crawl" and not self.settings.getbool(OWN_RUNNER):
            self.crawler.signals.connect(self._vanish, scrapy.signals.engine_stopped)

    def _vanish(self) -> None:
        self.crawler.spider = None

    def is_ordinary(self, spider_name: str | None) -> bool:
        if not spider_name or spider_name not in self._spider_loader.list():
            return False
        return not issubclass(_real(self._spider_loader.load(spider_name)), FeedSpider)

    @cached_property
    def may_run_ordinary_spiders(self) -> bool:
        """Found out before the crawl is planned, and only in a home that has pipelines of its own."""
        return any(map(self.is_ordinary, spider_names(Definitions.read_or_empty(self.run.home.sites_file))))

    def _leaves_out(self, site: Site) -> bool:
        if self._runs_ordinary or not self.is_ordinary(site.spider):
            return False
        advice = f"run `scrapy crawl {site.spider}` or `feedspiders crawl`, or add -a ordinary=1"
        self.logger.warning("%s: left out, since it has an ordinary spider; %s", site.name, advice)
        self.run.planned -= 1
        return True

    async def _visit_all(self, sites: list[Site], force: bool) -> AsyncIterator[SiteDone]:
        # Scrapy does not bound engine.download_async, so a fixed number of workers does.
        count = min(self.settings.getint("CONCURRENT_REQUESTS") or len(sites), len(sites))
        # With room for all, the workers start their next sites together, and so stay in step; see threads.py.
        finished: asyncio.Queue[SiteDone | None] = asyncio.Queue(maxsize=count)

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
            fetcher = self.fetcher_for(site, history, now=now)
            with hiding_secrets(fetcher.secrets.hide) if fetcher.secrets else nullcontext():
                return await Visit(history, fetcher, now, force, self.code_of(site)).run()
        except FeedspidersError as error:
            self.run.fail(site.name, error)
            return None
        except Exception as error:
            # A fault of this program must not stop the other sites, and deserves its traceback.
            self.logger.exception("%s: unexpected error", site.name)
            history = history or History.new()
            return SiteDone(
                site, history, now, State.FAILED, history.notes, f"unexpected {type(error).__name__}; see the log"
            )

    def fetcher_for(
        self,
        site: Site,
        history: History,
        download: Download | None = None,
        is_saved: bool = True,
        now: float | None = None,
    ) -> Fetcher:
        """A site that is not saved keeps no session."""
        session = self.run.home.session_file(site.name) if site.login and is_saved else None
        download, robots = download or self.download, history.notes.robots
        return Fetcher(site, download, self._hosts, self.run.limits, self._headers, robots, session, now)

    async def download(self, request: scrapy.Request) -> Response:
        if IS_ORDINARY in request.meta:
            return await self.crawler.engine.downloader.handlers.download_request_async(request)
        if its_crawler := self._crawlers.get(request.meta.get("site", "")):
            return await its_crawler.download_for_fetcher(request)
        return await self.crawler.engine.download_async(request)

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {**self.settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": self.settings["USER_AGENT"]}

    @cached_property
    def _spider_loader(self) -> SpiderLoaderProtocol:
        return get_spider_loader(self.settings)

    def code_of(self, site: Site) -> SiteCode | None:
        if site.spider and site.spider not in self._codes:
            spider_class = site_spider_class(self._spider_loader, site)
            digests = _digests_of(spider_class, self.run.home)
            if issubclass(spider_class, SiteSpider):
                spider = self if isinstance(self, spider_class) else spider_class.from_crawler(self.crawler)
                self._codes[site.spider] = SiteCode(spider.extract, *digests)
            else:
                self._codes[site.spider] = SiteCode(None, *digests, lambda reader: self._crawl(spider_class, reader))
        return self._codes.get(site.spider or "")

    async def _crawl(self, spider_class: type[scrapy.Spider], reader: UrlReader) -> Found:
        crawl = OrdinaryCrawl(spider_class, self.project_settings, self._ordinary_arguments, reader)
        crawl.crawler.download_directly = self.download
        self._crawlers[reader.site.name] = crawl.crawler
        try:
            return await crawl.run()
        finally:
            del self._crawlers[reader.site.name]


class Selector2Rss(FeedSpider):
    """Crawls any site of sites.json: by its selectors, its detected source or its own spider."""

    name = "selector2rss"
    crawls_all_sites = True


class SiteSpider(FeedSpider):
    """The base of a per-site spider, which sets `name` and writes `extract`."""

    def extract(self, page: Page) -> Iterable[FeedItem]:
        """The items of one page, with raw values. Fetching, paging, cleaning, history and feeds are taken care of."""
        raise CrawlError(
            problem("no-extract", 'the spider "{name}" needs a method extract(self, page)', name=self.name)
        )


def site_spider_class(spider_loader: SpiderLoaderProtocol, site: Site) -> type[scrapy.Spider]:
    try:
        found = _real(spider_loader.load(site.spider or ""))
    except KeyError as error:
        raise DefinitionError(site.name, {"spider": error.args[0]}) from None
    if issubclass(found, FeedSpider) and not issubclass(found, SiteSpider):
        raise DefinitionError(site.name, {"spider": f'"{site.spider}" reads selectors; leave the key out for those'})
    return found


def _real(loaded: type[scrapy.Spider]) -> type[scrapy.Spider]:
    return getattr(loaded, "stands_in_for", None) or loaded


def _switch(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _YES + _NO:
        raise UsageError(f"the argument {name} must be 1 or 0, not {value!r}")
    return word in _YES


def _digests_of(spider_class: type[scrapy.Spider], home: Home) -> tuple[str, str]:
    """Of its module, and of the home's other code. They make an edit apply though the page is unchanged."""
    own = ""
    with suppress(OSError, KeyError):
        own = digest(inspect.getsource(sys.modules[spider_class.__module__]))
    loaded = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    # A module that a function imports may not be loaded yet.
    paths = {*home.spiders.rglob("*.py"), *home.root.glob("*.py")}
    # The home may be the checkout, with this package and its libraries in it.
    paths |= {Path(path) for path in loaded if path.startswith(f"{home.root}/") and not is_library(path)}
    return own, digest([path.read_bytes() for path in sorted(paths) if path.is_file()])


def spider_names(definitions: Definitions) -> set[str]:
    written = (definitions.defaults, *definitions.written.values())
    return {str(name).strip() for keys in written if (name := with_canonical_keys(keys).get("spider"))}


def scrapy_command() -> str:
    """The name of the Scrapy command that this process runs, if any. Scrapy takes it out of sys.argv."""
    words = dropwhile(lambda word: Path(word).name not in ("scrapy", "scrapy.cmdline"), sys.orig_argv)
    return next((word for word in islice(words, 1, None) if not word.startswith("-")), "")
