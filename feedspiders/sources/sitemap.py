"""A site's sitemap."""

from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import urljoin

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.extract.sitemap import is_sitemap
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.markup.links import web_url
from feedspiders.sources.published import PublishedSource
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.sitemap_reader import SitemapMemory, SitemapReader

_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
_MAX_NAMED = 10


class SitemapSource(PublishedSource):
    name = "sitemap"
    sought = "sitemap with pages"
    limit = "sitemap_mb"

    def fits(self, page: Page) -> bool:
        return is_sitemap(page)

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        if self.fits(document.page):
            yield await self.read(reader, Choice(self.name))

    async def lists_elsewhere(self, reader: UrlReader, page: Page) -> AsyncIterator[Found]:
        # Reading a sitemap costs many requests, too many to try at each crawl of a site that broke.
        if reader.remembered and reader.remembered.source != self.name:
            return
        named: list[str] = []
        with suppress(CrawlError):
            named = await reader.fetch.sitemaps_of(page.url)
        for urls in (named[:_MAX_NAMED], *([urljoin(page.url, path)] for path in _USUAL_PATHS)):
            documents = {url: await self.look_at(url, reader) for url in urls}
            if sitemaps := tuple(url for url, one in documents.items() if one and self.fits(one.page)):
                found = await self.read(reader, Choice(self.name, sitemaps))
                listing = found.listing
                listing.title, listing.description, listing.language = page.title, page.description, page.language
                listing.image = web_url(page.meta.get("og:image", ""), page.base_url) or ""
                yield found
                return

    async def read(self, reader: UrlReader, choice: Choice, later_url: str | None = None) -> Found:
        pages = [(await reader.get(url, limit=self.limit)).page for url in choice.urls or [reader.url]]
        sitemaps = SitemapReader(reader.fetch, reader.url, reader.memory(SitemapMemory))
        return Found(await sitemaps.read(pages), choice, memory=sitemaps.memory, problems=sitemaps.problems)


SOURCE = SitemapSource()
