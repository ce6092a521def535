"""What feeds and sitemaps share: a site publishes them for programs, often at an address of their own."""

from typing import ClassVar
from urllib.parse import urlsplit

from feedspiders.errors import CrawlError, HttpError
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources.base import Source
from feedspiders.sources.reader import Found, UrlReader


class PublishedSource(Source):
    reads_html = False
    # The name of the limit on a file's size.
    limit: ClassVar[str] = "page_mb"

    async def first_document(self, reader: UrlReader) -> Document | None:
        try:
            return await reader.get(reader.url, limit=self.limit)
        except HttpError as error:
            # A site without a front page may still have a feed or a sitemap.
            if error.is_gone and urlsplit(reader.url).path in ("", "/"):
                return None
            raise

    async def look_at(self, url: str, reader: UrlReader) -> Document | None:
        """A document that may well not exist. Other errors count only where the user asked for this source."""
        try:
            return await reader.get(url, limit=self.limit)
        except CrawlError as error:
            is_absent = isinstance(error, HttpError) and error.status < 500 and error.status != 429
            if reader.site.kind == "auto" or is_absent:
                return None
            raise

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        try:
            return await super().follow(reader, choice)
        except HttpError as error:
            if choice.urls and error.is_gone:
                return None
            raise
