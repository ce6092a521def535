"""Text that looks like a date. Reading it is far slower, and is left to the crawl."""

import re
from functools import lru_cache
from typing import NamedTuple

from feedspiders.markup.vocabulary import words

_YEAR = r"(?:19|20)\d\d(?!\d)"
_DAY = r"(?:[0-2]?\d|3[01])"
_WORD = r"[^\s\d.,:;|/()-]{3,12}"
_MONTH = rf"{words('month')}\b|{words('month_start')}\w{{0,6}}"
_FULL = re.compile(
    rf"(?<![\d.]){_YEAR} ?[-/.年년] ?[01]?\d ?[-/.月월] ?{_DAY}(?!\d)"
    rf"|(?<![\d.]){_DAY}(?:\. ?|[/-]){_DAY}(?:\. ?|[/-]){_YEAR}"
    rf"|(?<![\d.-])(?:\d\d?/\d\d?/\d\d|\d\d-\d\d-\d\d|\d\d\.\d\d\.\d\d)(?![\d-]|\.\d)"
    rf"|(?<!\d){_DAY} ?(?:st|nd|rd|th|er|º|\.)?[ /-]?(?:de |of |tháng )?"
    rf"(?:{_WORD}|(?<=tháng )\d\d?)\.?[ ,،/-]{{0,3}}(?:de |năm )?{_YEAR}"
    rf"|(?<=[^\W\d]{{3}})\.?[ /-]{_DAY} ?(?:st|nd|rd|th)?[ ,،/-]{{1,3}}{_YEAR}"
    rf"|{_YEAR}\.? (?:{_MONTH})\.? {_DAY}\b",
    re.IGNORECASE,
)
_PARTIAL = re.compile(
    rf"\b{_DAY}(?:st|nd|rd|th|er|\.)?[ -]?(?:de )?(?:{_MONTH})|\b(?:{_MONTH})\.? {_DAY}(?:st|nd|rd|th)?\b"
    r"|\d\d? ?[月월] ?\d\d? ?[日일号]|^[\[(]?[0-3]\d[-/][0-3]\d(?:[\])]?$| \d\d?:\d\d)|\b[0-3]?\d\. ?[01]?\d\.(?! ?\d)"
    rf"|\b(?:\d+\+?|an?) ?[^\W\d]+\.? {words('ago_after')}\b"
    rf"|\b{words('ago_before')} \d+ ?[^\W\d]+|\d ?[^\W\d]{{1,3}} ?{words('ago_sign')}"
    rf"|^{words('today_or_yesterday')}\W*(?:$|\w{{0,3}} ?\d)",
    re.IGNORECASE,
)
_HAS_DIGIT = re.compile(r"\d")
_VERSION = re.compile(r"(?<![\w.])v?(?:\d{1,3}|20\d\d)\.\d+(?:\.\d+|\.x)?(?![\d%])", re.IGNORECASE)
_DOTTED_DATE = re.compile(rf"{_YEAR}\.\d\d?\.\d\d?|\d\d?\.\d\d?\.{_YEAR}|\d\d\.\d\d\.\d\d")
# A date without digits, such as "an hour ago", is no longer than this.
_SHORT_PHRASE = 16
# A release's heading has at most a product's name ahead of its number, as in "Tide Tables 2.1".
_MAX_NAME_WORDS = 2
# So many characters around a full date, such as "on ", count as part of it.
_DATE_MARGIN = 3


class Spotted(NamedTuple):
    # Whether it has a year, a month and a day.
    full: bool
    # The share of the text that the date takes up.
    share: float


@lru_cache(maxsize=1024)
def spot_date(text: str) -> Spotted | None:
    numbered = _HAS_DIGIT.search(text)
    if numbered and (found := _FULL.search(text)):
        return Spotted(True, min(1, (len(found[0]) + _DATE_MARGIN) / len(text)))
    if (numbered or len(text) <= _SHORT_PHRASE) and (found := _PARTIAL.search(text)):
        return Spotted(False, len(found[0]) / len(text))
    return None


def has_version(text: str) -> bool:
    """Whether a heading names a release. "2.1 Scope" numbers a section instead."""
    found = _VERSION.search(_DOTTED_DATE.sub("", text))
    if not found:
        return False
    # A headline about "Python 3.13" has more to say than a release's heading.
    before, after = text[: found.start()].split(), text[found.end() :].strip()
    return len(before) <= _MAX_NAME_WORDS and (not after[:1].isalpha() or found[0][0] in "vV" or bool(spot_date(after)))
