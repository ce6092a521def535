"""The data that Next.js's app router streams into a page, which React calls Flight."""

import json
import re
from base64 import b64decode
from contextlib import suppress
from typing import Any

from feedspiders.extract.state.packed import from_pairs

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


def read_flight(scripts: list[str]) -> list[Any]:
    """The data of all components, side by side. Their places in the page's tree change with each release of a site."""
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
