"""changedetection.io's backups and data folders, in the layouts before and since 0.53."""

import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from feedspiders.files import read_input
from feedspiders.importers.changedetection.config import Prices, SettingsFile, Tag, WatchConfig
from feedspiders.importers.changedetection.translating import Installation
from feedspiders.importers.syntax import load_json, parse_config
from feedspiders.importers.translation import BrokenFile, TranslatedFile
from feedspiders.limits import MB, Limits

ZIP_HEADER = b"PK\x03\x04"

_NEW_SETTINGS, _OLD_SETTINGS = "changedetection.json", "url-watches.json"
_WANTED = (_NEW_SETTINGS, _OLD_SETTINGS, "watch.json", "tag.json", "restock_diff.json", "proxies.json")
_TOOL = "changedetection.io backup"


class _Files:
    """The folder that holds the settings. Snapshots are never read, so only the other files count for the limit."""

    def __init__(self, sizes: dict[str, int], read: Callable[[str], bytes], limits: Limits) -> None:
        sizes = {name: size for name, size in sizes.items() if _is_wanted(name.rpartition("/")[2])}
        if sum(sizes.values()) > limits.file_mb * MB:
            raise BrokenFile(str(limits.exceeded("file_mb", "what it holds, once unpacked,")))
        settings = [name for name in sizes if name.rpartition("/")[2] in (_NEW_SETTINGS, _OLD_SETTINGS)]
        if not settings:
            raise BrokenFile(f"it is no {_TOOL}: it holds neither {_NEW_SETTINGS} nor {_OLD_SETTINGS}")
        # A backup that was unpacked and packed again has a folder around it.
        self._root = "".join(min(settings, key=lambda name: name.count("/")).rpartition("/")[:2])
        self.names: Collection[str] = dict.fromkeys(
            name.removeprefix(self._root) for name in sizes if name.startswith(self._root)
        )
        self._read = read

    def json(self, name: str) -> Any:
        return load_json(self._read(self._root + name), name) if name in self.names else {}

    def each(self, file_name: str) -> list[str]:
        """The uuids whose folders hold a file of this name."""
        return [name.partition("/")[0] for name in self.names if name.partition("/")[2] == file_name]

    def headers(self, name: str) -> dict[str, str]:
        lines = self._read(self._root + name).decode("utf-8-sig", "replace").splitlines() if name in self.names else ()
        return dict(line.partition(":")[::2] for line in lines if ":" in line and not line.lstrip().startswith("#"))


def _is_wanted(file_name: str) -> bool:
    return file_name in _WANTED or (file_name.startswith("headers") and file_name.endswith(".txt"))


def read_backup(data: bytes, limits: Limits) -> TranslatedFile:
    try:
        with ZipFile(BytesIO(data)) as archive:
            # Windows has written backslashes.
            members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}

            def read(name: str) -> bytes:
                # Only with these two methods does Python stop unpacking at the size that it is asked for.
                if members[name].compress_type not in (ZIP_STORED, ZIP_DEFLATED) or members[name].flag_bits & 1:
                    raise BrokenFile("it is encrypted or packed in an unusual way; unpack it, and import the folder")
                with archive.open(members[name]) as file:
                    return file.read(members[name].file_size + 1)

            return _translate(_Files({name: one.file_size for name, one in members.items()}, read, limits))
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
        raise BrokenFile("it is a damaged zip archive; download the backup again") from None


def read_folder(folder: Path, limits: Limits) -> TranslatedFile:
    sizes = {}
    for path in sorted((*folder.glob("*"), *folder.glob("*/*"))):
        with suppress(OSError):
            if _is_wanted(path.name):
                sizes[path.relative_to(folder).as_posix()] = path.stat().st_size
    return _translate(_Files(sizes, lambda name: read_input(folder / name, limits), limits))


def read_old_file(data: bytes, limits: Limits) -> TranslatedFile:
    """url-watches.json by itself."""
    return _translate(_Files({_OLD_SETTINGS: len(data)}, lambda _: data, limits))


def _translate(files: _Files) -> TranslatedFile:
    # A folder in the new layout may still hold the old file, as it was at the upgrade.
    is_new = _NEW_SETTINGS in files.names
    store = parse_config(SettingsFile, files.json(_NEW_SETTINGS if is_new else _OLD_SETTINGS), _TOOL)
    written_tags = store.settings.application.tags
    written_tags |= {uuid: files.json(f"{uuid}/tag.json") for uuid in files.each("tag.json") if is_new}
    tags = {uuid: parse_config(Tag, tag, _TOOL, f"tags.{uuid}.") for uuid, tag in written_tags.items()}
    installation = Installation(store.settings, tags, files.json("proxies.json"), files.headers, is_new)
    found = TranslatedFile()
    for uuid in files.each("watch.json") if is_new else store.watching:
        try:
            watch = parse_config(
                WatchConfig, files.json(f"{uuid}/watch.json") if is_new else store.watching[uuid], _TOOL
            )
            prices = files.json(f"{uuid}/restock_diff.json")
            if isinstance(prices, dict) and "restock_diff" in prices:
                watch.prices = parse_config(Prices, prices["restock_diff"], _TOOL, "restock_diff.")
        except BrokenFile as cause:
            found.skipped.append(f"the watch {uuid:.40} is left out: {cause}")
        else:
            found.add(installation.site_for(uuid, watch), f'the watch "{watch.title or uuid:.80}"')
    if not found.sites:
        raise BrokenFile("; ".join([f"it is a {_TOOL} without a watch that can be read", *found.skipped[:1]]))
    return found
