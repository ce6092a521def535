"""A list in a JSON answer, or in the state that a page embeds."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from msgspec import structs

from feedspiders.detect.json import find_again, find_shown
from feedspiders.extract.json_list import is_json, members_of, read_json, read_rows
from feedspiders.extract.json_paths import first_key, search
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.text import clean_text, text_of
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.base import Declined, Proposal, View
from feedspiders.sources.by_selectors import SelectorSource, selectors_of
from feedspiders.sources.detection import (
    Selectors,
    data_to_search,
    doubt_in_words,
    json_lists,
    main_list,
    may_have_main_list,
    named,
    state_of,
    weighed,
)
from feedspiders.sources.reader import Found, UrlReader

# So many of a list's titles tell whether the page shows it.
_TITLES_LOOKED_FOR = 40
# Titles that make up this share of a page's text are what the page is about.
# The real pages score the same at half and at twice these two.
_MUCH_OF_THE_TEXT = 0.1
# So many rows tell whether a written path still reads something, though some rows lack its key.
_ROWS_TRIED = 20

_NO_ADDRESSES = problem(
    "no-addresses",
    "the items hold no address, so they link to their page",
    'to build one, set {key.templates!r} to {{"link": "/items/{{id}}"}} or the like,'
    ' and {key.fields!r} to {{"id": "id"}}',
)


def remarks_on_addresses(listing: Listing, site: Site) -> tuple[Reason, ...]:
    """One remark if the rows of a detected list have no links, and else none."""
    has_links = "link" in site.templates or any("link" in row.values for row in listing.rows)
    return () if has_links or site.item_selector or not listing.rows else (_NO_ADDRESSES,)


def _read_state_list(
    page: Page, item_selector: str, selectors: Mapping[str, str], next_selector: str | None = None
) -> Listing:
    """Has no rows where the page has lost its state. Raises CrawlError where the state cannot be read."""
    state = state_of(page, None if next_selector else first_key(item_selector))
    if state.refusals and not state.document:
        raise state.refusals[0]
    return read_rows(page, state.document, item_selector, selectors, next_selector)


class JsonSource(SelectorSource):
    name = "json"

    def fits(self, page: Page) -> bool:
        return is_json(page)

    def is_api(self, choice: Choice) -> bool:
        return not choice.settings

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        site = reader.site
        # A page that has lost its state was redesigned. An API that answers with a page has failed.
        if choice.settings.get("in_state") and not is_json(page):
            return _read_state_list(page, *selectors_of(site, choice), site.next_selector)
        return read_json(page, *selectors_of(site, choice), site.json_selector, site.next_selector)

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        listing = self.parse(document.page, reader, choice)
        comparison = reader.known.compare(listing, selectors_of(reader.site, choice)[0])
        remarks = remarks_on_addresses(listing, reader.site)
        return Found(listing, choice, document, comparison=comparison, remarks=remarks)

    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        return next((found.selectors for found in json_lists(page, reader.site.json_selector)), None)

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        site = reader.site
        data, base_url = data_to_search(page, site.json_selector)
        found = find_again(data, base_url, reader.known.to_search_for)
        if found is None:
            return None
        # What the user wrote stays wherever it still reads something: another id would make every item new.
        rows = members_of(data, found.selectors["item_selector"])[:_ROWS_TRIED]
        working = {key: path for key, path in site.list_selectors.items() if any(search(path, row) for row in rows)}
        working.pop("item_selector", None)
        selectors = found.selectors | working
        if "link" in site.templates and not site.link_selector:
            selectors.pop("link_selector", None)
        return selectors

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        site, page = reader.site, view.document.page
        if self.fits(page) or site.json_selector:
            found = await self._list_in(view.document, reader, Choice(self.name, browser=view.in_browser))
            return found or Declined("the JSON has no such list")
        if view.in_browser and not site.asks_for_browser:
            return Declined("the page was rendered for its links, and the way to its state is learned from them")
        state = await reader.compute(lambda: state_of(page))
        found = await self._list_in_state(reader, view) if state.document else None
        if found is None:
            why = "the page's state has no better list than its HTML" if state.document else "the page embeds no state"
            return Declined(why, tuple(refusal.problem for refusal in state.refusals[:1]))
        if not all(found.listing.matches.get(field) for field in site.field_selectors):
            return Declined("the written selectors are meant for the page's HTML")
        return replace(found, is_last_resort=bool(remarks_on_addresses(found.listing, site)))

    async def _list_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        if reader.known:
            return await self.known_list_in(document, reader, choice)
        lists = await reader.compute(lambda: json_lists(document.page, reader.site.json_selector, 2))
        if not lists:
            return None
        reader.explain(f"the likeliest list in the JSON has {named(lists[0])}{weighed(lists[0])}")
        found = await self.found_in(document, reader, structs.replace(choice, selectors=lists[0].selectors))
        if lists[0].doubt == "titles" and reader.site.title_selector:
            return found
        return replace(found, doubt=doubt_in_words(lists, reader.url, reader.site.name))

    async def _list_in_state(self, reader: UrlReader, view: View) -> Found | None:
        """The state's list, where the HTML has none or only a part of it."""
        document, page, shown = view.document, view.document.page, view.shown
        choice = Choice(self.name, browser=view.in_browser, settings={"in_state": "yes"})
        is_asked_for = reader.site.kind == self.name
        if reader.known:
            return None if shown and not is_asked_for else await self._list_in(document, reader, choice)
        if shown and (selectors := await reader.compute(lambda: _longer_list(page, shown.listing, is_asked_for))):
            found = await self.found_in(document, reader, structs.replace(choice, selectors=selectors))
            return replace(found, doubt=shown.doubt)
        if is_asked_for:
            return await self._list_in(document, reader, choice)
        if not await reader.compute(lambda: may_have_main_list(page)):
            return None
        own = await self._list_in(document, reader, choice)
        is_main = own is not None and await reader.compute(partial(_is_main_list, own.listing, page))
        return own if is_main else None

    def why_empty(self, reader: UrlReader) -> Reason:
        page = reader.document.page if reader.document else None
        if reader.site.item_selector or not (page and self.fits(page)):
            return super().why_empty(reader)
        followed = reader.remembered if reader.remembered and reader.remembered.source == self.name else None
        path = selectors_of(reader.site, followed)[0].removesuffix("[*]") if followed else ""
        # A projection is empty too when a key in it was renamed.
        if path and "[" not in path and "*" not in path and search(path, page.json) == []:
            advice = "set {key.allow_empty} if that is normal"
            return problem("empty-list", "the list at {url} is empty", advice, url=reader.url)
        if reader.known:
            return super().why_empty(reader)
        advice = 'set {key.source!r} to "json", and {key.item_selector} to the JMESPath of the list'
        return problem("no-json-list", "no list was found in the JSON at {url}", advice, url=reader.url)


