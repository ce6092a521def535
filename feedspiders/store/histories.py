"""A site's store, state/NAME.json, and its repeats, state/repeats/NAME.

A repeat is a crawl that changes only the time and the page's bytes, as most do. It leaves the store alone and is noted
in the small file, which is overwritten in place and never synced. If that file is lost or torn, the store's earlier
crawl holds.
"""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from feedspiders.errors import StoreError
from feedspiders.files import checksum, delete_file, open_or_create, read_if_present, replace_file, version_of
from feedspiders.history.model import STORE_VERSION, About, History
from feedspiders.history.notes import Notes
from feedspiders.history.record import Record, Repeats, Setback, SourceFiles, after_repeats
from feedspiders.history.state import State
from feedspiders.markup.text import digest
from feedspiders.store.migration import migrated, migrated_record
from feedspiders.store.paths import Home
from feedspiders.store.recovery import caught_up, history_from_feed

logger = logging.getLogger(__name__)

T = TypeVar("T")

_THIS_VERSION = b'{"version":%d,' % STORE_VERSION

# The file of repeats is padded to one length, so that it never needs truncating. It fits into one disk sector.
_REPEATS_LENGTH = 512
# The fields of a Snapshot that differ between two pages with the same items.
_OF_THE_BYTES = ("digest", "visible_digest", "listing_digest", "etag", "last_modified", "url", "fetched")
_decode_repeats = msgspec.json.Decoder(Repeats).decode


class DamagedStore(StoreError):
    pass


class _Versioned(msgspec.Struct):
    version: int


class Summary(msgspec.Struct):
    """A store without its items."""

    record: Record = msgspec.field(default_factory=Record)
    about: About | None = None


