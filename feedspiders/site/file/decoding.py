"""JSON as people save it, and what to say when it is broken."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import jsonyx
import jsonyx.allow

from feedspiders.errors import UsageError
from feedspiders.site.file.lines import unbalanced_bracket

_UNBALANCED = ("Unterminated object", "Unterminated array", "Expecting end of file")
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


def repeated_keys(value: Any, path: str = "") -> Iterator[str]:
    """The dotted paths of the keys that stand twice in one object."""
    if isinstance(value, dict):
        yield from (path + key for key in getattr(value, "repeated", ()))
        for key, member in value.items():
            if isinstance(member, dict):
                yield from repeated_keys(member, f"{path}{key}.")


def all_pairs(value: Any) -> Iterable[tuple[str, Any]]:
    """An object's members, with those that a repeated key hides."""
    return value.pairs if isinstance(value, _Repeating) else value.items() if isinstance(value, dict) else ()


def decode(data: bytes | str, path: Path) -> Any:
    """It takes any Unicode encoding, with comments and trailing commas."""
    try:
        return jsonyx.loads(
            data, allow=jsonyx.allow.COMMENTS | jsonyx.allow.TRAILING_COMMA, hooks={"object": _as_object}
        )
    except jsonyx.TruncatedSyntaxError as error:
        if error.msg in _UNBALANCED and (bracket := unbalanced_bracket(text_of(data))):
            raise UsageError(f"{path}, line {bracket[0]}: {bracket[1]}") from None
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


def text_of(data: bytes | str) -> str:
    return data if isinstance(data, str) else data.decode(jsonyx.detect_encoding(data), errors="replace")
