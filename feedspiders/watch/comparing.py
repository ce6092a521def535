"""Which passages of a text changed. What only moved, or was broken into other lines, did not."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

from feedspiders.watch.lines import BULLET
from feedspiders.watch.noise import essence, plain, squeezed

# The steps that difflib may take for one comparison, which is a tenth of a second at worst.
_STEPS = 2_000_000
# A line up to this long may be the value of the label above it.
_VALUE = 40
# With more changed lines than this, looking for counters in each would take too long.
_MOST_COUNTERS = 5_000


@dataclass(frozen=True, slots=True)
class Passage:
    """Lines that were replaced by others, and the unchanged lines around them."""

    old: list[str]
    new: list[str]
    before: str = ""
    after: str = ""


def changed_passages(
    old: Sequence[str], new: Sequence[str], old_rest: Sequence[str] = (), new_rest: Sequence[str] = ()
) -> list[Passage]:
    """The rest is the page's other lines. New markup may move a line between the two, which changes nothing."""
    key = _key_for([*old, *old_rest], [*new, *new_rest], is_one_line=len(old) == len(new) == 1)
    old, new = [line for line in old if key(line)], [line for line in new if key(line)]
    old_keys, new_keys = list(map(key, old)), list(map(key, new))
    if "".join(old_keys) == "".join(new_keys):
        return []
    gone, come = Counter(old_keys), Counter(new_keys)
    if gone == come:
        swapped = _swapped_values(old_keys, new_keys, new)
        return [Passage([old[at]], [new[at]], new[at - 1]) for at in swapped if essence(old[at]) != essence(new[at])]
    was_beside, is_beside = Counter(map(key, old_rest)), Counter(map(key, new_rest))
    gone, come = gone - come - (is_beside - was_beside), come - gone - (was_beside - is_beside)
    passages = []
    for was, now in differing(old_keys, new_keys) if gone or come else ():
        removed = [line for line in old[was] if _take(gone, key(line))]
        added = [line for line in new[now] if _take(come, key(line))]
        if "".join(map(key, removed)) != "".join(map(key, added)):
            before, after = new[max(now.start - 1, 0) : now.start], new[now.stop : now.stop + 1]
            passages.append(Passage(removed, added, "".join(before), "".join(after)))
    return passages


def _key_for(old: list[str], new: list[str], is_one_line: bool) -> Callable[[str], str]:
    """What is compared of each line. Looking for noise is slow, and only lines that came or went need it."""
    changed = {line for line, _ in Counter(old).items() ^ Counter(new).items()}
    # Someone who watches a counter alone wants to hear of it.
    with_counters = is_one_line or len(changed) > _MOST_COUNTERS
    return cache(lambda line: essence(line, with_counters) if line in changed else squeezed(plain(line)))


def _take(left: Counter[str], key: str) -> bool:
    left[key] -= 1
    return left[key] >= 0


def _swapped_values(old_keys: list[str], new_keys: list[str], lines: Sequence[str]) -> list[int]:
    """The lines "Monday, open, Tuesday, closed" are no mere reordering of "Monday, closed, Tuesday, open"."""
    places = [at for at, (old, new) in enumerate(zip(old_keys, new_keys, strict=True)) if old != new]
    are_values = all(at and len(lines[at]) <= _VALUE and not lines[at].startswith(BULLET) for at in places)
    return places if are_values and all(b - a > 1 for a, b in pairwise(places)) else []


def differing(old: Sequence[str], new: Sequence[str]) -> list[tuple[slice, slice]]:
    """The stretches in which two sequences differ. Where that would take long, it is one from the first to the last."""
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    stretches = [(0, len(old), 0, len(new))] if old or new else []
    if old and new and _steps(old, new) <= _STEPS:
        codes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        stretches = [code[1:] for code in codes if code[0] != "equal"]
    return [(slice(start + a, start + b), slice(start + c, start + d)) for a, b, c, d in stretches]


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _steps(old: Sequence[str], new: Sequence[str]) -> int:
    """At worst, difflib goes through all equal pairs once for each run that the sequences share."""
    in_old = Counter(old)
    neighbours = set(pairwise(old))
    runs = 1 + sum(pair not in neighbours and pair[1] in in_old for pair in pairwise(new))
    return runs * (len(old) + sum(in_old[one] for one in new))
