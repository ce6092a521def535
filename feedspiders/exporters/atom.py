"""Atom 1.0."""

from uuid import NAMESPACE_URL, uuid5

from feedspiders.exporters.feed import GENERATOR, Feed, description_of, enclosure_of, rfc3339
from feedspiders.exporters.xml import (
    Namespaces,
    block,
    channel_extras,
    declared_namespaces,
    document,
    element,
    entry_extras,
    text_elements,
)
from feedspiders.history.model import Entry
from feedspiders.markup.safe_html import text_to_html


def render_atom(feed: Feed) -> bytes:
    others = declared_namespaces(feed)
    declared = {"": others.pop("atom"), **others}
    texts = {
        "id": feed.self_link("atom") or feed.atom_id or uuid5(NAMESPACE_URL, feed.link).urn,
        "title": feed.title,
        "subtitle": feed.description,
        "updated": rfc3339(feed.updated),
        "generator": GENERATOR,
        "rights": feed.copyright,
        "logo": feed.artwork,
    }
    children = [
        *text_elements(texts.items()),
        # Atom wants an author for every entry, and the feed's stands in for those that have none.
        _author(feed.title),
        *_links(alternate=feed.link, self=feed.self_link("atom")),
        *(_category(category.name) for category in (feed.channel.category if feed.channel else ())),
        *channel_extras(feed, declared),
        *(_entry(entry, feed, declared) for entry in feed.entries),
    ]
    return document("feed", children, {"xml:lang": feed.language or None}, declared)


def _author(name: str) -> str:
    return element("author", children=[element("name", name)])


def _category(name: str) -> str:
    return element("category", "", {"term": name})


def _links(**addresses: str) -> list[str]:
    return [element("link", "", {"rel": relation, "href": href}) for relation, href in addresses.items() if href]


def _entry(entry: Entry, feed: Feed, declared: Namespaces) -> str:
    published, updated = rfc3339(entry.date), rfc3339(max(entry.date, entry.updated))
    texts = {"id": entry.guid, "title": entry.title, "published": published, "updated": updated}
    children = text_elements(texts.items()) + _links(alternate=entry.link, replies=entry.comments)
    if entry.enclosure:
        media_type, length = enclosure_of(entry)
        file = {"rel": "enclosure", "href": entry.enclosure, "type": media_type, "length": length or None}
        children.append(element("link", "", file))
    if entry.author:
        children.append(_author(entry.author))
    children += map(_category, entry.categories)
    # RFC 4287 advises against an entry without any text, which some readers show as an error.
    summary = description_of(entry) or ("" if entry.content else text_to_html(entry.title))
    for name, html in (("summary", summary), ("content", entry.content)):
        if html:
            children.append(element(name, html, {"type": "html"}))
    return block("entry", children + entry_extras(entry, feed, declared), 1)
