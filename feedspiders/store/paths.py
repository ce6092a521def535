"""Where things are in a home."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import lock_descriptor

from feedspiders.errors import StoreError
from feedspiders.exporters.feed import SUFFIXES
from feedspiders.files import names_in, open_or_create, read_if_present, replace_file

HOME_VARIABLE = "FEEDSPIDERS_HOME"
SITES_COPY_SETTING = "FEEDSPIDERS_SITES_COPY"
HEARTBEAT_SETTING = "FEEDSPIDERS_HEARTBEAT"
HEALTH = "_health"
SITES_LOCK = "_sites"

_LOCK_WAIT, _LOCK_POLL = 60, 0.02

_Cache = TypeVar("_Cache")


class Locked(StoreError):
    """Another process holds the lock."""


@dataclass(frozen=True, slots=True)
class Home:
    root: Path

    @classmethod
    def find(cls, given: str | Path | None = None) -> "Home":
        """The given folder, else $FEEDSPIDERS_HOME, else that of the nearest scrapy.cfg, else the current one."""
        if named := given or os.environ.get(HOME_VARIABLE):
            return cls(Path(named).expanduser().resolve())
        here = Path.cwd()
        return cls(next((folder for folder in (here, *here.parents) if (folder / "scrapy.cfg").is_file()), here))

    @property
    def sites_file(self) -> Path:
        return self.root / "sites.json"

    @property
    def output(self) -> Path:
        return self.root / "output"

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def spiders(self) -> Path:
        return self.root / "spiders"

    @property
    def service_state(self) -> Path:
        return self.state / "service"

    @property
    def last_good_sites(self) -> Path:
        """The service's copy of sites.json as it was when it could last be read."""
        return self.service_state / "last-good-sites.json"

    @property
    def removed_marks(self) -> Path:
        return self.state / "removed"

    @property
    def secret_marks(self) -> Path:
        return self.state / "secret"

    def session_file(self, name: str) -> Path:
        return self.state / "sessions" / f"{name}.json"

    def stored_names(self) -> list[str]:
        """The sites that have a store, whether they are defined or not."""
        files = names_in(self.state)
        return [file.removesuffix(".json") for file in files if file.endswith(".json") and file[0] not in "._"]

    # These give plain strings: a crawl asks for them thousands of times, and a Path is slow to make.
    def feed_file(self, name: str, format_name: str = "rss") -> str:
        """Where the feed is now."""
        return self.feed_path(name, format_name, self.has_private_feed(name))

    def feed_path(self, name: str, format_name: str, is_private: bool) -> str:
        return f"{self.root}/{'private' if is_private else 'output'}/{name}{SUFFIXES[format_name]}"

    def has_private_feed(self, name: str) -> bool:
        return os.access(self.feed_path(name, "rss", is_private=True), os.F_OK)

    def key_file(self, name: str) -> str:
        return f"{self.root}/state/keys/{name}"

    def secret_mark(self, name: str) -> str:
        """It exists once the feed has held what was read with a secret."""
        return f"{self.root}/state/secret/{name}"

    def store_file(self, name: str) -> str:
        return f"{self.root}/state/{name}.json"

    def repeats_file(self, name: str) -> str:
        return f"{self.root}/state/repeats/{name}"

    def reset_mark(self, name: str) -> str:
        return f"{self.root}/state/reset/{name}"

    def lock_file(self, name: str) -> str:
        return f"{self.root}/state/locks/{name}"

    def set_mark(self, name: str, at: float) -> None:
        """Note a moment as the time of an empty file, which works on a full disk. Where even that fails, do nothing."""
        with suppress(OSError):
            os.close(open_or_create(path := self.lock_file(f"_{name}")))
            os.utime(path, (at, at))

    def marked_at(self, name: str) -> float:
        """0 if it never was."""
        try:
            return os.stat(self.lock_file(f"_{name}")).st_mtime
        except OSError:
            return 0

    def read_cache(self, name: str, kind: type[_Cache]) -> _Cache | None:
        """A cache only saves work, so one that is missing, unreadable or damaged is None."""
        with suppress(StoreError, ValueError):
            return msgspec.json.decode(read_if_present(self.store_file(name)) or b"", type=kind)
        return None

    def save_cache(self, name: str, cache: object) -> None:
        """Does nothing if another process is saving it, or if it cannot be written."""
        with suppress(StoreError), self.locked(name, wait=0):
            replace_file(self.store_file(name), msgspec.json.encode(cache))

    @contextmanager
    def locked(self, name: str, wait: float = _LOCK_WAIT) -> Iterator[None]:
        """Hold the lock of a site, or of a name that starts with "_" for something else."""
        path = self.lock_file(name)
        with ExitStack() as held:
            try:
                # A FileLock costs a tenth of an unchanged site's crawl. Closing the file releases this lock.
                descriptor = open_or_create(path)
                held.callback(os.close, descriptor)
                give_up = time.monotonic() + wait
                while not lock_descriptor(descriptor, blocking=False):
                    if time.monotonic() >= give_up:
                        raise Locked(f"{path} has been locked for {wait} s; stop the process that holds it")
                    time.sleep(_LOCK_POLL)
            except OSError as error:
                raise StoreError(f"cannot lock {path}: {error.strerror}; check the disk and its permissions") from None
            yield
