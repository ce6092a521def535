"""The items of a possible list, each with the elements in which its fields may lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from feedspiders.detect.html.outline import Block, Outline

_T = TypeVar("_T")
# Of a long post, only so many elements at its top and its foot are looked at. Its title and date stand there.
_HEAD, _FOOT = 70, 30
# So many siblings after an item may belong to it.
_MAX_TRAIL = 12
# How many items decide where a field is.
SAMPLE = 10
# The gaps between so many items tell whether the list has wrappers.
_GAP_SAMPLE = 50


@dataclass(slots=True, eq=False)
class Region:
    """The part of the page that one item covers."""

    block: Block
    # The block and its descendants.
    parts: list[Block]
    # The siblings up to the next item, where a list without wrappers keeps the rest of an item.
    trail: list[Block]
    # Those siblings and their descendants.
    trail_parts: list[Block]


def spread(values: Sequence[_T], most: int) -> list[_T]:
    """A sample from the first value to the last."""
    if len(values) <= most:
        return list(values)
    return [values[number * (len(values) - 1) // (most - 1)] for number in range(most)]


def region_of(outline: Outline, block: Block) -> Region:
    """For an item that holds all its fields."""
    return Region(block, _ends(outline, block.index, block.end), [], [])


def regions_of(outline: Outline, sample: list[Block], members: list[Block]) -> list[Region]:
    """The regions for some of a list's members."""
    starts = set(members)
    gaps = [b.position - a.position - 1 for a, b in pairwise(members[:_GAP_SAMPLE]) if a.parent is b.parent]
    # What follows an item that wraps its own fields belongs to the page.
    trailing = 2 * sum(gap > 0 for gap in gaps) > len(gaps) or members[0].heading is members[0]
    opener = _opener(members)
    regions = []
    for block in sample:
        trail = []
        for sibling in block.parent.children[block.position : block.position + _MAX_TRAIL] if trailing else ():
            if sibling in starts or tag_and_class(sibling) == opener:
                break
            trail.append(sibling)
        trail_parts = _ends(outline, trail[0].index, trail[-1].end) if trail else []
        regions.append(Region(block, _ends(outline, block.index, block.end), trail, trail_parts))
    return regions


def tag_and_class(block: Block) -> tuple[str, tuple[str, ...]]:
    return block.tag, block.names.lasting[:1]


def _opener(members: list[Block]) -> object:
    """The kind of sibling, such as a date, that comes before each item and not after it."""
    first = members[0]
    last = next(block for block in reversed(members) if block.parent is first.parent)
    siblings = first.parent.children
    before = next((block for block in reversed(siblings[: first.position - 1]) if block.size), None)
    after = {tag_and_class(block) for block in siblings[last.position : last.position + _MAX_TRAIL] if block.size}
    return tag_and_class(before) if before and tag_and_class(before) not in after else None


def _ends(outline: Outline, start: int, end: int) -> list[Block]:
    if end - start <= _HEAD + _FOOT:
        return outline.blocks[start:end]
    return outline.blocks[start : start + _HEAD] + outline.blocks[end - _FOOT : end]
