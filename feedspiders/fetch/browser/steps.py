"""What happens in the browser's page: waiting for its list, clicks and scrolling."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from feedspiders.errors import CrawlError
from feedspiders.fetch.browser.scripts import READ_PAGE, SHOWS_PLACEHOLDER
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.browser.traffic import Traffic
from feedspiders.site.selectors import compile_selector

# All in seconds.
_POLL = 0.15
# How long a page must have been silent, with no request or timer under way: when it shows items, when it shows none,
# and after a click or a scroll that brought no more.
_SILENT_WITH_ITEMS, _SILENT_WITHOUT_ITEMS, _SILENT_AFTER_STEP = 0.3, 4.0, 2.0
# Some pages are never silent. This is how long their number of items must hold: while only scripts and frames are
# loading, and once the page has asked for data or set a timer.
_HOLD, _HOLD_FOR_DATA = 2.0, 5.0
# The same two for a page that says it is still loading, where the items so far may be a box of teasers.
_SILENT_WITH_PLACEHOLDER, _HOLD_WITH_PLACEHOLDER = 2.0, 12.0
_CLICK_WAIT = 5.0


class Steps:
    """Drives one page until the site's timeout is up."""

    def __init__(self, page: Page, task: BrowserTask, traffic: Traffic, deadline: float) -> None:
        self._page, self._task, self._traffic, self._deadline = page, task, traffic, deadline
        self._html, self._count, self._timers = "", 0, 0

    async def run(self) -> None:
        site, has_steps = self._task.site, self._task.has_steps
        if self._has_failed():
            return
        if has_steps and site.wait_for:
            await self._wait_for(site.wait_for)
        for selector in site.click if has_steps else ():
            await self._click(selector)
        await self._settle(0, _SILENT_WITHOUT_ITEMS)
        for _ in range(site.scroll if has_steps else 0):
            before = self._count
            await self._page.evaluate("window.scrollTo(0, document.documentElement.scrollHeight)")
            await self._settle(before, _SILENT_AFTER_STEP)
            if self._count == before:
                break

    async def _wait_for(self, selector: str) -> None:
        site = self._task.site
        try:
            # A login form in the list's place must reach the caller, who can then log in.
            target = self._locate(selector)
            if site.login:
                target = target.or_(self._page.locator("input[type=password]:visible")).first
            await target.wait_for(state="attached", timeout=self._milliseconds_left())
        except PlaywrightTimeout:
            raise CrawlError(
                f"wait_for ({selector}) did not appear on {self._page.url} in {site.timeout:g} s"
            ) from None

    async def _click(self, selector: str) -> None:
        # A consent button or a "more" link is not always there, and the list may be whole without it.
        with suppress(PlaywrightTimeout):
            target = self._locate(selector)
            await target.wait_for(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
            await self._look()
            before = self._count
            await target.click(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
            await self._settle(before, _SILENT_AFTER_STEP)

    async def _settle(self, before: int, patience: float) -> None:
        """Wait until a number of items other than `before` holds, or the page has been silent for `patience`."""
        traffic, hold = self._traffic, _HOLD
        last_change = last_busy = time.monotonic()
        while time.monotonic() < self._deadline and not self._has_failed():
            # Judged before the look, so that the look has seen what the last request or timer brought.
            now, count, had_timers = time.monotonic(), self._count, self._timers
            last_busy = now if traffic.loading else max(last_busy, traffic.last_activity)
            await self._look()
            if self._count != count:
                last_change = last_busy = now
            if self._timers or had_timers or traffic.loading:
                last_busy = now
            if self._timers or traffic.awaits_data:
                hold = _HOLD_FOR_DATA
            silent, held = now - last_busy, now - last_change
            if self._count in (0, before):
                if silent > patience or (self._count and held > _HOLD_FOR_DATA):
                    return
            elif silent > _SILENT_WITH_ITEMS or held > hold:
                has_waited_enough = silent > _SILENT_WITH_PLACEHOLDER or held > _HOLD_WITH_PLACEHOLDER
                # After a scroll, a spinner is just the end of an endless list.
                if before or has_waited_enough or not await self._shows_placeholder():
                    return
            await asyncio.sleep(_POLL)

    async def _look(self) -> None:
        with suppress(Error):  # The page is in the middle of a navigation.
            html, self._timers = await self._page.evaluate(READ_PAGE)
            if html != self._html:
                self._html, self._count = html, await asyncio.to_thread(self._task.count_items, self._page.url, html)

    async def _shows_placeholder(self) -> bool:
        with suppress(Error):
            return bool(await self._page.evaluate(SHOWS_PLACEHOLDER))
        return True  # The page is in the middle of a navigation.

    def _has_failed(self) -> bool:
        return self._traffic.status >= 400 or self._traffic.failure is not None or self._page.is_closed()

    def _milliseconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001) * 1000

    def _locate(self, selector: str) -> Locator:
        """Playwright understands the site's selectors once they are XPath."""
        return self._page.locator(f"xpath={compile_selector(selector).on_page.path}").first
