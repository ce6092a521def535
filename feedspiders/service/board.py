"""How every site stands, kept in memory. Only files that changed are read again."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from boltons.fileutils import atomic_save
from msgspec import Struct, field

from feedspiders.errors import DefinitionError, StoreError, UsageError
from feedspiders.history.about import About
from feedspiders.history.record import Record
from feedspiders.home import Home
from feedspiders.home.definitions import Definitions, decode
from feedspiders.home.editing import SitesEditor, editing_sites
from feedspiders.home.files import Stamp, read_if_present, read_input, stamp_of
from feedspiders.home.status import SiteStatus
from feedspiders.home.store import decode_store, read_record
from feedspiders.site.limits import Limits

logger = logging.getLogger(__name__)

# Replacing a store changes its folder's time. That misses a store that is edited in place, or on a network disk.
_FULL_SCAN_EVERY = 60
# File times are coarse, so a folder that changed a moment ago may have changed again since.
_SETTLING = 0.1


@dataclass(frozen=True, slots=True)
class Standing(SiteStatus):
    title: str = ""
    is_private: bool = False


class _Stored(Struct):
    record: Record = field(default_factory=Record)
    about: About | None = None


def last_good_file(home: Home) -> Path:
    """A copy of sites.json as it was when it could last be read."""
    return home.state / "service" / "last-good-sites.json"


class Board:
    """Any thread may read `sites`, which is replaced and never changed."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.definitions = Definitions({}, home.sites_file)
        # Why sites.json cannot be read. `definitions` are then the last good ones.
        self.error = ""
        self.sites: dict[str, Standing] = {}
        self.public_hosts: set[str | None] = set()
        self._limits = Limits.load()
        self._lock = threading.Lock()
        self._sites_path = str(home.sites_file)
        self._sites_stamp: Stamp | None = None
        self._folder_stamp: Stamp | None = None
        self._next_full_scan = 0.0
        self._stores: dict[str, tuple[Stamp, _Stored]] = {}
        self.refresh()
        if self.error:
            with suppress(UsageError):
                self.definitions = Definitions.read(last_good_file(home), self._limits)
                self._rebuild()

    @property
    def is_behind(self) -> bool:
        """Whether sites.json changed since it was read."""
        return stamp_of(self._sites_path) != self._sites_stamp

    def refresh(self, thorough: bool = False) -> None:
        with self._lock:
            changed, stamp = self._read_stores(thorough), stamp_of(self._sites_path)
            if stamp != self._sites_stamp and self._read_definitions():
                self._rebuild()
            elif changed := changed & self.sites.keys():
                self.sites = self.sites | {name: self._standing(name) for name in changed}
            self._sites_stamp = stamp

    @contextmanager
    def editing(self) -> Iterator[SitesEditor]:
        """An edit would start a missing sites.json afresh, which would then replace the last good copy too."""
        self.refresh()
        if self.error:
            raise UsageError(self.error)
        with editing_sites(self.home) as editor:
            yield editor

    def _read_definitions(self) -> bool:
        path = self.home.sites_file
        try:
            data = read_input(path, self._limits)
            self.definitions, self.error = Definitions(decode(data, path), path), ""
        except UsageError as error:
            self.error = str(error)
            if not path.exists() and last_good_file(self.home).exists():
                self.error = f"{path} is gone; put it back, or copy {last_good_file(self.home)} there"
            logger.error("%s", self.error)
            return False
        copy = last_good_file(self.home)
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            with atomic_save(str(copy), overwrite_part=True, file_perms=path.stat().st_mode & 0o777) as file:
                file.write(data)
        except OSError as error:
            logger.warning("cannot write %s: %s; check the disk's space and permissions", copy, error.strerror)
        return True

    def _rebuild(self) -> None:
        self.sites = {name: self._standing(name) for name in self.definitions.names}
        urls = {self.definitions.public_url, *(one.site.public_url for one in self.sites.values() if one.site)}
        self.public_hosts = {urlsplit(url).hostname for url in urls if url}

    def _read_stores(self, thorough: bool) -> set[str]:
        """Gives the names of those that changed."""
        now, folder = time.time(), stamp_of(self.home.state)
        if folder == self._folder_stamp and not thorough and now < self._next_full_scan:
            return set()
        self._folder_stamp = folder if folder and now - folder[0] / 1e9 > _SETTLING else None
        self._next_full_scan = now + _FULL_SCAN_EVERY
        files = os.listdir(self.home.state) if folder else ()
        names = [file.removesuffix(".json") for file in files if file.endswith(".json") and file[0] not in "._"]
        stamps = {name: stamp for name in names if (stamp := stamp_of(self.home.store_file(name)))}
        gone = self._stores.keys() - stamps.keys()
        changed = {name for name, stamp in stamps.items() if name not in self._stores or self._stores[name][0] != stamp}
        for name in gone:
            del self._stores[name]
        for name in changed:
            self._stores[name] = stamps[name], self._read_store(name)
        return gone | changed

    def _read_store(self, name: str) -> _Stored:
        path = self.home.store_file(name)
        try:
            return decode_store(read_if_present(path) or b"", _Stored, path)
        except StoreError:
            return _Stored(read_record(self.home, name))

    def _standing(self, name: str) -> Standing:
        stored = self._stores[name][1] if name in self._stores else _Stored()
        title = (stored.about and stored.about.title) or name
        try:
            site = self.definitions.site(name)
        except DefinitionError as error:
            return Standing(name, None, stored.record, str(error), title, self._may_be_private(name))
        return Standing(name, site, stored.record, "", site.title or title, site.private)

    def _may_be_private(self, name: str) -> bool:
        """A mistake in a definition, even in the spelling of `private`, must not publish a private feed."""
        written = self.definitions.written[name]
        keys = self.definitions.defaults | (written if isinstance(written, dict) else {})
        is_marked = any(key.strip().lower().startswith("priv") and value is not False for key, value in keys.items())
        return is_marked or (name in self.sites and self.sites[name].is_private)
