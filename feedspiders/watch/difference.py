"""Changed passages as people read them: by words, with a little context, under a title that says what changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from feedspiders.extract.markup import text_to_html
from feedspiders.extract.text import clean_text, counted, shorten
from feedspiders.watch.comparing import Passage, differing
from feedspiders.watch.noise import plain

# Scripts without spaces go by the character. A number, a date or "don't" is one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
_WORD = regex.compile(rf"(?:{_LETTERS}(?:[.,:'’/-]{_LETTERS})*|\X)\s*", regex.VERSION1)
_SENTENCE = regex.compile(r".{1,400}?(?:[.!?]\s+|[。！？\n]|$)|.{1,400}", regex.DOTALL)
# In characters: of a text that is compared by words at once, of context, of one edit, of an item, of a title's quote.
_BY_WORDS, _CONTEXT, _EDIT, _ITEM, _QUOTE = 20_000, 100, 20_000, 60_000, 50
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
    """The edits, and the unchanged text after the last. A long text is compared by sentences first."""
    if len(old) + len(new) <= _BY_WORDS:
        return _split_edits(_WORD.findall(old), _WORD.findall(new))
    coarse, rest = _split_edits(_SENTENCE.findall(old), _SENTENCE.findall(new))
    edits, carried, room = [], "", _ITEM
    for edit in coarse:
        size = len(edit.old) + len(edit.new)
        fine, after = (
            _edits(edit.old, edit.new) if size <= min(_BY_WORDS, room) else ([_Edit("", edit.old, edit.new)], "")
        )
        room -= size
        carried += edit.before
        if fine:
            fine[0].before, carried = carried + fine[0].before, ""
        edits += fine
        carried += after
    return edits, carried + rest


def _split_edits(old: list[str], new: list[str]) -> tuple[list[_Edit], str]:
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
