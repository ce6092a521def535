"""Feeds and sitemaps are often pasted together by a script. This mends what keeps them from being XML."""

import re
from html import unescape
from html.entities import html5

from feedspiders.extract.page import Page

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)\s[^<>]*\b(?:version|xmlns)\b")
# How much a server may print ahead of the document, such as PHP's notices with their stack traces.
_MAX_PREAMBLE = 50_000
_ENTITY_DECLARATION = re.compile(r"<!ENTITY[^<>]*>")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LITERAL_SECTION = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_FAULT = re.compile(
    rf"{_LITERAL_SECTION}|<(?![^\W\d]|[/!?])|&(?!(?:amp|lt|gt|quot|apos);)(?:#\d{{1,8}};|#[xX][\da-fA-F]{{1,8}};|\w{{1,32}};)?",
    re.DOTALL,
)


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
    # Without declared entities, a short document cannot expand to gigabytes.
    text = _ENTITY_DECLARATION.sub("", page.text[root.start() if root else 0 :].strip())
    return _FAULT.sub(_mended, _CONTROL_CHARACTER.sub("", text))


def _mended(fault: re.Match[str]) -> str:
    text = fault[0]
    if text.startswith("<"):
        return "&lt;" if text == "<" else text
    if text.startswith("&#") or text[1:] in html5:
        # XML knows neither HTML's names, such as &nbsp;, nor references to characters that it cannot hold.
        return "".join(f"&#{ord(character)};" for character in _CONTROL_CHARACTER.sub("", unescape(text)))
    return "&amp;" + text[1:]


def renamed(xml: str, names: tuple[str, ...], to_prefix: str) -> str:
    """With elements such as <media:title> as <TO_PREFIX_media_title>, without their attributes."""
    tags = re.compile(rf"{_LITERAL_SECTION}|<(/?)({'|'.join(names)})(?:\s[^<>]*?)?(/?)>", re.DOTALL)
    return tags.sub(lambda tag: f"<{tag[1]}{to_prefix}_{tag[2].replace(':', '_')}{tag[3]}>" if tag[2] else tag[0], xml)
