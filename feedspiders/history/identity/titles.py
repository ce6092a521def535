"""Comparing titles."""

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"[\w+#]+")
_NUMBER = re.compile(r"\d+")
# Words that count as a number does: "Plan B", "Part IV".
_ORDINAL = re.compile(r"[a-z]|[ivx]{2,4}")
# In English, German, Dutch, the Nordic languages, French, Spanish, Portuguese and Italian; and the seasons.
MONTH = re.compile(
    r"jan(uary?|uari|vier|eiro)?|enero|gennaio|feb(ruary?|ruari|rero|braio)?|f[eé]v(rier|ereiro)"
    r"|mar(ch|s|ts|zo|[cç]o)?|m(ä|ae)rz|maart|apr(ile?)?|a[vb]ril|ma[yij]o?|mei|maggio"
    r"|jun(e|io?|ho)?|juin|giugno|jul(y|io?|ho)?|juillet|luglio|aug(ust(i|us)?)?|ao[uû]t|agosto"
    r"|sep(t|tember|tembre|tiembre)?|setembro|settembre|o[ck]t(ober|obre|ubre)?|outubro|ottobre"
    r"|nov(ember|embr[eo]|iembre)?|de[csz](ember|embro)?|d[eé]cembre|dici?embre"
    r"|spring|summer|autumn|fall|winter"
)
_SAME_SPELLING = 0.75
# With so many words in common, one other word is a rewording. In a shorter title it is the news: "Elm Street shut".
_SHARED_WORDS = 4
_LONGEST_COMPARED = 300


def plain(title: str) -> str:
    """A title without its case and punctuation, which templates change."""
    return " ".join(_WORD.findall(title.casefold())) or title


def has_same_numbers(one: str, other: str) -> bool:
    """A title with another number is another release or issue."""
    return _NUMBER.findall(one) == _NUMBER.findall(other)


def is_nearly_same(one: str, other: str) -> bool:
    """Whether two titles differ only by a cut, a label, a correction or a slight rewording."""
    if one == other:
        return True
    if _is_cut_from(one, other) or _is_cut_from(other, one):
        return True
    if not has_same_numbers(one, other):
        return False
    words, other_words = (plain(title)[:_LONGEST_COMPARED].split() for title in (one, other))
    own, other_own = [w for w in words if w not in other_words], [w for w in other_words if w not in words]
    shared = len(words) - len(own)
    if not own or not other_own:
        return own == other_own or shared >= max(2, len(own + other_own))
    if any(map(_counts, own)) and any(map(_counts, other_own)):
        return False
    if shared >= _SHARED_WORDS and shared >= 2 * max(len(own), len(other_own)):
        return True
    return SequenceMatcher(None, "".join(own), "".join(other_own), autojunk=False).ratio() >= _SAME_SPELLING


def _is_cut_from(short: str, whole: str) -> bool:
    start = short.rstrip(".… ")
    return short.endswith(("…", "...")) and len(start) >= 10 and whole.startswith(start)


def _counts(word: str) -> bool:
    return bool(_ORDINAL.fullmatch(word) or MONTH.fullmatch(word))
