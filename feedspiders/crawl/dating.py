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
from feedspiders.extract.dates.years import LATELY, ListedDate, Outlook, fit_years, outlooks_of
from feedspiders.history.model import Dating, Entry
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
        is_readable = HAS_YEAR.search(shown) and not shown.isdigit()
        entry.dating, entry.upcoming = "future", shorten(shown, 200) if is_readable else local
        reader.language = draft.language
        # The year that the list gave it is not the one that its words alone give.
        as_read = reader.read_as_given(draft.dates) or date
        entry.due = 0 if reader.basis_of(draft.dates, as_read) == "relative" else int(date.timestamp())
    else:
        entry.dating, entry.date = "page", int(min(date.timestamp(), now)) or 1
        entry.utc_offset = int((date.utcoffset() or timedelta()).total_seconds())
