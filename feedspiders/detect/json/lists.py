"""Which run of a JSON answer, or of a page's state, is its list.

Too few answers are labelled to fit a model, so the scores are set by hand. They rank runs, and are no chances.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from feedspiders.detect.candidate import Candidate, Doubt
from feedspiders.detect.json import fields
from feedspiders.detect.json.columns import (
    BYGONE,
    BYSTANDERS,
    FURNITURE,
    ITEMS,
    TITLE,
    WRAPPERS,
    key_words,
    singular,
    words_of,
)
from feedspiders.detect.json.runs import Run, runs_in
from feedspiders.detect.json.table import Table
from feedspiders.detect.shares import SOME

# A runner-up with this share of the best score makes the best one doubtful. The same goes for titles.
_CLOSE_CALL = 0.85
# Only so many runners-up are given selectors.
_MAX_TRIED = 12
# State holds much besides a list: menus, settings, options of forms. These scores only a real list reaches.
_LEAST_IN_STATE = 5
_LEAST_IN_ANSWER = 1
# To bound the time, only so many of the most promising runs are rated.
_MAX_RUNS = 300
# More rows than this make a list no likelier.
_PLENTY = 15
# What is left of a run's score where another plainly goes before it.
_OUTRANKED = 0.6
# Likewise where it is named as past, and where its rows are only parts of another run's items.
_PAST, _PART = 0.6, 0.4
# A share of the best score that is just enough for a close call.
_STILL_CLOSE = _CLOSE_CALL + 0.05
# A title of this length is more than a name.
_HEADLINE = 15
# Names that only lead from a list to its rows.
_LINKING = ("edge", "children")
# What a run's name is worth where it is that of a menu, or of tags and the like. An unknown name is worth 1.
_FURNITURE, _BYSTANDER = 0.1, 0.3
# The same for names that speak for a run, from the surest: the one that the address asks for, a word for items alone,
# a wrapper that is called items, a word for items after others, and an unknown name around such a wrapper.
_ASKED_FOR, _ITEM_WORD, _ITEM_WRAPPER, _ITEM_PHRASE, _AROUND_ITEMS = 1.5, 1.4, 1.3, 1.25, 1.1
# Evidence counts how many of a link, a date and a description the rows have. From the first value on, dated rows are
# items. Outer rows that reach the second are items, whatever the rows inside them have. A difference under the third
# comes from a few empty cells.
_CLEAR_EVIDENCE, _FULL_EVIDENCE, _EVIDENCE_MARGIN = 1.5, 2, 0.2
# Dated rows with less evidence and no telling name count only if there are more of them than this.
_FEW_ROWS = 3
# The worth of a column that is named "title". Only its looks can raise it further.
_SURE_TITLE = 10
# Past these, a row looks no more like an item: the length of its title, its columns, and its keys at a first look.
_FULL_TITLE, _MANY_COLUMNS, _MANY_KEYS = 25, 12, 8
# Rows without titles are worth this share of those with sure ones.
_UNTITLED = 0.4
# Only so many of the last characters of an address tell what it asks for.
_PATH_END = 80


@dataclass(slots=True)
class Rated:
    table: Table
    score: float
    # How much its rows look like items: one for each of a link, a date and a description, less for a part of them.
    evidence: float
    name_worth: float

    @property
    def is_named_for_items(self) -> bool:
        return self.name_worth > 1

    @property
    def is_bystander(self) -> bool:
        """Whether it is named as things that belong to an item, such as tags, or as furniture."""
        return self.name_worth < 1

    @property
    def is_furniture(self) -> bool:
        return self.name_worth == _FURNITURE

    def candidate(self) -> Candidate:
        table = self.table
        has = {"titles": table.titles, "links": table.links, "dates": table.dates, "texts": table.descriptions}
        pros = [f"its rows have {name}" for name, columns in has.items() if columns]
        cons = [f"its rows have no {name}" for name, columns in has.items() if not columns]
        pros += ["it is named as a list of items"] * self.is_named_for_items
        cons += ["it is named as tags, people or the like"] * self.is_bystander
        return replace(table.candidate(), pros=tuple(pros), cons=tuple(cons))


def detect_in_answer(document: Any, url: str, most: int = 3) -> list[Candidate]:
    """The answer's main list, then the runners-up. Empty if the answer has no list."""
    runs = ranked(document, url)
    main = next((run for run in runs if run.score >= _LEAST_IN_ANSWER and _can_be_main(run, document)), None)
    return _candidates(main, runs, most, _has_empty_list(document)) if main else []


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
    if run.is_bystander or run.score < _LEAST_IN_STATE or not table.titles or table.titles[0].distinct < SOME:
        return False
    if table.dates:
        return run.evidence >= _CLEAR_EVIDENCE or run.is_named_for_items or len(table.run.rows) > _FEW_ROWS
    is_worded = table.titles[0].length >= _HEADLINE
    return len(table.run.rows) > 2 and run.is_named_for_items and is_worded and bool(table.links or table.has_ids)


