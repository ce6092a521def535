"""The lists that a site's `source` allows, likeliest first. Each is fetched only when it is asked for."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from feedspiders.crawl.known import has_same_items
from feedspiders.crawl.lists import Found, ListReader
from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.feed import advertised_feeds, is_feed, read_feed
from feedspiders.extract.page import Page
from feedspiders.extract.sitemap import is_sitemap
from feedspiders.fetch.document import Document
from feedspiders.history.model import Entry
from feedspiders.history.notes import Choice

_FEED_PATHS = ("/feed", "/rss")
_SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
_MAX_ADVERTISED_FEEDS, _MAX_NAMED_SITEMAPS = 3, 10


async def candidates(reader: ListReader, stored: Sequence[Entry], with_sitemap: bool) -> AsyncIterator[Found]:
    """With `stored` entries, the page's list is the one that holds them."""
    kind, in_browser = reader.site.kind, reader.site.asks_for_browser
    sought = Choice(kind) if kind == "jsonld" else None
    reads_page = kind in ("auto", "page", "jsonld")
    document = await (reader.render(reader.url, sought) if in_browser and reads_page else _first_document(reader))
    page = document.page if document else Page(reader.url, "")
    if kind in ("auto", "feed") and is_feed(page):
        yield Found(read_feed(page), Choice("feed"), document)
        return
    if kind in ("auto", "sitemap") and is_sitemap(page):
        yield await reader.read_sitemaps([page], ())
        return
    if document and reads_page:
        async for found in _lists_on(reader, document, in_browser, stored):
            yield found
        if not in_browser and (rendered := await reader.try_browser(document, sought)):
            async for found in _lists_on(reader, rendered, True, stored):
                yield found
    if kind in ("auto", "feed"):
        async for found in _feeds(reader, page, _FEED_PATHS):
            yield found
    if kind in ("auto", "sitemap") and with_sitemap and (sitemaps := await _sitemaps(reader, page.url)):
        yield await reader.read_sitemaps(list(sitemaps.values()), tuple(sitemaps), page)


async def _first_document(reader: ListReader) -> Document | None:
    """None for a site without a front page, which may still have a feed or a sitemap."""
    kind = reader.site.kind
    may_be_sitemap = kind == "sitemap" or (kind == "auto" and "sitemap" in reader.url.lower())
    try:
        return await reader.get(reader.url, limit="sitemap_mb" if may_be_sitemap else "page_mb")
    except HttpError as error:
        if kind in ("feed", "sitemap") and error.is_gone and urlsplit(reader.url).path in ("", "/"):
            return None
        raise


async def _lists_on(
    reader: ListReader, document: Document, in_browser: bool, stored: Sequence[Entry]
) -> AsyncIterator[Found]:
    site, json_ld = reader.site, Choice("jsonld", browser=in_browser)
    if site.kind == "jsonld":
        yield reader.found_in(document, json_ld)
        return
    # Selectors in the definition are written for the page's HTML.
    is_free = site.kind == "auto" and not site.field_selectors
    detected = reader.detect(document, in_browser, stored)
    if is_free and "ld+json" in document.page.text:
        found = reader.found_in(document, json_ld)
        complete = sum("title" in row.values and "link" in row.values for row in found.listing.rows)
        # A few featured items in JSON-LD must not stand in for the page's whole list.
        if complete >= max(2, len(detected.listing.rows) * 0.8 if detected else 0):
            yield found
    if detected:
        if is_free and not site.next_selector:
            async for feed in _feeds(reader, document.page, ()):
                if has_same_items(feed.listing, detected.listing):
                    yield feed
        yield detected


async def _feeds(reader: ListReader, page: Page, paths: Iterable[str]) -> AsyncIterator[Found]:
    urls = [*advertised_feeds(page)[:_MAX_ADVERTISED_FEEDS], *(urljoin(page.url, path) for path in paths)]
    for url in dict.fromkeys(urls):
        if document := await _probe(reader, url, "page_mb"):
            yield Found(read_feed(document.page), Choice("feed", (url,)), document)


async def _sitemaps(reader: ListReader, url: str) -> dict[str, Page]:
    named: list[str] = []
    with suppress(CrawlError):
        named = await reader.fetch.sitemaps_of(url)
    for urls in (named[:_MAX_NAMED_SITEMAPS], *([urljoin(url, path)] for path in _SITEMAP_PATHS)):
        probed = {address: await _probe(reader, address, "sitemap_mb") for address in urls}
        if found := {address: one.page for address, one in probed.items() if one and is_sitemap(one.page)}:
            return found
    return {}


async def _probe(reader: ListReader, url: str, limit: str) -> Document | None:
    """A document that may well not exist. Other errors count only where the user asked for this kind of source."""
    try:
        return await reader.get(url, limit=limit)
    except CrawlError as error:
        is_absent = isinstance(error, HttpError) and error.status < 500 and error.status != 429
        if reader.site.kind == "auto" or is_absent:
            return None
        raise
