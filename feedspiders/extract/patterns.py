"""The user's regular expressions, which a page must not be able to stall."""

from typing import Any

from feedspiders.errors import CrawlError

_SECONDS = 1


def search(pattern: str, text: str, ignore_case: bool = False) -> Any:
    import regex

    try:
        return regex.search(pattern, text, regex.IGNORECASE if ignore_case else 0, timeout=_SECONDS)
    except TimeoutError:
        raise CrawlError(f"the pattern {pattern!r} took over {_SECONDS} s on one item; make it simpler") from None


def first_group(pattern: str, text: str) -> str | None:
    """The first group that took part in the match, or the whole match of a pattern without groups."""
    found = search(pattern, text)
    return next((group for group in found.groups() if group is not None), found[0]) if found else None
