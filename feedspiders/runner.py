"""Running a spider in this process. Twisted's reactor starts only once, so a process runs one."""

import gc
from collections.abc import Callable, Mapping
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from feedspiders.errors import UsageError
from feedspiders.home import Home
from feedspiders.home.paths import HOME_VARIABLE
from feedspiders.logs import quieten
from feedspiders.site.limits import Limits
from feedspiders.spiders.base import FeedSpider


def project_settings(home: Home, **overrides: Any) -> Settings:
    """For running from anywhere, with no scrapy.cfg."""
    settings = Settings()
    settings.setmodule("feedspiders.settings", priority="project")
    settings.setdict({HOME_VARIABLE: str(home.root), **overrides}, priority="cmdline")
    return settings


def run_spider(
    settings: Settings,
    spider: str | type[Spider],
    arguments: Mapping[str, Any],
    on_open: Callable[[FeedSpider], None] | None = None,
) -> int:
    """Crawl to the end, and give the exit code. Raises UsageError for a wrong spider, argument or limit."""
    quieten(settings)
    process = AsyncCrawlerProcess(settings)
    try:
        crawler = process.create_crawler(spider)
    except KeyError as error:
        raise UsageError(f"{error.args[0]}; a site is crawled with: scrapy crawl selector2rss -a site=NAME") from None
    # Scrapy would log these mistakes with a traceback.
    Limits.load(settings)
    if issubclass(crawler.spidercls, FeedSpider):
        crawler.spidercls(**arguments)
    if on_open:
        crawler.signals.connect(on_open, signals.spider_opened)
    process.crawl(crawler, **arguments)
    # What start-up made lives to the end, so the collector need not walk it again and again.
    gc.freeze()
    process.start()
    if process.bootstrap_failed:
        return 1
    return crawler.spider.run.exit_code if isinstance(crawler.spider, FeedSpider) else 0
