"""What a source is. Each method has a default, so a source writes only those that apply to it."""

from collections.abc import AsyncIterator
from functools import cache
from importlib import import_module
from typing import ClassVar

from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.site import SOURCES, Site
from feedspiders.sources.reader import Found, UrlReader


class Source:
    # As it is written in `source` and in a stored Choice.
    name: ClassVar[str]
    # What it looks for, as in "no ... was found".
    sought: ClassVar[str] = "list"
    # Whether it reads the site's HTML page, so that the browser may show it more.
    reads_html: ClassVar[bool] = True
    # Whether two rows with different `guid`s are always two items.
    has_own_ids: ClassVar[bool] = False
    # Whether its rows tell of changes that it saw, and are not the page's own items. It then decides how long they
    # stay, and they have no articles.
    lists_changes: ClassVar[bool] = False

    # Finding a list that nothing is known about.

    def given_by(self, site: Site) -> Choice | None:
        """The choice, where the definition leaves nothing to look for."""
        return None

    async def first_document(self, reader: UrlReader) -> Document | None:
        """The site's URL, fetched for a site that names this source. None if it can do without."""
        if self.reads_html and reader.site.asks_for_browser:
            return await reader.render(reader.url)
        return await reader.get(reader.url)

    def fits(self, page: Page) -> bool:
        """Whether the whole document is of this kind. No other source is then tried on it."""
        return False

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        """The lists in a document that fits or in an HTML page, likeliest first."""
        return
        yield

    async def lists_elsewhere(self, reader: UrlReader, page: Page) -> AsyncIterator[Found]:
        """The lists at other addresses of the site, for when its page holds none."""
        return
        yield

    # Reading a list that was chosen.

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        """The first page of a given or remembered list. None means that it is gone, and is to be looked for anew."""
        found = await self.read(reader, choice)
        return found if found.listing.rows or self.given_by(reader.site) else None

    async def read(self, reader: UrlReader, choice: Choice, later_url: str | None = None) -> Found:
        """Fetch and read one page. Raises NotModified if the first is the same as at the last crawl."""
        document = await reader.fetch_list(choice, later_url, lambda page: self.count_items(page, reader, choice))
        return await self.found_in(document, reader, choice)

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        if document.is_small and self.parses_quickly(reader, choice):
            return Found(self.parse(document.page, reader, choice), choice, document)
        return Found(await reader.compute(lambda: self.parse(document.page, reader, choice)), choice, document)

    def parses_quickly(self, reader: UrlReader, choice: Choice) -> bool:
        """Whether a small document cannot take long, so that `parse` needs no thread."""
        return False

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        """The rows of one page. This may run in a thread, and fetches nothing."""
        raise NotImplementedError

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        """What the browser waits for. A "Loading" placeholder has the items' markup, but no link."""
        listing = self.parse(page, reader, choice)
        return listing.matches.get("link", len(listing.rows))

    async def read_or_render(self, reader: UrlReader, choice: Choice) -> Found:
        """Like `read`, but a page without items is also tried in the browser, if `dynamic` leaves that open."""
        found = await self.read(reader, choice)
        if found.listing.rows or choice.browser:
            return found
        rendering = choice.in_browser()
        document = await reader.try_browser(found.document, lambda page: self.count_items(page, reader, rendering))
        rendered = await self.found_in(document, reader, rendering) if document else found
        return rendered if rendered.listing.rows else found

    def why_empty(self, reader: UrlReader) -> str:
        """Why there are no items, and what to do."""
        if reader.remembered and reader.known:
            return (
                f"the list that was followed is gone from {reader.url}, and no other holds its items;"
                f" if the site really changed, run `feedspiders reset {reader.site.name}`"
            )
        return f"no {self.sought} was found at {reader.url}; check the address, or set item_selector"


@cache
def source_named(name: str) -> Source:
    """A source is imported when it is first needed, so a crawl loads only those that its sites use."""
    source: Source = import_module(f"feedspiders.sources.{SOURCES.get(name, name)}").SOURCE
    return source
