"""From rows to entries, and giving those their dates.

A row whose markup or raw values are known skips the loader, the filters and its date.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import blake2b
from html import escape
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import replace

from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.dates.years import LATELY, ListedDate, Outlook, fit_years, outlooks_of
from feedspiders.extract.filters import passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.extract.media import attachments_of
from feedspiders.extract.rows import Listing, Row, StoredRow
from feedspiders.history.identity.titles import without_numbers
from feedspiders.history.model import Dating, Entry, History, description_digest_of
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import Node, clean_text, digest, shorten, text_of
from feedspiders.site import Site

# A date with a year stays the same from day to day, unlike "2 hours ago".
_HAS_YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")

_CLOCK_SKEW = 120
_DAY = 86400


class Draft(Struct):
    entry: Entry
    # The spellings of its date.
    dates: Sequence[str] = ()
    language: str = ""
    # False for an entry that is taken from the store as it is.
    is_fresh: bool = False
    is_wanted: bool = True
    # Its element, if it came from HTML, and the title of its page.
    node: Node = None
    page_title: str = ""
    # The markup of a link to each of the entry's `documents`.
    document_links: Mapping[str, str] = {}


class Drafter:
    def __init__(self, site: Site, history: History, revision: str, reuse: bool) -> None:
        """`revision` changes with whatever turns the same raw values into another item."""
        self._site, self._revision = site, revision.encode()
        # After an edit of the site, the same markup may give another item, so a stored digest names its revision.
        self._prefix = digest(revision)[:8]
        entries = [entry for entry in history.entries if entry.fingerprint] if reuse else []
        self._by_values = {entry.fingerprint: entry for entry in entries}
        # Patterns and templates are checked against all of a row's values.
        self._by_markup = {} if site.patterns or site.templates else {entry.markup_digest: entry for entry in entries}

    def stored_row(self, row_digest: str) -> StoredRow | None:
        if entry := self._by_markup.get(self._prefix + row_digest):
            entry = entry.as_on_page()
            return StoredRow(entry.title, entry.link, bool(entry.description_digest), not entry.linkless)
        return None

    def draft(self, listing: Listing, page: str) -> list[Draft]:
        """`page` is what the entries record as their page."""
        drafts = []
        for row in listing.rows:
            if draft := self._draft(row, listing, page):
                draft.node, draft.page_title = row.node, listing.title
                drafts.append(draft)
        return drafts

    def _draft(self, row: Row, listing: Listing, page: str) -> Draft | None:
        markup_digest = row.digest and self._prefix + row.digest
        if row.stored:
            known = self._by_markup[markup_digest]
            return self._reused(known if known.page == page else replace(known, page=page), row, listing)
        attachments = attachments_of(row)
        raw = self._revision + f"{listing.base_url} {page}".encode() + _serialised(row, attachments)
        fingerprint = blake2b(raw, digest_size=8).hexdigest()
        if fingerprint in self._by_values:
            return self._reused(self._by_values[fingerprint], row, listing)
        if draft := self._load(row, listing):
            draft.entry.fingerprint, draft.entry.markup_digest, draft.entry.page = fingerprint, markup_digest, page
            _add_documents(draft, attachments, row.base_url or listing.base_url, listing.encoding)
        return draft

    def _reused(self, entry: Entry, row: Row, listing: Listing) -> Draft:
        return Draft(entry, row.dates, self._site.language or listing.language)

    def _load(self, row: Row, listing: Listing) -> Draft | None:
        site = self._site
        loaded = load_item(row.values, site, row.base_url or listing.base_url, listing.encoding)
        if loaded is None:
            return None
        item, dates = loaded
        page_link = clean_link(listing.home_url or listing.url, listing.url, site.strip_params) or listing.url
        entry = Entry("", page_link, site_id=item.guid or "")
        entry.take_content(item)
        entry.linkless = link_key(entry.link) == link_key(page_link)
        if description_digest := description_digest_of(entry.description):
            entry.description_digest = description_digest
        elif entry.linkless and any(details := (entry.author, entry.categories, entry.enclosure, entry.fields)):
            entry.description_digest = digest(*details)
        if dates and _HAS_YEAR.search(dates[0]):
            entry.date_text_digest = digest(dates[0])
        if row.node is not None:
            entry.text_digest = digest(clean_text(text_of(row.node)))
        is_wanted = passes_filters(item, site) if row.is_wanted is None else row.is_wanted
        return Draft(entry, dates, site.language or listing.language, True, is_wanted)


def _add_documents(draft: Draft, attachments: Mapping[str, str], base_url: str, encoding: str) -> None:
    labels, links = {}, {}
    for href, label in attachments.items():
        if link := clean_link(href, base_url, (), encoding):
            mark = digest(link_key(link))[:8]
            # A label may give the file's size, or how often it was downloaded.
            labels[mark], links[mark] = without_numbers(label), f'<a href="{escape(link)}">{escape(label)}</a>'
    draft.entry.documents, draft.document_links = labels, links


def _serialised(row: Row, attachments: Mapping[str, str]) -> bytes:
    # Their addresses may carry a token that changes at each request.
    values = (row.values, list(attachments.values()))
    try:
        return encode(values)
    except UnicodeEncodeError:
        return ascii(values).encode()  # JSON sources can hold half a surrogate pair.


# Dates.


def _reader(site: Site, now: float, seen_order: str | None = None) -> DateReader:
    moment = datetime.fromtimestamp(int(now), ZoneInfo(site.timezone))
    return DateReader(moment, "", site.date_format, site.date_order, seen_order)


def stamp_short_dates(drafts: Sequence[Draft], site: Site, now: float) -> None:
    """Where links do not tell items apart, "3 June" and "2 hours ago" must, so they are read ahead of identity."""
    unstamped = [
        draft for draft in drafts if draft.dates and not draft.entry.date_text_digest and not draft.entry.site_id
    ]
    if not unstamped:
        return
    uses = Counter(draft.entry.link for draft in drafts)
    today, tomorrow = _reader(site, now), _reader(site, now + _DAY)
    for draft in (draft for draft in unstamped if draft.entry.linkless or uses[draft.entry.link] > 1):
        today.language = tomorrow.language = draft.language
        with suppress(AmbiguousDate):
            if (date := today.read(draft.dates)) and date == tomorrow.read(draft.dates):
                draft.entry = replace(draft.entry, date_text_digest=digest(date.timestamp()))
            elif date and draft.is_fresh:
                # The same raw values will mean another item tomorrow.
                draft.entry.date, draft.entry.fingerprint = int(min(date.timestamp(), now)), ""


def date_lookup(drafts: Sequence[Draft], site: Site, now: float, seen_order: str | None) -> Callable[[Entry], int]:
    """Gives the date of a draft's entry, or 0. Identity asks only where it must tell namesakes apart."""
    drafts_by_entry = {id(draft.entry): draft for draft in drafts if draft.dates}

    def date_of(entry: Entry) -> int:
        if draft := drafts_by_entry.get(id(entry)):
            reader = _reader(site, now, seen_order)
            reader.language = draft.language
            with suppress(AmbiguousDate):
                return int(date.timestamp()) if (date := reader.read(draft.dates)) else 0
        return 0

    return date_of


