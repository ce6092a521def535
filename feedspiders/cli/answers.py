"""Printing what a preview found."""

from collections.abc import Mapping
from shlex import quote
from typing import Any

import typer

from feedspiders.cli.output import complain, say
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.markup.text import counted, html_to_text, shorten
from feedspiders.preview.messages import Answer
from feedspiders.problems import as_problem

_OPTIONS = {"source": "--source"} | {
    f"{part}_selector": f"--{part}" for part in ("item", "title", "link", "desc", "date")
}
_FOUND = {
    "feed": "{items} in the site's own feed",
    "sitemap": "{items} in the sitemap",
    "json": "{items} in JSON",
    "jsonld": "{items} in the page's structured data",
    "frame": "{items} in a frame of the page",
    "spider": "{items} with the site's spider",
    "merge": "{items} in the merged feeds",
    "text": "a text to watch for changes",
    "product": "a product, whose price and stock are watched",
}
_DESCRIPTION_LENGTH = 100


def show_finding(answer: Answer, is_saved: bool) -> None:
    """What was found, and how sure that is."""
    what = _FOUND.get(answer.source, "a list of {items}").format(items=counted(len(answer.items), "item"))
    say(f"Found {what}{', in the browser' if answer.in_browser else ''}.", "bold")
    if answer.doubt:
        # Only a saved site has a name for the command that the advice gives.
        say(f"Unsure: {answer.doubt if is_saved else as_problem(answer.doubt).cause}", "yellow")
    elif "item_selector" in answer.found:
        say("Fairly sure: it was detected, and nothing on the page speaks against it.")
    elif "item_selector" in answer.site:
        say("It is what your selectors give.")
    say()


def show_items(items: list[dict[str, Any]]) -> None:
    """A link has a line of its own, so that it can be clicked and copied."""
    for item in items:
        date = (item["local_date"] or "")[:16].replace("T", " ").removesuffix(" 00:00")
        say(f"{item['title']}  ({date})" if date else item["title"])
        for line in filter(None, (item["link"], shorten(html_to_text(item["description"] or ""), _DESCRIPTION_LENGTH))):
            say(f"    {line}", "dim")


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
