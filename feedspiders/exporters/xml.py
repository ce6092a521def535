"""What the XML formats share."""

from collections.abc import Iterable
from contextlib import suppress

from lxml import etree

from feedspiders.exporters.feed import Feed
from feedspiders.extract.text import Node, xml_safe
from feedspiders.history.model import Entry
from feedspiders.site import KNOWN_NAMESPACES

ATOM, CONTENT, DC, MEDIA = (f"{{{KNOWN_NAMESPACES[prefix]}}}" for prefix in ("atom", "content", "dc", "media"))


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


def add_channel_extras(parent: Node, feed: Feed) -> None:
    prefixed = feed.channel.prefixed if feed.channel else {}
    _add_prefixed(parent, feed, ((name, text) for name, texts in prefixed.items() for text in texts))


def add_entry_extras(parent: Node, feed: Feed, entry: Entry) -> None:
    if entry.image:
        add(parent, MEDIA + "thumbnail", url=entry.image)
    if entry.fields:
        _add_prefixed(parent, feed, entry.fields.items())


def _add_prefixed(parent: Node, feed: Feed, texts: Iterable[tuple[str, str]]) -> None:
    for name, text in texts:
        prefix, _, local = name.partition(":")
        if local and prefix in feed.namespaces:
            # A per-site spider may give a name that XML does not allow.
            with suppress(ValueError):
                add(parent, f"{{{feed.namespaces[prefix]}}}{local}", text)


def to_bytes(root: Node) -> bytes:
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))
