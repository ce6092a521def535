"""Editing sites.json. Edits take turns under a lock, and each is read back before it replaces the file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jsonyx
import msgspec

from feedspiders.errors import DefinitionError, StoreError, UsageError
from feedspiders.files import read_if_present, read_input, replace_file
from feedspiders.home.upkeep import clear_leftovers
from feedspiders.limits import MB, Limits
from feedspiders.site import Site, canonical_key, parse_site, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.json_text import JsonObject, decode
from feedspiders.store.paths import SITES_LOCK, Home

_IMPORTED = "_imports"
EMPTY_FILE = '{\n  "sites": {}\n}\n'


class SitesEditor:
    """The changes of one edit. A change that would leave a site wrong raises, and then nothing is saved."""

    def __init__(self, text: str, definitions: Definitions, imported: Mapping[str, str]) -> None:
        self._text = text
        self.defaults = definitions.defaults
        # Each site's definition, as the file should hold it after the edit.
        self.written = dict(definitions.written)
        self.before = definitions
        self.added: list[Site] = []
        # Which entry of an imported file became which site, so that it is known again however the site is edited.
        self.imported = dict(imported)

    def add(self, sites: Mapping[str, Mapping[str, Any]]) -> None:
        for name, definition in sites.items():
            if name in self.written:
                raise DefinitionError(name, {"name": "is taken; choose another"})
            self.added.append(parse_site(name, definition, self.defaults))
        self.written |= sites
        self.imported = {entry: name for entry, name in self.imported.items() if name not in sites}

    def update(self, name: str, changes: Mapping[str, Any], reset: Collection[str] = ()) -> None:
        """Set keys of a site. None unsets a key, and cancels its default; a key in `reset` goes back to its default."""
        self.before.require(name)
        if not isinstance(self.written[name], dict):
            self.before.site(name)
        definition = dict(self.written[name])
        for key, value in {**changes, **dict.fromkeys(reset)}.items():
            spelling = next((written for written in definition if canonical_key(written) == key), key)
            if value is not None or (key not in reset and key in map(canonical_key, self.defaults)):
                definition[spelling] = value
            else:
                definition.pop(spelling, None)
        parse_site(name, definition, self.defaults)
        self.written[name] = definition

    def replace(self, name: str, definition: Mapping[str, Any]) -> None:
        """`definition` has canonical keys. Those that keep their values keep their spelling and comments too."""
        if not isinstance(self.written[name], dict):
            self.written[name] = {}
        own = with_canonical_keys(self.written[name])
        changes = {key: value for key, value in definition.items() if key not in own or own[key] != value}
        self.update(name, changes, reset=[key for key in own if key not in definition])

    def rename(self, old: str, new: str) -> None:
        self._text = JsonObject(self._text).with_inner_key("sites", old, new)
        self.written[new] = self.written.pop(old)
        self.imported = {entry: new if name == old else name for entry, name in self.imported.items() if name != new}

    def remove(self, name: str) -> None:
        del self.written[name]

    def edited_text(self) -> str:
        """All changes are written at once, since each would take a pass over the whole file."""
        document = JsonObject(self._text)
        return document.holding(document.values | {"sites": self.written}, depth=2)


@contextmanager
def editing_sites(home: Home) -> Iterator[SitesEditor]:
    path, limits = home.sites_file, Limits.load()
    with home.locked(SITES_LOCK):
        if not path.exists() and home.last_good_sites.exists():
            # A fresh file would soon replace the last good copy too.
            raise UsageError(f"{path} is gone; put it back, or copy {home.last_good_sites} there")
        data = read_input(path, limits) if path.exists() else EMPTY_FILE.encode()
        definitions = Definitions(decode(data, path), path, data)
        imported = _read_imported(home)
        editor = SitesEditor(data.decode(jsonyx.detect_encoding(data)), definitions, imported)
        yield editor
        if editor.written != definitions.written:
            _save(home, editor, limits)
        if editor.imported != imported:
            replace_file(home.store_file(_IMPORTED), msgspec.json.encode(editor.imported))


def _save(home: Home, editor: SitesEditor, limits: Limits) -> None:
    path = home.sites_file
    edited = editor.edited_text().encode(errors="replace")
    if len(edited) > limits.file_mb * MB:
        raise UsageError(str(limits.exceeded("file_mb", f"{path}, after this change,")))
    read_back = Definitions(decode(edited, path), path)
    if (read_back.written, read_back.defaults) != (editor.written, editor.defaults):
        raise StoreError(f"{path} could not be edited safely and is unchanged; make the change by hand")
    # This comes first, so that no crawl of a new site meets what an earlier site of its name left.
    for site in editor.added:
        clear_leftovers(home, site)
    replace_file(str(path.resolve()), edited)


def _read_imported(home: Home) -> dict[str, str]:
    try:
        return msgspec.json.decode(read_if_present(home.store_file(_IMPORTED)) or b"{}", type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError):
        # Sites are then known by their names and addresses.
        return {}
