"""A change of a watched page, line by line, and the patterns that would ignore lines like its own."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple
from unicodedata import bidirectional

from markupsafe import Markup

from feedspiders.extract.filters import holds_word
from feedspiders.watch.lines import without_bullet

_TAGS = re.compile(r"<(/?(?:p|br|del|ins))\s*/?>")
# The brackets and arrows that a feed puts around <del> and <ins>, for readers that drop those tags.
_SIGNS = re.compile(r"\[(?:[+−] )?(?=<(?:del|ins)>)|(?<=</del>) [→←] (?=<ins>)|(?<=</(?:del|ins)>)\]")
_SIDE = r"“[^”]*”|\d[\d.]*(?: [^\s,]+)?"
_EDIT_IN_TITLE = re.compile(rf"({_SIDE}) [→←] ({_SIDE})")
_NUMBER, _ANY_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*"), r"[\d.,:/]+"
# A pattern with wildcards for the changed words needs this many fixed letters, and at most this many wildcards. It may
# match at most this many lines.
_LEAST_LETTERS, _MOST_EDITS, _MOST_LINES = 4, 3, 3
_LONGEST_LINE = 300


class DiffPiece(NamedTuple):
    """Text that stayed has neither `old` nor `new`."""

    text: str = ""
    old: str = ""
    new: str = ""


class Line(NamedTuple):
    pieces: list[DiffPiece]

    @property
    def is_changed(self) -> bool:
        return any(piece.old or piece.new for piece in self.pieces)

    @property
    def text(self) -> str:
        """As it now stands or, if it was removed, as it stood."""
        now = "".join(piece.text + piece.new for piece in self.pieces).strip()
        return without_bullet(now or "".join(piece.old for piece in self.pieces).strip())

    @property
    def direction(self) -> str:
        return direction_of(self.text)


def direction_of(text: str) -> str:
    first = next((kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), "L")
    return "ltr" if first == "L" else "rtl"


def passages_in(description: str) -> list[list[Line]]:
    """Nothing for a description that tells of no change."""
    if not re.search("<(?:del|ins)>", description) or "<" in _TAGS.sub("", description):
        return []
    passages: list[list[Line]] = []
    for lines in (list(_lines(one)) for one in _SIGNS.sub("", description).split("</p>")):
        # One line between two passages stands in both.
        is_repeat = passages and lines and not lines[0].is_changed and lines[0].text == passages[-1][-1].text
        passages += filter(None, [lines[1:] if is_repeat else lines])
    return passages


def _lines(html: str) -> Iterator[Line]:
    parts = _TAGS.split(html)
    pieces: list[DiffPiece] = []
    side = "text"
    for tag, text in zip(["", *parts[1::2]], map(unescape, parts[::2]), strict=True):
        side = {"del": "old", "ins": "new", "/del": "text", "/ins": "text"}.get(tag, side)
        if tag == "br" and pieces:
            yield Line(pieces)
            pieces = []
        if tag == "ins" and pieces and pieces[-1].old and not pieces[-1].new:
            pieces[-1] = pieces[-1]._replace(new=text)
        elif text and (pieces or text.strip()):
            pieces.append(DiffPiece(**{side: text}))
    if pieces:
        yield Line(pieces)


def edit_html(old: str, new: str, direction: str) -> Markup:
    """The span isolates the direction of writing, so that old comes before new in right-to-left text too."""
    sides = [Markup("<{0}>{1}</{0}>").format(tag, text) for tag, text in (("del", old), ("ins", new)) if text]
    return Markup('<span class="edit">{}</span>').format(_arrow(direction).join(sides))


def title_html(title: str) -> Markup:
    if not (edit := _EDIT_IN_TITLE.search(title)):
        return Markup("{}").format(title)
    before, after, arrow = title[: edit.start()], title[edit.end() :], _arrow(direction_of(title))
    html = Markup('{}<span class="edit"><bdi>{}</bdi>{}<bdi>{}</bdi></span>{}')
    return html.format(before, edit[1], arrow, edit[2], after)


def _arrow(direction: str) -> Markup:
    return Markup(" ← " if direction == "rtl" else " → ")


def pattern_like(line: Line, watched: Sequence[str]) -> str:
    """A pattern for `ignore` that matches lines like this one, or "" if it would match all `watched` lines."""
    if not line.is_changed or not 0 < len(line.text) <= _LONGEST_LINE:
        return ""
    for is_open in (True, False):
        word = _pattern(line, is_open)
        # A page may have thousands of lines, and few of them have the pattern's longest word.
        longest = max(re.findall(r"[^\W\d]{2,}", word), key=len, default="").lower()
        fitting = sum(holds_word(one, word) for one in watched if longest in one.lower())
        if holds_word(line.text, word) and fitting < len(watched) and (fitting <= _MOST_LINES or not is_open):
            return word
    return ""


def _pattern(line: Line, is_open: bool) -> str:
    """Any number stands for each of the line's numbers. With `is_open`, any words stand for those that changed."""
    kept = "".join(piece.text for piece in line.pieces)
    parts = [line.text]
    edits = sum(not piece.text for piece in line.pieces)
    if is_open and sum(map(str.isalpha, kept)) >= _LEAST_LETTERS and edits <= _MOST_EDITS:
        marked = (one.text or (one.new if _is_renumbered(one) else "\0") for one in line.pieces)
        parts = without_bullet("".join(marked).strip()).split("\0")
    # What an item shows of a long line is cut short.
    parts = [part for whole in parts for part in whole.split("…")]
    literals = (_ANY_NUMBER.join(map(_escaped, _NUMBER.split(part))) for part in parts)
    pattern = re.sub(r" ?(?:\.\* ?)+", ".*", ".*".join(literals))
    return f"/{f'^{pattern}$'.removeprefix('^.*').removesuffix('.*$')}/"


def _is_renumbered(piece: DiffPiece) -> bool:
    return _NUMBER.sub("0", piece.old) == _NUMBER.sub("0", piece.new)


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
