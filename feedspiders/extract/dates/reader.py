"""An item's date, from the ways its page spells it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal
from zoneinfo import ZoneInfo

from feedspiders.extract.dates.numeric import AmbiguousDate, clear_order, has_numeric_date, read_numeric
from feedspiders.markup.vocabulary import roles, words

_RFC_822 = re.compile(r"(\w{3}, )?\d\d? \w{3} [12]\d{3} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?)")
_ZONE_NAME = re.compile(r"(?<=[\dmM.] )\(?([A-Z]{1,3}T)\b\)?")
# These names stand for summer and winter time alike.
_US_ZONES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_BARE_NUMBER = re.compile(r"[\d\W]*")
_LETTER = re.compile(r"[^\W\d]")

# The most characters that are searched for a date, and the most that are taken before their spaces are squeezed.
_MAX_TEXT, _MAX_RAW_TEXT = 400, 4_000
# Any other year is a placeholder, or a number that was misread.
_YEARS = range(1900, 2200)
# Reading a date again as if this much later shows if it is relative or yearless. Neither span is whole years, and the
# second holds a leap day.
_OVER_A_YEAR, _OVER_FOUR_YEARS = timedelta(days=400), timedelta(days=1500)
# The calendar repeats after 28 years, so each weekday fits a year this near.
_YEARS_AROUND = 14

# "3 June 2026" and "Wed 3 June" are full dates, "3 June" is yearless, and "tomorrow" is relative.
Basis = Literal["full", "yearless", "relative"]

_ISO_START = re.compile(r"(?:19|20)\d\d-\d\d-\d\d(?:$|T)")
_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_VERSION = re.compile(r"(?<![\w.])(?:v|version )\d{1,3}(?:\.\d{1,3})+(?![.]?\d)\S*", re.IGNORECASE)
_THREE_SHORT_NUMBERS = re.compile(r"(?<![\w.:])\d{1,3}\.\d{1,3}\.\d{1,3}(?![.:]?\d)")

_HOUR = r"(?<![\d.:/+-])([01]?\d|2[0-3])"
_BEFORE_A_TIME = words("before_a_time")
_AFTER_A_TIME = words("after_a_time")
_END_OF_A_DATE = r"(?:19|20)\d\d(?:-\d\d-\d\d)?,? (?:[-|\u2013] )?|\d\.\d\d?\.(?:\d\d)?,? "
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:"),
        # "18.37" could be a price or a day and month, so something beside it must say that it is a time.
        (rf"({_BEFORE_A_TIME}|{_END_OF_A_DATE}){_HOUR}\.([0-5]\d)(?![.\d])", r"\1\2:\3"),
        (rf"{_HOUR}\.([0-5]\d)(?={_AFTER_A_TIME})", r"\1:\2"),
        (rf"{_HOUR}(?= ?(?:uhr\b|[ap]\.?m\b))", r"\1:00"),
        (rf"(?<=[àa]s ){_HOUR}h(\d\d)\b", r"\1:\2"),
        (rf"{_HOUR}[시点點] ?(\d\d)[분分]", r"\1:\2"),
        (r"(?<![\w.])(\d+) ?(?:w|wks?)\b", r"\1 weeks"),
        (r"(?<![\w.])(\d+) ?(?:mos|mths?)\b", r"\1 months"),
        (r"(?<![\w.])(\d+) ?yrs?\b", r"\1 years"),
        (r"\ba few (second|minute)s ago", r"1 \1 ago"),
        # The name of a day alone already means the last such day.
        (rf"^.*\b{words('last_before_a_day')} (\w+(?:day|tag|woch|dag)\b)", r"\1"),
        (rf"(?:\bel )?\b(\w+(?:di|dì|es|che|ado|ingo|ato|ica)) {words('last_after_a_day')}\b", r"\1"),
    )
]

# Years that are counted from another start.
_BUDDHIST_OFFSET, _TAIWANESE_OFFSET = 543, 1911
_BUDDHIST_LANGUAGES = ("th", "lo", "km")
_THAI_LETTER = re.compile("[\u0e01-\u0e4e]")
_BUDDHIST_YEAR = re.compile(r"(?:พ\.? ?ศ\.? ?)?(?<![\d:])(2[4-6]\d\d)(?![\d:])")
_BUDDHIST_NUMERIC_DATE = re.compile(r"\b\d\d?[./-]\d\d?[./-]25\d\d\b|\b25\d\d-\d\d-\d\d")
# "4 มี.ค. 69" and "04/03/69" are in 2569.
_SHORT_BUDDHIST_YEAR = re.compile(r"(\b\d\d? ?[\u0e01-\u0e4e.]+ ?|\b\d\d?/\d\d?/)([5-9]\d)(?![\d:.])")
_THAI_MONTHS = roles()["month_in_order"]["th"]
_SHORT_THAI_DATE = re.compile(rf"(\d\d?) ?({'|'.join(map(re.escape, _THAI_MONTHS))}) ?(\d{{4}})")

# The year before each era's first, by its name and by its initial.
_JAPANESE_ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
_JAPANESE_YEAR = re.compile(r"(令和|平成|昭和) ?(\d\d?|元) ?(?=[年./])|\b([RHS]) ?(\d\d?)(?=年|[./]\d\d?[./]\d)")
_TAIWANESE_YEAR = re.compile(r"(?:民國|民国) ?(\d{2,3})(?= ?[年./-])|(?<![\d.])(1\d\d)(?= ?年|([./-])\d\d?\3\d)")

_PERSIAN_MONTHS = roles()["month_in_order"]["fa"]
_PERSIAN_NUMERIC_DATE = re.compile(r"\b(1[34]\d\d)[/.-](\d\d?)[/.-](\d\d?)\b")
_PERSIAN_WORDED_DATE = re.compile(rf"\b(\d\d?) ?({'|'.join(_PERSIAN_MONTHS)})(?: ?ماه)?\W*(1[34]\d\d)\b")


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
        """Whether the date is full, yearless or relative. Reading it again as if a year had passed shows that."""
        if _has_full_year(spellings[0]):
            return "full"
        with suppress(AmbiguousDate):
            later = replace(self, now=self.now + _OVER_A_YEAR).read_as_given(spellings)
            if later and (later.month, later.day) == (moment.month, moment.day):
                return "yearless" if later.year - moment.year in (1, 2) else "full"
        return "relative"

    def _read_with_weekday(self, text: str) -> datetime | None:
        """A date without a year is in the past, unless its weekday tells another year: "Sat 9 Jan" may be to come.

        Without the weekday, 2 real lists get wrong dates, and one history announces an item twice.
        """
        moment = self._read(text)
        if moment is None or _has_full_year(text) or not _LETTER.search(text):
            return moment
        from feedspiders.extract.dates.worded import weekdays_in

        weekdays = weekdays_in(text, self.language, moment.month)
        # Read years later, only a date without a year gives the same day of another year.
        later = replace(self, now=self.now + _OVER_FOUR_YEARS)._read(text) if weekdays else None
        if later is None or later.year == moment.year or (later.month, later.day) != (moment.month, moment.day):
            return moment
        return _nearest_on(weekdays, moment, self.now)

    def _read(self, text: str) -> datetime | None:
        if self.date_format and (moment := self._read_by_format(text, self.date_format)):
            return moment
        text, now = _without_zone(_respelled(text, self.language), self.now)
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
    for year in range(now.year - _YEARS_AROUND, now.year + _YEARS_AROUND + 1):
        with suppress(ValueError):
            candidates.append(moment.replace(year=year))
    fitting = [candidate for candidate in candidates if candidate.weekday() in weekdays]
    return min(fitting, key=lambda candidate: abs(candidate - now), default=moment)


def _without_zone(text: str, now: datetime) -> tuple[str, datetime]:
    """Takes out "ET" and the like, and the name of the site's own zone. IST and CST each stand for several zones."""
    if not (named := _ZONE_NAME.search(text)):
        return text, now
    bare = text.replace(named[0], "").strip()
    if named[1] in _US_ZONES:
        return bare, now.astimezone(ZoneInfo(_US_ZONES[named[1]]))
    is_own = named[1] != "GMT" and any(now.replace(month=month, day=1).tzname() == named[1] for month in (1, 7))
    return bare if is_own else text, now


