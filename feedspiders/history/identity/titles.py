"""Comparing titles and descriptions."""

import re
from difflib import SequenceMatcher

from feedspiders.history.identity import thresholds
from feedspiders.history.model import Entry
from feedspiders.markup.text import html_to_text
from feedspiders.markup.vocabulary import wording, words

_WORD = re.compile(r"[\w+#]+")
# In scripts without spaces, each sign counts as a word.
_WORD_OR_SIGN = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+")
_NUMBER = re.compile(r"\d+")
# Words that count as a number does: "Plan B", "Part IV".
_ORDINAL = re.compile(r"[a-z]|[ivx]{2,4}")
# "(12)" or "12 replies", but not "Season 2 review".
_COUNTER = re.compile(rf"[(\[]\d+[)\]]|\d+ ?({words('counted_thing')}s|{words('counted_things')})\b", re.IGNORECASE)


def plain(title: str) -> str:
    """A title without its case and punctuation, which templates change."""
    return " ".join(_WORD.findall(title.casefold())) or title


def without_numbers(title: str) -> str:
    return plain(_NUMBER.sub("", title))


def words_shared(one: str, other: str) -> float:
    """The share of the shorter text's words that the other has too. Numbers are left out."""
    words, other_words = (set(_WORD_OR_SIGN.findall(text.casefold())) for text in (one, other))
    return len(words & other_words) / (min(len(words), len(other_words)) or 1)


def has_telling_description(entry: Entry) -> bool:
    return len(html_to_text(entry.description)) >= thresholds.TELLING_DESCRIPTION


def is_month(word: str) -> bool:
    """A season counts as one, since it also tells one issue from the next."""
    return bool(wording("month", "season").fullmatch(word))


def has_same_numbers(one: str, other: str) -> bool:
    """A title with another number is another release or issue."""
    return _NUMBER.findall(one) == _NUMBER.findall(other)


def name_one_topic(one: str, other: str) -> bool:
    """Whether two titles differ only by counters and a label such as "[solved]". "Part 2" is not "Part 1"."""
    short, long = sorted((plain(_COUNTER.sub("", title)) for title in (one, other)), key=len)
    return f" {short} " in f" {long} " and long.count(" ") - short.count(" ") <= thresholds.WORDS_OF_A_LABEL


def is_nearly_same(one: str, other: str) -> bool:
    """Whether two titles differ only by a cut, a label, a correction or a slight rewording."""
    if one == other:
        return True
    if _is_cut_from(one, other) or _is_cut_from(other, one):
        return True
    if not has_same_numbers(one, other):
        return False
    words, other_words = (plain(title)[: thresholds.TITLE_CHARACTERS_COMPARED].split() for title in (one, other))
    own, other_own = [w for w in words if w not in other_words], [w for w in other_words if w not in words]
    shared = len(words) - len(own)
    if not own or not other_own:
        return own == other_own or shared >= max(2, len(own + other_own))
    if any(map(_is_like_a_number, own)) and any(map(_is_like_a_number, other_own)):
        return False
    if shared >= thresholds.SHARED_WORDS and shared >= 2 * max(len(own), len(other_own)):
        return True
    return SequenceMatcher(None, "".join(own), "".join(other_own), autojunk=False).ratio() >= thresholds.SAME_SPELLING


def _is_cut_from(short: str, whole: str) -> bool:
    start = short.rstrip(".… ")
    return short.endswith(("…", "...")) and len(start) >= thresholds.SHORTEST_CUT_TITLE and whole.startswith(start)


def _is_like_a_number(word: str) -> bool:
    return bool(_ORDINAL.fullmatch(word)) or is_month(word)
