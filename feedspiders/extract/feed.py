"""The rows of a site's own feed: RSS, Atom or JSON Feed."""

import re
import time
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from feedspiders.extract.json_feed import is_json_feed, read_json_feed
from feedspiders.extract.media import Attachment, enclosure_among
from feedspiders.extract.page import Page, language_tag
from feedspiders.extract.podcast import read_podcast
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.xml_repair import renamed, repaired, root_of, without_lent_fields
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import text_to_paragraphs
from feedspiders.markup.text import clean_text, html_to_text

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
_ITEM_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>", re.IGNORECASE)
# feedparser lets these replace the real description. Under other names they can stand in for a missing one.
_STAND_INS = ("dc:description", "itunes:summary", "media:description", "itunes:subtitle")
_STAND_IN_PREFIX = "standin"
# What generators write for a page that has no date.
_ZERO_DATE = re.compile(r"(?<![\d:+])(?<!\d )(?:0001|0000)-|[a-z] -?000[01] |1 Jan 1970|1970-01-01")


def is_feed(page: Page) -> bool:
    return is_json_feed(page) or root_of(page) in ("rss", "feed", "rdf")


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
    if is_json_feed(page):
        return read_json_feed(page)
    # Counted ahead of parsing, which would take half a minute for a feed that is far too long.
    if (count := len(_ITEM_END.findall(page.text))) > page.limits.items:
        raise page.limits.exceeded("items", f"{page.url}, with {count:,} items,")
    xml = repaired(page)
    parsed = _parse(xml, page.url)
    about = parsed.feed
    # In Atom, the feed's author is that of every entry that names none.
    author = _author(about) if root_of(page) == "feed" else ""
    listing = Listing(
        page.url,
        page.url,
        [_row(entry, author, page.url) for entry in parsed.entries],
        title=_text(about.get("title_detail")),
        description=_text(about.get("subtitle_detail")) or html_to_text(_stand_in(about)),
        language=language_tag(about.get("language")),
        home_url=web_url(about.get("link", ""), page.url) or "",
        image=web_url(about.get("image", {}).get("href") or about.get("logo", ""), page.url) or "",
    )
    listing.elements, episodes = read_podcast(xml, page.url)
    if listing.elements and (rights := _text(about.get("rights_detail"))):
        listing.elements["copyright"] = [rights]
    if len(episodes) == len(listing.rows):
        for row, fields in zip(listing.rows, episodes, strict=True):
            row.values |= fields
    return listing


def _parse(xml: str, url: str) -> Any:
    import feedparser

    headers = {"content-type": "application/xml; charset=utf-8"}
    if "xml:base" in xml:
        # Only then, since feedparser would also resolve each RSS guid against it.
        headers["content-location"] = url
    # A stream, since feedparser would take a string for a file's name or a URL.
    stream = BytesIO(renamed(without_lent_fields(xml), _STAND_INS, _STAND_IN_PREFIX).encode(errors="replace"))
    return feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)


def _row(entry: Any, feed_author: str, feed_url: str) -> Row:
    plain = dict(entry)
    details = [detail for detail in (plain.get("summary_detail"), *plain.get("content", ())) if _html(detail)]
    summary, content, *_ = *details, None, None
    attachments = list(_attachments(entry))
    pictures = [picture.get("url") for picture in plain.get("media_thumbnail", ())]
    pictures += [file.url for file in attachments if file.media_type.startswith("image")]
    values: dict[str, list[Any]] = {
        "guid": [plain.get("id")],
        "title": [_text(plain.get("title_detail"))],
        "link": [_link(plain)],
        "description": [_html(summary) or _stand_in(plain)],
        "content": [_html(content)],
        "date": _dates(plain),
        "author": [_author(plain) or feed_author],
        "categories": [tag.get("label") or tag.get("term") for tag in plain.get("tags", ())],
        "image": pictures[:1],
        "comments": [plain.get("comments")],
    }
    given = {field: texts for field, raw in values.items() if (texts := list(filter(None, raw)))}
    return Row(
        given | enclosure_among(attachments), base_url=web_url((summary or {}).get("base") or "", feed_url) or ""
    )


def _link(entry: dict[str, Any]) -> str:
    alternates = [link for link in entry.get("links", ()) if link.get("rel") == "alternate" and link.get("href")]
    # feedparser takes the last of several, which is a translation or an AMP page, and none that is not HTML.
    if first := min(alternates, key=lambda link: "html" not in link.get("type", ""), default=None):
        return str(first["href"])
    # It also takes an id for the link when there is none, even one that is no address.
    link = entry.get("link", "")
    return "" if link == entry.get("id") and not link.startswith(("http", "/")) else str(link)


def _dates(entry: dict[str, Any]) -> list[str]:
    for name in ("published", "updated"):
        if (text := entry.get(name)) and not _ZERO_DATE.search(text):
            moment = entry.get(f"{name}_parsed")
            return [text, time.strftime("%Y-%m-%dT%H:%M:%SZ", moment) if moment else ""]
    return []


def _author(holder: dict[str, Any]) -> str:
    return str(holder.get("author_detail", {}).get("name") or holder.get("author", ""))


def _attachments(entry: Any) -> Iterable[Attachment]:
    for file in entry.get("enclosures", ()):
        yield Attachment(file.get("href", ""), file.get("type", ""), file.get("length", ""))
    for file in entry.get("media_content", ()):
        media_type = file.get("type") or file.get("medium", "")
        yield Attachment(file.get("url", ""), media_type, file.get("filesize", ""), is_enclosure=False)


def _stand_in(holder: dict[str, Any]) -> str:
    """As HTML. These elements hold text or HTML, and do not say which."""
    texts = (holder.get(f"{_STAND_IN_PREFIX}_{name.replace(':', '_')}") for name in _STAND_INS)
    text = next(filter(None, texts), "")
    return text if re.search(r"</\w+>|<br\b|&#?\w+;", text) else text_to_paragraphs(text)


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return clean_text(detail["value"]) if detail["type"] == "text/plain" else html_to_text(detail["value"])


def _html(detail: Any) -> str:
    if not detail:
        return ""
    # feedparser writes XHTML's <br/> as <br></br>, which HTML reads as two.
    html = str(detail["value"]).replace("<br></br>", "<br>")
    return text_to_paragraphs(detail["value"]) if detail["type"] == "text/plain" else html
