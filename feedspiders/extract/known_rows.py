"""Reading an HTML list without reading again the rows that an earlier crawl has stored.

A row is known by a digest. Where its values rest on its own markup alone, that is the digest of the markup, and no
selector is run on it. Any other row has its values read and digested too, and is spared only its `:rest` and media.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha1

from lxml import etree

from feedspiders.extract.html_list import ListReading, element_of, match_nearby, read_list, read_values, select_items
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row, StoredRow, Values
from feedspiders.markup.text import Node, digest, within
from feedspiders.site.selectors import compile_selector
from feedspiders.threads import cached_property

# A string that XPath computed has no tag, and may have come from anywhere.
_UNSEEN_TAGS = frozenset({"script", "style", "meta", "input", etree.Comment, ""})
_UNSEEN_IN_SELECTOR = re.compile(r"\b(script|style)\b|\b(comment|node)\(")
# A link or an image is also looked for in these, where one of them stands around the item.
_WRAPPERS = ("a", "picture")


def read_unknown_rows(
    page: Page, item_selector: str, selectors: Mapping[str, str], stored_row: Callable[[str], StoredRow | None]
) -> Listing:
    """What `read_list` gives, with a digest for each row. The values of a stored row are read only if asked for."""
    items = select_items(page, item_selector)
    setting = digest(page.url, page.base_url, page.encoding, item_selector, selectors).encode()
    digests = {item: _digest_of_markup(item, setting) for item in items}
    in_full = _FullReading(page, item_selector, selectors)

    stays_inside = _stay_inside(selectors.values(), items)
    known = {item: stored for item in items if stays_inside and (stored := stored_row(digests[item]))}
    dates = _dates_in(page, list(known), selectors.get("date"))
    rows: dict[Node, Row] = {
        item: _KnownRow(item, digests[item], stored, its_dates, in_full)
        for (item, stored), its_dates in zip(known.items(), dates, strict=True)
    }

    reading = ListReading(page, [item for item in items if item not in known], selectors, len(known))
    listing = reading.listing
    listing.reads_unseen = _reads_unseen([item_selector, *selectors.values()], items, reading.matched)
    for row in listing.rows:
        # A skipped row counts as matching every selector in plain sight, so only such a row may be skipped later.
        may_be_skipped = stays_inside and row.node not in reading.incomplete and not listing.reads_unseen
        row.digest = digests[row.node] if may_be_skipped else digest(digests[row.node], row.values)
        stored = stored_row(row.digest)
        rows[row.node] = _KnownRow(row.node, row.digest, stored, row.dates, in_full) if stored else row
    listing.rows = [rows[item] for item in items if item in rows]
    reading.add_slow_values([row for row in listing.rows if not row.stored])
    if reading.describes_rest:
        described = (row.stored.has_description if row.stored else "description" in row.values for row in listing.rows)
        listing.matches["description"] = sum(described)
    return listing


def _digest_of_markup(item: Node, setting: bytes) -> str:
    markup = etree.tostring(item, encoding="utf-8", with_tail=False)
    return sha1(setting + markup, usedforsecurity=False).hexdigest()[:16]


def _stay_inside(selectors: Iterable[str], items: list[Node]) -> bool:
    """Whether nothing outside an item has a say in its values."""
    if not all(compile_selector(selector).stays_inside for selector in selectors):
        return False
    parents = {item.getparent() for item in items} - {None}
    return not any(parent.tag in _WRAPPERS or within(parent, *_WRAPPERS) for parent in parents)


def _dates_in(page: Page, items: list[Node], selector: str | None) -> list[Sequence[str]]:
    """A new item's date is read in the light of the others, which may show whether the day or the month is first."""
    if not selector:
        return [()] * len(items)
    query = compile_selector(selector)
    return [read_values("date", found, query.take) if found else () for found in match_nearby(page, items, query)]


def _reads_unseen(selectors: list[str], items: list[Node], matched: Iterable[Node]) -> bool:
    tags = {item.tag for item in items} | {getattr(element_of(match), "tag", "") for match in matched}
    return bool(_UNSEEN_IN_SELECTOR.search(" ".join(selectors))) or not tags.isdisjoint(_UNSEEN_TAGS)


class _FullReading:
    def __init__(self, page: Page, item_selector: str, selectors: Mapping[str, str]) -> None:
        self._page, self._item_selector, self._selectors = page, item_selector, selectors

    @cached_property
    def values(self) -> dict[Node, Values]:
        return {row.node: row.values for row in read_list(self._page, self._item_selector, self._selectors).rows}


class _KnownRow(Row):
    """Most visits never ask for its values. The first time that one does, the whole list is read."""

    def __init__(self, node: Node, digest: str, stored: StoredRow, dates: Sequence[str], in_full: _FullReading) -> None:
        self.node, self.digest, self.stored, self.base_url, self.is_wanted = node, digest, stored, "", None
        self._dates, self._in_full = dates, in_full

    @cached_property
    def values(self) -> Values:  # type: ignore[override]
        return self._in_full.values[self.node]

    @property
    def dates(self) -> Sequence[str]:
        return self._dates
