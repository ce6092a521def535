"""Editing sites.json. Edits take turns under a lock, and each is read back before it replaces the file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jsonyx

from feedspiders.errors import DefinitionError, StoreError, UsageError
from feedspiders.home.definitions import Definitions, decode
from feedspiders.home.files import read_input, replace_file
from feedspiders.home.json_text import JsonObject
from feedspiders.home.paths import SITES_LOCK, Home
from feedspiders.site import canonical_key, parse_site
from feedspiders.site.limits import MB, Limits

EMPTY_FILE = '{\n  "sites": {}\n}\n'


class SitesEditor:
    """The changes of one edit. A change that would leave a site wrong raises, and then nothing is saved."""

    def __init__(self, text: str, definitions: Definitions) -> None:
        self.text = text
        self.defaults = definitions.defaults
        # Each site's definition, as the file should hold it after the edit.
        self.written = dict(definitions.written)
        self._before = definitions

    def add(self, sites: Mapping[str, Mapping[str, Any]]) -> None:
        for name, definition in sites.items():
            if name in self.written:
                raise DefinitionError(name, {"name": "is taken; choose another"})
            parse_site(name, definition, self.defaults)
        if not sites:
            return
        if not self.written and not self._has_sites_object():
            self.text = JsonObject(self.text).with_value("sites", {})
        self.text = JsonObject(self.text, "sites").with_added(sites)
        self.written |= sites

    def update(self, name: str, changes: Mapping[str, Any], reset: Collection[str] = ()) -> None:
        """Set keys of a site. None unsets a key, and cancels its default; a key in `reset` goes back to its default."""
        self._before.require(name)
        if not isinstance(self.written[name], dict):
            self._before.site(name)
        definition = dict(self.written[name])
        for key, value in {**changes, **dict.fromkeys(reset)}.items():
            spelling = next((written for written in definition if canonical_key(written) == key), key)
            if value is not None or (key not in reset and key in map(canonical_key, self.defaults)):
                self.text = JsonObject(self.text, "sites", name).with_value(spelling, value)
                definition[spelling] = value
            elif spelling in definition:
                self.text = JsonObject(self.text, "sites", name).without(spelling)
                del definition[spelling]
        parse_site(name, definition, self.defaults)
        self.written[name] = definition

    def remove(self, name: str) -> None:
        self._before.require(name)
        for site in self._before.validate()[0] if self._before.merged_names else ():
            if name in site.merge:
                raise UsageError(f'"{name}" is part of the merged feed "{site.name}"; take it out of "merge" first')
        self.text = JsonObject(self.text, "sites").without(name)
        del self.written[name]

    def _has_sites_object(self) -> bool:
        return isinstance(jsonyx.loads(self.text, allow=jsonyx.allow.EVERYTHING).get("sites"), dict)


@contextmanager
def editing_sites(home: Home) -> Iterator[SitesEditor]:
    path, limits = home.sites_file, Limits.load()
    with home.locked(SITES_LOCK):
        data = read_input(path, limits) if path.exists() else EMPTY_FILE.encode()
        definitions = Definitions(decode(data, path), path)
        text = data.decode(jsonyx.detect_encoding(data))
        editor = SitesEditor(text, definitions)
        yield editor
        if editor.text == text:
            return
        edited = editor.text.encode(errors="replace")
        if len(edited) > limits.file_mb * MB:
            raise UsageError(str(limits.exceeded("file_mb", f"{path}, after this change,")))
        read_back = Definitions(decode(edited, path), path)
        if (read_back.written, read_back.defaults) != (editor.written, definitions.defaults):
            raise StoreError(f"{path} could not be edited safely and is unchanged; make the change by hand")
        replace_file(str(path.resolve()), edited)
