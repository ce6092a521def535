"""What every format is rendered from."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from mimetypes import MimeTypes
from posixpath import splitext
from typing import Any
from urllib.parse import urlsplit
from uuid import NAMESPACE_URL, uuid5

from feedspiders.extract.media import is_media_type, media_type_of
from feedspiders.history.model import About, Entry, History
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text
from feedspiders.site import KNOWN_NAMESPACES, Site
from feedspiders.site.channel import Channel
from feedspiders.site.secrets import without_hidden_arguments

SUFFIXES = {"rss": ".xml", "atom": ".atom", "json": ".json", "rdf": ".rdf"}
GENERATOR = "feedspiders"
UNKNOWN_TYPE = "application/octet-stream"

_DOCUMENT_TYPES = {".webp": "image/webp", ".epub": "application/epub+zip", ".torrent": "application/x-bittorrent"}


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
    # The channel's prefixed elements: those of the `channel` key, and those of the podcast that it was read from.
    elements: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    artwork: str = ""
    copyright: str = ""
    atom_id: str = ""

    @classmethod
    def of(cls, site: Site, history: History, is_private: bool = False) -> "Feed":
        about, channel = history.about or About(), site.channel
        address = f"{site.public_url.rstrip('/')}/{site.name}" if site.public_url and not is_private else ""
        link = _link_of(site, about)
        own_image = channel.image.url if channel and channel.image else ""
        elements: dict[str, Sequence[Any]] = dict(about.elements)
        is_podcast = "itunes:image" in elements or any(map(is_episode, history.entries))
        # The picture of an ordinary page is often that of its newest story, so it is artwork only for a podcast.
        artwork = own_image or (about.image if is_podcast else "")
        if is_podcast and artwork and (own_image or "itunes:image" not in elements):
            elements["itunes:image"] = [{"@href": artwork}]
        return cls(
            title=clean_text(site.title or (channel and channel.title) or about.title) or site.name,
            link=link,
            description=clean_text(site.description or (channel and channel.description) or about.description)
            or f"Items from {link}",
            updated=history.updated,
            entries=history.entries,
            language=site.language or (channel and channel.language) or about.language,
            address=web_url(address, address) or "",
            channel=channel,
            namespaces=site.all_namespaces,
            elements=elements | (channel.prefixed if channel else {}),
            artwork=artwork,
            copyright=(channel and channel.copyright) or "".join(about.elements.get("copyright", ())),
            atom_id=about.atom_id,
        )

    def self_link(self, format_name: str) -> str:
        return self.address and self.address + SUFFIXES[format_name]


def _link_of(site: Site, about: About) -> str:
    link = (site.channel and site.channel.link) or about.link or next(iter(site.url), site.public_url or "")
    return without_hidden_arguments(web_url(link, link) or "")


def keep_atom_id(site: Site, before: History, after: History) -> None:
    """Give the Atom feed of `after` an id of its own, or the one that it was already published with."""
    if after.about and "atom" in site.formats:
        earlier = before.about or About()
        # A store that has published Atom without recording an id used that of the page alone.
        of_page = _link_of(site, earlier) if "atom" in before.published else ""
        fresh = uuid5(NAMESPACE_URL, of_page or f"{_link_of(site, after.about)} {site.name}").urn
        after.about.atom_id = earlier.atom_id or fresh


def description_of(entry: Entry) -> str:
    """With what changed in an update, and the date of an upcoming event, which the item's own date cannot show."""
    description = entry.news + entry.description
    if entry.upcoming and entry.upcoming not in entry.title + description:
        return f"<p>{text_to_html(entry.upcoming)}</p>{description}"
    return description


def enclosure_of(entry: Entry) -> tuple[str, int]:
    """The media type and the length, which is 0 when it is unknown."""
    length, media_type = entry.fields.get("enclosure_length", ""), entry.fields.get("enclosure_type", "")
    if not re.fullmatch(r"[a-z]+/[\w.+-]+", media_type):
        extension = splitext(urlsplit(entry.enclosure).path)[1].lower()
        media_type = media_type_of(entry.enclosure) or _types_by_extension().get(extension, UNKNOWN_TYPE)
    return media_type, int(length) if re.fullmatch(r"[0-9]{1,15}", length) else 0


def is_episode(entry: Entry) -> bool:
    return bool(entry.enclosure) and is_media_type(enclosure_of(entry)[0])


@cache
def _types_by_extension() -> dict[str, str]:
    # Python's own table, and not the machine's, so that every machine writes the same feed.
    return MimeTypes().types_map[True] | _DOCUMENT_TYPES


def rfc3339(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
