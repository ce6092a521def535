"""Giving drafts their dates."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from feedspiders.crawl.drafts import HAS_YEAR, Draft
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.history.model import Entry
from feedspiders.markup.text import digest, shorten
from feedspiders.site import Site

_CLOCK_SKEW = 120
_DAY = 86400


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

    @cache
    def drafts_by_entry() -> dict[int, Draft]:
        return {id(draft.entry): draft for draft in drafts if draft.dates}

    def date_of(entry: Entry) -> int:
        if draft := drafts_by_entry().get(id(entry)):
            reader = _reader(site, now, seen_order)
            reader.language = draft.language
            with suppress(AmbiguousDate):
                return int(date.timestamp()) if (date := reader.read(draft.dates)) else 0
        return 0

    return date_of


def read_dates(
    wanted: Sequence[Draft], on_page: Sequence[Draft], site: Site, now: float, seen_order: str | None
) -> str | None:
    """Date the `wanted` drafts. Gives the order of day and month that this page, or an earlier one, made clear."""
    if not any(draft.dates for draft in wanted):
        return seen_order
    reader = _reader(site, now, seen_order)
    reader.learn_order(text for draft in on_page for text in draft.dates)
    for draft in wanted:
        if draft.dates:
            reader.language = draft.language
            _read_date(draft, reader, now)
    return reader.seen_order


def _read_date(draft: Draft, reader: DateReader, now: float) -> None:
    entry = draft.entry
    entry.date = 0
    try:
        date = reader.read_as_given(draft.dates)
    except AmbiguousDate:
        entry.dating = "ambiguous"
        return
    if date is None:
        entry.dating = "unreadable"
    elif date.timestamp() > now + _CLOCK_SKEW:
        shown = draft.dates[-1]
        local = f"{date.astimezone(reader.now.tzinfo):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        is_readable = HAS_YEAR.search(shown) and not shown.isdigit()
        entry.dating, entry.upcoming = "future", shorten(shown, 200) if is_readable else local
    else:
        entry.dating, entry.date = "page", int(min(date.timestamp(), now)) or 1
        entry.utc_offset = int((date.utcoffset() or timedelta()).total_seconds())
