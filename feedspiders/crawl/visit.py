"""One site's visit, top to bottom. Each step returns a value, and only `FeedPipeline` stores anything."""

from feedspiders.crawl.checks import FieldCheck
from feedspiders.crawl.drafts import Drafter
from feedspiders.crawl.enriching import enrich
from feedspiders.crawl.matching import match_with_history
from feedspiders.crawl.page_turning import PageTurner
from feedspiders.crawl.reading import Reading, UrlReading
from feedspiders.crawl.reporting import Reporter
from feedspiders.crawl.snapshots import usable_snapshot
from feedspiders.errors import CrawlError, DefinitionError
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import History
from feedspiders.problems import Reason
from feedspiders.site.selectors import SelectorError
from feedspiders.sources.finding import find_list, source_named, why_empty
from feedspiders.sources.reader import NotModified, UrlReader
from feedspiders.sources.spider import SiteCode
from feedspiders.threads import off_loop

# An address with a date in it may be missing over a month's turn or a holiday, but not for good.
_LONGEST_AWAITED = 35 * 86400
# One that has never been there is more likely mistyped.
_LONGEST_AWAITED_AT_FIRST = 3 * 86400


class Visit:
    def __init__(
        self, history: History, fetch: Fetcher, now: float, force: bool = False, code: SiteCode | None = None
    ) -> None:
        """With `force`, nothing is skipped for being known."""
        self._site = site = fetch.site
        self._history, self._now, self._force = history, now, force
        self._code = code or SiteCode()
        self._report = Reporter(history, fetch, now, self._code)
        self._since = None if force else usable_snapshot(site, history, self._report.revision, now)
        since = self._since if self._since and self._since.by_first_page else None
        self._drafter = Drafter(site, history, self._report.revision, reuse=not force)
        # A preview and a repair look at these two afterwards.
        self.readers = [
            UrlReader(url, site, history, fetch, now, since, self._drafter.stored_row)
            for url in dict.fromkeys(site.url)
        ]
        self.reading = Reading(site, history, now)

    async def run(self) -> SiteDone:
        """Raises only DefinitionError. Any other trouble is the outcome."""
        try:
            return await self._steps()
        except NotModified as unchanged:
            assert self._since
            return self._report.repeat(self._since, unchanged.document)
        except CrawlError as error:
            return self._report.failure(error)
        except SelectorError as error:
            raise DefinitionError(self._site.name, {"a selector": str(error)}) from None

    async def _steps(self) -> SiteDone:
        report = self._report

        # Fetch, choose and read. A first page that is as it was ends the visit here, by NotModified.
        self.reading = reading = await self._read_all()
        if not any(page.drafts for page in reading.pages) and not self._may_be_empty(reading):
            return report.empty(reading, await self._why_empty(reading.urls[0]))
        if self._since and self._since.digest == reading.digest and not reading.failures:
            return report.same_content(self._since, reading)

        # Match the rows with the stored items.
        fields = FieldCheck(reading)
        matching = await off_loop(match_with_history, reading, fields, report.is_identity_edited)
        if not any(matching.matches) and ("title" in fields.lost or "link" in fields.lost):
            # What item_selector matches has neither the form nor the items of the list: a notice, most likely.
            return report.empty(reading, await self._why_empty(reading.urls[0]))

        # Enrich them with articles and the like, and report.
        enriched = await enrich(matching, reading)
        return report.items(reading, fields, matching, enriched)

    async def _read_all(self) -> Reading:
        """Raises the first error if no URL could be read."""
        site, history = self._site, self._history
        urls, errors = [], []
        for reader in self.readers:
            try:
                urls.append(await self._read(reader))
            except CrawlError as error:
                errors.append(error)
        if not urls:
            raise errors[0]
        return Reading(site, history, self._now, urls, [error.problem for error in errors])

    async def _read(self, reader: UrlReader) -> UrlReading:
        site = self._site
        first = await find_list(reader, self._code)
        source = source_named(first.choice.source, self._code) if first.choice else None
        if len(site.url) > 1 and not (first.listing.rows or first.is_awaited or site.allow_empty):
            # The other URLs make the crawl a good one, so this one must be told of.
            cause = await off_loop(why_empty, first, reader, self._code)
            return UrlReading(reader, source, first, failures=(cause, *first.problems))
        is_thorough = self._force or self._report.is_edited or self._history.notes.incomplete or site.watch_fields
        return await PageTurner(reader, source, first, self._drafter, bool(is_thorough)).read()

    def _may_be_empty(self, reading: Reading) -> bool:
        last_new = self._history.record.last_new or self._now
        patience = _LONGEST_AWAITED if self._history.notes.addresses else _LONGEST_AWAITED_AT_FIRST
        is_awaited = any(url.first.is_awaited for url in reading.urls) and self._now - last_new < patience
        return self._site.allow_empty or is_awaited

    async def _why_empty(self, url: UrlReading) -> Reason:
        return await off_loop(why_empty, url.first, url.reader, self._code)
