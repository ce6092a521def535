"""What the text and the product source share: their rows are the changes that they have announced."""

from typing import TYPE_CHECKING

from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.site import Site
from feedspiders.sources.base import Source
from feedspiders.sources.reader import Found, UrlReader

if TYPE_CHECKING:
    from feedspiders.watch.log import Log


class WatchSource(Source):
    """An unchanged page is never read, so subclasses import `feedspiders.watch` only where they read one."""

    has_own_ids = True
    lists_changes = True

    def log_after(self, page: Page, reader: UrlReader) -> "Log | None":
        """The log once it has taken in this page, or None if what is watched is not there. This runs in a thread."""
        raise NotImplementedError

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.kind == self.name else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await self.read_or_render(reader, choice)

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        return await reader.compute(lambda: self._found_in(document, reader, choice))

    def _found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        from feedspiders.extract.walls import wall_on

        page = document.page
        # A wall gives no rows, so the browser is tried on it before it is named.
        if wall_on(page) or (log := self.log_after(page, reader)) is None:
            return Found(Listing(page.url, page.url), choice, document)
        listing = describe(page)
        listing.rows = [Row(values) for values in log.announced]
        return Found(listing, choice, document, log)
