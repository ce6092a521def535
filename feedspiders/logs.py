"""A crawl's log: a line for each site, without Scrapy's account of itself."""

import logging
import warnings
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from feedspiders.middlewares import SiteCrawler

# These tell what was started and enabled.
_CHATTY = (
    "scrapy.utils.log",
    "scrapy.addons",
    "scrapy.crawler",
    "scrapy.middleware",
    "scrapy.core.engine",
    "scrapy.statscollectors",
    "scrapy.spidermiddlewares.httperror",
    "scrapy-playwright",
)
# These complain about pages, which the site's outcome already covers.
_NOISY = ("trafilatura", "htmldate", "rdflib", "scrapy.downloadermiddlewares.httpcompression")


def quieten(settings: BaseSettings) -> None:
    """`-L DEBUG` brings everything back."""
    if settings["LOG_LEVEL"] != "DEBUG":
        # trafilatura's own downloader, which is never used, misses an optional package.
        warnings.filterwarnings("ignore", message="SOCKS support in urllib3")
        for name in _CHATTY:
            logging.getLogger(name).addFilter(lambda record: record.levelno > logging.INFO)
        for name in _NOISY:
            logging.getLogger(name).addHandler(logging.NullHandler())
            logging.getLogger(name).propagate = False


class QuietLogFormatter(LogFormatter):
    def crawled(self, request: Request, response: Response, spider: Spider) -> LogFormatterResult:
        # A redirect may put a secret in the query.
        return {"level": logging.DEBUG, "msg": "%s from %s", "args": (response.status, request.url.partition("?")[0])}

    # The site's message tells of these three, with the line of the user's code.

    def download_error(self, failure: Failure, request: Request, spider: Spider, errmsg: str | None = None) -> Any:
        return _for_debugging(super().download_error(failure, request, spider, errmsg), spider)

    def spider_error(self, failure: Failure, request: Request, response: Any, spider: Spider) -> Any:
        return _for_debugging(super().spider_error(failure, request, response, spider), spider)

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> Any:
        return _for_debugging(super().item_error(item, exception, response, spider), spider)


def _for_debugging(entry: LogFormatterResult, spider: Spider) -> LogFormatterResult:
    has_site = hasattr(spider, "run") or isinstance(spider.crawler, SiteCrawler)
    return {**entry, "level": logging.DEBUG} if has_site else entry
