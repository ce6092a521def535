"""The last step of a visit: its outcome and message, and the notes that it leaves for the next one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from msgspec import Raw, structs
from msgspec.json import encode

from feedspiders import __version__
from feedspiders.crawl.checks import (
    FieldCheck,
    click_problems,
    date_problems,
    filter_problems,
    id_problems,
    paging_remarks,
)
from feedspiders.crawl.enriching import Enriched
from feedspiders.crawl.matching import Matching
from feedspiders.crawl.reading import Reading
from feedspiders.crawl.snapshots import with_list, with_page
from feedspiders.errors import CrawlError, NoListError
from feedspiders.extract.filters import passes_filters
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import About, Entry, History
from feedspiders.history.notes import Notes, Snapshot
from feedspiders.history.state import State
from feedspiders.markup.links import clean_link
from feedspiders.markup.text import clean_text
from feedspiders.problems import Reason, as_problem, joined
from feedspiders.sources.spider import SiteCode

T = TypeVar("T")

_PROBLEMS_TOLD = 5


class Reporter:
    """One method for each way in which a visit can end."""

    def __init__(self, history: History, fetch: Fetcher, now: float, code: SiteCode) -> None:
        self._site, self._history, self._fetch, self._now = fetch.site, history, fetch, now
        # It changes with whatever could turn the same page into another feed.
        self.revision = self._site.digest + code.digest + code.helpers_digest
        self._identity_digest = self._site.identity_digest + code.digest
        self.is_edited = history.notes.definition != self.revision
        # The same item could have got another link, title or id since the last crawl.
        self.is_identity_edited = history.notes.identity_digest not in ("", self._identity_digest)

    def failure(self, error: CrawlError) -> SiteDone:
        return self._done(
            State.EMPTY if isinstance(error, NoListError) else State.FAILED, error.problem, self._history.notes
        )

    def empty(self, reading: Reading, cause: Reason) -> SiteDone:
        message = self._told(joined(cause, *reading.failures[:1], *click_problems(self._clicks)))
        notes = structs.replace(self._history.notes, snapshot=self._snapshot(reading, State.EMPTY, message))
        return self._done(State.EMPTY, message, notes)

    def repeat(self, snapshot: Snapshot, document: Document | None, notes: Notes | None = None) -> SiteDone:
        """The first page is as it was, and so is the outcome."""
        notes = structs.replace(notes or self._history.notes, snapshot=with_page(snapshot, document))
        return self._done(
            State.UNCHANGED if snapshot.outcome == State.OK else snapshot.outcome, snapshot.message, notes
        )

    def same_content(self, snapshot: Snapshot, reading: Reading) -> SiteDone:
        """The pages were read, and gave what they did last time."""
        notes = self._notes_after(reading)
        return replace(self.repeat(snapshot, reading.deciding_document, notes), doubt=notes.doubt)

    def items(self, reading: Reading, fields: FieldCheck, matching: Matching, enriched: Enriched) -> SiteDone:
        site, founds = self._site, [page.found for page in reading.pages]
        problems = [*reading.failures, *fields.problems(site), *id_problems(reading, matching.drafts)]
        remarks = [*(remark for found in founds for remark in found.remarks), *fields.remarks(site)]
        of_dates = date_problems(matching.kept, matching.listed, bool(matching.date_order and not site.date_order))
        if not site.date_selector and any(one.choice and "date_selector" in one.choice.selectors for one in founds):
            # Detection chose these dates, and the user cannot be asked to mend that.
            remarks += [one for one in of_dates if "ambiguous-date" in as_problem(one).codes]
        else:
            problems += of_dates
        problems += click_problems(self._clicks)
        problems += [*filter_problems(reading, matching.kept), *enriched.problems]
        if in_other_currency := matching.currencies.problem:
            (problems if matching.currencies.has_changed else remarks).append(in_other_currency)
        gaps = [url.gap for url in reading.urls if url.gap]
        outcome = State.PARTIAL if problems or gaps else State.OK
        message = self._told(joined(*[*gaps, *problems][:_PROBLEMS_TOLD], *remarks, *paging_remarks(reading)))

        is_incomplete = bool(reading.failures) or any(url.has_blank_page for url in reading.urls)
        # No snapshot is kept after a gap or a failure, or the next crawl of the same page would report it again.
        may_repeat = not (is_incomplete or gaps or enriched.is_unfinished)
        notes = structs.replace(
            self._notes_after(reading),
            snapshot=self._snapshot(reading, outcome, message) if may_repeat else None,
            incomplete=is_incomplete,
            tokens=matching.tokens,
            date_order=matching.date_order,
            fields=fields.watched,
            watched=enriched.watched,
            currencies=matching.currencies.to_store,
        )
        whole = {page.name for page in reading.pages if not page.found.problems and not page.found.is_awaited}
        outdated = _outdated_changes(reading, enriched.listed)
        is_redefined = self.is_edited and self._history.notes.definition
        return replace(
            self._done(outcome, message, notes),
            listed=enriched.listed,
            fresh=enriched.fresh,
            rules=matching.rules,
            about=self._about(reading),
            notice=self._told(next((found.notice for found in founds if found.notice), "")),
            doubt=notes.doubt,
            has_gap=bool(gaps),
            turned_away=_turned_away(matching),
            forgotten=outdated,
            withdrawn=outdated
            | _of_abandoned_lists(reading, enriched.listed)
            | (_turned_away_by_edit(reading, matching) if is_redefined else set()),
            pages_read=whole if is_incomplete or any(found.is_awaited for found in founds) else None,
        )

    def _done(self, outcome: State, message: Reason, notes: Notes) -> SiteDone:
        notes = structs.replace(notes, robots=self._fetch.robots)
        return SiteDone(
            self._site, self._history, self._now, outcome, notes, self._told(message), not_before=self._fetch.not_before
        )

    @property
    def _clicks(self) -> dict[str, bool]:
        before = self._history.notes.clicks
        latest = (before | self._fetch.clicks).items()
        return {one: works for one, works in latest if one in self._site.click and (works or one in before)}

    def _told(self, reason: Reason) -> Reason:
        if not reason:
            return ""
        return as_problem(reason).with_texts(lambda text: clean_text(self._fetch.secrets.hide(text)))

    def _notes_after(self, reading: Reading) -> Notes:
        """Where the items were found, and under which definition. A URL that failed keeps its notes."""
        site, before = self._site, self._history.notes

        def of_own_urls(notes: Mapping[str, T], are_of_the_list: bool = False) -> dict[str, T]:
            is_other_list = are_of_the_list and before.list_digest != site.list_digest
            return {} if is_other_list else {url: note for url, note in notes.items() if url in site.url}

        choices, memories = of_own_urls(before.choices), of_own_urls(before.source_memories)
        addresses = of_own_urls(before.addresses)
        lookouts, bookmarks = of_own_urls(before.lookouts, True), of_own_urls(before.bookmarks, True)
        for url in reading.urls:
            name, found = url.reader.written_url, url.first
            if found.choice:
                choices[name] = found.choice
            if found.memory is not None:
                memories[name] = Raw(encode(found.memory))
            if found.lookout:
                lookouts[name] = structs.replace(found.lookout, doubt=self._told(found.lookout.doubt))
            if url.bookmark is not None:
                bookmarks[name] = url.bookmark
            if not found.is_awaited and url.reader.url != name:
                addresses[name] = url.reader.url
        return structs.replace(
            before,
            choices=choices,
            source_memories=memories,
            addresses=addresses,
            lookouts=lookouts,
            bookmarks=bookmarks,
            clicks=self._clicks,
            definition=self.revision,
            list_digest=site.list_digest,
            identity_digest=self._identity_digest,
            date_digest=site.date_digest,
            release=__version__,
        )

    def _about(self, reading: Reading) -> About:
        if not reading.pages:
            return self._history.about or About()
        listing = reading.pages[0].found.listing
        url = self._site.address(self._site.url[0], self._now)
        return About.of(listing, listing.home_url or clean_link(url, url) or "", self._history.about)

    def _snapshot(self, reading: Reading, outcome: State, message: Reason) -> Snapshot:
        snapshot = Snapshot(self.revision, reading.digest, outcome, message, fetched=self._now)
        if document := reading.deciding_document:
            snapshot = with_list(snapshot, reading.pages[0].found.listing, document)
        return with_page(snapshot, document)


def _turned_away(matching: Matching) -> list[Entry]:
    kept = set(map(id, matching.kept))
    return [draft.entry for draft in matching.drafts if id(draft) not in kept]


# The items that leave the feed at once, without waiting for `retention`.


def _turned_away_by_edit(reading: Reading, matching: Matching) -> set[str]:
    """The guids of the items that an edited filter, limit, URL or item selector no longer gives."""
    site, history = reading.site, reading.history
    unwanted = [entry for entry in history.entries if not passes_filters(entry.as_item(site.name), site)]
    if history.notes.list_digest != site.list_digest and not reading.failures:
        if not any(matching.matches):
            unwanted = history.entries
        # After a bad crawl, new selectors are a repair, and the items that left meanwhile belong to the same list.
        elif history.record.outcome in (State.OK, State.UNCHANGED):
            unwanted += [entry for entry in history.entries if entry.last_seen is None]
    return _not_listed([*unwanted, *filter(None, matching.matches)], matching.listed)


def _of_abandoned_lists(reading: Reading, listed: Sequence[Entry]) -> set[str]:
    """The guids of the items of a list that the user has given up for another."""
    pages = {url.reader.page_name for url in reading.urls if url.reader.is_newly_chosen}
    return _not_listed([entry for entry in reading.history.entries if entry.page in pages], listed)


def _outdated_changes(reading: Reading, listed: Sequence[Entry]) -> set[str]:
    """The guids of the changes that a watched text or product no longer lists."""
    watching = (url for url in reading.urls if url.source and url.source.lists_changes)
    pages = {page.name for url in watching if not url.reader.is_newly_chosen for page in url.pages}
    return _not_listed([entry for entry in reading.history.entries if entry.page in pages], listed)


def _not_listed(entries: Sequence[Entry], listed: Sequence[Entry]) -> set[str]:
    return {entry.guid for entry in entries} - {entry.guid for entry in listed} if entries else set()
