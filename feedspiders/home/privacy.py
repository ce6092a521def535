"""Moving feeds between output/ and private/ as their definitions change, and telling the owner."""

import os
import time
from contextlib import suppress

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.files import delete_file, names_in
from feedspiders.health.feed import report_health
from feedspiders.problems import Problem, problem
from feedspiders.site import NAME
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home
from feedspiders.store.privacy import mark_as_secret, move_feeds, why_private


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
    if moved:
        # The crawl meets the same trouble at its end, and reports it.
        with suppress(StoreError):
            report_health(home, {}, time.time(), definitions, moved=moved)
    return {**moved, **errors}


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
