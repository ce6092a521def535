"""Fetching and reading one kind of list. Whatever is fetched is kept, since several kinds may be tried on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from feedspiders.crawl.known import find_stored_list
from feedspiders.crawl.sitemaps import SitemapReader
from feedspiders.crawl.snapshots import NotModified
from feedspiders.crawl.sources import Extract, read_page
from feedspiders.errors import CrawlError, LimitError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Choice, SitemapNotes, Snapshot

if TYPE_CHECKING:
    from feedspiders.detect import Candidate


@dataclass(slots=True)
class Found:
    listing: Listing
    choice: Choice | None = None
    # None where the list is made of many documents, as a sitemap's is.
    document: Document | None = None
    sitemap: SitemapNotes | None = None


class ListReader:
    """For one of a site's URLs."""

    def __init__(
        self, url: str, history: History, fetch: Fetcher, extract: Extract | None, problems: list[str]
    ) -> None:
        self.url, self.history, self.fetch, self.site = url, history, fetch, fetch.site
        # Why the browser gave nothing, where it was only worth a try.
        self.browser_error: CrawlError | None = None
        self._extract, self._problems = extract, problems
        self._documents: dict[tuple[str, bool], Document] = {}

    @property
    def page(self) -> Page | None:
        """The URL's own page as it was last seen, in the browser if that was used."""
        document = self._documents.get((self.url, True)) or self._documents.get((self.url, False))
        return document.page if document and not document.not_modified else None

    async def read(self, choice: Choice, since: Snapshot | None = None, url: str | None = None) -> Found:
        """`url` is that of a later page. Raises NotModified if the page still fits `since`."""
        if choice.source == "sitemap":
            pages = [(await self.get(address, limit="sitemap_mb")).page for address in choice.urls or [self.url]]
            return await self.read_sitemaps(pages, choice.urls)
        url = url or next(iter(choice.urls), self.url)
        document = await self.render(url, choice) if choice.browser else await self.get(url, since)
        if since and (document.not_modified or document.digest == since.digest):
            raise NotModified(document)
        return self.found_in(document, choice)

    def found_in(self, document: Document, choice: Choice) -> Found:
        return Found(read_page(document.page, self.site, choice, self._extract), choice, document)

    def detect(self, document: Document, in_browser: bool, stored: Sequence[Entry]) -> Found | None:
        """The list that holds the stored items or, without any, the page's main list."""
        candidate = find_stored_list(document.page, stored) if stored else _main_list(document.page)
        if candidate is None:
            return None
        return self.found_in(document, Choice("page", selectors=candidate.selectors, browser=in_browser))

    async def read_sitemaps(self, pages: list[Page], urls: tuple[str, ...], home: Page | None = None) -> Found:
        reader = SitemapReader(self.fetch, self.url, self.history.notes.sitemaps.get(self.url), self._problems)
        listing = await reader.read(pages)
        if home:
            listing.title, listing.description, listing.language = home.title, home.description, home.language
        return Found(listing, Choice("sitemap", urls), None, reader.notes)

    async def get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        if (url, False) not in self._documents:
            self._documents[url, False] = await self.fetch.get(url, since, limit)
        return self._documents[url, False]

    async def render(self, url: str, choice: Choice | None) -> Document:
        """Without a choice, the browser waits for any list."""

        def count_items(address: str, html: str) -> int:
            page = Page(address, html, remove=self.site.remove_selector, limits=self.fetch.limits)
            try:
                if choice:
                    # A "Loading" placeholder has the items' markup, but no link.
                    listing = read_page(page, self.site, choice, self._extract)
                    return listing.matches.get("link", len(listing.rows))
                return found.count if (found := _main_list(page)) else 0
            except CrawlError as error:
                # A page that is half built may trip a spider. One past a limit will not get better.
                return isinstance(error, LimitError)

        if (url, True) not in self._documents:
            self._documents[url, True] = await self.fetch.render(url, count_items)
        return self._documents[url, True]

    async def try_browser(self, plain: Document | None, choice: Choice | None) -> Document | None:
        """The page in the browser, if `dynamic` leaves that open and the plain page has scripts."""
        if self.site.dynamic != "auto" or plain is None or not plain.page.has_scripts:
            return None
        try:
            return await self.render(self.url, choice)
        except CrawlError as error:
            self.browser_error = error
            return None


def _main_list(page: Page) -> "Candidate | None":
    most = page.limits.items
    if page.root.xpath("count(//a) > $most and //*[count(*[descendant-or-self::a]) > $most]", most=most):
        raise page.limits.exceeded("items", f"a list on {page.url}")
    # Most crawls detect nothing, so they are spared the import.
    from feedspiders.detect import detect_lists

    return next(iter(detect_lists(page, 1)), None)
