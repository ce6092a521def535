"""Descriptions and articles: safe HTML with absolute links and real image sources."""

import re
from functools import cache
from html import escape

import nh3
from lxml import etree

from feedspiders.extract.links import absolute
from feedspiders.extract.nodes import image_source
from feedspiders.extract.text import Node, xml_safe

_URL_ATTRIBUTES = ("href", "src", "poster", "cite")
_MEDIA = ("<img", "<video", "<audio")
_TAG = re.compile(r"<[^>]*>|&nbsp;")


@cache
def _cleaner() -> nh3.Cleaner:
    player = {"src", "controls", "poster", "type"}
    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS | {"audio", "video", "source", "tfoot"},
        clean_content_tags={"script", "style", "template", "svg", "select", "textarea", "title"},
        attributes={**nh3.ALLOWED_ATTRIBUTES, "audio": player, "video": player, "source": player},
        link_rel=None,
        url_schemes={"http", "https", "mailto", "tel", "ftp", "magnet"},
    )


def outer_html(node: Node) -> str:
    return str(etree.tostring(node, encoding="unicode", method="html", with_tail=False))


def text_to_html(text: str) -> str:
    return escape(text, quote=False)


def sanitise(html: str, base: str) -> str:
    """HTML that is safe to show in a feed reader, or "" if nothing would be seen of it."""
    html = xml_safe(html)
    if "=" in html or "<iframe" in html or "<noscript" in html:
        html = _self_contained(html, base)
    # Character references can spell what XML cannot hold, so the result is filtered too.
    safe = xml_safe(_cleaner().clean(html)).strip()
    return safe if _TAG.sub("", safe).strip() or any(tag in safe for tag in _MEDIA) else ""


def _self_contained(html: str, base: str) -> str:
    """The markup as it must be to work away from its page."""
    root = etree.HTML(f"<div>{html}</div>", etree.HTMLParser(huge_tree=True))
    # nh3 would turn what <noscript> holds into text.
    etree.strip_tags(root, "noscript")
    shown = set()
    for node in list(root.iter("*")):
        wanted = {name: node.get(name) for name in _URL_ATTRIBUTES if node.get(name) is not None}
        if node.tag == "img":
            wanted["src"] = image_source(node)
        for name, href in wanted.items():
            node.attrib.pop(name, None)
            if url := href if href.startswith("tel:") and href.isprintable() else absolute(href, base):
                node.set(name, url)
        if node.tag == "iframe":
            _link_instead(node)
        elif node.tag == "img":
            # A lazy image and its <noscript> twin are one picture.
            if not node.get("src") or node.get("src") in shown:
                node.tag = "unwanted"
            shown.add(node.get("src"))
    etree.strip_tags(root, "unwanted")
    body = outer_html(root.find("body")).removeprefix("<body><div>").removesuffix("</body>")
    return body.removesuffix("</div>")


def _link_instead(frame: Node) -> None:
    source = frame.get("src")
    frame.clear(keep_tail=True)
    frame.tag = "a" if source else "unwanted"
    if source:
        frame.set("href", source)
        frame.text = source
