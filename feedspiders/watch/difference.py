"""Changed passages as people read them: by words, with a little context, under a title that says what changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text, counted, shorten
from feedspiders.watch.comparing import Passage, differing, shared_start
from feedspiders.watch.noise import plain

# Scripts without spaces go by the character. A number, a date or "don't" is one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
_WORD = regex.compile(rf"(?:{_LETTERS}(?:[.,:'’/-]{_LETTERS})*|\X)\s*", regex.VERSION1)
_SENTENCE = regex.compile(r".+?(?:[.!?] |[。！？\n]|\Z)", regex.DOTALL)
# Lengths in characters. A passage that is not short is compared by sentences first.
_SHORT, _BY_WORDS = 2_000, 20_000
# The most that is shown: around an edit, of one edit, in one item, and of an edit in a title.
_CONTEXT, _EDIT, _ITEM, _QUOTE = 100, 20_000, 60_000, 50
# Edits with no more than this between them read better as one.
_GAP = 4


@dataclass(slots=True)
class _Edit:
    # The unchanged text since the edit before it.
    before: str
    old: str
    new: str


def describe_change(passages: Sequence[Passage]) -> tuple[str, str]:
    """A summary in plain text, and the difference in HTML."""
    paragraphs, shown, room = [], [], _ITEM
    for passage in passages:
        if room <= 0:
            break
        edits, rest = _edits(_joined(passage.old), _joined(passage.new))
        shown += edits
        paragraphs.append(f"<p>{''.join(_within(room, _marked(passage, edits, rest)))}</p>")
        room -= len(paragraphs[-1])
    unshown = len(passages) - len(paragraphs)
    if room <= 0:
        paragraphs.append("<p>More changed than is shown here.</p>")
    return _summary(shown, unshown), "\n".join(paragraphs)


def _joined(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _within(room: int, pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        if room <= 0:
            return
        room -= len(piece)
        yield piece


def _edits(old: str, new: str) -> tuple[list[_Edit], str]:
    """The edits, and the unchanged text after the last."""
    edits: list[_Edit] = []
    unchanged, room = "", _ITEM
    for was, now in [(old, new)] if len(old) + len(new) <= _SHORT else _paired_sentences(old, new):
        size = 0 if was == now else len(was) + len(now)
        found, rest = (_by_words if size <= min(_BY_WORDS, room) else _as_one)(was, now) if size else ([], now)
        room -= size
        if found:
            found[0].before, unchanged = unchanged + found[0].before, ""
        edits += found
        unchanged += rest
    return edits, unchanged


def _paired_sentences(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The two texts in pieces that belong together."""
    was, now = _SENTENCE.findall(old), _SENTENCE.findall(new)
    at = 0
    for removed, added in differing(was, now):
        yield (same := "".join(now[at : added.start])), same
        if removed.stop - removed.start == added.stop - added.start:
            yield from zip(was[removed], now[added], strict=True)
        else:
            yield "".join(was[removed]), "".join(now[added])
        at = added.stop
    yield (same := "".join(now[at:])), same


def _as_one(old: str, new: str) -> tuple[list[_Edit], str]:
    """One edit, from the word in which the texts first differ to their end."""
    shared = shared_start(old, new)
    start = new.rfind(" ", max(shared - _QUOTE, 0), shared) + 1 or shared
    return [_Edit(new[:start], old[start:], new[start:])], ""


def _by_words(old_text: str, new_text: str) -> tuple[list[_Edit], str]:
    old, new = _WORD.findall(old_text), _WORD.findall(new_text)
    edits: list[_Edit] = []
    at = 0
    for was, now in differing([plain(word.strip()) for word in old], [plain(word.strip()) for word in new]):
        edit = _Edit("".join(new[at : now.start]), "".join(old[was]), "".join(new[now]))
        if edits and _is_chance(edits[-1], edit):
            edits[-1].old += edit.before + edit.old
            edits[-1].new += edit.before + edit.new
        else:
            edits.append(edit)
        at = now.stop
    return edits, "".join(new[at:])


def _is_chance(first: _Edit, second: _Edit) -> bool:
    """Whether the words between two edits are too few to mean anything, as with an "of the" in a rewritten sentence."""
    smaller = min(max(len(edit.old), len(edit.new)) for edit in (first, second))
    return len(second.before) <= max(min(smaller, _GAP), min(smaller // 2, _CONTEXT))


def _marked(passage: Passage, edits: list[_Edit], rest: str) -> Iterator[str]:
    for at, edit in enumerate(edits):
        if at:
            is_far = len(edit.before) > 3 * _CONTEXT
            yield _html(
                f"{shorten(edit.before, _CONTEXT)}\n{_end_of(edit.before, _CONTEXT)}" if is_far else edit.before
            )
        else:
            # The line above says where this is, unless the line itself does.
            is_placed = len(edit.before) > _CONTEXT / 4 or not passage.before
            yield _html(_end_of(edit.before if is_placed else f"{passage.before}\n{edit.before}", _CONTEXT))
        yield _tagged("del", edit.old.rstrip() if edit.new else edit.old) + _tagged("ins", edit.new)
    yield _html(shorten(rest.strip() or passage.after, _CONTEXT))


def _tagged(tag: str, text: str) -> str:
    words = text.rstrip()
    return f"<{tag}>{_html(shorten(words, _EDIT))}</{tag}>{_html(text[len(words) :])}" if words else ""


def _html(text: str) -> str:
    return text_to_html(text).replace("\n", "<br>")


def _end_of(text: str, length: int) -> str:
    return shorten(text[::-1], length)[::-1]


def _summary(edits: list[_Edit], unshown: int) -> str:
    if not edits:
        return "changed"
    # The largest edit says more than the first, which is often the date of the text.
    edit = max(edits, key=lambda edit: len(edit.old) + len(edit.new))
    old, new = (shorten(clean_text(text[: 2 * _QUOTE]), _QUOTE) for text in (edit.old, edit.new))
    if old and new:
        lead = _end_of(edit.before.rpartition("\n")[2], _QUOTE // 2) if len(old) + len(new) < _QUOTE else ""
        summary = f"{lead}“{old}” → “{new}”"
    else:
        summary = f"added “{new}”" if new else f"removed “{old}”"
    others = len(edits) - 1 + unshown
    return f"{summary}, and {counted(others, 'more change')}" if others else summary
