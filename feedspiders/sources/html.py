"""A list in a page's HTML, by written or detected selectors."""

import re
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from feedspiders.extract.feed import is_feed
from feedspiders.extract.html_list import next_page, read_list
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.selected import Selectors, SelectorSource, selectors_of

if TYPE_CHECKING:
    from feedspiders.detect import Candidate

# Up to three steps of tags, classes and ids. Other selectors can take minutes, even on a small page.
_SIMPLE_CSS = re.compile(r"(?:[\w.#-]++(?: > | |$)){1,3}|:rest")
# Other sources compare their lists with the page's, and detection is slow.
_main_lists: "WeakKeyDictionary[Page, Candidate | None]" = WeakKeyDictionary()


def main_list(page: Page) -> "Candidate | None":
    if page not in _main_lists:
        most = page.limits.items
        if page.root.xpath("count(//a) > $most and //*[count(*[descendant-or-self::a]) > $most]", most=most):
            raise page.limits.exceeded("items", f"a list on {page.url}")
        # Most crawls detect nothing, so they are spared the import.
        from feedspiders.detect import detect_lists

        _main_lists[page] = next(iter(detect_lists(page, 1)), None)
    return _main_lists[page]


def with_next_page(listing: Listing, page: Page, reader: UrlReader) -> Listing:
    if reader.site.next_selector:
        listing.next_url = next_page(page, reader.site.next_selector)
    return listing


class HtmlSource(SelectorSource):
    name = "page"

    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        return found.selectors if (found := main_list(page)) and not found.is_minor else None

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        from feedspiders.detect import find_again

        return found.selectors if (found := find_again(page, reader.known.to_search_for)) else None

    async def list_on(self, document: Document, reader: UrlReader, in_browser: bool = False) -> Found | None:
        """The list that goes on from the known items or, without any, the page's main list."""
        if reader.known:
            return await self.known_list_in(document, reader, Choice(self.name, browser=in_browser))
        site, main = reader.site, await reader.compute(lambda: main_list(document.page))
        # A box of related links is taken only where the definition asks for a list in the page's HTML.
        if main is None or (main.is_minor and site.kind != self.name and not site.field_selectors):
            return None
        found = await self.found_in(document, reader, Choice(self.name, selectors=main.selectors, browser=in_browser))
        found.is_last_resort = main.is_minor
        return found

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        if found := await self.list_on(document, reader, in_browser):
            yield found

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        found = await super().follow(reader, choice)
        if found and found.document and found.listing.rows and is_feed(found.document.page):
            found.problems.append(f'{reader.url} is a feed, which selectors misread; set "source" to "feed"')
        return found

    def parses_quickly(self, reader: UrlReader, choice: Choice) -> bool:
        site = reader.site
        if choice != reader.remembered or choice.settings or site.remove_selector or site.next_selector:
            return False
        item_selector, selectors = selectors_of(site, choice)
        return all(map(_SIMPLE_CSS.fullmatch, (item_selector, *selectors.values())))

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        listing = read_list(page, *selectors_of(reader.site, choice))
        if container := choice.settings.get("dates_in_state"):
            from feedspiders.sources.json_state import add_dates

            add_dates(listing, page, container)
        return with_next_page(listing, page, reader)

    def why_empty(self, reader: UrlReader) -> str:
        site, url, page = reader.site, reader.url, reader.document.page if reader.document else None
        if page and not page.root_name and page.text.lstrip().startswith(("{", "[")):
            return f'{url} is JSON; set "source" to "json", and item_selector to the JMESPath of its list'
        if site.item_selector and reader.history.known:
            return f"{self.no_match(reader)}; if the page was redesigned, run `feedspiders repair {site.name}`"
        if site.kind == "auto" and not reader.known:
            advice = 'set item_selector if it has one; set "source" to "text" to watch the page for changes'
            return f"no list was found at {url}; {advice}"
        return super().why_empty(reader)


SOURCE = HtmlSource()
