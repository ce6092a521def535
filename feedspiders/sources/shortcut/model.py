"""What is remembered of a shortcut, and how it is read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any
from zlib import crc32

from msgspec import Struct, field

from feedspiders.extract.html_list import read_list
from feedspiders.extract.json_list import document_of, is_json, members_of, read_rows
from feedspiders.extract.json_paths import first_key
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources.by_selectors import selectors_of
from feedspiders.sources.detection import Selectors, state_of
from feedspiders.sources.json import remarks_on_addresses
from feedspiders.sources.reader import Found, UrlReader

# A state such as "draft" is short and has no long number, unlike a text, a date or an id.
_STATE = re.compile(r"(?!.*\d{3}).{0,40}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Flags such as meta.status lie near a row's top.
_DEPTH = 2
# A bound on the store, for traits and for hidden rows.
_MAX_REMEMBERED = 1000


class ShownRows(Struct, omit_defaults=True):
    """Which of an answer's rows the page would show. Its script is not run, so the rows that it did show must tell.

    A page may hide drafts, and may show only its first rows. So a row is taken on trust only if it is like those that
    were shown, and does not stand among those that were not.
    """

    # The keys whose values are states: the same few in many rows, such as "open" or "draft".
    state_keys: frozenset[str] = frozenset()
    # Checksums of all that was seen in a shown row; see `_traits`.
    traits: frozenset[int] = frozenset()
    # Only where the page left the last rows out: how many it showed, and the marks of the others. Those that were
    # like the shown ones are also in `cut_off`, since only their place can have hidden them.
    count: int = 0
    hidden: frozenset[int] = frozenset()
    cut_off: frozenset[int] = frozenset()

    @classmethod
    def of(cls, rows: Sequence[Any], marks: Sequence[int], count: int, now: float, before: "ShownRows") -> "ShownRows":
        """The page showed the first `count` rows. `before` is what was known of the same request."""
        keys = before.state_keys | _state_keys(rows[:count])
        traits = frozenset(trait for row in rows[:count] for trait in _traits(row, keys, now))
        traits |= before.traits if len(before.traits) < _MAX_REMEMBERED else frozenset()
        if count >= len(rows):
            return cls(keys, traits)
        # On a page that always shows as many, rows may have passed through since the last look. They are items too.
        end = before.end_of(marks) if before.cut_off and before.count == count else count
        others = list(zip(rows[end:], marks[end:], strict=True))[:_MAX_REMEMBERED]
        cut_off = frozenset(mark for row, mark in others if traits.issuperset(_traits(row, keys, now)))
        return cls(keys, traits, count, frozenset(mark for _, mark in others), cut_off)

    def end_of(self, marks: Sequence[int]) -> int:
        """How many rows to take: all that have come in ahead of the hidden ones."""
        return max(self.count, next((at for at, mark in enumerate(marks) if mark in self.hidden), len(marks)))

    def doubt(self, rows: Sequence[Any], marks: Sequence[int], has_new: bool, now: float) -> str:
        """Why the browser should have a look, or nothing."""

        def is_usual(row: Any) -> bool:
            return self.traits.issuperset(_traits(row, self.state_keys, now))

        end = self.end_of(marks)
        if has_new and not all(map(is_usual, rows[:end])):
            return "a row has a value that no row on the page has had, and may be hidden there"
        # Behind rows that are merely cut off, there are only older ones.
        if not self.cut_off and any(map(is_usual, rows[end:])):
            return "a row among the hidden ones looks like those on the page"
        return ""


class PlainRequest(Struct, omit_defaults=True):
    """It holds no secret."""

    # Empty for the site's own page.
    url: str = ""
    method: str = "GET"
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


class Shortcut(Struct, omit_defaults=True):
    request: PlainRequest
    # JMESPath, by the keys of sites.json. Without any, the answer is a frame's HTML, which the site's choice reads.
    selectors: Selectors = field(default_factory=dict)
    # The page that shows the list, where that is not the site's own, and its language.
    page_url: str = ""
    language: str = ""
    shown: ShownRows = field(default_factory=ShownRows)
    # The parts of the request that the plain page spells out, such as a build's id. If one goes, the request is old.
    named_by_page: tuple[str, ...] = ()


class Memory(Struct, omit_defaults=True):
    """The `Found.memory` of a list that was found in the browser."""

    # None where no plain request gave the same items.
    shortcut: Shortcut | None = None
    # The definition and address for which this holds.
    digest: str = ""
    # When the browser was last tried, and when it last showed the list.
    tried: float = 0
    confirmed: float = 0
    # The seconds from one try to the next, and how many items the shortcut has brought since the browser showed any.
    wait: float = 0
    brought: int = 0


def is_shortcut(found: Found) -> bool:
    """Whether a list was read by a plain request in place of the browser."""
    return isinstance(found.memory, Memory) and found.memory.shortcut is not None


async def fetch(request: PlainRequest, reader: UrlReader) -> Document:
    """Raises NotModified if the answer is the same as at the last crawl."""
    since = reader.since
    if request.url:
        document = await reader.fetch.call(request.url, request.method, request.body, request.headers, since)
    else:
        document = await reader.get(reader.url, since)
    reader.stop_if_same_body(document)
    return document


@dataclass(frozen=True, slots=True)
class Rows:
    """All that an answer lists, whether the page shows it or not."""

    listing: Listing
    # For an answer in JSON: each row as it stands there, and a mark for its link or title.
    members: list[Any]
    marks: list[int]

    def first(self, count: int) -> Listing:
        rows = self.listing.rows[:count]
        matches = {name: sum(name in row.values for row in rows) for name in self.listing.matches}
        return replace(self.listing, rows=rows, matches=matches)


def rows_in(page: Page, shortcut: Shortcut, reader: UrlReader, choice: Choice) -> Rows:
    if not shortcut.selectors:
        return Rows(read_list(page, *selectors_of(reader.site, choice)), [], [])
    # They stand in for the written selectors too, as a repair's do.
    paths = selectors_of(reader.site, Choice("json", repaired=shortcut.selectors))
    data = document_of(page, None) if is_json(page) else state_of(page, first_key(paths[0])).document
    listing = read_rows(page, data, *paths)
    listing.url = listing.base_url = shortcut.page_url or reader.url
    listing.language = shortcut.language
    marks = [_checksum_of(row.values.get("link") or row.values.get("title")) for row in listing.rows]
    return Rows(listing, members_of(data, paths[0]), marks)


def found_in(rows: Rows, document: Document, shortcut: Shortcut, reader: UrlReader, choice: Choice) -> Found:
    """The list keeps the browser's choice, which is what a later crawl falls back on."""
    listing = rows.first(shortcut.shown.end_of(rows.marks)) if shortcut.shown.hidden else rows.listing
    remarks = remarks_on_addresses(listing, reader.site) if shortcut.selectors else ()
    return Found(listing, choice, document, comparison=reader.known.compare(listing), remarks=remarks)


def _checksum_of(values: object) -> int:
    return crc32(ascii(values).encode())


def _state_keys(rows: Sequence[Any]) -> frozenset[str]:
    counts = Counter((key, str(value)) for row in rows for key, value in _values(row))
    return frozenset(
        key for (key, text), count in counts.items() if count >= min(2, len(rows)) and _STATE.fullmatch(text)
    )


def _traits(row: Any, state_keys: frozenset[str], now: float) -> Iterator[int]:
    """Which keys it has, and for each its state, or else whether it is empty or a day to come."""
    today = datetime.fromtimestamp(now, UTC).date().isoformat()
    values = dict(_values(row))
    yield _checksum_of(sorted(values))
    for key, value in values.items():
        if isinstance(value, bool) or value in (None, "") or (key in state_keys and _STATE.fullmatch(str(value))):
            yield _checksum_of((key, value))
        else:
            yield _checksum_of((key, "to come" if _DAY.match(str(value)) and str(value)[:10] > today else "set"))


def _values(row: Any, path: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    for key, value in row.items() if isinstance(row, dict) else ():
        if isinstance(value, dict) and depth:
            yield from _values(value, f"{path}{key}.", depth - 1)
        elif not isinstance(value, dict | list):
            yield f"{path}{key}", value
