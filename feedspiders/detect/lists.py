"""The lists of a page that nothing is known about, and how sure that answer is.

The page's runs are measured, the model "links" ranks them, and "has_list" says whether the best is the page's list.
Selectors are written for it, and "links_are_right" and "title_is_right" say how likely those are right.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from feedspiders.detect.candidate import Candidate, Doubt
from feedspiders.detect.fixed_forms import directory_listing, list_of_players
from feedspiders.detect.html.cards import with_other_cards
from feedspiders.detect.html.context import PageContext
from feedspiders.detect.html.measures import MeasuredRun, Runs, share_left_out
from feedspiders.detect.html.outline import Outline
from feedspiders.detect.html.posts import measure_posts
from feedspiders.detect.html.shapes import Shape, detected_shapes
from feedspiders.detect.html.titles import chance_of
from feedspiders.detect.models import HOLDS, Features, chances, lead, model
from feedspiders.detect.selectors.writing import write, write_posts
from feedspiders.detect.shares import ALL_BUT_STRAYS
from feedspiders.extract.page import Page
from feedspiders.markup.link_shapes import LinkShape

# `python -m training.fit` prints what these three give.
# A page has a list, or is a thread, from this chance on.
LIKELY = 0.5
# A list whose links and titles are both right with a lower chance is doubted.
SURE = 0.87
# The answer "no list" is doubted if the chance of a list is at least this.
POSSIBLE = 0.15
# A run in the same stretch of the page as a likelier one is offered only from this chance on.
_RIVAL = 0.05
# So many runs of posts are tried until one has selectors.
_MAX_TRIED = 2
# Two runs of the same items may differ in number by a tenth, for a heading row or an advert.
_SLIGHTLY_MORE = 1.1


@dataclass(slots=True)
class Written:
    """A run with its selectors."""

    run: MeasuredRun
    # The run, and then the other cards that belong with it.
    shapes: list[Shape]
    candidate: Candidate
    # The run with each of its options for titles, the chosen one first.
    options: list[Shape]

    def includes(self, other: MeasuredRun) -> bool:
        """Whether the other run is these items once more, or some of them."""
        items = [block for shape in self.shapes for block in shape.members]
        holders = {holder for block in items for holder in (block, *islice(block.ancestors(), 2))}
        own = set(items)
        met = sum(block in holders or not own.isdisjoint(block.ancestors()) for block in other.members)
        is_same = ALL_BUT_STRAYS * len(self.run.members) <= len(other.members) <= _SLIGHTLY_MORE * len(items)
        return met >= ALL_BUT_STRAYS * len(other.members) and (is_same or not self.run.overlaps(other.members))


def detect_lists(page: Page, most: int = 3) -> list[Candidate]:
    """The page's main list, then the runners-up. If the page has no list, there are none, or the first is minor."""
    if listing := directory_listing(page):
        return [listing]
    context = PageContext(Outline(page))
    runs = Runs(context)
    if thread := thread_in(context, runs.contenders):
        others = _lists_among(context, runs, most - 1) if most > 1 else []
        return [thread, *(replace(one, is_minor=True, doubt=None) for one in others)]
    found = _lists_among(context, runs, most)
    if (not found or found[0].is_minor or "link_selector" not in found[0].selectors) and (
        players := list_of_players(page)
    ):
        return [players, *(replace(one, doubt=None) for one in found)][:most]
    return found


def thread_in(context: PageContext, runs: list[MeasuredRun]) -> Candidate | None:
    """The page's posts, if it is a thread."""
    thread = model("thread")
    options = sorted(measure_posts(context, runs), key=lambda posts: -thread.score(posts.features))
    chance = 1 - chances([0, *(thread.score(posts.features) for posts in options)])[0]
    for posts in options[:_MAX_TRIED] if chance >= LIKELY else ():
        if candidate := write_posts(context.outline, posts):
            pros, cons = thread.reasons(posts.features)
            return replace(candidate, confidence=chance, doubt="list" if chance < SURE else None, pros=pros, cons=cons)
    return None


def main_list_in(outline: Outline) -> Candidate | None:
    """The likeliest run of items, which may be minor."""
    context = PageContext(outline)
    return next(iter(_lists_among(context, Runs(context), 1)), None)


def _lists_among(context: PageContext, runs: Runs, most: int) -> list[Candidate]:
    scores = _scores_of(runs.contenders)
    best = next(filter(None, (write_run(context, run) for run in scores)), None)
    if best is None:
        return []
    first = _judged(context, best, scores)
    found = [first] if not first.is_minor or first.doubt or _is_worth_offering(best.run) else []
    if first.doubt == "titles":
        found += islice(_with_other_titles(context.outline, best), most > 1)
    others = (one for one in _runners_up(context, best, runs) if all(one.sample != each.sample for each in found))
    found += islice(others, max(most - len(found), 0))
    return [replace(one, is_minor=True) for one in found] if first.is_minor else found


