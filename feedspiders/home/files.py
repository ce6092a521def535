"""Reading and replacing whole files."""

import os
from contextlib import suppress
from pathlib import Path

from boltons.fileutils import atomic_save

from feedspiders.errors import StoreError, UsageError
from feedspiders.site.limits import MB, Limits

Stamp = tuple[int, int, int]


def stamp_of(path: str | Path) -> Stamp | None:
    """What changes whenever the file does."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    # Unlike the time of the last write, this also changes when a file is made readable.
    return found.st_ctime_ns, found.st_size, found.st_ino


def read_if_present(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StoreError(f"cannot read {path}: {error.strerror}; check its permissions") from None


def read_input(path: Path, limits: Limits) -> bytes:
    """A file that the user supplies, up to the limit on its size."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.file_mb * MB + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.file_mb * MB:
        raise UsageError(str(limits.exceeded("file_mb", str(path))))
    return data


def replace_file(path: str, data: bytes) -> None:
    """Readers see the old file or the new one, whatever happens meanwhile. The caller holds the file's lock."""
    folder, name = os.path.split(path)
    part = f".{name}.part"
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        with atomic_save(path, part_file=part, overwrite_part=True) as file:
            file.write(data)
    except OSError as error:
        with suppress(OSError):
            os.unlink(os.path.join(folder, part))
        raise StoreError(f"cannot write {path}: {error.strerror}; check the disk's space and permissions") from None


def delete_file(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise StoreError(f"cannot delete {path}: {error.strerror}; check its permissions") from None