def _plain(text: str) -> str:
    """With ordinary digits and spaces, and without the marks that set the direction of writing."""
    text = " ".join(text[:_MAX_RAW_TEXT].split())[:_MAX_TEXT]
    if text.isascii():
        return text
    kept = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in kept)


def _respelled(text: str, language: str) -> str:
    """Local and short ways to write a date, rewritten as those that `numeric` and `worded` know."""
    if _ISO_START.match(text):
        return text
    # Two real changelogs get wrong dates with their versions left in.
    text = _VERSION.sub("", _in_common_era(text, language))
    if _has_full_year(text):
        # Beside a date with its year, as in a release's heading, "2.10.1" is a version. One real list needs this.
        without = _THREE_SHORT_NUMBERS.sub("", text)
        text = without if len(re.findall(r"\d+", without)) > 1 else text
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip(" ,-")


def _has_full_year(text: str) -> bool:
    return bool(_FULL_YEAR.search(text))


def _in_common_era(text: str, language: str) -> str:
    """The text with its year, or for a Persian date all of it, as in the Gregorian calendar."""
    language = language.partition("-")[0].lower()
    if language in _BUDDHIST_LANGUAGES or _THAI_LETTER.search(text) or _BUDDHIST_NUMERIC_DATE.search(text):
        text = _SHORT_BUDDHIST_YEAR.sub(r"\g<1>25\2", text)
        text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_OFFSET), text)
        # dateparser stumbles over the dots in a month's short name.
        return _SHORT_THAI_DATE.sub(lambda day: f"{day[3]}/{_THAI_MONTHS.index(day[2]) + 1}/{day[1]}", text)
    # In other texts, "R8.3.4" and "115.3.4" are more likely versions.
    if language == "ja" or not text.isascii():
        text = _JAPANESE_YEAR.sub(_japanese_year, text)
    if language == "zh" or "年" in text or "民" in text:
        text = _TAIWANESE_YEAR.sub(lambda year: str(int(year[1] or year[2]) + _TAIWANESE_OFFSET), text)
    if language == "fa" or any(month in text.replace("ي", "ی") for month in _PERSIAN_MONTHS):
        text = _PERSIAN_WORDED_DATE.sub(_in_digits, text.replace("ي", "ی"))
        text = _PERSIAN_NUMERIC_DATE.sub(_from_persian, text)
    return text


def _japanese_year(found: re.Match[str]) -> str:
    era, year = found[1] or found[3], found[2] or found[4]
    return str(_JAPANESE_ERAS[era] + (1 if year == "元" else int(year)))


def _in_digits(found: re.Match[str]) -> str:
    return f"{found[3]}/{_PERSIAN_MONTHS.index(found[2]) + 1}/{found[1]}"


def _from_persian(found: re.Match[str]) -> str:
    year, month, day = map(int, found.groups())
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return found[0]
    # Eight of 33 years are leap years. The first six months have 31 days, and the next five 30.
    days = 365 * (year - 1400) + (8 * year + 21) // 33 - (8 * 1400 + 21) // 33
    days += 30 * (month - 1) + min(month - 1, 6) + day - 1
    return (date(2021, 3, 21) + timedelta(days)).isoformat()
