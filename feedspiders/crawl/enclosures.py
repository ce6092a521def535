"""The length and type of each audio or video file, which podcast apps need. A file is asked about once, by HEAD."""

import logging
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec.structs import replace

from feedspiders.errors import CrawlError, HttpError
from feedspiders.exporters.feed import UNKNOWN_TYPE, enclosure_of, is_episode
from feedspiders.extract.media import is_media_type
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Entry
from feedspiders.sources.item_pages import is_put_off

logger = logging.getLogger(__name__)

# The rest wait for the next crawl, so that a long archive does not take all day.
MAX_PER_CRAWL = 200
_LENGTH, _TYPE = "enclosure_length", "enclosure_type"
# As RSS has it. It also records that the file was asked about.
_UNKNOWN_LENGTH = "0"


async def describe_enclosures(
    listed: list[Entry], stored: Mapping[str, Entry], fetch: Fetcher
) -> tuple[set[str], bool]:
    """Put entries with their files' details in `listed`. Gives the guids of those asked about, and whether any wait."""
    asked, some_wait, silent_hosts = set[str](), False, set[str]()
    for position, entry in enumerate(listed):
        if not entry.enclosure or _LENGTH in entry.fields:
            continue
        before, host = stored.get(entry.guid), urlsplit(entry.enclosure).netloc
        if before and _LENGTH in before.fields and _is_same_file(entry.enclosure, before.enclosure):
            details = {name: before.fields[name] for name in (_LENGTH, _TYPE) if name in before.fields}
            listed[position] = replace(entry, fields=details | entry.fields)
        elif not is_episode(entry) and enclosure_of(entry)[0] != UNKNOWN_TYPE:
            continue
        elif host in silent_hosts or len(asked) >= (MAX_PER_CRAWL if fetch.sample is None else fetch.sample):
            some_wait = True
        elif described := await _ask(entry, fetch, silent_hosts):
            listed[position] = described
            asked.add(entry.guid)
        else:
            some_wait = True
    return asked, some_wait


def _is_same_file(url: str, other: str) -> bool:
    """Many hosts sign a file's address anew for each visitor."""
    return url.partition("?")[0] == other.partition("?")[0]


async def _ask(entry: Entry, fetch: Fetcher, silent_hosts: set[str]) -> Entry | None:
    """None if the host wants to be asked later. An episode plays without its length, so a failure is no problem."""
    try:
        answer = await fetch.head(entry.enclosure)
    except CrawlError as error:
        logger.debug("%s: no length for an enclosure: %s", fetch.site.name, fetch.secrets.hide(str(error)))
        if is_put_off(error) or not isinstance(error, HttpError):
            silent_hosts.add(urlsplit(entry.enclosure).netloc)
        return None if is_put_off(error) else replace(entry, fields=entry.fields | {_LENGTH: _UNKNOWN_LENGTH})
    return _described(entry, answer, is_guess=not fetch.site.enclosure_selector and _TYPE not in entry.fields)


def _described(entry: Entry, answer: Document, is_guess: bool) -> Entry:
    media_type = answer.header("Content-Type").partition(";")[0].strip().lower()
    length = answer.header("Content-Length")
    if media_type == "text/html":
        # A page about the file, such as /wiki/File:Bell.ogg.
        return replace(
            entry, enclosure="" if is_guess else entry.enclosure, fields=entry.fields | {_LENGTH: _UNKNOWN_LENGTH}
        )
    is_of_file = length.isdecimal() and answer.header("Content-Encoding") in ("", "identity")
    details = {_LENGTH: length if is_of_file else _UNKNOWN_LENGTH}
    # Servers call any file "application/octet-stream", and then its name says more.
    if is_media_type(media_type) or (media_type and not is_episode(entry)):
        details[_TYPE] = media_type
    return replace(entry, fields=details | entry.fields)
