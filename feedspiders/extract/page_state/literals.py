"""Data that is written as JavaScript. It is read as text, and never run."""

import json
import re
from base64 import b64decode
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import chompjs

from feedspiders.extract.page_state.packed import from_pairs

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_NAME = r"[A-Za-z_$][\w$]*+"
_UP_TO_BRACKET = re.compile(rf"""(?:[^"'`/\[\]{{}}()]++|{_STRING}|{_COMMENT}|/(?!\*))*+([\[\]{{}}()])""", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[^,;\]}}]*", re.DOTALL)
# What chompjs would turn into text or cannot read. Strings and comments are matched so that nothing in them is touched.
_SPECIAL = re.compile(
    rf"(?P<string>{_STRING})|{_COMMENT}|new Date\((?P<moment>[^()]*)\)"
    rf"|(?<![\w$.])(?:(?P<bare>Object\.create\(null\))|{_NAME}\.defer\((?P<promise>\d+)\))"
    rf"|(?<![\w$.])(?P<word>void 0|![01]|Array\(\d+\)|\d+n|{_NAME})(?![\w$]|\s*[:(.])",
    re.DOTALL,
)
_WORDS = {"undefined": "null", "void 0": "null", "NaN": "null", "!0": "true", "!1": "false"}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u\{([0-9a-fA-F]{1,6})\}|(.))", re.DOTALL)
_FUNCTION = re.compile(r"\(function\(([\w$,\s]*)\)\s*\{")
_ASSIGNMENT = re.compile(rf"\s*({_NAME})(?:\.({_NAME})|\[(\d+|{_STRING})\])\s*=\s*")
_RETURN = re.compile(r"\s*return\s*")
_ENCODED = re.compile(rf"((?:(?:JSON\.parse|decodeURIComponent|atob)\(\s*)*+)({_STRING})", re.DOTALL)
_SEPARATOR = re.compile(r"[\s,;)]*")
_PARAMETER = "feedspiders:parameter"
_MAP = "feedspiders:map"
_CONSTRUCTOR = re.compile(rf"{_STRING}|{_COMMENT}|new (?P<kind>Map|Set)\(|[()]", re.DOTALL)
_JSON = json.JSONDecoder(strict=False)
# Scripts are read at a few megabytes a second, and JSON some twenty times as fast.
_MAX_SCRIPT = 5_000_000


