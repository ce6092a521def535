"""Where things are in a home."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import lock_descriptor

from feedspiders.errors import StoreError
from feedspiders.exporters.feed import SUFFIXES

HOME_VARIABLE = "FEEDSPIDERS_HOME"
SITES_COPY_SETTING = "FEEDSPIDERS_SITES_COPY"
HEALTH = "_health"
SITES_LOCK = "_sites"

_LOCK_WAIT, _LOCK_POLL = 60, 0.02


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
    def state(self) -> Path:
        return self.root / "state"

    @property
    def spiders(self) -> Path:
        return self.root / "spiders"

    # These two give plain strings: a crawl asks for them thousands of times, and a Path is slow to make.
    def feed_file(self, name: str, format_name: str = "rss") -> str:
        return f"{self.root}/output/{name}{SUFFIXES[format_name]}"

    def store_file(self, name: str) -> str:
        return f"{self.root}/state/{name}.json"

    def reset_mark(self, name: str) -> str:
        return f"{self.root}/state/reset/{name}"

    def lock_file(self, name: str) -> str:
        return f"{self.root}/state/locks/{name}"

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Hold the lock of a site, or of a name that starts with "_" for something else."""
        path = self.lock_file(name)
        with ExitStack() as held:
            try:
                if not os.path.exists(path):
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                # A FileLock costs a tenth of an unchanged site's crawl. Closing the file releases this lock.
                descriptor = held.enter_context(open(path, "ab", buffering=0)).fileno()
                give_up = time.monotonic() + _LOCK_WAIT
                while not lock_descriptor(descriptor, blocking=False):
                    if time.monotonic() > give_up:
                        raise StoreError(f"{path} has been locked for {_LOCK_WAIT} s; stop the process that holds it")
                    time.sleep(_LOCK_POLL)
            except OSError as error:
                raise StoreError(f"cannot lock {path}: {error.strerror}; check the disk and its permissions") from None
            yield
