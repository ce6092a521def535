"""Running an ordinary Scrapy spider for a site, in a crawler of its own with all of Scrapy's default components."""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scrapy import Spider, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings, Settings
from scrapy.spiders import SitemapSpider
from twisted.python.failure import Failure

from feedspiders.components import check_download_handlers, refused_custom_settings
from feedspiders.errors import CrawlError, LimitError, describe_exception
from feedspiders.extract.loader import values_of
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.notes import Choice
from feedspiders.items import as_feed_item
from feedspiders.logs import hiding_secrets
from feedspiders.markup.text import counted
from feedspiders.middlewares import (
    ROUTE,
    SiteCrawler,
    SiteDownloaderMiddleware,
    SiteDownloadHandler,
    SitePipeline,
    SiteSpiderMiddleware,
)
from feedspiders.pipelines import is_feed_pipeline
from feedspiders.problems import Reason, key, problem
from feedspiders.site import SELECTOR_KEYS, Site
from feedspiders.sources.reader import Found, UrlReader

# A spider that closes for one of these reasons has done all that it was meant to.
_PLANNED_ENDS = ("finished", "closespider_itemcount", "closespider_pagecount")
# An item loader gives each piece of a text as a value of its own.
_JOINED_BY = {"title": " ", "author": ", "}
_LOOKS_LIKE = {
    "link": re.compile(
        r"^\s*(?!\S*\.(jpe?g|png|gif|webp|svg)\b)(https?://|\.{0,2}/|\?|[\w/-]+\.(html?|php|aspx?)\b)\S*\s*$"
    ),
    "date": re.compile(
        r"^(?=.{4,50}$)(?!\S*/[a-z]).*(\b\d\d?\b\D{1,15}\b(19|20)\d\d\b|\b(19|20)\d\d[-/.]\d|\bago\b)|^1\d{9}(\d{3})?$"
    ),
}
_VALUES_JUDGED = 20
_LAST = 10**6


class OrdinaryCrawl:
    def __init__(
        self, spider_class: type[Spider], project: Settings, arguments: Mapping[str, Any], reader: UrlReader
    ) -> None:
        self._arguments, self._reader = {**reader.site.spider_arguments, **arguments}, reader
        self._name = f'the spider "{spider_class.name}"'
        # Each with the route to its page.
        self._rows: list[tuple[tuple[int, ...], Row]] = []
        self._refusal: LimitError | None = None
        self._close_reason = ""
        self.crawler = crawler = SiteCrawler(spider_class, _without_outer_parts(project))
        crawler.fetcher, crawler.failures = reader.fetch, []
        self._refused_settings = sorted(refused_custom_settings(crawler.settings, project))
        _put_under_the_site(crawler.settings, reader.site)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._raised, signals.spider_error)
        crawler.signals.connect(self._raised, signals.item_error)
        crawler.signals.connect(self._closed, signals.spider_closed)

    async def run(self) -> Found:
        """Raises the first failure if no item came."""
        await self._crawl()
        failures = self.crawler.failures
        if self._close_reason not in _PLANNED_ENDS:
            cause = '{spider} stopped early, for the reason "{why}"'
            failures.append(CrawlError(problem("spider-stopped", cause, spider=self._name, why=self._close_reason)))
        if self._refusal or (failures and not self._rows):
            raise self._refusal or failures[0]
        # Answers come in any order, but items must keep that of the pages that led to them.
        self._rows.sort(key=lambda pair: (len(pair[0]), pair[0]))
        listing = Listing(self._reader.url, self._reader.url, [row for _, row in self._rows])
        cause, count = "the crawl had {count}, the first that {error}", counted(len(failures), "failure")
        problems = [problem("spider-failures", cause, count=count, error=one) for one in failures[:1]]
        remarks = (*_unused_fields(listing.rows, self._reader.site), *self._refused_settings)
        return Found(listing, Choice("spider"), problems=tuple(problems), remarks=remarks)

    async def _crawl(self) -> None:
        try:
            with hiding_secrets(self._reader.fetch.secrets.hide):
                await self.crawler.crawl_async(**self._arguments)
        except Exception as error:
            advice = ["give its arguments in {key.spider_arguments}"] if isinstance(error, TypeError) else []
            cause, why = "{spider} cannot start: {why}", describe_exception(error)
            raise CrawlError(problem("spider-start", cause, *advice, spider=self._name, why=why)) from None
        if not self._close_reason:
            # Scrapy's engine swallows the cancellation of an interrupted crawl.
            await self.crawler.stop_async()
            raise asyncio.CancelledError

    def _opened(self, spider: Spider) -> None:
        attribute = "sitemap_urls" if isinstance(spider, SitemapSpider) else "start_urls"
        if not getattr(spider, attribute, None):
            setattr(spider, attribute, [self._reader.url])
        elif self._reader.page_name:
            # With addresses of its own, it would do the same again for each of the site's URLs.
            raise CloseSpider("finished")

    async def _scraped(self, item: Any, response: Any) -> None:
        try:
            row = self._row_of(item, response.url if isinstance(response, Response) else "")
        except (TypeError, ValueError, CrawlError) as error:
            cause = "an item of {spider} cannot be used: {error}"
            self.crawler.failures.append(CrawlError(problem("unusable-item", cause, spider=self._name, error=error)))
            return
        self._rows.append((response.meta.get(ROUTE, ()) if isinstance(response, Response) else (), row))
        limits = self._reader.fetch.limits
        if len(self._rows) > limits.items and not self._refusal:
            self._refusal = limits.exceeded("items", f"what {self._name} finds")
            # Closing waits for this item, so it cannot be awaited here.
            self._closing = asyncio.create_task(self.crawler.engine.close_spider_async(reason="too_many_items"))

    def _row_of(self, item: Any, page_url: str) -> Row:
        hide = self._reader.fetch.secrets.hide_in_page
        values = {field: list(map(hide, texts)) for field, texts in values_of(as_feed_item(item)).items()}
        for field in _JOINED_BY.keys() & values.keys():
            values[field] = [_JOINED_BY[field].join(dict.fromkeys(values[field]))]
        if values and {"title", "link", "description"}.isdisjoint({*values, *self._reader.site.templates}):
            cause, advice = "it has {names}, but no title, link or description", "{key.templates!r} can make one"
            raise CrawlError(problem("bare-item", cause, advice, names=", ".join(values)))
        return Row(values, base_url=hide(page_url))

    def _raised(self, failure: Failure) -> None:
        assert failure.value
        raised = problem(
            "spider-failed", "{spider} raised {what}", spider=self._name, what=describe_exception(failure.value)
        )
        self.crawler.failures.append(CrawlError(raised))

    def _closed(self, reason: str) -> None:
        self._close_reason = reason


