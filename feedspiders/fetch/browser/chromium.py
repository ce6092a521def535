"""Starting Chromium in its sandbox, and ending the pages that take too much memory."""

import asyncio
import logging
import os
from contextlib import suppress
from typing import Any

import psutil
from playwright.async_api import Browser, Error
from scrapy_playwright.provider import PlaywrightBrowserProvider

logger = logging.getLogger(__name__)

FLAGS = [
    # Chromium tells the old encodings by a page's bytes, but takes UTF-8 only if that is declared or its default.
    "--blink-settings=imagesEnabled=false,defaultTextEncodingName=utf-8",
    # Nothing may leave the browser except through its proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
_MEMORY_POLL = 0.2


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
            # A browser in a container of its own reports numbers that belong to other processes here.
            if process.memory_info().rss > self.max_page_bytes and psutil.Process() in process.parents():
                process.kill()
