"""The lists of a JSON answer, or of a page's state, that nothing is known about."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.json.ranking import Rated, ranked

_CLOSE_CALL = 0.85
_MAX_TRIED = 12
# State holds much besides a list: menus, settings, options of forms. These scores only a real list reaches.
_LEAST_IN_STATE = 5
_LEAST_IN_ANSWER = 1


def detect_in_answer(document: Any, url: str, most: int = 3) -> list[Candidate]:
    """The answer's main list, then the runners-up. Empty if the answer has no list."""
    runs = ranked(document, url)
    main = next((run for run in runs if run.score >= _LEAST_IN_ANSWER and _can_be_main(run, document)), None)
    return _candidates(main, runs, most) if main else []


def detect_in_state(document: Any, url: str, most: int = 3) -> list[Candidate]:
    """As for an answer, but rows must show that they are items: by their dates, or by a link and a text or a name."""
    runs = [run for run in ranked(document, url, least_rows=2) if _stands_out(run)]
    return _candidates(runs[0], runs, most) if runs else []


def _can_be_main(run: Rated, document: Any) -> bool:
    """An answer about one thing has a title of its own, and its tags or pictures are no list."""
    if not run.is_bystander:
        return len(run.table.run.rows) > 1 or run.evidence > 0 or run.is_named_for_items
    members = document if isinstance(document, dict) else {}
    is_about_one_thing = any(key in members for key in ("title", "name", "id"))
    # An empty list beside it may be the real one, which has no items today.
    return run.evidence >= 1 and len(run.table.run.rows) > 1 and not is_about_one_thing and [] not in members.values()


def _stands_out(run: Rated) -> bool:
    table = run.table
    if run.is_bystander or run.score < _LEAST_IN_STATE or not table.titles or table.titles[0].distinct < 0.3:
        return False
    if table.dates:
        return run.evidence >= 1.5 or run.is_named_for_items or len(table.run.rows) > 3
    is_worded = table.titles[0].length >= 15
    return len(table.run.rows) > 2 and run.is_named_for_items and is_worded and bool(table.links or table.has_ids)


def _candidates(main: Rated, runs: Iterable[Rated], most: int) -> list[Candidate]:
    found = [main.table.candidate()]
    others = [run for run in runs if run is not main and run.score >= _LEAST_IN_ANSWER and not run.is_furniture]
    for run in others[:_MAX_TRIED]:
        if len(found) >= max(most, 2):
            break
        other = run.table.candidate()
        if other.count > 1 and all(other.sample != one.sample for one in found):
            if len(found) == 1 and run.score >= _CLOSE_CALL * main.score:
                found[0] = replace(found[0], is_close_call=True)
            found.append(other)
    return found[:most]
