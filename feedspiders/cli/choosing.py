"""The subcommand `choose`, and the same question when `add` is unsure."""

import sys
from typing import Annotated

import typer

from feedspiders.actions import choosing
from feedspiders.actions.previewing import ask_once
from feedspiders.cli.output import complain, say
from feedspiders.cli.upkeep import Name
from feedspiders.errors import CrawlError, UsageError
from feedspiders.markup.text import shorten
from feedspiders.preview.messages import Answer, Option
from feedspiders.problems import as_problem, joined
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home

_TITLE_LENGTH = 100


def choose(
    name: Name,
    number: Annotated[int | None, typer.Argument(help="What to follow; without it, the choices are listed.")] = None,
) -> None:
    """List what could be followed on a site's page, or follow one of those."""
    home = Home.find()
    answer = ask_once(home, choosing.options_question(Definitions.read(home.sites_file), name))
    options = answer.options
    if not options:
        raise CrawlError(joined(f"{name} has nothing to choose from", answer.message))
    if number is None:
        if answer.doubt:
            complain(as_problem(answer.doubt).cause, "yellow")
        _show(options)
        say(f"\nTo follow one: feedspiders choose {name} NUMBER")
        return
    if not 1 <= number <= len(options):
        raise UsageError(f"there is no choice {number}; `feedspiders choose {name}` lists 1 to {len(options)}")
    choosing.choose(home, name, option := options[number - 1])
    if option.is_followed:
        say(f"{name} goes on following {option.label}.")
    else:
        say(f"{name} now follows {option.label}. Next: feedspiders crawl {name}")


def ask_at_a_terminal(answer: Answer) -> Option | None:
    """None if there is no doubt, or nobody to ask. The site is then saved as it was detected."""
    options = answer.options
    if not (answer.doubt and options and sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    say(as_problem(answer.doubt).cause, "yellow")
    _show(options)
    while not 1 <= (number := typer.prompt("\nWhich one is meant", default=1, type=int)) <= len(options):
        complain(f"Give a number from 1 to {len(options)}.")
    option: Option = options[number - 1]
    return option


def _show(options: list[Option]) -> None:
    for number, option in enumerate(options, 1):
        say(f"{number}. {option.label[0].upper()}{option.label[1:]}{' (followed now)' * option.is_followed}", "bold")
        for title in option.sample:
            say(f"     {shorten(title, _TITLE_LENGTH)}")
