"""A site's store: state/NAME.json."""

import logging
import os
import time
from typing import Any, TypeVar

import msgspec

from feedspiders.errors import StoreError
from feedspiders.extract.text import digest
from feedspiders.history.model import STORE_VERSION, History
from feedspiders.history.record import Record
from feedspiders.home.files import delete_file, read_if_present, replace_file
from feedspiders.home.paths import Home
from feedspiders.home.recovery import history_from_feed

logger = logging.getLogger(__name__)

T = TypeVar("T")

_THIS_VERSION = b'{"version":%d,' % STORE_VERSION


class DamagedStore(StoreError):
    pass


class _Versioned(msgspec.Struct):
    version: int


class _Summary(_Versioned):
    record: Record = msgspec.field(default_factory=Record)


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


def save_store(path: str, content: Any) -> None:
    replace_file(path, msgspec.json.encode(content))


def set_aside(path: str, data: bytes) -> str:
    """Keep a copy of a damaged file. The file itself stays until its replacement is whole."""
    copy = f"{path}.damaged-{digest(data)[:8]}"
    replace_file(copy, data)
    return copy


def read_record(home: Home, name: str) -> Record:
    """How the site's crawls went. This never changes a file, and reports an unusable store as a failure."""
    path = home.store_file(name)
    try:
        data = read_if_present(path)
        return Record() if data is None else decode_store(data, _Summary, path).record
    except DamagedStore as error:
        return Record(outcome="failed", message=f"{error}; the next crawl rebuilds it from the feed")
    except StoreError as error:
        return Record(outcome="failed", message=str(error))


def read_history(home: Home, name: str) -> History:
    """The site's history. This never changes a file: for a damaged store it gives what the published feed holds."""
    path = home.store_file(name)
    data = read_if_present(path)
    try:
        return _without_store(home, name) if data is None else decode_store(data, History, path)
    except DamagedStore:
        return _recovered(home, name)


def open_history(home: Home, name: str) -> tuple[History, str]:
    """For a writer that holds the site's lock: the history, and a report if its store was damaged."""
    path = home.store_file(name)
    data = read_if_present(path)
    if data is None:
        history = _without_store(home, name)
        delete_file(home.reset_mark(name))
        return history, ""
    try:
        return decode_store(data, History, path), ""
    except DamagedStore as error:
        report = f"{error}; it was kept as {set_aside(path, data)}, and the history was rebuilt from the feed"
        logger.warning("%s: %s", name, report)
        return _recovered(home, name), report


def _without_store(home: Home, name: str) -> History:
    """A store that was lost is rebuilt like a damaged one, unless it was reset on purpose."""
    return History.new() if os.path.exists(home.reset_mark(name)) else _recovered(home, name)


def _recovered(home: Home, name: str) -> History:
    return history_from_feed(rss, time.time()) if (rss := read_if_present(home.feed_file(name))) else History.new()
