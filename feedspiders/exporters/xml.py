"""What the XML formats share.

A document is put together as text, which takes two thirds of the time of building a tree. Names come from this package
or pass `_prefix_of`, and every value is escaped here.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import msgspec
from lxml import etree

from feedspiders.exporters.feed import Feed, is_episode
from feedspiders.extract import podcast
from feedspiders.history.model import Entry
from feedspiders.markup.text import xml_safe
from feedspiders.site.values import as_list

# An attribute whose value is None is left out.
Attributes = Mapping[str, object]
# Addresses by prefix.
Namespaces = Mapping[str, str]

# Podcast apps read these elements' values from an attribute.
_TEXT_GOES_TO = {"itunes:image": "@href", "itunes:category": "@text"}
_INDENT = "  "


def element(name: str, text: object = "", attributes: Attributes | None = None, children: Iterable[str] = ()) -> str:
    """On one line, with its children."""
    content = _escaped(text) + "".join(children)
    return f"<{_opening(name, attributes)}>{content}</{name}>" if content else f"<{_opening(name, attributes)}/>"


def text_elements(texts: Iterable[tuple[str, object]]) -> list[str]:
    """An element for each name whose text is not empty."""
    return [f"<{name}>{_escaped(text)}</{name}>" for name, text in texts if text]


def block(name: str, children: Iterable[str], depth: int, attributes: Attributes | None = None) -> str:
    """An element with a line for each child. `depth` is the number of blocks around it."""
    end = "\n" + _INDENT * depth
    return (end + _INDENT).join([f"<{_opening(name, attributes)}>", *children]) + f"{end}</{name}>"


def document(name: str, children: Iterable[str], attributes: Attributes, namespaces: Namespaces) -> bytes:
    root = block(name, children, 0, {**_declarations(namespaces), **attributes})
    return f"<?xml version='1.0' encoding='utf-8'?>\n{root}\n".encode()


def _escaped(value: object) -> str:
    text = str(value)
    # Most titles and links need nothing, which is far quicker to see than to find out by replacing.
    if text.isprintable() and "&" not in text and "<" not in text and ">" not in text:
        return text
    # A parser would read a bare carriage return as a line feed.
    return escape(xml_safe(text)).replace("\r", "&#13;")


def _opening(name: str, attributes: Attributes | None) -> str:
    if not attributes:
        return name
    pairs = (f" {key}={quoteattr(xml_safe(str(value)))}" for key, value in attributes.items() if value is not None)
    return name + "".join(pairs)


def _declarations(namespaces: Namespaces) -> dict[str, str]:
    return {f"xmlns:{prefix}" if prefix else "xmlns": uri for prefix, uri in namespaces.items()}


# Elements with a prefixed name, which a site's definition, a podcast or a spider adds.


def declared_namespaces(feed: Feed) -> dict[str, str]:
    """Those for the root element. Some readers take any feed that declares `itunes` for a podcast."""
    is_podcast = any(name.startswith("itunes:") for name in feed.elements) or any(map(is_episode, feed.entries))
    return {prefix: uri for prefix, uri in feed.namespaces.items() if prefix != "itunes" or is_podcast}


def channel_extras(feed: Feed, declared: Namespaces) -> list[str]:
    return _prefixed(feed.elements, feed, declared)


def entry_extras(entry: Entry, feed: Feed, declared: Namespaces) -> list[str]:
    extras = [element("media:thumbnail", "", {"url": entry.image})] if entry.image else []
    if entry.fields or entry.enclosure:
        artwork = {"itunes:image": [entry.image]} if entry.image and is_episode(entry) else {}
        fields = {name: [text] for name, text in entry.fields.items()}
        extras += _prefixed(artwork | _podcast_elements(entry) | fields, feed, declared)
    return extras


def _podcast_elements(entry: Entry) -> podcast.Elements:
    try:
        return msgspec.json.decode(entry.fields.get(podcast.ELEMENTS_FIELD, "{}"), type=podcast.Elements)
    except msgspec.DecodeError:
        return {}  # A pipeline can put anything in a field.


def _prefixed(elements: Mapping[str, Sequence[Any]], feed: Feed, declared: Namespaces) -> list[str]:
    known, written = podcast.NAMESPACES | dict(feed.namespaces), []
    for name, contents in elements.items():
        for content in contents if ":" in name else ():
            # A per-site spider may give a name that XML does not allow, or an unknown prefix.
            with suppress(ValueError, KeyError):
                written.append(_given_element(name, content, known, declared))
    return written


def _given_element(name: str, content: Any, known: Namespaces, declared: Namespaces) -> str:
    """`content` is a text, or an object of attributes (`@name`), text (`#text`) and lists of children."""
    members = content if isinstance(content, dict) else {_TEXT_GOES_TO.get(name, "#text"): content}
    attributes = {key[1:]: str(member) for key, member in members.items() if key.startswith("@")}
    prefixes = {_prefix_of(name), *({*map(_prefix_of, attributes)} - {"xml"})} - {""}
    undeclared = {prefix: known[prefix] for prefix in sorted(prefixes) if declared.get(prefix) != known[prefix]}
    children = (
        _given_element(key, child, known, {**declared, **undeclared})
        for key, member in members.items()
        if not key.startswith("@") and key != "#text"
        for child in as_list(member)
    )
    return element(name, members.get("#text", ""), _declarations(undeclared) | attributes, children)


def _prefix_of(name: str) -> str:
    """Raises ValueError for a name that XML does not allow."""
    prefix, colon, local = name.rpartition(":")
    if (colon and not prefix) or name == "xmlns":
        raise ValueError(name)
    etree.QName("urn:any", local)
    return prefix
