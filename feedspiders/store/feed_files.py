"""Writing a history's store, and the feeds that follow from it. The caller holds the site's lock."""

from collections.abc import Sequence

from msgspec.structs import replace

from feedspiders.errors import StoreError
from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed
from feedspiders.files import checksum, delete_file, read_if_present, replace_file
from feedspiders.history.model import History
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.history.state import State
from feedspiders.site import Site
from feedspiders.store.histories import save_store
from feedspiders.store.paths import Home
from feedspiders.store.privacy import OWNER_ONLY, prepare_folder, with_usable_links


class FeedFiles:
    """A site's files, from the history as it was stored."""

    def __init__(self, home: Home, site: Site, stored: History) -> None:
        self._home, self._site, self._stored = home, site, stored
        # Reading a history has checked its RSS feed already.
        checked = {"rss": stored.published.get("rss", "")} if stored.record.origin else {}
        self._on_disk = checked | {name: checksum(self._read(name)) for name in site.all_formats if name not in checked}
        # A crawl that goes badly records an edit of the definition without rendering it.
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

    def write(self, history: History, formats: Sequence[str]) -> None:
        """The store goes first and names the feeds, so a crash in between heals at the next crawl."""
        home, site = self._home, self._site
        is_private = prepare_folder(home, site)
        files = self._rendered(history, formats, is_private) if formats and history.about else {}
        dropped = history.published.keys() - set(site.all_formats) if files else set()
        for name in dropped & SUFFIXES.keys():
            delete_file(home.feed_path(site.name, name, is_private))
        kept = {name: written for name, written in history.published.items() if name not in dropped}
        history.published = kept | {name: checksum(data) for name, data in files.items()}
        if files and history.record.definition != site.digest:
            # The feeds no longer show the definition that was crawled, even if the edit is undone.
            history.record.definition = ""
        save_store(home.store_file(site.name), history)
        try:
            for name, data in files.items():
                if history.published[name] != self._on_disk[name]:
                    replace_file(home.feed_path(site.name, name, is_private), data, OWNER_ONLY if is_private else None)
        except StoreError as error:
            history.record.outcome, history.record.message = State.FAILED, str(error)
            save_store(home.store_file(site.name), history)
            raise

    def _rendered(self, history: History, formats: Sequence[str], is_private: bool) -> dict[str, bytes]:
        shown = replace(history, entries=with_usable_links(self._home, self._site, history.entries))
        feed = Feed.of(self._site, shown, is_private)
        return {name: RENDERERS[name](feed) for name in formats}

    def _read(self, format_name: str) -> bytes | None:
        return read_if_present(self._home.feed_file(self._site.name, format_name))
