"""What the service goes by while sites.json is missing or wrong. It is kept on disk, so it outlasts a restart."""

import logging
from contextlib import suppress
from pathlib import Path

from feedspiders.errors import StoreError, UsageError
from feedspiders.files import replace_file
from feedspiders.home.editing import EMPTY_FILE
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import SITES_LOCK, Home

logger = logging.getLogger(__name__)


def start_sites_file(home: Home) -> None:
    """Give a new home an empty sites.json. One that had sites must not lose its last good copy to that."""
    with home.locked(SITES_LOCK):
        if not home.sites_file.exists() and not home.last_good_sites.exists():
            replace_file(str(home.sites_file), EMPTY_FILE.encode())


class LastGood:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.definitions = Definitions({}, home.sites_file)
        # Why sites.json cannot be read.
        self.error = ""

    def read(self) -> Definitions:
        """The definitions in sites.json, or else the last ones that could be read."""
        path, copy = self._home.sites_file, self._home.last_good_sites
        try:
            self.definitions, self.error = Definitions.read(path), ""
        except UsageError as error:
            is_gone = not path.exists() and copy.exists()
            self.error = f"{path} is gone; put it back, or copy {copy} there" if is_gone else str(error)
            logger.error("%s", self.error)
            if not self.definitions.written:
                with suppress(UsageError):
                    self.definitions = Definitions.read(copy)
        else:
            # The file may hold secrets, so its copy is no more open than it is.
            with suppress(FileNotFoundError):
                _save(copy, self.definitions.data, path.stat().st_mode & 0o777)
        return self.definitions


def _save(path: Path, data: bytes, mode: int) -> None:
    try:
        replace_file(str(path), data, mode)
    except StoreError as error:
        logger.warning("%s", error)
