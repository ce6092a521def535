"""Rebuilding a history from the feed that was published from it."""

from email.utils import parsedate_to_datetime

from lxml import etree
from msgspec.structs import replace

from feedspiders.history.model import STORE_VERSION, About, Entry, History, description_digest_of
from feedspiders.history.notes import Notes
from feedspiders.history.record import Record
from feedspiders.markup.text import Node
from feedspiders.site import KNOWN_NAMESPACES


def history_from_feed(rss: bytes, now: float) -> History:
    """An empty history if the feed is missing or damaged too."""
    try:
        channel = etree.fromstring(rss, etree.XMLParser(resolve_entities=False, huge_tree=True))[0]
        entries = [_entry(item) for item in channel.iterfind("item")]
        updated = _date(channel, "lastBuildDate")
    except (etree.XMLSyntaxError, IndexError, ValueError):
        return History.new()
    about = About(*(channel.findtext(name, "") for name in ("title", "description", "language", "link")))
    # A feed lacks the sites' own ids, so the next crawl matches as it does after an edit.
    notes = Notes(identity_digest="unknown")
    return History(
        STORE_VERSION, Record(items=len(entries), last_success=now), about, updated, notes=notes, entries=entries
    )


def caught_up(stored: History, published: History) -> History:
    """A store that was restored from a backup, with the items that its newer feed has announced since.

    A feed that is behind its store, as after a crash between the two writes, adds nothing.
    """
    known = {entry.guid: entry for entry in stored.known}
    unknown = [entry for entry in published.entries if entry.guid not in known]
    # A feed's own date may be fixed by its `channel`, so its items' dates count too.
    if not unknown or max(published.updated, *(entry.date for entry in unknown)) < stored.updated:
        return stored
    shown = {entry.guid: entry for entry in stored.entries}
    entries = [
        own if (own := shown.get(entry.guid)) and (own.title, own.link) == (entry.title, entry.link) else entry
        for entry in published.entries
    ]
    in_feed = {entry.guid for entry in entries}
    departed = [
        replace(entry, last_seen=entry.last_seen or published.updated)
        for entry in stored.known
        if entry.guid not in in_feed
    ]
    notes = replace(stored.notes, snapshot=None, identity_digest=published.notes.identity_digest)
    # The checksums were of feeds that showed other entries.
    checksums = dict.fromkeys(stored.published, "outdated")
    return replace(
        stored, entries=entries, remembered=departed, updated=published.updated, notes=notes, published=checksums
    )


def _date(parent: Node, tag: str) -> int:
    return int(parsedate_to_datetime(parent.findtext(tag, "")).timestamp())


def _entry(item: Node) -> Entry:
    def attribute(tag: str, name: str) -> str:
        return next((node.get(name, "") for node in item.iterfind(tag, KNOWN_NAMESPACES)), "")

    description = item.findtext("description", "")
    return Entry(
        title=item.findtext("title", ""),
        link=item.findtext("link", ""),
        guid=item.findtext("guid", ""),
        date=_date(item, "pubDate"),
        description=description,
        content=item.findtext("content:encoded", "", KNOWN_NAMESPACES),
        author=item.findtext("author") or item.findtext("dc:creator", "", KNOWN_NAMESPACES),
        categories=tuple(node.text or "" for node in item.iterfind("category")),
        image=attribute("media:thumbnail", "url"),
        enclosure=attribute("enclosure", "url"),
        fields={f"enclosure_{name}": value for name in ("length", "type") if (value := attribute("enclosure", name))},
        comments=item.findtext("comments", ""),
        description_digest=description_digest_of(description),
    )
