"""The ways in which frameworks pack state into JSON. A packed value may be used twice, or hold itself."""

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

_ASTRO_ARRAYS, _ASTRO_MAP = (1, 5), 4
# The names of types, in Nuxt's spelling and in React Router's.
_SETS, _MAPS, _TEXTS = ("Set", "S"), ("Map", "M"), ("Date", "D", "BigInt", "B", "URL", "U")
_SETTLED = re.compile(r"([PE])(\d+):")

PUSH = "self.__next_f.push("
# A chunk of the stream is text or, with the number 3, bytes in Base64.
_CHUNK = re.compile(re.escape(PUSH) + r'\[([13]),\s*(?=")')
# A row is `id:JSON`, or `id:Tlength,text`, or the same with another letter for bytes. Other letters are code and hints.
_ROW = re.compile(rb"([0-9a-f]*):(?:([TAOobUSsLlGgMmV])([0-9a-f]+),)?")
_REFERENCE = re.compile(r"\$([L@QW]?)([0-9a-f]+)((?::[^:]+)*)")
_PROPS = 3
_JSON = json.JSONDecoder(strict=False)

# Each Map, and the row of pairs that fills it once their own references are resolved.
_Maps = list[tuple[dict[str, Any], Any]]


def unflatten(table: Any, promised: Mapping[int, int] | None = None) -> Any:
    """Nuxt 3 and React Router list each value once, and refer to it by its position. The first is the whole.

    `promised` has the position of each value that came later, by the number of its promise.
    """
    if not isinstance(table, list):
        raise ValueError("it is no array")
    built: dict[int, Any] = {}

    def value_at(position: Any) -> Any:
        # A negative position stands for `undefined` or the like.
        if not isinstance(position, int) or not 0 <= position < len(table):
            return None
        if position in built:
            return built[position]
        packed = table[position]
        if isinstance(packed, dict):
            return object_at(position, named(packed))
        if not isinstance(packed, list):
            return packed
        kind, content = (packed[0], packed[1:]) if packed and isinstance(packed[0], str) else ("Set", packed)
        if kind in _SETS:
            members = built[position] = []
            members += map(value_at, content)
            return members
        if kind in _MAPS:
            return object_at(position, zip(map(key_at, content[::2]), content[1::2], strict=False))
        # An object without a prototype.
        if kind == "null":
            return object_at(position, zip(map(str, content[::2]), content[1::2], strict=False))
        inner = content[0] if content else None
        if kind == "N" and isinstance(inner, dict):
            return object_at(position, named(inner))
        if kind == "P" and isinstance(inner, int):
            inner = (promised or {}).get(inner)
        # What is left is a text such as ["Date", "2026-03-01"], or a wrapper such as ["Reactive", 7].
        built[position] = None
        built[position] = inner if kind in _TEXTS else value_at(inner)
        return built[position]

    def object_at(position: int, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        built[position] = members
        members.update({name: value_at(member) for name, member in pairs})
        return members

    def key_at(position: Any) -> str:
        key = value_at(position)
        return str(position if isinstance(key, dict | list) else key)

    def named(members: dict[str, Any]) -> Iterable[tuple[str, Any]]:
        """React Router refers to names by position too, as in "_7"."""
        for key, member in members.items():
            yield key_at(int(key[1:])) if key[:1] == "_" and key[1:].isdecimal() else key, member

    return value_at(0)


def unflatten_stream(stream: str) -> Any:
    """React Router's first line is a table. Each later one settles a promise, and adds the values that it needs."""
    first, *later = stream.split("\n")
    table, promised = json.loads(first, strict=False), {}
    for line in later:
        if isinstance(table, list) and (settled := _SETTLED.match(line)):
            more = json.loads(line[settled.end() :], strict=False)
            if settled[1] == "P":
                promised[int(settled[2])] = len(table) if isinstance(more, list) else more
            table += more if isinstance(more, list) else []
    return unflatten(table, promised)


def untag(props: Any) -> Any:
    """Astro writes each value as a pair of its type and itself."""
    if isinstance(props, dict):
        return {key: untag(pair) for key, pair in props.items()}
    if not isinstance(props, list) or len(props) != 2:
        return None
    kind, value = props
    if kind in _ASTRO_ARRAYS and isinstance(value, list):
        return [untag(member) for member in value]
    if kind == _ASTRO_MAP and isinstance(value, list):
        return from_pairs([untag(pair) for pair in value])
    return untag(value) if isinstance(value, dict) else value


def from_pairs(pairs: Any) -> dict[str, Any]:
    """A Map, as the object that JMESPath can read. A key that is no text or number gives way to its position."""
    found = (pair for pair in pairs if isinstance(pair, list) and len(pair) == 2) if isinstance(pairs, list) else ()
    return {str(at if isinstance(key, dict | list) else key): value for at, (key, value) in enumerate(found)}


def read_flight(scripts: list[str]) -> list[Any]:
    """What Next.js's app router streams into a page, which React calls Flight.

    It gives the data of all components side by side, since their places change with each release of a site.
    """
    chunks = (chunk for script in scripts for chunk in _CHUNK.finditer(script))
    rows = _rows(b"".join(map(_bytes_of, chunks)))
    found: list[Any] = []
    maps: _Maps = []
    pending = [(row, True) for row in reversed(rows.values()) if isinstance(row, list | dict)]
    while pending:
        node, is_data = pending.pop()
        if _is_element(node):
            # An element whose type is a reference is a component. The others are plain HTML.
            pending.append((node[_PROPS], str(node[1]).startswith("$")))
            continue
        if is_data and not (isinstance(node, list) and any(map(_is_element, node))):
            found.append(node)
        for key, value in reversed(list(node.items() if isinstance(node, dict) else enumerate(node))):
            if isinstance(value, list | dict):
                pending.append((value, False))
            elif isinstance(value, str) and value.startswith("$"):
                node[key] = _resolved(value, rows, maps)
    for members, pairs in maps:
        members.update(from_pairs(pairs))
    for props in found:
        if isinstance(props, dict):
            props.pop("children", None)
    return [data for data in found if data]


def _bytes_of(chunk: re.Match[str]) -> bytes:
    text: str = _JSON.raw_decode(chunk.string, chunk.end())[0]
    return b64decode(text) if chunk[1] == "3" else text.encode(errors="replace")


def _rows(stream: bytes) -> dict[str, Any]:
    rows: dict[str, Any] = {}
    at = 0
    while row := _ROW.match(stream, at):
        if row[2]:
            # Such a row has no line end, and its length is in bytes.
            at = min(row.end() + int(row[3], 16), len(stream))
            rows[row[1].decode()] = stream[row.end() : at].decode(errors="replace") if row[2] == b"T" else None
            continue
        at = stream.find(b"\n", row.end()) + 1 or len(stream)
        if stream.startswith((b"[", b"{", b'"'), row.end()):
            rows[row[1].decode()] = _JSON.decode(stream[row.end() : at].decode(errors="replace"))
    return rows


def _is_element(node: Any) -> bool:
    return isinstance(node, list) and len(node) > _PROPS and node[0] == "$" and isinstance(node[_PROPS], dict)


def _resolved(text: str, rows: dict[str, Any], maps: _Maps) -> Any:
    """What a string with a dollar sign stands for: a date, a big number, a dollar sign, or a part of another row."""
    if text[1:2] in ("D", "n"):
        return text[2:]
    if text.startswith("$$"):
        return text[1:]
    if reference := _REFERENCE.fullmatch(text):
        with suppress(LookupError, TypeError, ValueError):
            value = rows[reference[2]]
            for step in reference[3].split(":")[1:]:
                value = value[step if isinstance(value, dict) else _PROPS if step == "props" else int(step)]
            if reference[1] == "Q":
                maps.append(({}, value))
                return maps[-1][0]
            return None if _is_element(value) else value
    return None
