"""The rows of a JSON Feed, version 1 or 1.1."""

import re
from html import unescape
from typing import Any

from feedspiders.extract.media import DURATION_FIELD, Attachment, as_clock, enclosure_among
from feedspiders.extract.page import Page, language_tag, parse_json
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import text_to_paragraphs
from feedspiders.markup.text import clean_text

_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org')
_OBJECT_START = re.compile(r'\{\s*"')
_REFERENCE = re.compile(r"&#?\w{1,8};")


def is_json_feed(page: Page) -> bool:
    """A server that says it sends JSON may print an error message first."""
    is_json = page.text.lstrip().startswith("{") or "json" in page.headers.get("content-type", "")
    return is_json and bool(_VERSION.search(page.text))


def read_json_feed(page: Page) -> Listing:
    start = _OBJECT_START.search(page.text)
    feed = parse_json(page.text[start.start() if start else 0 :], page.url, page.limits)
    feed = feed if isinstance(feed, dict) else {}
    items = _objects(feed, "items")
    if len(items) > page.limits.items:
        raise page.limits.exceeded("items", f"{page.url}, with {len(items):,} items,")
    return Listing(
        page.url,
        page.url,
        [Row(_values(item, _author(feed))) for item in items],
        title=clean_text(_text(feed, "title")),
        description=clean_text(_text(feed, "description")),
        language=language_tag(_text(feed, "language")),
        home_url=web_url(_text(feed, "home_page_url"), page.url) or "",
        image=web_url(_text(feed, "icon"), page.url) or "",
    )


def _values(item: dict[str, Any], feed_author: str) -> Values:
    tags = item.get("tags")
    values = {
        "guid": [_text(item, "id")],
        # A title is plain text, but many generators leave their character references in it.
        "title": [_REFERENCE.sub(lambda found: unescape(found[0]), _text(item, "title"))],
        "link": [_text(item, "url", "external_url")],
        "description": [_text(item, "content_html") or text_to_paragraphs(_text(item, "summary", "content_text"))],
        "date": [_text(item, "date_published", "date_modified")],
        "author": [_author(item) or feed_author],
        "categories": list(map(_as_text, tags if isinstance(tags, list) else [tags])),
        "image": [_text(item, "image", "banner_image")],
    }
    if _text(item, "summary") and not _text(item, "content_html"):
        values["content"] = [text_to_paragraphs(_text(item, "content_text"))]
    files = {_text(file, "url"): file for file in _objects(item, "attachments")}
    values |= enclosure_among(
        [Attachment(url, _text(file, "mime_type"), _text(file, "size_in_bytes")) for url, file in files.items()]
    )
    if "enclosure" in values:
        seconds = _text(files[values["enclosure"][0]], "duration_in_seconds").partition(".")[0]
        values[DURATION_FIELD] = [as_clock(int(seconds)) if seconds.isdecimal() and len(seconds) < 7 else ""]
    return {field: texts for field, raw in values.items() if (texts := list(filter(None, raw)))}


def _author(holder: dict[str, Any]) -> str:
    authors = _objects(holder, "authors") or _objects(holder, "author")
    return _text(authors[0], "name") if authors else _text(holder, "author")


def _objects(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    members = holder.get(key)
    return [member for member in (members if isinstance(members, list) else [members]) if isinstance(member, dict)]


def _text(holder: dict[str, Any], *keys: str) -> str:
    """The first of these members that has a value."""
    return next(filter(None, (_as_text(holder.get(key)) for key in keys)), "")


def _as_text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
