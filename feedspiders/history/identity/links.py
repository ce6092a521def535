"""Comparing links: their named parts, the parts that do not identify an item, and how one differs from another."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from feedspiders.history.identity.titles import is_month
from feedspiders.markup.links import link_key
from feedspiders.markup.vocabulary import words

# By name: "host", "/0" and on for the path, "?name" for the arguments, and "#". Stores hold these names.
LinkParts = Mapping[str, str]

# Given in place of a part's name where the links only number the rows. Every number in them is then left out.
POSITION = "position"

_NUMBER = re.compile(r"\d+")
_LONG_SLUG_OR_NUMBER = re.compile(r"(-[^\W_]+){4}|\d{6}")
# Where on the page a link stood, as in ?ref=hero, ?ref=top2 or ?pos=3. ?ref=4711 and ?ref=AB12 may name a job.
_PLACE_NAME = r"[^&\d]*|(?=[^&]*[a-z]{3})(?![^&]*\d{3})[^&]*"
_PLACEMENT = re.compile(rf"{words('address_placement')}=({_PLACE_NAME})|{words('address_position')}=\d\d?")
# Where in a thread a link leads: an anchor such as #reply19, and the page or post in its path or query.
_PLACE_IN_THREAD = re.compile(
    rf"#[a-z_-]*\d+$|/{words('address_place_folder')}[/-]?\d+(?=[?#]|$)"
    rf"|(?<=[?&]){words('address_place_argument')}=\w+&?"
    r"|(?<=[?&])(p|pid|post)=(?P<post>\d+)&?(?=.*#\D*(?P=post)$)"
)
# /t/mooring-fees/4711/19 is a post in topic 4711. In /news/2026/19, the numbers are a year and an issue.
_POST_AFTER_TOPIC = re.compile(rf"(/{words('address_thread_folder')}/(?:[^/]+/)?\d+)/\d{{1,4}}$")
_FORUM = re.compile(rf"/(view|show)?{words('address_thread_folder')}[/.]")
_RUN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
# Letters and digits that take turns, unlike those of "June2026" or "id4711".
_CODE = re.compile(r"\d\D+\d|[a-z]\d+[a-z]")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_DATE = re.compile(r"(?<![0-9])((?:19|20)\d\d)[-/_.]?(0[1-9]|1[0-2])(?:[-/_.]?([0-3]\d))?(?![0-9])")


@lru_cache(maxsize=1024)
def parts_of(link: str) -> LinkParts:
    rest, _, fragment = link_key(link).partition("#")
    place, _, query = rest.partition("?")
    host, *segments = place.split("/")
    parts = {"host": host} | {f"/{position}": segment for position, segment in enumerate(segments)}
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        parts[f"?{name}"] = parts.get(f"?{name}", "") + value
    return parts | {"#": fragment} if fragment else parts


def leads_to_one_article(link: str) -> bool:
    """Whether a link has a long slug or number, unlike that of a page with many items, such as /downloads."""
    return bool(_LONG_SLUG_OR_NUMBER.search(link_key(link).partition("/")[2]))


def key_without(link: str, names: tuple[str, ...]) -> str:
    """The `link_key` of a link without the named parts."""
    return _key_without(link, names) if names else link_key(link)


@lru_cache(maxsize=4096)
def _key_without(link: str, names: tuple[str, ...]) -> str:
    if POSITION in names:
        return _NUMBER.sub("", link_key(link))
    kept = {name: value for name, value in parts_of(link).items() if name not in names}
    path = "".join(f"/{value}" for name, value in kept.items() if name[0] == "/")
    query = "&".join(f"{name[1:]}={value}" for name, value in kept.items() if name[0] == "?")
    return kept.get("host", "") + path + (f"?{query}" if query else "") + (f"#{kept['#']}" if "#" in kept else "")


def key_without_placement(link: str) -> str:
    """What the links to one article share when several boxes of a page list it."""
    key = link_key(link)
    if "?" not in key or not _PLACEMENT.search(key):
        return key
    rest, hash_mark, fragment = key.partition("#")
    place, _, query = rest.partition("?")
    query = "&".join(pair for pair in query.split("&") if not _PLACEMENT.fullmatch(pair))
    return place + (f"?{query}" if query else "") + hash_mark + fragment


def key_of_thread(link: str) -> str | None:
    """What the links to a thread's latest reply share. None if what is left could not name one thread."""
    key = _POST_AFTER_TOPIC.sub(r"\1", _PLACE_IN_THREAD.sub("", link_key(link)).rstrip("?&"))
    path = key.partition("/")[2]
    return key if _NUMBER.search(path) or path.count("-") > 1 else None


def leads_to_a_forum(link: str) -> bool:
    return bool(_FORUM.search(link_key(link)))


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
    """Of two `link_key`s. The words of `title` are left out, so all items of a site that moved show the same change."""
    if not (date_in(old) and date_in(new)):
        # If only one of the links has a date, the permalinks changed, and the date is no new number of the item.
        old, new = _DATE.sub("", old), _DATE.sub("", new)
    before, after, said = set(terms_of(old)), set(terms_of(new)), set(terms_of(title))
    lost, gained = before - after - said, after - before - said
    lost_words, gained_words = (
        frozenset(term for term in terms if not _is_like_a_number(term)) for terms in (lost, gained)
    )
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
    are_numbers = all(_is_like_a_number(term) for pair in changes for term in pair)
    return are_numbers and any(_is_later(*pair) for pair in changes)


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
    return is_month(was) and is_month(now)


def _is_like_a_number(term: str) -> bool:
    return not term.isalpha() or is_month(term)
