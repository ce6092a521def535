"""CSS over JSON, as JMESPath.

html2rss turns JSON into elements: <object> holds an element for each key, and <array> holds its members.
JMESPath cannot search at every depth, so a key is read where the selector puts it.
"""

import re
from dataclasses import dataclass

from feedspiders.importers.dialects import css_members, json_key
from feedspiders.importers.translation import Untranslatable

_MAX_LENGTH = 2_000
_STEP = re.compile(
    r"\s*(?P<child>>)?\s*(?P<name>[\w-]+|\*)"
    r"(?::has\(\s*>?\s*(?P<has>[\w-]+)\s*\)|:(?P<end>first|last)(?:-child|-of-type)?"
    r"|:(?:nth-child|nth-of-type|nth|eq)\((?P<number>[1-9][0-9]{0,8})\))?(?=[\s>]|$)"
)
# The members of the document, or of the lists at its top.
_TOP_LISTS = "([] || *[*][])"


@dataclass(slots=True)
class _Path:
    text: str = "@"
    is_list: bool = False
    # The kind of the last step: "", "key", "object" or "array".
    last: str = ""

    def step(self, name: str, is_child: bool) -> None:
        if self.last == "key" and name != "array" and not (is_child and name == "object"):
            # The key may hold an object or a list of them.
            self.text, self.is_list = self._piped("[]") if self.is_list else f"[{self.text}][]", True
        if name == "array":
            self.text = self._piped("[]") if self.is_list else self.text
            self.is_list, self.last = True, "array"
        elif name == "object" or (name == "*" and self.last != "object"):
            self.last = "object"
        elif name == "*":
            self.text = self._piped("[].* | []") if self.is_list else self._dotted("*")
            self.is_list, self.last = True, "key"
        else:
            self.text = self._piped(f"[].{json_key(name)}") if self.is_list else self._dotted(json_key(name))
            self.last = "key"

    def narrow(self, step: re.Match[str]) -> None:
        if not (step["has"] or step["end"] or step["number"]):
            return
        if not self.is_list or self.last != "object":
            raise Untranslatable(f"{step[0].strip()!r} has no counterpart in JMESPath")
        if step["has"]:
            self.text = self._piped(f"[?{json_key(step['has'])}]")
        else:
            index = -1 if step["end"] == "last" else int(step["number"] or 1) - 1
            self.text, self.is_list = self._piped(f"[{index}]"), False

    def _piped(self, following: str) -> str:
        return f"{self.text} | {following}"

    def _dotted(self, following: str) -> str:
        return following if self.text == "@" else f"{self.text}.{following}"


def of_items(css: str) -> str:
    paths = []
    for member in css_members(css):
        path = _translate(member, _Path(_TOP_LISTS if re.match(r"array\b(?!-)", member) else "@"))
        # A lone object would be taken for a list of its values.
        paths.append(path.text if path.is_list or path.text == "@" else f"[{path.text}][]")
    return union(paths)


def of_field(css: str) -> str:
    return union([_translate(member, _Path(last="object")).text for member in css_members(css)])


def union(paths: list[str]) -> str:
    return f"[{', '.join(paths)}][]" if len(paths) > 1 else next(iter(paths), "@")


def _translate(css: str, path: _Path) -> _Path:
    position = 0
    while position < len(css):
        step = _STEP.match(css, position) if len(css) <= _MAX_LENGTH else None
        if not step:
            raise Untranslatable(f"{css!r:.200} has no counterpart in JMESPath")
        path.step(step["name"], bool(step["child"]))
        path.narrow(step)
        position = step.end()
    return path
