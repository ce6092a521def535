"""Reading sites.json. A wrong site is an error only for whoever asks for that site."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import jsonyx
import jsonyx.allow

from feedspiders.errors import DefinitionError, UsageError, did_you_mean
from feedspiders.home.files import FileVersion, read_input, version_of
from feedspiders.site import Site, canonical_key, parse_site
from feedspiders.site.limits import Limits
from feedspiders.site.values import check_web_url

_TOP_LEVEL = ("sites", "defaults", "$schema")
_REPEATED = "is there twice; keep one of the two"
_HINTS = {
    "unicode error": "save the file as UTF-8",
    "backslash": 'write each backslash twice, as in "\\\\d+"',
}


class _Repeating(dict[str, Any]):
    """An object in which some keys stand more than once."""

    repeated: list[str]
    pairs: list[tuple[str, Any]]


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = _Repeating(members)
    repeating.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    repeating.pairs = pairs
    return repeating


def _repeats(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from (path + key for key in getattr(value, "repeated", ()))
        for key, member in value.items():
            if isinstance(member, dict):
                yield from _repeats(member, f"{path}{key}.")


def _pairs(value: Any) -> Iterable[tuple[str, Any]]:
    """An object's members, with those that a repeated key hides."""
    return value.pairs if isinstance(value, _Repeating) else value.items() if isinstance(value, dict) else ()


def _looks_like_private(key: str) -> bool:
    key = key.strip().lower()
    return "priv" in key or bool(get_close_matches(key, ["private"], cutoff=0.7))


def decode(data: bytes | str, path: Path) -> Any:
    """JSON as people save it: any Unicode encoding, with comments and trailing commas."""
    try:
        return jsonyx.loads(
            data, allow=jsonyx.allow.COMMENTS | jsonyx.allow.TRAILING_COMMA, hooks={"object": _as_object}
        )
    except jsonyx.TruncatedSyntaxError as error:
        near = (error.text or "").strip()
        hint = next((hint for sign, hint in _HINTS.items() if sign in error.msg), "fix it and try again")
        if any(quote in near for quote in "“”„‘’") or near.startswith("'"):
            hint = 'JSON needs straight double quotes (")'
        if near.startswith("```"):
            hint = "remove the ``` lines around the JSON"
        problem = error.msg.replace("Missing commas are not allowed", "a comma is missing")
        if not data.strip():
            problem, hint = "the file is empty", 'the least it needs is {"sites": {}}'
        raise UsageError(f"{path}, line {error.lineno}, column {error.colno}: {problem}; {hint}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be read as JSON: {error}") from None


class Definitions:
    """The sites of one reading of sites.json."""

    def __init__(self, document: Any, path: Path, data: bytes = b"", version: FileVersion | None = None) -> None:
        """`data` and `version` are those of the file that `document` was decoded from."""
        self.path, self.data, self._version = path, data, version
        shape = 'it should look like {"sites": {"NAME": {"url": "https://example.org/news"}}}'
        if not isinstance(document, dict):
            raise UsageError(f"{path} is not an object; {shape}")
        for key in document.keys() - set(_TOP_LEVEL):
            raise UsageError(f'{path}: unknown key "{key}" at the top{did_you_mean(key, _TOP_LEVEL)}; {shape}')
        self.defaults: dict[str, Any] = document.get("defaults") or {}
        self.written: dict[str, Any] = document.get("sites") or {}
        if not isinstance(self.defaults, dict) or not isinstance(self.written, dict):
            raise UsageError(f'{path}: "sites" and "defaults" must be objects; {shape}')
        for key in (*getattr(document, "repeated", ()), *_repeats(self.defaults, "defaults.")):
            raise UsageError(f'{path}: "{key}" {_REPEATED}')
        self._parsed: dict[str, Site] = {}

    @classmethod
    def read(cls, path: Path, limits: Limits | None = None) -> "Definitions":
        if not path.exists():
            raise UsageError(f"there is no {path}; run `feedspiders init` here, or set FEEDSPIDERS_HOME to your home")
        version, data = version_of(path), read_input(path, limits or Limits.load())
        return cls(decode(data, path), path, data, version)

    @classmethod
    def read_or_empty(cls, path: Path) -> "Definitions":
        return cls.read(path) if path.exists() else cls({}, path)

    @property
    def is_current(self) -> bool:
        """Whether the file is still as it was read."""
        return version_of(self.path) == self._version

    @property
    def names(self) -> list[str]:
        return list(self.written)

    @property
    def public_url(self) -> str | None:
        """Where the defaults say that output/ is published."""
        given = (
            url for key, url in self.defaults.items() if canonical_key(key) == "public_url" and isinstance(url, str)
        )
        try:
            return check_web_url(next(given, "").strip())
        except ValueError:
            return None

    @property
    def merged_names(self) -> list[str]:
        """The sites with a `merge` key, found without validating the others."""
        objects = ((name, written) for name, written in self.written.items() if isinstance(written, dict))
        return [name for name, written in objects if "url" not in written and "merge" in map(canonical_key, written)]

    def may_be_private(self, name: str) -> bool:
        """For a wrong definition. Even a misspelt `private`, or one in a repeated entry, must keep the feed private."""
        is_repeated = name in getattr(self.written, "repeated", ())
        own = [entry for key, entry in _pairs(self.written) if key == name] if is_repeated else [self.written[name]]
        marks = (value for entry in (self.defaults, *own) for key, value in _pairs(entry) if _looks_like_private(key))
        return any(value is not False for value in marks)

    def located(self, error: DefinitionError) -> DefinitionError:
        return error

    def require(self, name: str) -> None:
        if name not in self.written:
            hint = did_you_mean(name, self.written) or "; `feedspiders status` lists the sites"
            raise UsageError(f'there is no site "{name}" in sites.json{hint}')

    def site(self, name: str) -> Site:
        """Raises UsageError for an unknown name, and DefinitionError for a wrong definition."""
        if name not in self._parsed:
            site = self._parse(name)
            self._check_members(site, (name,))
            self._parsed[name] = site
        return self._parsed[name]

    def validate(self) -> tuple[list[Site], list[DefinitionError]]:
        """All the sound sites, and what is wrong with the others."""
        sites, errors = [], []
        for name in self.written:
            try:
                sites.append(self.site(name))
            except DefinitionError as error:
                errors.append(error)
        return sites, errors

    def _parse(self, name: str) -> Site:
        self.require(name)
        if name in getattr(self.written, "repeated", ()):
            raise DefinitionError(name, {"name": "is there twice; rename or remove one of the two"})
        if repeated := dict.fromkeys(_repeats(self.written[name]), _REPEATED):
            raise DefinitionError(name, repeated)
        return parse_site(name, self.written[name], self.defaults)

    def _check_members(self, site: Site, chain: tuple[str, ...]) -> None:
        for member in site.merge:
            if member not in self.written:
                raise DefinitionError(
                    chain[0], {"merge": f'there is no site "{member}"{did_you_mean(member, self.written)}'}
                )
            if member in chain:
                raise DefinitionError(chain[0], {"merge": f"goes in a circle: {' > '.join([*chain, member])}"})
            try:
                inner = self._parse(member)
            except DefinitionError:
                continue  # That member is reported by itself, and the others are still joined.
            self._check_members(inner, (*chain, member))
