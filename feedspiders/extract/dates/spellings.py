"""Local and short ways to write a date, rewritten as those that the readers of dates know."""

import re
from datetime import date, timedelta

from feedspiders.markup.vocabulary import roles, words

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
        (r"^.*\b(?:last|letzte[nr]|vergangenen|afgelopen) (\w+(?:day|tag|woch|dag)\b)", r"\1"),
        (r"(?:\bel )?\b(\w+(?:di|dì|es|che|ado|ingo|ato|ica)) (?:dernier|pasado|scors[oa])\b", r"\1"),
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


def respelled(text: str, language: str) -> str:
    if _ISO_START.match(text):
        return text
    text = _VERSION.sub("", in_common_era(text, language))
    if has_full_year(text):
        # Beside a date with its year, as in a release's heading, "2.10.1" is a version.
        without = _THREE_SHORT_NUMBERS.sub("", text)
        text = without if len(re.findall(r"\d+", without)) > 1 else text
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip(" ,-")


def has_full_year(text: str) -> bool:
    return bool(_FULL_YEAR.search(text))


def in_common_era(text: str, language: str) -> str:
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
