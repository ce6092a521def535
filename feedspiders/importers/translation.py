"""What every format is translated into."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


class BrokenFile(Exception):
    """The file is not what its own tool would read. The message gives the cause, without the file's name."""


class Untranslatable(Exception):
    """A part of a sound file that sites.json cannot say."""


@dataclass(slots=True)
class TranslatedSite:
    # The name that it asks for, which may be invalid or taken. Without one it is known by what it lists.
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    # What could not be translated. Any of these pauses the site.
    missing: list[str] = field(default_factory=list)
    # What works a little differently here.
    notes: list[str] = field(default_factory=list)
    # Whether subscribers know the feed by this name.
    name_is_address: bool = False
    # A bare address says nothing about its list, so the home's defaults about lists apply to it too.
    follows_all_defaults: bool = False

    def set(self, **keys: Any) -> None:
        """Keys without a value are left out."""
        self.keys |= {key: value for key, value in keys.items() if value}

    def put(self, key: str, member: str, value: Any) -> None:
        """Set a member of a key that holds an object, such as `headers`."""
        if value:
            self.keys.setdefault(key, {})[member] = value

    @contextmanager
    def translating(self, part: str) -> Iterator[None]:
        """If this part cannot be translated, that is recorded and the rest goes on."""
        try:
            yield
        except Untranslatable as cause:
            self.missing.append(f"{part}: {cause}")


@dataclass(slots=True)
class TranslatedFile:
    sites: list[TranslatedSite] = field(default_factory=list)
    # Entries that are no sites, and why.
    skipped: list[str] = field(default_factory=list)


def as_template(text: str) -> str:
    """The template that gives this very text."""
    return text.replace("{", "{{").replace("}", "}}")
