"""How one link differs from another. The links are given as their `link_key`."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from feedspiders.history.identity.titles import MONTH

_RUN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
# Letters and digits that take turns, unlike those of "June2026" or "id4711".
_CODE = re.compile(r"\d\D+\d|[a-z]\d+[a-z]")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_DATE = re.compile(r"(?<![0-9])((?:19|20)\d\d)[-/_.]?(0[1-9]|1[0-2])(?:[-/_.]?([0-3]\d))?(?![0-9])")


class LinkChange(NamedTuple):
    """What a link lost and gained. Months and random codes count as numbers."""

    lost_words: frozenset[str]
    gained_words: frozenset[str]
    lost_number: bool
    gained_number: bool

    @property
    def is_renumbered(self) -> bool:
        return self.lost_number and self.gained_number

    @property
    def is_like_a_repost(self) -> bool:
        """Nothing changed but for a new number, as from /jobs/105 to /jobs/200, or from /cook to /cook-2."""
        return self.gained_number and not self.lost_words and not self.gained_words

    def reversed(self) -> "LinkChange":
        return LinkChange(self.gained_words, self.lost_words, self.gained_number, self.lost_number)


def change_between(old: str, new: str, title: str) -> LinkChange:
    """The words of the item's `title` are left out, so that all items of a site that moved show the same change."""
    if not (date_in(old) and date_in(new)):
        # A date that only one form of the link has is no other number for the item.
        old, new = _DATE.sub("", old), _DATE.sub("", new)
    before, after, said = set(terms_of(old)), set(terms_of(new)), set(terms_of(title))
    lost, gained = before - after - said, after - before - said
    lost_words, gained_words = (frozenset(term for term in terms if not _counts(term)) for terms in (lost, gained))
    return LinkChange(lost_words, gained_words, lost != lost_words, gained != gained_words)


def is_next_issue(old: str, new: str) -> bool:
    """Whether a link has a later date than another, or only a later number, as next month's agenda has."""
    earlier, later = date_in(old), date_in(new)
    if earlier and later[: len(earlier)] > earlier:
        return True
    # The host is left out, where there is one: www2 is no later than www1.
    before, after = (terms_of(link.partition("/")[2] or link) for link in (old, new))
    if len(after) == len(before) + 1:
        # The second upload of agenda.pdf is agenda-2.pdf.
        at = next((at for at, term in enumerate(before) if term != after[at]), len(before))
        return after[at].isdecimal() and len(after[at]) <= 2 and before[at:] == after[at + 1 :]
    if len(after) != len(before):
        return False
    changes = [(was, now) for was, now in zip(before, after, strict=True) if was != now]
    return all(_counts(was) and _counts(now) for was, now in changes) and any(_is_later(*pair) for pair in changes)


def are_a_day_apart(old: str, new: str) -> bool:
    try:
        one, other = (date.fromisoformat("-".join(date_in(link))) for link in (old, new))
    except ValueError:
        return False
    return abs(one - other).days == 1


def date_in(link: str) -> tuple[str, ...]:
    """The year, the month and perhaps the day that a link names."""
    return tuple(filter(None, found.groups())) if (found := _DATE.search(link)) else ()


@lru_cache(maxsize=1024)
def terms_of(text: str) -> tuple[str, ...]:
    """The words, numbers and codes of a link or a title, in order."""
    terms = []
    for run in _RUN.findall(_ORDINAL_ENDING.sub("", text.casefold())):
        terms += [run] if _CODE.search(run) else _LETTERS_OR_DIGITS.findall(run)
    return tuple(term.lstrip("0") or "0" for term in terms)


def _is_later(was: str, now: str) -> bool:
    if was.isdecimal() and now.isdecimal():
        return (len(now), now) > (len(was), was)
    # Any other month may be the later one, as January is after December.
    return bool(MONTH.fullmatch(was) and MONTH.fullmatch(now))


def _counts(term: str) -> bool:
    return not term.isalpha() or bool(MONTH.fullmatch(term))
