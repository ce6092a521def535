"""Writing a site's store and feeds. One lock covers reading, merging and both writes."""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed
from feedspiders.history.joining import join
from feedspiders.history.merge import expire
from feedspiders.history.model import History
from feedspiders.history.record import Record
from feedspiders.history.report import GOOD_OUTCOMES, SiteDone, apply
from feedspiders.home.definitions import Definitions
from feedspiders.home.files import delete_file, read_if_present, replace_file
from feedspiders.home.paths import Home
from feedspiders.home.store import open_history, read_history, save_store
from feedspiders.site import Site


@dataclass(frozen=True, slots=True)
class Published:
    record: Record
    new_items: int


def publish(home: Home, done: SiteDone, is_wanted: Callable[[str], bool] = lambda name: True) -> Published | None:
    """Merge a visit into the site's history and write what changed, unless the site was removed meanwhile."""
    site = done.site
    with home.locked(site.name):
        if not is_wanted(site.name):
            return None
        before, damage = open_history(home, site.name)
        if damage:
            outcome = "partial" if done.outcome in GOOD_OUTCOMES else done.outcome
            done = replace(done, outcome=outcome, message="; ".join(filter(None, (done.message, damage))))
        after, new_items = apply(before, done)
        changed = after.entries is not before.entries
        _write(home, site, after, changed, only_missing=done.outcome not in GOOD_OUTCOMES)
        return Published(after.record, new_items)


def publish_merged(home: Home, site: Site, definitions: Definitions, now: float) -> Published | None:
    members = []
    for name in dict.fromkeys(site.merge):
        try:
            member = definitions.site(name)
        except DefinitionError:
            # Its items stay in the merged feed, as they do in its own.
            member = Site(name=name)
        members.append((member, read_history(home, name)))
    return publish(home, join(site, read_history(home, site.name), members, now))


def clean(home: Home, site: Site, now: float) -> int:
    """Drop the site's expired items now, and give their number."""
    seen = read_history(home, site.name)
    if expire(seen, now, site.retention) is seen:
        return 0
    with home.locked(site.name):
        before, _ = open_history(home, site.name)
        after = expire(before, now, site.retention)
        after.record.items = len(after.entries)
        _write(home, site, after, changed=True)
    return len(before.entries) - len(after.entries)


def _write(home: Home, site: Site, history: History, changed: bool, only_missing: bool = False) -> None:
    """The store goes first and names the feeds that follow from it, so a crash in between heals at the next crawl."""
    formats = site.all_formats if history.about else ()
    on_disk = {name: _checksum(read_if_present(home.feed_file(site.name, name))) for name in formats}
    if only_missing:
        wanted = [name for name in formats if not on_disk[name]]
    else:
        wanted = [
            name for name in formats if changed or not on_disk[name] or on_disk[name] != history.published.get(name)
        ]
    feed = Feed.of(site, history) if wanted else None
    files = {name: RENDERERS[name](feed) for name in wanted if feed}
    dropped = history.published.keys() - set(formats) if not only_missing else set()
    for name in dropped & SUFFIXES.keys():
        delete_file(home.feed_file(site.name, name))
    kept = {name: checksum for name, checksum in history.published.items() if name not in dropped}
    history.published = kept | {name: _checksum(data) for name, data in files.items()}
    save_store(home.store_file(site.name), history)
    try:
        for name, data in files.items():
            if history.published[name] != on_disk[name]:
                replace_file(home.feed_file(site.name, name), data)
    except StoreError as error:
        history.record.outcome, history.record.message = "failed", str(error)
        save_store(home.store_file(site.name), history)
        raise


def _checksum(data: bytes | None) -> str:
    return "" if data is None else f"{len(data)}-{zlib.crc32(data):08x}"


def has_feed(home: Home, name: str) -> bool:
    return os.path.exists(home.feed_file(name))
