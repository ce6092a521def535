"""Rendering pages through scrapy-playwright: one Chromium for a crawl, in its sandbox, and a tab for each page."""

import asyncio
import copy
import logging
import os
import ssl
import time
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec
import psutil
from playwright.async_api import Browser, Error
from playwright.async_api import Page as BrowserPage
from playwright.async_api import TimeoutError as PlaywrightTimeout
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.signalmanager import SignalManager
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod
from scrapy_playwright.provider import PlaywrightBrowserProvider

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.browser.driver import COUNT_TIMERS, READ_PAGE, PageDriver
from feedspiders.fetch.browser.proxy import BrowserProxy, private_trust
from feedspiders.fetch.browser.task import BROWSER_VARIABLE, BrowserTask, find_browser
from feedspiders.fetch.browser.traffic import Traffic, read_api_answers
from feedspiders.fetch.cookies import PlainCookie
from feedspiders.fetch.responses import TooLarge, connection_broke, old_tls, untrusted_certificate
from feedspiders.limits import MB, Limits
from feedspiders.problems import problem

# Past the site's timeout: time to start the browser and to read the finished page.
_GRACE = 15

logger = logging.getLogger(__name__)

_FLAGS = [
    # Chromium guesses legacy encodings from a page's bytes, but never UTF-8, which must therefore be its default.
    "--blink-settings=imagesEnabled=false,defaultTextEncodingName=utf-8",
    # Nothing may leave the browser except through its proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
_MEMORY_POLL = 0.2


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
        proxy, tab = BrowserProxy(task.reach, trust), _Tab(request, task, self._limits)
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
            options["args"] = [*_FLAGS, *(options.get("args") or ())]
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
        what = "the browser did not start ({why})"
        advice = "install Chromium, run `playwright install chromium`, or set {variable}"
        return CrawlError(problem("no-browser", what, advice, why=cause, variable=BROWSER_VARIABLE))
    code = cause.partition("net::")[2].partition(" ")[0]
    if code.startswith("ERR_CERT"):
        return untrusted_certificate(url, code)
    if code == "ERR_SSL_VERSION_OR_CIPHER_MISMATCH":
        return old_tls(url, code)
    if code in ("ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED"):
        return connection_broke(url)
    return CrawlError(problem("not-shown", "the browser could not show {url}: {why}", url=url, why=cause))


class _Tab:
    """One page, from its first request to the response that is made of it."""

    def __init__(self, request: Request, task: BrowserTask, limits: Limits) -> None:
        self._request, self._task, self._limits = request, task, limits
        self._deadline = time.monotonic() + task.site.timeout
        self._first_cookies = task.cookies.for_browser(request)
        self.traffic = Traffic(request, task)
        self.is_download = False

    def playwright_request(self, context: str, proxy: str, checks_certificates: bool) -> Request:
        """The request for scrapy-playwright, which calls back into this object."""
        site, request, own = self._task.site, self._request, self._request.meta
        own_methods = own.get("playwright_page_methods") or ()
        own_methods = own_methods.values() if isinstance(own_methods, dict) else own_methods
        options = {
            "user_agent": (request.headers.get("User-Agent") or b"").decode(),
            "ignore_https_errors": not checks_certificates,
            "locale": site.language,
            "timezone_id": site.timezone,
        }
        guards = {
            "proxy": {"server": proxy, "bypass": "<-loopback>"},
            "service_workers": "block",
            "accept_downloads": False,
        }
        loading = {"wait_until": "domcontentloaded", "timeout": site.timeout * 1000}
        meta = {
            "playwright": True,
            # The page stays open until its context closes, so that it can be read afterwards.
            "playwright_include_page": True,
            "playwright_context": context,
            "playwright_context_kwargs": options | (own.get("playwright_context_kwargs") or {}) | guards,
            "playwright_page_init_callback": self._prepare,
            "playwright_page_event_handlers": own.get("playwright_page_event_handlers"),
            "playwright_page_goto_kwargs": loading | (own.get("playwright_page_goto_kwargs") or {}),
            "playwright_page_methods": [PageMethod(self._drive), *own_methods],
        }
        return Request(request.url, meta=meta)

    async def finish(self, page: BrowserPage, response: Response) -> Response:
        """Gives the page as it is shown now, and hands its cookies and API answers to the task."""
        task, body = self._task, response.text
        with suppress(Error):  # A page that is just moving on is taken as scrapy-playwright read it.
            body, _ = await page.evaluate(READ_PAGE)
        task.api_answers = await read_api_answers(self.traffic.finished_api_requests, task.secrets)
        task.cookies.update(msgspec.convert(await page.context.cookies(), list[PlainCookie]), self._first_cookies)
        # The jar has these already, and maybe in a later version.
        response.headers.pop("Set-Cookie", None)
        return HtmlResponse(
            response.url, self.traffic.status, response.headers, body, flags=response.flags, encoding="utf-8"
        )

    async def _prepare(self, page: BrowserPage, _: Request) -> None:
        page.on("crash", self._crashed)
        page.on("download", self._downloaded)
        await page.add_init_script(COUNT_TIMERS)
        for cookie in self._first_cookies:
            with suppress(Error):  # The browser refuses some cookies that a jar takes.
                await page.context.add_cookies([msgspec.to_builtins(cookie)])
        await self.traffic.watch(page)
        if own_callback := self._request.meta.get("playwright_page_init_callback"):
            await load_object(own_callback)(page, self._request)

    async def _drive(self, page: Any) -> None:
        async def skip_once(**_: object) -> None:
            del page.wait_for_load_state

        # scrapy-playwright waits for "load" after each method, and a stalled advert would hold that up after ours.
        page.wait_for_load_state = skip_once
        await PageDriver(page, self._task, self.traffic, self._deadline).run()

    def _crashed(self, _: BrowserPage) -> None:
        what = f"{self.traffic.url} crashed in the browser, most likely because its memory"
        self.traffic.failure = self._limits.exceeded("browser_mb", what)

    def _downloaded(self, _: object) -> None:
        self.is_download = True


class Chromium(PlaywrightBrowserProvider):  # type: ignore[misc]
    """What scrapy-playwright starts its browser with. `max_page_bytes` is set before the first page."""

    max_page_bytes = 0
    _memory_watch: asyncio.Task[None] | None = None

    async def launch_browser(self) -> Browser:
        browser = await self._launch_with_sandbox() or await super().launch_browser()
        self._memory_watch = asyncio.create_task(self._watch_memory(browser))
        return browser

    async def close(self) -> None:
        if self._memory_watch:
            self._memory_watch.cancel()
        await super().close()

    async def _launch_with_sandbox(self) -> Browser | None:
        """None where the sandbox cannot start, as for root and in many containers, or where the settings decide."""
        options = self.config.launch_options
        if "chromium_sandbox" in options or os.geteuid() == 0:
            return None
        try:
            browser: Browser = await self.browser_type.launch(**options, chromium_sandbox=True)
        except Error:
            logger.info("Chromium's sandbox cannot start here, so the browser runs without it")
            return None
        return browser

    async def _watch_memory(self, browser: Browser) -> None:
        """Chromium's own flag limits only the JavaScript heap, and neither buffers nor the document."""
        with suppress(Error):  # The browser has closed.
            session = await browser.new_browser_cdp_session()
            while True:
                await asyncio.sleep(_MEMORY_POLL)
                if browser.contexts:
                    for process in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
                        self._end_if_too_large(process)

    def _end_if_too_large(self, described: dict[str, Any]) -> None:
        with suppress(psutil.Error):
            if described["type"] != "renderer":
                return
            process = psutil.Process(described["id"])
            # A browser in its own container reports process ids that may belong to unrelated processes here.
            if process.memory_info().rss > self.max_page_bytes and psutil.Process() in process.parents():
                process.kill()
