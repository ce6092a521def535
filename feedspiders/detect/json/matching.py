"""Selectors under which a JSON document gives items that are known from a rendered page or a site's history."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from feedspiders.detect.candidate import BOX_SIZE, Candidate, KnownItem, are_too_few
from feedspiders.detect.json import fields
from feedspiders.detect.json.columns import MAX_DEPTH, Column, columns_of
from feedspiders.detect.json.runs import Run, runs_in
from feedspiders.detect.json.table import Table
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.json_paths import NO_VALUE, quoted, slug_of
from feedspiders.extract.rows import Listing
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import clean_text, html_to_text
from feedspiders.site import URL_FIELDS, key_of
from feedspiders.threads import cached_property

# Only the best few runs, and the best few ways to pair a run's rows with the items, are tried.
_MAX_TRIED = 3
# A page that shows fewer of the rows may have picked them by a rule of its own.
_MIN_FIRST_PAGE = 5
# Known items are a list's newest, which stand at one of its ends.
_ROWS_AT_EACH_END = 500
# Longer values are neither titles nor parts of a link.
_MAX_TEXT = 600
# A part of a title counts from this length on, and the quick look compares so many of its first characters.
_MIN_PART, _OPENING = 6, 16
# What such a part counts for, beside 1 for the whole title. Its start is a little surer than its middle.
_START_WORTH, _PART_WORTH = 0.6, 0.5
# So many rows tell whether a column holds the stored dates.
_DATE_SAMPLE = 5
# One in so many items is enough for a run to give dates, and for a column to be that of the titles.
_ONE_DATED_IN, _ONE_TITLED_IN = 4, 3
# Bounds on the quick look: the known titles, the members of an inner array, and the values at one depth.
_TITLES_LOOKED_FOR, _FIRST_MEMBERS, _MAX_VALUES = 20, 8, 50_000
_LINK_PART = re.compile(r"[^/?&=#]+")
_LONG_NUMBER = re.compile(r"\d{3,}")
# Where the year, the month and the day stand in 2026-03-15.
_DATE_PARTS = ((0, 4), (5, 7), (8, 10), (0, 10))


@dataclass
class Lineup:
    """A run whose rows are lined up with known items."""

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


def find_again(document: Any, url: str, known: Sequence[KnownItem]) -> Candidate | None:
    """The list that holds the known items, which are newest first. None unless it is surely the same list."""
    for lineup in _line_up(document, [item.title for item in known], [item.link for item in known])[:_MAX_TRIED]:
        if are_too_few(len(lineup.rows), len(lineup.run.rows), len(known)):
            continue
        # A short run with few of the items is a box such as "most read".
        if len(lineup.run.rows) <= BOX_SIZE and 2 * len(lineup.run.rows) <= len(known) and lineup.run.names:
            continue
        table, items = _table(lineup, url), [known[at] for at in lineup.rows]
        if len({link_key(item.link) for item in items}) > 1:
            if path := _link_path(lineup.columns, [item.link for item in items], url):
                table.settled["link_selector"] = path
            elif not table.links:
                continue
        table.dates.sort(key=lambda column: not _gives_dates(lineup, column, items))
        stored = {name: [item.fields.get(name, "") for item in items] for name in items[0].fields}
        stored["author"] = [item.author for item in items]
        stored["description"] = [html_to_text(item.description) for item in items]
        for name, texts in stored.items():
            if any(texts) and (path := _same_column(lineup.columns, texts)):
                table.settled[key_of(name)] = path
        return table.candidate()
    return None


def find_shown(
    document: Any, shown: Listing, base_url: str, exact: Collection[str] = (), with_more: bool = False
) -> Candidate | None:
    """The list that gives the items that a page shows, with their links. They will be resolved against `base_url`.

    With `exact`, it has those fields alone, each with the values that the page shows. `with_more` takes in the rows
    that follow those on the page.
    """
    # A page may show an item twice.
    rows = {item: row.values for item, row in zip(_items(shown), shown.rows, strict=True)}
    titles, links = [title for title, _ in rows], [link for _, link in rows]
    for lineup in _line_up(document, titles, links, len(rows))[:_MAX_TRIED]:
        if len(lineup.rows) < len(rows) or (choosing := _as_shown(lineup, with_more)) is None:
            continue
        table = _table(lineup, base_url)
        # The page gives no ids, and its items must be the same either way.
        selectors = {key: path for key, path in table.selectors.items() if key != "guid_selector"}
        if exact:
            selectors = {"item_selector": selectors["item_selector"]}
            for field in sorted({*exact} - {"link"}):
                values = [one.get(field, []) for one in rows.values()]
                selectors[key_of(field)] = _exact_path(table, lineup.columns, field, values, shown.base_url)
        selectors["link_selector"] = _link_path(lineup.columns, links, base_url) or "" if any(links) else NO_VALUE
        selectors["item_selector"] += choosing
        if all(selectors.values()):
            return Candidate(selectors, len(table.rows), table.sample)
    return None


def dates_of(document: Any, shown: Listing) -> dict[int, str]:
    """The dates that a document has for the items that a page shows, by the items' positions."""
    items, dates = _items(shown), dict[int, str]()
    # The lead stories may be kept apart from the others.
    titles, links = [title for title, _ in items], [link for _, link in items]
    for lineup in _line_up(document, titles, links, len(items) // _ONE_DATED_IN)[:_MAX_TRIED]:
        for column in fields.dates(lineup.columns)[:1]:
            dates = {at: cell for at, cell in zip(lineup.rows, column.cells, strict=True) if cell} | dates
    return dates


def _items(shown: Listing) -> list[tuple[str, str]]:
    firsts = ([row.values.get(field, [""])[0] for field in ("title", "link")] for row in shown.rows)
    return [(clean_text(title), clean_link(link, shown.base_url) or "") for title, link in firsts]


def _table(lineup: Lineup, url: str) -> Table:
    table = Table.of(lineup.run, url)
    same = [column for column in table.columns if column.path == lineup.title.path]
    table.titles = same + [column for column in table.titles if column not in same]
    return table


def _as_shown(lineup: Lineup, with_more: bool) -> str | None:
    """What follows a run's path to give the rows that the page shows. None if it picks them by a rule of its own."""
    rows, count = list(lineup.rows.values()), len(lineup.run.rows)
    order = ""
    if len(rows) > 1 and rows == [*range(count - 1, count - 1 - len(rows), -1)]:
        order, rows = " | [::-1]", [*range(len(rows))]
    if not lineup.has_other_items:
        return order
    if not lineup.run.is_one_array or rows != [*range(len(rows))]:
        return None
    return order if with_more else f"{order} | [:{len(rows)}]" if len(rows) >= _MIN_FIRST_PAGE else None


def _exact_path(table: Table, columns: list[Column], field: str, values: list[list[str]], base_url: str) -> str:
    """The path that gives a field's values as the page shows them, or nothing."""
    firsts = [next(iter(one), "") for one in values]
    if field in URL_FIELDS:
        return _link_path(columns, [clean_link(text, base_url) or "" for text in firsts], table.url) or ""
    is_html = field == "description"
    texts = [html_to_text(" ".join(one)) for one in values] if is_html else list(map(clean_text, firsts))
    path = _same_column(columns, texts) or _built_path(columns, texts) or ""
    if field == "date" and not path and table.dates:
        # The page may spell the dates in its own way. Whether they are the same moments shows once they are read.
        return table.dates[0].path
    return f"[{path}]" if path and is_html else path.replace("[0]", "[]") if field == "categories" else path


def _same_column(columns: list[Column], texts: list[str]) -> str | None:
    def gives_texts(column: Column) -> bool:
        return all(text in (cell, html_to_text(cell)) for cell, text in zip(column.cells, texts, strict=True))

    return next((column.path for column in columns if gives_texts(column)), None)


def _gives_dates(lineup: Lineup, dates: Column, items: list[KnownItem]) -> bool:
    """Whether a column holds the stored dates. The site's zone is not known here."""
    cells = next((column.cells for column in lineup.columns if column.path == dates.path), [])
    reader = DateReader(datetime.now(UTC))
    with suppress(AmbiguousDate):
        pairs = [
            (reader.read([cell]), item.date)
            for cell, item in zip(cells[:_DATE_SAMPLE], items, strict=False)
            if item.date
        ]
        return bool(pairs) and all(read and date and abs(read - date) < timedelta(days=1) for read, date in pairs)
    return False


# Which rows are the known items.


def _line_up(document: Any, titles: Sequence[str], links: Sequence[str], least_rows: int = 1) -> list[Lineup]:
    """The runs that hold some of the items. The one with the most of them and the least else comes first."""
    known = _Known(titles, links)
    found = [lineup for run in runs_in(document, least_rows) if (lineup := known.find_in(run))]
    return sorted(found, key=lambda one: -len(one.rows) * (len(one.rows) / len(one.run.rows)) ** 0.1)


def _comparable(text: str) -> str:
    """What is left of a title when markup, spacing and case change."""
    text = html_to_text(text) if "<" in text or "&" in text else text
    return "".join(text.replace("\xad", "").split()).casefold().rstrip(".…")


class _Known:
    def __init__(self, titles: Sequence[str], links: Sequence[str]) -> None:
        self._titles = [_comparable(title) for title in titles]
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
        columns = [one for one in columns_of([run.rows[at] for at in positions]) if one.length < _MAX_TEXT]
        # A row that holds a group of rows must not take its first member's title for its own.
        columns = [column for column in columns if "[0]." not in column.path or "title" in column.keys[:-1]]
        texts = {column.path: [cell and _comparable(cell) for cell in column.cells] for column in columns}
        # Links come first, since they tell namesakes apart.
        pairings = [_paired([cell.rstrip("/") for cell in column.cells], self._by_part) for column in columns]
        pairings += [_paired(cells, self._by_title) for cells in texts.values()]
        for pairs in sorted(filter(None, pairings), key=len, reverse=True)[:_MAX_TRIED]:
            agreement = {path: self._agreement(cells, pairs) for path, cells in texts.items()}
            title = max(columns, key=lambda column: agreement[column.path])
            if agreement[title.path] >= len(pairs) / _ONE_TITLED_IN:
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
        if len(text) > _MAX_TEXT:
            return False
        # The page may have put a badge or a date before the title.
        text = _comparable(text)
        return text in self._by_title or (len(text) >= _MIN_PART and text[:_OPENING] in self._all_titles)

    def _agreement(self, cells: list[str], pairs: dict[int, int]) -> float:
        """How many titles a column gives. One that the page cut short or added to counts for less."""
        total = 0.0
        for item, row in pairs.items():
            short, long = sorted((cells[row], self._titles[item]), key=len)
            if short == long or (len(short) >= _MIN_PART and short in long):
                total += 1 if short == long else _START_WORTH if long.startswith(short) else _PART_WORTH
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


# How a page builds a text, such as a link, from the values of a row.


class _Piece(NamedTuple):
    path: str
    cells: list[str]


def _link_path(columns: list[Column], links: Sequence[str], base_url: str) -> str | None:
    """The path that gives each row's link. The links are absolute and cleaned."""
    for column in columns:
        if all(clean_link(cell, base_url) == link for cell, link in zip(column.cells, links, strict=True)):
            return column.path
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(base_url))
    if all(link.startswith(origin + "/") for link in links):
        links = [link.removeprefix(origin) for link in links]
    return _built_path(columns, links) or _built_path(columns, [unquote(link) for link in links])


