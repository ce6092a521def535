"""The user's words, patterns and limits, applied to an item."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import regex

from feedspiders.errors import CrawlError
from feedspiders.extract.prices import Price, is_same_currency, price_in
from feedspiders.items import FeedItem
from feedspiders.markup.text import html_to_text
from feedspiders.problems import Reason, problem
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
    if not (price := _price_of(item, field)):
        return False
    amount, below, above = float(price.amount), site.below.get(field, inf), site.above.get(field, -inf)
    # Limits that leave nothing between them ask for what lies outside.
    return above < amount < below if above < below else amount < below or amount > above


def _price_of(item: FeedItem, field: str) -> Price | None:
    return price_in(" ".join(_texts(item, field)))


class LimitCurrencies:
    """A limit holds in the currency that most of a list's items had when it was set."""

    def __init__(self, site: Site, items: Sequence[FeedItem], stored: Mapping[str, str]) -> None:
        # For the next crawl, by each limit's field and amounts.
        self.to_store: dict[str, str] = {}
        # The other currency of each item that has one, by its position.
        self.others: dict[int, str] = {}
        for field in site.below | site.above:
            currencies = [price.currency if (price := _price_of(item, field)) else "" for item in items]
            limit = f"{field} {site.below.get(field)} {site.above.get(field)}"
            commonest = next((one for one, _ in Counter(currencies).most_common() if one), "")
            if own := stored.get(limit) or commonest:
                self.to_store[limit] = own
                self.others |= {at: one for at, one in enumerate(currencies) if not is_same_currency(one, own)}
        # A list may always hold a few such items. With most, the site has changed its currency.
        self.has_changed = 2 * len(self.others) > len(items)

    @property
    def problem(self) -> Reason:
        if not self.others:
            return ""
        return problem(
            "items-in-other-currency",
            "items priced in {new} are left out, since the site's limits were set in {old}",
            "edit {key.below} or {key.above}, or set {key.cookies} that choose the currency",
            new=", ".join(sorted(set(self.others.values()))),
            old=", ".join(sorted(set(self.to_store.values()))),
        )


def holds_word(text: str, word: str) -> bool:
    """`word` is a filter's: plain text, or a /pattern/."""
    pattern = pattern_in(word)
    return bool(timed_search(pattern, text, ignore_case=True)) if pattern else _folded(word) in _folded(text)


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


def timed_search(pattern: str, text: str, ignore_case: bool = False) -> Any:
    try:
        return regex.search(pattern, text, regex.IGNORECASE if ignore_case else 0, timeout=_SECONDS)
    except TimeoutError:
        cause = "the pattern {pattern!r} took over {seconds} s on one item"
        raise CrawlError(problem("slow-pattern", cause, "make it simpler", pattern=pattern, seconds=_SECONDS)) from None


def first_group(pattern: str, text: str) -> str | None:
    """The first group that took part in the match, or the whole match of a pattern without groups."""
    found = timed_search(pattern, text)
    return next((group for group in found.groups() if group is not None), found[0]) if found else None
