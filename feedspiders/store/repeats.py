"""Crawls that change nothing but the time, which most do. They leave the store alone, and go into a small file.

That file is overwritten in place and never synced. If it is lost or torn, the store's own, earlier time holds.
"""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from feedspiders.errors import StoreError
from feedspiders.files import open_or_create, read_if_present
from feedspiders.history.model import History
from feedspiders.history.record import Record, Repeats, after_repeats
from feedspiders.store.paths import Home

# The file is padded to one length, so that it never needs truncating.
_FILE_LENGTH = 96
_decode = msgspec.json.Decoder(Repeats).decode


def with_repeats(home: Home, name: str, stored: Record) -> tuple[Record, Repeats]:
    """A stored record, brought up to date."""
    with suppress(StoreError, ValueError):
        if (data := read_if_present(home.repeats_file(name))) and (
            repeats := _decode(data)
        ).after == stored.last_attempt:
            return after_repeats(stored, repeats.at, repeats.outcome, repeats.count), repeats
    return stored, Repeats(stored.last_attempt)


def note_if_repeat(home: Home, name: str, before: History, after: History) -> bool:
    """False if the store has to be written. The caller holds the site's lock."""
    origin, at, outcome = before.record.origin, after.record.last_attempt, after.record.outcome
    if not (origin and at and outcome) or (origin.repeats.count and origin.repeats.outcome != outcome):
        return False
    if origin.repeats.after is None or after != replace(before, record=after_repeats(before.record, at, outcome)):
        return False
    repeats = Repeats(origin.repeats.after, origin.repeats.count + 1, at, outcome)
    try:
        with open(open_or_create(home.repeats_file(name)), "wb", buffering=0) as file:
            return file.write(msgspec.json.encode(repeats).ljust(_FILE_LENGTH)) == _FILE_LENGTH
    except OSError:
        return False
