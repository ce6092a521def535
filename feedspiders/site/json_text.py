"""The text of sites.json: decoding it as people save it, finding the line of a mistake, and editing it in place."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jsonyx
import jsonyx.allow

from feedspiders.errors import UsageError
from feedspiders.site import canonical_key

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


def _without_comments(text: str) -> str:
    """With spaces in their place, so that all else keeps its position and its line."""
    return _CODE_OR_COMMENT.sub(_blank, text)


def _strings_and_brackets(code: str) -> Iterator[re.Match[str]]:
    """`code` has no comments, and need not be well formed."""
    return _STRING_OR_BRACKET.finditer(code)


def strings_under(key: str, text: str) -> Iterator[str]:
    """What a text that may be broken gives for this key, at any depth, as one string or a list of them."""
    for found in re.finditer(rf'"{key}"\s*:\s*({_STRING}|\[(?:{_STRING}|[\s,])*)', _without_comments(text)):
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
        self._code = _without_comments(text)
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


# sites.json as people save it: decoding it, and finding the line to look at when it is wrong.


_UNBALANCED = ("Unterminated object", "Unterminated array", "Expecting end of file")
_HINTS = {
    "unicode error": "save the file as UTF-8",
    "backslash": 'write each backslash twice, as in "\\\\d+"',
}

_CLOSER_OF = {"{": "}", "[": "]"}


class _Repeating(dict[str, Any]):
    """An object in which some keys stand more than once."""

    repeated: list[str]
    pairs: list[tuple[str, Any]]


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = _Repeating(members)
    repeating.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    repeating.pairs = pairs
    return repeating


def repeated_keys(value: Any, path: str = "") -> Iterator[str]:
    """The dotted paths of the keys that stand twice in one object."""
    if isinstance(value, dict):
        yield from (path + key for key in getattr(value, "repeated", ()))
        for key, member in value.items():
            if isinstance(member, dict):
                yield from repeated_keys(member, f"{path}{key}.")


def all_pairs(value: Any) -> Iterable[tuple[str, Any]]:
    """An object's members, with those that a repeated key hides."""
    return value.pairs if isinstance(value, _Repeating) else value.items() if isinstance(value, dict) else ()


def decode(data: bytes | str, path: Path) -> Any:
    """It takes any Unicode encoding, with comments and trailing commas."""
    try:
        return jsonyx.loads(
            data, allow=jsonyx.allow.COMMENTS | jsonyx.allow.TRAILING_COMMA, hooks={"object": _as_object}
        )
    except jsonyx.TruncatedSyntaxError as error:
        if error.msg in _UNBALANCED and (bracket := _unbalanced_bracket(decoded_text(data))):
            raise UsageError(f"{path}, line {bracket[0]}: {bracket[1]}") from None
        near = (error.text or "").strip()
        hint = next((hint for sign, hint in _HINTS.items() if sign in error.msg), "fix it and try again")
        if any(quote in near for quote in "“”„‘’") or near.startswith("'"):
            hint = 'JSON needs straight double quotes (")'
        if near.startswith("```"):
            hint = "remove the ``` lines around the JSON"
        cause = error.msg.replace("Missing commas are not allowed", "a comma is missing")
        if not data.strip():
            cause, hint = "the file is empty", 'the least it needs is {"sites": {}}'
        raise UsageError(f"{path}, line {error.lineno}, column {error.colno}: {cause}; {hint}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be read as JSON: {error}") from None


def decoded_text(data: bytes | str) -> str:
    return data if isinstance(data, str) else data.decode(jsonyx.detect_encoding(data), errors="replace")


@dataclass
class KeyLines:
    """A key's line, and the keys of its value, in a text that is well formed."""

    line: int = 1
    # The value's text if it is an object, and the line on which that starts.
    _text: str = ""
    _first_line: int = 1

    @classmethod
    def of(cls, text: str) -> "KeyLines":
        return cls(1, text if _without_comments(text).lstrip().startswith("{") else "")

    @cached_property
    def keys(self) -> dict[str, "KeyLines"]:
        """Of a repeated key, the last counts."""
        keys, text, line, counted_to = {}, self._text, self._first_line, 0
        for member in JsonObject(text).members if text else ():
            line, counted_to = line + text.count("\n", counted_to, member.start), member.start
            inner = text[member.value_start : member.end] if isinstance(member.value, dict) else ""
            keys[member.key] = KeyLines(line, inner, line + text.count("\n", member.start, member.value_start))
        return keys

    def find(self, path: str) -> "KeyLines | None":
        """The deepest key along a path such as "fields.price", however the file spells it."""
        for written, inner in reversed(self.keys.items()):
            for key in filter(None, (written, written.strip(), canonical_key(written))):
                if path == key:
                    return inner
                if path.startswith(f"{key}."):
                    return inner.find(path.removeprefix(f"{key}.")) or inner
        return None


class _Token(NamedTuple):
    text: str
    line: int
    # That of its line.
    indent: int
    starts_line: bool


def _tokens(text: str) -> Iterator[_Token]:
    for number, line in enumerate(_without_comments(text).split("\n"), 1):
        margin = line[: len(line) - len(line.lstrip())]
        for found in _strings_and_brackets(line):
            yield _Token(found[0], number, len(margin.expandtabs(4)), found.start() == len(margin))


@dataclass(slots=True)
class _Bracket:
    token: _Token
    # The indentation of the first line that starts inside it.
    inner_indent: int | None = None


def _unbalanced_bracket(text: str) -> tuple[int, str] | None:
    """The line where a bracket is missing or too many, and what to say.

    A parser notices that only at the end of the file. The indentation shows what was meant.
    """
    open_brackets: list[_Bracket] = []
    before = _Token("", 1, 0, False)
    for token in _tokens(text):
        if open_brackets and token.starts_line and (cause := _misfit(open_brackets[-1], token, before)):
            return cause
        if token.text in _CLOSER_OF:
            open_brackets.append(_Bracket(token))
        elif token.text in "}]" and open_brackets:
            open_brackets.pop()
        before = token
    return _unclosed(open_brackets[-1], before) if open_brackets else None


def _misfit(bracket: _Bracket, token: _Token, before: _Token) -> tuple[int, str] | None:
    """For a token that starts a line inside the bracket."""
    opened_at = bracket.token.indent
    if token.text in "}]":
        if token.indent > opened_at:
            return (before if before.text in "}]" and not before.starts_line else token).line, _one_too_many(token)
        return _unclosed(bracket, before) if token.indent < opened_at else None
    if bracket.inner_indent is None:
        bracket.inner_indent = token.indent
    if token.indent <= opened_at and (token.indent or bracket.inner_indent):
        return _unclosed(bracket, before)
    if token.indent > bracket.inner_indent and before.text in "}]":
        return before.line, _one_too_many(before)
    return None


def _unclosed(bracket: _Bracket, last: _Token) -> tuple[int, str]:
    opener = bracket.token
    return (
        last.line,
        f"the {opener.text} of line {opener.line} is not closed; add the missing {_CLOSER_OF[opener.text]}",
    )


def _one_too_many(closer: _Token) -> str:
    return f"there is one {closer.text} too many; remove it"
