"""The subcommands that crawl: `crawl` in this process, and `serve` through scrapyd."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from feedspiders.cli.output import LISTED_IN_FULL, complain, errors, say, style_of
from feedspiders.markup.text import counted
from feedspiders.store.paths import Home

if TYPE_CHECKING:
    from feedspiders.crawl.run import Result
    from feedspiders.spiders.selector2rss import FeedSpider


def crawl(
    names: Annotated[
        list[str] | None, typer.Argument(help="The sites to crawl; all by default.", show_default=False)
    ] = None,
    due: Annotated[bool, typer.Option("--due", help="Only those whose time has come.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Read unchanged pages again.")] = False,
) -> None:
    """Crawl sites and write their feeds."""
    home = Home.find()
    columns = ("Crawling", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    bar = progress.add_task("", total=None)

    def advance(finished: int, planned: int) -> None:
        progress.update(bar, completed=finished, total=planned or None)

    with progress:
        exit_code, results = crawl_quietly(home, {"site": ",".join(names or ()), "due": due, "force": force}, advance)
    if exit_code and not results:
        complain("The crawl was stopped before any site was done")
    else:
        _summarise(results, home, due)
    raise typer.Exit(exit_code)


def _summarise(results: list["Result"], home: Home, due: bool) -> None:
    for result in sorted(results, key=lambda result: (result.exit_code, result.name)):
        if result.exit_code:
            complain(result)
        elif result.state.needs_a_look or len(results) <= LISTED_IN_FULL:
            say(result, style_of(result.state))
    if not results:
        say(
            "No site is due" if due else "No site is ready to crawl; see `feedspiders status`, or `feedspiders add URL`"
        )
    elif crawled := [result for result in results if result.name]:
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in Counter(r.state for r in crawled).most_common())
        new_items = counted(sum(result.new_items for result in crawled), "new item")
        folders = {home.private if home.has_private_feed(result.name) else home.output for result in crawled}
        places = " and ".join(sorted(map(str, folders)))
        say(f"{counted(len(crawled), 'site')}: {outcomes}; {new_items}; feeds are in {places}")


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs $FEEDSPIDERS_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="NUMBER", help="The port to listen on.")] = 8080,
    scrapyd: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL", help="A scrapyd node that shares the home; repeat it for more.", show_default=False
        ),
    ] = None,
    base_path: Annotated[
        str, typer.Option(metavar="/PREFIX", help="Put every route under this path.", show_default=False)
    ] = "",
) -> None:
    """Serve the web pages and the feeds, and crawl each site when it is due."""
    from feedspiders.web.server import run_server

    run_server(Home.find(), host, port, scrapyd or [], base_path)


def crawl_quietly(
    home: Home, arguments: Mapping[str, object], advance: Callable[[int, int], None] = lambda finished, planned: None
) -> tuple[int, list["Result"]]:
    """The exit code and the results, which the caller tells in place of the log. A process can crawl only once."""
    from feedspiders.runner import project_settings, run_spider

    results: list[Result] = []

    def watch(spider: "FeedSpider") -> None:
        def take(result: "Result") -> None:
            results.append(result)
            advance(len(results), spider.run.planned)

        spider.run.on_result = take

    settings = project_settings(home)
    # The log would get in the way of the summary, unless it goes to a file.
    if not settings["LOG_FILE"]:
        logging.getLogger("feedspiders").setLevel(logging.CRITICAL)
        settings.set("LOG_LEVEL", "WARNING", "cmdline")
    return run_spider(settings, "selector2rss", {**arguments, "ordinary": True}, watch), results
