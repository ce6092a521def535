"""What a source works with: one of a site's URLs during one visit."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import msgspec

from feedspiders.errors import CrawlError, LimitError, WallError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import History
from feedspiders.history.notes import Choice, Snapshot
from feedspiders.site.selectors import SlowSelector
from feedspiders.sources.known_items import KnownItems
from feedspiders.threads import cached_property, off_loop

if TYPE_CHECKING:
    from feedspiders.sources.spider import SiteCode

T = TypeVar("T")

# The time for reading one page, unless the site's `timeout` is longer.
READING_SECONDS = 20


class NotModified(Exception):
    """The first page is the same as at the last crawl."""

    def __init__(self, document: Document) -> None:
        self.document = document


@dataclass(slots=True)
class Found:
    """One page of a list."""

    listing: Listing
    choice: Choice | None = None
    # The one document that decides its rows. While that stays the same, later crawls read nothing.
    document: Document | None = None
    # What the source wants to know at the next crawl; see `UrlReader.memory`.
    memory: msgspec.Struct | None = None
    # What kept it from being read in full. These make the crawl `partial`.
    problems: list[str] = field(default_factory=list)
    # These go into the site's message, and leave the outcome alone.
    remarks: list[str] = field(default_factory=list)
    # This gets an entry in the health feed.
    notice: str = ""
    # The source is sure that it is the known list, even if it holds none of the known items.
    is_vouched_for: bool = False
    # It is taken only if no other source has a list.
    is_last_resort: bool = False
    # The address has today's date in it, and does not exist yet.
    is_awaited: bool = False


@dataclass
class UrlReader:
    """Whatever it fetches is kept, since several sources may look at it."""

    # As it stands in the definition, and so in the store.
    written_url: str
    history: History
    fetch: Fetcher
    now: float
    # The last crawl's content, if the same content would give the same result.
    since: Snapshot | None = None
    code: "SiteCode | None" = None

    def __post_init__(self) -> None:
        self.site = site = self.fetch.site
        notes = self.history.notes
        self.url = site.address(self.written_url, self.now)
        self.remembered = notes.choices.get(self.written_url) if notes.list_digest == site.list_digest else None
        # What entries record as their page.
        self.page_name = "" if self.written_url == site.url[0] else self.written_url
        # Why the browser gave nothing, where it was only worth a try.
        self.browser_error: CrawlError | None = None
        self._documents: dict[tuple[str, bool], Document] = {}

    @cached_property
    def known(self) -> KnownItems:
        """The items of the list that is being followed. There are none once the user has pointed at another."""
        return KnownItems(self.history.known if self.remembered else [], self.site, self.page_name)

    def memory(self, shape: type[T]) -> T | None:
        """The `Found.memory` of the last good crawl. Give its fields defaults: another source may have left it."""
        stored = self.history.notes.memories.get(self.written_url)
        return None if stored is None else msgspec.json.decode(stored, type=shape)

    @property
    def document(self) -> Document | None:
        """The URL's own page as it was last seen, in the browser if that was used."""
        document = self._documents.get((self.url, True)) or self._documents.get((self.url, False))
        return document if document and not document.not_modified else None

    async def compute(self, work: Callable[[], T]) -> T:
        """Parse or search a page. That may take seconds, so it happens in a thread and has a time limit."""
        seconds = max(READING_SECONDS, self.site.timeout)
        try:
            async with asyncio.timeout(seconds):
                return await off_loop(work)
        except TimeoutError:
            cause, culprit = f"reading {self.url} took over {seconds:g} s", ""
        except SlowSelector as error:
            cause, culprit = str(error), error.pattern
        keys = [key for key, selector in self.site.list_selectors.items() if culprit in selector]
        raise CrawlError(f"{cause}; {'simplify ' + ' or '.join(keys) if keys else 'raise timeout'}")

    async def refuse_wall(self, document: Document | None) -> None:
        """Raises WallError for a login form, a consent page, a browser check or a maintenance notice."""
        from feedspiders.extract.walls import wall_on

        if document and (wall := await self.compute(lambda: wall_on(document.page))):
            raise WallError(f"{document.page.url} shows {wall.phrase}")

    async def fetch_list(self, choice: Choice, later_url: str | None, count_items: Callable[[Page], int]) -> Document:
        """A page of the chosen list. Raises NotModified if the first is the same as at the last crawl."""
        url = later_url or next(iter(choice.urls), self.url)
        since = None if later_url else self.since
        document = await (self.render(url, count_items) if choice.browser else self.get(url, since))
        if since and (document.not_modified or document.digest == since.digest):
            raise NotModified(document)
        return document

    async def get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        if (url, False) not in self._documents:
            self._documents[url, False] = await self.fetch.get(url, since, limit)
        return self._documents[url, False]

    async def render(self, url: str, count_items: Callable[[Page], int] | None = None) -> Document:
        """The browser waits until the count holds. Without one, it waits for any list."""

        def count_in(address: str, html: str) -> int:
            page = Page(address, html, remove=self.site.remove_selector, limits=self.fetch.limits)
            try:
                return (count_items or _length_of_main_list)(page)
            except CrawlError as error:
                # A page that is half built may trip a spider. One past a limit will not get better.
                return isinstance(error, LimitError)

        if (url, True) not in self._documents:
            self._documents[url, True] = await self.fetch.render(url, count_in)
        return self._documents[url, True]

    async def try_browser(
        self, plain: Document | None, count_items: Callable[[Page], int] | None = None
    ) -> Document | None:
        """The page in the browser, if `dynamic` leaves that open and the plain page has scripts."""
        if self.site.dynamic != "auto" or plain is None or not await self.compute(lambda: plain.page.has_scripts):
            return None
        try:
            return await self.render(self.url, count_items)
        except CrawlError as error:
            self.browser_error = error
            return None


def _length_of_main_list(page: Page) -> int:
    from feedspiders.sources.html import main_list

    return found.count if (found := main_list(page)) and not found.is_minor else 0
