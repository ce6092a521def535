"""RSS 2.0."""

from datetime import datetime
from wsgiref.handlers import format_date_time

from feedspiders.exporters.feed import GENERATOR, Feed, description_of, enclosure_of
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
from feedspiders.site.channel import EMAIL, Channel


def render_rss(feed: Feed) -> bytes:
    given, declared = feed.channel, declared_namespaces(feed)
    built = (given and given.lastBuildDate) or feed.updated
    channel = text_elements(
        [
            ("title", feed.title),
            ("link", feed.link),
            ("description", feed.description),
            ("language", feed.language),
            ("lastBuildDate", built and _rfc822(built)),
            ("generator", (given and given.generator) or GENERATOR),
        ]
    )
    if feed.address:
        link = {"href": feed.self_link("rss"), "rel": "self", "type": "application/rss+xml"}
        channel.append(element("atom:link", "", link))
    channel += text_elements([("copyright", feed.copyright)])
    if given:
        channel += _optional_elements(feed, given)
    channel += channel_extras(feed, declared)
    channel += [_item(entry, feed, declared) for entry in feed.entries]
    return document("rss", [block("channel", channel, 1)], {"version": "2.0"}, declared)


def _rfc822(moment: datetime | float) -> str:
    return format_date_time(moment.timestamp() if isinstance(moment, datetime) else moment)


def _optional_elements(feed: Feed, given: Channel) -> list[str]:
    simple = ("managingEditor", "webMaster", "docs", "ttl", "rating")
    elements = text_elements((name, getattr(given, name)) for name in simple)
    elements += text_elements([("pubDate", given.pubDate and _rfc822(given.pubDate))])
    elements += [element("category", category.name, {"domain": category.domain}) for category in given.category]
    if given.cloud:
        elements.append(element("cloud", "", dict(given.cloud)))
    if given.image:
        image = dict(given.image) | {"title": given.image.title or feed.title, "link": given.image.link or feed.link}
        elements.append(block("image", text_elements(image.items()), 2))
    if given.textInput:
        elements.append(block("textInput", text_elements(given.textInput), 2))
    if given.skipHours:
        elements.append(block("skipHours", [element("hour", hour) for hour in dict.fromkeys(given.skipHours)], 2))
    if given.skipDays:
        elements.append(block("skipDays", [element("day", day) for day in dict.fromkeys(given.skipDays)], 2))
    return elements


def _item(entry: Entry, feed: Feed, declared: Namespaces) -> str:
    item = text_elements((("title", entry.title), ("link", entry.link), ("description", description_of(entry))))
    is_permalink = entry.guid == entry.link and entry.link.startswith("http")
    item.append(element("guid", entry.guid, None if is_permalink else {"isPermaLink": "false"}))
    item.append(f"<pubDate>{format_date_time(entry.date)}</pubDate>")
    if entry.author:
        item.append(element("author" if EMAIL.fullmatch(entry.author) else "dc:creator", entry.author))
    for category in entry.categories:
        item.append(element("category", category))
    if entry.comments:
        item.append(element("comments", entry.comments))
    if entry.content:
        item.append(element("content:encoded", entry.content))
    if entry.enclosure:
        media_type, length = enclosure_of(entry)
        item.append(element("enclosure", "", {"url": entry.enclosure, "length": length, "type": media_type}))
    if entry.source:
        item.append(element("source", entry.source[0], {"url": entry.source[1]}))
    return block("item", item + entry_extras(entry, feed, declared), 2)
