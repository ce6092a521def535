"""A link as named parts, so that some of them can be left out of a comparison."""

import re
from collections.abc import Mapping
from functools import lru_cache

from feedspiders.markup.links import link_key

# By name: "host", "/0" and on for the path, "?name" for the arguments, and "#". Stores hold these names.
Parts = Mapping[str, str]

# In place of a part's name: the links only number the rows, so every number in them is left out.
POSITION = "position"

_NUMBER = re.compile(r"\d+")
_LONG_SLUG_OR_NUMBER = re.compile(r"(-[^\W_]+){4}|\d{6}")
# Where on the page a link stood, as in ?ref=hero or ?pos=3. In ?ref=4711 the number may be a job's reference.
_PLACEMENT = re.compile(
    r"(ref|referrer|from|source|src|via|origin|placement)=(?!\d+(&|$)|[^&]*\d{3})[^&]*|(pos|position)=\d\d?"
)


@lru_cache(maxsize=1024)
def parts_of(link: str) -> Parts:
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
