"""OPML: a list of feeds for a reader to import."""

from collections.abc import Iterable
from typing import NamedTuple

from feedspiders.exporters.xml import block, document, element


class Subscription(NamedTuple):
    title: str
    feed_url: str
    page_url: str | None = None
    # It is listed once in each.
    folders: tuple[str, ...] = ()


def render_opml(title: str, subscriptions: Iterable[Subscription]) -> bytes:
    by_folder: dict[str, list[str]] = {}
    for one in subscriptions:
        outline = {
            "title": one.title,
            "type": "rss",
            "xmlUrl": one.feed_url,
            "htmlUrl": one.page_url,
            "text": one.title,
        }
        for name in dict.fromkeys(one.folders or ("",)):
            by_folder.setdefault(name, []).append(element("outline", "", outline))
    body = by_folder.pop("", [])
    body += [block("outline", outlines, 2, {"title": name, "text": name}) for name, outlines in by_folder.items()]
    return document(
        "opml", [block("head", [element("title", title)], 1), block("body", body, 1)], {"version": "2.0"}, {}
    )
