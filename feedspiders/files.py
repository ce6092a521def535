"""Reading and replacing whole files."""

import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from boltons.fileutils import atomic_save

from feedspiders.errors import StoreError, UsageError
from feedspiders.limits import MB, Limits
from feedspiders.problems import problem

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


def replace_file(path: str, data: bytes, mode: int | None = None) -> None:
    """Readers see the old file or the new one, whatever happens meanwhile. The caller holds the file's lock."""
    folder, name = os.path.split(path)
    part = f".{name}.part"
    try:
        try:
            before = os.stat(path)
            mode = mode or stat.S_IMODE(before.st_mode)
        except FileNotFoundError:
            make_folder(folder)
            before = os.stat(folder)
        with atomic_save(path, part_file=part, overwrite_part=True, file_perms=mode, buffering=0) as file:
            _hand_over(file.fileno(), before)
            # A write that fills the disk is cut short, and only the next one fails.
            while data:
                data = data[file.write(data) :]
    except OSError as error:
        with suppress(OSError):
            os.unlink(os.path.join(folder, part))
        advice = "check the disk's space and permissions"
        raise StoreError(
            problem("cannot-write", "cannot write {path}: {why}", advice, path=path, why=error.strerror)
        ) from None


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
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise StoreError(f"cannot delete {path}: {error.strerror}; check its permissions") from None
