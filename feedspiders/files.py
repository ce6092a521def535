"""Reading and replacing whole files."""

import os
import stat
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from feedspiders.errors import StoreError, UsageError
from feedspiders.limits import MB, Limits
from feedspiders.problems import problem
from feedspiders.threads import Stages, at_once

FileVersion = tuple[int, int, int]


def version_of(path: str | Path) -> FileVersion | None:
    """What changes whenever the file does."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    # Unlike the time of the last write, this also changes when a file is made readable.
    return found.st_ctime_ns, found.st_size, found.st_ino


def checksum(data: bytes | None) -> str:
    return "" if data is None else f"{len(data)}-{zlib.crc32(data):08x}"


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


class NewFile(NamedTuple):
    path: str
    data: bytes
    # Without one, a file keeps the mode that it had.
    mode: int | None = None


def replace_file(path: str, data: bytes, mode: int | None = None) -> None:
    """Readers see the old file or the new one, whatever happens meanwhile. The caller holds the file's lock."""
    at_once(replace_in_stages([NewFile(path, data, mode)]))


def replace_in_stages(files: Sequence[NewFile]) -> Stages[None]:
    """Like `replace_file`: all are written, then synced, and then take their places in the given order.

    A library's atomic write does the three at one go, and so waits for the disk once for each file.
    """
    # By the path that it is to replace, each part file that has not taken its place yet.
    parts: dict[str, int] = {}
    # The file that is being worked on, which an error names.
    path = ""
    try:
        for path, data, mode in files:
            mode, owned_like = _mode_and_owner(path, mode)
            parts[path] = _create(_part_of(path), 0o666 if mode is None else mode)
            _hand_over(parts[path], owned_like)
            if mode is not None:
                os.fchmod(parts[path], mode)  # The umask may have taken something away.
            _start_writing(parts[path], data)
        yield
        for path in parts:
            os.fsync(parts[path])
        yield
        for path in list(parts):
            os.replace(_part_of(path), path)
            os.close(parts.pop(path))
    except OSError as error:
        advice = "check the disk's space and permissions"
        raise StoreError(
            problem("cannot-write", "cannot write {path}: {why}", advice, path=path, why=error.strerror)
        ) from None
    finally:
        for unfinished, descriptor in parts.items():
            delete_part(unfinished)
            os.close(descriptor)


def _part_of(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}.{name}.part"


def _mode_and_owner(path: str, mode: int | None) -> tuple[int | None, os.stat_result]:
    """A file keeps both. A new one belongs to its folder's owner, and without `mode` the umask decides."""
    try:
        before = os.stat(path)
    except FileNotFoundError:
        make_folder(folder := os.path.dirname(path))
        return mode, os.stat(folder)
    return mode or stat.S_IMODE(before.st_mode), before


def _create(path: str, mode: int) -> int:
    """A descriptor of a new file. What a crash has left in its place is removed, and never written through."""
    try:
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except FileExistsError:
        os.unlink(path)
        return _create(path, mode)


def _start_writing(descriptor: int, data: bytes) -> None:
    # A write that fills the disk is cut short, and only the next one fails.
    while data:
        data = data[os.write(descriptor, data) :]
    # On this advice Linux hands the data to the disk, so a later sync has little left to wait for. macOS lacks it.
    with suppress(AttributeError, OSError):
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def open_or_create(path: str) -> int:
    """A descriptor for writing in place."""
    try:
        return os.open(path, os.O_WRONLY | os.O_NOFOLLOW)
    except FileNotFoundError:
        folder = os.path.dirname(path)
        make_folder(folder)
        descriptor = os.open(path, os.O_WRONLY | os.O_NOFOLLOW | os.O_CREAT, 0o666)
        _hand_over(descriptor, os.stat(folder))
        return descriptor


def make_folder(path: str | Path) -> None:
    if not os.path.isdir(path):
        parent = os.path.dirname(os.path.abspath(path))
        make_folder(parent)
        with suppress(FileExistsError):
            os.mkdir(path)
            _hand_over(path, os.stat(parent))


def close_folder(path: Path) -> None:
    """Make a folder that only its owner can open."""
    try:
        make_folder(path)
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o7700)
    except OSError as error:
        raise StoreError(f"cannot close {path} to other users: {error.strerror}; check who owns it") from None


def _hand_over(made: int | str | Path, model: os.stat_result) -> None:
    """What root makes goes to the owner of `model`, so that one `sudo` does not lock the home's user out."""
    if os.geteuid() == 0 and (model.st_uid, model.st_gid) != (0, os.getegid()):
        with suppress(OSError):
            os.chown(made, model.st_uid, model.st_gid, follow_symlinks=isinstance(made, int))


def names_in(folder: str | Path) -> list[str]:
    """Nothing for a folder that is not there, or cannot be read."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def delete_file(path: str) -> None:
    delete_part(path)
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise StoreError(f"cannot delete {path}: {error.strerror}; check its permissions") from None


def delete_part(path: str) -> None:
    """A crash leaves a copy of what was to replace the file. Only the file's next write would clear that away."""
    with suppress(OSError):
        os.unlink(_part_of(path))
