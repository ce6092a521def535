"""A list in a JSON answer, or in the state that a page embeds."""

from collections.abc import AsyncIterator
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from feedspiders.extract.json_list import document_of, is_json, members_of, read_json
from feedspiders.extract.json_paths import search
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.state import size_refusal
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources import html, json_state
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.selected import Selectors, SelectorSource, selectors_of

if TYPE_CHECKING:
    from feedspiders.detect import Candidate

NO_ADDRESSES = (
    'the items hold no address, so they link to their page; to build one, set "templates" to'
    ' {"link": "/items/{id}"} or the like, and "fields" to {"id": "id"}'
)


def lists_on(page: Page, json_selector: str | None = None, most: int = 1) -> "list[Candidate]":
    """The main list of a JSON answer or of a page's state, then the runners-up."""
    # Most crawls detect nothing, so they are spared the import.
    from feedspiders.detect.json import detect_in_answer, detect_in_state

    detect = detect_in_answer if is_json(page) or json_selector else detect_in_state
    return detect(*data_to_search(page, json_selector), most)


def data_to_search(page: Page, json_selector: str | None = None) -> tuple[Any, str]:
    """All of a page's JSON, and what its links are resolved against."""
    if not is_json(page) and not json_selector:
        return json_state.state_of(page).document, page.base_url
    if refusal := size_refusal(page):
        raise refusal
    return document_of(page, json_selector), page.url if is_json(page) else page.base_url


def lacks_addresses(listing: Listing, reader: UrlReader) -> bool:
    return "link" not in reader.site.templates and not any("link" in row.values for row in listing.rows)


class JsonSource(SelectorSource):
    name = "json"

    def fits(self, page: Page) -> bool:
        return is_json(page)

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        site = reader.site
        # A page that has lost its state was redesigned. An API that answers with a page has failed.
        if choice.settings.get("in_state") and not is_json(page):
            return json_state.read_list(page, *selectors_of(site, choice), site.next_selector)
        return read_json(page, *selectors_of(site, choice), site.json_selector, site.next_selector)

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        found = await super().found_in(document, reader, choice)
        if found.listing.rows and not reader.site.item_selector and lacks_addresses(found.listing, reader):
            found.remarks.append(NO_ADDRESSES)
        return found

    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        return next((found.selectors for found in lists_on(page, reader.site.json_selector)), None)

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        from feedspiders.detect.json import find_again

        site = reader.site
        data, base_url = data_to_search(page, site.json_selector)
        found = find_again(data, base_url, reader.known.to_search_for)
        if found is None:
            return None
        # What the user wrote stays wherever it still reads something: another id would make every item new.
        rows = members_of(data, found.selectors["item_selector"])[:20]
        working = {key: path for key, path in site.list_selectors.items() if any(search(path, row) for row in rows)}
        working.pop("item_selector", None)
        selectors = found.selectors | working
        if "link" in site.templates and not site.link_selector:
            selectors.pop("link_selector", None)
        return selectors

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        if self.fits(document.page) or reader.site.json_selector:
            found = await self._list_in(document, reader, Choice(self.name, browser=in_browser))
        else:
            found = await self._list_in_state(document, reader, in_browser)
        if found:
            yield found

    async def _list_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        if reader.known:
            return await self.known_list_in(document, reader, choice)
        selectors = await reader.compute(lambda: self.detect(document.page, reader))
        return await self.found_in(document, reader, replace(choice, selectors=selectors)) if selectors else None

    async def _list_in_state(self, document: Document, reader: UrlReader, in_browser: bool) -> Found | None:
        site, page = reader.site, document.page
        if in_browser and not site.asks_for_browser:
            # The page was rendered for its links. The way back to the state is learned from the list that it shows.
            return await html.SOURCE.list_on(document, reader, in_browser) if site.kind == self.name else None
        state = await reader.compute(lambda: json_state.state_of(page))
        choice = Choice(self.name, browser=in_browser, settings={"in_state": "yes"})
        found = await self._weighed_against_html(document, reader, choice) if state.document else None
        if found is None:
            return Found(Listing(page.url, page.url), problems=list(map(str, state.refusals[:1])))
        found.is_last_resort = NO_ADDRESSES in found.remarks
        # Selectors in the definition may well be written for the page's HTML.
        return found if all(found.listing.matches.get(field) for field in site.field_selectors) else None

    async def _weighed_against_html(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        """The state's list where the HTML has none or only a part of it, or the HTML's list with the state's dates."""
        page, is_named = document.page, reader.site.kind == self.name
        shown = await html.SOURCE.list_on(document, reader, choice.browser)
        if reader.known:
            return None if shown and not is_named else await self._list_in(document, reader, choice)
        if shown and (selectors := await reader.compute(lambda: json_state.whole_list(page, shown.listing, is_named))):
            return await self.found_in(document, reader, replace(choice, selectors=selectors))
        if is_named:
            return await self._list_in(document, reader, choice)
        if await reader.compute(lambda: json_state.may_have_main_list(page)):
            found = await self._list_in(document, reader, choice)
            if found is not None and await reader.compute(partial(json_state.is_main_list, found.listing, page)):
                return found
        if not (shown and shown.choice) or shown.is_last_resort or reader.site.field_selectors:
            return None
        container = await reader.compute(lambda: json_state.container_of_dates(shown.listing, page))
        if container is None:
            return None
        return await html.SOURCE.found_in(
            document, reader, replace(shown.choice, settings={"dates_in_state": container})
        )

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        found = await super().follow(reader, choice)
        if found is None and not choice.settings:
            # Unlike a page, an API seldom gives another kind of thing under the same names.
            as_before = await self.read(reader, choice)
            if as_before.listing.matches.get("title") or _is_empty_today(as_before, reader):
                return as_before
        return found

    async def better_list(self, found: Found, reader: UrlReader) -> Found | None:
        """A list that is still in its place may shrink. Another that holds more of the old items is an archive."""
        better = None if _is_empty_today(found, reader) else await super().better_list(found, reader)
        is_in_place = found.listing.rows and (
            reader.known.are_in(found.listing) or reader.known.resemble(found.listing)
        )
        return None if better and is_in_place and _item_path(better, reader) != _item_path(found, reader) else better

    def why_empty(self, reader: UrlReader) -> str:
        site, document = reader.site, reader.document
        if site.item_selector:
            repair = f"; if the answer changed, run `feedspiders repair {site.name}`" if reader.history.known else ""
            return super().why_empty(reader) + repair
        followed = reader.remembered if reader.remembered and reader.remembered.source == self.name else None
        if _is_empty_today(Found(Listing(reader.url, reader.url), followed, document), reader):
            return f"the list at {reader.url} is empty; set allow_empty if that is normal"
        if reader.known or not (document and self.fits(document.page)):
            return super().why_empty(reader)
        advice = 'set "source" to "json", and item_selector to the JMESPath of the list'
        return f"no list was found in the JSON at {reader.url}; {advice}"


def _item_path(found: Found, reader: UrlReader) -> str:
    assert found.choice
    return selectors_of(reader.site, found.choice)[0].removesuffix("[*]")


def _is_empty_today(found: Found, reader: UrlReader) -> bool:
    """Whether the array is still in its place, with nothing in it."""
    if found.listing.rows or not (found.choice and found.document and is_json(found.document.page)):
        return False
    path = _item_path(found, reader)
    # A projection is empty too when a key in it was renamed.
    return "[" not in path and "*" not in path and search(path, found.document.page.json) == []


SOURCE = JsonSource()
