"""A run's rows as a table: a column for each path inside a row, with what its names and values are like."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from feedspiders.detect.datelike import spot_date
from feedspiders.extract.json_paths import child_path, href_in
from feedspiders.markup.vocabulary import roles, word_set
from feedspiders.threads import cached_property

# Bounds on the time for one run: how deep in a row columns lie, how many there are, and how many of an array's.
MAX_DEPTH, _MAX_COLUMNS, _MAX_POSITIONS = 6, 400, 30
# Lengths past which no pattern is searched: of a key, a value, a date, a code, and a link that is written as markup.
_MAX_KEY, _MAX_VALUE, _MAX_DATE_LENGTH, _MAX_CODE, _MAX_LINK_MARKUP = 80, 2_000, 45, 500, 1_000
# The share of a value that its date takes up. It is less where a time and a zone follow.
_DATE_ALONE, _DATE_WITH_TIME = 0.7, 0.35
# About so many values tell a column's kind.
_KIND_SAMPLE = 5
# What a column loses of its worth, which is at most about 10, by where it lies: in another thing such as an author,
# in an unknown object, in one of the item's own, and in an array.
_IN_ANOTHER, _IN_UNKNOWN, _IN_OWN, _IN_ARRAY = 7, 3.5, 0.3, 1.5
# A column that loses more than this lies in another thing or an unknown object.
FOREIGN = 3
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_ADDRESS = re.compile(r"(?:https?://|/)\S+(?: [^\s:;]+){0,4}$")
_EPOCH = re.compile(r"(?:/Date\()?(?:1\d|20)\d{8}(?:\d{3}|\.\d+)?(?:[+-]\d{4})?(?:\)/)?")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# An id, a slug, a constant of the program or a colour, as against words for people.
_CODE = re.compile(
    r"[#\w.:/+=@|~-]*(?:[_:/=#|]|\d[A-Za-z]|[a-z][A-Z]\w*[A-Z\d])[\w.:/+=@|~-]*|[a-z\d]+(?:-[a-z\d]+)+", re.ASCII
)
_LINK_MARKUP = re.compile(r"(?:<\w[^<>]*>\s*){0,3}<a\s[^<>]*href", re.IGNORECASE)


def _fits(field: str) -> dict[str, float]:
    """How well each word suits a field, by the number at the end of its role."""
    levels = {role: role.removeprefix(f"json_{field}_") for role in roles()}
    return {word: int(level) for role, level in levels.items() if level.isdecimal() for word in word_set(role)}


TITLE, LINK, DATE, DESCRIPTION, IMAGE, ID = map(_fits, ("title", "link", "date", "description", "image", "id"))
WRAPPERS, ITEMS, BYSTANDERS = word_set("json_wrapper"), word_set("json_item"), word_set("json_bystander")
FURNITURE, BYGONE = word_set("json_furniture"), word_set("json_bygone")
# Below a key with one of these words, a name or an address is not the item's own.
_OTHER_THINGS = (BYSTANDERS | FURNITURE) - word_set("json_own_link")
# A key with one of these words may hold the parts of a field, as in `links.web` or `start.dateTime`.
_FIELD_NAMES = frozenset(word.removesuffix("s") for word in (*TITLE, *LINK, *DATE, *DESCRIPTION, *IMAGE))


@lru_cache(maxsize=4096)
def words_of(key: str) -> tuple[str, ...]:
    """The words of a name such as `postedAt` or `html_url`."""
    return tuple(word.lower() for word in _WORD.findall(key[:_MAX_KEY]))


@dataclass
class Column:
    path: str
    # The keys in the path that tell what it holds, outermost first.
    keys: tuple[str, ...]
    # A text for each row, empty where the row has none.
    cells: list[str]
    is_number: bool = False
    # Whether a row may have several values, of which the cell holds the first.
    is_many: bool = False

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def filled(self) -> float:
        return len(self.values) / len(self.cells)

    @cached_property
    def distinct(self) -> float:
        """From 0, where all values are the same, to 1."""
        return (len(set(self.values)) - 1) / (len(self.values) - 1) if len(self.values) > 1 else 1

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.values)) / len(self.values)

    @cached_property
    def kind(self) -> str:
        """What most values are: "address", "date", "epoch", "number", "code" or "text"."""
        kinds = [_kind_of(value) for value in self.values[:: max(1, len(self.values) // _KIND_SAMPLE)]]
        return max(kinds, key=kinds.count)

    def share(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(value, 0, _MAX_VALUE)) for value in self.values) / len(self.values)


def _kind_of(value: str) -> str:
    if len(value) > _MAX_VALUE:
        return "text" if " " in value or not value.isascii() else "code"
    if _EPOCH.fullmatch(value):
        return "epoch"
    if _NUMBER.fullmatch(value):
        return "number"
    if _ADDRESS.match(value):
        return "address"
    if len(value) <= _MAX_DATE_LENGTH and (date := spot_date(value)):
        is_bare = value[:4].isdecimal() and value[10:11] in ("T", " ") and value[11:13].isdecimal()
        if (
            is_bare
            or date.share > _DATE_ALONE
            or (date.share > _DATE_WITH_TIME and ":" in value and value[-1] in "0123456789TCMm")
        ):
            return "date"
    return "code" if len(value) < _MAX_CODE and _CODE.fullmatch(value) else "text"


def columns_of(rows: Sequence[Any]) -> list[Column]:
    """Outer columns come first."""
    columns: list[Column] = []
    level: list[tuple[str, tuple[str, ...], list[Any], bool]] = [("", (), list(rows), False)]
    for _ in range(MAX_DEPTH):
        level = [below for place in level for below in _below(*place)][: _MAX_COLUMNS - len(columns)]
        for path, keys, values, is_many in level:
            cells = [cell_text(value) for value in values]
            if any(cells):
                is_number = any(type(value) in (int, float) for value in values)
                columns.append(Column(path, keys, cells, is_number, is_many))
                columns += _addresses_in(columns[-1])
    # A key that holds all of a row, as in {"review": {...}}, says nothing about any one value.
    while len(columns) > 1 and all(one.keys[1:] and one.keys[0] == columns[0].keys[0] for one in columns):
        for column in columns:
            column.keys = column.keys[1:]
    return columns


def _addresses_in(column: Column) -> list[Column]:
    """A column of links that are written as markup has a second one, of their addresses."""
    if not all(len(value) < _MAX_LINK_MARKUP and _LINK_MARKUP.match(value) for value in column.values):
        return []
    # The link of a title is the item's, and that of an author is not.
    is_of_another = not _OTHER_THINGS.isdisjoint(map(singular, words_of(" ".join(column.keys[-1:]))))
    keys = (*(column.keys if is_of_another else column.keys[:-1]), "href")
    cells = [cell and href_in(cell) for cell in column.cells]
    return [Column(f"href({column.path})", keys, cells, is_many=column.is_many)] if any(cells) else []


def cell_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else str(value) if type(value) in (int, float) else ""


def _below(
    path: str, keys: tuple[str, ...], values: list[Any], is_many: bool
) -> Iterator[tuple[str, tuple[str, ...], list[Any], bool]]:
    names = {key: None for value in values if isinstance(value, dict) for key in value}
    for key in list(names)[:_MAX_COLUMNS]:
        inner = [value.get(key) if isinstance(value, dict) else None for value in values]
        yield child_path(path, key), (*keys, key), inner, is_many
    if longest := max((len(value) for value in values if isinstance(value, list)), default=0):
        # A row that is an array has a column at each position. An array inside a row is known by its first member.
        for at in range(1 if path else min(longest, _MAX_POSITIONS)):
            inner = [value[at] if isinstance(value, list) and at < len(value) else None for value in values]
            yield f"{path}[{at}]", keys, inner, is_many or bool(path)


def singular(word: str) -> str:
    return word if word in ("news", "status") else word.removesuffix("s")


def key_words(column: Column) -> tuple[tuple[str, ...], list[str]]:
    """The words of the key that names a column's values, and those of the keys above it. Wrappers are left out."""
    keys = [words for words in map(words_of, column.keys) if not WRAPPERS.issuperset(words)]
    if len(keys) > 1 and keys[-1] in (("text",), ("html",), ("content",)) and _is_field(keys[-2]):
        keys.pop()
    return keys[-1] if keys else (), [word for words in keys[:-1] for word in words if word not in WRAPPERS]


def _is_field(words: tuple[str, ...]) -> bool:
    return words[-1] in word_set("json_worded_field")


def foreignness(column: Column) -> float:
    """How far a column is from being about the row itself. `author.name` is about something else."""
    above = [singular(word) for word in key_words(column)[1]]
    is_about_another = not _OTHER_THINGS.isdisjoint(above)
    is_in_unknown = any(word not in ITEMS and word not in _FIELD_NAMES for word in above)
    by_place = _IN_ANOTHER if is_about_another else _IN_UNKNOWN if is_in_unknown else _IN_OWN * bool(above)
    return by_place + _IN_ARRAY * column.is_many


def word_fit(words: Iterable[str], worth: Mapping[str, float]) -> float:
    """The worth of the word that suits a field best."""
    return max((worth.get(word, 0) for word in words), default=0)


def best(columns: list[Column], worth_of: Callable[[Column], float]) -> list[Column]:
    """The columns that are worth anything, best first. Of equals, the first in the row wins."""
    rated = [(worth_of(column), column) for column in columns]
    return [column for worth, column in sorted(rated, key=lambda pair: -pair[0]) if worth > 0]
