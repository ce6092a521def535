"""Writing a site's store and feeds. One lock covers reading, merging and both writes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed
from feedspiders.history.joining import join
from feedspiders.history.merge import expire
from feedspiders.history.model import Entry, History
from feedspiders.history.record import GOOD_OUTCOMES, Record
from feedspiders.history.report import SiteDone, apply
from feedspiders.home.definitions import Definitions
from feedspiders.home.files import checksum, delete_file, read_if_present, replace_file
from feedspiders.home.paths import Home
from feedspiders.home.repeats import note_if_repeat
from feedspiders.home.store import open_history, read_history, save_store
from feedspiders.site import Site


@dataclass(frozen=True, slots=True)
class Published:
    record: Record
    new_entries: list[Entry]

    @property
    def new_items(self) -> int:
        return len(self.new_entries)


def publish(home: Home, done: SiteDone, is_wanted: Callable[[str], bool] = lambda name: True) -> Published | None:
    """Merge a visit into the site's history and write what changed, unless the site was removed meanwhile."""
    site = done.site
    with home.locked(site.name):
        if not is_wanted(site.name):
            return None
        before, damage = open_history(home, site.name, done.basis)
        if damage:
            outcome = "partial" if done.outcome in GOOD_OUTCOMES else done.outcome
            done = replace(done, outcome=outcome, message="; ".join(filter(None, (done.message, damage))))
        after, new_entries = apply(before, done)
        on_disk = _checksums_on_disk(home, site, before)
        if done.outcome not in GOOD_OUTCOMES:
            wanted = [name for name in site.all_formats if not on_disk[name]]
        elif _shows_the_same(before, after):
            wanted = [name for name, found in on_disk.items() if not found or found != after.published.get(name)]
        else:
            wanted = list(site.all_formats)
        if (wanted and after.about) or not note_if_repeat(home, site.name, before, after):
            _write(home, site, after, wanted, on_disk)
        return Published(after.record, new_entries)


def publish_merged(
    home: Home, site: Site, definitions: Definitions, now: float, is_wanted: Callable[[str], bool] = lambda name: True
) -> Published | None:
    members = []
    for name in dict.fromkeys(site.merge):
        try:
            member = definitions.site(name)
        except DefinitionError:
            # Its items stay in the merged feed, as they do in its own.
            member = Site(name=name)
        members.append((member, read_history(home, name)))
    done = join(site, read_history(home, site.name), members, now)
    done.members = {member.name: [entry.guid for entry in its.entries] for member, its in members if its.about}
    return publish(home, done, is_wanted)


def clean(home: Home, site: Site, now: float) -> int:
    """Drop the site's expired items now, and give their number."""
    seen = read_history(home, site.name)
    if expire(seen, now, site.retention) is seen:
        return 0
    with home.locked(site.name):
        before, _ = open_history(home, site.name, seen)
        on_disk = _checksums_on_disk(home, site, before)
        after = expire(before, now, site.retention)
        after.record.items = len(after.entries)
        _write(home, site, after, site.all_formats, on_disk)
    return len(before.entries) - len(after.entries)


def rewrite_feeds(home: Home, site: Site) -> None:
    """Write the feeds from the store as it is, as after an edit of the title or a restore."""
    with home.locked(site.name):
        history = read_history(home, site.name)
        # Without a sound store there is nothing to write from, and the next crawl has to tell of that.
        if history.about and history.record.last_attempt:
            if history.record.definition != site.digest:
                # The feeds no longer show the definition that was crawled, even if the edit is undone.
                history.record.definition = ""
            _write(home, site, history, site.all_formats, _checksums_on_disk(home, site, history))


def _shows_the_same(before: History, after: History) -> bool:
    """Whether the feeds that were rendered from one history would come out the same from the other."""
    return (
        before.record.outcome in GOOD_OUTCOMES
        and before.record.definition == after.record.definition
        and (before.updated, before.about, before.entries) == (after.updated, after.about, after.entries)
    )


def _checksums_on_disk(home: Home, site: Site, history: History) -> dict[str, str]:
    checked = {"rss": history.published.get("rss", "")} if history.record.origin else {}
    unchecked = (name for name in site.all_formats if name not in checked)
    return checked | {name: checksum(read_if_present(home.feed_file(site.name, name))) for name in unchecked}


def _write(home: Home, site: Site, history: History, formats: Sequence[str], on_disk: Mapping[str, str]) -> None:
    """The store goes first and names the feeds that follow from it, so a crash in between heals at the next crawl."""
    feed = Feed.of(site, history) if formats and history.about else None
    files = {name: RENDERERS[name](feed) for name in formats if feed}
    dropped = history.published.keys() - set(site.all_formats) if files else set()
    for name in dropped & SUFFIXES.keys():
        delete_file(home.feed_file(site.name, name))
    kept = {name: written for name, written in history.published.items() if name not in dropped}
    history.published = kept | {name: checksum(data) for name, data in files.items()}
    save_store(home.store_file(site.name), history)
    try:
        for name, data in files.items():
            if history.published[name] != on_disk[name]:
                replace_file(home.feed_file(site.name, name), data)
    except StoreError as error:
        history.record.outcome, history.record.message = "failed", str(error)
        save_store(home.store_file(site.name), history)
        raise


def has_feed(home: Home, name: str) -> bool:
    return os.path.exists(home.feed_file(name))
