"""What a visit has read: each page of the list behind each of the site's URLs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from feedspiders.crawl.drafts import Draft
from feedspiders.extract.rows import Row
from feedspiders.fetch.document import Document
from feedspiders.history.model import History
from feedspiders.history.notes import Bookmark
from feedspiders.markup.text import digest
from feedspiders.problems import Reason
from feedspiders.site import Site
from feedspiders.sources.base import Source
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.threads import cached_property


@dataclass(frozen=True, slots=True)
class ListPage:
    """One page that was read."""

    found: Found
    drafts: list[Draft]
    # What its entries record as their page.
    name: str


@dataclass(frozen=True, slots=True)
class UrlReading:
    """What was read behind one of the site's URLs."""

    reader: UrlReader
    source: Source | None
    first: Found
    pages: list[ListPage] = field(default_factory=list)
    bookmark: Bookmark | None = None
    # What kept pages from being read. Their items were not seen to leave.
    failures: tuple[Reason, ...] = ()
    # Says that items may have come and gone unseen.
    gap: Reason = ""
    # A later page that held items has none. The list may be shorter, or a wall of an unknown kind may hide the rest.
    has_blank_page: bool = False


@dataclass(frozen=True)
class Reading:
    """What was read behind all of them."""

    site: Site
    history: History
    now: float
    urls: Sequence[UrlReading] = ()
    # Why the other URLs could not be read.
    errors: Sequence[Reason] = ()

    @cached_property
    def pages(self) -> list[ListPage]:
        return [page for url in self.urls for page in url.pages]

    @cached_property
    def rows(self) -> list[Row]:
        return [row for page in self.pages for row in page.found.listing.rows]

    @cached_property
    def failures(self) -> list[Reason]:
        return [*(failure for url in self.urls for failure in url.failures), *self.errors]

    @property
    def sources(self) -> list[Source]:
        return [url.source for url in self.urls if url.source]

    @property
    def has_own_ids(self) -> bool:
        """Whether the user, a spider or the source decides what counts as the same item."""
        return self.site.has_own_ids or any(source.has_own_ids for source in self.sources)

    @property
    def has_newest_last(self) -> bool:
        """Whether the feed takes the items in reverse. One page keeps its order, unless `limit` cuts it short."""
        growing = [url for url in self.urls if url.bookmark and url.bookmark.last_page]
        is_growing = len(growing) == len(self.urls) and (self.site.limit or len(self.pages) > len(growing))
        return self.site.reverse or bool(is_growing)

    @property
    def deciding_document(self) -> Document | None:
        """The first page, if it alone tells whether anything changed."""
        site, pages = self.site, self.pages
        if len(site.url) > 1 or not pages or (site.next_selector and site.watch_fields):
            return None
        if len(pages) > 1 and (bookmark := self.urls[0].bookmark) and bookmark.last_page:
            return None
        # An empty page may be a shell, whose list the browser or a feed gives next time.
        return pages[0].found.document if pages[0].drafts or site.dynamic is False else None

    @property
    def digest(self) -> str:
        """Of the content that was read."""
        if document := self.deciding_document:
            return document.digest
        founds = (page.found for page in self.pages)
        return digest(
            [one.document.digest if one.document else [row.values for row in one.listing.rows] for one in founds]
        )
