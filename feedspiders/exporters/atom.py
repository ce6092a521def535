"""Atom 1.0."""

from uuid import NAMESPACE_URL, uuid5

from lxml import etree

from feedspiders.exporters.feed import GENERATOR, Feed, description_of, enclosure_of, rfc3339
from feedspiders.exporters.xml import (
    ATOM,
    XML_NAMESPACE,
    add,
    add_channel_extras,
    add_each,
    add_entry_extras,
    declared_namespaces,
    to_bytes,
)
from feedspiders.history.model import Entry
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import Node


def render_atom(feed: Feed) -> bytes:
    others: dict[str | None, str] = {
        prefix: uri for prefix, uri in declared_namespaces(feed).items() if prefix != "atom"
    }
    root = etree.Element(ATOM + "feed", nsmap={None: feed.namespaces["atom"], **others})
    if feed.language:
        root.set(f"{{{XML_NAMESPACE}}}lang", feed.language)
    given = feed.channel
    texts = {
        "id": feed.self_link("atom") or feed.atom_id or uuid5(NAMESPACE_URL, feed.link).urn,
        "title": feed.title,
        "subtitle": feed.description,
        "updated": rfc3339(feed.updated),
        "generator": GENERATOR,
        "rights": feed.copyright,
        "logo": feed.artwork,
    }
    add_each(root, ((ATOM + name, text) for name, text in texts.items()))
    # Atom wants an author for every entry, and the feed's stands in for those that have none.
    add(add(root, ATOM + "author"), ATOM + "name", feed.title)
    _add_links(root, alternate=feed.link, self=feed.self_link("atom"))
    for category in given.category if given else ():
        add(root, ATOM + "category", term=category.name)
    add_channel_extras(root, feed)
    for entry in feed.entries:
        _add_entry(add(root, ATOM + "entry"), feed, entry)
    return to_bytes(root)


def _add_links(parent: Node, **addresses: str) -> None:
    for relation, address in addresses.items():
        if address:
            add(parent, ATOM + "link", rel=relation, href=address)


def _add_entry(node: Node, feed: Feed, entry: Entry) -> None:
    published, updated = rfc3339(entry.date), rfc3339(max(entry.date, entry.updated))
    texts = {"id": entry.guid, "title": entry.title, "published": published, "updated": updated}
    add_each(node, ((ATOM + name, text) for name, text in texts.items()))
    _add_links(node, alternate=entry.link, replies=entry.comments)
    if entry.enclosure:
        media_type, length = enclosure_of(entry)
        add(node, ATOM + "link", rel="enclosure", href=entry.enclosure, type=media_type, length=length or None)
    if entry.author:
        add(add(node, ATOM + "author"), ATOM + "name", entry.author)
    for category in entry.categories:
        add(node, ATOM + "category", term=category)
    # RFC 4287 advises against an entry without any text, which some readers show as an error.
    summary = description_of(entry) or ("" if entry.content else text_to_html(entry.title))
    for name, html in (("summary", summary), ("content", entry.content)):
        if html:
            add(node, ATOM + name, html, type="html")
    add_entry_extras(node, feed, entry)
