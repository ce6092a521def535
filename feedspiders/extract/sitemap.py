"""The addresses that one sitemap file lists."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from feedspiders.extract.links import web_url
from feedspiders.extract.page import Page
from feedspiders.extract.text import Node


class Location(NamedTuple):
    url: str
    lastmod: str = ""
    # These two come from a news sitemap.
    title: str = ""
    published: str = ""


def is_sitemap(page: Page) -> bool:
    return page.root_name == "urlset" or is_index(page)


def is_index(page: Page) -> bool:
    return page.root_name == "sitemapindex"


def locations(page: Page) -> Iterator[Location]:
    """Streams the file, since the tree of a large sitemap takes ten times its size."""
    members = etree.iterparse(
        BytesIO(page.text.lstrip().encode(errors="replace")),
        tag=("{*}url", "{*}sitemap"),
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
    )
    with suppress(etree.XMLSyntaxError):
        for count, (_, member) in enumerate(members, 1):
            if count > page.limits.sitemap_urls:
                raise page.limits.exceeded("sitemap_urls", page.url)
            if location := _location(member, page.url):
                yield location
            member.clear()


def _location(member: Node, base: str) -> Location | None:
    texts: dict[str, str] = {}
    for child in member.iterchildren("*"):
        for node in child.iterchildren("*") if child.tag.endswith("news") else [child]:
            texts.setdefault(node.tag.rpartition("}")[2].rpartition(":")[2], (node.text or "").strip())
    # Some generators leave out <loc> and put the address in its parent.
    href = texts.get("loc") or (member.text or "").strip()
    url = href if href.startswith(("http://", "https://")) else web_url(href, base)
    if not url:
        return None
    published = texts.get("publication_date", "")
    return Location(url, texts.get("lastmod") or published, texts.get("title", ""), published)
