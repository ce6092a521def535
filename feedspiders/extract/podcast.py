"""The elements that make a feed a podcast, which feedparser reads only in part."""

import json
from typing import Any, NamedTuple

from lxml import etree

from feedspiders.extract.rows import Values
from feedspiders.markup.safe_html import sanitise
from feedspiders.markup.text import Node
from feedspiders.site import KNOWN_NAMESPACES

# By name, each element's text or an object of its attributes, text and children, as in the `channel` key.
Elements = dict[str, list[Any]]

NAMESPACES = {
    "itunes": KNOWN_NAMESPACES["itunes"],
    "podcast": "https://podcastindex.org/namespace/1.0",
    "googleplay": "http://www.google.com/schemas/play-podcasts/1.0",
    "psc": "http://podlove.org/simple-chapters",
    "spotify": "http://www.spotify.com/ns/rss",
}
# A field holds one line of text. An episode's elements that need more are together in this one, as JSON.
ELEMENTS_FIELD = "podcast_elements"

_PREFIXES = {uri.lower(): prefix for prefix, uri in NAMESPACES.items()}
# These would send a podcast app to the original feed, or make it take ours for the same one.
_OF_THE_ORIGINAL = ("itunes:new-feed-url", "googleplay:new-feed-url", "podcast:guid")
_MAY_HOLD_HTML = ("itunes:summary", "itunes:subtitle", "googleplay:description")
# A bound on nested elements. Those of podcasts are two or three deep.
_MAX_DEPTH = 10


class Podcast(NamedTuple):
    channel: Elements
    # The fields of each item, in the feed's order.
    episodes: list[Values]


def read_podcast(xml: str, url: str) -> Podcast:
    """Both parts are empty for a feed that is no podcast."""
    if not any(uri in xml for uri in NAMESPACES.values()) and "<itunes:" not in xml:
        return Podcast({}, [])
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(xml.encode(errors="replace"), parser)
    if root is None:
        return Podcast({}, [])
    channel: Elements = {}
    episodes: dict[Node, Elements] = {item: {} for item in root.iter("{*}item", "{*}entry")}
    for node in root.iterdescendants("*"):
        name = _name_of(node)
        if name and name not in _OF_THE_ORIGINAL and not any(map(_name_of, node.iterancestors())):
            # An unclosed tag in a description leaves the elements after it deeper than they belong.
            owner = next((episodes[above] for above in node.iterancestors() if above in episodes), channel)
            if content := _content_of(node, url):
                owner.setdefault(name, []).append(content)
    return Podcast(channel, [_as_fields(elements) for elements in episodes.values()])


def _name_of(node: Node) -> str:
    """With the usual prefix, or "" for an element that is not a podcast's. Feeds misspell and omit namespaces."""
    uri, _, name = node.tag.lstrip("{").rpartition("}")
    undeclared_prefix, _, local = name.rpartition(":")
    prefix = _PREFIXES.get(uri.lower()) or node.prefix or undeclared_prefix
    return f"{prefix}:{local}" if prefix in NAMESPACES else ""


def _content_of(node: Node, url: str, depth: int = 0) -> str | dict[str, Any]:
    members: dict[str, Any] = {f"@{name}": value for name, value in node.items() if "}" not in name}
    children = [child for child in node.iterchildren("*") if _name_of(child)]
    for child in children if depth < _MAX_DEPTH else ():
        members.setdefault(_name_of(child), []).append(_content_of(child, url, depth + 1))
    text = "" if children else "".join(node.itertext()).strip()
    if "<" in text and _name_of(node) in _MAY_HOLD_HTML:
        text = sanitise(text, url)
    if not members:
        return text
    return members | {"#text": text} if text else members


def _as_fields(elements: Elements) -> Values:
    fields: Values = {
        name: values
        for name, values in elements.items()
        if len(values) == 1 and isinstance(values[0], str) and "\n" not in values[0]
    }
    if others := {name: values for name, values in elements.items() if name not in fields}:
        fields[ELEMENTS_FIELD] = [json.dumps(others)]
    return fields
