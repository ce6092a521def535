"""Selectors under which a JSON document gives items that are known already."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from feedspiders.detect.candidate import Candidate, KnownItem
from feedspiders.detect.json import fields
from feedspiders.detect.json.building import built_path, link_path
from feedspiders.detect.json.columns import Column
from feedspiders.detect.json.lineup import Lineup, line_up
from feedspiders.detect.json.table import Table
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.json_paths import NO_VALUE
from feedspiders.extract.rows import Listing
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import clean_text, html_to_text
from feedspiders.site import URL_FIELDS, key_of

_MAX_TRIED = 3
# A page that shows fewer of the rows may have picked them by a rule of its own.
_MIN_FIRST_PAGE = 5


def find_again(document: Any, url: str, known: Sequence[KnownItem]) -> Candidate | None:
    """The list that holds the known items, which are newest first. None unless it is surely the same list."""
    for lineup in line_up(document, [item.title for item in known], [item.link for item in known])[:_MAX_TRIED]:
        found, possible = len(lineup.rows), min(len(lineup.run.rows), len(known))
        if found < min(2, len(known)) or (found < 0.2 * possible and found < 5):
            continue
        # A short run with few of the items is a box such as "most read".
        if len(lineup.run.rows) <= 5 and 2 * len(lineup.run.rows) <= len(known) and lineup.run.names:
            continue
        table, items = _table(lineup, url), [known[at] for at in lineup.rows]
        if len({link_key(item.link) for item in items}) > 1:
            if path := link_path(lineup.columns, [item.link for item in items], url):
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
    for lineup in line_up(document, titles, links, len(rows))[:_MAX_TRIED]:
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
        selectors["link_selector"] = link_path(lineup.columns, links, base_url) or "" if any(links) else NO_VALUE
        selectors["item_selector"] += choosing
        if all(selectors.values()):
            return Candidate(selectors, len(table.rows), table.sample)
    return None


def dates_of(document: Any, shown: Listing) -> dict[int, str]:
    """The dates that a document has for the items that a page shows, by the items' positions."""
    items, dates = _items(shown), dict[int, str]()
    # The lead stories may be kept apart from the others.
    titles, links = [title for title, _ in items], [link for _, link in items]
    for lineup in line_up(document, titles, links, len(items) // 4)[:_MAX_TRIED]:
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
        return link_path(columns, [clean_link(text, base_url) or "" for text in firsts], table.url) or ""
    is_html = field == "description"
    texts = [html_to_text(" ".join(one)) for one in values] if is_html else list(map(clean_text, firsts))
    path = _same_column(columns, texts) or built_path(columns, texts) or ""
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
        pairs = [(reader.read([cell]), item.date) for cell, item in zip(cells[:5], items, strict=False) if item.date]
        return bool(pairs) and all(read and date and abs(read - date) < timedelta(days=1) for read, date in pairs)
    return False