def _built_path(columns: list[Column], texts: Sequence[str]) -> str | None:
    """The path that gives each row's text: its values, with the same characters between them in every row."""
    # A rule needs two different texts: any rule fits one, and a constant would give the next item the same text.
    if len(set(texts)) < 2 or max(map(len, texts)) > _MAX_TEXT:
        return None
    pieces = [piece for piece in _pieces(columns) if all(map(str.__contains__, texts, piece.cells))]
    pieces.sort(key=lambda piece: -sum(map(len, piece.cells)))
    rests, steps, constant = list(texts), [], ""
    while any(rests):
        follows_word = constant[-1:].isalnum()
        if piece := next((one for one in pieces if _comes_next(one, rests, follows_word)), None):
            steps += [quoted(constant), piece.path] if constant else [piece.path]
            rests, constant = [rest[len(cell) :] for rest, cell in zip(rests, piece.cells, strict=True)], ""
        elif len({rest[:1] for rest in rests}) == 1:
            rests, constant = [rest[1:] for rest in rests], constant + rests[0][0]
        else:
            return None
        # "/jobs/40" and a last digit is no rule, but a part of a value that the rows do not hold.
        if piece and len(steps) > 1 and steps[-2][-2].isdecimal() and piece.cells[0][0].isdecimal() and follows_word:
            return None
    steps += [quoted(constant)] if constant else []
    return steps[0] if len(steps) == 1 else f"join('', [{', '.join(steps)}])"


