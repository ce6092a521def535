"""What every format is rendered from."""

import mimetypes
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import splitext
from urllib.parse import urlsplit

from feedspiders.extract.links import absolute
from feedspiders.extract.markup import text_to_html
from feedspiders.extract.text import clean_text
from feedspiders.history.about import About
from feedspiders.history.model import Entry, History
from feedspiders.site import KNOWN_NAMESPACES, Site
from feedspiders.site.channel import Channel

SUFFIXES = {"rss": ".xml", "atom": ".atom", "json": ".json", "rdf": ".rdf"}
GENERATOR = "feedspiders"

# Python's own table, and not the machine's, so that every machine writes the same feed.
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".m4a": "audio/mp4",
    ".m4v": "video/mp4",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".flac": "audio/flac",
    ".webp": "image/webp",
    ".epub": "application/epub+zip",
    ".torrent": "application/x-bittorrent",
}


@dataclass(frozen=True, slots=True)
class Feed:
    title: str
    link: str
    description: str
    updated: int
    entries: Sequence[Entry]
    language: str = ""
    # The feed's own address, without its suffix.
    address: str = ""
    channel: Channel | None = None
    namespaces: Mapping[str, str] = field(default_factory=lambda: KNOWN_NAMESPACES)

    @classmethod
    def of(cls, site: Site, history: History) -> "Feed":
        about, channel = history.about or About(), site.channel
        address = f"{site.public_url.rstrip('/')}/{site.name}" if site.public_url else ""
        link = (channel and channel.link) or about.link or next(iter(site.url), site.public_url or "")
        link = absolute(link, link) or ""
        return cls(
            title=clean_text(site.title or (channel and channel.title) or about.title) or site.name,
            link=link,
            description=clean_text(site.description or (channel and channel.description) or about.description)
            or f"Items from {link}",
            updated=history.updated,
            entries=history.entries,
            language=site.language or (channel and channel.language) or about.language,
            address=absolute(address, address) or "",
            channel=channel,
            namespaces=site.all_namespaces,
        )

    def self_link(self, format_name: str) -> str:
        return self.address and self.address + SUFFIXES[format_name]


def description_of(entry: Entry) -> str:
    """With the date of an upcoming event, which the item's own date cannot show."""
    if entry.upcoming and entry.upcoming not in entry.title + entry.description:
        return f"<p>{text_to_html(entry.upcoming)}</p>{entry.description}"
    return entry.description


def enclosure_of(entry: Entry) -> tuple[str, int]:
    """The media type and the length, which is 0 when it is unknown."""
    length, media_type = entry.fields.get("enclosure_length", ""), entry.fields.get("enclosure_type", "")
    if not re.fullmatch(r"[a-z]+/[\w.+-]+", media_type):
        extension = splitext(urlsplit(entry.enclosure).path)[1].lower()
        media_type = _MEDIA_TYPES.get(extension, "application/octet-stream")
    return media_type, int(length) if re.fullmatch(r"[0-9]{1,15}", length) else 0


def rfc3339(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
