"""One site's visit, top to bottom: pages, identity, dates, articles, verdict."""

from collections.abc import Sequence

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from feedspiders import __version__
from feedspiders.crawl.checks import FieldCheck, date_problems, id_problems, paging_remarks
from feedspiders.crawl.dating import date_lookup, read_dates, stamp_short_dates
from feedspiders.crawl.drafts import Draft, Drafter
from feedspiders.crawl.enriching import Enriched
from feedspiders.crawl.paging import Reading
from feedspiders.crawl.snapshots import usable_snapshot, with_validators
from feedspiders.errors import CrawlError, DefinitionError, NoListError
from feedspiders.extract.filters import passes_filters
from feedspiders.extract.links import clean_link
from feedspiders.extract.text import clean_text
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.about import About
from feedspiders.history.identity import recognise
from feedspiders.history.merge import adopt
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Snapshot
from feedspiders.history.pairing import Rules
from feedspiders.history.record import Outcome
from feedspiders.history.repeats import first_mentions
from feedspiders.history.report import SiteDone
from feedspiders.site.selectors import SelectorError
from feedspiders.sources.base import source_named
from feedspiders.sources.choosing import why_empty
from feedspiders.sources.reader import NotModified, UrlReader
from feedspiders.sources.spider import SiteCode
from feedspiders.threads import off_loop

