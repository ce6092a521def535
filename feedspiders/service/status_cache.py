"""How every site stands, kept in memory. Only files that changed are read again."""

import logging
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import structs

from feedspiders.errors import StoreError, UsageError
from feedspiders.files import FileVersion, replace_file, version_of
from feedspiders.health.feed import save_service_address
from feedspiders.health.status import SiteStatus, build_status
from feedspiders.history.record import Setback
from feedspiders.home.editing import EMPTY_FILE
from feedspiders.home.privacy import place_feeds
from feedspiders.home.upkeep import clear_reused_names, mark_removed
from feedspiders.site import NAME
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import Summary, read_summary, record_setback
from feedspiders.store.paths import SITES_LOCK, Home

logger = logging.getLogger(__name__)

# The time of state/ shows when a store was replaced, but misses files that are written in place or on a network disk.
_FULL_SCAN_EVERY = 60
# File times are coarse, so a folder that changed a moment ago may have changed again since.
_COARSE_TIME = 0.1


class StatusCache:
    """Any thread may read `sites`, which is replaced and never changed."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.sites: dict[str, SiteStatus] = {}
        self.public_hosts: set[str | None] = set()
        self.definitions = Definitions({}, home.sites_file)
        # Why sites.json cannot be read. `definitions` are then the last good ones.
        self.error = ""
        self._lock = threading.Lock()
        self._sites_path = str(home.sites_file)
        self._sites_version = version_of(self._sites_path)
        self._folder_version: FileVersion | None = None
        self._next_full_scan = 0.0
        self._address = ""
        self._merged_names: list[str] = []
        self._summaries: dict[str, Summary] = {}
        self._versions: dict[str, tuple[FileVersion | None, FileVersion | None]] = {}
        self._read_definitions()

    @property
    def is_behind(self) -> bool:
        """Whether sites.json changed since it was read."""
        return version_of(self._sites_path) != self._sites_version

    def refresh(self, thorough: bool = False, busy: Collection[str] = ()) -> None:
        """The files of the `busy` sites are looked at whatever their folder's time says."""
        with self._lock:
            version = version_of(self._sites_path)
            if version != self._sites_version:
                self._read_definitions()
                self._sites_version = version
            else:
                self._update(self._read_stores(self.sites if self._needs_full_scan(thorough) else busy))

    def set_back(self, name: str, setback: Setback) -> None:
        """Record a try that stored nothing. If the store cannot take that either, it is kept here."""
        try:
            record_setback(self.home, name, setback)
        except StoreError as error:
            # The crawl met the same error, and has told the health feed.
            setback = Setback("unstored", error.problem, setback.definition)
        with self._lock:
            self._read_stores([name])
            if summary := self._summaries.get(name):
                summary.record = structs.replace(summary.record, setback=summary.record.setback or setback)
                self._update([name])

    def note_address(self, address: str) -> None:
        """Where people reach the service, for the links of the health feed."""
        if address != self._address:
            self._address = address
            with suppress(StoreError):
                save_service_address(self.home, address)

    def _read_definitions(self) -> None:
        self._read_sites_file()
        definitions = self.definitions
        if not self.error:
            try:
                clear_reused_names(self.home, definitions)
                mark_removed(self.home, definitions)
            except StoreError as error:
                logger.error("%s", error)
            for name, news in place_feeds(self.home, definitions).items():
                logger.warning("%s: %s", name, news)
        for name in self._summaries.keys() - definitions.written.keys():
            del self._summaries[name], self._versions[name]
        self._read_stores(definitions.names)
        self.sites = {name: self._status(name) for name in definitions.names}
        self._merged_names = definitions.merged_names
        urls = {definitions.public_url, *(one.site.public_url for one in self.sites.values() if one.site)}
        self.public_hosts = {urlsplit(url).hostname for url in urls if url}

    def _read_sites_file(self) -> None:
        """A copy of the last good file is kept on disk, so that the service outlasts a restart with a broken one."""
        path, copy = self.home.sites_file, self.home.last_good_sites
        try:
            self.definitions, self.error = Definitions.read(path), ""
        except UsageError as error:
            is_gone = not path.exists() and copy.exists()
            self.error = f"{path} is gone; put it back, or copy {copy} there" if is_gone else str(error)
            logger.error("%s", self.error)
            if not self.definitions.written:
                with suppress(UsageError):
                    self.definitions = Definitions.read(copy)
            return
        try:
            # The file may hold secrets, so its copy is no more open than it is.
            with suppress(FileNotFoundError):
                replace_file(str(copy), self.definitions.data, path.stat().st_mode & 0o777)
        except StoreError as error:
            logger.warning("%s", error)

    def _needs_full_scan(self, thorough: bool) -> bool:
        folder = version_of(self.home.state)
        if folder == self._folder_version and not thorough and time.monotonic() < self._next_full_scan:
            return False
        self._folder_version = folder if folder and abs(time.time() - folder[0] / 1e9) > _COARSE_TIME else None
        self._next_full_scan = time.monotonic() + _FULL_SCAN_EVERY
        return True

    def _read_stores(self, names: Collection[str]) -> list[str]:
        """Gives the names of those that changed."""
        changed = []
        for name in filter(NAME.fullmatch, names):
            versions = version_of(self.home.store_file(name)), version_of(self.home.repeats_file(name))
            if name in self.definitions.written and versions != self._versions.get(name):
                self._summaries[name], self._versions[name] = read_summary(self.home, name), versions
                changed.append(name)
        return changed

    def _update(self, changed: list[str]) -> None:
        if changed:
            self.sites = self.sites | {name: self._status(name) for name in (*changed, *self._merged_names)}

    def _status(self, name: str) -> SiteStatus:
        return build_status(self.home, self.definitions, name, self._summaries.get(name) or Summary(), self._status)


def start_sites_file(home: Home) -> None:
    """Give a new home an empty sites.json. One that had sites must not lose its last good copy to that."""
    with home.locked(SITES_LOCK):
        if not home.sites_file.exists() and not home.last_good_sites.exists():
            replace_file(str(home.sites_file), EMPTY_FILE.encode())
