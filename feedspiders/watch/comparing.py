"""Which passages of a text changed.

Noise is what differs between two readings though nobody changed it: spacing, counters, the age of a post.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from feedspiders.markup.vocabulary import entries, words
from feedspiders.watch.lines import BULLET, CELL_BORDER

# Limits on the product of two sequences' lengths. Up to the first, the best alignment is found, for a bit of memory a
# pair. Up to the second, a nearly as good one is, with no such memory and in half a second at worst.
_ALIGNED_BEST, _ALIGNED = 10**8, 10**10
# A line up to this long may be the value of the label above it, or the heading of the lines below it.
# The real histories of texts give the same changes at half and at twice this and `_BYLINE`.
_VALUE = 40
# A counter stands in a line of its own or in a byline. In a sentence, "3 reviews" is something that was said.
_BYLINE = 100
# With more changed lines than this, looking for counters in each would take too long.
_MOST_COUNTERS = 5_000

_LineKey = Callable[[str], str]

# These patterns are compiled at their first use, since only lines that came or went need them.
_NUMBER = r"\d[\d.,]{0,12}"
_UNIT = rf"(?:{words('time_unit')}\w{{0,6}}\.?|{words('noise_time_unit')})"
_SPAN = rf"(?:(?:{_NUMBER}|{words('one_or_few')}) ?{_UNIT},? ?){{1,4}}"
_AGE = (
    rf"\b(?:(?:{words('noise_roughly')} )?{_SPAN}{words('ago_after')}\b"
    rf"|{words('ago_before')} {_SPAN}\b|{words('just_now')})"
    # Followed by more of a sentence, as in 3日前までに, it is a deadline.
    rf"|\d{{1,4}} ?{words('time_unit_sign')} ?{words('ago_sign')}(?! ?{words('deadline_sign')})"
    rf"(?:(?!\w)|(?=に?{words('posted_sign')}))"
)
_AGE_HINT = words("ago_after", "ago_before", "ago_sign", "just_now")
_COUNT = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d)? ?[km]\b|\d{1,9}(?:[., ]\d{3}){0,3})(?![.,]?\d)\+?"
_ONE = words("counted_thing")
_MANY = rf"(?:{_ONE}s|{words('counted_things')})"
_SAID = words("noise_stated_count")
_NO_QUOTA_BEFORE = "".join(f"(?<!{entry} )" for entry in entries("noise_before_a_quota"))
_COUNTER = (
    rf"{_NO_QUOTA_BEFORE}(?:{_COUNT} ?{_MANY}|(?<![\d.,])1 {words('counted_thing', 'noise_counted_singular')})"
    rf"\b(?! ?{words('noise_after_a_quota')})"
    rf"|\b(?:{_MANY}(?: {words('noise_counted_today')})?|{_ONE} {words('noise_counter_label')})"
    rf" ?[:(#]? ?{_COUNT}(?! ?\w)"
    rf"|{_COUNT} {words('noise_out_of')} {_COUNT}.{{0,30}}{words('helpful')}"
    rf"|{words('noise_helpful_question')}(?:\W*{words('noise_helpful_answer')}\W*{_COUNT})+"
    rf"|\b{words('noise_counted_act')} {_COUNT} {words('noise_times')}"
    rf"|{words('counter_sign')} ?:? ?{_COUNT}"
)
_TICKING = (
    rf"{words('ticking')}"
    rf"|\b(?:\d{{1,3}} ?{_UNIT}[ ,:]{{0,3}}){{2,3}}\d\d? ?s(?:ec\w*)?\b"
    rf"|\b\d{{1,3}} ?{_UNIT} {words('noise_time_left')}\b"
)
_YEARS = r"(?:\d{4} ?- ?)?20\d\d\b"
_COPYRIGHT_YEAR = (
    rf"(©\D{{0,40}}|{words('noise_before_a_year')} ?){_YEARS}"
    rf"|{_YEARS}(?=\D{{0,40}}(?:©|{words('noise_after_a_year')}))"
)
_LAST_EDIT = rf"\b({words('noise_edit_label')}):? {words('noise_edit_time')}\b"
_DIGIT = re.compile(r"\d")
# The variants of "" are dropped: invisible characters, and the ¶ of a link to a heading.
_SPELLINGS = {"'": "‘’", '"': "“”„«»", "-": "–—‐", "": "\xad\u200b\u200e\u200f\u2060\ufeff¶"}
_SAME = {variant: usual for usual, variants in _SPELLINGS.items() for variant in variants}
_VARIANT = re.compile(f"[{''.join(_SAME)}]")


@dataclass(frozen=True, slots=True)
class Passage:
    """Lines that were replaced by others, and the unchanged lines around them."""

    old: list[str]
    new: list[str]
    before: str = ""
    after: str = ""


def changed_lines(old: Sequence[str], new: Sequence[str]) -> list[Passage]:
    """For data and plain text, where every character counts, and so does the order of lines."""
    return [_passage(list(old[was]), list(new[now]), new, now) for was, now in differing(old, new)]


def changed_passages(
    old: Sequence[str],
    new: Sequence[str],
    old_rest: Sequence[str] = (),
    new_rest: Sequence[str] = (),
    headings: Collection[str] = (),
    is_never_noise: Callable[[str], bool] = lambda line: False,
) -> list[Passage]:
    """For prose. Noise is no change, nor is what was broken into other lines or moved within its section.

    The rest is the page's other lines. New markup may move a line between the two, which changes nothing.
    """
    key = _key_for([*old, *old_rest], [*new, *new_rest], len(old) == len(new) == 1, is_never_noise)
    old, new = [line for line in old if key(line)], [line for line in new if key(line)]
    old_keys, new_keys = list(map(key, old)), list(map(key, new))
    if "".join(old_keys) == "".join(new_keys):
        return _moved_between_columns(old, new) if old_keys == new_keys else []
    moved = _moved_between_sections(old, new, key, headings)
    gone, come = Counter(old_keys), Counter(new_keys)
    if gone == come:
        swapped = [at for at in _swapped_values(old_keys, new_keys, new) if _essence(old[at]) != _essence(new[at])]
        return moved or [Passage([old[at]], [new[at]], new[at - 1]) for at in swapped]
    was_beside, is_beside = Counter(map(key, old_rest)), Counter(map(key, new_rest))
    gone, come = gone - come - (is_beside - was_beside), come - gone - (was_beside - is_beside)
    passages = []
    for was, now in differing(old_keys, new_keys) if gone or come else ():
        removed = [line for line in old[was] if _take(gone, key(line))]
        added = [line for line in new[now] if _take(come, key(line))]
        if "".join(map(key, removed)) != "".join(map(key, added)):
            passages.append(_passage(removed, added, new, now))
    return passages + moved


def _passage(removed: list[str], added: list[str], new: Sequence[str], place: slice) -> Passage:
    before, after = new[max(place.start - 1, 0) : place.start], new[place.stop : place.stop + 1]
    return Passage(removed, added, "".join(before), "".join(after))


def _key_for(old: list[str], new: list[str], is_one_line: bool, is_never_noise: Callable[[str], bool]) -> _LineKey:
    """What is compared of each line. Looking for noise is slow, and only lines that came or went need it."""
    changed = {line for line, _ in Counter(old).items() ^ Counter(new).items() if not is_never_noise(line)}
    # Someone who watches a counter alone wants to hear of it.
    with_counters = is_one_line or len(changed) > _MOST_COUNTERS
    return cache(lambda line: _essence(line, with_counters) if line in changed else _squeezed(without_typography(line)))


def _take(left: Counter[str], key: str) -> bool:
    left[key] -= 1
    return left[key] >= 0


def _moved_between_sections(old: list[str], new: list[str], key: _LineKey, headings: Collection[str]) -> list[Passage]:
    """ "Sat closed" says something else under "Summer" than under "Winter"."""
    titles = {*headings, *(line for line in new if len(line) <= _VALUE and line.endswith((":", "：")))}
    was, now = _sections(old, titles), _sections(new, titles)
    shared = [title for title in now if title in was]
    if shared != [title for title in was if title in now]:
        return []  # Whole cards were shuffled, and what stands above their headings went with them.
    left = {title: Counter(map(key, was[title])) - Counter(map(key, now[title])) for title in shared}
    entered = {title: Counter(map(key, now[title])) - Counter(map(key, was[title])) for title in shared}
    moved = {one for keys in left.values() for one in keys} & {one for keys in entered.values() for one in keys}
    passages = [
        Passage(
            [line for line in was[title] if key(line) in moved and _take(left[title], key(line))],
            [line for line in now[title] if key(line) in moved and _take(entered[title], key(line))],
            title,
        )
        for title in (shared if moved else ())
    ]
    return [passage for passage in passages if passage.old or passage.new]


def _moved_between_columns(old: list[str], new: list[str]) -> list[Passage]:
    """A cross that moves to another column of a timetable is a change, unless all rows shift as after a new column."""

    def filled(row: str) -> list[bool]:
        return [bool(cell.strip()) for cell in row.split(CELL_BORDER)]

    rows = [(at, filled(old[at]), filled(new[at])) for at in range(len(new)) if CELL_BORDER in new[at]]
    moved = [at for at, was, now in rows if was != now and sum(was) == sum(now)]
    return [Passage([old[at]], [new[at]]) for at in moved] if len(moved) < len(rows) else []


def _sections(lines: list[str], titles: Collection[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    for line in lines:
        if line in titles:
            section = sections.setdefault(line, [])
        else:
            section.append(line)
    return sections


def _swapped_values(old_keys: list[str], new_keys: list[str], lines: Sequence[str]) -> list[int]:
    """The lines "Monday, open, Tuesday, closed" are no mere reordering of "Monday, closed, Tuesday, open"."""
    places = [at for at, (old, new) in enumerate(zip(old_keys, new_keys, strict=True)) if old != new]
    are_values = all(at and len(lines[at]) <= _VALUE and not lines[at].startswith(BULLET) for at in places)
    return places if are_values and all(b - a > 1 for a, b in pairwise(places)) else []


def differing(old: Sequence[str], new: Sequence[str]) -> list[tuple[slice, slice]]:
    """The stretches in which two sequences differ. Where that would take long, it is one from the first to the last."""
    from rapidfuzz.distance import Indel, Levenshtein  # Most crawls see no change.

    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _ALIGNED:
        return [(slice(start, start + len(old)), slice(start, start + len(new)))]
    align = Indel.opcodes if len(old) * len(new) <= _ALIGNED_BEST else Levenshtein.opcodes
    stretches, old_at, new_at = [], start, start
    for same in align(old, new).as_matching_blocks():
        if (start + same.a, start + same.b) != (old_at, new_at):
            stretches.append((slice(old_at, start + same.a), slice(new_at, start + same.b)))
        old_at, new_at = start + same.a + same.size, start + same.b + same.size
    return stretches


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


# Noise.


def without_typography(text: str) -> str:
    """Without what is only typography: the kind of quote or dash, soft hyphens, letter case."""
    if not text.isascii():
        text = _VARIANT.sub(lambda found: _SAME[found[0]], unicodedata.normalize("NFKC", text))
    return text.lower()


def _essence(line: str, with_counters: bool = False) -> str:
    """What is compared of a line. It is empty for a line that says nothing lasting."""
    text = without_typography(line)
    if re.search(_AGE_HINT, text):
        text = re.sub(_AGE, "", text)
    if "20" in text:
        text = re.sub(_COPYRIGHT_YEAR, r"\1", text)
    if len(text) <= _BYLINE:
        text = re.sub(_LAST_EDIT, r"\1", text)
        # Without this, the real histories of texts give 2 false alarms.
        if not with_counters and _DIGIT.search(text) and not re.search(_SAID, text):
            text = re.sub(_COUNTER, "", re.sub(_TICKING, "", text))
    return _squeezed(text)


def _squeezed(text: str) -> str:
    """Without what depends on how it is broken into lines, items and cells."""
    return text.replace(" ", "").replace(BULLET, "").replace(CELL_BORDER, "")