def _unused_fields(rows: Sequence[Row], site: Site) -> Iterator[Reason]:
    """Where the items have no link or date, their other fields may hold one under another name."""
    names = dict.fromkeys(name for row in rows for name in row.values)
    others = [name for name in names if name not in SELECTOR_KEYS]
    for field, looks_so in _LOOKS_LIKE.items():
        values = {name: [row.values[name][0] for row in rows if name in row.values] for name in others}
        fitting = [name for name in others if all(map(looks_so.search, values[name][:_VALUES_JUDGED]))]
        if fitting and field not in names and field not in site.templates:
            cause, advice = "its items have no {field}, but {names: or } could serve", "set {template}"
            template = key("templates", json.dumps({field: f"{{{fitting[0]}}}"}))
            yield problem("unused-field", cause, advice, field=field, names=fitting, template=template)


def _without_outer_parts(project: Settings) -> Settings:
    """The project's exports get the items once they are cleaned. Its pipelines run here, on the spider's own items."""
    settings, pipelines = project.copy(), project.getdict("ITEM_PIPELINES")
    own = {pipeline: place for pipeline, place in pipelines.items() if not is_feed_pipeline(pipeline)}
    for name, value in (("ITEM_PIPELINES", own), ("FEEDS", {})):
        del settings[name]
        settings.set(name, BaseSettings(value), "project")
    return settings


def _put_under_the_site(settings: Settings, site: Site) -> None:
    check_download_handlers(settings)
    handlers = settings.getdict("DOWNLOAD_HANDLERS") | dict.fromkeys(("http", "https"), SiteDownloadHandler)
    ours = {
        "DOWNLOAD_HANDLERS": handlers,
        "DOWNLOAD_TIMEOUT": site.timeout,
        "ROBOTSTXT_OBEY": False,
        "HTTPPROXY_ENABLED": False,
        "JOBDIR": None,
    }

    class Overrule:
        """As the last add-on, it also undoes what the project's add-ons do to these settings."""

        def update_settings(self, settings: Settings) -> None:
            settings.setdict(ours, "cmdline")

    settings["ADDONS"][Overrule] = _LAST
    settings["DOWNLOADER_MIDDLEWARES_BASE"][SiteDownloaderMiddleware] = 0
    settings["ITEM_PIPELINES_BASE"][SitePipeline] = -_LAST
    settings["SPIDER_MIDDLEWARES_BASE"][SiteSpiderMiddleware] = _LAST