def _longer_list(page: Page, shown: Listing, even_if_no_longer: bool) -> Selectors | None:
    """The state's list of which the HTML shows the beginning. New items may come behind its "Show more"."""
    document = state_of(page).document
    found = find_shown(document, shown, shown.base_url, with_more=True)
    if found is None or even_if_no_longer:
        return found.selectors if found else None
    titles = _titles(
        read_rows(page, document, found.selectors["item_selector"], {"title": found.selectors["title_selector"]})
    )
    more = list(dict.fromkeys(titles))[len(shown.rows) :]
    # Rows that stand elsewhere on the page belong to another of its parts.
    return found.selectors if more and not _are_mostly_visible(more, page) else None


def _is_main_list(listing: Listing, page: Page) -> bool:
    """Whether a list in the state is what the page is about, rather than the short one in its HTML.

    Without this, one real page that has no list would give one.
    """
    in_html, titles = main_list(page), _titles(listing)
    if not _are_mostly_visible(titles, page):
        return not in_html or in_html.is_minor or 2 * in_html.count < len(titles)
    # The HTML's detection has seen these items and passed them over, which is right unless they are much of the page.
    return not in_html and sum(map(len, titles)) >= _MUCH_OF_THE_TEXT * len(clean_text(text_of(page.root)))


def _titles(listing: Listing) -> list[str]:
    return [clean_text(row.values["title"][0]) for row in listing.rows if "title" in row.values]


def _are_mostly_visible(titles: list[str], page: Page) -> bool:
    text, sought = clean_text(text_of(page.root)), titles[:_TITLES_LOOKED_FOR]
    return 2 * sum(title in text for title in sought) >= max(len(sought), 1)
