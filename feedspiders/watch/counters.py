"""Learning which lines only count something, in any language."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from feedspiders.extract.prices import CURRENCY
from feedspiders.markup.vocabulary import words

# A number that has risen so many times in a row, in an otherwise unchanged line, is a counter.
# A number of seats or a fee may well rise twice.
RISES = 3
# A page with more such lines is a table of figures, and these are what its user watches.
_MOST_AT_ONCE = 20
# The most lines that are remembered, and the most characters and numbers of one.
_MOST_KEPT, _LONGEST, _MOST_NUMBERS = 200, 300, 8
_PLACE = "\0"
# Three or more digits, which are no part of a word, a decimal, a time, a date or a version.
_WHOLE_NUMBER = re.compile(r"(?<![A-Za-z\d])(?<!\d[.,:/-])(\d{1,3}(?:[.,' ]\d{3})++|\d{3,}+)(?![.,:/-]\d|[A-Za-z%])")
_YEAR_OR_DAY = re.compile(r"(?:19|20)\d\d(?:[01]\d[0-3]\d\d*)?")
_LETTER = re.compile(r"[^\W\d]")

# How often the number has risen, by its line's shape: the line with _PLACE for that number.
Rises = Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Counting:
    rises: dict[str, int]
    # The lines that have just proved to be counters.
    learned: list[str]


def with_labels(lines: Sequence[str], wanted: Collection[str]) -> dict[str, str]:
    """The wanted lines that hold a whole number, each with its label. A bare number's label is the line above it."""
    pairs = pairwise(["", *lines])
    return {
        line: line if _LETTER.search(line) else f"{above}\n{line}"
        for above, line in pairs
        if line in wanted and len(line) <= _LONGEST and _WHOLE_NUMBER.search(line)
    }


def is_counter(labelled: str, rises: Rises) -> bool:
    return any(rises.get(shape, 0) >= RISES for shape in _shapes(labelled))


def count_rises(rises: Rises, gone: Mapping[str, str], come: Mapping[str, str]) -> Counting:
    """`gone` and `come` are what `with_labels` gives for the lines that left the text and that entered it."""
    before = {shape: numbers for labelled in gone.values() for shape, numbers in _shapes(labelled).items()}
    after, risen = dict(rises), {}
    for line, labelled in come.items():
        for shape, numbers in _shapes(labelled).items():
            if shape in before and rises.get(shape, 0) < RISES:
                if all(map(_has_risen, before[shape], numbers)) and not _is_price_or_version(shape):
                    risen[shape] = line
                else:
                    after.pop(shape, None)
    if len(risen) > _MOST_AT_ONCE:
        return Counting(after, [])
    for shape in risen:
        after[shape] = after.pop(shape, 0) + 1
    learned = [line for shape, line in risen.items() if after[shape] == RISES]
    return Counting(dict(list(after.items())[-_MOST_KEPT:]), learned)


def words_of_counter(line: str) -> str:
    """The longest part of the line that stays, by which a user can name it. For a bare number, a pattern."""
    longest = max(_WHOLE_NUMBER.split(line)[::2], key=len).strip(" •|:#")
    return longest if _LETTER.search(longest) else r"/^\W*[\d.,' ]+$/"


def _shapes(line: str) -> dict[str, list[str]]:
    """The line without each one of its numbers, and without all of them; and the numbers that were taken out."""
    parts = _WHOLE_NUMBER.split(line)
    places = range(1, len(parts), 2)
    choices = [*([at] for at in places), list(places)] if len(places) <= _MOST_NUMBERS else []
    return {
        "".join(_PLACE if at in chosen else part for at, part in enumerate(parts)): [parts[at] for at in chosen]
        for chosen in choices
    }


def _has_risen(old: str, new: str) -> bool:
    was, now = (int(re.sub(r"\D", "", number)) for number in (old, new))
    # A counter may pass through the numbers that years have, but hardly one by one.
    is_date = _YEAR_OR_DAY.fullmatch(old) and _YEAR_OR_DAY.fullmatch(new) and (len(new) > 4 or now == was + 1)
    is_time = len(old) == len(new) == 4 and (old[0] == "0" or new[2:] in ("00", "15", "30", "45")) and now <= 2400
    is_version = new.count(".") == 1 and now == was + 1
    return now > was and not (is_date or is_time or is_version)


def _is_price_or_version(shape: str) -> bool:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", shape).lower()
    is_priced = re.search(rf"{CURRENCY}\W{{0,2}}{_PLACE}|{_PLACE}\W{{0,3}}{CURRENCY}|{_PLACE}[.,]-", shape)
    is_numbered = re.search(rf"(?<![a-z]){words('version_label')}(?: \w+)?[^\w{_PLACE}]{{0,4}}{_PLACE}", text)
    return bool(is_priced or is_numbered or re.search(rf"(?<![a-z]){words('money')}(?![a-zà-ÿ])", text))
