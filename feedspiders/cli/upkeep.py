"""The subcommands that work on the home without fetching."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer

from feedspiders.cli.output import complain, local_time, plain, print_json, print_table, say, style_of
from feedspiders.errors import DefinitionError
from feedspiders.exporters.feed import rfc3339
from feedspiders.extract.text import counted
from feedspiders.fetch.secrets import Access
from feedspiders.home import Home
from feedspiders.home.definitions import Definitions
from feedspiders.home.paths import HOME_VARIABLE
from feedspiders.home.status import SiteStatus, status_of
from feedspiders.home.upkeep import clean_sites, init_home, remove_site, reset_site
from feedspiders.site import Site

Name = Annotated[str, typer.Argument(help="The site's name in sites.json.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def init() -> None:
    """Make a home in the current folder."""
    home = Home(Path.cwd())
    created = init_home(home)
    say(f"Made a home in {home.root}" if created else f"{home.root} is a home already; its files are unchanged")
    if Home.find() != home:
        complain(f"{HOME_VARIABLE} is set, so other commands will use {os.environ[HOME_VARIABLE]} instead", "yellow")
    say("Next: feedspiders add URL")


def check() -> None:
    """Validate sites.json without fetching."""
    home = Home.find()
    sites, errors = Definitions.read(home.sites_file).validate()
    errors += _spider_errors(home, [site for site in sites if site.spider])
    for site in sites:
        try:
            Access(site)
        except DefinitionError as unset:
            # The crawl may well run with another environment than this check.
            complain(f"warning: {unset}", "yellow")
    for error in errors:
        complain(error)
    if errors:
        raise typer.Exit(DefinitionError.exit_code)
    say(f"{home.sites_file} is fine: {counted(len(sites), 'site')}")


def _spider_errors(home: Home, sites: list[Site]) -> list[DefinitionError]:
    if not sites:
        return []
    from feedspiders.runner import project_settings
    from feedspiders.spiders.base import site_spider_class
    from feedspiders.spiders.loader import HomeSpiderLoader

    loader, errors = HomeSpiderLoader(project_settings(home)), []
    for site in sites:
        try:
            site_spider_class(loader, site)
        except DefinitionError as error:
            errors.append(error)
    return errors


def status(as_json: AsJson = False) -> None:
    """Show how each site's last crawl went, and when the next is due."""
    home = Home.find()
    definitions = Definitions.read(home.sites_file)
    statuses = [status_of(home, definitions, name) for name in definitions.names]
    if as_json:
        print_json({one.name: _status_json(one) for one in statuses})
    elif statuses:
        print_table(("Site", "State", "Items", "Last success", "Next due"), map(_status_row, statuses))
        for one in statuses:
            if one.message:
                say(one.definition_error or f"{one.name}: {one.message}", style_of(one.state))
    else:
        say("There are no sites yet. Next: feedspiders add URL")


def _status_json(one: SiteStatus) -> dict[str, object]:
    success, due = one.record.last_success, one.next_due
    return {
        "outcome": one.outcome,
        "message": one.message,
        "items": one.record.items,
        "last_success": rfc3339(success) if success else None,
        "next_due": None if due is None else rfc3339(due or time.time()),
    }


def _status_row(one: SiteStatus) -> tuple[object, ...]:
    due = "now" if one.next_due is not None and one.next_due <= time.time() else local_time(one.next_due)
    return one.name, plain(one.state, style_of(one.state)), one.record.items, local_time(one.record.last_success), due


def remove(name: Name) -> None:
    """Delete a site with its feeds and history."""
    remove_site(Home.find(), name)
    say(f"Removed {name} with its feeds and history")


def reset(name: Name) -> None:
    """Forget a site's history, so that its next crawl starts afresh."""
    reset_site(Home.find(), name)
    say(f"Forgot the history of {name}; its feed stays until the next good crawl")


def clean() -> None:
    """Drop expired items now."""
    home = Home.find()
    dropped, errors = clean_sites(home, Definitions.read(home.sites_file))
    for error in errors:
        complain(error)
    say(f"Dropped {counted(dropped, 'expired item')}")
    raise typer.Exit(int(bool(errors)))
