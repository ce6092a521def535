"""What every format is translated into."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from feedspiders.site.values import check_web_url, lacks_scheme

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
# The name and password in an address.
CREDENTIALS = re.compile(r"(?<=://)([^/?#]*)@")
# In an address that is mistyped, it can stand anywhere.
_MISPLACED_PASSWORD = re.compile(r":[^\s:]{1,200}@")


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
    # Two watches of one page are two sites, however alike. A subscription that stands in two folders is one.
    is_distinct: bool = False
    # Of a merged feed. They get their names as they are added.
    members: list["TranslatedSite"] = field(default_factory=list)

    def set(self, **keys: Any) -> None:
        """Keys without a value are left out."""
        self.keys |= {key: value for key, value in keys.items() if value}

    def put(self, key: str, member: str, value: Any) -> None:
        """Set a member of a key that holds an object, such as `headers`."""
        if value:
            self.keys.setdefault(key, {})[member] = value

    def extend(self, key: str, values: Iterable[str]) -> None:
        """Add to a key that holds a list."""
        self.set(**{key: list(dict.fromkeys([*(self.keys.get(key) or ()), *values]))})

    def merge(self, members: list["TranslatedSite"]) -> None:
        self.members, self.keys["merge"] = members, ["member"]

    def family(self) -> Iterator["TranslatedSite"]:
        """Itself, and its members with theirs."""
        yield self
        for member in self.members:
            yield from member.family()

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

    def add(self, site: TranslatedSite, where: str) -> None:
        """A site without an address on the web can never be completed, so it is left out with its cause."""
        for one in (one for one in site.family() if not one.members):
            url = one.keys["url"] = f"https://{one.keys['url']}" if lacks_scheme(one.keys["url"]) else one.keys["url"]
            try:
                # The password moves to a header later, and a query may hold a key.
                check_web_url(CREDENTIALS.sub("", url).partition("?")[0].replace("${", ""))
            except ValueError as error:
                self.skipped.append(f"{where}: {_MISPLACED_PASSWORD.sub(':…@', str(error))}")
                return
        self.sites.append(site)


def as_duration(seconds: float) -> str:
    """In the largest unit that divides it. Nothing for no time."""
    unit = next(unit for unit, length in _UNITS.items() if round(seconds) % length == 0)
    return f"{round(seconds) // _UNITS[unit]}{unit}" if seconds >= 1 else ""


def as_template(text: str) -> str:
    """The template that gives this very text."""
    return text.replace("{", "{{").replace("}", "}}")
