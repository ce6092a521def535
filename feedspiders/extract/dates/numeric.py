"""Dates written in digits alone, whose order of day and month must never be guessed."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from feedspiders.markup.vocabulary import wording, words

_EPOCH = re.compile(r"(?:/Date\()?(1\d{9}|2[01]\d{8}|9\d{8})(?:\d{3}|\d{6}|\.\d+)?(?:(?:[+-]\d{4})?\)/)?")
_YEAR_FIRST = re.compile(r"(?<![\d.])((?:19|2\d)\d\d)\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.:/-])(?<![A-Za-z])(\d\d?)(\. ?|[/-])(\d\d?)\2((?:19|2\d)\d\d|\d\d(?![.:]\d))(?!\d)")
_MONTH_DAY = re.compile(r"(?<!\d)(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일号]")
# Without a year, only a final dot, a time or standing alone sets a date apart from a score or a version.
_NO_YEAR = re.compile(r"(?<![\d.:/-])(\d\d?)(?:(\.) ?(\d\d?)\.(?! ?\d{2,4}\b(?!:))|([/-])(\d\d?)(?=,? \d\d?:\d\d))")
_ALONE = re.compile(rf"(?:(?i:{words('clock_weekday_start')})\w*\W+)?[\[(]?(\d\d?)()()([/-])(\d\d?)[\])]?(?: ?\(\w\))?")
_TIME = re.compile(
    rf"\D{{0,12}}?(?P<before>{words('clock_morning', 'clock_afternoon')})?"
    r"\s*(?P<hour>\d\d?)[:h時时](?P<minute>\d\d)分?(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?P<half>[ap](?=\.?m\b))?(?:\.?m\.?)?\s*(?P<zone>Z\b|(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?(?![:\d])|(?-i:[A-Z]{3,4})\b)?",
    re.IGNORECASE,
)


# A year of two digits that would lie further ahead than this is one of the last century: 3/4/98 is past.
_YEARS_AHEAD = 20


class AmbiguousDate(ValueError):
    """Day and month could be either way round."""


def clear_order(texts: Iterable[str]) -> str | None:
    """The order of day and month, if some of these dates can be read in only one way and none in only the other.

    Without it, 5 real lists lose dates.
    """
    orders = set()
    for text in texts:
        if not _YEAR_FIRST.search(text) and (found := _day_and_month(text)) and found[2] != ".":
            first, second = found[:2]
            if (first > 12) != (second > 12):
                orders.add("DMY" if first > 12 else "MDY")
    return orders.pop() if len(orders) == 1 else None


def has_numeric_date(text: str) -> bool:
    return bool(_YEAR_FIRST.search(text) or _MONTH_DAY.search(text) or _day_and_month(text))


def read_numeric(
    text: str, now: datetime, order: str | None, order_is_set: bool, language_order: Callable[[], str | None]
) -> datetime | None:
    """The first such date in the text, in the zone of `now` unless it names its own. May raise AmbiguousDate."""
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    year: int | None
    if found := _YEAR_FIRST.search(text):
        year, month, day, end = int(found[1]), int(found[2]), int(found[3]), found.end()
    elif found := _MONTH_DAY.search(text):
        year, month, day, end = None, int(found[1]), int(found[2]), found.end()
    elif parts := _day_and_month(text):
        first, second, separator, last, end = parts
        if separator == "." and not order_is_set:
            # Where the year comes first, as in Korea, 26.06.03 is in June 2026.
            order = "YMD" if len(last) == 2 and language_order() == "YMD" else "DMY"
        elif order is None and (len(last) == 2 or (first != second and max(first, second) <= 12)):
            order = language_order()
        year, month, day = _in_order(first, second, last, order, now.year)
    else:
        return None
    try:
        return _with_time(year, month, day, _TIME.match(text, end) or _TIME.match(text[:end]), now)
    except (ValueError, OverflowError):
        return None


def _day_and_month(text: str) -> tuple[int, int, str, str, int] | None:
    """The two leading numbers, their separator, the third number as written, and where the date ends."""
    if found := _YEAR_LAST.search(text):
        # "1.2.10" is a version number, while "01.02.10" and "1.2.2010" are dates.
        if found[2] != "." or len(found[4]) == 4 or len(found[3]) == 2 or found[0] == text:
            return int(found[1]), int(found[3]), found[2][0], found[4], found.end()
    elif found := _NO_YEAR.search(text) or _ALONE.fullmatch(text):
        return int(found[1]), int(found[3] or found[5]), found[2] or found[4], "", found.end()
    return None


def _in_order(first: int, second: int, last: str, order: str | None, this_year: int) -> tuple[int | None, int, int]:
    def full(year: int) -> int:
        return year if year > 99 else year + (2000 if year + 2000 <= this_year + _YEARS_AHEAD else 1900)

    if order == "YMD" and len(last) == 2:
        return full(first), second, int(last)
    if order == "YMD":
        order = None if last else "MDY"
    if first > 12 or second > 12 or first == second:
        order = "DMY" if first > 12 else "MDY"
    if order is None:
        raise AmbiguousDate
    month, day = (second, first) if order == "DMY" else (first, second)
    return full(int(last)) if last else None, month, day


def _with_time(year: int | None, month: int, day: int, time: re.Match[str] | None, now: datetime) -> datetime:
    if year is None:
        year = now.year if (month, day) <= (now.month, now.day) else now.year - 1
        year -= year % 4 if (month, day) == (2, 29) else 0
    midnight = datetime(year, month, day, tzinfo=now.tzinfo)
    if not time or int(time["hour"]) > 23 or int(time["minute"]) > 59:
        return midnight
    hour = int(time["hour"])
    if half := (time["half"] or time["before"] or "").lower():
        hour = hour % 12 + (12 if half == "p" or wording("clock_afternoon").fullmatch(half) else 0)
    second = min(int(time["second"] or 0), 59)
    return midnight.replace(
        hour=hour, minute=int(time["minute"]), second=second, tzinfo=_zone(time["zone"]) or now.tzinfo
    )


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.search(r"([+-])(\d\d):?(\d\d)?", name):
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    from dateparser.timezone_parser import pop_tz_offset_from_string

    zone: tzinfo | None = pop_tz_offset_from_string(f"0:00 {name}")[1]
    return zone
