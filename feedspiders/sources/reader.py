"""What a source works with: one of a site's URLs during one visit."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import msgspec

from feedspiders.errors import CrawlError, LimitError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, StoredRow
from feedspiders.extract.walls import without_wall
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import History
from feedspiders.history.notes import Choice, Lookout, Snapshot
from feedspiders.problems import Reason, key, problem
from feedspiders.site import Site
from feedspiders.site.selectors import SlowSelector
from feedspiders.sources.detection import main_list
from feedspiders.sources.known_items import KnownItems
from feedspiders.sources.lookout import wants_a_look
from feedspiders.sources.verdict import Comparison
from feedspiders.threads import cached_property, off_loop

logger = logging.getLogger(__name__)

T = TypeVar("T")

# The time for reading one page, unless the site's `timeout` is longer.
_READING_SECONDS = 20


class NotModified(Exception):
    """The first page is the same as at the last crawl."""

    def __init__(self, document: Document) -> None:
        self.document = document


@dataclass(frozen=True, slots=True)
class Found:
    """One page of a list."""

    listing: Listing
    choice: Choice | None = None
    # The one document that decides its rows. While that stays the same, later crawls read nothing.
    document: Document | None = None
    # What the source wants to know at the next crawl; see `UrlReader.memory`.
    memory: msgspec.Struct | None = None
    # How its rows compare with the stored items.
    comparison: Comparison = field(default_factory=Comparison)
    # What the rest of the page held, if that was looked at now.
    lookout: Lookout | None = None

    # What kept it from being read in full. These make the crawl `partial`.
    problems: tuple[Reason, ...] = ()
    # These go into the site's message, and leave the outcome alone.
    remarks: tuple[Reason, ...] = ()
    # This gets an entry in the health feed.
    notice: Reason = ""
    # Why a list that was just chosen may be the wrong one.
    doubt: Reason = ""

    # It is taken only if no other source has a list.
    is_last_resort: bool = False
    # It replaces another list, so that none of its items can be known.
    is_other_list: bool = False
    # The address has today's date in it, and does not exist yet.
    is_awaited: bool = False


@dataclass(slots=True)
class _Trail:
    """What has happened at one URL so far. All its readers share it."""

    # By address, and by whether the browser was used.
    documents: dict[tuple[str, bool], Document] = field(default_factory=dict)
    browser_error: CrawlError | None = None
    reasons: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class UrlReader:
    """It fetches each document once, since several sources may look at it."""

    # As it stands in the definition, and so in the store.
    written_url: str
    site: Site
    history: History
    fetch: Fetcher
    now: float
    # The last crawl's content, if the same content would give the same result.
    since: Snapshot | None = None
    # What came of a row's digest at an earlier crawl.
    stored_row: Callable[[str], StoredRow | None] = lambda digest: None
    _trail: _Trail = field(default_factory=_Trail)

    def afresh(self) -> Self:
        """A reader that never raises NotModified."""
        return replace(self, since=None)

    def as_newcomer(self) -> Self:
        """A reader that knows nothing of earlier crawls."""
        return replace(self, since=None, history=History.new(), stored_row=lambda digest: None)

    @cached_property
    def url(self) -> str:
        return self.site.address(self.written_url, self.now)

    @property
    def page_name(self) -> str:
        """What entries record as their page."""
        return "" if self.written_url == self.site.url[0] else self.written_url

    @cached_property
    def remembered(self) -> Choice | None:
        """What was followed last time. It is forgotten when the definition points at another list."""
        notes = self.history.notes
        return notes.choices.get(self.written_url) if notes.list_digest == self.site.list_digest else None

    @property
    def lookout(self) -> Lookout | None:
        return self.history.notes.lookouts.get(self.written_url) if self.remembered else None

    @property
    def is_newly_chosen(self) -> bool:
        """Whether the user has chosen another list since the last good crawl."""
        return bool(self.remembered and self.remembered.is_chosen and self.lookout and not self.lookout.at)

    @cached_property
    def known(self) -> KnownItems:
        """The items of the list that is being followed. There are none once the user has pointed at another."""
        entries = self.history.known if self.remembered and not self.is_newly_chosen else []
        fields = self.history.notes.fields
        return KnownItems(entries, self.site, self.url, self.page_name, fields, self.remembered, self.lookout)

    def memory(self, shape: type[T]) -> T | None:
        """The `Found.memory` of the last good crawl. Give its fields defaults: another source may have left it."""
        stored = self.history.notes.source_memories.get(self.written_url)
        return None if stored is None else msgspec.json.decode(stored, type=shape)

    def nothing(self, *problems: Reason) -> Found:
        """No list, which leaves the remembered choice in place."""
        return Found(Listing(self.url, self.url), self.remembered, problems=problems)

    def explain(self, reason: str) -> None:
        """Give the reason for a decision to `-L DEBUG` and `preview --why`."""
        self._trail.reasons.append(reason := self.fetch.secrets.hide(reason))
        logger.debug("%s: %s", self.site.name, reason)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(self._trail.reasons))

    @property
    def document(self) -> Document | None:
        """The URL's own page as it was last seen, in the browser if that was used."""
        document = self._trail.documents.get((self.url, True)) or self._trail.documents.get((self.url, False))
        return document if document and not document.not_modified else None

    @property
    def browser_error(self) -> CrawlError | None:
        """Why the browser gave nothing, where it was only worth a try."""
        return self._trail.browser_error

    async def compute(self, work: Callable[[], T]) -> T:
        """Parse or search a page. That may take seconds, so it happens in a thread and has a time limit."""
        seconds = max(_READING_SECONDS, self.site.timeout)
        cause: Reason | Exception
        try:
            async with asyncio.timeout(seconds):
                return await off_loop(work)
        except TimeoutError:
            cause = problem("slow-page", "reading {url} took over {seconds:g} s", url=self.url, seconds=seconds)
            culprit = ""
        except SlowSelector as error:
            cause, culprit = error, error.pattern
        keys = [key(name) for name, selector in self.site.list_selectors.items() if culprit in selector]
        advice = "simplify {keys: or }" if keys else "raise {key.timeout}"
        raise CrawlError(problem("slow-reading", "{cause}", advice, cause=cause, keys=keys))

    async def refuse_wall(self, document: Document | None) -> None:
        """Raises WallError for a login form, a consent page, a browser check or a maintenance notice."""
        if document:
            await self.compute(lambda: without_wall(document.page))

    async def fetch_list(self, choice: Choice, later_url: str | None, count_items: Callable[[Page], int]) -> Document:
        """A page of the chosen list. Raises NotModified if the first is the same as at the last crawl."""
        url = later_url or next(iter(choice.urls), self.url)
        since = None if later_url else self.since
        document = await (self.render(url, count_items) if choice.browser else self.get(url, since))
        if since:
            self.stop_if_same_body(document)
            if since.visible_digest and document.visible_digest == since.visible_digest:
                raise self._not_modified(document, "the page differs only in what no reader sees")
        return document

    def stop_if_same_body(self, document: Document) -> None:
        """Raises NotModified for a 304, or for the very bytes of the last crawl."""
        if self.since and document.not_modified:
            raise self._not_modified(document, "the server answered 304")
        if self.since and document.digest == self.since.digest:
            raise self._not_modified(document, "the body is the same")

    def stop_if_same_list(self, document: Document, listing: Listing) -> None:
        """Raises NotModified if the list is as at the last crawl, and the rest of its page needs no look."""
        if not (self.since and listing.digest and listing.digest == self.since.listing_digest):
            return
        # The pager of a list that grows at its end is outside the list.
        bookmark = self.history.notes.bookmarks.get(self.written_url)
        if not (bookmark and bookmark.last_page) and not wants_a_look(self.lookout, document.page, self.now):
            raise self._not_modified(document, "the list's markup is the same")

    def _not_modified(self, document: Document, why: str) -> NotModified:
        self.explain(f"the visit ends early, since {why}")
        return NotModified(document)

    async def get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        documents = self._trail.documents
        if (url, False) not in documents or (documents[url, False].not_modified and not since):
            documents[url, False] = await self.fetch.get(url, since, limit)
        return documents[url, False]

    async def render(self, url: str, count_items: Callable[[Page], int] | None = None) -> Document:
        """The browser waits until the count holds. Without one, it waits for any list."""

        def count_in(address: str, html: str) -> int:
            page = Page(address, html, remove=self.site.remove_selector, limits=self.fetch.limits)
            try:
                return (count_items or _length_of_main_list)(page)
            except CrawlError as error:
                # A page that is half built may trip a spider. One past a limit will not get better.
                return isinstance(error, LimitError)

        documents = self._trail.documents
        if (url, True) not in documents:
            documents[url, True] = await self.fetch.render(url, count_in)
        return documents[url, True]

    async def try_browser(
        self, plain: Document | None, count_items: Callable[[Page], int] | None = None
    ) -> Document | None:
        """The page in the browser, if `dynamic` leaves that open and the plain page has scripts."""
        if self.site.dynamic != "auto" or plain is None or self.browser_error:
            return None
        if not await self.compute(lambda: plain.page.has_scripts):
            return None
        try:
            return await self.render(self.url, count_items)
        except CrawlError as error:
            self._trail.browser_error = error
            return None


def _length_of_main_list(page: Page) -> int:
    return found.count if (found := main_list(page)) and not found.is_minor else 0
