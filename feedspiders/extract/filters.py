"""The `include`, `exclude`, `below` and `above` keys."""

import unicodedata
from collections.abc import Mapping, Sequence
from operator import gt, lt

from feedspiders.extract.patterns import search
from feedspiders.extract.prices import price_in
from feedspiders.items import FeedItem
from feedspiders.markup.text import html_to_text
from feedspiders.site import SELECTOR_KEYS, Site
from feedspiders.site.values import pattern_in


def passes_filters(item: FeedItem, site: Site) -> bool:
    wanted = not any(site.include.values()) or _matches(item, site.include)
    return wanted and not _matches(item, site.exclude) and _is_within_limits(item, site)


def _is_within_limits(item: FeedItem, site: Site) -> bool:
    """An item without a number in the field is neither below nor above anything."""
    for limits, compare in ((site.below, lt), (site.above, gt)):
        for field, limit in limits.items():
            price = price_in(" ".join(_texts(item, field)))
            if price is None or not compare(float(price.amount), limit):
                return False
    return True


def _matches(item: FeedItem, words_by_field: Mapping[str, Sequence[str]]) -> bool:
    return any(
        holds_word(text, word)
        for field, words in words_by_field.items()
        for text in _texts(item, field)
        for word in words
    )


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
