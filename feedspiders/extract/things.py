"""The schema.org things that a page describes in JSON-LD, microdata or RDFa, all as JSON-LD objects."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from feedspiders.extract.page import Page
from feedspiders.extract.state.literals import read_value

Thing = dict[str, Any]

_MAX_DEPTH = 6
_VALUE_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")


def json_ld(page: Page) -> Iterator[Thing]:
    # One script at a time, so that a broken one costs no other.
    for script in page.root.iter("script"):
        if script.get("type", "").strip().lower().startswith("application/ld+json"):
            yield from _things(list(_values_in(script.text or "")))


def _values_in(script: str) -> Iterator[Any]:
    """Sites write these by hand: in CDATA or a comment, one after another, with a comma or a semicolon too many."""
    at = 0
    with suppress(ValueError, RecursionError):
        while start := _VALUE_START.search(script, at):
            value, at = read_value(script, start.start())
            yield value


def microdata(page: Page) -> Iterator[Thing]:
    if "itemscope" in page.text:
        from extruct.uniform import _umicrodata_microformat as as_json_ld
        from extruct.w3cmicrodata import MicrodataExtractor

        # Themes mix up the two attributes that hold a property's value.
        for node in page.root.xpath("//link[@itemprop and not(@href)] | //meta[@itemprop and not(@content)]"):
            node.set("href" if node.tag == "link" else "content", node.get("content") or node.get("href", ""))
        items = _extracted(MicrodataExtractor().extract_items, page.root, page)
        yield from _things(as_json_ld(items, "http://schema.org"))


def rdfa(page: Page) -> Iterator[Thing]:
    if "typeof=" in page.text:
        from extruct.rdfa import RDFaExtractor

        for thing in _extracted(RDFaExtractor().extract, page.text.encode(errors="replace"), page):
            yield {local_name(name): value for name, value in thing.items()}


def _extracted(extract: Callable[..., Any], source: Any, page: Page) -> list[Any]:
    try:
        return list(extract(source, base_url=page.base_url))
    except Exception:  # extruct passes on whatever its parsers raise; the next vocabulary may still be sound.
        return []


def _things(value: Any, depth: int = 0) -> Iterator[Thing]:
    """The objects of a document, out of the lists and wrappers around them."""
    for thing in each(value):
        if isinstance(thing, dict) and depth < _MAX_DEPTH:
            yield thing
            yield from _things([*each(thing.get("@graph")), *each(thing.get("mainEntity"))], depth + 1)
        elif isinstance(thing, list) and depth < _MAX_DEPTH:
            yield from _things(thing, depth + 1)


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def local_name(name: str) -> str:
    return re.split(r"[/#:]", name)[-1]


def types_of(thing: Thing) -> set[str]:
    return {local_name(name) for name in each(thing.get("@type")) if isinstance(name, str)}


def is_a(thing: Thing, kind: re.Pattern[str]) -> bool:
    return any(map(kind.fullmatch, types_of(thing)))


def index_by_id(things: list[Thing]) -> dict[str, Thing]:
    return {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and len(thing) > 1}


def resolved(thing: Thing, by_id: dict[str, Thing]) -> Thing:
    return by_id.get(thing["@id"], {}) | thing if isinstance(thing.get("@id"), str) else thing


def scalar(value: Any, wanted: tuple[str, ...], by_id: dict[str, Thing]) -> str:
    if isinstance(value, dict):
        thing = resolved(value, by_id)
        value = next((each(thing[name])[0] for name in wanted if thing.get(name)), None)
        value = value.get("@value") if isinstance(value, dict) else value
    return str(value).strip() if isinstance(value, str | int | float) else ""
