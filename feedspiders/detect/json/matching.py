"""Selectors under which a JSON document gives items that are known already."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.json.building import built_path, link_path
from feedspiders.detect.json.columns import Column
from feedspiders.detect.json.lineup import Lineup, line_up
from feedspiders.detect.json.table import Table
from feedspiders.detect.sightings import KnownItem
from feedspiders.extract.dates import DateReader
from feedspiders.extract.links import clean_link, link_key
from feedspiders.extract.numeric_dates import AmbiguousDate
from feedspiders.extract.rows import Listing
from feedspiders.extract.text import clean_text, html_to_text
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
        if len(lineup.run.rows) <= 5 and 2 * len(lineup.run.rows) <= len(known) and not _is_only_run(lineup):
            continue
        table, items = _table(lineup, url), [known[at] for at in lineup.rows]
        if len({link_key(item.link) for item in items}) > 1:
            if path := link_path(lineup.columns, [item.link for item in items], url):
                table.settled["link_selector"] = path
            elif not table.links:
                continue
        table.dates.sort(key=lambda column: not _gives_dates(lineup, column, items))
        stored = {name: [item.fields.get(name, "") for item in items] for name in items[0].fields}
        for name, texts in (stored | {"author": [item.author for item in items]}).items():
            if any(texts) and (path := _same_column(lineup.columns, texts)):
                table.settled[key_of(name)] = path
        return table.candidate()
    return None


def find_shown(document: Any, shown: Listing, exact: Collection[str] = (), with_more: bool = False) -> Candidate | None:
    """The list that holds all the items that a page shows, with their links.

    With `exact`, it has those fields alone, each with the values that the page shows. `with_more` takes in the rows
    that the page does not show.
    """
    titles = [clean_text(row.values.get("title", [""])[0]) for row in shown.rows]
    links = [clean_link(row.values.get("link", [""])[0], shown.base_url) or "" for row in shown.rows]
    # A page may show an item twice.
    firsts = sorted({item: at for at, item in reversed(list(enumerate(zip(titles, links, strict=True))))}.values())
    titles, links = [titles[at] for at in firsts], [links[at] for at in firsts]
    for lineup in line_up(document, titles, links)[:_MAX_TRIED]:
        if len(lineup.rows) < len(firsts):
            continue
        table = _table(lineup, shown.base_url)
        if any(links):
            if not (path := link_path(lineup.columns, links, shown.base_url)):
                continue
            table.settled["link_selector"] = path
        # The page gives no ids, and its items must be the same either way.
        selectors = {key: path for key, path in table.selectors.items() if key != "guid_selector"}
        if exact:
            paths = {key_of(field): _exact_path(lineup, shown, firsts, field) for field in exact if field != "link"}
            if not all(paths.values()):
                continue
            selectors = {key: selectors[key] for key in ("item_selector", "link_selector") if key in selectors} | paths
        selectors["item_selector"] = _as_shown(selectors["item_selector"], lineup, with_more)
        return Candidate(selectors, len(table.rows), table.sample)
    return None


def _table(lineup: Lineup, url: str) -> Table:
    table = Table.of(lineup.run, url)
    same = [column for column in table.columns if column.path == lineup.title.path]
    table.titles = same + [column for column in table.titles if column not in same]
    return table


def _is_only_run(lineup: Lineup) -> bool:
    return not lineup.run.names


def _as_shown(item_selector: str, lineup: Lineup, with_more: bool) -> str:
    """The rows in the page's order, and as many as its first screen shows."""
    rows, count = list(lineup.rows.values()), len(lineup.run.rows)
    if len(rows) > 1 and rows == [*range(count - 1, count - 1 - len(rows), -1)]:
        item_selector, rows = f"{item_selector} | [::-1]", [*range(len(rows))]
    if not with_more and _MIN_FIRST_PAGE <= len(rows) < count and rows == [*range(len(rows))]:
        return f"{item_selector} | [:{len(rows)}]"
    return item_selector


def _exact_path(lineup: Lineup, shown: Listing, positions: list[int], field: str) -> str:
    values = [shown.rows[at].values.get(field, []) for at in positions]
    if field in URL_FIELDS:
        links = [clean_link(one[0], shown.base_url) or "" if one else "" for one in values]
        return link_path(lineup.columns, links, shown.base_url) or ""
    texts = [
        html_to_text(" ".join(one)) if field == "description" else clean_text(one[0]) if one else "" for one in values
    ]
    path = _same_column(lineup.columns, texts) or built_path(lineup.columns, texts) or ""
    if field == "categories":
        return path.replace("[0]", "[]")
    if field == "date" and not path:
        # The page may spell the dates in its own way. The caller checks that they are the same moments.
        dates = (column for column in Table.of(lineup.run, shown.base_url).dates)
        return next((column.path for column in dates), "")
    return path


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
