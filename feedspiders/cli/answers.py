"""Printing what a preview found."""

from collections.abc import Mapping
from shlex import quote
from typing import Any

import typer

from feedspiders.cli.output import complain, print_table, say
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.markup.text import counted, html_to_text, shorten
from feedspiders.preview.messages import Answer

_OPTIONS = {"source": "--source"} | {
    f"{part}_selector": f"--{part}" for part in ("item", "title", "link", "desc", "date")
}


def show_items(items: list[dict[str, Any]]) -> None:
    columns = {
        "Title": [item["title"] for item in items],
        "Date": [(item["local_date"] or "")[:16].replace("T", " ").removesuffix(" 00:00") for item in items],
        "Link": [item["link"] for item in items],
        "Description": [shorten(html_to_text(item["description"] or ""), 60) for item in items],
    }
    if filled := {heading: cells for heading, cells in columns.items() if any(cells)}:
        print_table(list(filled), zip(*filled.values(), strict=True))


def conclude(answer: Answer, with_others: bool) -> None:
    """Tell what needs a look and what else the page offers, and exit."""
    is_good = answer.outcome in GOOD_OUTCOMES
    if answer.message:
        complain(answer.message, "yellow" if is_good else "red")
    for hint in answer.hints:
        complain(f"- {hint}", "yellow")
    if answer.can_watch and not answer.items:
        complain("- to get an item whenever the page's text changes, use --source text", "yellow")
    if with_others and answer.others:
        say("\nOther lists on the page:" if answer.items else "\nLists on the page:")
        for other in answer.others:
            say(f"  {counted(other.count, 'item')}: {shorten(' | '.join(other.sample), 110)}")
            say(f"    {_as_options(other.selectors)}")
    raise typer.Exit(0 if is_good else 1)


def _as_options(keys: Mapping[str, str]) -> str:
    return " ".join(f"{_OPTIONS[key]} {quote(text)}" for key, text in keys.items() if key in _OPTIONS)
