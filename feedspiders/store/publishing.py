"""Publishing a site. One lock covers reading, merging and both writes."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed, keep_atom_id
from feedspiders.files import NewFile, checksum, delete_file, names_in, read_if_present, replace_in_stages
from feedspiders.history.after_visit import SiteDone, apply
from feedspiders.history.merge import expire
from feedspiders.history.merged_feed import join_members
from feedspiders.history.model import Entry, History
from feedspiders.history.record import GOOD_OUTCOMES, Record
from feedspiders.history.state import State
from feedspiders.problems import joined
from feedspiders.site import NAME, Site
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import encode_store, is_current, note_if_repeat, open_history, read_history, save_store
from feedspiders.store.paths import Home, Locked
from feedspiders.store.privacy import (
    OWNER_ONLY,
    mark_as_secret,
    move_feeds,
    must_be_private,
    prepare_folder,
    unplayable_files,
    why_private,
    with_usable_links,
)
from feedspiders.store.recovery import history_from_feed
from feedspiders.threads import Stages, at_once


@dataclass(frozen=True, slots=True)
class Published:
    record: Record
    new_entries: list[Entry]

    @property
    def new_items(self) -> int:
        return len(self.new_entries)


def publish(home: Home, done: SiteDone, is_wanted: Callable[[str], bool] = lambda name: True) -> Published | None:
    return at_once(publish_in_stages(home, done, is_wanted))


def publish_in_stages(home: Home, done: SiteDone, is_wanted: Callable[[str], bool]) -> Stages[Published | None]:
    """Merge a visit into the site's history and write what changed, unless the site was removed meanwhile."""
    site = done.site
    with home.locked(site.name):
        if not is_wanted(site.name):
            return None
        before, damage = open_history(home, site.name, done.basis)
        if trouble := joined(
            damage, unplayable_files(home, site, before.entries if done.listed is None else done.listed)
        ):
            outcome = State.PARTIAL if done.outcome in GOOD_OUTCOMES else done.outcome
            done = replace(done, outcome=outcome, message=joined(done.message, trouble))
        after, new_entries = apply(before, done)
        keep_atom_id(site, before, after)
        files = _FeedFiles(home, site, before)
        if (outdated := files.outdated_by(after)) or not note_if_repeat(home, site.name, before, after):
            yield from files.write_in_stages(after, outdated)
        return Published(after.record, new_entries)


def publish_repeat(home: Home, done: SiteDone, is_wanted: Callable[[str], bool]) -> Published | None:
    """Publish a visit that changes nothing but the time, with no wait for a lock or a sync. None for any other."""
    site, before = done.site, done.basis
    if done.outcome != State.UNCHANGED or not is_wanted(site.name):
        return None
    with suppress(Locked), home.locked(site.name, wait=0):
        if before.record.outcome != State.PARTIAL and is_current(home, site.name, before):
            after, _ = apply(before, done)
            keep_atom_id(site, before, after)
            if not _FeedFiles(home, site, before).outdated_by(after) and note_if_repeat(home, site.name, before, after):
                return Published(after.record, [])
    return None


def publish_merged(
    home: Home, site: Site, definitions: Definitions, now: float, is_wanted: Callable[[str], bool] = lambda name: True
) -> Published | None:
    members = member_histories(home, site, definitions)
    holds_secrets = site.private is None and any(why_private(home, definitions, name) for name in site.merge)
    if holds_secrets:
        mark_as_secret(home, site.name)
    done = join_members(site, read_history(home, site.name), members, now)
    done.members = {member.name: [entry.guid for entry in its.entries] for member, its in members if its.about}
    published = publish(home, done, is_wanted)
    if not holds_secrets and definitions.is_current and os.path.exists(home.secret_mark(site.name)):
        # The items of a private member that has left are out of the feed only now.
        with home.locked(site.name):
            delete_file(home.secret_mark(site.name))
            move_feeds(home, site.name, to_private=must_be_private(home, site))
    return published


def member_histories(home: Home, site: Site, definitions: Definitions) -> list[tuple[Site, History]]:
    members = []
    for name in dict.fromkeys(site.merge):
        try:
            member = definitions.site(name)
        except DefinitionError:
            # Its items stay in the merged feed, as they do in its own.
            member = Site(name=name)
        members.append((member, _as_published(home, name) if NAME.fullmatch(name) else History.new()))
    return members


def _as_published(home: Home, name: str) -> History:
    """A site that was reset has no history, but its feed stays until its next good crawl."""
    history = read_history(home, name)
    rss = None if history.about else read_if_present(home.feed_file(name))
    return history_from_feed(rss, time.time()) if rss else history


