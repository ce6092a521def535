"""XML as a tree that selectors and the readers of elements can work on. Scripts paste much of it together badly."""

import re
from html import unescape
from html.entities import html5

from lxml import etree, html

from feedspiders.markup.text import Node

LITERAL_SECTION = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_ENTITY_DECLARATION = re.compile(r"<!ENTITY[^<>]*>")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FAULT = re.compile(
    rf"{LITERAL_SECTION}|<(?![^\W\d]|[/!?])|&(?!(?:amp|lt|gt|quot|apos);)(?:#\d{{1,8}};|#[xX][\da-fA-F]{{1,8}};|\w{{1,32}};)?",
    re.DOTALL,
)


class XmlElement(html.HtmlElement):  # type: ignore[misc]
    """It has the methods of a page's elements. Its own class tells readers that its text may be a link or markup."""


def mended(xml: str) -> str:
    """With each "&" and "<" that is meant as text escaped."""
    # Without declared entities, a short document cannot expand to gigabytes.
    return _FAULT.sub(_escaped, _CONTROL_CHARACTER.sub("", _ENTITY_DECLARATION.sub("", xml.strip())))


def _escaped(fault: re.Match[str]) -> str:
    text = fault[0]
    if text.startswith("<"):
        return "&lt;" if text == "<" else text
    if text.startswith("&#") or text[1:] in html5:
        # XML knows neither HTML's names, such as &nbsp;, nor references to characters that it cannot hold.
        return "".join(f"&#{ord(character)};" for character in _CONTROL_CHARACTER.sub("", unescape(text)))
    return "&amp;" + text[1:]


def parse_xml(xml: str) -> Node:
    """Names are in lower case and need no default namespace, as in HTML. So one selector language serves both."""
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, huge_tree=True, remove_pis=True)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(XmlElement, html.HtmlComment))
    root = etree.fromstring(mended(xml).encode(errors="replace"), parser)
    if root is None:
        return parser.makeelement("empty")
    for node in root.iter("*"):
        _rename(node)
    return root


def _rename(node: Node) -> None:
    namespace, brace, name = node.tag.rpartition("}")
    # lxml refuses to set a name whose prefix was never declared.
    if ":" not in name and (tag := (namespace + brace if node.prefix else "") + name.lower()) != node.tag:
        node.tag = tag
    for attribute in [one for one in node.attrib if not one.islower() and ":" not in one]:
        node.set(attribute.lower(), node.attrib.pop(attribute))


def is_cut_off(xml: str, root: Node) -> bool:
    """Whether the document ends before its root element does."""
    name = re.escape(root.tag.rpartition("}")[2])
    return len(root) > 0 and not re.search(rf"</(?:[\w.-]+:)?{name}\s*>", xml[-8_000:], re.IGNORECASE)
