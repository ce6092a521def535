"""RSS 1.0."""

from lxml import etree

from feedspiders.exporters.feed import Feed, description_of, rfc3339
from feedspiders.exporters.xml import (
    CONTENT,
    DC,
    add,
    add_channel_extras,
    add_each,
    add_entry_extras,
    declared_namespaces,
    to_bytes,
)
from feedspiders.markup.text import Node

_RDF_URI = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RSS_URI = "http://purl.org/rss/1.0/"
_RDF, _RSS = f"{{{_RDF_URI}}}", f"{{{_RSS_URI}}}"


def render_rdf(feed: Feed) -> bytes:
    others: dict[str | None, str] = {
        prefix: uri for prefix, uri in declared_namespaces(feed).items() if uri not in (_RDF_URI, _RSS_URI)
    }
    root = etree.Element(_RDF + "RDF", nsmap={**others, None: _RSS_URI, "rdf": _RDF_URI})
    channel = _resource(root, "channel", feed.self_link("rdf") or feed.link, feed.title, feed.link, feed.description)
    add_channel_extras(channel, feed)
    _add_missing(channel, {"language": feed.language, "rights": feed.copyright, "date": rfc3339(feed.updated)})
    sequence = add(add(channel, _RSS + "items"), _RDF + "Seq")
    if image := feed.channel and feed.channel.image:
        add(channel, _RSS + "image").set(_RDF + "resource", image.url)
        logo = _resource(root, "image", image.url, image.title or feed.title, image.link or feed.link)
        add(logo, _RSS + "url", image.url)
    for entry in feed.entries:
        add(sequence, _RDF + "li").set(_RDF + "resource", entry.guid)
        item = _resource(root, "item", entry.guid, entry.title, entry.link, description_of(entry))
        add_entry_extras(item, feed, entry)
        _add_missing(item, {"date": rfc3339(entry.date), "creator": entry.author})
        add_each(item, [*((DC + "subject", name) for name in entry.categories), (CONTENT + "encoded", entry.content)])
    return to_bytes(root)


def _resource(root: Node, tag: str, about: str, title: str, link: str, description: str = "") -> Node:
    node = add(root, _RSS + tag)
    node.set(_RDF + "about", about)
    add_each(node, [(_RSS + "title", title), (_RSS + "link", link), (_RSS + "description", description)])
    return node


def _add_missing(node: Node, dublin_core: dict[str, object]) -> None:
    """The user's own Dublin Core elements win over those worked out here."""
    add_each(node, [(DC + name, text) for name, text in dublin_core.items() if node.find(DC + name) is None])
