"""What the XML formats share."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from lxml import etree

from feedspiders.exporters.feed import Feed, is_episode
from feedspiders.extract import podcast
from feedspiders.history.model import Entry
from feedspiders.markup.text import Node, xml_safe
from feedspiders.site import KNOWN_NAMESPACES
from feedspiders.site.values import as_list

ATOM, CONTENT, DC, MEDIA = (f"{{{KNOWN_NAMESPACES[prefix]}}}" for prefix in ("atom", "content", "dc", "media"))
XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"

# Podcast apps read these elements' values from an attribute.
_TEXT_GOES_TO = {"itunes:image": "@href", "itunes:category": "@text"}


def add(parent: Node, tag: str, text: object = None, **attributes: object) -> Node:
    """A new child. Attributes without a value are left out."""
    child = etree.SubElement(parent, tag)
    for name, value in attributes.items():
        if value is not None:
            child.set(name, xml_safe(str(value)))
    if text is not None:
        child.text = xml_safe(str(text))
    return child


def add_each(parent: Node, texts: Iterable[tuple[str, object]]) -> None:
    """A child for each tag whose text is not empty."""
    for tag, text in texts:
        if text:
            etree.SubElement(parent, tag).text = xml_safe(str(text))


def declared_namespaces(feed: Feed) -> dict[str, str]:
    """Those for the root element. Some readers take any feed that declares `itunes` for a podcast."""
    is_podcast = any(name.startswith("itunes:") for name in feed.elements) or any(map(is_episode, feed.entries))
    return {prefix: uri for prefix, uri in feed.namespaces.items() if prefix != "itunes" or is_podcast}


def add_channel_extras(parent: Node, feed: Feed) -> None:
    _add_prefixed(parent, feed, feed.elements)


def add_entry_extras(parent: Node, feed: Feed, entry: Entry) -> None:
    if entry.image:
        add(parent, MEDIA + "thumbnail", url=entry.image)
    if entry.fields or entry.enclosure:
        artwork = {"itunes:image": [entry.image]} if entry.image and is_episode(entry) else {}
        fields = {name: [text] for name, text in entry.fields.items()}
        _add_prefixed(parent, feed, artwork | _podcast_elements(entry) | fields)


def _podcast_elements(entry: Entry) -> podcast.Elements:
    try:
        return msgspec.json.decode(entry.fields.get(podcast.ELEMENTS_FIELD, "{}"), type=podcast.Elements)
    except msgspec.DecodeError:
        return {}  # A pipeline can put anything in a field.


def _add_prefixed(parent: Node, feed: Feed, elements: Mapping[str, Sequence[Any]]) -> None:
    for name, contents in elements.items():
        for content in contents if ":" in name else ():
            # A per-site spider may give a name that XML does not allow, or an unknown prefix.
            with suppress(ValueError, KeyError):
                _add_element(parent, name, content, podcast.NAMESPACES | dict(feed.namespaces))


def _add_element(parent: Node, name: str, content: Any, namespaces: Mapping[str, str]) -> None:
    """`content` is a text, or an object of attributes (`@name`), text (`#text`) and lists of children."""
    prefix, _, _ = name.rpartition(":")
    node = etree.SubElement(parent, _tag(name, namespaces), nsmap={prefix: namespaces[prefix]} if prefix else None)
    members = content if isinstance(content, dict) else {_TEXT_GOES_TO.get(name, "#text"): content}
    for key, member in members.items():
        if key == "#text":
            node.text = xml_safe(str(member))
        elif key.startswith("@"):
            node.set(_tag(key[1:], {**namespaces, "xml": XML_NAMESPACE}), xml_safe(str(member)))
        else:
            for child in as_list(member):
                _add_element(node, key, child, namespaces)


def _tag(name: str, namespaces: Mapping[str, str]) -> str:
    prefix, _, local = name.rpartition(":")
    return f"{{{namespaces[prefix]}}}{local}" if prefix else local


def to_bytes(root: Node) -> bytes:
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))
