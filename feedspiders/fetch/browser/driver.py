"""Driving a page in the browser: waiting for its list, clicking and scrolling.

The browser waits for the list, not for the network to go idle, which on many pages it never does.
"""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error, Locator
from playwright.async_api import Page as BrowserPage
from playwright.async_api import TimeoutError as PlaywrightTimeout

from feedspiders.errors import CrawlError
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.browser.traffic import Traffic
from feedspiders.markup.vocabulary import words
from feedspiders.problems import problem
from feedspiders.site.selectors import compile_selector

# All in seconds. A page is silent while it has no request for data or scripts under way, and no short timer.
_POLL = 0.15
# How long a page must have been silent to count as complete: with items, without any, and after a click or a scroll.
_SILENT_WITH_ITEMS = 0.3
_SILENT_WITHOUT_ITEMS = 4.0
_SILENT_AFTER_STEP = 2.0
# Some pages are never silent. They count as complete once their number of items has stayed the same for this long.
# The longer time applies once the page has asked for data or set a timer.
_HOLD, _HOLD_FOR_DATA = 2.0, 5.0
# Both waits are longer on a page that says it is still loading, since its items so far may be a box of teasers.
_SILENT_WITH_PLACEHOLDER, _HOLD_WITH_PLACEHOLDER = 2.0, 12.0
# How long something to click may take to appear.
_CLICK_WAIT = 5.0

# Runs before the page's own scripts. It counts short timers, after which many pages first ask for their list.
# A timer that another timer sets is an animation or a poll, and would never end.
COUNT_TIMERS = """(() => {
  const pending = new Set();
  let inTimer = false;
  Object.defineProperty(window, Symbol.for("feedspiders.timers"), {value: pending});
  window.setTimeout = new Proxy(setTimeout, {
    apply(original, _, [callback, delay, ...rest]) {
      if (typeof callback !== "function") return original(callback, delay, ...rest);
      const id = original(function (...values) {
        pending.delete(id);
        inTimer = true;
        try { callback.apply(this, values); } finally { inTimer = false; }
      }, delay, ...rest);
      if (!inTimer && !(delay > 3000)) pending.add(id);
      return id;
    },
  });
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(original, _, [id]) { pending.delete(id); original(id); },
  });
})()"""

# Gives the page's HTML and its number of pending timers. Open shadow DOM is written as it is shown: each shadow root
# in place of its host's children, and each slot filled. The copy is made in a document where nothing runs or loads.
READ_PAGE = """() => {
  const inert = document.implementation.createHTMLDocument("");
  const copyInto = (parent, node) => {
    if (node.localName === "slot" && node.getRootNode() !== document) {
      for (const child of node.assignedNodes({flatten: true})) copyInto(parent, child);
      return;
    }
    const copy = parent.appendChild(inert.importNode(node, node.localName === "template"));
    if (node.localName === "template") return;
    for (const child of (node.shadowRoot ?? node).childNodes) copyInto(copy, child);
  };
  let root = document.documentElement;
  if (Array.prototype.some.call(document.querySelectorAll("*"), element => element.shadowRoot)) {
    const holder = inert.createDocumentFragment();
    copyInto(holder, root);
    root = holder.firstChild;
  }
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const html = doctype + (root?.outerHTML ?? "");
  return [html.toWellFormed?.() ?? html, window[Symbol.for("feedspiders.timers")]?.size ?? 0];
}"""

# Whether a spinner, a skeleton or a word such as "Loading" shows that more is to come.
_SHOWS_PLACEHOLDER = r"""loading => {
  const marked = "[aria-busy=true], [class*=spinner i], [class*=skeleton i], [class*=loading i]:not(img, html, body)";
  const isShown = element => element.offsetHeight > 0 && getComputedStyle(element).visibility === "visible";
  const word = new RegExp(`^[ \\t]*${loading}(?![a-z]).{0,20}$`, "im");
  return [...document.querySelectorAll(marked)].some(isShown) || word.test(document.body?.innerText ?? "");
}"""

# The address and the visible text, without the digits of clocks and counters.
_READ_TEXT = r"""() => location.href + (document.body?.innerText ?? "").replace(/\d/g, "")"""


class PageDriver:
    """Drives one page until the site's timeout is up."""

    def __init__(self, page: BrowserPage, task: BrowserTask, traffic: Traffic, deadline: float) -> None:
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
            cause = "{key.wait_for} ({selector}) did not appear on {url} in {seconds:g} s"
            raise CrawlError(
                problem("waited-in-vain", cause, selector=selector, url=self._page.url, seconds=site.timeout)
            ) from None

    async def _click(self, selector: str) -> None:
        """A missing button is no error, since it is not always shown. The task notes whether the click worked."""
        self._task.clicks.setdefault(selector, False)
        with suppress(PlaywrightTimeout):
            target = self._locate(selector)
            await target.wait_for(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
            await self._look()
            before, shown, cookies = self._count, await self._shown(), await self._cookie_names()
            await target.click(timeout=min(self._milliseconds_left(), _CLICK_WAIT * 1000))
            await self._settle(before, _SILENT_AFTER_STEP)
            # A consent button sets a cookie that a login's session keeps, so the button will not be shown again.
            # Counting this click as one that worked would make the next crawl report it as lost.
            if not (self._task.site.login and await self._cookie_names() - cookies):
                self._task.clicks[selector] |= self._count != before or await self._shown() != shown

    async def _shown(self) -> str:
        with suppress(Error):  # The page is in the middle of a navigation.
            return str(await self._page.evaluate(_READ_TEXT))
        return ""

    async def _cookie_names(self) -> set[str]:
        return {cookie["name"] for cookie in await self._page.context.cookies()}

    async def _settle(self, before: int, patience: float) -> None:
        """Wait until a number of items other than `before` holds, or the page has been silent for `patience`."""
        traffic, hold = self._traffic, _HOLD
        last_change = last_busy = time.monotonic()
        while time.monotonic() < self._deadline and not self._has_failed():
            # Noted before the page is read, so that a page that counts as silent was read after its last activity.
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
            return bool(await self._page.evaluate(_SHOWS_PLACEHOLDER, words("loading")))
        return True  # The page is in the middle of a navigation.

    def _has_failed(self) -> bool:
        return self._traffic.status >= 400 or self._traffic.failure is not None or self._page.is_closed()

    def _milliseconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001) * 1000

    def _locate(self, selector: str) -> Locator:
        """Playwright understands the site's selectors once they are XPath."""
        return self._page.locator(f"xpath={compile_selector(selector).on_page.path}").first
