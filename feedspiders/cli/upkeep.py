"""The subcommands that work on the home without fetching a page."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer

from feedspiders.actions.editing import delete_sites
from feedspiders.actions.summaries import status_json
from feedspiders.cli.output import complain, local_time, print_json, print_rows, printable, say, style_of
from feedspiders.errors import DefinitionError, UsageError
from feedspiders.health.feed import DEFAULT_SERVICE, service_address
from feedspiders.health.status import SiteStatus, statuses_of
from feedspiders.home.upkeep import clean_sites, init_home, reset_site
from feedspiders.markup.text import counted
from feedspiders.notify.receivers import send_test
from feedspiders.site.definitions import Definitions
from feedspiders.store.paths import HEALTH, HOME_VARIABLE, Home
from feedspiders.store.privacy import key_of_feed, key_query, replace_key, why_private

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
    from feedspiders.actions.checking import check_home

    home = Home.find()
    count, errors, warnings = check_home(home)
    for warning in warnings:
        complain(f"warning: {warning}", "yellow")
    for error in errors:
        complain(error)
    if errors:
        raise typer.Exit(DefinitionError.exit_code)
    say(f"{home.sites_file} is fine: {counted(count, 'site')}")


def status(as_json: AsJson = False) -> None:
    """Show how each site's last crawl went, and when the next is due."""
    home = Home.find()
    statuses = statuses_of(home, Definitions.read(home.sites_file)).values()
    if as_json:
        print_json({one.name: status_json(home, one) for one in statuses})
    elif statuses:
        notes = [printable(one.message, style_of(one.state)) for one in statuses]
        print_rows(("Site", "State", "Items", "Last success", "Next due"), map(_status_row, statuses), notes)
    else:
        say("There are no sites yet. Next: feedspiders add URL")


def _status_row(one: SiteStatus) -> tuple[object, ...]:
    due = "now" if one.next_due is not None and one.next_due <= time.time() else local_time(one.next_due)
    return (
        one.name,
        printable(one.state, style_of(one.state)),
        one.record.items,
        local_time(one.record.last_success),
        due,
    )


def notify(name: Name) -> None:
    """Send a test message to each of a site's receivers."""
    deliveries = send_test(Definitions.read(Home.find().sites_file).site(name))
    for one in deliveries:
        if one.error:
            complain(f"{one.key}: not sent to {one.receiver}: {one.error}")
        else:
            say(f"{one.key}: sent to {one.receiver}", "green")
    raise typer.Exit(int(any(one.error for one in deliveries)))


def key(
    name: Annotated[str, typer.Argument(help=f"The site's name, or {HEALTH}.", show_default=False)],
    new: Annotated[bool, typer.Option("--new", help="Replace the key. The old address stops working.")] = False,
) -> None:
    """Show the address that opens a private feed, with its key."""
    home = Home.find()
    definitions = Definitions.read(home.sites_file)
    if name != HEALTH:
        definitions.site(name)
        if not why_private(home, definitions, name):
            raise UsageError(f'the feed "{name}" is public, so it has no key; set "private" to true to give it one')
    if new or not key_of_feed(home, name):
        replace_key(home, name)
    print(f"{service_address(home, definitions.public_url) or DEFAULT_SERVICE}/feeds/{name}.xml{key_query(home, name)}")


def remove(name: Name) -> None:
    """Delete a site with its feeds and history."""
    home = Home.find()
    Definitions.read(home.sites_file).require(name)
    delete_sites(home, [name])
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
