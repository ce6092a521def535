"""Raw values, as every source hands them to the item loader."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from feedspiders.markup.text import Node

# Field name to its raw values. `description` and `content` hold HTML, and every other field holds text.
Values = dict[str, list[str]]


class StoredRow(Struct, frozen=True):
    """What came of a row with the same digest at an earlier crawl."""

    title: str
    link: str
    has_description: bool
    has_link: bool


@dataclass(slots=True)
class Row:
    values: Values
    # The item's element, when it came from HTML.
    node: Node = None
    # What its links are resolved against, where that is not the listing's base.
    base_url: str = ""
    # Set by a source that has applied the site's filters in a way of its own.
    is_wanted: bool | None = None
    # When it came from HTML: a digest of its markup and of all else that its values depend on.
    digest: str = ""
    # What came of it at an earlier crawl. Its `values` are then slow to get, unlike `link` and `dates`.
    stored: StoredRow | None = None

    @property
    def link(self) -> str:
        """As the page spells it or as it was stored, or "" if it has none."""
        if self.stored:
            return self.stored.link if self.stored.has_link else ""
        return self.values.get("link", [""])[0]

    @property
    def dates(self) -> Sequence[str]:
        """The spellings of its date."""
        return self.values.get("date", ())


@dataclass(slots=True)
class Listing:
    """What one page lists."""

    url: str
    base_url: str
    rows: list[Row] = field(default_factory=list)
    title: str = ""
    description: str = ""
    language: str = ""
    # The site's own address, where `url` is that of a feed or a sitemap.
    home_url: str = ""
    next_url: str | None = None
    # The page's or the feed's artwork, as an absolute address.
    image: str = ""
    # A podcast's own channel elements, in the form that the `channel` key takes.
    elements: dict[str, list[Any]] = field(default_factory=dict)
    # For each field with a selector, the number of items in which it matched.
    matches: dict[str, int] = field(default_factory=dict)
    # That of the page, which the queries of its links keep.
    encoding: str = "utf-8"
    # A digest of all that a visit takes from the page, if its source makes one. The same digest means the same items.
    digest: str = ""
    # A selector matched something that a reader does not see, such as a script.
    reads_unseen: bool = False

    @property
    def is_dated(self) -> bool:
        return 2 * sum(bool(row.dates) for row in self.rows) >= len(self.rows)
