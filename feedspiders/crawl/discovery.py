"""Finding the list behind one of a site's URLs: where it was last time, else where it is likeliest."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from feedspiders.crawl.known import (
    find_stored_list,
    has_same_items,
    holds_stored_items,
    recent_entries,
    resembles_stored_items,
)
from feedspiders.crawl.sitemaps import SitemapReader
from feedspiders.crawl.sources import Extract, read_page
from feedspiders.errors import CrawlError, HttpError, LimitError
from feedspiders.extract.feed import advertised_feeds, is_feed, read_feed
from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.sitemap import is_sitemap
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Choice, History, SitemapNotes, Snapshot

_FEED_PATHS = ("/feed", "/rss")
_SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
_MAX_ADVERTISED = 3
_GONE = (404, 410)


class NotModified(Exception):
    """The page is the one that the snapshot was taken of."""


@dataclass(slots=True)
class Found:
    listing: Listing
    choice: Choice | None = None
    # None where the list is made of many documents, as a sitemap's is.
    document: Document | None = None
    sitemap: SitemapNotes | None = None


class Discovery:
    def __init__(
        self, url: str, history: History, fetch: Fetcher, extract: Extract | None, problems: list[str]
    ) -> None:
        self._url, self._history, self._fetch, self._extract, self._problems = url, history, fetch, extract, problems
        self._site = site = fetch.site
        is_same_list = history.notes.list_digest == site.list_digest
        self._remembered = history.notes.choices.get(url) if is_same_list else None
        self._is_written = site.kind in ("spider", "json") or (site.kind == "page" and bool(site.item_selector))
        asks_for_browser = site.dynamic == "auto" and bool(site.wait_for or site.click or site.scroll)
        self._in_browser = site.dynamic is True or asks_for_browser
        self._documents: dict[tuple[str, bool], Document] = {}
        self._browser_error: CrawlError | None = None

    async def find(self, since: Snapshot | None) -> Found:
        """The list, which has no rows if none was found. Raises NotModified if the page still fits `since`."""
        choice = self._remembered or (Choice(self._site.kind, browser=self._in_browser) if self._is_written else None)
        found = None
        if choice:
            try:
                found = await self._read(choice, since)
            except HttpError as error:
                if not choice.urls or error.status not in _GONE:
                    raise
            if found and found.listing.rows and (verified := self._verified(found)):
                return verified
        if self._is_written and found and choice:
            in_browser = Choice(choice.source, browser=True)
            if not choice.browser and (document := await self._try_browser(found.document, in_browser)):
                rendered = self._found_in(document, in_browser)
                if rendered.listing.rows:
                    return rendered
            return self._nothing(found)
        stored = recent_entries(self._history) if choice else []
        async for candidate in self._candidates():
            if candidate.listing.rows and (not stored or holds_stored_items(candidate.listing, stored)):
                return candidate
        return self._nothing(Found(Listing(self._url, self._url), choice))

    def _nothing(self, found: Found) -> Found:
        if self._browser_error:
            self._problems.append(f"the browser was tried too, but {self._browser_error}")
        return found

    async def read_next(self, url: str, choice: Choice) -> Found:
        return await self._read(choice, None, url)

    def last_page(self) -> Page | None:
        """The site's own page as it was last seen, in the browser if that was used."""
        document = self._documents.get((self._url, True)) or self._documents.get((self._url, False))
        return document.page if document and not document.not_modified else None

    async def _read(self, choice: Choice, since: Snapshot | None, url: str | None = None) -> Found:
        if choice.source == "sitemap":
            pages = [(await self._get(address, limit="sitemap_mb")).page for address in choice.urls or [self._url]]
            return await self._from_sitemaps(pages, choice.urls)
        url = url or next(iter(choice.urls), self._url)
        document = await self._render(url, choice) if choice.browser else await self._get(url, since)
        if since and (document.not_modified or document.digest == since.digest):
            raise NotModified(document)
        return self._found_in(document, choice)

    def _found_in(self, document: Document, choice: Choice) -> Found:
        return Found(read_page(document.page, self._site, choice, self._extract), choice, document)

    def _verified(self, found: Found) -> Found | None:
        """After a redesign, detected selectors may still match, but something else."""
        if found.choice and found.choice.selectors and found.document:
            stored = recent_entries(self._history)
            is_rotten = any(found.listing.matches.get(field) == 0 for field in self._history.notes.fields)
            is_known = not stored or holds_stored_items(found.listing, stored)
            if stored and (is_rotten or not is_known):
                # A busy list may turn over completely between two crawls, but its links still look the same.
                may_stand = is_known or resembles_stored_items(found.listing, stored)
                return self._detected(found.document, found.choice.browser) or (found if may_stand else None)
        return found

    async def _get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        if (url, False) not in self._documents:
            self._documents[url, False] = await self._fetch.get(url, since, limit)
        return self._documents[url, False]

    async def _render(self, url: str, choice: Choice | None) -> Document:
        def count_items(address: str, html: str) -> int:
            from feedspiders.extract.detect import detect_lists

            page = Page(address, html, remove=self._site.remove_selector, limits=self._fetch.limits)
            try:
                if choice:
                    return len(read_page(page, self._site, choice, self._extract).rows)
                return sum(candidate.count for candidate in detect_lists(page, 1))
            except CrawlError as error:
                # A page that is half built may trip a spider. One past a limit will not get better.
                return isinstance(error, LimitError)

        if (url, True) not in self._documents:
            self._documents[url, True] = await self._fetch.render(url, count_items)
        return self._documents[url, True]

    async def _try_browser(self, plain: Document | None, choice: Choice | None) -> Document | None:
        """The page in the browser, if `dynamic` leaves that open and the plain page has scripts."""
        if self._site.dynamic != "auto" or plain is None or not plain.page.has_scripts:
            return None
        try:
            return await self._render(self._url, choice)
        except CrawlError as error:
            self._browser_error = error
            return None

    async def _candidates(self) -> AsyncIterator[Found]:
        """The lists that the site's `source` allows, likeliest first. Each is fetched only when it is asked for."""
        kind = self._site.kind
        sought = Choice(kind) if kind == "jsonld" else None
        try:
            if self._in_browser and kind in ("auto", "page", "jsonld"):
                document = await self._render(self._url, sought)
            else:
                document = await self._get(self._url, limit="sitemap_mb" if self._looks_like_sitemap() else "page_mb")
        except HttpError as error:
            if kind not in ("feed", "sitemap") or error.status not in _GONE or self._url.count("/") > 3:
                raise
            document = None
        page = document.page if document else Page(self._url, "")
        if kind in ("auto", "feed") and is_feed(page):
            yield Found(read_feed(page), Choice("feed"), document)
            return
        if kind in ("auto", "sitemap") and is_sitemap(page):
            yield await self._from_sitemaps([page], ())
            return
        if document and kind in ("auto", "page", "jsonld"):
            async for found in self._lists_on(document, self._in_browser):
                yield found
            if not self._in_browser and (rendered := await self._try_browser(document, sought)):
                async for found in self._lists_on(rendered, in_browser=True):
                    yield found
        if kind in ("auto", "feed"):
            usual = [urljoin(page.url, path) for path in _FEED_PATHS]
            async for found in self._feeds([*advertised_feeds(page)[:_MAX_ADVERTISED], *usual]):
                yield found
        # Reading a sitemap costs many requests, too many to try at each crawl of a site that broke.
        was_elsewhere = self._remembered and self._remembered.source != "sitemap"
        if kind in ("auto", "sitemap") and not was_elsewhere and (sitemaps := await self._sitemaps(page.url)):
            yield await self._from_sitemaps(list(sitemaps.values()), tuple(sitemaps), page)

    def _looks_like_sitemap(self) -> bool:
        return self._site.kind == "sitemap" or (self._site.kind == "auto" and "sitemap" in self._url.lower())

    async def _lists_on(self, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        site, page = self._site, document.page
        # Selectors in the definition are written for the page's HTML.
        is_free = site.kind == "auto" and not site.field_selectors
        detected = self._detected(document, in_browser) if site.kind != "jsonld" else None
        if site.kind == "jsonld" or (is_free and "ld+json" in page.text):
            choice = Choice("jsonld", browser=in_browser)
            listing = read_page(page, site, choice)
            titled = sum("title" in row.values and "link" in row.values for row in listing.rows)
            # A few featured items in JSON-LD must not stand in for the page's whole list.
            if site.kind == "jsonld" or titled >= max(2, len(detected.listing.rows) * 0.8 if detected else 0):
                yield Found(listing, choice, document)
        if detected:
            if is_free and not site.next_selector:
                async for feed in self._feeds(advertised_feeds(page)[:_MAX_ADVERTISED]):
                    if has_same_items(feed.listing, detected.listing):
                        yield feed
            yield detected

    def _detected(self, document: Document, in_browser: bool) -> Found | None:
        """The page's main list or, once one was chosen, the list that holds its items."""
        from feedspiders.extract.detect import detect_lists

        stored = recent_entries(self._history) if self._remembered else []
        page = document.page
        candidate = find_stored_list(page, stored) if stored else next(iter(detect_lists(page, 1)), None)
        if candidate is None:
            return None
        return self._found_in(document, Choice("page", selectors=candidate.selectors, browser=in_browser))

    async def _feeds(self, urls: Iterable[str]) -> AsyncIterator[Found]:
        for url in dict.fromkeys(urls):
            if document := await self._probe(url, "page_mb"):
                yield Found(read_feed(document.page), Choice("feed", (url,)), document)

    async def _sitemaps(self, url: str) -> dict[str, Page]:
        named: list[str] = []
        with suppress(CrawlError):
            named = await self._fetch.sitemaps_of(url)
        for urls in (named[:10], *([urljoin(url, path)] for path in _SITEMAP_PATHS)):
            probed = {address: await self._probe(address, "sitemap_mb") for address in urls}
            if found := {address: one.page for address, one in probed.items() if one and is_sitemap(one.page)}:
                return found
        return {}

    async def _probe(self, url: str, limit: str) -> Document | None:
        """A document that may well not exist."""
        try:
            return await self._get(url, limit=limit)
        except CrawlError as error:
            is_absent = isinstance(error, HttpError) and error.status < 500 and error.status != 429
            if self._site.kind == "auto" or is_absent:
                return None
            raise

    async def _from_sitemaps(self, pages: list[Page], urls: tuple[str, ...], home: Page | None = None) -> Found:
        before = self._history.notes.sitemaps.get(self._url)
        reader = SitemapReader(self._fetch, self._url, before, self._problems)
        listing = await reader.read(pages)
        if home:
            about = describe(home)
            listing.title, listing.description, listing.language = about.title, about.description, about.language
        return Found(listing, Choice("sitemap", urls), None, reader.notes)
