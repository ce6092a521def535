"""Parsing XML, YAML and JSON that came from anywhere, and checking its shape."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import yaml
from lxml import etree
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from w3lib.encoding import html_to_unicode

from feedspiders.importers.translation import BrokenFile
from feedspiders.limits import MB, Limits
from feedspiders.markup.text import Node

_MAX_YAML_DEPTH = 50
# What a value counts for besides its text, so that the limit on a file's size also bounds their number.
_YAML_VALUE_BYTES = 64
# What an editor or a paste from a web page leaves in a file.
_YAML_HINTS = {
    rb"(?m)^```": "remove the ``` lines around it",
    rb"(?m)^ *\t": "indent with spaces, not tabs",
    rb"(?m)(^ *|:)\xc2\xa0": "replace its no-break spaces with ordinary ones",
}


def as_text(data: bytes) -> str:
    return html_to_unicode(None, data)[1]


def is_xml(data: bytes) -> bool:
    return data[:1000].lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n").startswith(
        b"<"
    ) and not data.startswith(b"<http")


def load_xml(data: bytes) -> Node:
    """The root. Entities never read a file or an address, and libxml2 bounds how far they expand."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True)
    # XML allows nothing before its declaration, but a pasted file often starts with a blank line.
    blank, declaration, rest = data.partition(b"<?xml ")
    if declaration and not blank.removeprefix(codecs.BOM_UTF8).strip():
        data = declaration + rest.replace(b"?>", b"?>" + b"\n" * blank.count(b"\n"), 1)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        hints = {"EntityRef": 'write each "&" as "&amp;"', "encoding": "save it in the encoding that it declares"}
        hint = next((hint for sign, hint in hints.items() if sign in error.msg), "correct it, or export it again")
        raise BrokenFile(f"it is not well-formed XML: {' '.join(error.msg.split())}; {hint}") from None


class _TextLoader(yaml.CSafeLoader):
    """Leaves scalars as they were typed: `no` is a language, and `010` a parameter."""


def _as_typed(loader: _TextLoader, node: Any) -> str:
    return loader.construct_scalar(node)


for _tag in ("bool", "int", "float", "timestamp", "binary", "value"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_typed)


def load_yaml(data: bytes, limits: Limits) -> list[Any]:
    """The documents that are not empty."""
    try:
        _check_yaml_size(data, limits)
        return [document for document in yaml.load_all(data, _TextLoader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = " ".join(filter(None, (error.problem, error.context)))
        hints = (hint for sign, hint in _YAML_HINTS.items() if re.search(sign, data))
        hint = next(hints, "check its indentation and quotes")
        raise BrokenFile(f"{line}{problem}; {hint}") from None
    except yaml.YAMLError:
        raise BrokenFile("it is not text in UTF-8 or UTF-16") from None


def _check_yaml_size(data: bytes, limits: Limits) -> None:
    """Measures the document as if its aliases were written out, before anything is built from it."""
    size, anchored = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(data, _TextLoader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise BrokenFile(f"the alias *{event.anchor} stands inside what it names")
            size += anchored.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = _YAML_VALUE_BYTES + len(event.value)
            size += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += _YAML_VALUE_BYTES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = size - start
        if len(opened) > _MAX_YAML_DEPTH:
            raise BrokenFile(f"it is nested more than {_MAX_YAML_DEPTH} levels deep")
        if size > limits.file_mb * MB:
            raise BrokenFile(str(limits.exceeded("file_mb", "what it holds, with aliases written out,")))


def load_json(data: bytes, name: str) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise BrokenFile(f"{name} is not JSON (line {error.lineno}: {error.msg}); make the backup again") from None
    except (ValueError, RecursionError):
        raise BrokenFile(f"{name} is not JSON in UTF-8, or is nested too deeply; make the backup again") from None


class ConfigModel(BaseModel):
    """A part of a configuration. Keys that it does not list are kept, so that they can be reported."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {str(key): value for key, value in given.items() if value is not None}
        return {} if given is None else given

    def unknown(self) -> Iterator[str]:
        return iter(self.model_extra or ())


S = TypeVar("S", bound=ConfigModel)


def parse_config(section: type[S], given: Any, what: str, where: str = "") -> S:
    """`where` is the path of keys that leads to `given`, with a final dot. No message quotes a value."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        plain = {"missing": "is missing"} | dict.fromkeys(("model_type", "dict_type"), "must hold keys and values")
        cause = plain.get(problem["type"], problem["msg"].replace("Input should", "must"))
        path = (where + ".".join(map(str, problem["loc"]))).rstrip(".") or "the whole"
        raise BrokenFile(f"in this {what}, {path} {cause}; check its spelling and indentation") from None
