"""Moving feeds between output/ and private/ as their definitions change, and telling the owner."""

import os
import time
from contextlib import suppress

import msgspec

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.files import delete_file, names_in
from feedspiders.health.feed import report_health
from feedspiders.problems import Problem, problem
from feedspiders.site import NAME
from feedspiders.site.definitions import Definitions
from feedspiders.store.migration import feeds_showing_keys
from feedspiders.store.paths import Home
from feedspiders.store.privacy import mark_as_secret, move_feeds, why_private
from feedspiders.store.publishing import rewrite_feeds

_SURVEY = "_private"


class _Survey(msgspec.Struct):
    """What one release found in one version of sites.json. It only saves work, and may be lost."""

    definitions: str
    # The sites whose definitions could make their feeds private.
    maybe_private: list[str]


def place_feeds(home: Home, definitions: Definitions) -> dict[str, Problem | StoreError]:
    """Move each feed to the folder where it belongs, even if its site is paused, failing or not due.

    Gives what to tell of each feed that has left output/, or could not be moved.
    """
    moved, errors = dict[str, Problem](), dict[str, StoreError]()
    stored = home.read_cache(_SURVEY, _Survey)
    if (survey := stored) is None or survey.definitions != definitions.revision:
        survey = _Survey(definitions.revision, _maybe_private(definitions))
    for name in _maybe_misplaced(home, definitions, survey.maybe_private):
        try:
            if reason := _place(home, definitions, name):
                moved[name] = _where_it_went(name, reason)
        except StoreError as error:
            errors[name] = error
    if survey is not stored:
        errors |= _hide_keys(home, definitions)
        if not errors and definitions.data and home.state.is_dir():
            home.save_cache(_SURVEY, survey)
    if moved:
        # The crawl meets the same trouble at its end, and reports it.
        with suppress(StoreError):
            report_health(home, {}, time.time(), definitions, moved=moved)
    return {**moved, **errors}


def still_published(home: Home, definitions: Definitions) -> dict[str, Problem]:
    """The private feeds that `place_feeds` will move, and why they are private."""
    names = _maybe_misplaced(home, definitions, _maybe_private(definitions))
    published = (name for name in names if os.path.exists(home.feed_path(name, "rss", is_private=False)))
    return {name: reason for name in published if (reason := why_private(home, definitions, name))}


def _maybe_private(definitions: Definitions) -> list[str]:
    """Found without validating the many sites that are plainly public."""
    return [*filter(definitions.may_be_private, definitions.written), *definitions.merged_names]


def _hide_keys(home: Home, definitions: Definitions) -> dict[str, StoreError]:
    errors = {}
    for name in feeds_showing_keys(home, definitions):
        try:
            with suppress(DefinitionError):
                rewrite_feeds(home, definitions.site(name))
        except StoreError as error:
            errors[name] = error
    return errors


def _maybe_misplaced(home: Home, definitions: Definitions, maybe_private: list[str]) -> list[str]:
    in_private = (os.path.splitext(file)[0] for file in names_in(home.private))
    names = {*maybe_private, *in_private, *names_in(home.secret_marks)}
    return sorted(filter(NAME.fullmatch, names & definitions.written.keys()))


def _place(home: Home, definitions: Definitions, name: str) -> Problem | None:
    """Move the feed if it is in the wrong folder. If it left output/, gives why it is private."""
    reason = why_private(home, definitions, name)
    if not os.path.exists(home.feed_path(name, "rss", is_private=not reason)):
        return None
    if not reason:
        # A private feed's enclosures may hold a key, so it is written anew before it is published.
        with suppress(DefinitionError):
            rewrite_feeds(home, definitions.site(name))
    with home.locked(name):
        # If sites.json was edited meanwhile, the site may be private again, so nothing is published.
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
