"""Reading a list from its first page on: until it reaches what is known or, if it grows at its end, its last pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from feedspiders.crawl.dating import date_lookup
from feedspiders.crawl.drafts import Draft, Drafter
from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.pager import last_link, next_link
from feedspiders.fetch.document import Document
from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Bookmark
from feedspiders.markup.links import link_key
from feedspiders.markup.text import counted, digest
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.base import Source
from feedspiders.sources.placement import mark_of
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.model import is_shortcut

# Pinned items stay on top while all the others turn over. Sites pin up to three, and never a third of a page.
_MOST_PINNED = 3
# Of a first page, so many items are noted.
_MARKED = 30
# How often a gap is tried again when the page that would close it fails.
_TRIES_AT_A_GAP = 3
# So many dates of a page are read to tell whether it has its newest items last.
_DATES_COMPARED = 5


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


@dataclass(frozen=True, slots=True)
class Reading:
    """What was read behind all of them."""

    site: Site
    history: History
    now: float
    urls: Sequence[UrlReading] = ()
    # Why the other URLs could not be read.
    errors: Sequence[Reason] = ()

    @property
    def pages(self) -> list[ListPage]:
        return [page for url in self.urls for page in url.pages]

    @property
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


class PageTurner:
    """Reads one list. `is_thorough` keeps it from stopping at a page that holds only known items."""

    def __init__(
        self, reader: UrlReader, source: Source | None, first: Found, drafter: Drafter, is_thorough: bool
    ) -> None:
        self._reader, self._source, self._first, self._drafter = reader, source, first, drafter
        self._site, self._history, self._is_thorough = reader.site, reader.history, is_thorough
        self._goes_on = bool(reader.remembered and reader.history.about) and not (
            first.is_other_list or reader.is_newly_chosen
        )
        self._before = self._history.notes.bookmarks.get(reader.written_url) if self._goes_on else None
        self._pages: list[ListPage] = []
        self._failures: list[Reason] = []
        self._visited = {link_key(reader.url), link_key(first.listing.url)}

    async def read(self) -> UrlReading:
        first = await self._add(self._first, self._reader.page_name)
        bookmark = self._before
        gap: Reason = ""
        if self._source and not self._source.lists_changes and not self._first.is_awaited:
            if await self._grows_at_end(first):
                bookmark, gap = await self._read_to_the_end(first)
            else:
                bookmark, gap = await self._read_to_the_known(first)
        blank = {page.name for page in self._pages[1:] if not page.found.listing.rows}
        has_blank_page = bool(blank) and any(entry.page in blank for entry in self._history.known)
        return UrlReading(
            self._reader, self._source, self._first, self._pages, bookmark, tuple(self._failures), gap, has_blank_page
        )

    # A list with its newest items first.

    async def _read_to_the_known(self, first: ListPage) -> tuple[Bookmark, Reason]:
        before, page = self._before, first
        has_filters = any(not draft.is_wanted for draft in first.drafts)
        # What filters turn away is not stored, so only the last crawl's bookmark knows it.
        can_tell = before is not None or (self._goes_on and bool(self._reader.known) and not has_filters)
        pinned = min(_MOST_PINNED, len(first.drafts) // 3)
        is_open = can_tell and not self._site.limit and not await self._reaches_known(first.drafts[pinned:])
        while (is_open or await self._wants_more(page)) and (url := await self._next_url(page)):
            if len(self._pages) >= self._site.max_pages:
                break
            if not (following := await self._turn_to(url)):
                is_open = is_open and bool(self._failures)
                break
            # Pinned items stand on each page, and a pager that only scripts can work gives the first one again.
            earlier = {_mark(draft) for one in self._pages[:-1] for draft in one.drafts}
            page = following
            drafts = [draft for draft in page.drafts if _mark(draft) not in earlier]
            if page.drafts and not drafts:
                break
            if is_open and any(known := await self._known_before(drafts)):
                is_open = False
                if not self._site.next_selector:
                    # What follows the last known item is older than the feed.
                    end = page.drafts.index(drafts[len(known) - known[::-1].index(True) - 1]) + 1
                    self._pages[-1] = replace(page, drafts=page.drafts[:end])
        else:
            is_open = False
        if is_open and self._failures and (before.tries if before else 0) < _TRIES_AT_A_GAP:
            top = before.top if before else " ".join(mark_of(_spelled(entry)) for entry in self._reader.known.listed)
            return Bookmark(top, tries=before.tries + 1 if before else 1), self._gap()
        return Bookmark(" ".join(map(_mark, first.drafts[:_MARKED]))), self._gap() if is_open else ""

    async def _wants_more(self, page: ListPage) -> bool:
        """Whether the definition asks for the next page."""
        site = self._site
        if not site.next_selector and (self._goes_on or "max_pages" not in site.model_fields_set):
            return False
        wanted = {draft.entry.fingerprint for one in self._pages for draft in one.drafts if draft.is_wanted}
        if len(self._pages) >= site.max_pages or (site.limit and len(wanted) >= site.limit):
            return False
        if self._is_thorough:
            return True
        known = await self._are_known([draft for draft in page.drafts if draft.is_wanted])
        return not (known and all(known))

    async def _reaches_known(self, drafts: list[Draft]) -> bool:
        top = self._before.top if self._before else ""
        return any(_mark(draft) in top for draft in drafts) or any(await self._known_before(drafts))

    async def _known_before(self, drafts: list[Draft]) -> list[bool]:
        before = self._before or Bookmark()
        # After a try that failed, the items ahead of the gap are stored too.
        stored = [False] * len(drafts) if before.tries else await self._are_known(drafts)
        return [is_stored or _mark(draft) in before.top for draft, is_stored in zip(drafts, stored, strict=True)]

    async def _are_known(self, drafts: list[Draft]) -> list[bool]:
        assert self._source
        rules = Rules(self._history.notes.tokens, self._site.has_own_ids or self._source.has_own_ids)
        entries = [draft.entry for draft in drafts]
        matches, _ = await self._reader.compute(lambda: recognise(entries, self._history.known, rules))
        return list(map(bool, matches))

    # A list that grows on its last page.

    async def _grows_at_end(self, first: ListPage) -> bool:
        site, choice, drafts = self._site, self._first.choice, first.drafts
        if not (drafts and self._first.document) or (site.next_selector and site.watch_fields):
            return False
        if site.reverse or (self._before and self._before.last_page):
            return True
        if self._before and not drafts[-1].is_fresh:
            return False
        dated = [draft for draft in drafts if draft.dates]
        dated = dated[: -1 : max(1, len(dated) // _DATES_COMPARED)] + dated[-1:]
        date_of = date_lookup(dated, site, self._reader.now, self._history.notes.date_order)
        dates = (
            await self._reader.compute(lambda: [date for draft in dated if (date := date_of(draft.entry))])
            if dated
            else []
        )
        if choice and choice.is_thread:
            # The opening post is the oldest even where the replies have the newest first.
            return not any(dates[1:]) or dates[-1] >= dates[1]
        # Upcoming events ascend too, and end in the future.
        is_ascending = all(one <= other for one, other in pairwise(dates)) and len(set(dates)) > 2
        return is_ascending and dates[-1] <= self._reader.now

    async def _read_to_the_end(self, first: ListPage) -> tuple[Bookmark, Reason]:
        site, page, before = self._site, first, self._before.last_page if self._before else ""
        if before and link_key(before) not in self._visited:
            resumed = await self._turn_to(before)
            if self._failures:
                return Bookmark(last_page=before), ""
            # When old items are deleted, the pages shift, and the place where the list ended must be found again.
            drafts = resumed.drafts if resumed else []
            if drafts and (any(not draft.is_wanted for draft in drafts) or any(await self._are_known(drafts))):
                page = self._pages[-1]
            else:
                before = ""
                self._visited.discard(link_key(self._pages.pop().name) if resumed else "")
        reads_from_start = site.next_selector or "max_pages" in site.model_fields_set
        url = await self._next_url(page)
        while url and site.max_pages > 1:
            room = site.max_pages + bool(before and before != first.found.listing.url) - len(self._pages)
            if not before and (room == 1 or (len(self._pages) == 1 and not reads_from_start)):
                url = await self._last_url(page) or url
            if room < 1 or not (following := await self._turn_to(url)) or not following.drafts:
                break
            page, url = following, await self._next_url(following)
        else:
            return Bookmark(last_page=page.found.listing.url), ""
        cause = "the list on {url} grows at its end, which {pages} did not reach"
        advice = "the next crawl reads on, or raise {key.max_pages}"
        behind = problem("behind", cause, advice, url=self._reader.url, pages=counted(len(self._pages), "page"))
        return Bookmark(last_page=page.found.listing.url), behind if room < 1 else ""

    # Turning a page.

    async def _next_url(self, page: ListPage) -> str | None:
        found, document = page.found, self._page_with_pager(page)
        url = found.listing.next_url
        if not self._site.next_selector and document and found.listing.rows:
            url = await self._reader.compute(lambda: next_link(document.page, document.header("Link")))
        return url if url and found.listing.rows and link_key(url) not in self._visited else None

    async def _last_url(self, page: ListPage) -> str | None:
        document = self._page_with_pager(page)
        url = await self._reader.compute(lambda: last_link(document.page)) if document else None
        return url if url and link_key(url) not in self._visited else None

    def _page_with_pager(self, page: ListPage) -> Document | None:
        return self._reader.document if is_shortcut(page.found) else page.found.document

    async def _turn_to(self, url: str) -> ListPage | None:
        """None if it does not come. A page that is gone is the end of the list, unless next_selector led to it."""
        assert self._source and self._first.choice
        self._visited.add(link_key(url))
        try:
            found = await self._source.read(self._reader, self._first.choice, url)
            await self._reader.refuse_wall(found.document)
        except CrawlError as error:
            is_bookmark = self._before and url == self._before.last_page
            if not (isinstance(error, HttpError) and error.is_gone and (is_bookmark or not self._site.next_selector)):
                self._failures.append(problem("later-page-failed", "a later page failed: {error}", error=error))
            return None
        return await self._add(found, url)

    async def _add(self, found: Found, name: str) -> ListPage:
        self._failures += found.problems
        self._pages.append(
            ListPage(found, await self._reader.compute(lambda: self._drafter.draft(found.listing, name)), name)
        )
        return self._pages[-1]

    def _gap(self) -> Reason:
        cause = "no known item was reached in {pages} of {url}, so items may have been missed"
        advice = "shorten {key.interval}, or raise {key.max_pages}"
        return problem("gap", cause, advice, url=self._reader.url, pages=counted(len(self._pages), "page"))


def _mark(draft: Draft) -> str:
    return mark_of(_spelled(draft.entry.as_on_page()))


def _spelled(entry: Entry) -> str:
    """Without the link's query, which may hold a token."""
    return f"{entry.title} {entry.link.partition('?')[0]} {entry.date_text_digest}"
