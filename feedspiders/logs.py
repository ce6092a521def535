"""A crawl's log: a line for each site, without Scrapy's account of itself."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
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

_hiders: list[Callable[[str], str]] = []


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


def skip_unwanted_records(settings: BaseSettings) -> None:
    """Scrapy filters by level only in its handler, after each debug line has been built."""
    for logger in map(logging.getLogger, ("scrapy", "feedspiders")):
        if logger.level <= logging.DEBUG:
            logger.setLevel(settings["LOG_LEVEL"])


@contextmanager
def hiding_secrets(hide: Callable[[str], str]) -> Iterator[None]:
    """Scrapy and the browser log addresses, items and errors as they are."""
    if not _hiders:
        logging.setLogRecordFactory(_record_without_secrets)
    _hiders.append(hide)
    try:
        yield
    finally:
        _hiders.remove(hide)


def _record_without_secrets(*args: Any, **kwargs: Any) -> logging.LogRecord:
    record = logging.LogRecord(*args, **kwargs)
    # A log call with wrong arguments is reported by the handler, and must not raise here.
    with suppress(TypeError, ValueError, KeyError):
        record.msg, record.args = _hidden(record.getMessage()), ()
    if isinstance(record.exc_info, tuple) and record.exc_info[0]:
        record.exc_text = _hidden(logging.Formatter().formatException(record.exc_info))
    return record


def _hidden(text: str) -> str:
    return reduce(lambda text, hide: hide(text), _hiders, text)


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
