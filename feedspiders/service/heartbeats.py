"""The files that jobs touch to show that they are alive. See crawl/heartbeat.py."""

import os
import secrets
from contextlib import suppress

from feedspiders.files import names_in, open_or_create
from feedspiders.store.paths import Home


class Heartbeats:
    def __init__(self, home: Home) -> None:
        self._folder = home.service_state / "heartbeats"
        self.keep_only(set())

    def new_file(self) -> str:
        path = str(self._folder / secrets.token_hex(8))
        # Without the file, a job shows life only by finishing sites.
        with suppress(OSError):
            os.close(open_or_create(path))
        return path

    def keep_only(self, paths: set[str]) -> None:
        for path in {str(self._folder / name) for name in names_in(self._folder)} - paths:
            with suppress(OSError):
                os.unlink(path)
