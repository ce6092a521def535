"""A site's own feed: RSS, Atom or JSON Feed."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin, urlsplit

from feedspiders.extract.feed import advertised_feeds, is_feed, read_feed
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.history.notes import Choice
from feedspiders.markup.links import link_key
from feedspiders.markup.text import clean_text, text_of
from feedspiders.problems import Reason, problem
from feedspiders.sources.base import Declined, Proposal, SiteFileSource, View
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader

_USUAL_PATHS = ("/feed", "/rss")
# Each costs a request. A blog advertises those of the site, of its comments and of the category.
_MAX_ADVERTISED = 3
# The characters of text on a page that only says that it needs scripts.
_SHELL_TEXT = 100
# A feed stands in for a page's list if this share of its first items are on the page.
# A pinned post or an advert may take the place of one or two in ten.
_SAME_ITEMS = 0.8
# It must also have as many items as the page, or this many, which is WordPress's default.
_SHORTEST_FEED = 10


class FeedSource(SiteFileSource):
    name = "feed"
    sought = "feed with items"

    def fits(self, page: Page) -> bool:
        return is_feed(page)

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        return read_feed(page)

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        site, page = reader.site, view.document.page
        if self.fits(page):
            return await self.found_in(view.document, reader, Choice(self.name))
        if site.field_selectors or site.next_selector:
            return Declined("the written selectors are meant for the page's HTML")
        if not (view.shown and (urls := advertised_feeds(page)[:_MAX_ADVERTISED])):
            return Declined("the page advertises none for a list of its own")
        async for feed in self._feeds_at(urls, reader):
            if await reader.compute(partial(_can_stand_in, feed.listing, view.shown.listing, reader)):
                return feed
        return Declined("no advertised feed has the page's items with their dates, descriptions and media")

    async def propose_elsewhere(self, reader: UrlReader, page: Page) -> Proposal:
        advertised = await reader.compute(lambda: advertised_feeds(page))
        usual = [urljoin(page.url, path) for path in _USUAL_PATHS]
        follows_a_feed = reader.known and reader.remembered and reader.remembered.source == self.name
        async for feed in self._feeds_at([*advertised[:_MAX_ADVERTISED], *usual], reader):
            if not feed.listing.rows or (reader.known and not feed.comparison.holds_known):
                continue
            if reader.site.kind != "auto" or follows_a_feed:
                return feed
            if await reader.compute(partial(_belongs_to, page, feed, reader)):
                cause = "{url} shows no list, so the site's feed {feed_url} is followed"
                return replace(feed, remarks=(problem("site-feed", cause, url=page.url, feed_url=feed.listing.url),))
        return Declined("the site has no feed that belongs to this page")

    async def _feeds_at(self, urls: Iterable[str], reader: UrlReader) -> AsyncIterator[Found]:
        for url in dict.fromkeys(urls):
            if document := await self.look_at(url, reader):
                yield await self.found_in(document, reader, Choice(self.name, (url,)))

    def why_empty(self, reader: UrlReader) -> Reason:
        if reader.document and self.fits(reader.document.page):
            advice = "set {key.allow_empty} if that is normal"
            return problem("empty-feed", "the feed {url} has no items", advice, url=reader.url)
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
    return length > 0 and len(shared) >= _SAME_ITEMS * length and length >= min(len(on_page), _SHORTEST_FEED)


def _belongs_to(page: Page, found: Found, reader: UrlReader) -> bool:
    """Whether the feed is this page's. The terms of use may name the site's feed too, and are not about its news."""
    # A list of jobs that is empty today must not give way to a feed that has the old jobs among the news.
    if reader.known and not found.comparison.links_alike:
        return False
    feed, here = found.listing, link_key(page.url).partition("?")[0]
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
