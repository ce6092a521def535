"""One site's visit, top to bottom: pages, identity, dates, articles, verdict."""

from functools import partial

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from feedspiders import __version__
from feedspiders.crawl.checks import FieldCheck, date_problems, filter_problems, id_problems, paging_remarks
from feedspiders.crawl.drafts import Drafter
from feedspiders.crawl.enriching import enrich
from feedspiders.crawl.matching import match_with_history
from feedspiders.crawl.paging import Reading
from feedspiders.crawl.snapshots import usable_snapshot, with_validators
from feedspiders.crawl.withdrawals import outdated_changes, turned_away_by_edit
from feedspiders.errors import CrawlError, DefinitionError, NoListError
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.about import About
from feedspiders.history.model import History
from feedspiders.history.notes import Snapshot
from feedspiders.history.record import Outcome
from feedspiders.history.report import SiteDone
from feedspiders.markup.links import clean_link
from feedspiders.markup.text import clean_text
from feedspiders.site.selectors import SelectorError
from feedspiders.sources.choosing import why_empty
from feedspiders.sources.reader import NotModified, UrlReader
from feedspiders.sources.spider import SiteCode
from feedspiders.threads import off_loop

_PROBLEMS_TOLD = 5
# An address with a date in it may be missing over a month's turn or a holiday, but not for good.
_LONGEST_AWAITED = 35 * 86400
# One that has never been there is more likely mistyped.
_LONGEST_AWAITED_AT_FIRST = 3 * 86400


