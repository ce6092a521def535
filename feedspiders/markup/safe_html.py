"""Descriptions and articles: safe HTML with absolute links and real image sources."""

import re
from functools import cache
from html import escape

import nh3
from lxml import etree

from feedspiders.markup.links import absolute
from feedspiders.markup.nodes import image_source
from feedspiders.markup.text import Node, within, xml_safe

_KEPT_TAGS = nh3.ALLOWED_TAGS | {"audio", "video", "source", "tfoot", "section", "address"}
# These go with all that they hold. Of any other element, the content stays.
_DROPPED_TAGS = {"script", "style", "template", "svg", "select", "textarea", "title"}
_URL_ATTRIBUTES = ("href", "src", "poster", "cite")
_LAZY_TAGS = ("iframe", "audio", "video", "source")
_MEDIA = ("<img", "<video", "<audio")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_TAG = re.compile(r"<[^>]*>|&nbsp;")


@cache
def _cleaner() -> nh3.Cleaner:
    player = {"src", "controls", "poster", "type"}
    return nh3.Cleaner(
        tags=_KEPT_TAGS,
        clean_content_tags=_DROPPED_TAGS,
        attributes={**nh3.ALLOWED_ATTRIBUTES, "audio": player, "video": player, "source": player},
        link_rel=None,
        url_schemes={"http", "https", "mailto", "tel", "ftp", "magnet"},
    )


def outer_html(node: Node) -> str:
    return str(etree.tostring(node, encoding="unicode", method="html", with_tail=False))


def text_to_html(text: str) -> str:
    return escape(text, quote=False)


def text_to_paragraphs(text: str) -> str:
    """Plain text as HTML that keeps its line breaks."""
    paragraphs = [text_to_html(part.strip()) for part in _BLANK_LINE.split(text) if part.strip()]
    broken = ["<br>".join(paragraph.splitlines()) for paragraph in paragraphs]
    return broken[0] if len(broken) == 1 else "".join(f"<p>{paragraph}</p>" for paragraph in broken)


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
    last_picture = None
    for node in list(root.iter("*")):
        wanted = {name: node.get(name) for name in _URL_ATTRIBUTES if node.get(name) is not None}
        if node.tag == "img":
            wanted["src"] = image_source(node)
        elif node.tag in _LAZY_TAGS and node.get("data-src"):
            wanted["src"] = node.get("data-src")
        for name, href in wanted.items():
            node.attrib.pop(name, None)
            if url := href if href.startswith("tel:") and href.isprintable() else absolute(href, base):
                node.set(name, url)
        if node.tag == "iframe":
            _link_instead(node)
        elif node.tag == "img":
            # A lazy image and its <noscript> twin are one picture.
            is_twin = last_picture is not None and last_picture.get("src") == node.get("src")
            if not node.get("src") or (is_twin and (within(node, "noscript") or within(last_picture, "noscript"))):
                node.tag = "unwanted"
            else:
                last_picture = node
    # nh3 would turn what <noscript> holds into text, and drop what a custom element named as in MathML or SVG holds.
    for node in root.find("body").iterdescendants("*"):
        if node.tag not in _KEPT_TAGS and node.tag not in _DROPPED_TAGS:
            node.tag = "unwanted"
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
