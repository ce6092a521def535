"""A list in a page's JSON-LD."""

from collections.abc import AsyncIterator

from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.structured import read_jsonld_list
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.links import link_key
from feedspiders.site import Site
from feedspiders.sources import html
from feedspiders.sources.base import Source
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader

_SHARE_OF_THE_PAGES_LIST = 0.8


class JsonLdSource(Source):
    name = "jsonld"
    sought = "JSON-LD list"

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.kind == self.name else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await (self.read_or_render if self.given_by(reader.site) else super().follow)(reader, choice)

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        # Selectors in the definition are written for the page's HTML.
        if reader.site.field_selectors or "ld+json" not in document.page.text:
            return
        found = await self.found_in(document, reader, Choice(self.name, browser=in_browser))
        links = {link_key(link) for title, link in titles_and_links(found.listing, reader.site) if title != link}
        # An article may describe itself twice.
        complete = len(links - {link_key(document.page.url)})
        shown = await html.SOURCE.list_on(document, reader) if complete >= 2 else None
        if complete >= 2 and not shown and not reader.known and reader.site.kind == "auto":
            from feedspiders.sources.json_state import may_have_main_list

            # An article lists its related stories, or the things that it names.
            if not may_have_main_list(document.page):
                return
        # A few featured items in JSON-LD must not stand in for the page's whole list.
        if complete >= max(2, len(shown.listing.rows) * _SHARE_OF_THE_PAGES_LIST if shown else 0):
            yield found

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        return html.with_next_page(read_jsonld_list(page), page, reader)


SOURCE = JsonLdSource()
