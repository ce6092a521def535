"""What happens in the browser's page: secrets for the site's own requests, waiting, clicks and scrolling."""

import asyncio
import time
from base64 import b64encode
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.rendering import Rendering
from feedspiders.site.selectors import compile_selector

_POLL = 0.15
# A list counts as complete when its length has held this long with no request under way, or the longer time anyway.
_SETTLED, _SETTLED_ANYWAY = 0.3, 2.0
# A page with no items is given up when it has been silent for this long.
_SILENT = 4.0
# The same for a click or a scroll that brings no more.
_SILENT_AFTER_STEP = 2.0
_CLICK_WAIT = 5.0
_DATA_REQUESTS = ("document", "script", "xhr", "fetch")


class Steps:
    """Drives one page until `deadline` on the monotonic clock."""

    def __init__(self, rendering: Rendering, body: bytes, deadline: float) -> None:
        self._rendering, self._body, self._deadline = rendering, body, deadline
        self._loading: set[object] = set()
        self._last_activity = time.monotonic()
        # The page's latest address and status, which scripts and redirects may have changed.
        self.url = ""
        self.status = 200

    async def prepare(self, page: Page) -> None:
        page.on("request", lambda request: self._started(request, page))
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("response", lambda response: self._answered(response, page))
        access = self._rendering.access
        if access.headers or self._body:
            # Playwright's own overrides follow a redirect to any host. The browser's protocol asks again at each hop.
            session = await page.context.new_cdp_session(page)
            session.on("Fetch.requestPaused", lambda paused: self._continue(session, paused))
            await session.send("Fetch.enable")

    async def run(self, page: Page) -> None:
        site = self._rendering.site
        if self.status >= 400:
            return
        if site.wait_for:
            try:
                await _locate(page, site.wait_for).wait_for(state="attached", timeout=self._milliseconds_left())
            except PlaywrightTimeout:
                raise CrawlError(
                    f"wait_for ({site.wait_for}) did not appear on {page.url} in {site.timeout:g} s"
                ) from None
        for selector in site.click:
            # A consent button or a "more" link is not always there, and the list may be whole without it.
            with suppress(PlaywrightTimeout):
                target = _locate(page, selector)
                await target.wait_for(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
                before = self._rendering.count_items(page.url, await page.content())
                await target.click(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
                await self._settle(page, before, _SILENT_AFTER_STEP)
        count = await self._settle(page, 0, _SILENT)
        for _ in range(site.scroll):
            await page.evaluate("window.scrollTo(0, document.documentElement.scrollHeight)")
            before, count = count, await self._settle(page, count, _SILENT_AFTER_STEP)
            if count == before:
                break

    async def _settle(self, page: Page, before: int, patience: float) -> int:
        """The number of items, once one other than `before` holds or the page has been silent for `patience`."""
        html, count, changed = "", before, time.monotonic()
        self._last_activity = changed
        while (now := time.monotonic()) < self._deadline and not page.is_closed() and self.status < 400:
            with suppress(Error):  # The page is in the middle of a navigation.
                if (latest := await page.content()) != html:
                    html, last, count = latest, count, self._rendering.count_items(page.url, latest)
                    changed = changed if count == last else now
            silent = 0 if self._loading else now - max(self._last_activity, changed)
            has_news = count not in (0, before)
            if silent > (_SETTLED if has_news else patience) or (
                count and now - changed > (_SETTLED_ANYWAY if has_news else _CLICK_WAIT)
            ):
                break
            await asyncio.sleep(_POLL)
        return count

    def _milliseconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001) * 1000

    def _started(self, request: Any, page: Page) -> None:
        if request.resource_type in _DATA_REQUESTS:
            self._loading.add(request)
        if _is_page_itself(request, page):
            self.url = request.url

    def _ended(self, request: object) -> None:
        if request in self._loading:
            self._loading.remove(request)
            self._last_activity = time.monotonic()

    def _answered(self, response: Any, page: Page) -> None:
        if _is_page_itself(response.request, page):
            self.status = response.status

    async def _continue(self, session: Any, paused: dict[str, Any]) -> None:
        request, access = paused["request"], self._rendering.access
        changes: dict[str, Any] = {}
        if self._rendering.reach.is_own(origin_of(request["url"])):
            headers = {name.title(): value for name, value in request["headers"].items()}
            if self._body and paused["resourceType"] == "Document":
                changes = {"method": "POST", "postData": b64encode(self._body).decode()}
                headers["Content-Type"], self._body = access.body_type, b""
            changes["headers"] = [{"name": name, "value": value} for name, value in (headers | access.headers).items()]
        with suppress(Error):
            await session.send("Fetch.continueRequest", {"requestId": paused["requestId"], **changes})


def _is_page_itself(request: Any, page: Page) -> bool:
    with suppress(Error):  # A worker's request has no frame.
        return bool(request.is_navigation_request() and request.frame == page.main_frame)
    return False


def _locate(page: Page, selector: str) -> Locator:
    """Playwright understands the site's selectors once they are XPath."""
    return page.locator(f"xpath={compile_selector(selector).on_page.path}").first
