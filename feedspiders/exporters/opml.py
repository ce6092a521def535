"""OPML: a list of feeds for a reader to import."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from feedspiders.exporters.xml import add, to_bytes
from feedspiders.markup.text import Node


class Subscription(NamedTuple):
    title: str
    feed_url: str
    page_url: str | None = None
    # It is listed once in each.
    folders: tuple[str, ...] = ()


def render_opml(title: str, subscriptions: Iterable[Subscription]) -> bytes:
    root = etree.Element("opml", version="2.0")
    add(add(root, "head"), "title", title)
    body = add(root, "body")
    folders: dict[str, Node] = {"": body}
    for one in subscriptions:
        for name in dict.fromkeys(one.folders or ("",)):
            if name not in folders:
                folders[name] = _outline(body, name)
            _outline(folders[name], one.title, type="rss", xmlUrl=one.feed_url, htmlUrl=one.page_url)
    return to_bytes(root)


def _outline(parent: Node, title: str, **attributes: str | None) -> Node:
    outline = add(parent, "outline", None, title=title, **attributes)
    outline.set("text", outline.get("title"))
    return outline
