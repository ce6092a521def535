"""Running an ordinary Scrapy spider for a site, in a crawler of its own with all of Scrapy's default components."""

import asyncio
from collections.abc import Mapping
from typing import Any

from scrapy import Spider, signals
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings, Settings
from twisted.python.failure import Failure

from feedspiders.components import check_download_handlers
from feedspiders.errors import CrawlError, LimitError, describe_exception
from feedspiders.extract.loader import values_of
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.text import counted
from feedspiders.fetch.failures import ConnectionLost
from feedspiders.history.notes import Choice
from feedspiders.items import as_feed_item
from feedspiders.logs import hiding_secrets
from feedspiders.middlewares import SiteCrawler, SiteDownloadHandler, SiteMiddleware
from feedspiders.sources.reader import Found, UrlReader


class OrdinaryCrawl:
    def __init__(
        self, spider_class: type[Spider], project: Settings, arguments: Mapping[str, Any], reader: UrlReader
    ) -> None:
        self._arguments, self._reader = arguments, reader
        self._name = f'the spider "{spider_class.name}"'
        self._listing = Listing(reader.url, reader.url)
        self._refusal: LimitError | None = None
        self._close_reason = ""
        self._crawler = crawler = SiteCrawler(spider_class, _without_outer_parts(project))
        crawler.fetcher, crawler.failures = reader.fetch, []
        _put_under_the_site(crawler.settings)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._raised, signals.spider_error)
        crawler.signals.connect(self._raised, signals.item_error)
        crawler.signals.connect(self._closed, signals.spider_closed)

    async def run(self) -> Found:
        """Raises CrawlError if requests failed and no item came."""
        try:
            with hiding_secrets(self._reader.fetch.secrets.hide):
                await self._crawler.crawl_async(**self._arguments)
        except Exception as error:
            raise CrawlError(f"{self._name} cannot start: {describe_exception(error)}") from None
        if not self._close_reason:
            # Scrapy's engine swallows the cancellation of an interrupted crawl.
            await self._crawler.stop_async()
            raise asyncio.CancelledError
        if self._refusal:
            raise self._refusal
        found = Found(self._listing, Choice("spider"))
        if failures := self._crawler.failures:
            found.problems = [f"{self._name} had {counted(len(failures), 'failure')}, the first that {failures[0]}"]
            if not self._listing.rows:
                raise CrawlError(found.problems[0])
        return found

    def _opened(self, spider: Spider) -> None:
        if not spider.start_urls:
            spider.start_urls = [self._reader.url]
        elif self._reader.page_name:
            # With addresses of its own, it would do the same again for each of the site's URLs.
            raise CloseSpider("finished")

    async def _scraped(self, item: Any, response: Any) -> None:
        rows, limits = self._listing.rows, self._reader.fetch.limits
        try:
            values = values_of(as_feed_item(item))
        except (TypeError, ValueError) as error:
            self._crawler.failures.append(f"an item cannot be read: {error}")
            return
        hide = self._reader.fetch.secrets.hide_in_page
        values = {field: list(map(hide, texts)) for field, texts in values.items()}
        rows.append(Row(values, base_url=hide(getattr(response, "url", ""))))
        if len(rows) > limits.items and not self._refusal:
            self._refusal = limits.exceeded("items", f"what {self._name} finds")
            # Closing waits for this item, so it cannot be awaited here.
            self._closing = asyncio.create_task(self._crawler.engine.close_spider_async(reason="too_many_items"))

    def _raised(self, failure: Failure) -> None:
        assert failure.value
        self._crawler.failures.append(f"it raised {describe_exception(failure.value)}")

    def _closed(self, reason: str) -> None:
        self._close_reason = reason


def _without_outer_parts(project: Settings) -> Settings:
    """The project's pipelines and exports get the items once they are cleaned. A spider's own get them raw."""
    settings = project.copy()
    for name in ("ITEM_PIPELINES", "FEEDS"):
        del settings[name]
        settings.set(name, BaseSettings(), "default")
    return settings


def _put_under_the_site(settings: Settings) -> None:
    check_download_handlers(settings)
    ours = {
        "DOWNLOAD_HANDLERS": {
            **settings.getdict("DOWNLOAD_HANDLERS"),
            "http": SiteDownloadHandler,
            "https": SiteDownloadHandler,
        },
        "RETRY_EXCEPTIONS": [*settings.getlist("RETRY_EXCEPTIONS"), ConnectionLost],
        # The site's keys decide on these two.
        "ROBOTSTXT_OBEY": False,
        "HTTPPROXY_ENABLED": False,
    }
    settings.setdict(ours, "cmdline")
    settings["DOWNLOADER_MIDDLEWARES_BASE"][SiteMiddleware] = 0