def _scores_of(runs: list[MeasuredRun]) -> dict[MeasuredRun, float]:
    """The likeliest first."""
    return dict(sorted(((run, model("links").score(run.features)) for run in runs), key=lambda pair: -pair[1]))


def write_run(context: PageContext, run: MeasuredRun, alone: bool = False) -> Written | None:
    """None if no selector gives its titles. Unless it is to stand `alone`, other cards join it."""
    outline = context.outline
    if not (options := detected_shapes(outline, run.members)):
        return None
    shapes = [options[0]] if alone else with_other_cards(outline, options[0])
    if (candidate := write(outline, shapes)) is None:
        return None
    return Written(run, shapes, replace(candidate, is_box=_is_box(run), fills_page=_fills_page(run)), options)


def _fills_page(run: MeasuredRun) -> bool:
    return all(run.features[name] > HOLDS for name in ("linked", "dated", "share"))


def _is_box(run: MeasuredRun) -> bool:
    return any(run.features[name] > HOLDS for name in ("aside", "navigation", "box_heading"))


def outcome_of(context: PageContext, written: Written, runs: Iterable[MeasuredRun]) -> Features:
    """What only shows once a run's selectors are written."""
    count, meant = written.candidate.count, sum(len(shape.members) for shape in written.shapes)
    links = written.shapes[0].links(context.outline)
    apart = [run for run in runs if not run.overlaps(written.run.members) and not written.includes(run)]
    rivals = [run for run in apart if _is_worth_offering(run) and not _is_box(run)]
    return {
        "twin": max((min(run.bulk / written.run.bulk, len(run.members) / meant, 1) ** 2 for run in rivals), default=0),
        "still_left_out": share_left_out(context, LinkShape.shared_by(links), count),
    }


def doubt_about(has_list: float, links: float, titles: float) -> Doubt | None:
    """From the chances that the page has a list, that the links are then right, and that the titles are too."""
    if has_list < LIKELY:
        return "no list" if has_list >= POSSIBLE else None
    if has_list * links * titles >= SURE:
        return None
    return "titles" if titles < has_list * links else "list"


def _judged(context: PageContext, best: Written, scores: dict[MeasuredRun, float]) -> Candidate:
    run, (chosen, *others) = best.run, [shape.titles for shape in best.options if shape.titles]
    has_list = model("has_list").chance(run.features)
    rivals = [score for other, score in scores.items() if other is not run and not best.includes(other)]
    outcome = outcome_of(context, best, scores) | {"lead": lead(scores[run], rivals)}
    links = model("links_are_right").chance(run.features | outcome)
    rivals = [other.score for other in others if not other.is_like(chosen)]
    titles = chance_of(model("title_is_right"), chosen.features, chosen.score, rivals)
    pros, cons = model("has_list").reasons(run.features)
    if links < SURE:
        cons = (*model("links_are_right").reasons(run.features | outcome)[1], *cons)
    return replace(
        best.candidate,
        is_minor=has_list < LIKELY,
        confidence=has_list * links,
        title_confidence=titles,
        doubt=doubt_about(has_list, links, titles),
        pros=pros,
        cons=tuple(dict.fromkeys(cons)),
    )


def _with_other_titles(outline: Outline, best: Written) -> Iterator[Candidate]:
    chosen = best.options[0].titles
    for option in best.options[1:]:
        if chosen and option.titles and not option.titles.is_like(chosen):
            # This is the same list with other titles.
            shape = replace(
                best.options[0], titles=option.titles, second_titles=None, parts=best.options[0].parts | option.parts
            )
            if other := write(outline, [shape]):
                yield replace(other, confidence=0, cons=("another text of its items is likelier to be their title",))


def _runners_up(context: PageContext, best: Written, runs: Runs) -> Iterator[Candidate]:
    taken, scores = [best], _scores_of(runs.contenders + runs.outsiders())
    shares = dict(zip(scores, chances(list(scores.values())), strict=True))
    for run in scores:
        is_shadowed = shares[run] < _RIVAL and any(run.overlaps(one.run.members) for one in taken)
        if is_shadowed or not _is_worth_offering(run) or any(run is one.run or one.includes(run) for one in taken):
            continue
        if written := write_run(context, run, alone=True):
            taken.append(written)
            has_list = model("has_list").chance(run.features)
            pros, cons = model("links").reasons(run.features, best.run.features)
            yield replace(
                written.candidate, is_minor=has_list < LIKELY, confidence=has_list * shares[run], pros=pros, cons=cons
            )


def _is_worth_offering(run: MeasuredRun) -> bool:
    """Whether a user could want to follow a run that is not the page's list: it is no menu, and no part of a text."""
    has = {name for name, value in run.features.items() if value > HOLDS}
    is_menu = not has.isdisjoint({"navigation", "signposts", "filters"}) or ("bare" in has and "wordy" not in has)
    return not is_menu and "title_in_prose" not in has and not has.isdisjoint({"linked", "unlinked_dated", "versioned"})
