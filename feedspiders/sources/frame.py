"""A list in a frame of the site's page, as job boards and calendars often are.

The frame's address is taken from the page at each crawl, since it may hold a key or point at another board tomorrow.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from msgspec import structs

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node
from feedspiders.markup.vocabulary import words
from feedspiders.problems import problem
from feedspiders.site import Site
from feedspiders.sources.base import Declined, Proposal, View
from feedspiders.sources.html import HtmlSource
from feedspiders.sources.reader import Found, UrlReader

# Each frame costs a request, at each crawl of a watched text.
MOST_FRAMES = 4
# In pixels: the least side of a frame that could hold a list, and what a side of unknown length counts as.
# Half the first lets in no other frame of the real pages.
_MIN_PIXELS, _LARGE = 120, 600
# A side with more digits is no length.
_PIXEL_DIGITS = 5
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden")
# Players, maps, adverts and widgets, by what their frames ask for and what their addresses say.
_PLAYER = re.compile(r"autoplay|encrypted-media|picture-in-picture")
_WIDGET = re.compile(rf"\b{words('widget_address')}\b")
_BESIDE_THE_CONTENT = ("noscript", "template", "aside", "footer", "nav")


def frames_in(page: Page) -> list[str]:
    """The addresses of the frames that may hold the page's content, the tallest first."""
    frames = sorted(
        filter(_may_hold_content, page.root.iter("iframe", "frame")), key=lambda one: -_pixels(one, "height")
    )
    wanted = (
        url for url in addresses_of(frames, page) if url != page.url and not _WIDGET.search(url.partition("?")[0])
    )
    return list(dict.fromkeys(wanted))[:MOST_FRAMES]


def addresses_of(frames: Iterable[Node], page: Page) -> list[str]:
    urls = (web_url(frame.get("data-src") or frame.get("src", ""), page.base_url) for frame in frames)
    return list(filter(None, urls))


def _may_hold_content(frame: Node) -> bool:
    if frame.get("hidden") is not None or _HIDDEN.search(frame.get("style", "")):
        return False
    if _PLAYER.search(frame.get("allow", "")) or next(frame.iterancestors(*_BESIDE_THE_CONTENT), None) is not None:
        return False
    return min(_pixels(frame, "width"), _pixels(frame, "height")) >= _MIN_PIXELS


def _pixels(frame: Node, side: str) -> int:
    """A side that is not given in pixels is left to styles or a script, and counts as large."""
    length = frame.get(side, "").removesuffix("px")
    return int(length) if length.isdecimal() and len(length) <= _PIXEL_DIGITS else _LARGE


def _frames_like(choice: Choice, page: Page) -> list[str]:
    return [url for url in frames_in(page) if urlsplit(url).hostname == choice.settings["host"]]


class FrameSource(HtmlSource):
    """`Choice.browser` tells that the page or the frame, or both, need the browser."""

    name = "frame"

    def given_by(self, site: Site) -> Choice | None:
        return None

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        founds, problems = [], []
        urls = await reader.compute(lambda: frames_in(view.document.page))
        for url in urls:
            try:
                if found := await self._list_at(url, reader, view.in_browser, may_render=url == urls[0]):
                    founds.append(found)
            except CrawlError as error:
                problems.append(problem("frame-failed", "a frame of the page was tried too, but {error}", error=error))
        if not founds:
            return Declined("no frame of the page holds a list", tuple(problems))
        # Of a frameset's menu and its content, the content has more to say.
        return max(founds, key=lambda one: sum(len(str(row.values)) for row in one.listing.rows))

    async def _list_at(self, url: str, reader: UrlReader, in_browser: bool, may_render: bool) -> Found | None:
        document = await reader.get(url)
        found = await self.list_on(document, reader, in_browser)
        if not found and may_render and await _may_show_more(document, reader):
            found = await self.list_on(await reader.render(url), reader, in_browser=True)
        if not (found and found.choice) or found.is_last_resort:
            return None
        await reader.refuse_wall(found.document)
        return replace(found, choice=structs.replace(found.choice, settings={"host": urlsplit(url).hostname or ""}))

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await super().follow(reader, choice) if await self._frames(reader, choice) else None

    async def read(self, reader: UrlReader, choice: Choice, later_url: str | None = None) -> Found:
        """Of several frames from the same host, the first that the selectors fit."""
        for url in [later_url] if later_url else await self._frames(reader, choice):
            at_frame = structs.replace(choice, urls=(url,))
            # The plain frame is tried first, but may not end the visit as unchanged: scripts may be what fills it.
            found = await (
                self.found_in(await reader.get(url), reader, choice)
                if choice.browser
                else super().read(reader, at_frame, later_url)
            )
            if choice.browser and not found.listing.matches.get("link", len(found.listing.rows)):
                found = await super().read(reader, at_frame, later_url)
            if found.listing.rows:
                break
        return replace(found, choice=choice)

    async def _frames(self, reader: UrlReader, choice: Choice) -> list[str]:
        if not reader.site.asks_for_browser:
            plain = await reader.get(reader.url)
            if (urls := await reader.compute(lambda: _frames_like(choice, plain.page))) or not choice.browser:
                return urls
        rendered = await reader.render(reader.url, lambda page: len(_frames_like(choice, page)))
        return await reader.compute(lambda: _frames_like(choice, rendered.page))


async def _may_show_more(document: Document, reader: UrlReader) -> bool:
    return reader.site.dynamic is not False and await reader.compute(lambda: document.page.has_scripts)
