"""Following a list's pages until a known item is met or, for a list that grows at its end, to its last page."""

from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from msgspec import structs

from feedspiders.crawl.drafts import Draft, Drafter, date_lookup
from feedspiders.crawl.reading import ListPage, UrlReading
from feedspiders.detect.datelike import spot_date
from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.pager import guessed_next_link, has_scripted_pager, last_link, next_link
from feedspiders.fetch.document import Document
from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.model import Entry
from feedspiders.history.notes import Bookmark
from feedspiders.markup.links import link_key
from feedspiders.markup.text import clean_text, counted, text_of
from feedspiders.problems import Reason, problem
from feedspiders.sources.base import Source
from feedspiders.sources.detection import main_list
from feedspiders.sources.placement import mark_of
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.model import is_shortcut

# Pinned items stay on top while all the others turn over. Sites pin up to three, and never a third of a page.
# The real histories score the same with one and with six.
_MOST_PINNED, _ROWS_TO_A_PINNED = 3, 3
# The bookmark notes this many items of the first page: far more than can be pinned, and little for the store.
_MARKED = 30
# How often a gap is tried again when the page that would close it fails. More would only repeat a lasting fault.
_TRIES_AT_A_GAP = 3
# So many dates of a page are read to tell whether it has its newest items last. Half and twice as many score the same.
_DATES_COMPARED = 8
# Fewer dates show no order: of two, the first may be a pinned post or a thread's opening.
_DATES_OF_AN_ORDER = 3


