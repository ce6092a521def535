"""Feeds and sitemaps are often pasted together by a script. This finds where they start, and readies them."""

import re

from feedspiders.extract.page import Page
from feedspiders.markup.xml import LITERAL_SECTION, mended

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)\s[^<>]*\b(?:version|xmlns)\b")
# How much a server may print ahead of the document, such as PHP's notices with their stack traces.
_MAX_PREAMBLE = 50_000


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
