"""A site's sitemap: its newest pages, each described by its own metadata."""

import heapq
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote, urljoin, urlsplit

from msgspec import Struct, field

from feedspiders.errors import CrawlError, HttpError, LimitError
from feedspiders.extract import sitemap
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.media import is_media_url
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.extract.schema_org import describe_article
from feedspiders.extract.sitemap import Location
from feedspiders.extract.walls import without_wall
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.responses import is_put_off
from feedspiders.history.notes import Choice
from feedspiders.markup.links import link_key, web_url
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, problem
from feedspiders.sources.base import Declined, Proposal, SiteFileSource, View
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.threads import off_loop

# The pages that are given without a `limit`. Each costs a request the first time.
_NEWEST = 50
_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
# Bounds on requests: the sitemaps that are taken from robots.txt, and the files that are read in all.
_MAX_NAMED = 10
_MAX_FILES = 50
# The URLs without a date must all be remembered, so an index may have only as many as this many full files.
_UNDATED_FILES = 10
# The characters of such a URL's digest. Stored ones have as many, so with another number all would be new.
_DIGEST_LENGTH = 12


class SitemapPage(Struct, omit_defaults=True):
    lastmod: str = ""
    # Empty for a page that is gone.
    values: dict[str, list[str]] = field(default_factory=dict)
    # It is to be fetched again, whatever its `lastmod`.
    failed: bool = False


class SitemapMemory(Struct, omit_defaults=True):
    # The pages that were given last, so that they are not fetched again.
    pages: dict[str, SitemapPage] = field(default_factory=dict)
    # Digests of the URLs without a date that were ever found, separated by spaces.
    undated: str = ""


class SitemapSource(SiteFileSource):
    name = "sitemap"
    sought = "sitemap with pages"
    limit = "sitemap_mb"

    def fits(self, page: Page) -> bool:
        return sitemap.is_sitemap(page)

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        if self.fits(view.document.page):
            return await self.read(reader, Choice(self.name))
        return Declined("the page is no sitemap")

    async def propose_elsewhere(self, reader: UrlReader, page: Page) -> Proposal:
        if reader.remembered and reader.remembered.source != self.name:
            return Declined("it costs too many requests to try at each crawl of a site that broke")
        named: list[str] = []
        with suppress(CrawlError):
            named = await reader.fetch.sitemaps_of(page.url)
        for urls in (named[:_MAX_NAMED], *([urljoin(page.url, path)] for path in _USUAL_PATHS)):
            documents = {url: await self.look_at(url, reader) for url in urls}
            if sitemaps := tuple(url for url, one in documents.items() if one and self.fits(one.page)):
                found = await self.read(reader, Choice(self.name, sitemaps))
                listing = found.listing
                listing.title, listing.description, listing.language = page.title, page.description, page.language
                listing.image = web_url(page.meta.get("og:image", ""), page.base_url) or ""
                return found
        return Declined("the site has none")

    async def read(self, reader: UrlReader, choice: Choice, later_url: str | None = None) -> Found:
        pages = [(await reader.get(url, limit=self.limit)).page for url in choice.urls or [reader.url]]
        walk = SitemapReader(reader.fetch, reader.url, reader.memory(SitemapMemory))
        listing = await walk.read(pages)
        comparison = await off_loop(reader.known.compare, listing)
        return Found(listing, choice, memory=walk.memory, comparison=comparison, problems=tuple(walk.problems))


