"""Reading all of a site's pages: each of its URLs, and the pages that follow them."""

from dataclasses import dataclass, field
from functools import partial

from feedspiders.crawl.drafts import Draft, Drafter
from feedspiders.errors import CrawlError
from feedspiders.fetch.document import Document
from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.pairing import Rules
from feedspiders.markup.links import link_key
from feedspiders.markup.text import digest
from feedspiders.sources.base import Source, source_named
from feedspiders.sources.choosing import find_list, why_empty
from feedspiders.sources.reader import Found, UrlReader

# So many rows of a small document are not worth handing to a thread.
_SMALL_LIST = 100


@dataclass(slots=True)
class ListPage:
    """One page that was read."""

    found: Found
    drafts: list[Draft]
    # What its entries record as their page.
    name: str


@dataclass
class Reading:
    # One for each of the site's URLs.
    readers: list[UrlReader]
    drafter: Drafter
    # Whether paging may stop at a page that holds only known items.
    may_stop_early: bool
    pages: list[ListPage] = field(default_factory=list)
    # The first page behind each of the site's URLs, by the URL as it is written.
    firsts: dict[str, Found] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # A later page that held items has none. The list may be shorter, or a wall of an unknown kind may hide the rest.
    has_gap: bool = False

    def __post_init__(self) -> None:
        self.site, self.history = self.readers[0].site, self.readers[0].history

    async def read(self) -> None:
        """Raises the first error if no URL could be read, and NotModified if the first page is as it was."""
        errors = []
        for reader in self.readers:
            try:
                await self._read_from(reader)
            except CrawlError as error:
                errors.append(error)
        if len(errors) == len(self.readers):
            raise errors[0]
        self.problems += map(str, errors)

    @property
    def sources(self) -> list[Source]:
        return [source_named(found.choice.source) for found in self.firsts.values() if found.choice]

    @property
    def has_own_ids(self) -> bool:
        """Whether the user, a spider or the source decides what counts as the same item."""
        return self.site.has_own_ids or any(source.has_own_ids for source in self.sources)

    @property
    def deciding_document(self) -> Document | None:
        """The first page, if it alone tells whether anything changed."""
        site = self.site
        if len(site.url) > 1 or not self.pages or (site.next_selector and site.reads_every_page):
            return None
        # An empty page may be a shell, whose list the browser or a feed gives next time.
        return self.pages[0].found.document if self.pages[0].drafts or site.dynamic is False else None

    @property
    def digest(self) -> str:
        """Of the content that was read."""
        if document := self.deciding_document:
            return document.digest
        founds = (page.found for page in self.pages)
        return digest(
            [one.document.digest if one.document else [row.values for row in one.listing.rows] for one in founds]
        )

    async def _read_from(self, reader: UrlReader) -> None:
        site = reader.site
        found = self.firsts[reader.written_url] = await find_list(reader)
        if not found.listing.rows and not found.is_awaited:
            if reader.browser_error:
                self.problems.append(f"the browser was tried too, but {reader.browser_error}")
            if len(site.url) > 1 and not site.allow_empty:
                self.problems.append(why_empty(reader))
                return
        page = await self._add(found, reader.page_name, reader)
        visited = {link_key(reader.url), link_key(found.listing.url)} if found.listing.next_url else set()
        for _ in range(site.max_pages - 1):
            following = found.listing.next_url
            if not following or not found.choice or not found.listing.rows:
                return
            if link_key(following) in visited or self._has_enough() or self._is_all_known(page):
                return
            visited.add(link_key(following))
            try:
                found = await source_named(found.choice.source).read(reader, found.choice, following)
                await reader.refuse_wall(found.document)
            except CrawlError as error:
                self.problems.append(f"a later page failed: {error}")
                return
            self.has_gap |= not found.listing.rows and any(entry.page == following for entry in self.history.known)
            page = await self._add(found, following, reader)

    async def _add(self, found: Found, name: str, reader: UrlReader) -> ListPage:
        self.problems += found.problems
        draft = partial(self.drafter.draft, found.listing, name)
        self.pages.append(ListPage(found, draft() if self._is_small(found) else await reader.compute(draft), name))
        return self.pages[-1]

    def _is_small(self, found: Found) -> bool:
        site, document = self.site, found.document
        if document is None or site.patterns or site.include or site.exclude:
            return False
        return document.is_small and len(found.listing.rows) <= _SMALL_LIST

    @property
    def is_quick_to_match(self) -> bool:
        """Reading a date may load dateparser, which takes a second."""
        if len(self.pages) != 1 or not self._is_small(self.pages[0].found) or len(self.history.known) > _SMALL_LIST * 2:
            return False
        return not any(draft.dates for draft in self.pages[0].drafts)

    def _has_enough(self) -> bool:
        site = self.site
        wanted = {draft.entry.fingerprint for page in self.pages for draft in page.drafts if draft.is_wanted}
        return bool(site.limit and len(wanted) >= site.limit and not site.reverse)

    def _is_all_known(self, page: ListPage) -> bool:
        if not self.may_stop_early:
            return False
        history = self.history
        rules = Rules(history.notes.tokens, self.has_own_ids)
        matches, _ = recognise([draft.entry for draft in page.drafts], history.known, rules)
        wanted = [match for draft, match in zip(page.drafts, matches, strict=True) if draft.is_wanted]
        return bool(wanted) and all(wanted)
