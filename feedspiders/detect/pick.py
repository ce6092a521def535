"""Selectors for what a user clicked."""

from collections import Counter
from itertools import islice, pairwise

from feedspiders.detect.candidate import Candidate, write
from feedspiders.detect.field_paths import fit
from feedspiders.detect.field_selectors import agreement
from feedspiders.detect.fields import Column, slot_of
from feedspiders.detect.groups import like_blocks
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import SAMPLE, Region, kind_of, regions_of, spread
from feedspiders.detect.shapes import shape_of, unwrapped
from feedspiders.detect.whole_list import whole_list
from feedspiders.extract.html_list import select_items
from feedspiders.extract.page import Page
from feedspiders.extract.text import Node

_MAX_REACH = 15
_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark", "font", "code"})


def pick_list(page: Page, clicked: Node) -> Candidate | None:
    """The list of all titles like the clicked one. None if nothing on the page is like it."""
    outline = Outline(page)
    target = outline.block_of(clicked)
    if target is None:
        return None
    target = _meant(outline, "title", target)
    holders = {target, *islice(target.ancestors(), _MAX_REACH)}
    best: tuple[float, list[Block], Block] | None = None
    for members in like_blocks(outline):
        item = next((block for block in members if block in holders), None)
        if item is None:
            continue
        regions = _regions_with(outline, members, item, target)
        alike = sum(map(bool, _like(regions, target))) / len(regions)
        worth = alike**2 * len(members) ** 0.5 * sum(block.size + 1 for block in members) ** 0.5
        if item.size == target.size and item.tag != "li" and _are_columns(members):
            worth /= len(members)
        if alike * len(regions) > 1.5 and (best is None or worth > best[0]):
            best = worth, members, item
    if best is None:
        return None
    members = unwrapped(best[1]) if best[2] is not target else best[1]
    if target.link:
        members = [block for block in members if block.longest or block.link]
    regions = _regions_with(outline, members, next(block for block in members if block.holds(target)), target)
    shape = shape_of(outline, members, regions, _like(regions, target))
    return write(outline, whole_list(outline, shape))


def _are_columns(members: list[Block]) -> bool:
    """Whether the elements stand side by side in equal rows, where a click means one column."""
    rows = Counter(block.parent for block in members)
    return len(rows) > 2 and 2 * Counter(rows.values()).most_common(1)[0][1] > len(rows)


def pick_field(page: Page, item_selector: str, field: str, clicked: Node) -> str | None:
    """A selector that leads from each item to its like of the clicked element. None if that is in no item."""
    outline = Outline(page)
    target = outline.block_of(clicked)
    selected = set(select_items(page, item_selector))
    members = [block for block in outline.blocks if block.node in selected]
    if target is None or (item := _owner(members, target)) is None:
        return None
    meant = _meant(outline, field, target)
    target = item if meant.holds(item) else meant
    regions = _regions_with(outline, members, item, target)
    path = fit(regions, _like(regions, target), agreement(outline, field))
    return path.css if path else None


def _meant(outline: Outline, field: str, block: Block) -> Block:
    """A click lands on the innermost element, which may be one bold word of the field."""
    if field == "link":
        return block.link or block
    if field == "image":
        return next((part for part in outline.blocks[block.index : block.end] if part.tag == "img"), block)
    while block.index and _is_part_of_parent(block, field):
        block = block.parent
    return block


def _is_part_of_parent(block: Block, field: str) -> bool:
    parent = block.parent
    if parent.size == block.size:
        return bool(parent.href) or parent.tag == "time"
    return block.tag in _EMPHASIS and bool(parent.own and (parent.link or block.heading or field == "description"))


def _owner(members: list[Block], target: Block) -> Block | None:
    """The item that holds the target, else the one that it follows."""
    before = [block for block in members if block.index <= target.index]
    if holder := next((block for block in reversed(before) if block.holds(target)), None):
        return holder
    if not before or not before[-1].parent.holds(target):
        return None
    item = before[-1]
    sibling = next(block for block in item.parent.children if block.holds(target))
    if any(map(sibling.holds, members)):
        return None
    # After the last item comes the rest of the page, so only what follows other items too belongs to it.
    if item is members[-1] and len(members) > 1:
        gaps = (a.parent.children[a.position : b.position - 1] for a, b in pairwise(members))
        kinds = {kind_of(block) for gap in gaps for block in gap}
        return item if kind_of(sibling) in kinds else None
    return item


def _regions_with(outline: Outline, members: list[Block], item: Block, target: Block) -> list[Region]:
    """A sample of regions. The first is the clicked item, and has the target among its parts."""
    sample = [item, *(block for block in spread(members, SAMPLE) if block is not item)]
    regions = regions_of(outline, sample, members)
    own = regions[0]
    if item.holds(target):
        own.parts = outline.blocks[item.index : item.end]
    elif target not in own.trail_parts:
        own.trail = [block for block in item.parent.children[item.position :] if block.index <= target.index]
        own.trail_parts = outline.blocks[item.end : own.trail[-1].end]
    return regions


def _like(regions: list[Region], target: Block) -> Column:
    """In each region, the element that is where the target is in the first."""
    inside = regions[0].block.holds(target)
    slot = slot_of(target, regions[0])

    def in_slot(region: Region) -> list[Block]:
        parts = region.parts if inside else region.trail_parts
        return [block for block in parts if block.tag == target.tag and slot_of(block, region) == slot]

    own = in_slot(regions[0])
    number = own.index(target)
    # The last of several stays the last, however many come before it.
    if number and number == len(own) - 1:
        return [found[-1] if found else None for found in map(in_slot, regions)]
    return [found[number] if number < len(found) else None for found in map(in_slot, regions)]
