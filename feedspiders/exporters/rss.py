"""RSS 2.0."""

from datetime import datetime
from wsgiref.handlers import format_date_time

from lxml import etree

from feedspiders.exporters.feed import GENERATOR, Feed, description_of, enclosure_of
from feedspiders.exporters.xml import (
    ATOM,
    CONTENT,
    DC,
    add,
    add_channel_extras,
    add_each,
    add_entry_extras,
    declared_namespaces,
    to_bytes,
)
from feedspiders.history.model import Entry
from feedspiders.markup.text import Node, xml_safe
from feedspiders.site.channel import EMAIL, Channel


def render_rss(feed: Feed) -> bytes:
    root = etree.Element("rss", version="2.0", nsmap=declared_namespaces(feed))
    channel = add(root, "channel")
    given = feed.channel
    built = (given and given.lastBuildDate) or feed.updated
    add_each(
        channel,
        [
            ("title", feed.title),
            ("link", feed.link),
            ("description", feed.description),
            ("language", feed.language),
            ("lastBuildDate", built and _rfc822(built)),
            ("generator", (given and given.generator) or GENERATOR),
        ],
    )
    if feed.address:
        add(channel, ATOM + "link", href=feed.self_link("rss"), rel="self", type="application/rss+xml")
    add_each(channel, [("copyright", feed.copyright)])
    if given:
        _add_optional(channel, feed, given)
    add_channel_extras(channel, feed)
    for entry in feed.entries:
        _add_item(etree.SubElement(channel, "item"), feed, entry)
    return to_bytes(root)


def _rfc822(moment: datetime | float) -> str:
    return format_date_time(moment.timestamp() if isinstance(moment, datetime) else moment)


def _add_optional(channel: Node, feed: Feed, given: Channel) -> None:
    simple = ("managingEditor", "webMaster", "docs", "ttl", "rating")
    add_each(channel, [(name, getattr(given, name)) for name in simple])
    add_each(channel, [("pubDate", given.pubDate and _rfc822(given.pubDate))])
    for category in given.category:
        add(channel, "category", category.name, domain=category.domain)
    if given.cloud:
        add(channel, "cloud", **dict(given.cloud))
    if given.image:
        image = dict(given.image) | {"title": given.image.title or feed.title, "link": given.image.link or feed.link}
        add_each(add(channel, "image"), image.items())
    if given.textInput:
        add_each(add(channel, "textInput"), given.textInput)
    if given.skipHours:
        add_each(add(channel, "skipHours"), [("hour", str(hour)) for hour in dict.fromkeys(given.skipHours)])
    if given.skipDays:
        add_each(add(channel, "skipDays"), [("day", day) for day in dict.fromkeys(given.skipDays)])


def _add_item(item: Node, feed: Feed, entry: Entry) -> None:
    add_each(item, (("title", entry.title), ("link", entry.link), ("description", description_of(entry))))
    guid = etree.SubElement(item, "guid")
    guid.text = xml_safe(entry.guid)
    if entry.guid != entry.link or not entry.link.startswith("http"):
        guid.set("isPermaLink", "false")
    etree.SubElement(item, "pubDate").text = format_date_time(entry.date)
    if entry.author:
        add(item, "author" if EMAIL.fullmatch(entry.author) else DC + "creator", entry.author)
    for category in entry.categories:
        add(item, "category", category)
    if entry.comments:
        add(item, "comments", entry.comments)
    if entry.content:
        add(item, CONTENT + "encoded", entry.content)
    if entry.enclosure:
        media_type, length = enclosure_of(entry)
        add(item, "enclosure", url=entry.enclosure, length=length, type=media_type)
    if entry.source:
        add(item, "source", entry.source[0], url=entry.source[1])
    add_entry_extras(item, feed, entry)
