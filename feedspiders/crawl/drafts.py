"""From rows to entries. A row whose raw values are known skips the loader, the filters and its date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from zoneinfo import ZoneInfo

from msgspec.json import encode

from feedspiders.extract.dates import DateReader
from feedspiders.extract.filters import passes_filters
from feedspiders.extract.links import clean_link, link_key
from feedspiders.extract.loader import load_item
from feedspiders.extract.numeric_dates import AmbiguousDate
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.text import clean_text, digest, html_to_text, shorten, text_of
from feedspiders.history.model import Entry, History
from feedspiders.site import Site

# A date with a year stays the same from day to day, unlike "2 hours ago".
_HAS_YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")
_CLOCK_SKEW = 120


@dataclass(slots=True)
class Draft:
    entry: Entry
    # The spellings of its date.
    dates: Sequence[str] = ()
    language: str = ""
    # False for an entry that is taken from the store as it is.
    is_fresh: bool = False
    is_wanted: bool = True


class Drafter:
    def __init__(self, site: Site, history: History, revision: str, reuse: bool) -> None:
        """`revision` changes with whatever turns the same raw values into another item."""
        self._site, self._revision = site, revision.encode()
        self._known = {entry.fingerprint: entry for entry in history.entries} if reuse else {}

    def draft(self, listing: Listing, page: str) -> list[Draft]:
        """`page` is what the entries record as their page."""
        drafts = []
        salt = self._revision + f"{listing.base_url} {page}".encode()
        for row in listing.rows:
            fingerprint = blake2b(salt + _serialised(row), digest_size=8).hexdigest()
            if known := self._known.get(fingerprint):
                drafts.append(Draft(known, row.values.get("date", ())))
            elif draft := self._load(row, listing):
                draft.entry.fingerprint, draft.entry.page = fingerprint, page
                drafts.append(draft)
        return drafts

    def _load(self, row: Row, listing: Listing) -> Draft | None:
        site = self._site
        loaded = load_item(row.values, site, row.base_url or listing.base_url)
        if loaded is None:
            return None
        item, dates = loaded
        page_link = clean_link(listing.home_url or listing.url, listing.url, site.strip_params) or listing.url
        entry = Entry("", page_link, marker=item.guid or "")
        entry.take_content(item)
        entry.linkless = link_key(entry.link) == link_key(page_link)
        if text := html_to_text(entry.description):
            entry.gist = digest(text)
        if dates and _HAS_YEAR.search(dates[0]):
            entry.stamp = digest(dates[0])
        if row.node is not None:
            entry.wording = digest(clean_text(text_of(row.node)))
        return Draft(entry, dates, site.language or listing.language, True, passes_filters(item, site))


def _serialised(row: Row) -> bytes:
    try:
        return encode(row.values)
    except UnicodeEncodeError:
        return ascii(row.values).encode()  # JSON sources can hold half a surrogate pair.


def read_dates(
    wanted: Sequence[Draft], on_page: Sequence[Draft], site: Site, now: float, seen_order: str | None
) -> str | None:
    """Date the `wanted` drafts. Gives the order of day and month that this page, or an earlier one, made clear."""
    if not any(draft.dates for draft in wanted):
        return seen_order
    moment = datetime.fromtimestamp(int(now), ZoneInfo(site.timezone))
    reader = DateReader(moment, "", site.date_format, site.date_order, seen_order)
    reader.learn_order(text for draft in on_page for text in draft.dates)
    for draft in wanted:
        if draft.dates:
            reader.language = draft.language
            _read_date(draft, reader, now)
    return reader.seen_order


def _read_date(draft: Draft, reader: DateReader, now: float) -> None:
    entry = draft.entry
    try:
        date = reader.read(draft.dates)
    except AmbiguousDate:
        entry.dating = "ambiguous"
        return
    if date is None:
        entry.dating = "unreadable"
    elif date.timestamp() > now + _CLOCK_SKEW:
        shown = draft.dates[-1]
        local = f"{date.astimezone(reader.now.tzinfo):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        is_readable = _HAS_YEAR.search(shown) and not shown.isdigit()
        entry.dating, entry.upcoming = "future", shorten(shown, 200) if is_readable else local
    else:
        entry.dating, entry.date = "page", int(min(date.timestamp(), now)) or 1
