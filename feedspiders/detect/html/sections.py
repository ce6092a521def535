"""Items under section headings. The sections are a run too, but the items are what a reader follows."""

from bisect import bisect_right
from heapq import nlargest

from feedspiders.detect.html import fields
from feedspiders.detect.html.measures import Signals, bulk_of, measure
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import regions_of

_MAX_TRIED = 3
_LARGE_SECTION = 5
_MOST_OF_IT = 0.55


def items_inside(
    outline: Outline, outer: list[Block], signals: Signals, runs: list[list[Block]]
) -> tuple[list[Block], Signals] | None:
    """The run that fills the members of `outer`, if those are only its sections."""
    if signals.versioned > 0.5:
        return None
    starts = [block.index for block in outer]
    filling = [(run, holders) for run in runs if (holders := _filled_by(run, outer, starts))]
    for run, holders in nlargest(_MAX_TRIED, filling, key=lambda found: len(found[0])):
        inner = measure(outline, run)
        if inner and _are_items(inner, signals) and _are_sections(outline, outer, signals, holders, run, inner):
            return run, inner
    return None


def _filled_by(run: list[Block], outer: list[Block], starts: list[int]) -> list[Block]:
    """The members of `outer` that the run lies in or under, if it is most of their text."""
    if len(run) < 2 or run[0].index <= starts[0] or not outer[-1].parent.holds(run[-1]):
        return []
    # The lines of one link are no items.
    if (run[0].link and run[0].link is run[1].link) or any(map(run[0].holds, outer[:50])):
        return []
    holders = list(dict.fromkeys(outer[bisect_right(starts, block.index) - 1] for block in run))
    is_inside = all(holder.heading or any(map(holder.holds, run)) for holder in (*holders[:3], holders[-1]))
    return holders if is_inside and len(run) > len(holders) and bulk_of(run) >= _MOST_OF_IT * bulk_of(holders) else []


def _are_items(inner: Signals, outer: Signals) -> bool:
    """Whether a run inside another is more than the columns or links of its items."""
    is_regular = inner.is_list and min(inner.linked, inner.distinct) > 0.8 and inner.titled > 0.6
    return is_regular and inner.wordy >= max(10, outer.wordy / 2)


def _are_sections(
    outline: Outline, outer: list[Block], signals: Signals, holders: list[Block], run: list[Block], inner: Signals
) -> bool:
    regions = regions_of(outline, list(dict.fromkeys(outer[:3] + holders[:3])), outer)
    titles = fields.titles(outline, regions)
    links = fields.links(regions, titles)
    held = [(title, link) for one, title, link in zip(regions, titles, links, strict=True) if one.block in holders]

    def is_in_run(part: Block | None) -> bool:
        return bool(part and any(block.holds(part) for block in run))

    is_usual = 2 * len(holders) >= len(outer)
    if any(is_in_run(title) for title, _ in held):
        # The section has no title but those of its items.
        are_many_cards = len(run) >= _LARGE_SECTION * len(holders) and inner.pictured >= 0.5
        is_rival = is_usual or signals.crowded >= 0.5 or 2 * inner.score >= signals.score
        return is_rival and (are_many_cards or inner.headed >= 0.8 * signals.headed)
    # A dated thing with links of its own, such as a meeting with its papers, is an item.
    if signals.dated > 0.5 and not inner.dated and not inner.headed:
        return False
    if not any(title and title.link for title, _ in held):
        return all(link is None or is_in_run(link) for _, link in held)
    # The heading links to the section's own page.
    return is_usual and signals.dated <= max(0.5, inner.dated) and inner.wordy > signals.wordy and inner.stands_out
