"""Local and short ways to write a date, rewritten as those that the readers of dates know."""

import re

from feedspiders.extract.dates.eras import in_common_era

_ISO_START = re.compile(r"(?:19|20)\d\d-\d\d-\d\d(?:$|T)")
_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_VERSION = re.compile(r"(?<![\w.])(?:v|version )\d{1,3}(?:\.\d{1,3})+(?![.]?\d)\S*", re.IGNORECASE)
_THREE_SHORT_NUMBERS = re.compile(r"(?<![\w.:])\d{1,3}\.\d{1,3}\.\d{1,3}(?![.:]?\d)")

_HOUR = r"(?<![\d.:/+-])([01]?\d|2[0-3])"
_BEFORE_A_TIME = r"\b(?:at|um|om|kl|klo|ore|godz|pukul|heute|gestern|today|yesterday)[.,]? |เวลา ?"
_AFTER_A_TIME = r" ?(?:uhr|uur|h|hrs?|[ap]\.?m)\b| น\."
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
