"""The page that the picker shows."""

from contextlib import suppress
from copy import deepcopy

from lxml import etree

from feedspiders.crawl.visit import Visit
from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.markup.links import absolute
from feedspiders.markup.nodes import image_source
from feedspiders.markup.safe_html import outer_html
from feedspiders.preview.messages import PickerPage

_ACTIVE_TAGS = ("script", "noscript", "template", "iframe", "frame", "object", "embed", "meta", "base", "dialog")
_ACTIVE_ATTRIBUTES = ("action", "formaction", "target", "ping", "autofocus", "autoplay", "integrity", "crossorigin")
# A page sets this on all that is behind its cookie notice.
_UNCLICKABLE = "inert"
_FOCUSABLE = ("a", "area", "button", "input", "select", "textarea", "summary")


async def page_to_pick_on(visit: Visit) -> tuple[PickerPage, str] | None:
    """The page and its inert copy. Unless the items came from its plain HTML, it is shown as a browser builds it."""
    reader = visit.readers[0]
    first = next((url.first for url in visit.reading.urls if url.reader is reader), reader.nothing())
    site, source = reader.site, first.choice.source if first.choice else ""
    is_framed = source == "frame"
    document, plain = first.document if is_framed else reader.document, None
    if document and not is_framed and site.dynamic == "auto" and not site.asks_for_browser:
        with suppress(CrawlError):  # A site may let only browsers in.
            plain = await reader.get(reader.url)
        if source not in ("page", "text") or not first.listing.rows:
            document = await reader.try_browser(plain) or document
    if document is None:
        return None
    page, plain_html = document.page, plain.page.text if plain and plain is not document else None
    return PickerPage(page.url, page.text, site.remove_selector, is_framed, plain_html), inert_copy(page)


def inert_copy(page: Page) -> str:
    """The page with its elements numbered, and without anything that runs, loads a document or leads away."""
    root = deepcopy(page.root)
    for number, node in enumerate(list(root.iter("*"))):
        for name in node.keys():  # noqa: SIM118 - an element is no dictionary
            if name.isidentifier() and (name.startswith("on") or name in (*_ACTIVE_ATTRIBUTES, _UNCLICKABLE)):
                del node.attrib[name]
        node.set("data-feedspiders-node", str(number))
        if node.tag in _FOCUSABLE or "tabindex" in node.attrib:
            node.set("tabindex", "-1")
        if node.tag in ("a", "area") and "href" in node.attrib:
            node.set("href", "#")
        elif node.tag == "img" and (source := absolute(image_source(node), page.base_url)):
            node.set("src", source)
        elif node.tag == "link" and "stylesheet" not in node.get("rel", "").lower():
            node.tag = "meta"
    etree.strip_elements(root, etree.Comment, *_ACTIVE_TAGS, with_tail=False)
    root.insert(0, etree.Element("base", href=absolute(page.base_url, page.url) or ""))
    return outer_html(root)
