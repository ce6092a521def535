"""Most crawls change only the time and the page's bytes. They leave the store alone, and go into a small file.

That file is overwritten in place and never synced. If it is lost or torn, the store's earlier crawl holds.
"""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from feedspiders.errors import StoreError
from feedspiders.files import open_or_create, read_if_present
from feedspiders.history.model import History
from feedspiders.history.notes import Notes
from feedspiders.history.record import Record, Repeats, after_repeats
from feedspiders.store.paths import Home

# The file is padded to one length, so that it never needs truncating. A disk writes so much at once.
_FILE_LENGTH = 512
# The fields of a Snapshot that differ between two pages with the same items.
_OF_THE_BYTES = ("digest", "visible_digest", "listing_digest", "etag", "last_modified", "url", "fetched")
_decode = msgspec.json.Decoder(Repeats).decode


def with_repeats(home: Home, name: str, stored: Record) -> tuple[Record, Repeats]:
    """A stored record, brought up to date."""
    with suppress(StoreError, ValueError):
        if (data := read_if_present(home.repeats_file(name))) and (
            repeats := _decode(data)
        ).after == stored.last_attempt:
            return after_repeats(stored, repeats.at, repeats.outcome, repeats.count), repeats
    return stored, Repeats(stored.last_attempt)


def with_latest_page(notes: Notes, repeats: Repeats) -> Notes:
    if not notes.snapshot or len(repeats.page) != len(_OF_THE_BYTES):
        return notes
    return replace(notes, snapshot=replace(notes.snapshot, **dict(zip(_OF_THE_BYTES, repeats.page, strict=True))))


def note_if_repeat(home: Home, name: str, before: History, after: History) -> bool:
    """False if the store has to be written. The caller holds the site's lock."""
    origin, at, outcome = before.record.origin, after.record.last_attempt, after.record.outcome
    if not (origin and at and outcome) or (origin.repeats.count and origin.repeats.outcome != outcome):
        return False
    snapshot = after.notes.snapshot
    page = tuple(getattr(snapshot, name) for name in _OF_THE_BYTES) if snapshot else ()
    repeats = Repeats(origin.repeats.after, origin.repeats.count + 1, at, outcome, page)
    noted = replace(
        before, record=after_repeats(before.record, at, outcome), notes=with_latest_page(before.notes, repeats)
    )
    data = msgspec.json.encode(repeats).ljust(_FILE_LENGTH)
    if repeats.after is None or after != noted or len(data) > _FILE_LENGTH:
        return False
    try:
        with open(open_or_create(home.repeats_file(name)), "wb", buffering=0) as file:
            return file.write(data) == _FILE_LENGTH
    except OSError:
        return False
