"""What the user's own spider finds: a SiteSpider's `extract`, or an ordinary Scrapy spider's whole crawl."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from feedspiders.errors import CrawlError, FeedspidersError, describe_exception
from feedspiders.extract.html_list import describe
from feedspiders.extract.loader import values_of
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.notes import Choice
from feedspiders.items import FeedItem
from feedspiders.site import Site
from feedspiders.sources.base import Source
from feedspiders.sources.html import with_next_page
from feedspiders.sources.reader import Found, UrlReader


@dataclass(frozen=True, slots=True)
class SiteCode:
    """A site's spider. It has either `extract` or `crawl`."""

    extract: Callable[[Page], Iterable[FeedItem]] | None = None
    # Of the spider's module. An edit of it may give the same item another title or link.
    digest: str = ""
    # Of the other modules that it may import.
    helpers_digest: str = ""
    crawl: Callable[[UrlReader], Awaitable[Found]] | None = None


class SpiderSource(Source):
    name = "spider"
    has_own_ids = True

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser)

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        assert reader.code
        found = await (reader.code.crawl(reader) if reader.code.crawl else self.read_or_render(reader, choice))
        # After a redesign, a spider may go on yielding items that lack what they had. An edited one may mean to.
        if reader.history.notes.identity_digest in ("", reader.site.identity_digest + reader.code.digest):
            rows = found.listing.rows
            found.listing.matches = {field: sum(field in row.values for row in rows) for field in ("title", "link")}
        return found

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        assert reader.code and reader.code.extract
        spider = f'the spider "{reader.site.spider}"'
        listing = describe(page) if page.root_name else Listing(page.url, page.url)
        try:
            for item in reader.code.extract(page) or ():
                if not isinstance(item, FeedItem):
                    raise CrawlError(f"{spider} must yield FeedItems, not {type(item).__name__}")
                listing.rows.append(Row(values_of(item)))
                if len(listing.rows) > page.limits.items:
                    raise page.limits.exceeded("items", f"what {spider} finds on {page.url}")
        except FeedspidersError:
            raise
        except Exception as error:
            raise CrawlError(f"{spider} failed on {page.url}: {describe_exception(error)}") from None
        return with_next_page(listing, page, reader)

    def why_empty(self, reader: UrlReader) -> str:
        return f'the spider "{reader.site.spider}" finds no items on {reader.url}; compare its code with the page'


SOURCE = SpiderSource()
