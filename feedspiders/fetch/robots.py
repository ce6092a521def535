"""robots.txt: what it allows, and the sitemaps that it names."""

from functools import lru_cache

from protego import Protego

ROBOT_NAME = "feedspiders"
REMEMBERED_FOR = 86400
# RFC 9309 lets a crawler ignore what comes after 500 KiB.
_MAX_SIZE = 512 * 1024


@lru_cache(maxsize=64)
def _parsed(text: str) -> Protego:
    return Protego.parse(text)


def allows(text: str, url: str) -> bool:
    return not text or _parsed(text).can_fetch(url, ROBOT_NAME)


def sitemaps_in(text: str) -> list[str]:
    return list(_parsed(text).sitemaps)


def essentials(text: str) -> str:
    """The lines that can hold a rule. The rest, such as an HTML page served in its place, is not worth storing."""
    lines = (line.partition("#")[0].strip() for line in text[:_MAX_SIZE].splitlines())
    return "\n".join(line for line in lines if line.lower().startswith(("user", "allow", "dis", "site", "crawl")))
