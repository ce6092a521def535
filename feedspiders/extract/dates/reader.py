"""An item's date, from the ways its page spells it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal
from zoneinfo import ZoneInfo

from feedspiders.extract.dates.numeric import AmbiguousDate, clear_order, has_numeric_date, read_numeric
from feedspiders.extract.dates.spellings import has_full_year, respelled

_RFC_822 = re.compile(r"(\w{3}, )?\d\d? \w{3} [12]\d{3} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?)")
_ZONE_NAME = re.compile(r"(?<=[\dmM.] )\(?([A-Z]{1,3}T)\b\)?")
# These names stand for summer and winter time alike.
_US_ZONES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_BARE_NUMBER = re.compile(r"[\d\W]*")
_LETTER = re.compile(r"[^\W\d]")
_MAX_TEXT = 400
_YEARS = range(1900, 2200)

# "3 June 2026" and "Wed 3 June" are full dates, "3 June" is yearless, and "tomorrow" is relative.
Basis = Literal["full", "yearless", "relative"]


@dataclass(slots=True)
class DateReader:
    """Reads the dates of one page. `now` is in the site's zone."""

    now: datetime
    language: str = ""
    date_format: str | None = None
    # The user's `date_order`.
    order: str | None = None
    # The order that a clear date showed.
    seen_order: str | None = None

    def learn_order(self, texts: Iterable[str]) -> None:
        self.seen_order = clear_order(map(_plain, texts)) or self.seen_order

    def read(self, spellings: Sequence[str]) -> datetime | None:
        """The first spelling that is a date, in UTC. Raises AmbiguousDate if only an ambiguous one is."""
        moment = self.read_as_given(spellings)
        return moment and moment.astimezone(UTC)

    def read_as_given(self, spellings: Sequence[str]) -> datetime | None:
        """Like `read`, but in the zone that the date names, else in the site's."""
        ambiguous = False
        for text in spellings:
            try:
                moment = self._read_with_weekday(_plain(text))
            except AmbiguousDate:
                ambiguous = True
                continue
            if moment and moment.year in _YEARS:
                return moment
        if ambiguous:
            raise AmbiguousDate
        return None

    def basis_of(self, spellings: Sequence[str], moment: datetime) -> Basis:
        """What the `moment` that was read rests on. Reading the same words over a year later shows that."""
        if has_full_year(spellings[0]):
            return "full"
        with suppress(AmbiguousDate):
            later = replace(self, now=self.now + timedelta(days=400)).read_as_given(spellings)
            if later and (later.month, later.day) == (moment.month, moment.day):
                return "yearless" if later.year - moment.year in (1, 2) else "full"
        return "relative"

    def _read_with_weekday(self, text: str) -> datetime | None:
        """A date without a year is in the past, unless its weekday tells another year: "Sat 9 Jan" may be to come."""
        moment = self._read(text)
        if moment is None or has_full_year(text) or not _LETTER.search(text):
            return moment
        from feedspiders.extract.dates.worded import weekdays_in

        weekdays = weekdays_in(text, self.language, moment.month)
        # Read years later, only a date without a year gives the same day of another year.
        later = replace(self, now=self.now + timedelta(days=1500))._read(text) if weekdays else None
        if later is None or later.year == moment.year or (later.month, later.day) != (moment.month, moment.day):
            return moment
        return _nearest_on(weekdays, moment, self.now)

    def _read(self, text: str) -> datetime | None:
        if self.date_format and (moment := self._read_by_format(text, self.date_format)):
            return moment
        text, now = _without_zone(respelled(text, self.language), self.now)
        moment = read_numeric(text, now, self.order or self.seen_order, bool(self.order), self._order_of_language)
        if moment or has_numeric_date(text) or (_BARE_NUMBER.fullmatch(text) and ":" not in text):
            return moment
        if _RFC_822.fullmatch(text):
            try:
                moment = parsedate_to_datetime(text)
                return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
            except ValueError:
                pass  # The month's name may be in another language.
        from feedspiders.extract.dates.worded import read_worded

        return read_worded(text, self.language, now)

    def _order_of_language(self) -> str | None:
        # dateparser is slow to load, and most pages never need it.
        from feedspiders.extract.dates.worded import order_of_language

        return order_of_language(self.language)

    def _read_by_format(self, text: str, date_format: str) -> datetime | None:
        has_year = bool(re.search(r"%[YyGcx]", date_format))
        # A missing year is the latest that puts the date in the past; four tries reach a 29 February.
        for year in [""] if has_year else range(self.now.year, self.now.year - 5, -1):
            try:
                moment = datetime.strptime(f"{text} {year}".strip(), date_format if has_year else date_format + " %Y")
            except (ValueError, re.error):
                continue
            moment = moment if moment.tzinfo else moment.replace(tzinfo=self.now.tzinfo)
            if has_year or moment <= self.now:
                return moment
        if has_year and re.search(r"%[aAbB]", date_format):
            from feedspiders.extract.dates.worded import read_with_format

            return read_with_format(text, date_format, self.language, self.now)
        return None


def _nearest_on(weekdays: set[int], moment: datetime, now: datetime) -> datetime:
    candidates = []
    # The calendar repeats after 28 years.
    for year in range(now.year - 14, now.year + 15):
        with suppress(ValueError):
            candidates.append(moment.replace(year=year))
    fitting = [candidate for candidate in candidates if candidate.weekday() in weekdays]
    return min(fitting, key=lambda candidate: abs(candidate - now), default=moment)


def _without_zone(text: str, now: datetime) -> tuple[str, datetime]:
    """Takes out a zone's name that dateparser would get wrong: the site's own, since IST and CST mean several."""
    if not (named := _ZONE_NAME.search(text)):
        return text, now
    bare = text.replace(named[0], "").strip()
    if named[1] in _US_ZONES:
        return bare, now.astimezone(ZoneInfo(_US_ZONES[named[1]]))
    is_own = named[1] != "GMT" and any(now.replace(month=month, day=1).tzname() == named[1] for month in (1, 7))
    return bare if is_own else text, now


def _plain(text: str) -> str:
    """With ordinary digits and spaces, and without the marks that set the direction of writing."""
    text = " ".join(text[: _MAX_TEXT * 10].split())[:_MAX_TEXT]
    if text.isascii():
        return text
    kept = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in kept)
