"""One page in the browser, from its first request to the response that is made of it."""

import time
from contextlib import suppress
from typing import Any

import msgspec
from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.misc import load_object
from scrapy_playwright.page import PageMethod

from feedspiders.fetch.browser.driver import COUNT_TIMERS, READ_PAGE, PageDriver
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.browser.traffic import Traffic, read_api_answers
from feedspiders.fetch.cookies import PlainCookie
from feedspiders.limits import Limits


class Tab:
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

    async def finish(self, page: Page, response: Response) -> Response:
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

    async def _prepare(self, page: Page, _: Request) -> None:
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

    def _crashed(self, _: Page) -> None:
        what = f"{self.traffic.url} crashed in the browser, most likely because its memory"
        self.traffic.failure = self._limits.exceeded("browser_mb", what)

    def _downloaded(self, _: object) -> None:
        self.is_download = True