def read_dates(
    wanted: Sequence[Draft], on_page: Sequence[Draft], site: Site, now: float, seen_order: str | None
) -> str | None:
    """Date the `wanted` drafts. Gives the order of day and month that this page, or an earlier one, made clear.

    `on_page` are all drafts, in the page's order.
    """
    if not any(draft.dates for draft in wanted):
        return seen_order
    reader = _reader(site, now, seen_order)
    reader.learn_order(text for draft in on_page for text in draft.dates)
    moments = {id(draft): _read(draft, reader) for draft in wanted if draft.dates}
    if any(_year_is_open(draft, moments.get(id(draft)), reader) for draft in wanted):
        moments |= _with_years_of_list(on_page, reader)
    for draft in wanted:
        if draft.dates:
            _set_date(draft, moments[id(draft)], reader, now)
    return reader.seen_order


def is_among_upcoming(drafts: Sequence[Draft]) -> bool:
    return "upcoming" in _outlooks(drafts)


def _read(draft: Draft, reader: DateReader) -> datetime | Dating:
    """The date, or why there is none."""
    reader.language = draft.language
    try:
        return reader.read_as_given(draft.dates) or "unreadable"
    except AmbiguousDate:
        return "ambiguous"


def _year_is_open(draft: Draft, moment: datetime | Dating | None, reader: DateReader) -> bool:
    reader.language = draft.language
    if not isinstance(moment, datetime) or reader.now - moment <= LATELY:
        return False
    return reader.basis_of(draft.dates, moment) == "yearless"


def _with_years_of_list(on_page: Sequence[Draft], reader: DateReader) -> dict[int, datetime]:
    dates = {}
    for draft, outlook in zip(on_page, _outlooks(on_page), strict=True):
        if draft.dates and isinstance(moment := _read(draft, reader), datetime):
            dates[id(draft)] = ListedDate(moment, reader.basis_of(draft.dates, moment) == "yearless", outlook)
    return dict(zip(dates, fit_years(list(dates.values()), reader.now), strict=True))


def _outlooks(drafts: Sequence[Draft]) -> list[Outlook]:
    return outlooks_of([draft.node for draft in drafts], drafts[0].page_title)


def _set_date(draft: Draft, date: datetime | Dating, reader: DateReader, now: float) -> None:
    entry = draft.entry
    entry.date = 0
    if not isinstance(date, datetime):
        entry.dating = date
    elif date.timestamp() > now + _CLOCK_SKEW:
        shown = draft.dates[-1]
        local = f"{date.astimezone(reader.now.tzinfo):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        is_readable = _HAS_YEAR.search(shown) and not shown.isdigit()
        entry.dating, entry.upcoming = "future", shorten(shown, 200) if is_readable else local
        reader.language = draft.language
        # The year that the list gave it is not the one that its words alone give.
        as_read = reader.read_as_given(draft.dates) or date
        entry.due = 0 if reader.basis_of(draft.dates, as_read) == "relative" else int(date.timestamp())
    else:
        entry.dating, entry.date = "page", int(min(date.timestamp(), now)) or 1
        entry.utc_offset = int((date.utcoffset() or timedelta()).total_seconds())
