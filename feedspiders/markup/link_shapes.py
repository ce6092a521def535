"""How links are built, which tells a list's items from the other links of a site."""

import re
from collections import Counter
from collections.abc import Sequence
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
_NUMBER_OR_SLUG = re.compile(r"\d|[-_].+[-_]")


class LinkShape(frozenset[tuple[str, str]]):
    """Traits of absolute links, such as ("host", "example.org"), ("folder", "0 news") or ("slug", "").

    The fewer traits a shape has, the more links are built like it.
    """

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(link: str) -> "LinkShape":
        """All of a link's traits."""
        host, segments, query = _parts_of(link)
        path = "/".join(("", *segments))
        traits = {("host", host), ("depth", str(len(segments)))}
        folders = segments if query else segments[:-1]
        traits.update(_folder(at, name) for at, name in enumerate(folders[:_MAX_FOLDERS]))
        traits.update(("argument", pair.partition("=")[0]) for pair in query.split("&") if pair)
        traits.update((name, "") for name, mark in _MARKS.items() if mark.search(path))
        traits.update(("extension", found) for found in _EXTENSION.findall(path))
        return LinkShape(traits)

    @staticmethod
    def rough(link: str) -> "LinkShape":
        """So few traits that the links of one list are equal in them: the host, the first folder and the depth."""
        host, segments, query = _parts_of(link)
        if len(segments) > 1:
            return LinkShape((("host", host), _folder(0, segments[0]), ("depth", str(len(segments)))))
        # Without a folder, /about must still differ from /ferry-fares-go-up, /1234 and /read?id=7.
        marks = (("argument", query), ("slug", _NUMBER_OR_SLUG.search("".join(segments))))
        return LinkShape((("host", host), *((kind, "") for kind, is_there in marks if is_there)))

    @staticmethod
    def shared_by(links: Sequence[str]) -> "LinkShape":
        """The traits that most links of a list have."""
        compared = links[:_MAX_COMPARED]
        counts = Counter(trait for link in compared for trait in LinkShape.of(link))
        return LinkShape(trait for trait, count in counts.items() if count >= _USUAL * len(compared))

    @property
    def host(self) -> str:
        return dict(self).get("host", "")

    def has(self, *kinds: str) -> bool:
        """Whether it has a trait of any of these kinds."""
        return any(kind in kinds for kind, _ in self)

    @property
    def is_telling(self) -> bool:
        """Whether a menu's links would not fit it too."""
        return self.has("host") and self.has("folder", "argument", *_MARKS)

    def loosened(self) -> "LinkShape":
        """Without what the links of one page may share by chance, such as their section."""
        chance = set()
        if self.has("year", "number"):
            chance = {"folder", "depth", "argument"}
        elif self.has("folder"):
            chance = {"slug"}
        return LinkShape(trait for trait in self if trait[0] not in chance)

    def fits(self, link: str) -> bool:
        return self <= LinkShape.of(link)


def host_of(link: str) -> str:
    """Without `www.` and the like."""
    return _parts_of(link)[0]


def _parts_of(link: str) -> tuple[str, list[str], str]:
    """The host, the segments of the path, and the query."""
    place, _, query = link_key(link).partition("#")[0].partition("?")
    host, *segments = place.split("/")
    return host, segments, query


def _folder(at: int, name: str) -> tuple[str, str]:
    return "folder", f"{at} {_NUMBER.sub('0', name)}"
