"""What is remembered of a shortcut, and how it is read."""

from msgspec import Struct, field

from feedspiders.extract.html_list import read_list
from feedspiders.extract.json_list import document_of, is_json, read_rows
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources.by_selectors import selectors_of
from feedspiders.sources.detection import Selectors
from feedspiders.sources.json import read_state_list, remarks_on_addresses
from feedspiders.sources.reader import Found, NotModified, UrlReader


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


class Memory(Struct, omit_defaults=True):
    """The `Found.memory` of a list that was found in the browser."""

    # None where no plain request gave the same items.
    shortcut: Shortcut | None = None
    # The definition and address for which this holds.
    digest: str = ""
    # When the browser was last tried, and when it last showed the list.
    tried: float = 0
    confirmed: float = 0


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


async def read(shortcut: Shortcut, document: Document, reader: UrlReader, choice: Choice) -> Found:
    """The list keeps the browser's choice, which is what a later crawl falls back on."""

    def examine() -> Found:
        listing = _parse(shortcut, document.page, reader, choice)
        remarks = remarks_on_addresses(listing, reader.site) if shortcut.selectors else ()
        return Found(listing, choice, document, comparison=reader.known.compare(listing), remarks=remarks)

    return await reader.compute(examine)


def _parse(shortcut: Shortcut, page: Page, reader: UrlReader, choice: Choice) -> Listing:
    if not shortcut.selectors:
        return read_list(page, *selectors_of(reader.site, choice))
    # They stand in for the written selectors too, as a repair's do.
    paths = selectors_of(reader.site, Choice("json", repaired=shortcut.selectors))
    listing = read_rows(page, document_of(page, None), *paths) if is_json(page) else read_state_list(page, *paths)
    listing.url = listing.base_url = shortcut.page_url or reader.url
    listing.language = shortcut.language
    return listing
