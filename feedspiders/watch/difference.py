"""Changed passages as people read them: by words, with a little context, under a title that says what changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from unicodedata import bidirectional

import regex

from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text, counted, shorten
from feedspiders.watch.comparing import Passage, differing, without_typography

# Scripts without spaces go by the character. A number, a date or "don't" is one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
_WORD = rf"(?V1)(?:{_LETTERS}(?:[.,:'’/-]{_LETTERS})*|\X)\s*"
_SENTENCE = re.compile(r".+?(?:[.!?] |[。！？\n]|\Z)", re.DOTALL)
# A passage of more characters is cut down to its changed sentences before its words are compared.
_BY_WORDS = 200_000
# The most characters that are shown of each of these. They shape an item, and decide nothing about what is a change.
_CONTEXT = 100
_LONGEST_EDIT = 20_000
_LONGEST_ITEM = 60_000
_QUOTE_IN_TITLE = 50
# Edits further apart get a line each. An edit with less than `_PLACING` before it in its line gets the line above too.
_FAR, _PLACING = 3 * _CONTEXT, _CONTEXT // 4
# Edits with no more than this between them read better as one.
_GAP = 4


@dataclass(slots=True)
class _Edit:
    # The unchanged text since the edit before it.
    before: str
    old: str
    new: str


def describe_change(passages: Sequence[Passage], is_exact: bool = False) -> tuple[str, str]:
    """A summary in plain text, and the difference in HTML. With `is_exact`, letter case and spacing count."""
    paragraphs, shown, room = [], [], _LONGEST_ITEM
    parts = [part for passage in passages for part in _in_parts(passage)]
    for passage in parts:
        if room <= 0:
            break
        edits, rest = _edits(_joined(passage.old), _joined(passage.new), is_exact)
        shown += edits
        paragraphs.append(f"<p>{''.join(_within(room, _marked(passage, edits, rest)))}</p>")
        room -= len(paragraphs[-1])
    unshown = len(parts) - len(paragraphs)
    if room <= 0:
        paragraphs.append("<p>More changed than is shown here.</p>")
    return _summary(shown, unshown), "\n".join(paragraphs)


def _arrow_after(text: str) -> str:
    """From an old value to the new one, which stands to its left in a script that runs from right to left."""
    directions = (bidirectional(letter) for letter in reversed(text[-_CONTEXT:]) if letter.isalpha())
    return "←" if next(directions, "L") in ("R", "AL") else "→"


def replacement_html(old: str, new: str, before: str = "") -> str:
    """Text readers drop <del> and <ins>, so brackets and signs say the same."""
    removed, added = (_html(shorten(text, _LONGEST_EDIT)) for text in (old, new))
    if old and new:
        return f"[<del>{removed}</del> {_arrow_after(before + old)} <ins>{added}</ins>]"
    return f"[+ <ins>{added}</ins>]" if new else f"[− <del>{removed}</del>]"


def _in_parts(passage: Passage) -> list[Passage]:
    if sum(map(len, (*passage.old, *passage.new))) <= _BY_WORDS:
        return [passage]
    old, new = (_SENTENCE.findall(_joined(lines)) for lines in (passage.old, passage.new))
    # No more of either side than an item can show.
    sides = (("".join(old[was])[:_LONGEST_ITEM], "".join(new[now])[:_LONGEST_ITEM]) for was, now in differing(old, new))
    return [Passage(removed.splitlines(), added.splitlines()) for removed, added in sides]


def _joined(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _within(room: int, pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        if room <= 0:
            return
        room -= len(piece)
        yield piece


def _edits(old_text: str, new_text: str, is_exact: bool) -> tuple[list[_Edit], str]:
    """The edits, and the unchanged text after the last."""
    old, new = regex.findall(_WORD, old_text), regex.findall(_WORD, new_text)
    key = cache(lambda word: (word.strip() or word) if is_exact else without_typography(word.strip()))
    edits: list[_Edit] = []
    at = old_at = 0
    for was, now in differing(list(map(key, old)), list(map(key, new))):
        edit = _Edit("".join(new[at : now.start]), "".join(old[was]), "".join(new[now]))
        if edits and _is_chance(edits[-1], edit):
            edits[-1].old += "".join(old[old_at : was.stop])
            edits[-1].new += edit.before + edit.new
        else:
            if edit.before and not edit.new:
                # What was removed follows its word as it did, on the same line or the next.
                edit.before = edit.before.rstrip() + _space_after(old[was.start - 1])
            edits.append(edit)
        at, old_at = now.stop, was.stop
    if is_exact and not edits:
        return [_Edit("", old_text, new_text)], ""  # Only spaces differ.
    return edits, "".join(new[at:])


def _space_after(text: str) -> str:
    return text[len(text.rstrip()) :]


def _is_chance(first: _Edit, second: _Edit) -> bool:
    """Whether the words between two edits are too few to mean anything, as with an "of the" in a rewritten sentence."""
    smaller = min(max(len(edit.old), len(edit.new)) for edit in (first, second))
    return len(second.before) <= max(min(smaller, _GAP), min(smaller // 2, _CONTEXT))


def _marked(passage: Passage, edits: list[_Edit], rest: str) -> Iterator[str]:
    for at, edit in enumerate(edits):
        if at:
            is_far = len(edit.before) > _FAR
            yield _html(
                f"{shorten(edit.before, _CONTEXT)}\n{_end_of(edit.before, _CONTEXT)}" if is_far else edit.before
            )
        else:
            # The line above says where this is, unless the line itself does.
            is_placed = len(edit.before) > _PLACING or not passage.before
            yield _html(_end_of(edit.before if is_placed else f"{passage.before}\n{edit.before}", _CONTEXT))
        yield replacement_html(edit.old.rstrip(), edit.new.rstrip(), edit.before) + _html(
            _space_after(edit.new or edit.old)
        )
    yield _html(shorten(rest.strip() or passage.after, _CONTEXT))


def _html(text: str) -> str:
    return text_to_html(text).replace("\n", "<br>")


def _end_of(text: str, length: int) -> str:
    return shorten(text[::-1], length)[::-1]


def _summary(edits: list[_Edit], unshown: int) -> str:
    if not edits:
        return "changed"
    # The largest edit says more than the first, which is often the date of the text.
    edit = max(edits, key=lambda edit: len(edit.old) + len(edit.new))
    old, new = (shorten(clean_text(text[: 2 * _QUOTE_IN_TITLE]), _QUOTE_IN_TITLE) for text in (edit.old, edit.new))
    if old and new:
        lead = (
            _end_of(edit.before.rpartition("\n")[2], _QUOTE_IN_TITLE // 2)
            if len(old) + len(new) < _QUOTE_IN_TITLE
            else ""
        )
        summary = f"{lead}“{old}” {_arrow_after(lead + old)} “{new}”"
    else:
        summary = f"added “{new}”" if new else f"removed “{old}”"
    others = len(edits) - 1 + unshown
    return f"{summary}, and {counted(others, 'more change')}" if others else summary
