"""The `feedspiders` command. Each subcommand imports what it needs, so that `status` never loads Scrapy."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from feedspiders import __version__
from feedspiders.cli import crawling, importing, previewing, upkeep
from feedspiders.cli.output import complain
from feedspiders.errors import FeedspidersError

# The framed help would show "<bool>" after each switch.
app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    upkeep.init,
    previewing.add,
    previewing.preview,
    crawling.crawl,
    crawling.serve,
    upkeep.status,
    upkeep.check,
    previewing.choose,
    previewing.repair,
    upkeep.notify,
    upkeep.key,
    upkeep.remove,
    upkeep.reset,
    upkeep.clean,
):
    app.command(short_help=(command.__doc__ or "").partition(". ")[0].removesuffix(".") + ".")(command)
app.command("import")(importing.import_files)
app.command()(importing.xpath2rss)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _feedspiders(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn any website into an RSS feed."""


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        # A title must not crash a terminal that cannot show it.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="feedspiders")
    except FeedspidersError as error:
        complain(error)
        sys.exit(error.exit_code)
