"""A feed as a page, for a person who opens its address in a browser."""

from contextlib import suppress
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from lxml import etree
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.health.feed import causes_by_description
from feedspiders.markup.text import Node, html_to_text
from feedspiders.problems import Problem
from feedspiders.site import Site
from feedspiders.store.paths import HEALTH
from feedspiders.web.advice import in_page_words
from feedspiders.web.service import service_of
from feedspiders.web.templating import page

_SHOWN_ITEMS = 50


def feed_page(request: Request, rss: bytes, site: Site, address: str, why_private: Problem | None) -> Response:
    """It says only what the feed itself does, so that whoever may read the feed sees no more than that."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True)
    root = etree.fromstring(rss, parser)
    channel = next(iter(root), root) if root is not None else etree.Element("channel")
    items = channel.findall("item")
    shown = [_parts_of(item, site) for item in items[:_SHOWN_ITEMS]]
    causes = causes_by_description(service_of(request).home) if site.name == HEALTH else {}
    for item in shown if site.name == HEALTH else ():
        # An entry about one site links to that site's page, which has the controls.
        site_page = item["link"] if item["link"].startswith(f"{request.base_url}sites/") else ""
        lines = [causes.get(line) or html_to_text(line) for line in item["description"].split("<br>")]
        item["advice"] = Markup("<br>").join(in_page_words(line, site_page) for line in lines)
    about = _parts_of(channel, site)
    response = page(
        request,
        "feed.html",
        feed=about,
        items=shown,
        count=len(items),
        address=address,
        why_private=why_private,
        is_health=site.name == HEALTH,
    )
    response.headers["Vary"] = "Sec-Fetch-Dest"
    return response


def _parts_of(element: Node, site: Site) -> dict[str, str]:
    parts = {name: element.findtext(name, "") for name in ("title", "link", "description")} | {"local_date": ""}
    with suppress(ValueError):
        date = parsedate_to_datetime(element.findtext("pubDate", ""))
        parts["local_date"] = date.astimezone(ZoneInfo(site.timezone)).isoformat()
    return parts
