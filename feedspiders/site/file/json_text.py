"""The text of sites.json: where its parts stand, and changing members while every other character stays as it was."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
# Each takes a whole stretch of what is to stay as one match, which keeps a file of thousands of sites quick.
_CODE_OR_COMMENT = re.compile(rf'((?:{_STRING}|[^"/]++)++)|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_CODE_OR_LAST_COMMA = re.compile(rf'((?:{_STRING}|[^",]++|,(?!\s*[}}\]]))++)|,')
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[{{}}\[\]]")
_GAP = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int
    value: Any


def _blank(found: re.Match[str]) -> str:
    return found[1] or re.sub(".", " ", found[0])


def without_comments(text: str) -> str:
    """With spaces in their place, so that all else keeps its position and its line."""
    return _CODE_OR_COMMENT.sub(_blank, text)


def strings_and_brackets(code: str) -> Iterator[re.Match[str]]:
    """`code` has no comments, and need not be well formed."""
    return _STRING_OR_BRACKET.finditer(code)


def strings_under(key: str, text: str) -> Iterator[str]:
    """What a text that may be broken gives for this key, at any depth, as one string or a list of them."""
    for found in re.finditer(rf'"{key}"\s*:\s*({_STRING}|\[(?:{_STRING}|[\s,])*)', without_comments(text)):
        for string in re.findall(_STRING, found[1]):
            with suppress(ValueError):
                yield json.loads(string)


def _joined(before: str, after: str) -> str:
    """The texts around a member that is gone. A line that it had to itself goes too."""
    line_end = re.match(r"[ \t]*\r?\n", after)
    if line_end and before.rstrip(" \t").endswith("\n"):
        return before.rstrip(" \t") + after[line_end.end() :]
    return before + after.lstrip(" \t")


class JsonObject:
    """The object in a text that is known to be well formed. Each change gives the new text."""

    def __init__(self, text: str, within: "JsonObject | None" = None) -> None:
        """`within` is the object that the text was cut from, whose line ends and indentation it follows."""
        self._text = text
        # With comments and trailing commas blanked out, the standard decoder finds every span.
        self._code = without_comments(text)
        self._strict = _CODE_OR_LAST_COMMA.sub(_blank, self._code)
        self._scan()
        self._newline: str = within._newline if within else "\r\n" if "\r\n" in text else "\n"
        own_step = self._indent_at(self.members[0].start) if self.members else ""
        self._step: str = within._step if within else own_step or "  "

    @property
    def values(self) -> dict[str, Any]:
        return {member.key: member.value for member in self.members}

    def holding(self, wanted: Mapping[str, Any], depth: int = 0) -> str:
        """With just these members. Only what differs is written, also in objects down to `depth` inside it."""
        text, present = self._text, self.values
        # From the end, so that the places of the earlier members still hold.
        for member in reversed(self.members):
            if member.key in wanted and wanted[member.key] != member.value:
                spelt = self._respelt(member, wanted[member.key], depth)
                text = text[: member.value_start] + spelt + text[member.end :]
        if added := {key: value for key, value in wanted.items() if key not in present}:
            text = JsonObject(text, within=self)._with_added(added)
        if gone := present.keys() - wanted.keys():
            text = JsonObject(text, within=self)._without(gone)
        return text

    def with_inner_key(self, outer: str, old: str, new: str) -> str:
        """Renames a member of the object under `outer`."""
        member = next(one for one in self.members if one.key == outer)
        inner = JsonObject(self._text[member.value_start : member.end])
        start = member.value_start + next(one.start for one in inner.members if one.key == old)
        return self._text[:start] + self._dump(new, "") + self._text[_DECODER.raw_decode(self._strict, start)[1] :]

    def _respelt(self, member: Member, value: Any, depth: int) -> str:
        indent = self._indent_at(member.start)
        if depth and isinstance(member.value, dict) and isinstance(value, dict):
            inner = JsonObject(indent + self._text[member.value_start : member.end], within=self)
            return inner.holding(value, depth - 1).removeprefix(indent)
        return self._dump(value, indent)

    def _with_added(self, additions: Mapping[str, Any]) -> str:
        text, outer = self._text, self._indent_at(self._open)
        last = self.members[-1] if self.members else None
        own_line = last is not None and "\n" in text[self._open : last.start]
        indent = self._indent_at(last.start) if last and own_line else outer + self._step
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

    def _without(self, keys: Collection[str]) -> str:
        text, following = self._text, self._close
        # The member that comes to be last loses its comma, unless the object ends with one.
        is_last = "," not in self._code[self.members[-1].end : self._close]
        for member in reversed(self.members):
            comma, following = self._code.find(",", member.end, following), member.start
            if comma >= 0 and (is_last or member.key in keys):
                text = text[:comma] + text[comma + 1 :]
            if member.key in keys:
                text = _joined(text[: member.start], text[member.end :])
            else:
                is_last = False
        return text

    def _scan(self) -> None:
        self._open, self.members = self._strict.index("{"), list[Member]()
        position = self._skip(self._open + 1)
        while self._strict[position] != "}":
            key, key_end = _DECODER.raw_decode(self._strict, position)
            value_start = self._skip(key_end)
            value, end = _DECODER.raw_decode(self._strict, value_start)
            self.members.append(Member(key, position, value_start, end, value))
            position = self._skip(end)
        self._close = position

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._strict, position)
        return gap.end() if gap else position

    def _indent_at(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", self._newline + indent)
