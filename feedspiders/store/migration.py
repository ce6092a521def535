"""What the stores of earlier releases need. Each is brought up to date as it is read, and saved by its next crawl.

Only the page can tell how an earlier release would have read it. So `watch/text.py` and `watch/fields.py` make those
allowances themselves, when a watched page is first compared after an upgrade.
"""

import re
from contextlib import suppress
from urllib.parse import quote, unquote

import msgspec

from feedspiders.errors import StoreError
from feedspiders.files import read_if_present
from feedspiders.history.model import History
from feedspiders.history.record import Record
from feedspiders.markup.links import LEGACY_ENCODINGS
from feedspiders.site import NAME, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.secrets import hidden_arguments, hide_arguments
from feedspiders.site.values import as_list
from feedspiders.store.paths import Home

_ADDRESS_IN_JSON = re.compile(r'https?://[^\s"\\]+\?[^\s"\\]*[^\s"\\;,.]')
_ESCAPED_NOT_ASCII = re.compile(r"%[89A-Fa-f]")
_ONCE_STRIPPED = re.compile(r"((mtm|pk|hsa|vero)_\w+|[a-z]{1,3}clid)(=.*)?", re.IGNORECASE)


class _FirstNotes(msgspec.Struct):
    sitemaps: dict[str, msgspec.Raw] = {}


class _FirstStore(msgspec.Struct):
    notes: _FirstNotes = msgspec.field(default_factory=_FirstNotes)


def migrated(history: History, stored: bytes) -> History:
    """`history` is what was decoded from `stored`."""
    if not (history.notes.release or history.notes.source_memories):
        # Release 1.0 recorded no release, and had another name for what its sources remember.
        history.notes.source_memories = msgspec.json.decode(stored, type=_FirstStore).notes.sitemaps
    history.record = migrated_record(history.record)
    return _without_keys_of_addresses(history)


def migrated_record(record: Record) -> Record:
    """Up to release 1.1, a message was plain text, which quoted an address with its keys."""
    messages = (record.message, record.setback and record.setback.cause, *(one.message for one in record.last_crawls))
    if not any(isinstance(message, str) and "?" in message for message in messages):
        return record
    return msgspec.json.decode(_with_keys_hidden(msgspec.json.encode(record)), type=Record)


def _without_keys_of_addresses(history: History) -> History:
    """Up to release 1.1, a key in a site's address stood in its notes, its links and some of its guids."""
    # A merged feed has no choices. It links to its first member's page, and names each item's source.
    sources = dict.fromkeys(entry.source[1] for entry in history.entries if entry.source)
    addresses = history.notes.choices or [history.about.link if history.about else "", *sources]
    if not (hidden := hidden_arguments(addresses)):
        return history
    stored = msgspec.json.encode(history)
    for written in sorted(hidden, key=len, reverse=True):
        stored = stored.replace(written.encode(), hidden[written].encode())
    return msgspec.json.decode(stored, type=History)


def former_spellings(link: str) -> set[str]:
    """What earlier releases stored for a link. Only the page has what they left out, so identity asks for these.

    Up to release 1.1, every argument that looked like tracking was stripped. Release 1.0 put each query in UTF-8.
    """
    rest, hash_mark, fragment = link.partition("#")
    path, _, query = rest.partition("?")
    kept = [pair for pair in query.split("&") if not _ONCE_STRIPPED.fullmatch(pair)]
    queries = {"&".join(kept)}
    for encoding in LEGACY_ENCODINGS if _ESCAPED_NOT_ASCII.search(query) else ():
        with suppress(UnicodeDecodeError):
            queries.add("&".join(quote(unquote(pair, encoding, "strict"), safe="=+") for pair in kept))
    return {f"{path}{'?' if other else ''}{other}{hash_mark}{fragment}" for other in queries - {query}}


def health_without_keys(stored: bytes) -> bytes:
    """The health feed's entries of up to release 1.1 quote addresses too. Later ones record their `subjects`."""
    return stored if b'"subjects":' in stored else _with_keys_hidden(stored)


def feeds_showing_keys(home: Home, definitions: Definitions) -> list[str]:
    """The published feeds that hold a secret argument, as up to release 1.1. A paused site's would stay so."""
    urls = {name: as_list(with_canonical_keys(one).get("url")) for name, one in definitions.written.items()}
    keys = {name: found for name, own in urls.items() if (found := hidden_arguments(map(str, own)))}
    secret = [argument.encode(errors="replace") for found in keys.values() for argument in found]

    def shows_one(name: str) -> bool:
        with suppress(StoreError):
            feed = read_if_present(home.feed_path(name, "rss", is_private=False)) or b""
            return any(argument in feed for argument in secret)
        return False

    return list(filter(shows_one, filter(NAME.fullmatch, (*keys, *definitions.merged_names)))) if keys else []


def _with_keys_hidden(stored: bytes) -> bytes:
    def hide(found: re.Match[str]) -> str:
        address = found[0].replace("&amp;", "&")
        hidden = hide_arguments(address)
        return found[0] if hidden == address else hidden

    return _ADDRESS_IN_JSON.sub(hide, stored.decode(errors="surrogateescape")).encode(errors="surrogateescape")
