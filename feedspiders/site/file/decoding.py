"""sites.json as people save it: decoding it, and finding the line to look at when it is wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jsonyx
import jsonyx.allow

from feedspiders.errors import UsageError
from feedspiders.site import canonical_key
from feedspiders.site.file.json_text import JsonObject, strings_and_brackets, without_comments

_UNBALANCED = ("Unterminated object", "Unterminated array", "Expecting end of file")
_HINTS = {
    "unicode error": "save the file as UTF-8",
    "backslash": 'write each backslash twice, as in "\\\\d+"',
}

_CLOSER_OF = {"{": "}", "[": "]"}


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
        if error.msg in _UNBALANCED and (bracket := _unbalanced_bracket(decoded_text(data))):
            raise UsageError(f"{path}, line {bracket[0]}: {bracket[1]}") from None
        near = (error.text or "").strip()
        hint = next((hint for sign, hint in _HINTS.items() if sign in error.msg), "fix it and try again")
        if any(quote in near for quote in "“”„‘’") or near.startswith("'"):
            hint = 'JSON needs straight double quotes (")'
        if near.startswith("```"):
            hint = "remove the ``` lines around the JSON"
        cause = error.msg.replace("Missing commas are not allowed", "a comma is missing")
        if not data.strip():
            cause, hint = "the file is empty", 'the least it needs is {"sites": {}}'
        raise UsageError(f"{path}, line {error.lineno}, column {error.colno}: {cause}; {hint}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be read as JSON: {error}") from None


def decoded_text(data: bytes | str) -> str:
    return data if isinstance(data, str) else data.decode(jsonyx.detect_encoding(data), errors="replace")


@dataclass
class KeyLines:
    """A key's line, and the keys of its value, in a text that is well formed."""

    line: int = 1
    # The value's text if it is an object, and the line on which that starts.
    _text: str = ""
    _first_line: int = 1

    @classmethod
    def of(cls, text: str) -> "KeyLines":
        return cls(1, text if without_comments(text).lstrip().startswith("{") else "")

    @cached_property
    def keys(self) -> dict[str, "KeyLines"]:
        """Of a repeated key, the last counts."""
        keys, text, line, counted_to = {}, self._text, self._first_line, 0
        for member in JsonObject(text).members if text else ():
            line, counted_to = line + text.count("\n", counted_to, member.start), member.start
            inner = text[member.value_start : member.end] if isinstance(member.value, dict) else ""
            keys[member.key] = KeyLines(line, inner, line + text.count("\n", member.start, member.value_start))
        return keys

    def find(self, path: str) -> "KeyLines | None":
        """The deepest key along a path such as "fields.price", however the file spells it."""
        for written, inner in reversed(self.keys.items()):
            for key in filter(None, (written, written.strip(), canonical_key(written))):
                if path == key:
                    return inner
                if path.startswith(f"{key}."):
                    return inner.find(path.removeprefix(f"{key}.")) or inner
        return None


class _Token(NamedTuple):
    text: str
    line: int
    # That of its line.
    indent: int
    starts_line: bool


def _tokens(text: str) -> Iterator[_Token]:
    for number, line in enumerate(without_comments(text).split("\n"), 1):
        margin = line[: len(line) - len(line.lstrip())]
        for found in strings_and_brackets(line):
            yield _Token(found[0], number, len(margin.expandtabs(4)), found.start() == len(margin))


@dataclass(slots=True)
class _Bracket:
    token: _Token
    # The indentation of the first line that starts inside it.
    inner_indent: int | None = None


def _unbalanced_bracket(text: str) -> tuple[int, str] | None:
    """The line where a bracket is missing or too many, and what to say.

    A parser notices that only at the end of the file. The indentation shows what was meant.
    """
    open_brackets: list[_Bracket] = []
    before = _Token("", 1, 0, False)
    for token in _tokens(text):
        if open_brackets and token.starts_line and (cause := _misfit(open_brackets[-1], token, before)):
            return cause
        if token.text in _CLOSER_OF:
            open_brackets.append(_Bracket(token))
        elif token.text in "}]" and open_brackets:
            open_brackets.pop()
        before = token
    return _unclosed(open_brackets[-1], before) if open_brackets else None


def _misfit(bracket: _Bracket, token: _Token, before: _Token) -> tuple[int, str] | None:
    """For a token that starts a line inside the bracket."""
    opened_at = bracket.token.indent
    if token.text in "}]":
        if token.indent > opened_at:
            return (before if before.text in "}]" and not before.starts_line else token).line, _one_too_many(token)
        return _unclosed(bracket, before) if token.indent < opened_at else None
    if bracket.inner_indent is None:
        bracket.inner_indent = token.indent
    if token.indent <= opened_at and (token.indent or bracket.inner_indent):
        return _unclosed(bracket, before)
    if token.indent > bracket.inner_indent and before.text in "}]":
        return before.line, _one_too_many(before)
    return None


def _unclosed(bracket: _Bracket, last: _Token) -> tuple[int, str]:
    opener = bracket.token
    return (
        last.line,
        f"the {opener.text} of line {opener.line} is not closed; add the missing {_CLOSER_OF[opener.text]}",
    )


def _one_too_many(closer: _Token) -> str:
    return f"there is one {closer.text} too many; remove it"