_EVIDENCE_FIELDS = frozenset({"title", "link", "guid", "description"})
_PROBLEMS_TOLD = 5
# An address with a date in it may be missing over a month's turn or a holiday, but not for good.
_LONGEST_AWAITED = 35 * 86400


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
        is_awaited = any(found.is_awaited for found in firsts) and self._now - last_new < _LONGEST_AWAITED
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
        site, notes, reading = self._site, self._notes, self.reading
        fields = FieldCheck(reading)
        drafts, matches, rules = await off_loop(self._recognised, fields.lost)
        if not any(matches) and ("title" in fields.lost or "link" in fields.lost):
            # What item_selector matches has neither the form nor the items of the list: a notice, most likely.
            return await self._empty()
        kept = [(draft, match) for draft, match in zip(drafts, matches, strict=True) if draft.is_wanted][: site.limit]
        listed = await off_loop(self._adopt, kept, drafts, fields)
        problems = [*reading.problems, *fields.problems(site), *id_problems(reading, drafts)]
        problems += date_problems([draft for draft, _ in kept], listed, bool(notes.date_order and not site.date_order))
        fresh = {entry.guid for entry, (draft, _) in zip(listed, kept, strict=True) if draft.is_fresh}
        enriched = Enriched(listed, fresh)
        if not any(source.lists_changes for source in reading.sources):
            await enriched.fetch_details(self._history, self._fetch)
        if site.watch_fields:
            pairs = zip(drafts, matches, strict=True)
            turned_away = {match.guid: draft.entry for draft, match in pairs if match and not draft.is_wanted}
            enriched.add_changes(self._history, self._fetch, turned_away, self._now)
        problems += enriched.problems

        founds = [page.found for page in reading.pages]
        remarks = [*(remark for found in founds for remark in found.remarks), *fields.remarks(site)]
        told = dict.fromkeys([*problems[:_PROBLEMS_TOLD], *remarks, *paging_remarks(reading)])
        done = self._done("partial" if problems else "ok", "; ".join(told))
        done.listed, done.fresh, done.rules, done.about = listed, enriched.fresh, rules, self._about()
        done.notice = self._fetch.secrets.hide(next((found.notice for found in founds if found.notice), ""))
        done.forgotten = self._outdated_changes(listed)
        done.withdrawn = {*self._withdrawn(matches, listed), *done.forgotten}
        notes.incomplete = bool(reading.problems)
        if notes.incomplete or any(found.is_awaited for found in founds):
            whole = (page for page in reading.pages if not page.found.problems and not page.found.is_awaited)
            done.pages_read = {page.name for page in whole}
        notes.snapshot = None if notes.incomplete or enriched.is_unfinished else self._snapshot(done)
        notes.fields, notes.watched = fields.watched, enriched.watched
        self._note_sources()
        return done

    def _rules(self, drafts: Sequence[Draft], lost_fields: Sequence[str]) -> Rules:
        notes = self._notes
        is_edited = notes.identity_digest not in ("", self._identity_digest)
        has_moved = any(notes.choices.get(url, one.choice) != one.choice for url, one in self.reading.firsts.items())
        lost_evidence = not _EVIDENCE_FIELDS.isdisjoint(lost_fields)
        # A later release may read a feed's faulty links in another way.
        is_upgraded = notes.release != __version__ and any(source.name == "feed" for source in self.reading.sources)
        is_redefined = is_edited or has_moved or lost_evidence or is_upgraded
        date_of = date_lookup(drafts, self._site, self._now, notes.date_order)
        return Rules(notes.tokens, self.reading.has_own_ids, is_redefined, self._now, date_of)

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

    def _recognised(self, lost_fields: Sequence[str]) -> tuple[list[Draft], list[Entry | None], Rules]:
        """The page's distinct items in the feed's order, and the stored entry that each of them is."""
        drafts = [draft for page in self.reading.pages for draft in page.drafts]
        stamp_short_dates(drafts, self._site, self._now)
        drafts = [drafts[at] for at in first_mentions([draft.entry for draft in drafts], self.reading.has_own_ids)]
        if self._site.reverse:
            drafts.reverse()
        rules = self._rules(drafts, lost_fields)
        matches, self._notes.tokens = recognise([draft.entry for draft in drafts], self._history.known, rules)
        return drafts, matches, rules

    def _adopt(
        self, kept: Sequence[tuple[Draft, Entry | None]], on_page: Sequence[Draft], fields: FieldCheck
    ) -> list[Entry]:
        site, notes = self._site, self._notes
        redate = notes.date_digest not in ("", site.date_digest)
        undated = [
            draft for draft, match in kept if draft.is_fresh and (match is None or redate or match.dating != "page")
        ]
        notes.date_order = read_dates(undated, on_page, site, self._now, notes.date_order)
        for draft, match in kept if fields.lost else ():
            if match and draft.is_fresh:
                fields.keep_lost_values(draft.entry, match)
        return adopt(
            [draft.entry for draft, _ in kept], [match for _, match in kept], self._history.known, self._now, redate
        )

    def _withdrawn(self, matches: Sequence[Entry | None], listed: Sequence[Entry]) -> set[str]:
        """What an edit of the definition turns away leaves the feed at once, without waiting for `retention`."""
        site, history = self._site, self._history
        if not self._is_edited or not history.notes.definition:
            return set()
        unwanted = [entry for entry in history.entries if not passes_filters(entry.as_item(site.name), site)]
        # After a bad crawl, new selectors are a repair, and the items that left meanwhile belong to the same list.
        if history.notes.list_digest != site.list_digest and not self.reading.problems:
            if not any(matches):
                unwanted = history.entries
            elif history.record.outcome in ("ok", "unchanged"):
                unwanted += [entry for entry in history.entries if entry.last_seen is None]
        return {entry.guid for entry in (*unwanted, *filter(None, matches))} - {entry.guid for entry in listed}

    def _outdated_changes(self, listed: Sequence[Entry]) -> set[str]:
        pages = self.reading.pages
        names = {
            page.name for page in pages if page.found.choice and source_named(page.found.choice.source).lists_changes
        }
        if not names:
            return set()
        return {entry.guid for entry in self._history.entries if entry.page in names} - {entry.guid for entry in listed}

    def _about(self) -> About:
        if not self.reading.pages:
            return self._history.about or About()
        listing = self.reading.pages[0].found.listing
        link = listing.home_url or clean_link(self.reading.readers[0].url, "") or ""
        return About.of(listing, link, self._history.about)

    def _snapshot(self, done: SiteDone) -> Snapshot:
        snapshot = Snapshot(self._revision, self.reading.digest, done.outcome, done.message, fetched=self._now)
        return with_validators(snapshot, self.reading.deciding_document)
