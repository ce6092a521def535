"""Learning, from a list that the browser showed, a plain request that gives the same items and holds no secret."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit
from zoneinfo import ZoneInfo

from msgspec import structs

from feedspiders.detect.json import find_shown
from feedspiders.detect.json.columns import columns_of, words_of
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
from feedspiders.site.secrets import SECRET_PARTS, SECRET_WORDS
from feedspiders.sources.detection import Selectors, data_to_search
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.model import PlainRequest, Shortcut, ShownRows, fetch, found_in, rows_in

# The requests that are tried out, since each is made once more.
_MAX_TRIED = 3
# So many rows tell whether a request names each of them.
_ROWS_COMPARED = 20
# A token is this long, or switches this often between cases, letters and digits. A name such as "pageSize2" does not.
_RANDOM_CHANGES, _TOKEN_LENGTH = 3, 16
_FIRST_ONES = re.compile(r" \| \[:(\d+)\]$")
# In a request: a build's id, a version or a date. The "v2" of an API lasts, and a short number is a page's size.
_CHANGING_PART = re.compile(r"(?<![\w.-])(?!v\d\b)(?=[\w.-]*\d)[\w.-]{3,}")
_VALUE = re.compile(r"[\w-]+")
_LINK_OR_PICTURE = re.compile(r"<(?:a|img)\s")

# A request may lose a harmless argument, since it is tried afterwards. So more names count here than in a site's `url`.
_SECRET_WORDS = (
    f"{SECRET_PARTS}|{SECRET_WORDS}|key|apikey|bearer|session|sid|csrf|xsrf|nonce|hmac|credentials|ticket|cookie|otp"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORDS})|\w*(?:{SECRET_PARTS}|apikey|nonce|csrf)\w*")
# A secret that is named inside a longer text: an address, a GraphQL query, JSON in a string.
_NAMED_IN_TEXT = re.compile(rf"""(?:{_SECRET_WORDS})\\?["']?(?:=|:\s*\\?["'])[^&"'\\]""", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_CHANGE_OF_CASE_OR_KIND = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][A-Za-z]?[A-Z\d])")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-", re.IGNORECASE)
_MOMENT = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|\d{4}-\d\d-\d\d[T ]\d\d:.*|0\.\d{8,}")
# GraphQL names a stored query by its hash.
_QUERY_HASH = re.compile(r'"sha256Hash":\s*"\w+"')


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
    own_request = storable(PlainRequest(page.url), reader.url) if is_framed else PlainRequest()
    if own_request is None:
        return
    page_url = own_request.url
    if is_framed:
        yield Shortcut(own_request)

    async def holders() -> AsyncIterator[tuple[PlainRequest, Page]]:
        for answer in document.api_answers:
            asked = PlainRequest(answer.url, answer.method, answer.request_body, dict(answer.headers))
            if request := storable(asked, reader.url):
                yield request, Page(answer.url, answer.text, limits=page.limits)
        # A script may remove the state once it has read it, so the plain page is better where it was fetched anyway.
        yield own_request, page if is_framed or reader.site.asks_for_browser else (await reader.get(reader.url)).page

    async for request, holder in holders():
        if selectors := await reader.compute(partial(_selectors, request, holder, shown.listing, page_url, reader)):
            yield Shortcut(request, selectors, page_url, shown.listing.language)


def _selectors(
    request: PlainRequest, holder: Page, shown: Listing, page_url: str, reader: UrlReader
) -> Selectors | None:
    site = reader.site
    try:
        data, _ = data_to_search(holder)
    except CrawlError:
        return None
    exact = {*site.field_selectors, *(field for row in shown.rows for field in row.values)} if _is_written(site) else ()
    found = find_shown(data, shown, page_url or reader.url, exact)
    if found is None or any(map(_names_a_secret, found.selectors.values())):
        return None
    return None if _asks_for_each(request, members_of(data, found.selectors["item_selector"])) else found.selectors


def _is_written(site: Site) -> bool:
    """Whether the definition says what an item's values are. Otherwise a better date or description is welcome."""
    return bool(site.list_selectors or site.patterns or site.templates or site.watch_fields)


def _asks_for_each(request: PlainRequest, rows: list[Any]) -> bool:
    """A request that lists its items, as in `?ids=7,8,9`, would never give a new one."""
    asked = set(_VALUE.findall(unquote(f"{request.url} {request.body}")))
    return any(
        len(set(column.values)) > 1 and asked.issuperset(column.values) for column in columns_of(rows[:_ROWS_COMPARED])
    )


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


def storable(request: PlainRequest, site_url: str) -> PlainRequest | None:
    """Without its secrets, and without the moment at which it was made. None if a secret cannot be taken out.

    Nothing tells a key from a public id for sure, so whatever looks like one goes, unless the site's address has it.
    """
    url = urlsplit(request.url)
    public = set(re.split(r"[/?&=#.]", unquote(site_url)))
    if request.method not in ("GET", "POST") or "@" in url.netloc:
        return None
    if any(_is_unfit("", part, public) for part in unquote(url.path).split("/")):
        return None
    try:
        body = _body(request.body, public)
    except (ValueError, RecursionError):
        return None
    address = url._replace(query=_arguments(url.query, public), fragment="").geturl()
    return PlainRequest(address, request.method, body, request.headers)


def _names_a_secret(text: str) -> bool:
    return bool(_NAMED_IN_TEXT.search(text))


def _arguments(query: str, public: set[str]) -> str:
    """Those that stay keep their spelling."""
    pairs = ((pair, *map(unquote_plus, pair.partition("=")[::2])) for pair in query.split("&") if pair)
    return "&".join(pair for pair, name, value in pairs if not _is_unfit(name, value or name, public))


def _body(body: str, public: set[str]) -> str:
    """Raises ValueError for a body that is neither JSON nor a form."""
    if not body.lstrip().startswith(("{", "[")):
        parse_qsl(body, keep_blank_values=True, strict_parsing=True)
        if "\n" in body:
            raise ValueError("a multipart body")
        return _arguments(body, public)
    value = json.loads(body)
    kept = _members(value, public)
    return body if kept == value else json.dumps(kept, separators=(",", ":"))


def _members(value: Any, public: set[str]) -> Any:
    if isinstance(value, dict):
        return {name: _members(one, public) for name, one in value.items() if not _is_unfit(name, one, public)}
    if isinstance(value, list):
        return [_members(one, public) for one in value if not _is_unfit("", one, public)]
    return value


def _is_unfit(name: str, value: Any, public: set[str]) -> bool:
    if name == "sha256Hash" or value is None or isinstance(value, bool) or str(value) in public:
        return False
    if any(map(_SECRET_NAME.fullmatch, words_of(name))):
        return True
    if isinstance(value, dict | list):
        return False
    text = _QUERY_HASH.sub("", str(value))
    return bool(_MOMENT.fullmatch(text) or _UUID.search(text)) or _names_a_secret(text) or _looks_random(text)


def _looks_random(text: str) -> bool:
    def is_random(run: str) -> bool:
        changes = len(_CHANGE_OF_CASE_OR_KIND.findall(run))
        return (
            changes >= _RANDOM_CHANGES
            or (len(run) >= _TOKEN_LENGTH and any(map(str.isdecimal, run)))
            or bool(_SECRET_NAME.match(run.lower()) and changes)
        )

    return any(map(is_random, _RUN.findall(text)))