class PageTurner:
    """Reads one list. `is_thorough` keeps it from stopping at a page that holds only known items."""

    def __init__(
        self, reader: UrlReader, source: Source | None, first: Found, drafter: Drafter, is_thorough: bool
    ) -> None:
        self._reader, self._source, self._first, self._drafter = reader, source, first, drafter
        self._site, self._history, self._is_thorough = reader.site, reader.history, is_thorough
        is_other_list = first.is_other_list or reader.is_newly_chosen
        # Whether an earlier crawl read this same list.
        self._goes_on = bool(reader.remembered and reader.history.about) and not is_other_list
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
        # The gap is open while new items may lie past the pages that were read.
        is_open = is_hunch = False
        if can_tell and not self._site.limit:
            is_open, is_hunch = await self._may_have_gap(first.drafts)
        # The number of pages that are surely the list's. Later ones are kept only if they lead to a known item.
        certain = 1 if is_hunch else None
        has_reached_known = False
        while is_open or await self._wants_more(page):
            url = await self._next_url(page)
            is_guess = not url and is_open
            if is_guess and (url := await self._guessed_url(page)):
                certain = certain or len(self._pages)
            if not url:
                is_open = is_open and not is_hunch and await self._has_scripted_pager(page)
                break
            if len(self._pages) >= self._site.max_pages:
                break
            if not (following := await self._turn_to(url, is_guess)):
                is_open = is_open and bool(self._failures)
                break
            # Pinned items stand on each page, and a pager that only scripts can work gives the first one again.
            earlier = {_mark(draft) for one in self._pages[:-1] for draft in one.drafts}
            page = following
            drafts = [draft for draft in page.drafts if _mark(draft) not in earlier]
            if page.drafts and not drafts:
                is_open = is_open and not certain
                break
            if is_open and any(known := await self._known_before(drafts)):
                is_open, has_reached_known = False, True
                if not self._site.next_selector:
                    # What follows the last known item is older than the feed.
                    end = page.drafts.index(drafts[len(known) - known[::-1].index(True) - 1]) + 1
                    self._pages[-1] = replace(page, drafts=page.drafts[:end])
        if certain and not has_reached_known and not self._site.next_selector:
            del self._pages[certain:]
        if is_open and self._failures and (before.tries if before else 0) < _TRIES_AT_A_GAP:
            top = before.top if before else " ".join(mark_of(_spelled(entry)) for entry in self._reader.known.listed)
            return Bookmark(top, tries=before.tries + 1 if before else 1), self._gap()
        return Bookmark(" ".join(map(_mark, first.drafts[:_MARKED]))), self._gap() if is_open else ""

    async def _wants_more(self, page: ListPage) -> bool:
        """Whether the definition asks for the next page, or the site has switched to a list that it was missing."""
        site = self._site
        is_asked_for = site.next_selector or ("max_pages" in site.model_fields_set and not self._goes_on)
        if not (is_asked_for or self._first.is_other_list):
            return False
        wanted = {draft.entry.fingerprint for one in self._pages for draft in one.drafts if draft.is_wanted}
        if len(self._pages) >= site.max_pages or (site.limit and len(wanted) >= site.limit):
            return False
        if self._is_thorough:
            return True
        known = await self._are_known([draft for draft in page.drafts if draft.is_wanted])
        return not (known and all(known))

    async def _may_have_gap(self, drafts: list[Draft]) -> tuple[bool, bool]:
        """Whether new items may lie past the first page, and whether that is only a hunch.

        It is a hunch where a few known items stand among new ones, since those may have been bumped or pinned.
        """
        top = self._before.top if self._before else ""
        pinned = min(_MOST_PINNED, len(drafts) // _ROWS_TO_A_PINNED)
        still_on_top = (draft for draft in drafts[pinned:] if _mark(draft) in top)
        if len(list(islice(still_on_top, pinned + 1))) > pinned:
            return False, False
        known = await self._known_before(drafts[pinned:])
        if not any(known):
            return True, False
        # New items push the known ones to the end of the page. One that was the last before is pinned there.
        is_pushed_down = known[-1] and not top.endswith(_mark(drafts[-1]))
        is_hunch = sum(known) <= pinned and not is_pushed_down and not all(known)
        return is_hunch, is_hunch

    async def _known_before(self, drafts: list[Draft]) -> list[bool]:
        before = self._before or Bookmark()
        # After a try that failed, the items ahead of the gap are stored too.
        stored = [False] * len(drafts) if before.tries else await self._are_known(drafts)
        return [is_stored or _mark(draft) in before.top for draft, is_stored in zip(drafts, stored, strict=True)]

    async def _are_known(self, drafts: list[Draft]) -> list[bool]:
        assert self._source
        has_own_ids = self._site.has_own_ids or self._source.has_own_ids
        rules = Rules(self._history.notes.tokens, has_own_ids, site_name=self._site.name)
        entries = [draft.entry for draft in drafts]
        matches, _ = await self._reader.compute(lambda: recognise(entries, self._history.known, rules))
        return list(map(bool, matches))

    # A list that grows on its last page.

    async def _grows_at_end(self, first: ListPage) -> bool:
        site, drafts, before = self._site, first.drafts, self._before
        if not (drafts and self._first.document) or (site.next_selector and site.watch_fields):
            return False
        if site.reverse:
            return True
        # The last crawl's answer holds until a new item shows up at the end where it expects none.
        # What filters or a limit keep out is not stored, and seems new each time.
        other_end = drafts[0 if before and before.last_page else -1]
        if before and not (other_end.is_fresh and other_end.is_wanted and not site.limit):
            return bool(before.last_page)
        return await self._reader.compute(partial(self._has_newest_last, drafts, self._first.document))

    def _has_newest_last(self, drafts: list[Draft], document: Document) -> bool:
        site, choice, now = self._site, self._first.choice, self._reader.now
        dated = [draft for draft in drafts if draft.dates]
        if not dated and document.page.kind == "html" and next_link(document.page):
            dated = [structs.replace(draft, dates=shown) for draft in drafts if (shown := _date_in_row(draft))]
        dated = dated[: -1 : max(1, len(dated) // _DATES_COMPARED)] + dated[-1:]
        date_of = date_lookup(dated, site, now, self._history.notes.date_order)
        dates = [date for draft in dated if (date := date_of(draft.entry))]
        is_thread = bool(choice and choice.is_thread)
        has_own_dates = any(draft.dates for draft in drafts) and dates
        if site.item_selector and not has_own_dates and document.page.kind == "html" and next_link(document.page):
            is_thread = bool((main := main_list(document.page)) and main.is_thread)
        elif not dates and self._before and not self._before.last_page and not drafts[0].is_fresh:
            # Items have come at the end of a list that has one page so far.
            is_thread = is_thread or not next_link(document.page)
        if is_thread:
            # The opening post is the oldest even where the replies have the newest first.
            return len(dates) < _DATES_OF_AN_ORDER or dates[-1] >= dates[1]
        # Upcoming events ascend too, and end in the future.
        ascends = all(one <= other for one, other in pairwise(dates))
        return ascends and len(set(dates)) >= _DATES_OF_AN_ORDER and dates[-1] <= now

    async def _resumed_at(self, url: str) -> ListPage | None:
        """The page on which the list ended last time. None if deletions have shifted the pages."""
        page = await self._turn_to(url)
        # What filters turn away is not stored, and might be known.
        if page and (any(not draft.is_wanted for draft in page.drafts) or any(await self._are_known(page.drafts))):
            return page
        self._pages[1:] = []
        self._visited.discard(link_key(url))
        return None

    async def _read_to_the_end(self, first: ListPage) -> tuple[Bookmark, Reason]:
        site, page, before = self._site, first, self._before.last_page if self._before else ""
        if before and link_key(before) not in self._visited:
            resumed = await self._resumed_at(before)
            if self._failures:
                return Bookmark(last_page=before), ""
            page, before = resumed or first, before if resumed else ""
        reads_from_start = site.next_selector or "max_pages" in site.model_fields_set
        # The page on which it resumes does not count.
        most, url = site.max_pages + len(self._pages) - 1, await self._next_url(page)
        while url and site.max_pages > 1:
            room = most - len(self._pages)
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

    async def _guessed_url(self, page: ListPage) -> str | None:
        document, first = self._page_with_pager(page), self._page_with_pager(self._pages[0])
        if self._site.next_selector or not (document and first and page.drafts):
            return None
        is_logged_in = bool(self._site.login or self._site.cookies or self._site.private)
        url = await self._reader.compute(lambda: guessed_next_link(document.page, first.page.url, is_logged_in))
        taken = {*self._visited, *(link_key(draft.entry.link) for draft in page.drafts)}
        return url if url and link_key(url) not in taken else None

    async def _has_scripted_pager(self, page: ListPage) -> bool:
        document = self._page_with_pager(page)
        return bool(document and page.drafts and await self._reader.compute(lambda: has_scripted_pager(document.page)))

    async def _last_url(self, page: ListPage) -> str | None:
        document = self._page_with_pager(page)
        url = await self._reader.compute(lambda: last_link(document.page)) if document else None
        return url if url and link_key(url) not in self._visited else None

    def _page_with_pager(self, page: ListPage) -> Document | None:
        return self._reader.document if is_shortcut(page.found) else page.found.document

    async def _turn_to(self, url: str, is_guess: bool = False) -> ListPage | None:
        """None if it does not come. A page that is gone is the end of the list, unless next_selector led to it."""
        assert self._source and self._first.choice
        self._visited.add(link_key(url))
        try:
            found = await self._source.read(self._reader, self._first.choice, url)
            await self._reader.refuse_wall(found.document)
        except CrawlError as error:
            is_bookmark = self._before and url == self._before.last_page
            is_end = isinstance(error, HttpError) and error.is_gone and (is_bookmark or not self._site.next_selector)
            if not (is_end or is_guess):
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


def _date_in_row(draft: Draft) -> list[str]:
    """A row may show a date that no selector reads."""
    if draft.node is None:
        return []
    stamps: list[str] = draft.node.xpath(".//time/@datetime", smart_strings=False)
    texts = (clean_text(text_of(node, " ")) for node in draft.node.iter("*") if not len(node))
    return stamps[:1] or list(islice(filter(spot_date, texts), 1))


def _mark(draft: Draft) -> str:
    return mark_of(_spelled(draft.entry.as_on_page()))


def _spelled(entry: Entry) -> str:
    """Without the link's query, which may hold a token."""
    return f"{entry.title} {entry.link.partition('?')[0]} {entry.date_text_digest}"
