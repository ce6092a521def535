"""Reading all of a site's pages: each of its URLs, and the pages that follow them."""

from dataclasses import dataclass, field

from feedspiders.crawl.discovery import find_list
from feedspiders.crawl.drafts import Draft, Drafter
from feedspiders.crawl.lists import Found, ListReader
from feedspiders.crawl.sources import Extract
from feedspiders.errors import CrawlError
from feedspiders.extract.feed import is_feed
from feedspiders.extract.links import link_key
from feedspiders.extract.page import Page
from feedspiders.extract.text import digest
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.identity import recognise
from feedspiders.history.model import History
from feedspiders.history.notes import Snapshot
from feedspiders.history.pairing import Rules


@dataclass(slots=True)
class Sheet:
    """One page that was read."""

    found: Found
    drafts: list[Draft]
    # What its entries record as their page.
    name: str


@dataclass(slots=True)
class Reading:
    history: History
    fetch: Fetcher
    drafter: Drafter
    extract: Extract | None
    now: float
    # Whether paging may stop at a page that holds only known items.
    may_stop_early: bool
    sheets: list[Sheet] = field(default_factory=list)
    # The first page behind each of the site's URLs.
    firsts: dict[str, Found] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # The first URL's page, for previews.
    page: Page | None = None

    async def read(self, since: Snapshot | None) -> None:
        """Raises the first error if no URL could be read, and NotModified if the first page fits `since`."""
        urls, errors = list(dict.fromkeys(self.fetch.site.url)), []
        for url in urls:
            try:
                await self._read_from(url, since)
            except CrawlError as error:
                errors.append(error)
        if len(errors) == len(urls):
            raise errors[0]
        self.problems += map(str, errors)

    @property
    def telling_document(self) -> Document | None:
        """The first page, if it alone tells whether anything changed."""
        site = self.fetch.site
        if len(site.url) > 1 or not self.sheets or (site.reverse and site.next_selector):
            return None
        # An empty page may be a shell, whose list the browser or a feed gives next time.
        return self.sheets[0].found.document if self.sheets[0].drafts or site.dynamic is False else None

    @property
    def digest(self) -> str:
        """Of the content that was read."""
        if document := self.telling_document:
            return document.digest
        founds = (sheet.found for sheet in self.sheets)
        return digest(
            [one.document.digest if one.document else [row.values for row in one.listing.rows] for one in founds]
        )

    async def _read_from(self, url: str, since: Snapshot | None) -> None:
        site = self.fetch.site
        reader = ListReader(url, self.history, self.fetch, self.extract, self.problems)
        found = self.firsts[url] = await find_list(reader, since, self.now)
        self.page = self.page or reader.page
        if site.kind == "page" and found.listing.rows and reader.page and is_feed(reader.page):
            self.problems.append(f'{url} is a feed, which selectors misread; set "source" to "feed"')
        if not found.listing.rows and reader.browser_error:
            self.problems.append(f"the browser was tried too, but {reader.browser_error}")
        if not found.listing.rows and len(site.url) > 1 and not site.allow_empty:
            self.problems.append(f"{url} gives no items")
            return
        sheet = self._add(found, "" if url == site.url[0] else url)
        visited = {link_key(url), link_key(found.listing.url)}
        for _ in range(site.max_pages - 1):
            following = found.listing.next_url
            if not following or not found.choice or not found.listing.rows:
                return
            if link_key(following) in visited or self._has_enough() or self._is_all_known(sheet):
                return
            visited.add(link_key(following))
            try:
                found = await reader.read(found.choice, url=following)
            except CrawlError as error:
                self.problems.append(f"a later page failed: {error}")
                return
            sheet = self._add(found, following)

    def _add(self, found: Found, name: str) -> Sheet:
        self.sheets.append(Sheet(found, self.drafter.draft(found.listing, name), name))
        return self.sheets[-1]

    def _has_enough(self) -> bool:
        site = self.fetch.site
        wanted = {draft.entry.fingerprint for sheet in self.sheets for draft in sheet.drafts if draft.is_wanted}
        return bool(site.limit and len(wanted) >= site.limit and not site.reverse)

    def _is_all_known(self, sheet: Sheet) -> bool:
        if not self.may_stop_early:
            return False
        rules = Rules(self.history.notes.tokens, self.fetch.site.has_own_ids)
        matches, _ = recognise([draft.entry for draft in sheet.drafts], self.history.known, rules)
        wanted = [match for draft, match in zip(sheet.drafts, matches, strict=True) if draft.is_wanted]
        return bool(wanted) and all(wanted)