def clean(home: Home, site: Site, now: float) -> int:
    """Drop the site's expired items now, and give their number."""
    seen = read_history(home, site.name)
    if expire(seen, now, site.retention) is seen:
        return 0
    with home.locked(site.name):
        before, _ = open_history(home, site.name, seen)
        after = expire(before, now, site.retention)
        after.record.items = len(after.entries)
        at_once(_FeedFiles(home, site, before).write_in_stages(after, site.all_formats))
    return len(before.entries) - len(after.entries)


def rewrite_feeds(home: Home, site: Site) -> None:
    """Write the feeds from the store as it is, as after an edit of the title or a restore."""
    with home.locked(site.name):
        history = read_history(home, site.name)
        # Without a sound store there is nothing to write from, and the next crawl has to tell of that.
        if history.about and history.record.last_attempt:
            keep_atom_id(site, history, history)
            at_once(_FeedFiles(home, site, history).write_in_stages(history, site.all_formats))


def restore_feeds(home: Home, definitions: Definitions) -> None:
    """Write the feeds that are missing, as after a restore of state/ alone."""
    present = {*names_in(home.output), *names_in(home.private)}
    for name in home.stored_names():
        if name + SUFFIXES["rss"] not in present and name in definitions.written:
            # The site's next crawl meets the same trouble, and reports it.
            with suppress(DefinitionError, StoreError):
                rewrite_feeds(home, definitions.site(name))


def has_feed(home: Home, name: str) -> bool:
    return os.path.exists(home.feed_file(name))


class _FeedFiles:
    """Writes a history's store and the feeds that follow from it. The caller holds the site's lock."""

    def __init__(self, home: Home, site: Site, stored: History) -> None:
        self._home, self._site, self._stored = home, site, stored
        # Reading a history has checked its RSS feed already.
        checked = {"rss": stored.published.get("rss", "")} if stored.record.origin else {}
        self._on_disk = checked | {name: checksum(self._read(name)) for name in site.all_formats if name not in checked}
        # A bad crawl records the new definition without writing the feeds, which then still show the old one.
        self._show_this_definition = stored.record.definition == site.digest and stored.record.outcome in GOOD_OUTCOMES

    def outdated_by(self, history: History) -> list[str]:
        """The formats to write after a crawl. After a bad one, those are only the missing ones."""
        stored, on_disk = self._stored, self._on_disk
        if history.about is None:
            return []
        if history.record.outcome not in GOOD_OUTCOMES:
            return [name for name, found in on_disk.items() if not found]
        is_alike = (stored.updated, stored.about, stored.entries) == (history.updated, history.about, history.entries)
        if not (is_alike and self._show_this_definition):
            return list(on_disk)
        return [name for name, found in on_disk.items() if not found or found != stored.published.get(name)]

    def write_in_stages(self, history: History, formats: Sequence[str]) -> Stages[None]:
        """The store goes first and holds the feeds' checksums, so the next crawl notices a crash in between."""
        home, site = self._home, self._site
        is_private = prepare_folder(home, site)
        files = self._rendered(history, formats, is_private) if formats and history.about else {}
        dropped = history.published.keys() - set(site.all_formats) if files else set()
        for name in dropped & SUFFIXES.keys():
            delete_file(home.feed_path(site.name, name, is_private))
        kept = {name: written for name, written in history.published.items() if name not in dropped}
        history.published = kept | {name: checksum(data) for name, data in files.items()}
        if files and history.record.definition != site.digest:
            # The feeds now show an edit that was never crawled. If it is undone, they must be written again.
            history.record.definition = ""
        changed = [NewFile(home.store_file(site.name), encode_store(history))] + [
            NewFile(home.feed_path(site.name, name, is_private), data, OWNER_ONLY if is_private else None)
            for name, data in files.items()
            if history.published[name] != self._on_disk[name]
        ]
        # The other sites of the turn are rendered too before any of them waits for the disk.
        yield
        try:
            yield from replace_in_stages(changed)
        except StoreError as error:
            # The store alone may still be written. It then keeps the new items, and tells of the trouble.
            history.record.outcome, history.record.message = State.FAILED, str(error)
            save_store(home.store_file(site.name), history)
            raise

    def _rendered(self, history: History, formats: Sequence[str], is_private: bool) -> dict[str, bytes]:
        shown = structs.replace(history, entries=with_usable_links(self._home, self._site, history.entries))
        feed = Feed.of(self._site, shown, is_private)
        return {name: RENDERERS[name](feed) for name in formats}

    def _read(self, format_name: str) -> bytes | None:
        return read_if_present(self._home.feed_file(self._site.name, format_name))
