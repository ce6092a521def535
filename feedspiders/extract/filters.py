"""The user's words, patterns and limits, applied to an item."""

import unicodedata
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import regex

from feedspiders.errors import CrawlError
from feedspiders.extract.prices import price_in
from feedspiders.items import FeedItem
from feedspiders.markup.text import html_to_text
from feedspiders.site import SELECTOR_KEYS, Site
from feedspiders.site.values import pattern_in

_TEXT_FIELDS = ("", "title", "description")
# A page must not be able to stall one of the user's patterns for longer.
_SECONDS = 1


def passes_filters(item: FeedItem, site: Site, changed_lines: Sequence[str] | None = None) -> bool:
    """For a change of a watched text, its changed lines stand in for its title and description."""

    def matches(words_by_field: Mapping[str, Sequence[str]]) -> bool:
        return any(
            holds_word(text, word)
            for field, words in words_by_field.items()
            for text in (changed_lines if changed_lines and field in _TEXT_FIELDS else _texts(item, field))
            for word in words
        )

    wanted = not any(site.include.values()) or matches(site.include)
    limited = {*site.below, *site.above}
    return wanted and not matches(site.exclude) and all(_is_within_limits(item, field, site) for field in limited)


def _is_within_limits(item: FeedItem, field: str, site: Site) -> bool:
    """An item without a number in the field is neither below nor above anything."""
    if not (price := price_in(" ".join(_texts(item, field)))):
        return False
    amount, below, above = float(price.amount), site.below.get(field, inf), site.above.get(field, -inf)
    # Limits that leave nothing between them ask for what lies outside.
    return above < amount < below if above < below else amount < below or amount > above


def holds_word(text: str, word: str) -> bool:
    """`word` is a filter's: plain text, or a /pattern/."""
    pattern = pattern_in(word)
    return bool(search(pattern, text, ignore_case=True)) if pattern else _folded(word) in _folded(text)


def _folded(text: str) -> str:
    """As people type it, whatever accents and apostrophes the page prints."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _texts(item: FeedItem, field: str) -> list[str]:
    if not field:
        return _texts(item, "title") + _texts(item, "description")
    if field == "categories":
        return item.categories
    if field in ("description", "content"):
        return [html_to_text(getattr(item, field) or "")]
    return [str((getattr(item, field) if field in SELECTOR_KEYS else item.fields.get(field)) or "")]


def search(pattern: str, text: str, ignore_case: bool = False) -> Any:
    try:
        return regex.search(pattern, text, regex.IGNORECASE if ignore_case else 0, timeout=_SECONDS)
    except TimeoutError:
        raise CrawlError(f"the pattern {pattern!r} took over {_SECONDS} s on one item; make it simpler") from None


def first_group(pattern: str, text: str) -> str | None:
    """The first group that took part in the match, or the whole match of a pattern without groups."""
    found = search(pattern, text)
    return next((group for group in found.groups() if group is not None), found[0]) if found else None
