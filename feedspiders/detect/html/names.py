"""What class names and ids say about an element."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from feedspiders.markup.vocabulary import naming, wording, words
from feedspiders.threads import cached_property


class Zone(IntEnum):
    """How far from the page's content an element is."""

    CONTENT = 0
    ASIDE = 1
    NAVIGATION = 2


_PASSING = re.compile(
    rf"(?:^|[-_]){words('state_name')}\d*$"
    rf"|^{words('markup_state_prefix')}[-_](?!{words('markup_after_a_state')})"
    rf"|^{words('markup_topic_prefix')}-(?!{words('markup_after_a_state', 'markup_after_a_topic')})|\w--[a-z]+$"
    rf"|[-_]\d{{2,}}$|\d{{4,}}$|^{words('markup_numbered')}[-_]?\d+$|[-_](?:row|item)-?\d+$"
)
_HASH = re.compile(r"c[0-9a-f]{6}$|(?:css|sc|jsx|svelte|astro|emotion|ng|jss)-|_|jss\d|[A-Za-z]+_[A-Za-z]+__[\w-]{5}$")
# Digits amid letters, or capitals every letter or two.
_RANDOM = re.compile(
    r"\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]|(?<![a-zA-Z])(?=[A-Z]*[a-z])[a-z]{0,2}(?:[A-Z][a-z]{0,2}){2,}[A-Z][a-z]{0,3}(?![a-zA-Z])"
    r"|^[a-z]{1,3}[A-Z][a-z]?[A-Z][a-zA-Z]{0,3}$"
)
_VITE_MODULE = re.compile(r"(_[A-Za-z-]{3,}_)[a-z\d]{5}_\d+")
_PLAIN = re.compile(r"[^\W\d][\w-]*")
_LAYOUT = re.compile(rf"{words('markup_layout_prefix')}(?:-.*|\d+)|{words('markup_layout')}|.*[:\[/].*")
_STYLE = re.compile(r"(?:text|bg|border|btn|font|ring|shadow|[hmp][tb]?|z)-|.*[:\[]")
# Each hint, with its role in the vocabulary.
_HINTS = {hint: f"{hint}_name" for hint in ("title", "date", "edited", "summary", "price")} | {"byline": "detail_name"}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]+")
_NUMBERED_WORD = re.compile(r"[^-_]*\d.*")


@cache
def _whole_words(*roles: str) -> re.Pattern[str]:
    """Without their plurals: "shares" and "sides" may well be a page's content."""
    return re.compile(rf"(?<![a-z]){words(*roles)}(?![a-z])")


class Names:
    """The value of a class or id attribute. Few elements are asked for their zone or hints, so those are read late."""

    def __init__(self, attribute: str) -> None:
        # Without the names of single items, states and categories.
        self.lasting = tuple(filter(_is_lasting, dict.fromkeys(attribute.split())))

    @cached_property
    def zone(self) -> Zone:
        return max(map(_zone_of, self.lasting), default=Zone.CONTENT)

    @cached_property
    def hints(self) -> frozenset[str]:
        """Which of "title", "date", "edited", "summary", "byline" and "price" the names hint at."""
        return frozenset[str]().union(*map(_hints_of, self.lasting))


read_names = lru_cache(maxsize=8192)(Names)
# A part of a class with no more characters than this would match other classes too.
_VAGUE_PART = 3


@lru_cache(maxsize=8192)
def _is_lasting(name: str) -> bool:
    return not _PASSING.search(name.lower()) or bool(_HASH.match(name))


@lru_cache(maxsize=8192)
def _zone_of(name: str) -> Zone:
    # "text-secondary" is a colour.
    if _STYLE.match(name) and is_layout(name):
        return Zone.CONTENT
    spaced = _spaced(name)
    is_menu = _whole_words("wayfinding_name", "contents_name").search(spaced)
    if is_menu or naming("breadcrumb_name", "consent_name").search(spaced):
        return Zone.NAVIGATION
    return Zone.ASIDE if _whole_words("beside_name").search(spaced) else Zone.CONTENT


@lru_cache(maxsize=8192)
def _hints_of(name: str) -> frozenset[str]:
    spaced = _spaced(name)
    return frozenset(hint for hint, role in _HINTS.items() if wording(role).search(spaced))


def _spaced(name: str) -> str:
    return _HUMP.sub(" ", name).lower()


def id_stem(name: str) -> str:
    """What the ids of like elements share: "day-" for "day-12"."""
    return _NUMBERED_WORD.sub("", name)


def is_plain(name: str) -> bool:
    """Whether CSS can spell the name without escapes."""
    return bool(_PLAIN.fullmatch(name))


def is_generated(name: str) -> bool:
    return bool(_HASH.match(name) or _RANDOM.search(name))


def is_layout(name: str) -> bool:
    """Whether the name says how an element looks, and not what it is."""
    return bool(_LAYOUT.fullmatch(name))


def is_pager(names: Names) -> bool:
    """Whether the element leads to the further pages of a list."""
    return names.zone == Zone.NAVIGATION and any(map(wording("page_links_name").search, names.lasting))


def written_parts(name: str) -> list[str]:
    """The parts of a CSS module's class that outlast a rebuild: "Card_title" of "Card_title__x9Zk2"."""
    if vite := _VITE_MODULE.fullmatch(name):
        return [vite[1]]
    first, *rest = name.split("__")
    if "-sc-" in name:
        # styled-components puts its hash after the whole name.
        parts = [name.partition("-sc-")[0]]
    else:
        parts = [first if "-module_" in first else first.partition("-module")[0]] if rest else []
    if len(rest) > 1 and "-sc-" not in name:
        parts.insert(0, f"__{rest[-1]}")
    return [part for part in parts if len(part) > _VAGUE_PART and is_plain(part) and not is_generated(part.strip("_"))]
