"""The runs of like objects in a JSON document, each with its JMESPath."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from feedspiders.detect.json.columns import BYGONE, BYSTANDERS, FURNITURE, ITEMS, WRAPPERS, singular, words_of
from feedspiders.detect.shares import HALF, MOST, NEARLY_ALL
from feedspiders.extract.json_paths import child_path, entries_of, quoted

# Real documents nest far less deeply.
_MAX_DEPTH = 30
# State may use one object in many places, so its size sets no bound.
_MAX_VALUES = 400_000
# To bound the time: the kinds of rows in a run, the members that are compared, and the keys tried as a filter.
_MAX_FAMILIES, _MAX_COMPARED, _MAX_KEYS = 20, 20, 40
# An object with no more members than this may have names for keys, even if they look like ids.
_MAX_NAMED_MEMBERS = 12
# Fewer members than this may be built alike by chance, as `previous` and `next` are.
_MIN_ALIKE = 3
_TYPE_KEYS = ("__typename", "_type", "@type", "type", "kind")
_VERSION = re.compile(r"v?\d+\.\d")
_ID_KEY = re.compile(r"\d|[:/]")
# An array with such a name is no part of the list beside it.
_APART = BYGONE | FURNITURE
# If an object has only one array, and with such a name, it is no list in groups. Among several arrays, one may well be
# a department called "product" or "people".
_NO_LONE_GROUP = _APART | BYSTANDERS | ITEMS | WRAPPERS


@dataclass(slots=True)
class Run:
    path: str
    rows: list[Any]
    # The keys on the way to it, outermost first.
    names: tuple[str, ...]
    # The run in whose rows it lies.
    parent: "Run | None" = None
    # Whether the rows are the members of an object, which may be a cache of all kinds of things.
    is_keyed: bool = False
    # Whether the rows are those of one array, which gives them an order.
    is_one_array: bool = False


@dataclass(slots=True)
class _Place:
    """All values that one path gives."""

    path: str
    values: list[Any]
    names: tuple[str, ...]
    parent: Run | None
    depth: int


def runs_in(document: Any, least_rows: int = 1) -> Iterator[Run]:
    """Outer runs come before those inside them. The arrays at one place in all rows of a run are joined."""
    pending, budget = deque([_Place("", [document], (), None, 0)]), _MAX_VALUES
    while pending and budget > 0:
        place = pending.popleft()
        budget -= sum(map(len, place.values)) if place.depth else 1
        if place.depth > _MAX_DEPTH or not isinstance(place.values[0], dict | list):
            continue
        for run in _runs_at(place):
            if len(run.rows) >= least_rows:
                families = _families(run)
                if not (families and run.is_keyed):
                    yield run
                yield from (family for family in families if len(family.rows) >= least_rows)
            pending.append(_Place(run.path, run.rows, run.names, run, place.depth + 1))
        pending.extend(_places_below(place))


def _runs_at(place: _Place) -> Iterator[Run]:
    path, names = place.path, place.names
    arrays = [value for value in place.values if isinstance(value, list) and value]
    if rows := [row for array in arrays for row in array if isinstance(row, dict | list) and row]:
        # `[]` joins the arrays of a projection. Outside one it would take rows that are arrays apart.
        yield Run(
            f"{path}[]" if place.parent else f"{path}[*]", rows, names, place.parent, is_one_array=len(arrays) == 1
        )
    keyed = [value for value in place.values if isinstance(value, dict)]
    keyed = [members for members in keyed if _is_keyed_by_id(members) or _holds_groups(members, names)]
    if keyed and len(keyed) * 2 > len(place.values):
        rows = [row for members in keyed for row in members.values() if isinstance(row, dict | list) and row]
        every = f"{path}.*" if path else "*"
        if len(place.values) == 1 and not place.parent and all(map(_VERSION.match, keyed[0])):
            yield Run(f"entries({path or '@'})[]", entries_of(keyed[0]), (*names, "versions"))
        elif rows:
            # Inside a projection, each `*` gives a list of its own.
            yield Run(f"{every} | []" if place.parent else every, rows, names, place.parent, is_keyed=True)


def _is_keyed_by_id(members: dict[str, Any]) -> bool:
    """Whether an object stands for a list: its keys are ids, or its members are all built alike."""
    inner = [value for value in members.values() if isinstance(value, dict | list)]
    if len(inner) < max(2, NEARLY_ALL * len(members)):
        return False
    if sum(bool(_ID_KEY.search(key)) for key in members) >= MOST * len(members):
        return True
    firsts = [value[0] if isinstance(value, list) else value for value in inner[:_MAX_COMPARED] if value]
    if len(firsts) < _MIN_ALIKE or not all(isinstance(first, dict) and len(first) > 1 for first in firsts):
        return False
    return all(_likeness(first.keys(), firsts[0].keys()) >= MOST for first in firsts)


def _holds_groups(members: dict[str, Any], names: tuple[str, ...]) -> bool:
    """Whether an object is a list in groups, as `jobs` with `deck` and `engine`. More groups may come."""
    if not (names and members and all(isinstance(group, list) for group in members.values())):
        return False
    is_called_items = not ITEMS.isdisjoint(map(singular, words_of(names[-1])[-1:]))
    words = {form for key in members for word in words_of(key) for form in (word, singular(word))}
    if not is_called_items or not words.isdisjoint(_APART if len(members) > 1 else _NO_LONE_GROUP):
        return False
    firsts = [group[0] for group in members.values() if group]
    return all(isinstance(first, dict) and _likeness(first.keys(), firsts[0].keys()) >= MOST for first in firsts)


def _places_below(place: _Place) -> Iterator[_Place]:
    by_key: dict[str, list[Any]] = {}
    for members in place.values:
        if isinstance(members, dict):
            for key, value in members.items():
                if value and isinstance(value, dict | list):
                    by_key.setdefault(key, []).append(value)
    # Keys that are ids change, so no path names one. A name with arguments, as in `posts({"first":10})`, stays.
    is_keyed = len(by_key) > _MAX_NAMED_MEMBERS and len(place.values) == 1 and _is_keyed_by_id(place.values[0])
    for key, values in by_key.items():
        if not is_keyed or not _ID_KEY.search(key):
            yield _Place(child_path(place.path, key), values, (*place.names, key), place.parent, place.depth + 1)


def _families(run: Run) -> list[Run]:
    """The kinds of rows in a run, such as the posts and the authors in a cache. None if all are of one kind."""
    families: list[list[dict[str, Any]]] = []
    for row in (row for row in run.rows if isinstance(row, dict)):
        members = next((members for members in families if _are_alike(members[0], row)), None)
        if members is not None:
            members.append(row)
        elif len(families) < _MAX_FAMILIES:
            families.append([row])
    found = []
    for members in families if len(families) > 1 else ():
        test, rows = _test_for(members, run.rows)
        kinds = tuple(str(members[0][key]) for key in _TYPE_KEYS if isinstance(members[0].get(key), str))
        if test:
            found.append(Run(filtered(run.path, test), rows, run.names + kinds[:1], run.parent))
    return found


def _are_alike(row: dict[str, Any], other: dict[str, Any]) -> bool:
    return row.get("__typename") == other.get("__typename") and _likeness(row.keys(), other.keys()) >= HALF


def _test_for(members: list[dict[str, Any]], rows: list[Any]) -> tuple[str, list[Any]]:
    """A filter that tells a family from the other rows, and the rows that pass it."""
    if len(members) < 2:
        return "", []
    objects = [row for row in rows if isinstance(row, dict)]
    for key in _TYPE_KEYS:
        if isinstance(kind := members[0].get(key), str) and all(row.get(key) == kind for row in members):
            passing = [row for row in objects if row.get(key) == kind]
            if len(passing) < len(objects):
                return f"{child_path('', key)}=={quoted(kind)}", passing
    for key in list(members[0])[:_MAX_KEYS]:
        if all(row.get(key) for row in members) and sum(key in row for row in objects) == len(members):
            return child_path("", key), members
    return "", []


def filtered(path: str, test: str) -> str:
    """The path of those rows of a run that pass a test."""
    return f"{path.removesuffix('[*]')}[?{test}]" if path.endswith("[*]") else f"{path} | [?{test}]"


def _likeness(keys: Any, others: Any) -> float:
    return len(keys & others) / max(min(len(keys), len(others)), max(len(keys), len(others)) / 2, 1)
