"""Reading sites.json. A wrong site is an error only for whoever asks for that site."""

from difflib import get_close_matches
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from feedspiders import __version__
from feedspiders.errors import DefinitionError, UsageError, did_you_mean
from feedspiders.files import FileVersion, checksum, read_input, version_of
from feedspiders.limits import Limits
from feedspiders.problems import problem
from feedspiders.site import Site, canonical_key, parse_site, with_canonical_keys
from feedspiders.site.json_text import KeyLines, all_pairs, decode, decoded_text, repeated_keys
from feedspiders.site.model import secret_key_in
from feedspiders.site.values import as_list, check_web_url

_TOP_LEVEL = ("sites", "defaults", "$schema")
_REPEATED = "is there twice; keep one of the two"


class Definitions:
    """The sites of one reading of sites.json."""

    def __init__(self, document: Any, path: Path, data: bytes = b"", version: FileVersion | None = None) -> None:
        """`data` and `version` are those of the file that `document` was decoded from."""
        self.path, self.data, self._version = path, data, version
        shape = 'it should look like {"sites": {"NAME": {"url": "https://example.org/news"}}}'
        if not isinstance(document, dict):
            raise UsageError(f"{self._place_of('')}: the file is not an object; {shape}")
        for key in document.keys() - set(_TOP_LEVEL):
            hint = did_you_mean(key, _TOP_LEVEL)
            raise UsageError(f'{self._place_of(key)}: unknown key "{key}" at the top{hint}; {shape}')
        self.defaults: dict[str, Any] = document.get("defaults") or {}
        self.written: dict[str, Any] = document.get("sites") or {}
        for key in ("defaults", "sites"):
            if not isinstance(document.get(key) or {}, dict):
                raise UsageError(f'{self._place_of(key)}: "sites" and "defaults" must be objects; {shape}')
        for key in (*getattr(document, "repeated", ()), *repeated_keys(self.defaults, "defaults.")):
            raise UsageError(f'{self._place_of(key)}: "{key}" {_REPEATED}')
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
        """The sites that name members under `merge`, found without validating the others."""
        others = ((name, one) for name, one in self.written.items() if isinstance(one, dict) and not one.get("url"))
        return [name for name, one in others if as_list(with_canonical_keys(one).get("merge"))]

    def may_be_private(self, name: str) -> bool:
        """Without validation. Even a misspelt `private`, or one in a repeated entry, must keep the feed private."""
        is_repeated = name in getattr(self.written, "repeated", ())
        own = [entry for key, entry in all_pairs(self.written) if key == name] if is_repeated else [self.written[name]]
        entries = (self.defaults, *own)
        pairs = (pair for entry in entries for pair in all_pairs(entry))
        marks = [value for key, value in pairs if _looks_like_private(key)]
        if any(value is not False and value is not None for value in marks):
            return True
        # A site's own null cancels a `"private": false` of the defaults.
        if marks and marks[-1] is False:
            return False
        return any(secret_key_in(with_canonical_keys(entry)) for entry in entries)

    def located(self, error: DefinitionError) -> DefinitionError:
        """The same error, with the lines to look at in its message."""
        sites = self._lines.keys.get("sites", KeyLines())
        if not (entry := sites.keys.get(error.site)):
            return error
        lines = {}
        for key in error.reasons:
            inherited = self._lines.find(key if key.startswith("defaults.") else f"defaults.{key}")
            is_inherited = inherited and inherited is not self._lines.keys["defaults"]
            place = entry.find(key) or (inherited if inherited and is_inherited else entry)
            lines[key] = place.line
        return DefinitionError(error.site, error.reasons, lines)

    def as_written(self, name: str, key: str) -> Any:
        """A key's value without validation: the site's own, or else that of the defaults."""
        return (with_canonical_keys(self.defaults) | with_canonical_keys(self.written.get(name))).get(key)

    def require(self, name: str) -> None:
        if name not in self.written:
            cause, hint = 'there is no site "{name}" in sites.json{hint}', did_you_mean(name, self.written)
            advice = "" if hint else "{command.status} lists the sites"
            raise UsageError(problem("unknown-site", cause, advice, name=name, hint=hint))

    def site(self, name: str) -> Site:
        """Raises UsageError for an unknown name, and DefinitionError for a wrong definition."""
        if name not in self._parsed:
            try:
                site = self._parse(name)
                self._check_members(site, (name,))
            except DefinitionError as error:
                raise self.located(error) from None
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

    @cached_property
    def revision(self) -> str:
        """Changes with the file's text and with the release, so that what was worked out from them can be kept."""
        return f"{__version__} {checksum(self.data)}"

    @cached_property
    def _lines(self) -> KeyLines:
        return KeyLines.of(decoded_text(self.data))

    def _place_of(self, key: str) -> str:
        return f"{self.path}, line {(self._lines.find(key) or self._lines).line}" if self.data else str(self.path)

    def _parse(self, name: str) -> Site:
        self.require(name)
        if name in getattr(self.written, "repeated", ()):
            raise DefinitionError(name, {"name": "is there twice; rename or remove one of the two"})
        if repeated := dict.fromkeys(repeated_keys(self.written[name]), _REPEATED):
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


@lru_cache(maxsize=1024)
def _looks_like_private(key: str) -> bool:
    key = key.strip().lower()
    return "priv" in key or bool(get_close_matches(key, ["private"], cutoff=0.7))
