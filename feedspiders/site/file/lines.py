"""Finding the line of sites.json to look at. This runs only after a mistake was found."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from feedspiders.site import canonical_key

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/|[{}\[\]:\n]', re.DOTALL)
_INDENT = re.compile(r"[ \t]*")
_CLOSER_OF = {"{": "}", "[": "]"}


class _Token(NamedTuple):
    text: str
    line: int
    # That of its line.
    indent: int
    starts_line: bool


def _tokens(text: str) -> Iterator[_Token]:
    """The strings, brackets and colons."""
    line, line_start, first_on_line, indent = 1, 0, -1, 0
    for found in _TOKEN.finditer(text):
        if found[0][0] in "\n/":
            if breaks := found[0].count("\n"):
                line, line_start = line + breaks, text.rindex("\n", 0, found.end()) + 1
            continue
        if first_on_line < line_start and (blank := _INDENT.match(text, line_start)):
            first_on_line, indent = blank.end(), len(blank[0].expandtabs(4))
        yield _Token(found[0], line, indent, found.start() == first_on_line)


@dataclass(slots=True)
class KeyLines:
    """A key's line, and the keys of its value. Of a repeated key, the last counts."""

    line: int = 1
    keys: dict[str, "KeyLines"] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str) -> "KeyLines":
        """For a text that is well formed."""
        root = latest = cls()
        open_values, before = [], _Token('""', 1, 0, False)
        for token in _tokens(text):
            if token.text in _CLOSER_OF:
                open_values.append(latest)
            elif token.text in "}]":
                latest = open_values.pop()
            elif token.text == ":":
                latest = open_values[-1].keys[json.loads(before.text)] = cls(before.line)
            before = token
        return root

    def find(self, path: str) -> "KeyLines | None":
        """The deepest key along a path such as "fields.price", however the file spells it."""
        for written, inner in reversed(self.keys.items()):
            for key in filter(None, (written, written.strip(), canonical_key(written))):
                if path == key:
                    return inner
                if path.startswith(f"{key}."):
                    return inner.find(path.removeprefix(f"{key}.")) or inner
        return None


@dataclass(slots=True)
class _Bracket:
    token: _Token
    # The indentation of the first line that starts inside it.
    inner_indent: int | None = None


def unbalanced_bracket(text: str) -> tuple[int, str] | None:
    """The line where a bracket is missing or too many, and what to say.

    A parser notices that only at the end of the file. The indentation shows what was meant.
    """
    open_brackets: list[_Bracket] = []
    before = _Token("", 1, 0, False)
    for token in _tokens(text):
        if open_brackets and token.starts_line and (problem := _misfit(open_brackets[-1], token, before)):
            return problem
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
