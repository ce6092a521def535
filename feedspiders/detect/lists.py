"""The lists of a page that nothing is known about."""

import re
from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import islice

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.fixed_forms import directory_listing, list_of_players
from feedspiders.detect.html.boxes import is_about, is_in_box, is_minor, weight_of_place
from feedspiders.detect.html.cards import with_other_cards
from feedspiders.detect.html.measures import Signals, measure, promise
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.runs import like_blocks
from feedspiders.detect.html.sections import items_inside
from feedspiders.detect.html.shapes import detected_shape
from feedspiders.detect.purpose import has_listing_address
from feedspiders.detect.selectors.writing import write
from feedspiders.extract.page import Page

Measured = tuple[list[Block], Signals]

_MAX_MEASURED = 12
# The signals seldom multiply a run's promise by more.
_MAX_GAIN = 12
# The share of the best score that makes a runner-up a close call.
_CLOSE = 0.6
_ITEM_NAME = re.compile(r"post|entry|article|news|story|job|product|release|event|result", re.IGNORECASE)


def detect_lists(page: Page, most: int = 3) -> list[Candidate]:
    """The page's main list, then the runners-up. Empty if the page has no list."""
    if listing := directory_listing(page):
        return [listing]
    found = lists_in(Outline(page), most)
    if (not found or found[0].is_minor) and (players := list_of_players(page)):
        return [players, *found][:most]
    return found


def lists_in(outline: Outline, most: int) -> list[Candidate]:
    runs = [_filled(members) for members in like_blocks(outline)]
    ranked = _ranked(outline, runs)
    content = _content_size(outline)
    mains = [run for run in ranked if _can_be_main(*run, content) or _is_what_the_page_is_for(outline, *run)]
    if not mains:
        return []
    others = [run for run in ranked if run[1].stands_out and run[1].zone != Zone.NAVIGATION and run is not mains[0]]
    wanted = max(most, 2 if any(run[1].score >= _CLOSE * mains[0][1].score for run in others) else 1)
    proposals = _proposals(outline, [mains[0], *others], runs)
    found = list(islice(proposals, wanted))
    if found and found[0][0].is_minor and len(mains) > 1:
        # A box may be larger than the page's own list.
        found += islice(proposals, 1)
        found.sort(key=lambda pair: pair[0].is_minor or all(pair[1] is not signals for _, signals in mains))
    candidates = [candidate for candidate, _ in found]
    if len(found) > 1 and not candidates[1].is_minor and found[1][1].score >= _CLOSE * found[0][1].score:
        candidates[0] = replace(candidates[0], doubt="list")
    return candidates[:most]


def _proposals(
    outline: Outline, ranked: list[Measured], runs: list[list[Block]]
) -> Iterator[tuple[Candidate, Signals]]:
    """A candidate for each run that is not part of an earlier one. The first gets its other cards."""
    taken: list[list[Block]] = []
    samples: set[tuple[str, ...]] = set()
    for members, signals in ranked:
        if any(_overlap(members, other) for other in taken):
            continue
        items, item_signals = members, signals
        while inside := items_inside(outline, items, item_signals, runs):
            items, item_signals = inside
        run = detected_shape(outline, items)
        shapes = [run] if taken else with_other_cards(outline, run)
        if (candidate := write(outline, shapes)) is None:
            continue
        taken += [members, *([block] for shape in shapes[1:] for block in shape.members)]
        if candidate.sample not in samples:
            samples.add(candidate.sample)
            items = sorted((block for shape in shapes for block in shape.members), key=lambda block: block.index)
            is_box = item_signals.zone != Zone.CONTENT or is_in_box(outline, items[0])
            yield replace(candidate, is_minor=is_minor(outline, items, item_signals), is_box=is_box), signals


def _ranked(outline: Outline, runs: list[list[Block]]) -> list[Measured]:
    promises = ((promise(outline, members), members) for members in runs)
    measured: list[Measured] = []
    for promised, members in nlargest(_MAX_MEASURED, promises, key=lambda run: run[0]):
        # A run that cannot win matters only as a runner-up, and what lies inside a better list is none.
        better = [other for other, signals in measured if signals.score > promised * _MAX_GAIN]
        if better and (len(measured) > 3 or any(_overlap(members, other) for other in better)):
            continue
        if (signals := measure(outline, members)) and signals.is_list:
            measured.append((members, signals))
    return sorted(measured, key=lambda run: -run[1].score * weight_of_place(outline, *run))


def _filled(members: list[Block]) -> list[Block]:
    """Without the heading rows, spacers and second rows among items that have links."""
    linked = [block for block in members if block.longest]
    return linked if len(linked) >= max(2, 0.3 * len(members)) else members


def _can_be_main(members: list[Block], signals: Signals, content_size: int) -> bool:
    """The less a list has to show for itself, the more of the page it has to be."""
    share = signals.bulk / max(content_size, 1)
    if signals.zone != Zone.CONTENT:
        # Some sites do keep their news in an element that is named as a menu or a sidebar.
        rich = max(signals.headed, signals.detailed, signals.pictured) >= 0.5
        marked = signals.dated >= 0.5 or (signals.zone == Zone.ASIDE and rich)
        return marked and signals.count > 5 and signals.wordy >= 20 and share >= 2
    # One word, such as "Download", on every link tells the items apart no better than a menu's entries.
    is_one_label = signals.distinct < 0.3 and 0 < signals.wordy < 10 and not signals.dated and not signals.headed
    if not signals.stands_out or is_one_label:
        named = any(_ITEM_NAME.search(" ".join(block.names.lasting)) for block in (members[0], members[0].parent))
        return share >= (0.3 if named else 0.9) or (share >= 0.5 and signals.wordy >= 12 and signals.count >= 5)
    # Rows of logos are common, and so are the few links under a login form.
    if not signals.wordy or (signals.count < 5 and not signals.dated and not signals.headed and not signals.detailed):
        return share >= 0.6
    # A date, or a picture with a price or a summary, marks an item even beside a long introduction.
    marked = signals.linked >= 0.5 and (signals.dated >= 0.5 or min(signals.pictured, signals.detailed) >= 0.5)
    if signals.count >= 8 and signals.linked >= 0.5:
        return share >= (0.02 if marked else 0.1)
    return share >= (0.12 if marked else 0.25)


def _is_what_the_page_is_for(outline: Outline, members: list[Block], signals: Signals) -> bool:
    """A few openings under a long text about the company are a small part of the page, but its list."""
    if signals.zone != Zone.CONTENT or signals.linked < 0.8:
        return False
    marks = [mark > 0.5 for mark in (signals.headed, signals.dated, signals.detailed, signals.pictured)]
    if any(marks[:3]) and is_about(outline, members, signals):
        return True
    return any(marks[:2]) and signals.count > 2 and signals.wordy >= 20 and has_listing_address(outline.page)


def _content_size(outline: Outline) -> int:
    """The size of the page's text outside menus, sidebars and footers."""
    size, pending = outline.root.size, [outline.root]
    least = size / 100
    while pending:
        for child in pending.pop().children:
            if child.size > least:
                if outline.zone(child) == Zone.CONTENT:
                    pending.append(child)
                else:
                    size -= child.size
    return size


def _overlap(members: list[Block], others: list[Block]) -> bool:
    """Whether one run lies in the stretch of the page that the other covers."""
    return members[0].index < others[-1].end and others[0].index < members[-1].end
