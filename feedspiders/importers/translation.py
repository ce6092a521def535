"""What every format is translated into, and how that becomes a valid definition that means the same in any home."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from feedspiders.errors import DefinitionError, UsageError
from feedspiders.site import KEYS, canonical_key, parse_site
from feedspiders.site.secrets import hide_arguments, literal
from feedspiders.site.values import check_web_url, lacks_scheme, written_duration

# The name and password in an address.
_CREDENTIALS = re.compile(r"(?<=://)([^/?#]*)@")
# In a mistyped address, the password can stand anywhere.
_MISPLACED_PASSWORD = re.compile(r":[^\s:]{1,200}@")

# The defaults that an imported site follows. They say when and how it is fetched and published, not what it lists.
_HOUSE_RULES = frozenset(
    {"formats", "public_url", "channel", "namespaces", "retention", "interval", "stale_after", "enabled", "private"}
    | {"allow_empty", "max_pages", "dynamic", "headers", "proxy", "robots", "verify_tls", "delay", "timeout"}
    | {"allow_private_hosts", "schedule", "tags", "notify", "notify_health", "auto_repair"}
)
_KEYS_WITH_VARIABLES = ("headers", "cookies", "proxy", "body", "login", "notify", "notify_health")
# A host that never resolves.
_NO_ADDRESS = "https://address.invalid/"


class BrokenFile(Exception):
    """The file is not what its own tool would read. The message gives the cause, without the file's name."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenFile as cause:
        raise UsageError(f"{path}: {cause}") from None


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
                check_web_url(_CREDENTIALS.sub("", url).partition("?")[0].replace("${", ""))
            except ValueError as error:
                self.skipped.append(f"{where}: {_MISPLACED_PASSWORD.sub(':…@', str(error))}")
                return
        self.sites.append(site)


def as_duration(seconds: float) -> str:
    """In whole seconds. Empty for less than one."""
    return written_duration(round(seconds)) if seconds >= 1 else ""


def as_template(text: str) -> str:
    """The template that gives this very text."""
    return text.replace("{", "{{").replace("}", "}}")


def make_literal(site: TranslatedSite) -> None:
    """No value may read an environment variable, and no password may stay in an address, which is published."""
    if not site.members:
        url = site.keys.get("url", "").strip().replace("${", "%24%7B")
        if found := _CREDENTIALS.match(url, url.find("://") + 3):
            url = url[: found.start()] + url[found.end() :]
            user, _, password = unquote_to_bytes(found[1]).partition(b":")
            site.put("headers", "Authorization", "Basic " + b64encode(user + b":" + password).decode())
        site.keys["url"] = url
    for key in site.keys.keys() & _KEYS_WITH_VARIABLES:
        site.keys[key] = _escaped(site.keys[key])


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _escaped(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    return literal(value) if isinstance(value, str) else value


def make_valid(site: TranslatedSite, allowed: Collection[str] = KEYS) -> None:
    """Take out each key that is not allowed or that sites.json would refuse, and pause the site if any is missing."""
    make_literal(site)
    for key in [key for key in site.keys if key not in allowed]:
        del site.keys[key]
        site.missing.append(f"{key}: can be set only in sites.json")
    while problems := _problems(site.keys):
        path, cause = next(iter(problems.items()))
        site.missing.append(f"{path}: {cause}")
        _take_out(site.keys, path)
    if site.missing:
        site.keys["enabled"] = False
    site.keys = {key: site.keys[key] for key in KEYS if key in site.keys}


def _problems(keys: Mapping[str, Any]) -> dict[str, str]:
    try:
        parse_site("imported", keys)
    except DefinitionError as error:
        return error.problems
    return {}


def _take_out(keys: dict[str, Any], path: str) -> None:
    key, _, member = path.partition(".")
    if key == "url":
        keys["url"] = _NO_ADDRESS + quote(hide_arguments(keys["url"]), safe="")
    elif key not in keys:
        # Only a JSON source requires another key, its item_selector.
        keys[key] = "@"
    elif isinstance(keys[key], dict) and member in keys[key] and len(keys[key]) > 1:
        del keys[key][member]
    else:
        del keys[key]


def under_defaults(keys: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The definition, with null for each default that would change what the site lists."""
    given = {canonical_key(key): value for key, value in defaults.items() if value not in (None, "")}
    cancelled = given.keys() - _HOUSE_RULES
    if "namespaces" in keys and "channel" in given:
        # The default elements may need the default prefixes.
        cancelled.add("channel")
    if keys.get("source") in ("feed", "json") and given.get("dynamic", False) not in (False, "auto"):
        cancelled.add("dynamic")
    return {**keys, **{key: None for key in KEYS if key in cancelled and key not in keys}}
