"""OPML: a list of feeds for a reader to import."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from feedspiders.exporters.xml import add, to_bytes


class Subscription(NamedTuple):
    title: str
    feed_url: str
    page_url: str | None = None


def render_opml(title: str, subscriptions: Iterable[Subscription]) -> bytes:
    root = etree.Element("opml", version="2.0")
    add(add(root, "head"), "title", title)
    body = add(root, "body")
    for one in subscriptions:
        outline = add(body, "outline", type="rss", title=one.title, xmlUrl=one.feed_url, htmlUrl=one.page_url)
        outline.set("text", outline.get("title"))
    return to_bytes(root)
