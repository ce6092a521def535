"""The data that a page embeds for its scripts, as one JSON document with a key for each container."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lxml import etree

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.extract.page_state.literals import end_of, read_members, read_value
from feedspiders.extract.page_state.packed import PUSH, read_flight, unflatten, unflatten_stream, untag
from feedspiders.markup.text import Node
from feedspiders.problems import problem

# Shorter data holds no list.
_MIN_LENGTH = 40
# Each value takes some 80 bytes of memory, and a page of 20 MB could hold ten million.
_VALUES_PER_MB = 55_000
# Code has many more assignments than a page has state.
_MAX_TRIES = 300
# The characters of a name that state is assigned to. Minified code has names of a letter or two.
_SHORTEST_NAME, _LONGEST_NAME = 3, 100
_JSON_ATTRIBUTES = etree.XPath(f"//@*[string-length() > {_MIN_LENGTH}][starts-with(., '{{') or starts-with(., '[{{')]")
# The sign comes first in the pattern, since that is what a search can skip to quickly.
_VALUE_START = re.compile(
    r"""=\s*(?=[\[{]|\(function\(|JSON\.parse\(|["'](?:eyJ|%7B|\[?\{\\?"))|\(\s*(?=\[?\s*\{\s*")"""
)
_TARGET = re.compile(r"""(?:window|self|globalThis)\[["']([^"']+)["']\]\s*$|(?<![\w$.])([\w$][\w$.]*)\s*$""")
_GLOBAL = re.compile(r"^(?:window|self|globalThis)\.")
_SVELTEKIT_DATA = re.compile(r"node_ids:\s*\[[\d,\s]*\],\s*data:\s*(?=\[)")
_ROUTER_STREAM = re.compile(r'streamController\.enqueue\((?=")')
_SVELTEKIT_SETTLED = re.compile(r"\.resolve\((?:\{\s*id:\s*(\d+),\s*data:|(\d+),\s*\(\w*\)\s*=>\s*\[)\s*")
# A page may use one name for a value and for a function that it calls with values. The function's key then ends so.
_BESIDE_ITS_NAMESAKE = "()"

# A container's key in the document, whether the key holds a list of all such containers, and its decoder.
_Container = tuple[str, bool, Callable[[], Any]]
_JSON = json.JSONDecoder(strict=False)
_decode = _JSON.decode


@dataclass(slots=True)
class EmbeddedState:
    document: dict[str, Any] = field(default_factory=dict)
    # Why a container is missing. It matters only where no list is found elsewhere.
    refusals: list[CrawlError] = field(default_factory=list)


def read_state(page: Page, only: str | None = None) -> EmbeddedState:
    """`only` names the one key that is wanted."""
    state = EmbeddedState()
    if refusal := size_refusal(page):
        state.refusals.append(refusal)
        return state
    wanted = only and only.removesuffix(_BESIDE_ITS_NAMESAKE)
    lists: dict[str, list[Any]] = {}
    for key, is_one_of_many, decode in _containers(page, wanted, state):
        if wanted not in (None, key):
            continue
        try:
            value = decode()
        except (ValueError, RecursionError) as error:
            state.refusals.append(_refusal(page, key, error))
            continue
        if is_one_of_many:
            lists.setdefault(key, []).append(value)
        elif value or key not in state.document:
            state.document[key] = value
    for key, values in lists.items():
        state.document[key + _BESIDE_ITS_NAMESAKE * (key in state.document)] = values
    return state


def size_refusal(page: Page) -> CrawlError | None:
    """For data that would take far more memory than a page of the allowed size does."""
    most = page.limits.page_mb * _VALUES_PER_MB
    if len(page.text) > most and sum(map(page.text.count, ",{[")) > most:
        return page.limits.exceeded("page_mb", f"the data of {page.url}, once unpacked,")
    return None


def _refusal(page: Page, key: str, error: Exception) -> CrawlError:
    where = f"the state {key} on {page.url}"
    if isinstance(error, RecursionError):
        return page.limits.exceeded("nesting", where)
    return CrawlError(problem("unreadable-state", "{where} cannot be read ({why})", where=where, why=str(error)))


def _containers(page: Page, only: str | None, state: EmbeddedState) -> Iterator[_Container]:
    flight, router = [], []
    for script in page.root.iter("script"):
        text, kind = script.text or "", script.get("type", "").lower()
        if PUSH in text:
            flight.append(text)
        elif _ROUTER_STREAM.search(text):
            router.append(text)
        elif len(text) < _MIN_LENGTH or "ld+json" in kind:
            continue
        elif "json" in kind:
            yield _json_script(script)
        elif data := _SVELTEKIT_DATA.search(text):
            yield "sveltekit", False, partial(_sveltekit_data, page, text, data.end())
        elif (kind in ("", "module") or "script" in kind) and (only or "") in text:
            yield from _assignments(page, text, state)
    if flight:
        yield "__next_f", False, partial(read_flight, flight)
    if router:
        yield "__reactRouterContext", False, partial(_router_stream, router)
    if only not in state.document:
        for value in _JSON_ATTRIBUTES(page.root):
            yield value.attrname, True, partial(_attribute, value)


def _json_script(script: Node) -> _Container:
    if script.get("id") == "__NUXT_DATA__" or script.get("data-nuxt-data") is not None:
        return "__NUXT_DATA__", False, lambda: unflatten(_decode(script.text))
    if script.get("data-sveltekit-fetched") is not None:
        return "sveltekit_fetched", True, partial(_fetched_body, script.text)
    # Older pages wrap the JSON in a comment.
    text = script.text.strip().removeprefix("<!--").removesuffix("-->")
    return script.get("id") or "script", not script.get("id"), partial(_decode, text)


def _router_stream(scripts: list[str]) -> Any:
    chunks = (_JSON.raw_decode(text, chunk.end())[0] for text in scripts for chunk in _ROUTER_STREAM.finditer(text))
    return unflatten_stream("".join(chunks))


def _sveltekit_data(page: Page, text: str, start: int) -> Any:
    """SvelteKit sends the values of promises in later scripts. One may hold promises itself, so the last go first."""
    settled: dict[str, Any] = {}
    scripts = (script.text or "" for script in page.root.iter("script")) if ".defer(" in text else ()
    for call in reversed([call for script in scripts for call in _SVELTEKIT_SETTLED.finditer(script)]):
        with suppress(ValueError):
            settled[call[1] or call[2]] = read_value(call.string, call.end(), settled)[0]
    return read_members(text, start, settled)


def _fetched_body(text: str) -> Any:
    answer = _decode(text)
    body = answer.get("body") if isinstance(answer, dict) else None
    return _decode(body) if isinstance(body, str) and body.startswith(("{", "[")) else None


def _attribute(text: Any) -> Any:
    try:
        value = _decode(text)
    except ValueError:
        # Templates and style settings start with a brace too.
        return None
    return untag(value) if text.getparent().tag == "astro-island" else value


def _assignments(page: Page, text: str, state: EmbeddedState) -> Iterator[_Container]:
    """Values that a script gives to a name, or hands to a function as JSON."""
    at = 0
    for _ in range(_MAX_TRIES):
        if not (sign := _VALUE_START.search(text, at)):
            return
        at = sign.end()
        target = _TARGET.search(text[max(0, sign.start() - _LONGEST_NAME) : sign.start()])
        if not target or len((name := target[1] or target[2]).partition(".")[0]) < _SHORTEST_NAME:
            continue
        key = _GLOBAL.sub("", name)
        try:
            value, end = read_value(text, at)
        except (ValueError, RecursionError) as error:
            if isinstance(error, RecursionError) or key.startswith("__"):
                state.refusals.append(_refusal(page, key, error))
            # Trying each assignment inside a value that cannot be read would read it again and again.
            try:
                value, end = None, end_of(text, at)
            except ValueError:
                return
        if end - at >= _MIN_LENGTH and isinstance(value, dict | list):
            yield key, sign[0].startswith("("), partial(_itself, value)
        at = end


def _itself(value: Any) -> Any:
    return value