def decode_store(data: bytes, shape: type[T], path: str) -> T:
    """Raises DamagedStore, or StoreError for a file from a newer release."""
    try:
        if not data.startswith(_THIS_VERSION):
            version = msgspec.json.decode(data, type=_Versioned).version
            if version > STORE_VERSION:
                raise StoreError(
                    f"{path} has format {version}, from a newer release, and is left alone; upgrade feedspiders"
                )
        return msgspec.json.decode(data, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedStore(f"{path} is damaged ({error})") from None


def encode_store(content: Any) -> bytes:
    if isinstance(content, History):
        content.record.origin = None
    return msgspec.json.encode(content)


def save_store(path: str, content: Any) -> None:
    replace_file(path, encode_store(content))


def set_aside(path: str, data: bytes) -> str:
    """Keep a copy of a damaged file. The file itself stays until its replacement is whole."""
    copy = f"{path}.damaged-{digest(data)[:8]}"
    replace_file(copy, data)
    return copy


def read_summary(home: Home, name: str) -> Summary:
    """This never changes a file, and reports an unusable store as a failure."""
    path = home.store_file(name)
    try:
        data = read_if_present(path)
        summary = Summary() if data is None else decode_store(data, Summary, path)
    except DamagedStore as error:
        return Summary(Record(outcome=State.FAILED, message=f"{error}; the next crawl rebuilds it from the feed"))
    except StoreError as error:
        return Summary(Record(outcome=State.FAILED, message=str(error)))
    summary.record, _ = _with_repeats(home, name, migrated_record(summary.record))
    return summary


def read_record(home: Home, name: str) -> Record:
    return read_summary(home, name).record


def read_history(home: Home, name: str) -> History:
    """The site's history. This never changes a file: for a damaged store it gives what the published feed holds."""
    try:
        return _stored(home, name) or _without_store(home, name)
    except DamagedStore:
        return _recovered(home, name)


def is_current(home: Home, name: str, seen: History) -> bool:
    """Whether the store is still the one that `read_history` gave `seen` from."""
    return seen.record.origin is not None and seen.record.origin.store_version == version_of(home.store_file(name))


def open_history(home: Home, name: str, seen: History | None = None) -> tuple[History, str]:
    """For a writer that holds the site's lock: the history, and a report if its store was damaged.

    `seen` is what `read_history` gave earlier. It is given back if the store has not changed since.
    """
    if seen and is_current(home, name, seen):
        return seen, ""
    path = home.store_file(name)
    try:
        history = _stored(home, name)
    except DamagedStore as error:
        copy = set_aside(path, read_if_present(path) or b"")
        report = f"{error}; it was kept as {copy}, and the history was rebuilt from the feed"
        logger.warning("%s: %s", name, report)
        return _recovered(home, name), report
    if history is None:
        history = _without_store(home, name)
        delete_file(home.reset_mark(name))
    return history, ""


def amend_record(home: Home, name: str, change: Callable[[Record], Record]) -> Record:
    """Change a record between crawls. A damaged store raises, since it is for a crawl to rebuild and report it."""
    with home.locked(name):
        history = _stored(home, name) or _without_store(home, name)
        record = change(history.record)
        if record != history.record:
            save_store(home.store_file(name), replace(history, record=record))
            delete_file(home.reset_mark(name))
        return record


def record_setback(home: Home, name: str, setback: Setback) -> None:
    """If the store cannot be written, as on a full disk, the time is still noted for `last_unstored`."""
    try:
        amend_record(home, name, lambda record: replace(record, setback=setback))
    except StoreError:
        home.set_mark(f"unstored-{name}", time.time())
        raise


def last_unstored(home: Home, name: str) -> float:
    return home.marked_at(f"unstored-{name}")


def _stored(home: Home, name: str) -> History | None:
    """None without a store. Its record has an `origin` only if the RSS feed on disk was written from this store."""
    path = home.store_file(name)
    version, data = version_of(path), read_if_present(path)
    if data is None:
        return None
    history = migrated(decode_store(data, History, path), data)
    history.record, repeats = _with_repeats(home, name, history.record)
    history.notes = _with_latest_page(history.notes, repeats)
    rss, expected = read_if_present(home.feed_file(name)), history.published.get("rss", "")
    if version and checksum(rss) == expected:
        history.record.origin = SourceFiles(version, repeats)
    elif rss and expected:
        return caught_up(history, history_from_feed(rss, time.time()))
    return history


def _without_store(home: Home, name: str) -> History:
    """A store that was lost is rebuilt like a damaged one, unless it was reset on purpose."""
    return History.new() if os.path.exists(home.reset_mark(name)) else _recovered(home, name)


def _recovered(home: Home, name: str) -> History:
    return history_from_feed(rss, time.time()) if (rss := read_if_present(home.feed_file(name))) else History.new()


# Repeats.


def _with_repeats(home: Home, name: str, stored: Record) -> tuple[Record, Repeats]:
    """A stored record, brought up to date."""
    with suppress(StoreError, ValueError):
        if (data := read_if_present(home.repeats_file(name))) and (
            repeats := _decode_repeats(data)
        ).after == stored.last_attempt:
            return after_repeats(stored, repeats.at, repeats.outcome, repeats.count), repeats
    return stored, Repeats(stored.last_attempt)


def _with_latest_page(notes: Notes, repeats: Repeats) -> Notes:
    if not notes.snapshot or len(repeats.page) != len(_OF_THE_BYTES):
        return notes
    return replace(notes, snapshot=replace(notes.snapshot, **dict(zip(_OF_THE_BYTES, repeats.page, strict=True))))


def note_if_repeat(home: Home, name: str, before: History, after: History) -> bool:
    """Note a crawl that is only a repeat. False if the store has to be written. The caller holds the site's lock."""
    origin, at, outcome = before.record.origin, after.record.last_attempt, after.record.outcome
    if not (origin and at and outcome) or (origin.repeats.count and origin.repeats.outcome != outcome):
        return False
    snapshot = after.notes.snapshot
    page = tuple(getattr(snapshot, name) for name in _OF_THE_BYTES) if snapshot else ()
    repeats = Repeats(origin.repeats.after, origin.repeats.count + 1, at, outcome, page)
    noted = replace(
        before, record=after_repeats(before.record, at, outcome), notes=_with_latest_page(before.notes, repeats)
    )
    data = msgspec.json.encode(repeats).ljust(_REPEATS_LENGTH)
    if repeats.after is None or after != noted or len(data) > _REPEATS_LENGTH:
        return False
    try:
        with open(open_or_create(home.repeats_file(name)), "wb", buffering=0) as file:
            return file.write(data) == _REPEATS_LENGTH
    except OSError:
        return False
