"""Changing one member of a JSON text while every other character, comments included, stays as it was."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# Each takes a whole stretch of what is to stay as one match, which keeps a file of thousands of sites quick.
_CODE_OR_COMMENT = re.compile(rf'((?:{_STRING}|[^"/]++)++)|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_CODE_OR_LAST_COMMA = re.compile(rf'((?:{_STRING}|[^",]++|,(?!\s*[}}\]]))++)|,')
_GAP = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def _blank(found: re.Match[str]) -> str:
    return found[1] or " " * len(found[0])


class JsonObject:
    """The object at a path of keys in a text that is known to be well formed. Each change gives the new text."""

    def __init__(self, text: str, *path: str) -> None:
        self._text = text
        # With comments and trailing commas blanked out, the standard decoder finds every span.
        self._code = _CODE_OR_COMMENT.sub(_blank, text)
        self._strict = _CODE_OR_LAST_COMMA.sub(_blank, self._code)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._scan(self._strict.index("{"))
        self._step = self._indent_at(self._members[0].start) if self._members else ""
        for key in path:
            self._scan(self._find(key).value_start)

    @property
    def keys(self) -> list[str]:
        return [member.key for member in self._members]

    def with_value(self, key: str, value: Any) -> str:
        if key not in self.keys:
            return self.with_added({key: value})
        member = self._find(key)
        return (
            self._text[: member.value_start]
            + self._dump(value, self._indent_at(member.start))
            + self._text[member.end :]
        )

    def with_key(self, old: str, new: str) -> str:
        start = self._find(old).start
        return self._text[:start] + self._dump(new, "") + self._text[_DECODER.raw_decode(self._strict, start)[1] :]

    def with_added(self, additions: Mapping[str, Any]) -> str:
        text, outer = self._text, self._indent_at(self._open)
        last = self._members[-1] if self._members else None
        own_line = last is not None and "\n" in text[self._open : last.start]
        indent = self._indent_at(last.start) if last and own_line else outer + (self._step or "  ")
        lines = [
            f"{self._newline}{indent}{self._dump(key, '')}: {self._dump(value, indent)}"
            for key, value in additions.items()
        ]
        # New members go after any comment that ends the object.
        end = len(text[: self._close].rstrip())
        closing = text[end:] if "\n" in text[end : self._close] else self._newline + outer + text[self._close :]
        head = text[:end]
        if last and "," not in self._code[last.end : self._close]:
            head = f"{text[: last.end]},{text[last.end : end]}"
        return head + ",".join(lines) + closing

    def without(self, key: str) -> str:
        member = self._find(key)
        position = self._members.index(member)
        following = self._members[position + 1].start if member is not self._members[-1] else self._close
        comma = self._code.find(",", member.end, following)
        if comma < 0 and position:
            comma = self._code.find(",", self._members[position - 1].end, member.start)
        before, after = self._text[: member.start], self._text[member.end :]
        if comma >= member.end:
            after = after[: comma - member.end] + after[comma - member.end + 1 :]
        elif comma >= 0:
            before = before[:comma] + before[comma + 1 :]
        line_end = re.match(r"[ \t]*\r?\n", after)
        if line_end and before.rstrip(" \t").endswith("\n"):
            return before.rstrip(" \t") + after[line_end.end() :]
        return before + after.lstrip(" \t")

    def _scan(self, opening: int) -> None:
        self._open, self._members = opening, list[_Member]()
        position = self._skip(opening + 1)
        while self._strict[position] != "}":
            key, key_end = _DECODER.raw_decode(self._strict, position)
            value_start = self._skip(key_end)
            _, end = _DECODER.raw_decode(self._strict, value_start)
            self._members.append(_Member(key, position, value_start, end))
            position = self._skip(end)
        self._close = position

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._strict, position)
        return gap.end() if gap else position

    def _find(self, key: str) -> _Member:
        return next(member for member in self._members if member.key == key)

    def _indent_at(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._step or "  ").replace("\n", self._newline + indent)
