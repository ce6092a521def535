"""Whether a list is the one whose items are stored."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from feedspiders.extract.links import clean_link, link_key
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.text import clean_text
from feedspiders.history.model import Entry, History

if TYPE_CHECKING:
    from feedspiders.detect import Candidate

_ENOUGH_TO_COMPARE = 300
_TOP = 3
_SAME_ITEMS = 0.8


def recent_entries(history: History) -> list[Entry]:
    """Those still listed first."""
    return sorted(history.known, key=lambda entry: entry.last_seen is not None)[:_ENOUGH_TO_COMPARE]


def find_stored_list(page: Page, entries: Sequence[Entry]) -> "Candidate | None":
    from feedspiders.detect import KnownItem, find_again

    def known(entry: Entry) -> KnownItem:
        date = datetime.fromtimestamp(entry.date, UTC) if entry.dating == "page" else None
        return KnownItem(entry.title, entry.link, entry.description, date)

    return find_again(page, [known(entry) for entry in entries])


def _link_keys(listing: Listing) -> list[str]:
    links = (clean_link(row.values.get("link", [""])[0], row.base_url or listing.base_url) for row in listing.rows)
    return [link_key(link or "") for link in links]


def holds_stored_items(listing: Listing, entries: Sequence[Entry]) -> bool:
    links = {link_key(entry.link) for entry in entries if not entry.linkless}
    titles = {entry.title for entry in entries}
    shared = sum(
        key in links or clean_text(row.values.get("title", [""])[0]) in titles
        for row, key in zip(listing.rows, _link_keys(listing), strict=True)
    )
    return shared > 0 and shared >= min(2, len(entries), len(listing.rows))


def resembles_stored_items(listing: Listing, entries: Sequence[Entry]) -> bool:
    """Whether the links lead where the stored ones do. A list that links all over the web allows any."""
    stored = {_shape(link_key(entry.link)) for entry in entries}
    shapes = [_shape(key or link_key(listing.url)) for key in _link_keys(listing)]
    if len(stored) > max(1, len(entries) / 3):
        return len(set(shapes)) > 1 or len(shapes) > len(entries) / 2 or shapes[0] in stored
    return sum(shape in stored for shape in shapes) * 2 >= len(shapes)


def _shape(key: str) -> tuple[str, str, int]:
    """A link's host, its first folder with any number blanked, and its depth."""
    host, *path = re.split("[?#]", key)[0].split("/")
    return host, re.sub(r"\d+", "0", path[0]) if len(path) > 1 else "", len(path)


def has_same_items(feed: Listing, page: Listing) -> bool:
    """A feed may be longer or shorter than the page. One for the whole site has other items in between."""
    in_feed, on_page = _link_keys(feed), _link_keys(page)
    length = min(len(in_feed), len(on_page))
    shared = set(in_feed[:length]) & set(on_page)
    return length > 0 and len(shared) >= _SAME_ITEMS * length and length >= min(len(on_page), 10)


def is_ahead_of(page: Listing, feed: Listing) -> bool:
    return not set(_link_keys(page)[:_TOP]) <= set(_link_keys(feed))
