"""What differs between two readings of a text though nobody changed it: spacing, counters, the age of a post."""

import re
import unicodedata

from feedspiders.markup.vocabulary import words
from feedspiders.watch.lines import BULLET, CELL_BORDER

# These patterns are compiled at their first use, since only lines that came or went need them.
_NUMBER = r"\d[\d.,]{0,12}"
_UNIT = rf"(?:{words('time_unit')}\w{{0,6}}\.?|mo|[smhdwy])"
_SPAN = rf"(?:(?:{_NUMBER}|{words('one_or_few')}) ?{_UNIT},? ?){{1,4}}"
_AGE = (
    rf"\b(?:(?:about |over |almost |less than )?{_SPAN}{words('ago_after')}\b"
    rf"|{words('ago_before')} {_SPAN}\b|{words('just_now')})"
    # Followed by more of a sentence, as in 3日前までに, it is a deadline.
    rf"|\d{{1,4}} ?{words('time_unit_sign')} ?{words('ago_sign')}(?! ?{words('deadline_sign')})"
    rf"(?:(?!\w)|(?=に?{words('posted_sign')}))"
)
_AGE_HINT = words("ago_after", "ago_before", "ago_sign", "just_now")
_COUNT = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d)? ?[km]\b|\d{1,9}(?:[., ]\d{3}){0,3})(?![.,]?\d)\+?"
_ONE = words("counted_thing")
_MANY = rf"(?:{_ONE}s|{words('counted_things')})"
# "Carried with 7 votes" and "holds 500 shares" are things that were said.
_SAID = (
    r"\b(?:with|by|holds?|owns?|get|includes?|least|most|for) \d[\d., ]{0,12}(?:vote|share|visit|download)s"
    # So is "Max. 200 visitors".
    r"|\b(?:m(?:ax|in)imum|max|limit(?:ed to)?|capacity|room for|more than)(?: of)?[.:]? "
    r"\d[\d., ]{0,12}(?:visit|download)"
)
_COUNTER = (
    # "Up to 500 downloads" and "500 views a month" are terms, not counts.
    rf"(?<!up to )(?:{_COUNT} ?{_MANY}|(?<![\d.,])1 (?:{_ONE}|reply))\b(?! ?(?:/|per |a |each |included))"
    rf"|\b(?:{_MANY}(?: today)?|{_ONE} (?:count|counter|number|no\.)) ?[:(#]? ?{_COUNT}(?! ?\w)"
    rf"|{_COUNT}(?: out of| of| von| sur| de) {_COUNT}.{{0,30}}{words('helpful')}"
    rf"|(?:helpful|useful)\?(?:\W*(?:yes|no)\W*{_COUNT})+"
    rf"|\b(?:viewed|read|visited|downloaded) {_COUNT} times"
    rf"|{words('counter_sign')} ?:? ?{_COUNT}"
)
_TICKING = (
    rf"{words('ticking')}"
    rf"|\b(?:\d{{1,3}} ?{_UNIT}[ ,:]{{0,3}}){{2,3}}\d\d? ?s(?:ec\w*)?\b|\b\d{{1,3}} ?{_UNIT} (?:left|remaining|to go)\b"
)
_YEARS = r"(?:\d{4} ?- ?)?20\d\d\b"
_COPYRIGHT_YEAR = rf"(©\D{{0,40}}|(?:copyright|\(c\)) ?){_YEARS}|{_YEARS}(?=\D{{0,40}}(?:©|all rights))"
_LAST_EDIT = r"\b(updated|posted|published|edited|checked):? (?:today|yesterday|(?:this|last) (?:week|month|year))\b"
# A counter stands in a line of its own or in a byline. In a sentence, "3 reviews" is something that was said.
_BYLINE = 100
_DIGIT = re.compile(r"\d")
# The last are invisible, but for the mark that a heading's own link has.
_SPELLINGS = {"'": "‘’", '"': "“”„«»", "-": "–—‐", "": "\xad\u200b\u200e\u200f\u2060\ufeff¶"}
_SAME = {variant: usual for usual, variants in _SPELLINGS.items() for variant in variants}
_VARIANT = re.compile(f"[{''.join(_SAME)}]")


def plain(text: str) -> str:
    """Without what is only typography: the kind of quote or dash, soft hyphens, letter case."""
    if not text.isascii():
        text = _VARIANT.sub(lambda found: _SAME[found[0]], unicodedata.normalize("NFKC", text))
    return text.lower()


def essence(line: str, with_counters: bool = False) -> str:
    """What is compared of a line. It is empty for a line that says nothing lasting."""
    text = plain(line)
    if re.search(_AGE_HINT, text):
        text = re.sub(_AGE, "", text)
    if "©" in text or "right" in text or "(c)" in text:
        text = re.sub(_COPYRIGHT_YEAR, r"\1", text)
    if len(text) <= _BYLINE:
        text = re.sub(_LAST_EDIT, r"\1", text) if "ed" in text else text
        if not with_counters and _DIGIT.search(text) and not re.search(_SAID, text):
            text = re.sub(_COUNTER, "", re.sub(_TICKING, "", text))
    return squeezed(text)


def squeezed(text: str) -> str:
    """Without what depends on how it is broken into lines, items and cells."""
    return text.replace(" ", "").replace(BULLET, "").replace(CELL_BORDER, "")
