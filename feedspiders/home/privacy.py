"""Moving feeds between output/ and private/ as their definitions change, and telling the owner."""

import os
import time
from contextlib import suppress

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.files import delete_file, names_in, read_if_present
from feedspiders.health.feed import report_health
from feedspiders.problems import Problem, problem
from feedspiders.site import NAME, with_canonical_keys
from feedspiders.site.file.definitions import Definitions
from feedspiders.site.secrets import hidden_arguments
from feedspiders.site.values import as_list
from feedspiders.store.paths import Home
from feedspiders.store.privacy import mark_as_secret, move_feeds, why_private
from feedspiders.store.publishing import rewrite_feeds


def place_feeds(home: Home, definitions: Definitions) -> dict[str, Problem | StoreError]:
    """For all sites, since one that is paused, failing or not due must not stay published either.

    Gives what to tell of each feed that has left output/, or could not be moved.
    """
    moved, errors = dict[str, Problem](), dict[str, StoreError]()
    for name in _maybe_misplaced(home, definitions):
        try:
            if reason := _place(home, definitions, name):
                moved[name] = _where_it_went(name, reason)
        except StoreError as error:
            errors[name] = error
    for name in _showing_keys(home, definitions):
        try:
            with suppress(DefinitionError):
                rewrite_feeds(home, definitions.site(name))
        except StoreError as error:
            errors[name] = error
    if moved:
        # The crawl meets the same trouble at its end, and reports it.
        with suppress(StoreError):
            report_health(home, {}, time.time(), definitions, moved=moved)
    return {**moved, **errors}


def still_published(home: Home, definitions: Definitions) -> dict[str, Problem]:
    """The private feeds that `place_feeds` will move, and why they are private."""
    published = (name for name in _maybe_misplaced(home, definitions) if not home.has_private_feed(name))
    return {name: reason for name in published if (reason := why_private(home, definitions, name))}


def _showing_keys(home: Home, definitions: Definitions) -> list[str]:
    """The published feeds that hold a secret argument. Earlier releases wrote them so, and the site may be paused."""
    urls = {name: as_list(with_canonical_keys(one).get("url")) for name, one in definitions.written.items()}
    keys = {name: found for name, own in urls.items() if (found := hidden_arguments(map(str, own)))}
    secret = [argument.encode(errors="replace") for found in keys.values() for argument in found]

    def shows_one(name: str) -> bool:
        with suppress(StoreError):
            feed = read_if_present(home.feed_path(name, "rss", is_private=False)) or b""
            return any(argument in feed for argument in secret)
        return False

    return list(filter(shows_one, filter(NAME.fullmatch, (*keys, *definitions.merged_names)))) if keys else []


def _maybe_misplaced(home: Home, definitions: Definitions) -> list[str]:
    """Found without validating the many sites that are plainly public."""
    public, private = ({os.path.splitext(file)[0] for file in names_in(one)} for one in (home.output, home.private))
    doubtful = {*definitions.merged_names, *names_in(home.secret_marks)}
    return [
        name
        for name in filter(NAME.fullmatch, definitions.written)
        if name in private or (name in public and (name in doubtful or definitions.may_be_private(name)))
    ]


def _place(home: Home, definitions: Definitions, name: str) -> Problem | None:
    """Why the feed is private, if it was published until now."""
    reason = why_private(home, definitions, name)
    if not os.path.exists(home.feed_path(name, "rss", is_private=not reason)):
        return None
    if not reason:
        # A private feed's enclosures may hold a key.
        with suppress(DefinitionError):
            rewrite_feeds(home, definitions.site(name))
    with home.locked(name):
        # Definitions that were edited meanwhile may publish nothing.
        if not reason and definitions.is_current:
            move_feeds(home, name, to_private=False)
            delete_file(home.secret_mark(name))
        elif reason and move_feeds(home, name, to_private=True):
            with suppress(DefinitionError):
                if definitions.site(name).secret_key:
                    mark_as_secret(home, name)
            return reason
    return None


def _where_it_went(name: str, reason: Problem) -> Problem:
    return problem(
        "moved-to-private",
        "its feed has moved from output/ to private/, since {reason}",
        "give your reader the address that {command.key} shows",
        "to publish it again, set {key.private:false}",
        site=name,
        reason=reason,
    )
