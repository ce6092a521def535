"""What the user's own spider finds: a SiteSpider's `extract`, or an ordinary Scrapy spider's whole crawl."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace

from feedspiders.errors import CrawlError, FeedspidersError, describe_exception
from feedspiders.extract.html_list import describe
from feedspiders.extract.loader import values_of
from feedspiders.extract.page import Page
from feedspiders.extract.pager import with_next_page
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.notes import Choice
from feedspiders.items import FeedItem
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.base import Source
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

    def __init__(self, code: SiteCode) -> None:
        self._code = code

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser)

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        found = await (self._code.crawl(reader) if self._code.crawl else self.read_or_render(reader, choice))
        if reader.history.notes.identity_digest not in ("", reader.site.identity_digest + self._code.digest):
            return found
        # A redesign may leave a spider yielding items without titles or links. That is checked unless it was edited.
        matches = {field: sum(field in row.values for row in found.listing.rows) for field in ("title", "link")}
        return replace(found, listing=replace(found.listing, matches=matches))

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        assert self._code.extract
        names = {"spider": reader.site.spider, "url": page.url}
        listing = describe(page) if page.root_name else Listing(page.url, page.url)
        try:
            for item in self._code.extract(page) or ():
                if not isinstance(item, FeedItem):
                    cause = 'the spider "{spider}" must yield FeedItems, not {kind}'
                    raise CrawlError(problem("no-feed-item", cause, kind=type(item).__name__, **names))
                listing.rows.append(Row(values_of(item)))
                if len(listing.rows) > page.limits.items:
                    raise page.limits.exceeded("items", f'what the spider "{reader.site.spider}" finds on {page.url}')
        except FeedspidersError:
            raise
        except Exception as error:
            cause = 'the spider "{spider}" failed on {url}: {failure}'
            raise CrawlError(problem("spider-failed", cause, failure=describe_exception(error), **names)) from None
        return with_next_page(listing, page, reader.site.next_selector)

    def why_empty(self, reader: UrlReader) -> Reason:
        cause, advice = 'the spider "{spider}" finds no items on {url}', "compare its code with the page"
        return problem("spider-empty", cause, advice, spider=reader.site.spider, url=reader.url)
