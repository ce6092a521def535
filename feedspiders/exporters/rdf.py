"""RSS 1.0."""

from feedspiders.exporters.feed import Feed, description_of, rfc3339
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

_OWN_NAMESPACES = {"": "http://purl.org/rss/1.0/", "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#"}


def render_rdf(feed: Feed) -> bytes:
    declared = declared_namespaces(feed) | _OWN_NAMESPACES
    facts = {"dc:language": feed.language, "dc:rights": feed.copyright, "dc:date": rfc3339(feed.updated)}
    sequence = block("rdf:Seq", [element("rdf:li", "", {"rdf:resource": entry.guid}) for entry in feed.entries], 3)
    channel = [*_with_missing(channel_extras(feed, declared), facts), block("items", [sequence], 2)]
    others = [_item(entry, feed, declared) for entry in feed.entries]
    if image := feed.channel and feed.channel.image:
        channel.append(element("image", "", {"rdf:resource": image.url}))
        title, link = image.title or feed.title, image.link or feed.link
        others.insert(0, _resource("image", image.url, title, link, "", [element("url", image.url)]))
    about = feed.self_link("rdf") or feed.link
    resources = [_resource("channel", about, feed.title, feed.link, feed.description, channel), *others]
    return document("rdf:RDF", resources, {}, declared)


def _item(entry: Entry, feed: Feed, declared: Namespaces) -> str:
    facts = {"dc:date": rfc3339(entry.date), "dc:creator": entry.author}
    more = _with_missing(entry_extras(entry, feed, declared), facts)
    more += text_elements([*(("dc:subject", name) for name in entry.categories), ("content:encoded", entry.content)])
    return _resource("item", entry.guid, entry.title, entry.link, description_of(entry), more)


def _resource(name: str, about: str, title: str, link: str, description: str, more: list[str]) -> str:
    texts = text_elements([("title", title), ("link", link), ("description", description)])
    return block(name, texts + more, 1, {"rdf:about": about})


def _with_missing(extras: list[str], dublin_core: dict[str, str]) -> list[str]:
    """The user's own Dublin Core elements win over those worked out here."""

    def is_given(name: str) -> bool:
        return any(extra.startswith((f"<{name}>", f"<{name} ", f"<{name}/")) for extra in extras)

    return extras + text_elements((name, text) for name, text in dublin_core.items() if not is_given(name))