def _has_empty_list(document: Any) -> bool:
    """Whether an answer has an array that is named for items, and has none today."""
    empty = (key for key, value in document.items() if value == []) if isinstance(document, dict) else ()
    return any(singular(word) in ITEMS for key in empty for word in words_of(key)[-1:])


def _candidates(main: Rated, runs: Iterable[Rated], most: int, is_beside_empty_list: bool = False) -> list[Candidate]:
    first = main.candidate()
    others = list(islice(_runners_up(main, first, runs), max(most - 1, 1)))
    rival = others[0][0] if others else None
    # Rows with nothing but titles have won only by their number, and an empty array may be the real list.
    is_weak = is_beside_empty_list or bool(rival and not main.evidence)
    is_a_guess = main.is_bystander or (is_weak and not main.is_named_for_items)
    doubt: Doubt | None = None
    found = [candidate for _, candidate in others]
    if is_a_guess or (rival and rival.score >= _CLOSE_CALL * main.score):
        doubt = "list"
    elif _are_titles_a_guess(main.table):
        doubt = "titles"
        found.insert(0, replace(main.table, titles=main.table.titles[1:]).candidate())
    return [replace(first, doubt=doubt), *found][:most]


def _runners_up(main: Rated, first: Candidate, runs: Iterable[Rated]) -> Iterator[tuple[Rated, Candidate]]:
    samples = {first.sample}
    others = (run for run in runs if run is not main and run.score >= _LEAST_IN_ANSWER and not run.is_furniture)
    for run in islice(others, _MAX_TRIED):
        if (other := run.candidate()).count > 1 and other.sample not in samples:
            samples.add(other.sample)
            yield run, other


def _are_titles_a_guess(table: Table) -> bool:
    """Whether their key does not call them titles, and another column would do as well."""
    if len(table.titles) < 2 or not TITLE.keys().isdisjoint(key_words(table.titles[0])[0]):
        return False
    return fields.title_worth(table.titles[1]) >= _CLOSE_CALL * fields.title_worth(table.titles[0])


def ranked(document: Any, url: str, least_rows: int = 1) -> list[Rated]:
    """The runs whose rows have a title or a text, best first."""
    asked_for = {singular(word) for word in words_of(urlsplit(url).path[-_PATH_END:])}
    runs = list(runs_in(document, least_rows))
    if len(runs) > _MAX_RUNS:
        kept = set(map(id, sorted(runs, key=lambda run: -_promise(run, asked_for))[:_MAX_RUNS]))
        runs = [run for run in runs if id(run) in kept]
    rated: dict[int, Rated] = {}
    for run in runs:
        table = Table.of(run, url)
        if table.titles or ((table.dates or table.links) and table.title_path):
            rated[id(run)] = _rate(table, _name_worth(run, asked_for), rated)
    _put_events_first(list(rated.values()))
    return sorted(rated.values(), key=lambda one: -one.score)


def _put_events_first(runs: list[Rated]) -> None:
    """Rank a few dated events above a longer list of the services, rooms or parts that they are about."""
    dated = (run for run in runs if run.table.dates and run.table.titles and not (run.is_bystander or _are_fixed(run)))
    events = max(dated, key=lambda run: run.score, default=None)
    if events is None or events.table.run.parent:
        return
    for run in runs:
        if _are_fixed(run):
            # Rows with links and headlines may be the list after all, so they stay a close call.
            is_linked = run.table.links and run.table.titles and run.table.titles[0].length >= _HEADLINE
            run.score = min(run.score, events.score * (_STILL_CLOSE if is_linked else _OUTRANKED))


