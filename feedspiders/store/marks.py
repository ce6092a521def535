"""Moments that can be noted on a full disk: each is the time of an empty file, in the folder of the locks."""

import os
from contextlib import suppress

from feedspiders.files import open_or_create
from feedspiders.store.paths import Home


def set_mark(home: Home, name: str, at: float) -> None:
    """Does nothing where not even that can be written."""
    with suppress(OSError):
        os.close(open_or_create(path := home.lock_file(f"_{name}")))
        os.utime(path, (at, at))


def marked_at(home: Home, name: str) -> float:
    """0 if it never was."""
    try:
        return os.stat(home.lock_file(f"_{name}")).st_mtime
    except OSError:
        return 0
