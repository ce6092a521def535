"""Running a spider in this process. Twisted's reactor starts only once, so a process runs one."""

import configparser
import ctypes
import gc
import logging
import os
import platform
import sys
from collections.abc import Callable, Mapping
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from feedspiders.components import FOREIGN_SETTINGS, check_reactor, keep_own_components
from feedspiders.errors import UsageError, describe_exception
from feedspiders.limits import Limits
from feedspiders.logs import quieten, skip_unwanted_records
from feedspiders.pipelines import OWN_RUNNER
from feedspiders.spiders.selector2rss import FeedSpider
from feedspiders.store.paths import HOME_VARIABLE, Home

logger = logging.getLogger(__name__)

_OWN_SETTINGS = "feedspiders.settings"
# From glibc's malloc.h.
_M_MXFAST = 1


def project_settings(home: Home, **overrides: Any) -> Settings:
    """The home's settings, from any current folder."""
    settings = Settings()
    settings.setmodule(_OWN_SETTINGS, priority="project")
    settings.setdict({HOME_VARIABLE: str(home.root), **overrides}, priority="cmdline")
    add_home_settings(settings)
    return settings


def add_home_settings(settings: Settings) -> None:
    """Add the settings module that the home's scrapy.cfg names. Raises UsageError if it cannot be loaded."""
    root = Home.find(settings.get(HOME_VARIABLE)).root
    config, path = configparser.ConfigParser(), root / "scrapy.cfg"
    if str(root) not in sys.path:
        sys.path.append(str(root))
    try:
        config.read(path, "utf-8-sig")
        module = config.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=None)
        module = module or config.get("settings", "default", fallback=_OWN_SETTINGS)
        if module != _OWN_SETTINGS:
            settings.setmodule(module, priority="project")
            if not hasattr(sys.modules[module], "ITEM_PROCESSOR"):
                settings.set(FOREIGN_SETTINGS, module)
    except Exception as error:
        raise UsageError(f"the settings that {path} names cannot be loaded: {describe_exception(error)}") from None
    # Scrapy would take a relative folder from the current one, which differs between cron, scrapyd and a shell.
    settings.set("HTTPCACHE_DIR", str(root / ".scrapy" / settings["HTTPCACHE_DIR"]), "cmdline")


def run_spider(
    settings: Settings,
    spider: str | type[Spider],
    arguments: Mapping[str, Any],
    on_open: Callable[[FeedSpider], None] | None = None,
) -> int:
    """Crawl to the end, and give the exit code. Raises UsageError for a wrong spider, argument, setting or limit."""
    check_reactor(settings)
    settings.set(OWN_RUNNER, True)
    quieten(settings)
    process = AsyncCrawlerProcess(settings)
    skip_unwanted_records(settings)
    try:
        spider_class = process.spider_loader.load(spider) if isinstance(spider, str) else spider
    except KeyError as error:
        raise UsageError(f"{error.args[0]}; a site is crawled with: scrapy crawl selector2rss -a site=NAME") from None
    if not issubclass(spider_class, FeedSpider):
        logger.warning('No site has "spider": "%s", so no feed is written', spider_class.name)
    # Scrapy would log these mistakes with a traceback.
    Limits.load(settings)
    crawler = process.create_crawler(spider_class)
    if issubclass(spider_class, FeedSpider):
        spider_class(**arguments)
        keep_own_components(crawler.settings)
    if on_open:
        crawler.signals.connect(on_open, signals.spider_opened)
    crawl = process.crawl(crawler, **arguments)
    _tune_memory()
    process.start()
    if crawl.done() and not crawl.cancelled() and (cause := crawl.exception()):
        logger.debug("The crawl cannot run", exc_info=cause)
        raise UsageError(f"The crawl cannot run: {describe_exception(cause)}; check the components in your settings")
    if process.bootstrap_failed:
        return 1
    return crawler.spider.run.exit_code if isinstance(crawler.spider, FeedSpider) else 0


def _tune_memory() -> None:
    # What start-up made lives to the end, so the collector need not walk it again and again.
    gc.freeze()
    # Visits leave few cycles behind, and at Python's own threshold the search for them slows every visit.
    gc.set_threshold(10_000)
    # A parsed page is thousands of small blocks. By default glibc sets them aside when they are freed, and joins them
    # only after they have left the processor's cache. Joining them at once saves 4% of a changed page's CPU.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MXFAST, 0)
