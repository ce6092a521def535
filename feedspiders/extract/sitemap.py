"""The addresses that one sitemap file lists."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from feedspiders.extract.feed import repaired, root_of
from feedspiders.extract.page import Page
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node

_URL_LINE = re.compile(r"[\s\ufeff]*(https?://\S+)[ \t\r]*$", re.MULTILINE)


class Location(NamedTuple):
    url: str
    lastmod: str = ""
    # These two come from a news sitemap.
    title: str = ""
    published: str = ""


def is_sitemap(page: Page) -> bool:
    return root_of(page) in ("urlset", "sitemapindex") or _is_plain(page)


def is_index(page: Page) -> bool:
    return root_of(page) == "sitemapindex"


def _is_plain(page: Page) -> bool:
    """The protocol also allows a text file with one URL on each line."""
    return not page.root_name and bool(_URL_LINE.match(page.text))


def locations(page: Page) -> Iterator[Location]:
    for count, location in enumerate(_in_text(page) if _is_plain(page) else _in_xml(page), 1):
        if count > page.limits.sitemap_urls:
            raise page.limits.exceeded("sitemap_urls", page.url)
        yield location


def _in_text(page: Page) -> Iterator[Location]:
    return (Location(found[1]) for line in page.text.splitlines() if (found := _URL_LINE.match(line)))


def _in_xml(page: Page) -> Iterator[Location]:
    """Streams the file, since the tree of a large sitemap takes ten times its size."""
    members = etree.iterparse(
        BytesIO(repaired(page).encode(errors="replace")),
        # The protocol allows an RSS or Atom feed in place of a sitemap.
        tag=("{*}item", "{*}entry") if root_of(page) in ("rss", "feed") else ("{*}url", "{*}sitemap"),
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
    )
    with suppress(etree.XMLSyntaxError):
        for _, member in members:
            if location := _location(member, page.url):
                yield location
            member.clear()


def _location(member: Node, base: str) -> Location | None:
    texts: dict[str, str] = {}
    for child in member.iterchildren("*"):
        for node in child.iterchildren("*") if child.tag.endswith("news") else [child]:
            if node.get("rel", "alternate") == "alternate":
                name = node.tag.rpartition("}")[2].rpartition(":")[2]
                texts.setdefault(name, (node.text or node.get("href", "")).strip())
    # Some generators leave out <loc> and put the address in its parent.
    href = texts.get("loc") or (member.text or "").strip() or texts.get("link", "")
    url = href if href.startswith(("http://", "https://")) else web_url(href, base)
    if not url:
        return None
    published = texts.get("publication_date") or texts.get("pubDate", "")
    return Location(url, texts.get("lastmod") or texts.get("updated") or published, texts.get("title", ""), published)
