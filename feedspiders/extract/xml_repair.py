"""Feeds and sitemaps are often pasted together by a script. This finds where they start, and readies them."""

import re

from feedspiders.extract.page import Page
from feedspiders.markup.xml import LITERAL_SECTION, mended

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)\s[^<>]*\b(?:version|xmlns)\b")
# How much a server may print ahead of the document, such as PHP's notices with their stack traces.
_MAX_PREAMBLE = 50_000
_ITEM = re.compile(rf"{LITERAL_SECTION}|(<(item|entry)\b[^<>]*>)((?>{LITERAL_SECTION}|[^<]+|<(?!/?\2\b))*+)", re.DOTALL)
# An element with others inside. One that is longer than this is an item's text, and no extension.
_PARENT = re.compile(rf"{LITERAL_SECTION}|<([\w:.-]+)(?:\s[^<>]*)?(?<!/)>(?=\s*<\w)(.{{0,5000}}?)</\1\s*>", re.DOTALL)
_FIELD_OF_AN_ITEM = re.compile(r"<(?:title|link|description|summary|guid|id|pubDate|published|updated|author)[\s>]")
# feedparser keeps what these hold apart from the item's own fields.
_KNOWN_PARENTS = ("source", "author", "contributor", "title", "description", "summary", "content", "content:encoded")


def root_of(page: Page) -> str:
    """The root element's name in lower case, even where a server's error message comes first."""
    found = _root_tag(page)
    return found[1].lower() if found else page.root_name


def _root_tag(page: Page) -> re.Match[str] | None:
    # A web page may quote a feed.
    return None if page.root_name in ("html", "head") else _ROOT.search(page.text, 0, _MAX_PREAMBLE)


def repaired(page: Page) -> str:
    """The document from its root on, with each "&" and "<" that is meant as text escaped."""
    root = _root_tag(page)
    return mended(page.text[root.start() if root else 0 :])


def renamed(xml: str, names: tuple[str, ...], to_prefix: str) -> str:
    """With elements such as <media:title> as <TO_PREFIX_media_title>, without their attributes."""
    tags = re.compile(rf"{LITERAL_SECTION}|<(/?)({'|'.join(names)})(?:\s[^<>]*?)?(/?)>", re.DOTALL)
    return tags.sub(lambda tag: f"<{tag[1]}{to_prefix}_{tag[2].replace(':', '_')}{tag[3]}>" if tag[2] else tag[0], xml)


def without_lent_fields(xml: str) -> str:
    """feedparser takes the title or link of an element inside an item, such as an <image>, for the item's own."""

    def kept(element: re.Match[str]) -> str:
        lends = element[1] and element[1] not in _KNOWN_PARENTS and _FIELD_OF_AN_ITEM.search(element[2])
        return "" if lends else element[0]

    return _ITEM.sub(lambda item: item[1] + _PARENT.sub(kept, item[3]) if item[1] else item[0], xml)
