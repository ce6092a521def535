"""One site's visit, top to bottom: pages, identity, dates, articles, verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from feedspiders.crawl.articles import add_articles
from feedspiders.crawl.checks import FieldCheck, date_problems, id_problems, paging_remarks, why_empty
from feedspiders.crawl.dating import read_dates, stamp_short_dates
from feedspiders.crawl.drafts import Draft, Drafter
from feedspiders.crawl.paging import Reading
from feedspiders.crawl.snapshots import NotModified, usable_snapshot, with_validators
from feedspiders.crawl.sources import Extract
from feedspiders.errors import CrawlError, DefinitionError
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
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import SelectorError

_EVIDENCE_FIELDS = frozenset({"title", "link", "guid", "description"})


@dataclass(frozen=True, slots=True)
class SiteCode:
    """A per-site spider's parsing, and a digest of its source."""

    extract: Extract
    digest: str


class Visit:
    def __init__(
        self, history: History, fetch: Fetcher, now: float, force: bool = False, code: SiteCode | None = None
    ) -> None:
        self._history, self._fetch, self._now, self._force = history, fetch, now, force
        self._site = site = fetch.site
        self._revision = site.digest + (code.digest if code else "")
        self._is_edited = history.notes.definition != self._revision
        self._notes = replace(history.notes)
        thorough = force or self._is_edited or history.notes.incomplete or site.reverse
        drafter = Drafter(site, history, self._revision, reuse=not force)
        self.reading = Reading(
            history, fetch, drafter, code.extract if code else None, now, may_stop_early=not thorough
        )

    async def run(self) -> SiteDone:
        """Raises only DefinitionError. Any other trouble is the outcome."""
        snapshot = None if self._force else usable_snapshot(self._site, self._history, self._revision)
        try:
            await self.reading.read(snapshot if snapshot and snapshot.by_first_page else None)
            if not any(sheet.drafts for sheet in self.reading.sheets) and not self._site.allow_empty:
                return self._empty()
            return await self._listed(snapshot)
        except NotModified as unchanged:
            assert snapshot
            return self._repeat(snapshot, unchanged.document)
        except CrawlError as error:
            return self._done("failed", str(error))
        except SelectorError as error:
            raise DefinitionError(self._site.name, {"a selector": str(error)}) from None

    def _done(self, outcome: Outcome, message: str) -> SiteDone:
        self._notes.robots = self._fetch.robots
        message = clean_text(self._fetch.access.hide(message))
        return SiteDone(
            self._site, self._history, self._now, outcome, self._notes, message, not_before=self._fetch.not_before
        )

    def _repeat(self, snapshot: Snapshot, document: Document | None) -> SiteDone:
        self._notes.snapshot = with_validators(snapshot, document)
        return self._done("unchanged" if snapshot.outcome == "ok" else snapshot.outcome, snapshot.message)

    def _empty(self) -> SiteDone:
        done = self._done("empty", "; ".join([why_empty(self._site, self.reading), *self.reading.problems[:1]]))
        self._notes.snapshot = self._snapshot(done)
        return done

    async def _listed(self, snapshot: Snapshot | None) -> SiteDone:
        site, notes, reading = self._site, self._notes, self.reading
        if snapshot and snapshot.digest == reading.digest and not reading.problems:
            return self._repeat(snapshot, None)
        is_incomplete = bool(reading.problems)
        fields = FieldCheck(reading)
        rules = self._rules(fields.rotten)

        drafts = self._in_feed_order()
        known = self._history.known
        matches, notes.tokens = recognise([draft.entry for draft in drafts], known, rules)
        if not any(matches) and ("title" in fields.rotten or "link" in fields.rotten):
            # What item_selector matches has neither the form nor the items of the list: a notice, most likely.
            return self._empty()
        kept = [(draft, match) for draft, match in zip(drafts, matches, strict=True) if draft.is_wanted][: site.limit]
        listed = self._adopt(kept, drafts, fields.rotten)
        problems = [*reading.problems, *fields.problems(site), *id_problems(reading, drafts)]
        problems += date_problems([draft for draft, _ in kept], listed, bool(notes.date_order and not site.date_order))
        fresh = {entry.guid for entry, (draft, _) in zip(listed, kept, strict=True) if draft.is_fresh}
        if site.wants_full_text:
            fresh |= await add_articles(listed, {entry.guid: entry for entry in known}, self._fetch, problems)

        done = self._done(
            "partial" if problems else "ok", "; ".join([*problems[:5], *fields.remarks(site), *paging_remarks(reading)])
        )
        done.listed, done.fresh, done.rules, done.about = listed, fresh, rules, self._about()
        done.withdrawn = self._withdrawn(matches, listed)
        done.pages_read = {sheet.name for sheet in reading.sheets} if is_incomplete else None
        notes.snapshot = None if is_incomplete else self._snapshot(done)
        notes.incomplete, notes.fields = is_incomplete, fields.watched
        self._note_sources()
        return done

    def _rules(self, rotten: Sequence[str]) -> Rules:
        notes = self._notes
        is_edited = notes.identity_digest not in ("", self._identity_digest())
        has_moved = any(notes.choices.get(url, one.choice) != one.choice for url, one in self.reading.firsts.items())
        lost_evidence = not _EVIDENCE_FIELDS.isdisjoint(rotten)
        return Rules(notes.tokens, self._site.has_own_ids, is_edited or has_moved or lost_evidence, self._now)

    def _note_sources(self) -> None:
        """Where the items were found, and under which definition. A URL that failed keeps its notes."""
        site, notes = self._site, self._notes
        notes.choices = {url: choice for url, choice in notes.choices.items() if url in site.url}
        notes.sitemaps = {url: seen for url, seen in notes.sitemaps.items() if url in site.url}
        for url, found in self.reading.firsts.items():
            if found.choice:
                notes.choices[url] = found.choice
            if found.sitemap:
                notes.sitemaps[url] = found.sitemap
        notes.definition, notes.list_digest = self._revision, site.list_digest
        notes.identity_digest, notes.date_digest = self._identity_digest(), site.date_digest

    def _identity_digest(self) -> str:
        return self._site.identity_digest + self._revision.removeprefix(self._site.digest)

    def _in_feed_order(self) -> list[Draft]:
        drafts = [draft for sheet in self.reading.sheets for draft in sheet.drafts]
        stamp_short_dates(drafts, self._site, self._now)
        distinct = [drafts[at] for at in first_mentions([draft.entry for draft in drafts], self._site.has_own_ids)]
        return distinct[::-1] if self._site.reverse else distinct

    def _adopt(
        self, kept: Sequence[tuple[Draft, Entry | None]], on_page: Sequence[Draft], rotten: list[str]
    ) -> list[Entry]:
        site, notes = self._site, self._notes
        redate = notes.date_digest not in ("", site.date_digest)
        undated = [
            draft for draft, match in kept if draft.is_fresh and (match is None or redate or match.dating != "page")
        ]
        notes.date_order = read_dates(undated, on_page, site, self._now, notes.date_order)
        for draft, match in kept if rotten else ():
            if match and draft.is_fresh:
                _keep_values(draft.entry, match, rotten)
        return adopt(
            [draft.entry for draft, _ in kept], [match for _, match in kept], self._history.known, self._now, redate
        )

    def _withdrawn(self, matches: Sequence[Entry | None], listed: Sequence[Entry]) -> set[str]:
        """What an edited filter or limit turns away leaves the feed at once, without waiting for `retention`."""
        if not self._is_edited or not self._history.notes.definition:
            return set()
        site = self._site
        unwanted = {entry.guid for entry in self._history.entries if not passes_filters(entry.as_item(site.name), site)}
        return (unwanted | {match.guid for match in matches if match}) - {entry.guid for entry in listed}

    def _about(self) -> About:
        before = self._history.about or About()
        listing = self.reading.sheets[0].found.listing if self.reading.sheets else None
        if listing is None:
            return before
        link = listing.home_url or clean_link(self._site.url[0], "") or ""
        return About(
            listing.title or before.title,
            listing.description or before.description,
            listing.language or before.language,
            link,
        )

    def _snapshot(self, done: SiteDone) -> Snapshot:
        snapshot = Snapshot(self._revision, self.reading.digest, done.outcome, done.message)
        return with_validators(snapshot, self.reading.telling_document)


def _keep_values(entry: Entry, stored: Entry, fields: Sequence[str]) -> None:
    """A selector that stopped matching takes nothing away from the items that it gave values to."""
    companions = {
        "description": ("description", "description_digest"),
        "link": ("link", "linkless"),
        "guid": ("site_id",),
        "date": ("date_text_digest",),
    }
    for field in (name.removeprefix("patterns.") for name in fields):
        if field in SELECTOR_KEYS:
            for name in companions.get(field, (field,)):
                setattr(entry, name, getattr(stored, name))
        elif field in stored.fields:
            entry.fields[field] = stored.fields[field]
