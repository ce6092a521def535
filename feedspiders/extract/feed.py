"""The rows of a site's own feed: RSS, Atom or JSON Feed."""

import re
import time
from io import BytesIO
from typing import Any

from feedspiders.extract.json_list import read_json
from feedspiders.extract.links import web_url
from feedspiders.extract.markup import text_to_html
from feedspiders.extract.page import Page, language_tag
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.text import clean_text, html_to_text

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
_ITEM_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>", re.IGNORECASE)
# A short feed could otherwise expand to gigabytes.
_ENTITY_DECLARATION = re.compile(r"<!ENTITY[^<>]*>")
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_JSON_FEED_FIELDS = {
    "guid": "id",
    "link": "url || external_url",
    "description": "content_html || summary || content_text",
    "date": "date_published || date_modified",
    "author": "authors[0].name || author.name",
    "categories": "tags",
    "image": "image",
    "enclosure": "attachments[0].url",
}


def is_feed(page: Page) -> bool:
    return page.root_name in ("rss", "feed", "rdf") or _is_json_feed(page)


def _is_json_feed(page: Page) -> bool:
    return page.text.lstrip().startswith("{") and bool(_JSON_FEED.search(page.text))


def advertised_feeds(page: Page) -> list[str]:
    """The feeds that a page names with <link rel="alternate">, those of comments last."""
    links = [
        node
        for node in page.root.iter("link")
        if "alternate" in node.get("rel", "").lower() and node.get("type", "").lower().strip().startswith(_FEED_TYPES)
    ]
    links.sort(key=lambda node: "comment" in (node.get("href", "") + node.get("title", "")).lower())
    return list(dict.fromkeys(filter(None, (web_url(node.get("href", ""), page.base_url) for node in links))))


def read_feed(page: Page) -> Listing:
    """A page that is no feed gives no rows."""
    if not is_feed(page):
        return Listing(page.url, page.url)
    if _is_json_feed(page):
        listing = read_json(page, "items", _JSON_FEED_FIELDS)
        listing.title, listing.matches = clean_text(str(page.json.get("title", ""))), {}
        return listing
    # Counted ahead of parsing, which would take half a minute for a feed that is far too long.
    if (count := len(_ITEM_END.findall(page.text))) > page.limits.items:
        raise page.limits.exceeded("items", f"{page.url}, with {count:,} items,")
    import feedparser

    parsed = feedparser.parse(
        # A stream, since feedparser would take a string for a file's name or a URL.
        BytesIO(_ENTITY_DECLARATION.sub("", page.text).strip().encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    about = parsed.feed
    return Listing(
        page.url,
        page.url,
        [_row(entry, page.url) for entry in parsed.entries],
        title=_text(about.get("title_detail")),
        description=_text(about.get("subtitle_detail")),
        language=language_tag(about.get("language")),
        home_url=web_url(about.get("link", ""), page.url) or "",
    )


def _row(entry: Any, feed_url: str) -> Row:
    plain = dict(entry)
    summary, content = plain.get("summary_detail"), next(iter(plain.get("content", ())), None)
    enclosure: dict[str, str] = next(iter(entry.get("enclosures", ())), {})
    pictures = [
        *plain.get("media_thumbnail", ()),
        *(m for m in plain.get("media_content", ()) if m.get("medium") == "image"),
    ]
    moment = plain.get("published_parsed") or plain.get("updated_parsed")
    # feedparser takes an id for the link when there is none, even one that is no address.
    link = plain.get("link", "")
    link = "" if link == plain.get("id") and not link.startswith(("http", "/")) else link
    values: dict[str, list[Any]] = {
        "guid": [plain.get("id")],
        "title": [_text(plain.get("title_detail"))],
        "link": [link],
        "description": [_html(summary or content)],
        "content": [_html(content) if summary else ""],
        "date": [
            plain.get("published") or plain.get("updated"),
            moment and time.strftime("%Y-%m-%dT%H:%M:%SZ", moment),
        ],
        "author": [plain.get("author_detail", {}).get("name") or plain.get("author")],
        "categories": [tag.get("label") or tag.get("term") for tag in plain.get("tags", ())],
        "image": [picture.get("url") for picture in pictures[:1]],
        "enclosure": [enclosure.get("href")],
        "enclosure_type": [enclosure.get("type")],
        "enclosure_length": [enclosure.get("length")],
        "comments": [plain.get("comments")],
    }
    base = web_url((summary or content or {}).get("base") or "", feed_url) or ""
    return Row({field: texts for field, raw in values.items() if (texts := list(filter(None, raw)))}, base_url=base)


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return clean_text(detail["value"]) if detail["type"] == "text/plain" else html_to_text(detail["value"])


def _html(detail: Any) -> str:
    if not detail:
        return ""
    return text_to_html(detail["value"]) if detail["type"] == "text/plain" else str(detail["value"])