def _comes_next(piece: _Piece, rests: list[str], follows_word: bool) -> bool:
    if not all(map(str.startswith, rests, piece.cells)):
        return False
    if len(set(piece.cells)) > 1:
        return True
    # A value that all rows share, such as their section, counts only as a whole folder of the link.
    cell = piece.cells[0]
    return not follows_word and len(cell) > 1 and "/" not in cell and rests[0][len(cell) : len(cell) + 1] == "/"


def _pieces(columns: list[Column]) -> Iterator[_Piece]:
    """Plain values come first, so that a slug in the row wins over one that is made from the title."""
    whole = [column for column in columns if column.filled == 1 and column.length < _MAX_TEXT]
    for column in whole:
        # `to_string` would turn a missing number into "null".
        yield _Piece(f"{column.path} && to_string({column.path})" if column.is_number else column.path, column.cells)
    for column in whole:
        if column.kind == "text" and all(slugs := [slug_of(cell) for cell in column.cells]):
            yield _Piece(f"slug({column.path})", slugs)
        elif column.kind == "date" and all(
            cell[4:5] == cell[7:8] == "-" and len(cell) >= len("2026-03-15") for cell in column.cells
        ):
            for start, end in _DATE_PARTS:
                yield _Piece(f"part({column.path}, `{start}`, `{end}`)", [cell[start:end] for cell in column.cells])
