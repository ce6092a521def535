"""A list in a page's HTML, by written or detected selectors."""

from dataclasses import replace

from msgspec import structs

from feedspiders.detect import detect_lists, find_again
from feedspiders.detect.json import dates_of
from feedspiders.extract.feed import is_feed
from feedspiders.extract.html_list import read_list
from feedspiders.extract.known_rows import read_unknown_rows
from feedspiders.extract.page import Page
from feedspiders.extract.pager import with_next_page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.text import digest
from feedspiders.markup.vocabulary import wording
from feedspiders.problems import Reason, problem
from feedspiders.sources import placement
from feedspiders.sources.base import Declined, Proposal, View
from feedspiders.sources.by_selectors import SelectorSource, selectors_of
from feedspiders.sources.detection import Selectors, doubt_in_words, main_list, named, state_of, weighed
from feedspiders.sources.reader import Found, UrlReader


class HtmlSource(SelectorSource):
    name = "page"

    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        return found.selectors if (found := main_list(page)) and not found.is_minor else None

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        return found.selectors if (found := find_again(page, reader.known.to_search_for)) else None

    async def list_on(self, document: Document, reader: UrlReader, in_browser: bool = False) -> Found | None:
        """The list that goes on from the known items or, without any, the page's main list."""
        choice = Choice(self.name, browser=in_browser)
        if reader.known:
            return await self.known_list_in(document, reader, choice)
        return await reader.compute(lambda: self._main_list_on(document, reader, choice))

    def _main_list_on(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        site, page = reader.site, document.page
        if (main := main_list(page)) is None:
            return None
        reader.explain(f"the likeliest list in the HTML has {named(main)}, at {main.confidence:.0%}{weighed(main)}")
        # A box of related links is taken only where the definition asks for a list in the page's HTML.
        if main.is_minor and site.kind != self.name and not site.field_selectors:
            return None
        found = self.examine(
            document, reader, structs.replace(choice, selectors=main.selectors, is_thread=main.is_thread)
        )
        is_in_doubt = main.doubt == "list" or (main.doubt == "titles" and not site.title_selector)
        doubt = doubt_in_words(detect_lists(page, 2), reader.url, site.name) if is_in_doubt else ""
        return replace(found, is_last_resort=main.is_minor, doubt=doubt)

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        if (shown := view.shown) is None:
            return Declined("no list holds the known items" if reader.known else "the HTML has no list of its own")
        if reader.known or reader.site.kind != "auto" or reader.site.field_selectors or shown.listing.is_dated:
            return shown
        return await reader.compute(lambda: self._with_dates_in_state(shown, reader))

    def _with_dates_in_state(self, shown: Found, reader: UrlReader) -> Found:
        assert shown.document and shown.choice
        for container, value in state_of(shown.document.page).document.items():
            if 2 * len(dates_of(value, shown.listing)) > len(shown.listing.rows):
                choice = structs.replace(shown.choice, settings={"dates_in_state": container})
                return replace(self.examine(shown.document, reader, choice), doubt=shown.doubt)
        return shown

    async def propose_late(self, reader: UrlReader, plain: Page, rendered: Document) -> Proposal:
        """A list that only the browser brought, where the teasers of the plain page would still rank above it."""
        if selectors := await reader.compute(lambda: _late_selectors(plain, rendered.page)):
            return await self.found_in(rendered, reader, Choice(self.name, selectors=selectors, browser=True))
        return Declined("none loads beside a box of teasers")

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        found = await super().follow(reader, choice)
        if found and found.document and found.listing.rows and is_feed(found.document.page):
            cause, advice = "{url} is a feed, which selectors misread", 'set {key.source!r} to "feed"'
            return replace(found, problems=(*found.problems, problem("is-feed", cause, advice, url=reader.url)))
        return found

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        found = super().examine(document, reader, choice)
        if not found.listing.rows or choice.stood_alone == found.comparison.stands_alone:
            return found
        return replace(found, choice=structs.replace(choice, stood_alone=found.comparison.stands_alone))

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        container = choice.settings.get("dates_in_state")
        selectors = selectors_of(reader.site, choice)
        # A date from the page's state is in no digest.
        listing = read_list(page, *selectors) if container else read_unknown_rows(page, *selectors, reader.stored_row)
        listing.rows = [row for row in listing.rows if row.stored or not _is_placeholder(row.values)]
        listing = with_next_page(listing, page, reader.site.next_selector)
        if container:
            # The rows are lined up anew each time, so it does not matter where in its container the state keeps them.
            for at, date in dates_of(state_of(page, container).document.get(container), listing).items():
                listing.rows[at].values.setdefault("date", [date])
        else:
            listing.digest = _digest_of(listing)
        return listing

    def why_empty(self, reader: UrlReader) -> Reason:
        url, page = reader.url, reader.document.page if reader.document else None
        if page and not page.root_name and page.text.lstrip().startswith(("{", "[")):
            advice = 'set {key.source!r} to "json", and {key.item_selector} to the JMESPath of its list'
            return problem("is-json", "{url} is JSON", advice, url=url)
        if reader.site.kind == "auto" and not reader.known:
            advice = "check the address, or set {key.item_selector} if it has one"
            return problem("no-list", "no list was found at {url}", advice, url=url)
        return super().why_empty(reader)


def _digest_of(listing: Listing) -> str:
    """Of the rows, what the page says of itself, and what the verdict asks of the rows' surroundings."""
    if not listing.rows:
        return ""
    about = (listing.title, listing.description, listing.language, listing.image, listing.next_url)
    surroundings = (placement.is_aside(listing), list(placement.left_out(listing)))
    return digest([row.digest for row in listing.rows], about, surroundings)


def _is_placeholder(values: dict[str, list[str]]) -> bool:
    """What stands in an item's place until a script has loaded it: it leads nowhere, and says "Loading" or nothing."""
    link = values.get("link", [""])[0]
    if len(link) > 1 and not link.startswith("javascript:"):
        return False
    title = values.get("title", [""])[0].strip(" \n\t\xa0\u200c.…")
    return bool(wording("loading").fullmatch(title)) if title else values.keys() <= {"title", "link"}


def _late_selectors(plain: Page, rendered: Page) -> Selectors | None:
    box, main = main_list(plain), main_list(rendered)
    # A box that stays minor stands beside an article, where what loads late is comments or adverts.
    if not (box and main) or main.is_minor or main.sample != box.sample:
        return None
    before = {found.sample for found in detect_lists(plain)}
    return next((found.selectors for found in detect_lists(rendered) if found.sample not in before), None)
