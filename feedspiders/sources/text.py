"""A page's main text, or the elements of `watch_selector`, watched for changes."""

from typing import TYPE_CHECKING

from feedspiders.extract.page import Page
from feedspiders.history.notes import Choice
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.watched import WatchSource

if TYPE_CHECKING:
    from feedspiders.watch.text import TextLog

# A page with fewer characters than this may be the shell of one that scripts build.
_SHELL = 200


class TextSource(WatchSource):
    name = "text"

    def log_after(self, page: Page, reader: UrlReader) -> "TextLog | None":
        from feedspiders.watch.text import Text, TextLog, after_reading, is_excuse, watched_text

        site, log = reader.site, reader.memory(TextLog) or TextLog()
        text = watched_text(page, site)
        if text and not site.watch_selector and is_excuse(text, log):
            return None
        # An element that was emptied has changed. One that never held text may be waiting for a script.
        is_settled = log.lines is not None and not (reader.remembered and reader.remembered.browser)
        if text and (text.lines or is_settled):
            return after_reading(log, text, page, site)
        return after_reading(log, Text([]), page, site) if site.allow_empty else None

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        from feedspiders.watch.text import watched_text

        return len(text.lines) if (text := watched_text(page, reader.site)) else 0

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        from_html = await self.read_or_render(reader, choice)
        length = _length(from_html.memory)
        if from_html.choice != choice or choice.browser or reader.site.watch_selector or not 0 < length < _SHELL:
            return from_html
        from feedspiders.watch.text import TextLog

        if 0 < _length(reader.memory(TextLog)) < 2 * length:
            return from_html  # It has always been short.
        rendering = choice.in_browser()
        document = await reader.try_browser(from_html.document, lambda page: self.count_items(page, reader, rendering))
        rendered = await self.found_in(document, reader, rendering) if document else from_html
        return rendered if _length(rendered.memory) > length else from_html

    def why_empty(self, reader: UrlReader) -> str:
        if selectors := ", ".join(reader.site.watch_selector):
            return (
                f'watch_selector "{selectors}" gives no text on {reader.url};'
                " test it with `feedspiders preview`, or set allow_empty if that is normal"
            )
        return f"no text was found at {reader.url}, or only an error notice; check the address, or set watch_selector"


def _length(log: object) -> int:
    """The characters of a TextLog's text."""
    return sum(map(len, getattr(log, "lines", None) or ()))


SOURCE = TextSource()
