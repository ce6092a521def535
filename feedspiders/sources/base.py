"""What a source is. Each method has a default, so a source writes only those that apply to it."""

from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import urlsplit

from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.reader import Found, UrlReader


@dataclass(frozen=True, slots=True)
class View:
    """The site's page, as the sources are asked about it."""

    document: Document
    in_browser: bool = False
    # The list in its HTML, against which a source weighs its own.
    shown: Found | None = None


@dataclass(frozen=True, slots=True)
class Declined:
    """A source has no list to propose."""

    # For the log and `preview --why`.
    why: str
    # What kept it from looking. The user is told if no other source has a list.
    problems: tuple[Reason, ...] = ()


Proposal = Found | Declined


class Source:
    # As it is written in `source` and in a stored Choice.
    name: ClassVar[str]
    # What it looks for, as in "no ... was found".
    sought: ClassVar[str] = "list"
    # Whether it reads the site's HTML page, so that the browser may show it more.
    reads_html: ClassVar[bool] = True
    # Whether two rows with different `guid`s are always two items.
    has_own_ids: ClassVar[bool] = False
    # Whether its rows tell of changes that it saw, and are not the page's own items. It then decides how long they
    # stay, and they have no articles.
    lists_changes: ClassVar[bool] = False
    # Whether it makes sure by itself that its proposal is the followed list. Other sources' must hold known items.
    finds_again: ClassVar[bool] = False

    # Proposing a list.

    def given_by(self, site: Site) -> Choice | None:
        """The choice, where the definition leaves nothing to look for."""
        return None

    async def first_document(self, reader: UrlReader) -> Document | None:
        """The site's URL, fetched for a site that names this source. None if it can do without."""
        if self.reads_html and reader.site.asks_for_browser:
            return await reader.render(reader.url)
        return await reader.get(reader.url)

    def fits(self, page: Page) -> bool:
        """Whether the whole document is of this kind. No other source is then asked for a list in it."""
        return False

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        """Its list in a document that fits, or in an HTML page."""
        return Declined("the page is of another kind")

    async def propose_elsewhere(self, reader: UrlReader, page: Page) -> Proposal:
        """Its list at another address of the site, for when the page holds none."""
        return Declined("it has no other address")

    # Reading a list that was chosen.

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        """The first page of a given or remembered list. None means that it is gone, and is to be looked for anew."""
        found = await self.read(reader, choice)
        return found if found.listing.rows or self.given_by(reader.site) else None

    async def read(self, reader: UrlReader, choice: Choice, later_url: str | None = None) -> Found:
        """Fetch and read one page. Raises NotModified if the first is the same as at the last crawl."""
        document = await reader.fetch_list(choice, later_url, lambda page: self.count_items(page, reader, choice))
        return await self.found_in(document, reader, choice)

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        return await reader.compute(lambda: self.examine(document, reader, choice))

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        """One page's rows, compared with the stored items. Like `parse`, it runs in a thread and fetches nothing."""
        listing = self.parse(document.page, reader, choice)
        reader.stop_if_same_list(document, listing)
        return Found(listing, choice, document, comparison=reader.known.compare(listing))

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        raise NotImplementedError

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        """What the browser waits for. A "Loading" placeholder has the items' markup, but no link."""
        listing = self.parse(page, reader, choice)
        return listing.matches.get("link", len(listing.rows))

    async def read_or_render(self, reader: UrlReader, choice: Choice) -> Found:
        """Like `read`, but a page without items is also tried in the browser, if `dynamic` leaves that open."""
        found = await self.read(reader, choice)
        if found.listing.rows or choice.browser:
            return found
        rendering = choice.in_browser()
        document = await reader.try_browser(found.document, lambda page: self.count_items(page, reader, rendering))
        rendered = await self.found_in(document, reader, rendering) if document else found
        return rendered if rendered.listing.rows else found

    def why_empty(self, reader: UrlReader) -> Reason:
        """Why there are no items, and what to do."""
        if reader.remembered and reader.known:
            return problem(
                "list-gone",
                "the list that was followed is gone from {url}, and no other holds its items",
                "if the site really changed, {run.choose} or {command.reset}",
                url=reader.url,
                site=reader.site.name,
            )
        advice = "check the address, or set {key.item_selector}"
        return problem("nothing-found", "no {sought} was found at {url}", advice, sought=self.sought, url=reader.url)


class SiteFileSource(Source):
    """A feed or a sitemap: a file that a site publishes for programs, often at an address of its own."""

    reads_html = False
    # The name of the limit on the file's size.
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
