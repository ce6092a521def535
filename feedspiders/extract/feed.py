"""The rows of a site's own feed: RSS, Atom or JSON Feed."""

import re
import time
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from feedspiders.extract.media import DURATION_DIGITS, DURATION_FIELD, Attachment, as_clock, enclosure_among
from feedspiders.extract.page import Page, language_tag, parse_json
from feedspiders.extract.podcast import read_podcast
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.extract.schema_org import each
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import text_to_paragraphs
from feedspiders.markup.text import clean_text, html_to_text, without_references
from feedspiders.markup.xml import LITERAL_SECTION, mended

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
_ITEM_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>", re.IGNORECASE)
# feedparser lets these overwrite the real description. So they are renamed, and used only where that is missing.
_STAND_INS = ("dc:description", "itunes:summary", "media:description", "itunes:subtitle")
_STAND_IN_PREFIX = "standin"
# What generators write for a page that has no date.
_ZERO_DATE = re.compile(r"(?<![\d:+])(?<!\d )(?:0001|0000)-|[a-z] -?000[01] |1 Jan 1970|1970-01-01")

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)\s[^<>]*\b(?:version|xmlns)\b")
# How much a server may print ahead of the document, such as PHP's notices with their stack traces.
_MAX_PREAMBLE = 50_000
_ITEM = re.compile(rf"{LITERAL_SECTION}|(<(item|entry)\b[^<>]*>)((?>{LITERAL_SECTION}|[^<]+|<(?!/?\2\b))*+)", re.DOTALL)
# An element with others inside. One that is longer than this is an item's text, and no extension.
_PARENT = re.compile(rf"{LITERAL_SECTION}|<([\w:.-]+)(?:\s[^<>]*)?(?<!/)>(?=\s*<\w)(.{{0,5000}}?)</\1\s*>", re.DOTALL)
_FIELD_OF_AN_ITEM = re.compile(r"<(?:title|link|description|summary|guid|id|pubDate|published|updated|author)[\s>]")
# feedparser keeps what these hold apart from the item's own fields.
_KNOWN_PARENTS = ("source", "author", "contributor", "title", "description", "summary", "content", "content:encoded")

_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org')
_OBJECT_START = re.compile(r'\{\s*"')


def is_feed(page: Page) -> bool:
    return _is_json_feed(page) or root_of(page) in ("rss", "feed", "rdf")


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
        return _read_json_feed(page)
    # Counted ahead of parsing, which would take half a minute for a feed that is far too long.
    page.limits.check_items(len(_ITEM_END.findall(page.text)), page.url)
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
    stream = BytesIO(_renamed(_without_lent_fields(xml), _STAND_INS, _STAND_IN_PREFIX).encode(errors="replace"))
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


# Readying broken XML.


def root_of(page: Page) -> str:
    """The root element's name in lower case, even where a server's error message comes first."""
    found = _root_tag(page)
    return found[1].lower() if found else page.root_name


def _root_tag(page: Page) -> re.Match[str] | None:
    # A web page may quote a feed.
    return None if page.root_name in ("html", "head") else _ROOT.search(page.text, 0, _MAX_PREAMBLE)


def repaired(page: Page) -> str:
    """A feed or a sitemap from its root on, with its faults mended. Scripts paste many of them together badly."""
    root = _root_tag(page)
    return mended(page.text[root.start() if root else 0 :])


def _renamed(xml: str, names: tuple[str, ...], to_prefix: str) -> str:
    """With elements such as <media:title> as <TO_PREFIX_media_title>, without their attributes."""
    tags = re.compile(rf"{LITERAL_SECTION}|<(/?)({'|'.join(names)})(?:\s[^<>]*?)?(/?)>", re.DOTALL)
    return tags.sub(lambda tag: f"<{tag[1]}{to_prefix}_{tag[2].replace(':', '_')}{tag[3]}>" if tag[2] else tag[0], xml)


def _without_lent_fields(xml: str) -> str:
    """feedparser takes the title or link of an element inside an item, such as an <image>, for the item's own."""

    def kept(element: re.Match[str]) -> str:
        lends = element[1] and element[1] not in _KNOWN_PARENTS and _FIELD_OF_AN_ITEM.search(element[2])
        return "" if lends else element[0]

    return _ITEM.sub(lambda item: item[1] + _PARENT.sub(kept, item[3]) if item[1] else item[0], xml)


# JSON Feed.


def _is_json_feed(page: Page) -> bool:
    """A server that says it sends JSON may print an error message first."""
    is_json = page.text.lstrip().startswith("{") or "json" in page.headers.get("content-type", "")
    return is_json and bool(_VERSION.search(page.text))


def _read_json_feed(page: Page) -> Listing:
    """Of version 1 or 1.1."""
    start = _OBJECT_START.search(page.text)
    feed = parse_json(page.text[start.start() if start else 0 :], page.url, page.limits)
    feed = feed if isinstance(feed, dict) else {}
    items = _objects(feed, "items")
    page.limits.check_items(len(items), page.url)
    return Listing(
        page.url,
        page.url,
        [Row(_json_values(item, _json_author(feed))) for item in items],
        title=clean_text(_json_text(feed, "title")),
        description=clean_text(_json_text(feed, "description")),
        language=language_tag(_json_text(feed, "language")),
        home_url=web_url(_json_text(feed, "home_page_url"), page.url) or "",
        image=web_url(_json_text(feed, "icon"), page.url) or "",
    )


def _json_values(item: dict[str, Any], feed_author: str) -> Values:
    values = {
        "guid": [_json_text(item, "id")],
        "title": [without_references(_json_text(item, "title"))],
        "link": [_json_text(item, "url", "external_url")],
        "description": [
            _json_text(item, "content_html") or text_to_paragraphs(_json_text(item, "summary", "content_text"))
        ],
        "date": [_json_text(item, "date_published", "date_modified")],
        "author": [_json_author(item) or feed_author],
        "categories": list(map(_as_text, each(item.get("tags")))),
        "image": [_json_text(item, "image", "banner_image")],
    }
    if _json_text(item, "summary") and not _json_text(item, "content_html"):
        values["content"] = [text_to_paragraphs(_json_text(item, "content_text"))]
    files = {_json_text(file, "url"): file for file in _objects(item, "attachments")}
    values |= enclosure_among(
        [
            Attachment(url, _json_text(file, "mime_type"), _json_text(file, "size_in_bytes"))
            for url, file in files.items()
        ]
    )
    if "enclosure" in values:
        seconds = _json_text(files[values["enclosure"][0]], "duration_in_seconds").partition(".")[0]
        is_duration = seconds.isdecimal() and len(seconds) <= DURATION_DIGITS
        values[DURATION_FIELD] = [as_clock(int(seconds)) if is_duration else ""]
    return {field: texts for field, raw in values.items() if (texts := list(filter(None, raw)))}


def _json_author(holder: dict[str, Any]) -> str:
    authors = _objects(holder, "authors") or _objects(holder, "author")
    return _json_text(authors[0], "name") if authors else _json_text(holder, "author")


def _objects(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [member for member in each(holder.get(key)) if isinstance(member, dict)]


def _json_text(holder: dict[str, Any], *keys: str) -> str:
    """The first of these members that has a value."""
    return next(filter(None, (_as_text(holder.get(key)) for key in keys)), "")


def _as_text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
