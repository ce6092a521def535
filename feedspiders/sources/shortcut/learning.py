"""Learning, from a list that the browser showed, a plain request that gives the same items."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from msgspec import structs

from feedspiders.detect.json import find_shown
from feedspiders.detect.json.columns import columns_of
from feedspiders.errors import CrawlError
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.filters import passes_filters
from feedspiders.extract.json_list import members_of
from feedspiders.extract.loader import load_item
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.items import FeedItem
from feedspiders.markup.text import html_to_text
from feedspiders.site import Site
from feedspiders.sources.detection import Selectors, data_to_search
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.model import Request, Shortcut, fetch, found_in, rows_in
from feedspiders.sources.shortcut.requests import names_a_secret, storable
from feedspiders.sources.shortcut.shown_rows import ShownRows

_MAX_TRIED = 3
_FIRST_ONES = re.compile(r" \| \[:(\d+)\]$")
# In a request: a build's id, a version or a date. The "v2" of an API lasts, and a short number is a page's size.
_CHANGING_PART = re.compile(r"(?<![\w.-])(?!v\d\b)(?=[\w.-]*\d)[\w.-]{3,}")
_VALUE = re.compile(r"[\w-]+")
_LINK_OR_PICTURE = re.compile(r"<(?:a|img)\s")


async def learn(shown: Found, reader: UrlReader, before: Shortcut | None) -> tuple[Shortcut, Found] | None:
    """A shortcut that was tried out, and the list as it gives it. `before` is the one that the site had so far."""
    # Only the rendered page has the link to the next one.
    if reader.site.next_selector:
        return None
    tried = 0
    with suppress(CrawlError):
        async for shortcut in _shortcuts(shown, reader):
            with suppress(CrawlError):
                document = await fetch(shortcut.request, reader)
                if learned := await reader.compute(partial(_tried_out, shortcut, document, shown, reader, before)):
                    shortcut, found = learned
                    return structs.replace(shortcut, named_by_page=await _named_by_page(shortcut, shown, reader)), found
            if (tried := tried + 1) == _MAX_TRIED:
                break
    return None


def _tried_out(
    shortcut: Shortcut, document: Document, shown: Found, reader: UrlReader, before: Shortcut | None
) -> tuple[Shortcut, Found] | None:
    """None unless the answer gives what the page shows."""
    assert shown.choice
    # How many rows the page shows is no part of the path, since that may change.
    path = shortcut.selectors.get("item_selector", "")
    if first_ones := _FIRST_ONES.search(path):
        shortcut.selectors["item_selector"] = path[: first_ones.start()]
    rows = rows_in(document.page, shortcut, reader, shown.choice)
    count = int(first_ones[1]) if first_ones else len(rows.listing.rows)
    if not _are_same(rows.first(count), shown.listing, reader):
        return None
    known = before.shown if before and before.selectors == shortcut.selectors else ShownRows()
    shortcut.shown = ShownRows.of(rows.members, rows.marks, count, reader.now, known)
    found = found_in(rows, document, shortcut, reader, shown.choice)
    found.listing.title, found.listing.description = shown.listing.title, shown.listing.description
    return shortcut, replace(shown, listing=found.listing, document=document, remarks=found.remarks)


async def _named_by_page(shortcut: Shortcut, shown: Found, reader: UrlReader) -> tuple[str, ...]:
    assert shown.document
    request = shortcut.request
    asked = unquote(f"{urlsplit(request.url)._replace(netloc='').geturl()} {request.body}")
    parts = [
        part for part in _CHANGING_PART.findall(asked) if part not in reader.url and part in shown.document.page.text
    ]
    plain = (await reader.get(reader.url)).page.text if parts else ""
    return tuple(part for part in parts if part in plain)


async def _shortcuts(shown: Found, reader: UrlReader) -> AsyncIterator[Shortcut]:
    """The likely ones, with the API's first: its answer is smaller than the page, and changes only with the list."""
    assert shown.document and shown.choice
    document = shown.document
    page, is_framed = document.page, shown.choice.source == "frame"
    own_request = storable(Request(page.url), reader.url) if is_framed else Request()
    if own_request is None:
        return
    page_url = own_request.url
    if is_framed:
        yield Shortcut(own_request)

    async def holders() -> AsyncIterator[tuple[Request, Page]]:
        for answer in document.api_answers:
            asked = Request(answer.url, answer.method, answer.request_body, dict(answer.headers))
            if request := storable(asked, reader.url):
                yield request, Page(answer.url, answer.text, limits=page.limits)
        # A script may remove the state once it has read it, so the plain page is better where it was fetched anyway.
        yield own_request, page if is_framed or reader.site.asks_for_browser else (await reader.get(reader.url)).page

    async for request, holder in holders():
        if selectors := await reader.compute(partial(_selectors, request, holder, shown.listing, page_url, reader)):
            yield Shortcut(request, selectors, page_url, shown.listing.language)


def _selectors(request: Request, holder: Page, shown: Listing, page_url: str, reader: UrlReader) -> Selectors | None:
    site = reader.site
    try:
        data, _ = data_to_search(holder)
    except CrawlError:
        return None
    exact = {*site.field_selectors, *(field for row in shown.rows for field in row.values)} if _is_written(site) else ()
    found = find_shown(data, shown, page_url or reader.url, exact)
    if found is None or any(map(names_a_secret, found.selectors.values())):
        return None
    return None if _asks_for_each(request, members_of(data, found.selectors["item_selector"])) else found.selectors


def _is_written(site: Site) -> bool:
    """Whether the definition says what an item's values are. Otherwise a better date or description is welcome."""
    return bool(site.list_selectors or site.patterns or site.templates or site.watch_fields)


def _asks_for_each(request: Request, rows: list[Any]) -> bool:
    """A request that lists its items, as in `?ids=7,8,9`, would never give a new one."""
    asked = set(_VALUE.findall(unquote(f"{request.url} {request.body}")))
    return any(len(set(column.values)) > 1 and asked.issuperset(column.values) for column in columns_of(rows[:20]))


def _are_same(plain: Listing, shown: Listing, reader: UrlReader) -> bool:
    site = reader.site
    if shown.is_dated and not plain.is_dated:
        return False

    def items(listing: Listing) -> list[object]:
        if _is_written(site):
            return _with_all_values(listing, site)
        # A card's title may be cut short, or have a badge in it.
        has_links = any("link" in row.values for row in shown.rows)
        return [
            (item.link if has_links else item.title, passes_filters(item, site)) for item, _ in _load(listing, site)
        ]

    ours, theirs = (list(dict.fromkeys(items(listing))) for listing in (plain, shown))
    return ours == theirs if site.limit else set(ours) == set(theirs)


def _load(listing: Listing, site: Site) -> list[tuple[FeedItem, list[str]]]:
    return [loaded for row in listing.rows if (loaded := load_item(row.values, site, listing.base_url))]


def _with_all_values(listing: Listing, site: Site) -> list[object]:
    """Each item with all its values. A date counts by its moment, and a description by its text, links and pictures."""
    dates = DateReader(
        datetime.now(ZoneInfo(site.timezone)), site.language or listing.language, site.date_format, site.date_order
    )
    items: list[object] = []
    for item, spellings in _load(listing, site):
        markup = item.description or ""
        item.description = f"{html_to_text(markup)} {len(_LINK_OR_PICTURE.findall(markup))}"
        item.fields = dict(sorted(item.fields.items()))
        try:
            items.append((repr(item), dates.read(spellings)))
        except AmbiguousDate:
            items.append((repr(item), *spellings))
    return items