class Visit:
    def __init__(
        self, history: History, fetch: Fetcher, now: float, force: bool = False, code: SiteCode | None = None
    ) -> None:
        self._history, self._fetch, self._now = history, fetch, now
        self._site = site = fetch.site
        self._code = code or SiteCode()
        self._revision = site.digest + self._code.digest + self._code.helpers_digest
        self._is_edited = history.notes.definition != self._revision
        self._notes = replace(history.notes)
        self._since = since = None if force else usable_snapshot(site, history, self._revision, now)
        first_page = since if since and since.by_first_page else None
        readers = [UrlReader(url, history, fetch, now, first_page, code) for url in dict.fromkeys(site.url)]
        thorough = force or self._is_edited or history.notes.incomplete or site.reads_every_page
        self.reading = Reading(readers, Drafter(site, history, self._revision, reuse=not force), not thorough)

    async def run(self) -> SiteDone:
        """Raises only DefinitionError. Any other trouble is the outcome."""
        reading, since = self.reading, self._since
        try:
            await reading.read()
            if not any(page.drafts for page in reading.pages) and not self._may_be_empty():
                return await self._empty()
            if since and since.digest == reading.digest and not reading.problems:
                self._note_sources()
                return self._repeat(since, None)
            return await self._listed()
        except NotModified as unchanged:
            assert since
            return self._repeat(since, unchanged.document)
        except CrawlError as error:
            return self._done("empty" if isinstance(error, NoListError) else "failed", str(error))
        except SelectorError as error:
            raise DefinitionError(self._site.name, {"a selector": str(error)}) from None

    def _may_be_empty(self) -> bool:
        firsts, last_new = self.reading.firsts.values(), self._history.record.last_new or self._now
        patience = _LONGEST_AWAITED if self._notes.addresses else _LONGEST_AWAITED_AT_FIRST
        is_awaited = any(found.is_awaited for found in firsts) and self._now - last_new < patience
        return self._site.allow_empty or is_awaited

    def _done(self, outcome: Outcome, message: str) -> SiteDone:
        self._notes.robots = self._fetch.robots
        message = clean_text(self._fetch.secrets.hide(message))
        return SiteDone(
            self._site, self._history, self._now, outcome, self._notes, message, not_before=self._fetch.not_before
        )

    def _repeat(self, snapshot: Snapshot, document: Document | None) -> SiteDone:
        self._notes.snapshot = with_validators(snapshot, document)
        return self._done("unchanged" if snapshot.outcome == "ok" else snapshot.outcome, snapshot.message)

    async def _empty(self) -> SiteDone:
        reader = self.reading.readers[0]
        first = self.reading.firsts.get(reader.written_url)
        is_awaited = first and first.is_awaited
        cause = f'{reader.url} does not exist; check the date in "url"' if is_awaited else None
        causes = [cause or await off_loop(why_empty, reader), *self.reading.problems[:1]]
        done = self._done("empty", "; ".join(dict.fromkeys(causes)))
        self._notes.snapshot = self._snapshot(done)
        return done

    async def _listed(self) -> SiteDone:
        site, history, notes, reading = self._site, self._history, self._notes, self.reading
        fields = FieldCheck(reading)
        is_redefined = notes.identity_digest not in ("", self._identity_digest)
        match = partial(match_with_history, reading, fields, is_redefined)
        matching = match() if reading.is_quick_to_match else await off_loop(match)
        if not any(matching.matches) and ("title" in fields.lost or "link" in fields.lost):
            # What item_selector matches has neither the form nor the items of the list: a notice, most likely.
            return await self._empty()
        notes.tokens, notes.date_order = matching.tokens, matching.date_order
        problems = [*reading.problems, *fields.problems(site), *id_problems(reading, matching.drafts)]
        problems += date_problems(matching.kept, matching.listed, bool(notes.date_order and not site.date_order))
        problems += filter_problems(reading, matching.kept)
        enriched = await enrich(matching, reading)
        problems += enriched.problems

        founds = [page.found for page in reading.pages]
        remarks = [*(remark for found in founds for remark in found.remarks), *fields.remarks(site)]
        told = dict.fromkeys([*problems[:_PROBLEMS_TOLD], *remarks, *paging_remarks(reading)])
        done = self._done("partial" if problems else "ok", "; ".join(told))
        done.listed, done.fresh, done.rules, done.about = enriched.listed, enriched.fresh, matching.rules, self._about()
        done.notice = self._fetch.secrets.hide(next((found.notice for found in founds if found.notice), ""))
        done.withdrawn = done.forgotten = outdated_changes(reading, done.listed)
        if self._is_edited and history.notes.definition:
            done.withdrawn = done.withdrawn | turned_away_by_edit(reading, matching)
        notes.incomplete = bool(reading.problems) or reading.has_gap
        if notes.incomplete or any(found.is_awaited for found in founds):
            whole = (page for page in reading.pages if not page.found.problems and not page.found.is_awaited)
            done.pages_read = {page.name for page in whole}
        notes.snapshot = None if notes.incomplete or enriched.is_unfinished else self._snapshot(done)
        notes.fields, notes.watched = fields.watched, enriched.watched
        self._note_sources()
        return done

    def _note_sources(self) -> None:
        """Where the items were found, and under which definition. A URL that failed keeps its notes."""
        site, notes = self._site, self._notes
        notes.choices = {url: choice for url, choice in notes.choices.items() if url in site.url}
        notes.memories = {url: memory for url, memory in notes.memories.items() if url in site.url}
        notes.addresses = {url: address for url, address in notes.addresses.items() if url in site.url}
        for url, found in self.reading.firsts.items():
            if found.choice:
                notes.choices[url] = found.choice
            if found.memory is not None:
                notes.memories[url] = Raw(encode(found.memory))
            if not found.is_awaited and (address := site.address(url, self._now)) != url:
                notes.addresses[url] = address
        notes.definition, notes.list_digest, notes.release = self._revision, site.list_digest, __version__
        notes.identity_digest, notes.date_digest = self._identity_digest, site.date_digest

    @property
    def _identity_digest(self) -> str:
        return self._site.identity_digest + self._code.digest

    def _about(self) -> About:
        if not self.reading.pages:
            return self._history.about or About()
        listing = self.reading.pages[0].found.listing
        link = listing.home_url or clean_link(self.reading.readers[0].url, "") or ""
        return About.of(listing, link, self._history.about)

    def _snapshot(self, done: SiteDone) -> Snapshot:
        snapshot = Snapshot(self._revision, self.reading.digest, done.outcome, done.message, fetched=self._now)
        return with_validators(snapshot, self.reading.deciding_document)
