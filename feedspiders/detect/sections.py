"""Items under section headings. The sections are a run too, but the items are what a reader follows."""

from bisect import bisect_right
from heapq import nlargest

from feedspiders.detect import fields
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import regions_of
from feedspiders.detect.signals import Signals, bulk_of, measure

_MAX_TRIED = 3
_MOST_OF_IT = 0.55


def items_inside(
    outline: Outline, outer: list[Block], signals: Signals, runs: list[list[Block]]
) -> tuple[list[Block], Signals] | None:
    """The run that fills the members of `outer`, if those are only its sections."""
    if signals.versioned > 0.5:
        return None
    starts = [block.index for block in outer]
    filling = []
    for run in (run for run in runs if len(run) > 1):
        is_one_link = run[0].link and run[0].link is run[1].link
        if (
            run[0].index > starts[0]
            and not is_one_link
            and outer[-1].parent.holds(run[-1])
            and not any(map(run[0].holds, outer[:50]))
        ):
            holders = list(dict.fromkeys(outer[bisect_right(starts, block.index) - 1] for block in run))
            inside = all(holder.heading or any(map(holder.holds, run)) for holder in holders[:3] + holders[-1:])
            if len(run) > len(holders) and inside and bulk_of(run) >= _MOST_OF_IT * bulk_of(holders):
                filling.append((run, holders))
    for run, holders in nlargest(_MAX_TRIED, filling, key=lambda found: len(found[0])):
        inner = measure(outline, run)
        if inner and _are_items(inner, signals) and _are_sections(outline, outer, signals, holders, run, inner):
            return run, inner
    return None


def _are_items(inner: Signals, outer: Signals) -> bool:
    """Whether a run inside another is more than the columns or links of its items."""
    is_regular = inner.is_list and min(inner.linked, inner.titled, inner.distinct) > 0.8
    return is_regular and inner.wordy >= max(10, outer.wordy / 2)


def _are_sections(
    outline: Outline, outer: list[Block], signals: Signals, holders: list[Block], run: list[Block], inner: Signals
) -> bool:
    regions = regions_of(outline, outer[:3] + [block for block in holders[:3] if block not in outer[:3]], outer)
    titles = fields.titles(outline, regions)
    named = [title for region, title in zip(regions, titles, strict=True) if title and region.block in holders]
    if any(block.holds(title) for title in named for block in run):
        return inner.headed >= 0.8 * signals.headed
    # A dated thing with links of its own, such as a meeting with its papers, is an item.
    if signals.dated > 0.5 and not inner.dated and not inner.headed:
        return False
    if not any(title.link for title in named):
        return True
    # The heading links to the section's own page.
    return 2 * len(holders) >= len(outer) and inner.wordy > signals.wordy and inner.stands_out
