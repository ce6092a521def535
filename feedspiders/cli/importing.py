"""The subcommands for those who come from another tool."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedspiders.cli.crawling import crawl_quietly
from feedspiders.cli.output import LISTED_IN_FULL, complain, say, style_of
from feedspiders.errors import StoreError, UsageError
from feedspiders.history.state import State
from feedspiders.limits import Limits
from feedspiders.markup.text import counted
from feedspiders.store.paths import Home

if TYPE_CHECKING:
    from feedspiders.crawl.run import Result
    from feedspiders.importers.adding import Arrival
    from feedspiders.importers.xpath2rss import Xpath2rssRunner


def import_files(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="The kind of each is told by its content.", readable=False)
    ],
) -> None:
    """Add sites from OPML, a list of URLs, changedetection.io, urlwatch, RSS-Bridge, html2rss and others."""
    from feedspiders.importers.adding import add_sites
    from feedspiders.importers.file_kinds import translate_file

    home, limits = Home.find(), Limits.load()
    sites, skipped, errors = [], [], []
    for path in files:
        try:
            found = translate_file(path, limits)
        except UsageError as error:
            errors.append(str(error))
        else:
            sites += found.sites
            skipped += [f"warning: {path}, {entry}" for entry in found.skipped]
    if errors:
        raise UsageError("\n".join([*errors, "Nothing was imported."]))
    arrivals = add_sites(home, sites)
    for warning in skipped:
        complain(warning, "yellow")
    for arrival in arrivals:
        _report(arrival, in_full=len(arrivals) <= LISTED_IN_FULL)
    _summarise(arrivals, home)


def _report(arrival: "Arrival", in_full: bool) -> None:
    site, name = arrival.site, arrival.name
    if not arrival.is_new:
        if arrival.new_tags:
            say(f"{name}: already there, and now tagged {', '.join(arrival.new_tags)}")
        if arrival.differs:
            say(f"{name}: already there with other settings, which stay; remove it first to import it anew")
        elif in_full and not arrival.new_tags:
            say(f"{name}: already there, and left as it is", "dim")
        return
    if site.missing:
        causes = "".join(f"\n  - {cause}" for cause in dict.fromkeys(site.missing))
        complain(f"warning: {name} is paused, since not all of it could be translated:{causes}", "yellow")
    elif in_full:
        say(f"{name}: added" + ("" if site.keys.get("enabled", True) else ", and paused as it was"), "green")
    if name != site.name and site.name_is_address:
        why = "is taken" if site.name == arrival.wanted else "is not a valid name"
        complain(
            f'warning: "{site.name}" {why}, so it came in as {name}, and its old address will not reach it', "yellow"
        )
    elif name != arrival.wanted and in_full:
        say(f'{name}: has this name since "{arrival.wanted}" is taken')
    for note in dict.fromkeys(site.notes):
        say(f"{name}: {note}")


def _summarise(arrivals: list["Arrival"], home: Home) -> None:
    new = [arrival.site for arrival in arrivals if arrival.is_new]
    paused, present = sum(not site.keys.get("enabled", True) for site in new), len(arrivals) - len(new)
    summary = f"Added {counted(len(new), 'site')} to {home.sites_file}"
    say(
        summary
        + (f", {paused:,} of them paused" if paused else "")
        + (f"; {present:,} already there" if present else "")
    )
    if any(site.missing for site in new):
        say('For a paused site: complete it there, try `feedspiders preview NAME`, and take out "enabled": false')
    if len(new) > paused:
        say("Next: feedspiders crawl")


def xpath2rss(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="The configuration file.", readable=False)],
) -> None:
    """Run an xpath2rss configuration as it is, writing ID.rdf into its output_base."""
    from feedspiders.importers.xpath2rss import Xpath2rssRunner

    runner = Xpath2rssRunner(config, Limits.load())
    for fault in runner.faults:
        complain(f"{config}: {fault}")
    exit_code = _run(runner) if runner.channels else 0
    raise typer.Exit(UsageError.exit_code if runner.faults else exit_code)


def _run(runner: "Xpath2rssRunner") -> int:
    runner.define_sites()
    exit_code, results = crawl_quietly(runner.home, {"site": ",".join(runner.channels)})
    return max([exit_code, *(_deliver(runner, result) for result in results)])


def _deliver(runner: "Xpath2rssRunner", result: "Result") -> int:
    if channel := runner.channels.get(result.name):
        try:
            if not result.exit_code:
                runner.publish(result.name)
        except StoreError as error:
            result = replace(result, outcome=State.FAILED, message=str(error))
        result = replace(result, name=channel.site.name)
    if result.outcome == State.EMPTY:
        # The usual advice is about sites.json.
        result = replace(result, message="the path of its <item> gives no items; compare it with the page")
    if result.exit_code or result.outcome == State.PARTIAL:
        complain(result, style_of(result.outcome))
    elif sys.stdout.isatty():
        # cron would mail any output.
        say(result, style_of(result.outcome))
    return result.exit_code
