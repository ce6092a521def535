"""JMESPath, with the few functions that it lacks for making items."""

import json
import re
import unicodedata
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature

from feedspiders.markup.text import html_to_text, parse_fragment

# The selector of a field that the rows do not have, where a default would read something else.
NO_VALUE = "`null`"
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_FIRST_KEY = re.compile(r'(?:\w+\()*(?:(\w+)|("(?:[^"\\]|\\.)*"))')
_NOT_IN_A_SLUG = re.compile(r"[\W_]+")


class _Functions(Functions):
    @signature({"types": ["string"]})
    def _func_text(self, html: str) -> str:
        return html_to_text(html)

    @signature({"types": ["string"]})
    def _func_href(self, html: str) -> str | None:
        return href_in(html) or None

    @signature({"types": ["string"]})
    def _func_slug(self, text: str) -> str:
        return slug_of(text)

    @signature({"types": ["string"]}, {"types": ["number"]}, {"types": ["number"]})
    def _func_part(self, text: str, start: float, end: float) -> str:
        return text[int(start) : int(end)]

    @signature({"types": ["object"]})
    def _func_entries(self, members: dict[str, Any]) -> list[dict[str, Any]]:
        return entries_of(members)


_OPTIONS = jmespath.Options(custom_functions=_Functions())


def search(path: str, document: Any) -> Any:
    try:
        return jmespath.compile(path).search(document, _OPTIONS)
    except (JMESPathError, TypeError, ValueError, RecursionError):
        # A function got a value of the wrong type, which for one item means no value.
        return None


def href_in(html: str) -> str:
    """The address of the first link in some markup."""
    return str(parse_fragment(html).xpath("string(//a/@href)")).strip()


def slug_of(text: str) -> str:
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return _NOT_IN_A_SLUG.sub("-", "".join(letters).lower()).strip("-")


def entries_of(members: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in members.items()]


def json_key(name: str) -> str:
    """As one step of a path."""
    return name if _PLAIN_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=not name.isprintable())


def child_path(path: str, key: str) -> str:
    """The path of a key below `path`, which is empty for the document itself."""
    return f"{path}.{json_key(key)}" if path else json_key(key)


def quoted(text: str) -> str:
    """A text as a JMESPath literal."""
    return "`" + json.dumps(text).replace("`", r"\u0060") + "`" if "'" in text or "\\" in text else f"'{text}'"


def first_key(path: str) -> str | None:
    """The key of the document at which a path starts."""
    found = _FIRST_KEY.match(path.strip())
    return found and (found[1] or str(json.loads(found[2])))
