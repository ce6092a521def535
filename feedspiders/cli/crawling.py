"""`feedspiders crawl`."""

import logging
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from feedspiders.cli.output import complain, errors, say, style_of
from feedspiders.extract.text import counted
from feedspiders.home import Home

if TYPE_CHECKING:
    from feedspiders.crawl.run import Result
    from feedspiders.spiders.base import FeedSpider

# With more sites than this, only those that need a look get a line.
_LISTED_IN_FULL = 40


def crawl(
    names: Annotated[
        list[str] | None, typer.Argument(help="The sites to crawl; all by default.", show_default=False)
    ] = None,
    due: Annotated[bool, typer.Option("--due", help="Only those whose interval has passed.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Read unchanged pages again.")] = False,
) -> None:
    """Crawl sites and write their feeds."""
    from feedspiders.runner import project_settings, run_spider

    home, results = Home.find(), list["Result"]()
    columns = ("Crawling", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    bar = progress.add_task("", total=None)

    def watch(spider: "FeedSpider") -> None:
        def advance(result: "Result") -> None:
            results.append(result)
            progress.update(bar, completed=len(results), total=spider.run.planned or None)

        spider.run.on_result = advance

    # The summary says what the log would.
    logging.getLogger("feedspiders").setLevel(logging.CRITICAL)
    arguments = {"site": ",".join(names or ()), "due": due, "force": force}
    with progress:
        exit_code = run_spider(project_settings(home, LOG_LEVEL="WARNING"), "selector2rss", arguments, watch)
    _summarise(results, home, due)
    raise typer.Exit(exit_code)


def _summarise(results: list["Result"], home: Home, due: bool) -> None:
    for result in sorted(results, key=lambda result: (result.exit_code, result.name)):
        if result.exit_code:
            complain(result)
        elif result.outcome == "partial" or len(results) <= _LISTED_IN_FULL:
            say(result, style_of(result.outcome))
    if not results:
        say(
            "No site is due" if due else "No site is ready to crawl; see `feedspiders status`, or `feedspiders add URL`"
        )
    elif crawled := [result for result in results if result.name]:
        outcomes = ", ".join(
            f"{count} {outcome}" for outcome, count in Counter(r.outcome for r in crawled).most_common()
        )
        new_items = counted(sum(result.new_items for result in crawled), "new item")
        say(f"{counted(len(crawled), 'site')}: {outcomes}; {new_items}; feeds are in {home.output}")
