"""A feed as a page, for a person who opens its address in a browser."""

from contextlib import suppress
from email.utils import parsedate_to_datetime

from lxml import etree
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.extract.text import Node
from feedspiders.web.templating import page

_SHOWN_ITEMS = 50


def feed_page(request: Request, rss: bytes, address: str) -> Response:
    """It is made from the feed itself, so that whoever may read the feed sees no more than that."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True)
    root = etree.fromstring(rss, parser)
    channel = next(iter(root), root) if root is not None else etree.Element("channel")
    items = channel.findall("item")
    shown = [_parts_of(item) for item in items[:_SHOWN_ITEMS]]
    response = page(request, "feed.html", feed=_parts_of(channel), items=shown, count=len(items), address=address)
    response.headers["Vary"] = "Sec-Fetch-Dest"
    return response


def _parts_of(element: Node) -> dict[str, str]:
    parts = {name: element.findtext(name, "") for name in ("title", "link", "description")} | {"local_date": ""}
    with suppress(ValueError):
        parts["local_date"] = parsedate_to_datetime(element.findtext("pubDate", "")).isoformat()
    return parts