def _are_fixed(run: Rated) -> bool:
    """Whether the rows look like a fixed inventory: they are not named as items, and lack dates or links."""
    return not run.is_named_for_items and not (run.table.dates and run.table.links)


def _promise(run: Run, asked_for: set[str]) -> float:
    return min(len(run.rows), _PLENTY) * min(len(run.rows[0]), _MANY_KEYS) * _name_worth(run, asked_for)


def _name_worth(run: Run, asked_for: set[str]) -> float:
    """A list is what its name says, unless the address asks for just that, as /api/tags does."""
    names = [[singular(word) for word in words_of(name)] for name in run.names]
    if any(word in FURNITURE and word not in asked_for for words in names for word in words):
        return _FURNITURE
    # In `tags.edges` and `categories.items`, the telling name is the outer one.
    telling = [words for words in names if words and not WRAPPERS.issuperset(words) and words[0] not in _LINKING]
    last = names[-1][-1:] if names else ["data"]
    is_called_items = any(word in ITEMS or word == "data" for word in last)
    if not telling:
        return _ITEM_WRAPPER if is_called_items else 1
    noun = telling[-1][-1]
    if noun in asked_for:
        return _ASKED_FOR
    if noun in BYSTANDERS:
        return _BYSTANDER
    return (
        (_ITEM_WORD if len(telling[-1]) == 1 else _ITEM_PHRASE)
        if noun in ITEMS
        else _AROUND_ITEMS
        if is_called_items
        else 1
    )


def _rate(table: Table, name_worth: float, outer: dict[int, Rated]) -> Rated:
    run = table.run
    link, date, text = (found[0].filled if found else 0 for found in (table.links, table.dates, table.descriptions))
    evidence = link + date + text
    if (
        name_worth == _BYSTANDER
        and link
        and date
        and table.titles
        and fields.title_worth(table.titles[0]) > _SURE_TITLE
    ):
        # Tags and people have names. Rows with a headline, a link and a date are items, whatever they are called.
        name_worth = 1
    # The score is how much a row looks like an item, times the rows' number, times the name's worth. A date counts
    # the most, since the menus and settings beside a list have none.
    title = min(fields.title_worth(table.titles[0]), _SURE_TITLE) / _SURE_TITLE if table.titles else _UNTITLED
    is_worded = min(table.titles[0].length, _FULL_TITLE) / _FULL_TITLE if table.titles else 1
    richness = min(len(table.columns), _MANY_COLUMNS) / _MANY_COLUMNS
    looks = title * (0.5 + link + 1.5 * date + 0.7 * text + 0.3 * bool(table.images) + is_worded + 0.5 * richness)
    count = len(run.rows) * (table.titles[0].filled * (0.1 + 0.9 * table.titles[0].distinct) if table.titles else 1)
    score = looks * math.log2(1.5 + min(count, _PLENTY) + min(count, 200) / 100) * name_worth
    if run.names and not BYGONE.isdisjoint(words_of(run.names[-1])):
        score *= _PAST
    parent = run.parent
    while parent:
        if (holder := outer.get(id(parent))) and _is_part_of(holder, table, evidence, name_worth):
            score = min(score, holder.score) * _PART
        elif holder and len(run.rows) > len(parent.rows):
            # Rows that hold better rows are groups, such as the departments of a job board.
            holder.score = min(holder.score, score * _OUTRANKED) if name_worth >= 1 else holder.score
        parent = parent.parent
    return Rated(table, score, evidence, name_worth)


def _is_part_of(holder: Rated, table: Table, evidence: float, name_worth: float) -> bool:
    """Whether rows belong to the items that hold them, as the files of a release or the sizes of a shirt do."""
    is_whole = holder.table.titles and holder.table.links and holder.table.dates
    if is_whole and holder.is_named_for_items and not (table.titles or table.links):
        return True
    if holder.is_bystander or len(holder.table.run.rows) < 2:
        return False
    if name_worth > 1:
        return holder.evidence > evidence + _EVIDENCE_MARGIN
    return holder.evidence >= min(evidence, _FULL_EVIDENCE) - _EVIDENCE_MARGIN
