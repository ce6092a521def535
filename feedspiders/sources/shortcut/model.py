"""What is remembered of a shortcut, and how it is read."""

from dataclasses import dataclass, replace
from typing import Any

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
from feedspiders.sources.reader import Found, NotModified, UrlReader
from feedspiders.sources.shortcut.shown_rows import ShownRows, mark_of


class Request(Struct, omit_defaults=True):
    """It holds no secret."""

    # Empty for the site's own page.
    url: str = ""
    method: str = "GET"
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


class Shortcut(Struct, omit_defaults=True):
    request: Request
    # JMESPath, by the keys of sites.json. Without any, the answer is a frame's HTML, which the site's choice reads.
    selectors: Selectors = field(default_factory=dict)
    # The page that shows the list, where that is not the site's own, and its language.
    page_url: str = ""
    language: str = ""
    shown: ShownRows = field(default_factory=ShownRows)
    # The parts of the request that the plain page spells out, such as a build's id. With others, it asks anew.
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


async def fetch(request: Request, reader: UrlReader) -> Document:
    """Raises NotModified if the answer is the same as at the last crawl."""
    since = reader.since
    if request.url:
        document = await reader.fetch.call(request.url, request.method, request.body, request.headers, since)
    else:
        document = await reader.get(reader.url, since)
    if since and (document.not_modified or document.digest == since.digest):
        raise NotModified(document)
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
    marks = [mark_of(row.values.get("link") or row.values.get("title")) for row in listing.rows]
    return Rows(listing, members_of(data, paths[0]), marks)


def found_in(rows: Rows, document: Document, shortcut: Shortcut, reader: UrlReader, choice: Choice) -> Found:
    """The list keeps the browser's choice, which is what a later crawl falls back on."""
    listing = rows.first(shortcut.shown.end_of(rows.marks)) if shortcut.shown.hidden else rows.listing
    remarks = remarks_on_addresses(listing, reader.site) if shortcut.selectors else ()
    return Found(listing, choice, document, comparison=reader.known.compare(listing), remarks=remarks)
