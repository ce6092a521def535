"""A run with its fields, written as the selectors of a site's definition."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from feedspiders.detect.candidate import SHOWN_TITLES, Candidate
from feedspiders.detect.json import fields
from feedspiders.detect.json.columns import Column, columns_of, key_words
from feedspiders.detect.json.runs import Run, filtered
from feedspiders.detect.shares import NEARLY_ALL
from feedspiders.extract.json_list import USUAL_KEYS, texts_of
from feedspiders.extract.json_paths import NO_VALUE, search
from feedspiders.markup.text import html_to_text
from feedspiders.threads import cached_property

# So many rows decide what a column is.
_SAMPLE = 24
# To bound the time, only so many rows are counted.
_MAX_ROWS = 20_000
# A text that stands in for a title is cut to this length in the sample.
_SHOWN_LENGTH = 200
# Only the next few columns may fill the gaps of the best one.
_MAX_SPARES = 3
_TAG = re.compile(r"</\w+>")
_WORDED_ID = re.compile(r"[g-zG-Z][A-Za-z]{2,}[/:-]")
_NAIVE_TIME = re.compile(r"^[\d-]{10}T[\d:.]+$")


def sample_of(rows: Sequence[Any]) -> Sequence[Any]:
    return rows[:: -(-len(rows) // _SAMPLE)]


@dataclass
class Table:
    """A run and the columns that stand for each field, best first."""

    run: Run
    # The address of the document.
    url: str
    columns: list[Column]
    titles: list[Column]
    # Selectors that are settled otherwise, by their keys in sites.json.
    settled: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, url: str) -> "Table":
        columns = columns_of(sample_of(run.rows))
        return cls(run, url, columns, fields.titles(columns))

    @cached_property
    def links(self) -> list[Column]:
        return fields.links(self.columns, next(iter(self.titles), None), self.url)

    @cached_property
    def dates(self) -> list[Column]:
        return fields.dates(self.columns)

    @cached_property
    def descriptions(self) -> list[Column]:
        return fields.descriptions(self.columns, self.titles[:1])

    @cached_property
    def images(self) -> list[Column]:
        return fields.images(self.columns)

    @property
    def readable_ids(self) -> list[Column]:
        """Those that people know the items by, such as "town/tide-model"."""
        return [column for column in fields.ids(self.columns) if column.share(_WORDED_ID) > NEARLY_ALL]

    @cached_property
    def title_path(self) -> str:
        """Without a title, the item's text stands in, as it does for a page, and else its id."""
        if not self.titles:
            return next((column.path for column in (*self.descriptions, *self.readable_ids)), "")
        path = _first_filled(self.titles)
        return f"text({path})" if self.titles[0].share(_TAG) else path

    @cached_property
    def rows(self) -> list[Any]:
        """Those that are items."""
        if self.titles and self.titles[0].filled == 1 and len(self.run.rows) <= _SAMPLE:
            return self.run.rows
        return [row for row in self.run.rows[:_MAX_ROWS] if search(self.title_path, row)]

    @property
    def sample(self) -> tuple[str, ...]:
        titles = (" ".join(texts_of(search(self.title_path, row))) for row in self.rows[:SHOWN_TITLES])
        return tuple(html_to_text(title)[:_SHOWN_LENGTH] for title in titles)

    @cached_property
    def selectors(self) -> dict[str, str]:
        run = self.run
        is_mixed = len(self.rows) < min(len(run.rows), _MAX_ROWS)
        path = filtered(run.path, self.title_path) if is_mixed else run.path.removesuffix("[*]") or "@"
        found = {
            "item_selector": path,
            "title_selector": self._unless_usual("title") if self.descriptions and not self.titles else self.title_path,
            "link_selector": _first_filled(self.links) if self.links else self._unless_usual("link"),
            "desc_selector": self._description_path(),
            "date_selector": _date_path(self.dates) if self.dates else "",
            "image_selector": self.images[0].path if self.images else "",
            "enclosure_selector": next((column.path for column in fields.enclosures(self.columns)), ""),
            "fields.price": next((column.path for column in fields.prices(self.columns)), ""),
            "guid_selector": next((column.path for column in fields.ids(self.columns)), ""),
        }
        return {key: path for key, path in (found | self.settled).items() if path}

    @property
    def has_ids(self) -> bool:
        return any(column.keys[-1:] == ("slug",) for column in self.columns) or bool(fields.ids(self.columns))

    def candidate(self) -> Candidate:
        return Candidate(self.selectors, len(self.rows), self.sample)

    def _unless_usual(self, name: str) -> str:
        """A field without a selector is read from its usual keys, which here hold something else."""
        return NO_VALUE if any(search(USUAL_KEYS[name], row) for row in sample_of(self.rows)) else ""

    def _description_path(self) -> str:
        main = self.descriptions[:1]
        paths = [_first_filled(self.descriptions)] if main else []
        for column in fields.details(self.columns, self.titles[:1] + self.descriptions):
            # All of an item's tags or offices, where there is one such array on the way.
            is_listed = column.is_many and column.path.count("[0]") == 1 and not column.is_number
            paths.append(column.path.replace("[0]", "[:10]") if is_listed else column.path)
        return f"[{', '.join(paths)}]" if paths else ""


def _first_filled(columns: list[Column]) -> str:
    """The best column, and the next one that fills its gaps."""
    best = columns[0]
    spare = (
        one
        for one in columns[1 : 1 + _MAX_SPARES]
        if any(b and not a for a, b in zip(best.cells, one.cells, strict=True))
    )
    return " || ".join(column.path for column in (best, *list(spare)[:1]))


def _date_path(columns: list[Column]) -> str:
    best = columns[0]
    if {"gmt", "utc"}.isdisjoint(key_words(best)[0]) or best.share(_NAIVE_TIME) < 1:
        return _first_filled(columns)
    # Only the name says that the time is not in the site's zone.
    return f"join('', [{best.path}, 'Z'])"