class SitemapReader:
    def __init__(self, fetch: Fetcher, url: str, before: SitemapMemory | None) -> None:
        """`url` is the site's. Unless it is a sitemap itself, only pages under its path count."""
        self._fetch, self._url, self._before = fetch, url, before
        site = fetch.site
        # `limit` counts what the filters let through.
        wanted = max(site.limit or 0, _NEWEST) if site.include or site.exclude else site.limit or _NEWEST
        self._count = min(wanted, fetch.sample or fetch.limits.items)
        self._most_undated = _UNDATED_FILES * fetch.limits.sitemap_urls
        self._newest: list[tuple[float, Location]] = []
        self._undated: dict[str, Location] = {}
        self.memory = SitemapMemory()
        self.problems: list[Reason] = []

    async def read(self, sitemaps: list[Page]) -> Listing:
        is_section = all(page.url != self._url for page in sitemaps) and not self._url.endswith((".xml", ".gz"))
        await self._walk(sitemaps, _section_of(self._url) if is_section else "")
        listing = Listing(self._url, self._url)
        for location in await off_loop(self._chosen):
            page = self.memory.pages[location.url] = await self._describe(location)
            if page.values:
                listing.rows.append(Row(page.values, base_url=location.url))
        return listing

    async def _walk(self, roots: list[Page], section: str) -> None:
        waiting: deque[tuple[float, str]] = deque()
        seen = {page.url for page in roots}

        def take_in(page: Page) -> None:
            found = sitemap.locations(page)
            if sitemap.is_index(page):
                # Those without a date may hold anything, and generators append their newest last.
                children = [(_moment(child.lastmod) or float("inf"), child.url) for child in reversed(list(found))]
                waiting.extend(sorted(children, key=lambda child: -child[0]))
            else:
                self._collect([location for location in found if self._counts(location.url, section)])

        for root in roots:
            await off_loop(take_in, root)
        while waiting:
            changed, url = waiting.popleft()
            if url in seen or (len(self._newest) == self._count and changed < self._newest[-1][0]):
                continue
            if len(seen) > _MAX_FILES:
                cause, advice = "only {count} files of the sitemap were read", "set {key.url} to the one that matters"
                self.problems.append(problem("many-sitemaps", cause, advice, count=_MAX_FILES))
                return
            seen.add(url)
            try:
                await off_loop(take_in, await off_loop(_part_in, await self._fetch.get(url, limit="sitemap_mb")))
            except LimitError:
                raise
            except CrawlError as error:
                self.problems.append(problem("sitemap-part", "a part of the sitemap failed: {error}", error=error))

    def _counts(self, url: str, section: str) -> bool:
        if section and link_key(url) == link_key(self._url):
            return False
        return section in ("", "/") or unquote(urlsplit(url).path).startswith(section)

    def _collect(self, locations: list[Location]) -> None:
        dated = {location.url: (moment, location) for moment, location in self._newest}
        # If a great many pages all have one date, it is that of the site's last build, and says nothing about them.
        is_build_date = len(locations) > max(self._count, _NEWEST) and len({one.lastmod for one in locations}) == 1
        for location in locations:
            if not is_build_date and (moment := _moment(location.lastmod)):
                dated.setdefault(location.url, (moment, location))
            else:
                self._undated.setdefault(digest(link_key(location.url))[:_DIGEST_LENGTH], location)
        self._newest = heapq.nlargest(self._count, dated.values(), key=lambda pair: pair[0])
        if len(self._undated) > self._most_undated:
            cause = "the sitemap of {url} has over {most:,} URLs without a date"
            advice = "set {key.url} to the file or the section that matters, or raise FEEDSPIDERS_MAX_SITEMAP_URLS"
            raise LimitError(problem("large-sitemap", cause, advice, url=self._url, most=self._most_undated))

    def _chosen(self) -> list[Location]:
        dated = [location for _, location in self._newest]
        if self._before is None:
            self.memory.undated = " ".join(self._undated)
            return [*dated, *self._undated.values()][: self._count]
        is_full = len(dated) == self._count and not (self._fetch.site.limit or self._fetch.sample)
        if is_full and self._before.pages and self._before.pages.keys().isdisjoint(one.url for one in dated):
            cause = "the {count} newest pages in the sitemap of {url} are all new, so items may have been missed"
            advice = "shorten {key.interval}, or set a higher {key.limit}"
            self.problems.append(problem("gap", cause, advice, count=self._count, url=self._url))
        found_before = dict.fromkeys(self._before.undated.split())
        # Those past the count stay unseen, so that the next crawl gives them.
        unseen = [key for key in self._undated if key not in found_before][: self._count]
        # One that is missing today, as from a file that failed, must not be new when it is back.
        missing = [key for key in found_before if key not in self._undated][-self._most_undated :]
        self.memory.undated = " ".join([*missing, *(key for key in found_before if key in self._undated), *unseen])
        still_there = {location.url: location for location in self._undated.values()}
        given = [still_there[url] for url in self._before.pages if url in still_there]
        return list(dict.fromkeys([*(self._undated[key] for key in unseen), *dated, *given]))[: self._count]

    async def _describe(self, location: Location) -> SitemapPage:
        before = self._before.pages.get(location.url) if self._before else None
        if before and before.lastmod == location.lastmod and not before.failed:
            return before
        values: Values = {}
        is_waiting = False
        try:
            if url := web_url(location.url, self._url):
                described = {} if is_media_url(url) else await off_loop(_values_in, await self._fetch.get(url))
                values = {"title": [unquote(url.rstrip("/").rpartition("/")[2])]} | described
        except CrawlError as error:
            is_waiting = is_put_off(error)
            if not (isinstance(error, HttpError) and error.is_gone) and not location.title:
                self.problems.append(problem("sitemap-page", "a page of the sitemap failed: {error}", error=error))
                return SitemapPage(location.lastmod, before.values if before else {}, failed=True)
        if location.title:
            values["title"] = [location.title]
        if values:
            dates = [location.published, *values.get("date", ()), location.lastmod]
            values |= {"link": [location.url], "date": list(filter(None, dates))}
        return SitemapPage(location.lastmod, values, failed=is_waiting)


def _part_in(document: Document) -> Page:
    page = without_wall(document.page)
    if page.root_name == "html" and not sitemap.is_sitemap(page):
        raise CrawlError(problem("no-sitemap", "{url} is a web page, and no sitemap", url=page.url))
    return page


def _values_in(document: Document) -> Values:
    return describe_article(without_wall(document.page)) if document.is_text else {}


def _section_of(url: str) -> str:
    path = unquote(urlsplit(url).path)
    folder, _, last = path.rpartition("/")
    return f"{folder}/" if "." in last or not last else f"{path}/"


def _moment(lastmod: str) -> float:
    """0 for what is no date."""
    try:
        moment: datetime | None = datetime.fromisoformat(lastmod) if lastmod else None
    except ValueError:
        try:
            moment = DateReader(datetime.now(UTC)).read([lastmod]) if lastmod[:4].isdigit() or "," in lastmod else None
        except ValueError:
            return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment and moment.year > 1970 else 0
