"""A site's own feed: RSS, Atom or JSON Feed."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from functools import partial
from urllib.parse import urljoin, urlsplit

from feedspiders.errors import CrawlError
from feedspiders.extract.feed import advertised_feeds, is_feed, read_feed
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.links import link_key
from feedspiders.markup.text import clean_text, text_of
from feedspiders.sources import html
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.published import PublishedSource
from feedspiders.sources.reader import Found, UrlReader

_USUAL_PATHS = ("/feed", "/rss")
_MAX_ADVERTISED = 3
_WEEK = 7 * 86400
_TOP = 3
# The characters of text on a page that only says that it needs scripts.
_SHELL_TEXT = 100
_SAME_ITEMS = 0.8


class FeedSource(PublishedSource):
    name = "feed"
    sought = "feed with items"

    def fits(self, page: Page) -> bool:
        return is_feed(page)

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        return read_feed(page)

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        site, page = reader.site, document.page
        if self.fits(page):
            yield await self.found_in(document, reader, Choice(self.name))
        # Selectors in the definition are written for the page's HTML.
        elif site.kind == "auto" and not site.field_selectors and not site.next_selector:
            urls = advertised_feeds(page)[:_MAX_ADVERTISED]
            if urls and (shown := await html.SOURCE.list_on(document, reader)):
                async for feed in self._feeds_at(urls, reader):
                    if await reader.compute(partial(_can_stand_in, feed.listing, shown.listing, reader)):
                        yield feed

    async def lists_elsewhere(self, reader: UrlReader, page: Page) -> AsyncIterator[Found]:
        advertised = await reader.compute(lambda: advertised_feeds(page))
        usual = [urljoin(page.url, path) for path in _USUAL_PATHS]
        follows_a_feed = reader.known and reader.remembered and reader.remembered.source == self.name
        async for feed in self._feeds_at([*advertised[:_MAX_ADVERTISED], *usual], reader):
            if reader.site.kind != "auto" or follows_a_feed:
                yield feed
            elif await reader.compute(partial(_belongs_to, page, feed.listing, reader)):
                feed.remarks.append(f"{page.url} shows no list, so the site's feed {feed.listing.url} is followed")
                yield feed

    async def _feeds_at(self, urls: Iterable[str], reader: UrlReader) -> AsyncIterator[Found]:
        for url in dict.fromkeys(urls):
            if document := await self.look_at(url, reader):
                yield await self.found_in(document, reader, Choice(self.name, (url,)))

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        if _is_in_doubt(reader, choice):
            with suppress(CrawlError):
                shown = await html.SOURCE.list_on(await reader.get(reader.url), reader)
                feed = await self.found_in(await reader.get(choice.urls[0]), reader, choice)
                # The page has gone on, and the site has left its feed behind.
                if shown and not set(_links(shown.listing, reader)[:_TOP]) <= set(_links(feed.listing, reader)):
                    return shown
        return await super().follow(reader, choice)

    def why_empty(self, reader: UrlReader) -> str:
        if reader.document and self.fits(reader.document.page):
            return f"the feed {reader.url} has no items; set allow_empty if that is normal"
        return super().why_empty(reader)


def _links(listing: Listing, reader: UrlReader) -> list[str]:
    return [link_key(link) for _, link in titles_and_links(listing, reader.site)]


def _can_stand_in(feed: Listing, page: Listing, reader: UrlReader) -> bool:
    """A feed may be longer or shorter than the page. One for the whole site has other items in between."""

    def has(listing: Listing, *fields: str) -> bool:
        return sum(not row.values.keys().isdisjoint(fields) for row in listing.rows) * 2 >= len(listing.rows)

    if any(
        has(page, *fields) and not has(feed, *fields)
        for fields in (["date"], ["description", "content"], ["enclosure"])
    ):
        return False
    in_feed, on_page = _links(feed, reader), _links(page, reader)
    length = min(len(in_feed), len(on_page))
    shared = set(in_feed[:length]) & set(on_page)
    return length > 0 and len(shared) >= _SAME_ITEMS * length and length >= min(len(on_page), 10)


def _belongs_to(page: Page, feed: Listing, reader: UrlReader) -> bool:
    """Every page of a site may name its feed, but who follows the terms of use does not want the site's news."""
    # A list of jobs that is empty today must not give way to a feed that has the old jobs among the news.
    if reader.known and not reader.known.resemble(feed):
        return False
    here = link_key(page.url).partition("?")[0]
    if "/" not in here or link_key(feed.home_url) == link_key(page.url):
        return not _is_of_comments(feed)
    links = _links(feed, reader)
    if 2 * sum(link.startswith(here + "/") for link in links) > len(links):
        return True
    if link_key(feed.url).startswith(here + "/"):
        return not _is_of_comments(feed)
    # What the page would show is unknown, so the feed is the best guess.
    return page.has_scripts and len(clean_text(text_of(page.root))) < _SHELL_TEXT


def _is_of_comments(feed: Listing) -> bool:
    anchors = (urlsplit(link).fragment for row in feed.rows for link in row.values.get("link", ()))
    return 2 * sum(anchor.startswith("comment") for anchor in anchors) > len(feed.rows)


def _is_in_doubt(reader: UrlReader, choice: Choice) -> bool:
    """True once a week while a feed that was chosen in place of the page brings nothing new."""
    record, now = reader.history.record, reader.now
    if reader.site.kind != "auto" or not choice.urls or not record.last_new:
        return False
    return (now - record.last_new) // _WEEK > ((record.last_attempt or now) - record.last_new) // _WEEK


SOURCE = FeedSource()
