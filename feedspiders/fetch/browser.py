"""Rendering pages in Chromium through scrapy-playwright. Importing this module loads Playwright."""

import asyncio
import copy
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
from scrapy_playwright.page import PageMethod

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.browser_proxy import BrowserProxy
from feedspiders.fetch.browser_steps import Steps
from feedspiders.fetch.rendering import BROWSER_VARIABLE, Rendering, find_browser

_FLAGS = [
    "--blink-settings=imagesEnabled=false",
    # Nothing may leave the browser except through its proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
# Past the site's timeout: time to start the browser and to read the finished page.
_GRACE = 15


class Browser:
    """One Chromium for the whole crawl, and a context of its own for each page."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._handler: Any = None
        self._starting = asyncio.Lock()
        self._pages = asyncio.Semaphore(crawler.settings.getint("FEEDSPIDERS_BROWSER_PAGES"))
        self._context_names = map(str, count())

    async def render(self, request: Request, rendering: Rendering) -> Response:
        async with self._pages:
            handler = await self._started_handler()
            timeout, proxy = rendering.site.timeout, BrowserProxy(rendering.reach)
            steps = Steps(rendering, request.body, time.monotonic() + timeout)
            context = next(self._context_names)
            try:
                async with proxy.serving() as address, asyncio.timeout(timeout + _GRACE):
                    meta = _playwright_meta(request, rendering, steps, address) | {"playwright_context": context}
                    response: Response = await handler.download_request(Request(request.url, meta=meta))
            except (TimeoutError, PlaywrightTimeout):
                raise CrawlError(f"{request.url} timed out in the browser after {timeout:g} s; raise timeout") from None
            except Error as error:
                raise proxy.failures.get(origin_of(steps.url or request.url)[1]) or _explained(error, request) from None
            finally:
                if wrapper := handler.context_wrappers.get(context):
                    with suppress(Error, TimeoutError):
                        await asyncio.wait_for(wrapper.context.close(), _GRACE)
            failure = proxy.failures.get(origin_of(steps.url or request.url)[1])
            if failure and (steps.status == 502 or not response.url.startswith("http")):
                raise failure
            if not response.url.startswith("http"):
                raise CrawlError(f"{request.url} sent the browser on to {steps.url}, which did not load")
            return response.replace(status=steps.status)

    async def _started_handler(self) -> Any:
        async with self._starting:
            if self._handler is None:
                # The handler waits for engine_started, which has passed. A copy of the crawler sends it to it alone.
                crawler = copy.copy(self._crawler)
                crawler.signals = SignalManager(crawler)
                crawler.settings = self._crawler.settings.copy()
                crawler.settings.frozen = False
                options = {"executable_path": find_browser(), "args": _FLAGS}
                crawler.settings["PLAYWRIGHT_LAUNCH_OPTIONS"] = options | crawler.settings.getdict(
                    "PLAYWRIGHT_LAUNCH_OPTIONS"
                )
                self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
                await crawler.signals.send_catch_log_async(signals.engine_started)
        return self._handler

    async def close(self) -> None:
        if self._handler:
            with suppress(Exception):  # A browser that died has nothing left to close.
                await asyncio.wait_for(self._handler.close(), _GRACE)


def _playwright_meta(request: Request, rendering: Rendering, steps: Steps, proxy: str) -> dict[str, Any]:
    site = rendering.site

    async def prepare(page: Any, _: Request) -> None:
        await steps.prepare(page)

    cookies = [
        {"name": name, "value": value, "domain": host, "path": "/", "secure": scheme == "https"}
        for scheme, host, _ in rendering.reach.origins
        for name, value in rendering.access.cookies.items()
    ]
    return {
        "playwright": True,
        # The page stays open for its context to close, which spares a warning with a traceback when it fails.
        "playwright_include_page": True,
        "playwright_context_kwargs": {
            "proxy": {"server": proxy, "bypass": "<-loopback>"},
            "user_agent": (request.headers.get("User-Agent") or b"").decode(),
            "ignore_https_errors": not site.verify_tls,
            "locale": site.language,
            "timezone_id": site.timezone,
            "service_workers": "block",
            "accept_downloads": False,
            "storage_state": {"cookies": cookies, "origins": []},
        },
        "playwright_page_init_callback": prepare,
        "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded", "timeout": site.timeout * 1000},
        "playwright_page_methods": [PageMethod(_without_load_wait(steps))],
    }


def _without_load_wait(steps: Steps) -> Any:
    async def run(page: Any) -> None:
        await steps.run(page)
        # scrapy-playwright waits for "load" after each method, and a stalled advert would hold that up.
        page.wait_for_load_state = lambda **_: asyncio.sleep(0)

    return run


def _explained(error: Error, request: Request) -> CrawlError:
    cause = error.message.splitlines()[0]
    if "BrowserType.launch" in cause:
        return CrawlError(
            f"the browser did not start ({cause}); install Chromium, run `playwright install chromium`,"
            f" or set {BROWSER_VARIABLE}"
        )
    if "ERR_CERT" in cause:
        return CrawlError(f"the TLS certificate of {request.url} is not trusted; set verify_tls to false to accept it")
    return CrawlError(f"the browser could not show {request.url}: {cause}")
