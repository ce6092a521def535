"""The ways in which frameworks pack state into JSON. A packed value may be used twice, or hold itself."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

_ASTRO_ARRAYS, _ASTRO_MAP = (1, 5), 4
# The names of types, in Nuxt's spelling and in React Router's.
_SETS, _MAPS, _TEXTS = ("Set", "S"), ("Map", "M"), ("Date", "D", "BigInt", "B", "URL", "U")
_SETTLED = re.compile(r"([PE])(\d+):")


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
