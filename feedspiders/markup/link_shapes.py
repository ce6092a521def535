"""How links are built, which tells a list's items from the other links of a site.

A link has traits. Its shape is the coarsest of them, and the pattern of a list is those that most of its links share.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from feedspiders.markup.links import link_key

# A list has a trait that this share of its first so many links have.
_USUAL, _MAX_COMPARED = 0.8, 60
_MAX_FOLDERS = 3
_MARKS = {
    "year": re.compile(r"/(?:19|20)\d\d[/-]?[01]?\d|/(?:19|20)\d\d/"),
    "number": re.compile(r"\d{5}"),
    "slug": re.compile(r"[^\W_]+[-_][^\W_]+[-_][^\W_]+"),
}
_EXTENSION = re.compile(r"\.[a-z][a-z\d]{1,4}$")
_NUMBER = re.compile(r"\d+")

# Such as ("host", "example.org"), ("folder", "0 news") or ("slug", "").
Trait = tuple[str, str]


def _parts_of(link: str) -> tuple[str, list[str], str]:
    """The host, the segments of the path, and the query."""
    place, _, query = link_key(link).partition("#")[0].partition("?")
    host, *segments = place.split("/")
    return host, segments, query


def link_shape(link: str) -> tuple[object, ...]:
    """A link's host, its first folder with any number blanked, and its depth."""
    host, segments, query = _parts_of(link)
    if len(segments) > 1:
        return host, _NUMBER.sub("0", segments[0]), len(segments)
    # Without a folder, /about must still differ from /ferry-fares-go-up, /1234 and /read?id=7.
    return host, bool(query), bool(re.search(r"\d|[-_].+[-_]", "".join(segments)))


@lru_cache(maxsize=1024)
def traits_of(link: str) -> frozenset[Trait]:
    """For an absolute link."""
    host, segments, query = _parts_of(link)
    path = "/".join(("", *segments))
    traits = {("host", host), ("depth", str(len(segments)))}
    folders = segments if query else segments[:-1]
    traits.update(("folder", f"{at} {_NUMBER.sub('0', name)}") for at, name in enumerate(folders[:_MAX_FOLDERS]))
    traits.update(("argument", pair.partition("=")[0]) for pair in query.split("&") if pair)
    traits.update((name, "") for name, mark in _MARKS.items() if mark.search(path))
    traits.update(("extension", found) for found in _EXTENSION.findall(path))
    return frozenset(traits)


@dataclass(frozen=True)
class LinkPattern:
    """The traits that most links of a list share."""

    traits: frozenset[Trait]

    @classmethod
    def of(cls, links: Sequence[str]) -> "LinkPattern":
        compared = links[:_MAX_COMPARED]
        counts = Counter(trait for link in compared for trait in traits_of(link))
        return cls(frozenset(trait for trait, count in counts.items() if count >= _USUAL * len(compared)))

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self.traits}

    @property
    def is_telling(self) -> bool:
        """Whether a menu's links would not fit it too."""
        return "host" in self.kinds and bool(self.kinds - {"host", "depth", "extension"})

    def loosened(self) -> "LinkPattern":
        """Without what the links of one page may share by chance, such as their section."""
        chance = set()
        if self.kinds & {"year", "number"}:
            chance = {"folder", "depth", "argument"}
        elif "folder" in self.kinds:
            chance = {"slug"}
        return LinkPattern(frozenset(trait for trait in self.traits if trait[0] not in chance))

    def fits(self, link: str) -> bool:
        return self.traits <= traits_of(link)
