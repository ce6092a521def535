"""Which of an answer's rows the page would show. Its script is not run, so the rows that it did show must tell.

A page may hide drafts, and may show only its first rows. So a row is taken on trust only if it is like those that were
shown, and does not stand among those that were not.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from zlib import crc32

from msgspec import Struct

# A value that is longer, or that has a longer number in it, is a text, a date or an id, and no state of its row.
_STATE = re.compile(r"(?!.*\d{3}).{0,40}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Flags such as meta.status lie near a row's top.
_DEPTH = 2
_MAX_REMEMBERED = 1000


class ShownRows(Struct, omit_defaults=True):
    # The keys whose values are states: the same few in many rows, such as "open" or "draft".
    state_keys: frozenset[str] = frozenset()
    # Checksums of all that was seen in a shown row; see `_traits`.
    traits: frozenset[int] = frozenset()
    # Only where the page left the last rows out: how many it showed, and the marks of the others. Those that were
    # like the shown ones are also in `cut_off`, since only their place can have hidden them.
    count: int = 0
    hidden: frozenset[int] = frozenset()
    cut_off: frozenset[int] = frozenset()

    @classmethod
    def of(cls, rows: Sequence[Any], marks: Sequence[int], count: int, now: float, before: "ShownRows") -> "ShownRows":
        """The page showed the first `count` rows. `before` is what was known of the same request."""
        keys = before.state_keys | _state_keys(rows[:count])
        traits = frozenset(trait for row in rows[:count] for trait in _traits(row, keys, now))
        traits |= before.traits if len(before.traits) < _MAX_REMEMBERED else frozenset()
        if count >= len(rows):
            return cls(keys, traits)
        # On a page that always shows as many, rows may have passed through since the last look. They are items too.
        end = before.end_of(marks) if before.cut_off and before.count == count else count
        others = list(zip(rows[end:], marks[end:], strict=True))[:_MAX_REMEMBERED]
        cut_off = frozenset(mark for row, mark in others if traits.issuperset(_traits(row, keys, now)))
        return cls(keys, traits, count, frozenset(mark for _, mark in others), cut_off)

    def end_of(self, marks: Sequence[int]) -> int:
        """How many rows to take: all that have come in ahead of the hidden ones."""
        return max(self.count, next((at for at, mark in enumerate(marks) if mark in self.hidden), len(marks)))

    def doubt(self, rows: Sequence[Any], marks: Sequence[int], has_new: bool, now: float) -> str:
        """Why the browser should have a look, or nothing."""

        def is_usual(row: Any) -> bool:
            return self.traits.issuperset(_traits(row, self.state_keys, now))

        end = self.end_of(marks)
        if has_new and not all(map(is_usual, rows[:end])):
            return "a row has a value that no row on the page has had, and may be hidden there"
        # Behind rows that are merely cut off, there are only older ones.
        if not self.cut_off and any(map(is_usual, rows[end:])):
            return "a row among the hidden ones looks like those on the page"
        return ""


def mark_of(values: object) -> int:
    return crc32(ascii(values).encode())


def _state_keys(rows: Sequence[Any]) -> frozenset[str]:
    counts = Counter((key, str(value)) for row in rows for key, value in _values(row))
    return frozenset(
        key for (key, text), count in counts.items() if count >= min(2, len(rows)) and _STATE.fullmatch(text)
    )


def _traits(row: Any, state_keys: frozenset[str], now: float) -> Iterator[int]:
    """Which keys it has, and for each its state, or else whether it is empty or a day to come."""
    today = datetime.fromtimestamp(now, UTC).date().isoformat()
    values = dict(_values(row))
    yield mark_of(sorted(values))
    for key, value in values.items():
        if isinstance(value, bool) or value in (None, "") or (key in state_keys and _STATE.fullmatch(str(value))):
            yield mark_of((key, value))
        else:
            yield mark_of((key, "to come" if _DAY.match(str(value)) and str(value)[:10] > today else "set"))


def _values(row: Any, path: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    for key, value in row.items() if isinstance(row, dict) else ():
        if isinstance(value, dict) and depth:
            yield from _values(value, f"{path}{key}.", depth - 1)
        elif not isinstance(value, dict | list):
            yield f"{path}{key}", value
