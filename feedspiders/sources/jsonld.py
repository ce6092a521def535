"""A list in a page's JSON-LD."""

from feedspiders.extract.page import Page
from feedspiders.extract.pager import with_next_page
from feedspiders.extract.rows import Listing
from feedspiders.extract.schema_org import read_jsonld_list
from feedspiders.history.notes import Choice
from feedspiders.markup.links import link_key
from feedspiders.site import Site
from feedspiders.sources.base import Declined, Proposal, Source, View
from feedspiders.sources.detection import may_have_main_list
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader

# A few featured items in JSON-LD must not stand in for the page's whole list. Two real pages have such.
# They score the same at 0.4 and at 0.9.
_SHARE_OF_THE_PAGES_LIST = 0.8


class JsonLdSource(Source):
    name = "jsonld"
    sought = "JSON-LD list"

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.kind == self.name else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await (self.read_or_render if self.given_by(reader.site) else super().follow)(reader, choice)

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        page = view.document.page
        if reader.site.field_selectors:
            return Declined("the written selectors are meant for the page's HTML")
        if "ld+json" not in page.text:
            return Declined("the page has none")
        found = await self.found_in(view.document, reader, Choice(self.name, browser=view.in_browser))
        links = {link_key(link) for title, link in titles_and_links(found.listing, reader.site) if title != link}
        # An article may describe itself twice.
        if (count := len(links - {link_key(page.url)})) < 2:
            return Declined("it lists no pages with titles")
        if view.shown and count < len(view.shown.listing.rows) * _SHARE_OF_THE_PAGES_LIST:
            return Declined("the page shows a longer list")
        # Without this, one real list loses its dates, and one history misses 5 items.
        shown = view.shown.listing if view.shown and not (view.shown.doubt or view.shown.is_last_resort) else None
        if shown and len(shown.rows) >= count and shown.is_dated and not found.listing.is_dated:
            return Declined("the page shows the list with dates, which this lacks")
        # Without this, 4 of the 305 real pages that have no list would give one.
        if not view.shown and not reader.known and not await reader.compute(lambda: may_have_main_list(page)):
            return Declined("the page is an article, which lists related things")
        return found

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        return with_next_page(read_jsonld_list(page), page, reader.site.next_selector)
