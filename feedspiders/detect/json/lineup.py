"""Which rows of a JSON document are items that are known from elsewhere: a rendered page, or a site's history."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote, urlsplit

from feedspiders.detect.json.columns import MAX_DEPTH, Column, columns_of
from feedspiders.detect.json.runs import Run, runs_in
from feedspiders.markup.text import html_to_text
from feedspiders.threads import cached_property

# Known items are a list's newest, which stand at one of its ends.
_ROWS_AT_EACH_END = 500
_MAX_TITLE = 600
_MIN_PART, _OPENING = 6, 16
_TITLES_LOOKED_FOR, _FIRST_MEMBERS, _MAX_VALUES = 20, 8, 50_000
_LINK_PART = re.compile(r"[^/?&=#]+")
_LONG_NUMBER = re.compile(r"\d{3,}")


@dataclass
class Lineup:
    run: Run
    # For each known item that the run holds, by its position among the known ones, the position of its row.
    rows: dict[int, int]
    title: Column
    # False where the rows that are left over have no title, or are the same items once more.
    has_other_items: bool

    @cached_property
    def columns(self) -> list[Column]:
        """With a cell for each known item that the run holds."""
        return columns_of([self.run.rows[at] for at in self.rows.values()])


def line_up(document: Any, titles: Sequence[str], links: Sequence[str], least_rows: int = 1) -> list[Lineup]:
    """The runs that hold some of the items. The one with the most of them and the least else comes first."""
    known = _Known(titles, links)
    found = [lineup for run in runs_in(document, least_rows) if (lineup := known.find_in(run))]
    return sorted(found, key=lambda one: -len(one.rows) * (len(one.rows) / len(one.run.rows)) ** 0.1)


def comparable(text: str) -> str:
    """What is left of a title when markup, spacing and case change."""
    text = html_to_text(text) if "<" in text or "&" in text else text
    return "".join(text.replace("\xad", "").split()).casefold().rstrip(".…")


class _Known:
    def __init__(self, titles: Sequence[str], links: Sequence[str]) -> None:
        self._titles = [comparable(title) for title in titles]
        self._by_title: dict[str, list[int]] = defaultdict(list)
        by_part: dict[str, list[int]] = defaultdict(list)
        for at, (title, link) in enumerate(zip(self._titles, links, strict=True)):
            self._by_title[title].append(at)
            for part in _parts_of(link):
                by_part[part].append(at)
        self._by_title.pop("", None)
        self._all_titles = " ".join(self._titles[:_TITLES_LOOKED_FOR])
        self._by_part = {part: owners for part, owners in by_part.items() if len(owners) == 1}

    def find_in(self, run: Run) -> Lineup | None:
        count = len(run.rows)
        if not self._is_mentioned_in(run.rows[:_ROWS_AT_EACH_END] + run.rows[_ROWS_AT_EACH_END:][-_ROWS_AT_EACH_END:]):
            return None
        positions = [at for at in range(count) if at < _ROWS_AT_EACH_END or at >= count - _ROWS_AT_EACH_END]
        columns = [one for one in columns_of([run.rows[at] for at in positions]) if one.length < _MAX_TITLE]
        # The first title in a group of rows is not the group's.
        columns = [column for column in columns if "[0]." not in column.path or "title" in column.keys[:-1]]
        texts = {column.path: [cell and comparable(cell) for cell in column.cells] for column in columns}
        # Links come first, since they tell namesakes apart.
        pairings = [_paired([cell.rstrip("/") for cell in column.cells], self._by_part) for column in columns]
        pairings += [_paired(cells, self._by_title) for cells in texts.values()]
        for pairs in sorted(filter(None, pairings), key=len, reverse=True)[:3]:
            agreement = {path: self._agreement(cells, pairs) for path, cells in texts.items()}
            title = max(columns, key=lambda column: agreement[column.path])
            if agreement[title.path] >= len(pairs) / 3:
                others = set(title.values) - {title.cells[row] for row in pairs.values()}
                return Lineup(run, {item: positions[pairs[item]] for item in sorted(pairs)}, title, bool(others))
        return None

    def _is_mentioned_in(self, values: list[Any]) -> bool:
        """A quick look for a text that begins as a known title does. It spares most runs the making of columns."""
        for _ in range(MAX_DEPTH + 1):
            if any(isinstance(value, str) and self._may_be_title(value) for value in values):
                return True
            inner = (
                value.values() if isinstance(value, dict) else value[:_FIRST_MEMBERS]
                for value in values
                if isinstance(value, dict | list)
            )
            values = list(islice(chain.from_iterable(inner), _MAX_VALUES))
        return False

    def _may_be_title(self, text: str) -> bool:
        if len(text) > _MAX_TITLE:
            return False
        # The page may have put a badge or a date before the title.
        text = comparable(text)
        return text in self._by_title or (len(text) >= _MIN_PART and text[:_OPENING] in self._all_titles)

    def _agreement(self, cells: list[str], pairs: dict[int, int]) -> float:
        """How many titles a column gives. One that the page cut short or added to counts for less."""
        total = 0.0
        for item, row in pairs.items():
            short, long = sorted((cells[row], self._titles[item]), key=len)
            if short == long or (len(short) >= _MIN_PART and short in long):
                total += 1 if short == long else 0.6 if long.startswith(short) else 0.5
        return total


def _paired(cells: list[str], owners: dict[str, list[int]]) -> dict[int, int]:
    """Items that share a value take its rows in order."""
    pairs: dict[int, int] = {}
    for row, cell in enumerate(cells):
        if cell in owners and (item := next((one for one in owners[cell] if one not in pairs), None)) is not None:
            pairs[item] = row
    return pairs


def _parts_of(link: str) -> set[str]:
    """What a row may hold of its link: all of it, its path, or one name or number."""
    url = urlsplit(link)
    rest = unquote(f"{url.path}?{url.query}#{url.fragment}")
    whole = (link.rstrip("/"), url.path.rstrip("/"), url.path.strip("/"))
    return {*whole, *_LINK_PART.findall(rest), *_LONG_NUMBER.findall(rest)} - {""}
