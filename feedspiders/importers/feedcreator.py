"""feedcreator's SQLite database."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from feedspiders.files import read_input
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite
from feedspiders.limits import Limits

SQLITE_HEADER = b"SQLite format 3\0"

_KEYS = ("url", "title", "description", "item_selector", "title_selector", "link_selector", "desc_selector")
_BOOKKEEPING = ("id", "name", "created")
# The first version of the table has a tag and a class in place of each selector.
_TAG_COLUMNS = {"item": "item", "title": "title", "link": "link", "desc": "description"}


def read_feedcreator(data: bytes, limits: Limits, path: Path | None = None) -> TranslatedFile:
    """`path` is where the database lies, unless it was uploaded."""
    # Even a read-only connection may leave files beside a database, so a copy is opened.
    with TemporaryDirectory() as folder:
        copy = Path(folder, "feeds.db")
        copy.write_bytes(data)
        # While feedcreator runs, its latest changes may be in one of these.
        for suffix in ("-wal", "-journal"):
            if path and (companion := Path(f"{path.resolve()}{suffix}")).is_file():
                Path(f"{copy}{suffix}").write_bytes(read_input(companion, limits))
        try:
            return TranslatedFile([_site(row) for row in _rows(copy)])
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise BrokenFile(f"it is a damaged SQLite database ({error}); copy it again") from None


def _rows(path: Path) -> list[dict[str, str]]:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = bytes
        if not database.execute("select 1 from sqlite_master where type = 'table' and lower(name) = 'feed'").fetchone():
            raise BrokenFile('it is an SQLite database, but not feedcreator\'s: it has no table "feed"')
        cursor = database.execute("select * from feed")
        columns = [column[0].lower() for column in cursor.description]
        if "url" not in columns or not any(column.startswith("item_") for column in columns):
            raise BrokenFile('it is an SQLite database, but not feedcreator\'s: "feed" lacks url or item_selector')
        return [dict(zip(columns, map(_text, row), strict=True)) for row in cursor]


def _text(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")).strip()


def _site(row: dict[str, str]) -> TranslatedSite:
    name = row.get("name", "").removesuffix(".xml")
    site = TranslatedSite(name, name_is_address=bool(name))
    for part, column in _TAG_COLUMNS.items():
        tag, classes = row.pop(f"{column}_tag", ""), row.pop(f"{column}_cls", "")
        row[f"{part}_selector"] = row.get(f"{part}_selector") or ".".join([tag, *classes.replace(".", " ").split()])
    site.set(**{key: row.get(key) for key in _KEYS})
    if not row.get("item_selector"):
        site.missing.append("item_selector: the database has none")
    unknown = (column for column, value in row.items() if value and column not in (*_KEYS, *_BOOKKEEPING))
    site.missing += [f"the column {column} ({row[column]!r:.80}) is unknown" for column in unknown]
    return site
