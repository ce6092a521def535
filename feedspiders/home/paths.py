"""Where things are in a home."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from feedspiders.errors import StoreError
from feedspiders.exporters.feed import SUFFIXES

HOME_VARIABLE = "FEEDSPIDERS_HOME"
HEALTH = "_health"

_LOCK_WAIT = 60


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

    def lock_file(self, name: str) -> str:
        return f"{self.root}/state/locks/{name}"

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Hold the lock of a site, or of a name that starts with "_" for something else."""
        path = self.lock_file(name)
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(path, timeout=_LOCK_WAIT))
            except Timeout:
                raise StoreError(f"{path} has been locked for {_LOCK_WAIT} s; stop the process that holds it") from None
            except OSError as error:
                raise StoreError(f"cannot lock {path}: {error.strerror}; check the disk and its permissions") from None
            yield
