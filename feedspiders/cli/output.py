"""Printing. Text from pages and users is never read as rich's markup or as a terminal's control codes."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from rich.console import Console
from rich.text import Text

from feedspiders.history.state import State

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_STYLES = {State.OK: "green", State.PAUSED: "dim"}
# With more sites than this, only those that need a look get a line.
LISTED_IN_FULL = 40

errors = Console(stderr=True, soft_wrap=True)


def printable(text: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("", str(text)), style)


def say(text: object = "", style: str = "") -> None:
    Console(soft_wrap=True).print(printable(text, style))


def complain(text: object, style: str = "red") -> None:
    errors.print(printable(text, style))


def style_of(state: State) -> str:
    return "red" if state.is_broken else "yellow" if state.needs_a_look else _STYLES.get(state, "")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[object]], notes: Iterable[Text] = ()) -> None:
    """Each row's note stands under it. No line is ever broken, so that selectors and addresses can be copied."""
    table = [[cell if isinstance(cell, Text) else printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(cell.cell_len for cell in column) for column in zip(*table, strict=True)]
    lines = []
    for row, note in zip_longest(table, (Text(), *notes)):
        line = Text("  ").join(cell + " " * (width - cell.cell_len) for cell, width in zip(row, widths, strict=True))
        line.rstrip()
        lines += [line, Text("    ") + note] if note else [line]
    lines[0].stylize("bold")
    Console(soft_wrap=True).print(Text("\n").join(lines))


def local_time(moment: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment else ""
