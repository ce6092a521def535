"""Rendering pages in Chromium through scrapy-playwright."""

import asyncio
import copy
import ssl
import time
from contextlib import suppress
from itertools import count
from typing import Any

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.browser.chromium import FLAGS, Chromium
from feedspiders.fetch.browser.proxy import BrowserProxy, private_trust
from feedspiders.fetch.browser.tab import Tab
from feedspiders.fetch.browser.task import BROWSER_VARIABLE, BrowserTask, find_browser
from feedspiders.fetch.failures import ConnectionLost, TooLarge, old_tls, untrusted_certificate
from feedspiders.limits import MB, Limits
from feedspiders.problems import problem

# Past the site's timeout: time to start the browser and to read the finished page.
_GRACE = 15


class _UnknownAuthority(Exception):
    """Chromium does not know who signed the page's certificate, but the environment names more authorities."""


class Renderer:
    """One Chromium for the whole crawl, and a context of its own for each page."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._limits = Limits.load(crawler.settings)
        self._handler: Any = None
        self._starting = asyncio.Lock()
        self._pages = asyncio.Semaphore(crawler.settings.getint("FEEDSPIDERS_BROWSER_PAGES"))
        self._context_names = map(str, count())

    async def render(self, request: Request, task: BrowserTask) -> Response:
        async with self._pages:
            await self._start()
            started = time.monotonic()
            try:
                response = await self._render(request, task, trust=None)
            except _UnknownAuthority:
                response = await self._render(request, task, private_trust())
        request.meta["download_latency"] = time.monotonic() - started
        if len(response.body) > request.meta["download_maxsize"]:
            raise TooLarge
        return response

    async def close(self) -> None:
        if self._handler:
            with suppress(Exception):  # A browser that died has nothing left to close.
                await asyncio.wait_for(self._handler.close(), _GRACE)

    async def _render(self, request: Request, task: BrowserTask, trust: ssl.SSLContext | None) -> Response:
        timeout, context = task.site.timeout, next(self._context_names)
        proxy, tab = BrowserProxy(task.reach, trust), Tab(request, task, self._limits)
        traffic = tab.traffic
        try:
            async with proxy.serving() as address, asyncio.timeout(timeout + _GRACE):
                inner = tab.playwright_request(context, address, task.site.verify_tls and not trust)
                response = await self._handler.download_request(inner)
                response = await tab.finish(inner.meta["playwright_page"], response)
        except (TimeoutError, Error, RuntimeError, CrawlError) as error:
            if "ERR_CERT_AUTHORITY_INVALID" in str(error) and not trust and private_trust():
                raise _UnknownAuthority from None
            known = traffic.failure or proxy.failures.get(origin_of(traffic.url)[1])
            raise known or _explained(error, request.url, timeout, tab.is_download) from None
        finally:
            if wrapper := self._handler.context_wrappers.get(context):
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(wrapper.context.close(), _GRACE)
        if traffic.failure:
            raise traffic.failure
        has_loaded = response.url.startswith("http")
        if (failure := proxy.failures.get(origin_of(traffic.url)[1])) and (response.status == 502 or not has_loaded):
            raise failure
        if not has_loaded:
            cause = "{url} sent the browser on to {other_url}, which did not load"
            raise CrawlError(problem("sent-on-in-vain", cause, url=request.url, other_url=traffic.url))
        return response

    async def _start(self) -> None:
        async with self._starting:
            if self._handler is not None:
                return
            # The handler waits for engine_started, which has passed. A copy of the crawler sends it to it alone.
            crawler = copy.copy(self._crawler)
            crawler.signals = SignalManager(crawler)
            settings = crawler.settings = self._crawler.settings.copy()
            settings.frozen = False
            options = {"executable_path": find_browser()} | settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
            # A user's flags come on top of ours, which the guard depends on.
            options["args"] = [*FLAGS, *(options.get("args") or ())]
            ours = {
                "LAUNCH_OPTIONS": options,
                "BROWSER_TYPE": "chromium",
                "CONTEXTS": {},
                "PROCESS_REQUEST_HEADERS": None,
            }
            settings.setdict({f"PLAYWRIGHT_{name}": value for name, value in ours.items()}, "cmdline")
            settings["PLAYWRIGHT_BROWSER_PROVIDER"] = settings["PLAYWRIGHT_BROWSER_PROVIDER"] or Chromium
            self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
            await crawler.signals.send_catch_log_async(signals.engine_started)
            self._handler.browser_provider.max_page_bytes = self._limits.browser_mb * MB


def _explained(error: Exception, url: str, timeout: float, is_download: bool) -> CrawlError:
    cause = str(error).partition("\n")[0]
    if isinstance(error, CrawlError):
        return error
    if is_download:
        what = "{url} is a file to download, which the browser cannot show"
        return CrawlError(problem("download", what, "set {key.dynamic:false}", url=url))
    if isinstance(error, TimeoutError | PlaywrightTimeout):
        what = "{url} timed out in the browser after {seconds:g} s"
        return CrawlError(problem("timed-out", what, "raise {key.timeout}", url=url, seconds=timeout))
    if "BrowserType.launch" in cause:
        return CrawlError(
            f"the browser did not start ({cause}); install Chromium, run `playwright install chromium`,"
            f" or set {BROWSER_VARIABLE}"
        )
    code = cause.partition("net::")[2].partition(" ")[0]
    if code.startswith("ERR_CERT"):
        return untrusted_certificate(url, code)
    if code == "ERR_SSL_VERSION_OR_CIPHER_MISMATCH":
        return old_tls(url, code)
    if code in ("ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED"):
        return ConnectionLost(
            problem("connection-broke", "the connection to {url} broke before the whole page came", url=url)
        )
    return CrawlError(problem("not-shown", "the browser could not show {url}: {why}", url=url, why=cause))