def read_value(text: str, start: int = 0, settled: Mapping[str, Any] | None = None) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises ValueError, or RecursionError if it is too deep.

    `settled` has the values of SvelteKit's promises, by their numbers.
    """
    if function := _FUNCTION.match(text, start):
        return _read_call(text, function, settled or {})
    if encoded := _ENCODED.match(text, start):
        return _read_encoded(encoded), encoded.end()
    try:
        return _JSON.raw_decode(text, start)
    except ValueError:
        end = end_of(text, start)
        return _read_literal(text[start:end], settled or {}), end


def read_members(text: str, start: int, settled: Mapping[str, Any]) -> list[Any]:
    """The array that begins at `start`, whose members may be calls."""
    members: list[Any] = []
    at = _after_separator(text, start + 1)
    while text[at : at + 1] not in ("]", ""):
        member, end = read_value(text, at, settled)
        members.append(member)
        at = _after_separator(text, end)
    return members


def end_of(text: str, start: int) -> int:
    """Where the value that begins at `start` ends."""
    if not text.startswith(("{", "[", "("), start):
        scalar = _SCALAR.match(text, start)
        assert scalar
        return scalar.end()
    depth, at = 0, start
    while bracket := _UP_TO_BRACKET.match(text, at, start + _MAX_SCRIPT):
        depth, at = depth + (1 if bracket[1] in "[{(" else -1), bracket.end()
        if not depth:
            return at
    raise ValueError(f"it does not end within {_MAX_SCRIPT:,} characters")


def _after_separator(text: str, at: int) -> int:
    separator = _SEPARATOR.match(text, at)
    assert separator
    return separator.end()


def _read_encoded(found: re.Match[str]) -> Any:
    """JSON inside a string: plain, percent-encoded or in Base64."""
    text = _read_literal(found[2], {})
    if "atob" in found[1] or text.startswith("eyJ"):
        text = b64decode(text).decode()
    return _JSON.decode(unquote(text) if text.startswith("%") else text)


def _read_call(text: str, function: re.Match[str], settled: Mapping[str, Any]) -> tuple[Any, int]:
    """Nuxt 2 and SvelteKit write repeated values once: `(function(a){a.id=7;return {post:a}}({}))`."""
    opening = text.index("(", end_of(text, function.end() - 1))
    end = end_of(text, opening)
    names = [name.strip() for name in function[1].split(",")]
    arguments = _read_literal(f"[{text[opening + 1 : end - 1]}]", settled)
    parameters = {**settled, **dict(zip(names, arguments, strict=False))}
    at = function.end()
    while assignment := _ASSIGNMENT.match(text, at):
        at = end_of(text, assignment.end())
        target, value = parameters.get(assignment[1]), _read_literal(text[assignment.end() : at], parameters)
        if isinstance(target, list):
            target.append(value)
        elif isinstance(target, dict):
            target[assignment[2] or assignment[3].strip("\"'")] = value
        at = _after_separator(text, at)
    if not (returned := _RETURN.match(text, at)):
        raise ValueError("it is code, not data")
    return _read_literal(text[returned.end() : end_of(text, returned.end())], parameters), end


def _read_literal(source: str, parameters: Mapping[str, Any]) -> Any:
    def plain(found: re.Match[str]) -> str:
        if string := found["string"]:
            return _ESCAPE.sub(_json_escape, string) if "\\" in string else string
        if found["bare"] or found["promise"]:
            return "{}" if found["bare"] else f'{{"{_PARAMETER}":"{found["promise"]}"}}'
        if not (word := found["word"]):
            return found["moment"] or ("null" if found["moment"] == "" else "")
        if word in parameters:
            return f'{{"{_PARAMETER}":"{word}"}}'
        value = "[]" if word.startswith("Array(") else word[:-1] if word[0].isdigit() else _WORDS.get(word, word)
        # Without the space, chompjs takes the first of `[false,null]` for text.
        return f"{value} " if value in ("true", "false", "null") else value

    def resolved(members: dict[str, Any]) -> Any:
        if _PARAMETER in members:
            return parameters.get(str(members[_PARAMETER]))
        members.pop("__proto__", None)
        return from_pairs(members[_MAP]) if _MAP in members else members

    source = _without_constructors(source) if "new Map(" in source or "new Set(" in source else source
    options = {"strict": False, "object_hook": resolved}
    members: list[Any] = chompjs.parse_js_object(f"[{_SPECIAL.sub(plain, source)}]", loader_kwargs=options)
    if not members:
        raise ValueError("a value is missing")
    return members[0]


def _without_constructors(source: str) -> str:
    """A Set becomes its array, and a Map an object that holds its pairs."""
    pieces, closers, at = [], [], 0
    for found in _CONSTRUCTOR.finditer(source):
        if found["kind"]:
            piece = f'{{"{_MAP}":' if found["kind"] == "Map" else ""
            pieces += [source[at : found.start()], piece, "[]" if source.startswith(")", found.end()) else ""]
            closers.append("}" if piece else "")
            at = found.end()
        elif found[0] == "(":
            closers.append(")")
        elif found[0] == ")" and closers:
            pieces += [source[at : found.start()], closers.pop()]
            at = found.end()
    return "".join(pieces) + source[at:]


def _json_escape(found: re.Match[str]) -> str:
    if code := found[1] or found[2]:
        return json.dumps(chr(int(code, 16)))[1:-1] if int(code, 16) != ord("'") else r"\u0027"
    return found[0] if found[3] in '"\\/bfnrtu' else f"\\u{ord(found[3]):04x}" if found[3] in "'`" else found[3]
