"""Selectors for a list whose title a user clicked, and for a clicked field of its items."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from parsel import css2xpath

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.datelike import spot_date
from feedspiders.detect.html.cards import with_other_cards
from feedspiders.detect.html.fields import Parts, slot_of
from feedspiders.detect.html.names import is_plain
from feedspiders.detect.html.outline import HEADINGS, Block, Outline
from feedspiders.detect.html.regions import SAMPLE, Region, regions_of, spread, tag_and_class
from feedspiders.detect.html.runs import like_blocks
from feedspiders.detect.html.shapes import Shape, shape_of, unwrapped
from feedspiders.detect.lists import main_list_in
from feedspiders.detect.selectors.field_paths import fit
from feedspiders.detect.selectors.fields import agreement
from feedspiders.detect.selectors.writing import first_titles, write
from feedspiders.detect.shares import MOST, NEARLY_ALL
from feedspiders.extract.html_list import element_of, match_field, select_items
from feedspiders.extract.page import Page
from feedspiders.markup.text import Node, text_of
from feedspiders.site.selectors import compile_selector

# An item lies at most so many levels above the clicked element.
_MAX_REACH = 15
# A list with this many times the items of another is a different choice, and not the same one with a few strays.
_MUCH_LARGER = 1.5
_ITEM_TAGS = frozenset({"article", "li", "dt", "tr"})
_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark", "font", "code"})


def pick_lists(page: Page, clicked: Node) -> list[Candidate]:
    """The list of the titles like the clicked one, if any. Where it is part of a larger list, that one follows."""
    outline = Outline(page)
    lists = _lists_like(outline, clicked)
    # Detection joins cards of several designs, such as lead stories and the rest.
    main = main_list_in(outline)
    if main and (not lists or main.count > _MUCH_LARGER * lists[-1].count) and _is_title_in(page, main, clicked):
        return [*lists[:1], main]
    return lists


def _is_title_in(page: Page, found: Candidate, clicked: Node) -> bool:
    items = select_items(page, found.selectors["item_selector"])
    titles = match_field(page, items, compile_selector(found.selectors["title_selector"]))
    return not {clicked, *clicked.iterancestors()}.isdisjoint(element_of(title[0]) for title in titles if title)


def _lists_like(outline: Outline, clicked: Node) -> list[Candidate]:
    page, target = outline.page, outline.block_of(clicked)
    if target is None or not (members := _members_like(outline, target := _meant(outline, "title", target))):
        return []
    item = next(block for block in members if block.holds(target))

    def shape_for(blocks: list[Block]) -> Shape:
        regions = _regions_with(outline, blocks, item, target)
        return shape_of(outline, blocks, regions, _like(regions, target))

    shapes = with_other_cards(outline, shape_for(members))
    if (whole := write(outline, shapes)) is None:
        return []
    # The selector may match more than the members, such as a list with the same markup further down.
    selected = set(select_items(page, whole.selectors["item_selector"]))
    section = _section_of(outline, [block for block in outline.blocks if block.node in selected or block is item], item)
    narrow = write(outline, [shape_for(section.members)]) if section else None
    if not (section and narrow):
        return [whole]
    is_loose = narrow.count > len(section.members) or ":nth" in narrow.selectors["item_selector"]
    if is_loose and (named := _by_its_heading(outline, section, whole.selectors["item_selector"])):
        titles = first_titles(page, [block.node for block in section.members], narrow.selectors["title_selector"])
        narrow = Candidate(narrow.selectors | {"item_selector": named}, len(section.members), titles)
    fits = narrow.count < whole.count and narrow.count <= _MUCH_LARGER * len(section.members)
    return [narrow, whole] if fits else [whole]


class _ClickedRun(NamedTuple):
    members: list[Block]
    # The member that holds the click.
    item: Block
    # The share of members with an element like the clicked one.
    alike: float
    worth: float


def _members_like(outline: Outline, target: Block) -> list[Block]:
    holders, runs = {target, *islice(target.ancestors(), _MAX_REACH)}, list[_ClickedRun]()
    for members in like_blocks(outline):
        item = next((block for block in members if block in holders), None)
        if item is None:
            continue
        regions = _regions_with(outline, members, item, target)
        found = sum(map(bool, _like(regions, target)))
        alike = found / len(regions)
        worth = alike**2 * len(members) ** 0.5 * sum(block.size + 1 for block in members) ** 0.5
        if item.size == target.size and item.tag != "li" and _are_columns(members):
            worth /= len(members)
        if found > 1:
            runs.append(_ClickedRun(members, item, alike, worth))
    runs = [outer for outer in runs if not any(_is_section_of(outer, inner, target) for inner in runs)]
    if not runs:
        return []
    best = max(runs, key=lambda run: run.worth)
    members = unwrapped(best.members) if best.item is not target else best.members
    return [block for block in members if block.longest or block.link] if target.link else members


def _is_section_of(outer: _ClickedRun, inner: _ClickedRun, target: Block) -> bool:
    """Whether the outer members only group the inner ones, each of which has a title like the clicked one."""
    if inner.item is outer.item or not outer.item.holds(inner.item) or inner.alike < NEARLY_ALL:
        return False
    is_grouped = len(inner.members) > len({block.parent for block in inner.members})
    return is_grouped and (inner.item.tag in _ITEM_TAGS or bool(target.heading))


def _are_columns(members: list[Block]) -> bool:
    """Whether the elements stand side by side in equal rows, where a click means one column."""
    rows = Counter(block.parent for block in members)
    return len(rows) > 2 and 2 * Counter(rows.values()).most_common(1)[0][1] > len(rows)


def pick_field(page: Page, item_selector: str, field: str, clicked: Node) -> str | None:
    """A selector for the element like the clicked one in each item. None if the click was in no item."""
    outline = Outline(page)
    target = outline.block_of(clicked)
    selected = set(select_items(page, item_selector))
    members = [block for block in outline.blocks if block.node in selected]
    if target and field == "date" and (above := _date_above(outline, members, target)):
        return above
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
        kinds = {tag_and_class(block) for gap in gaps for block in gap}
        return item if tag_and_class(sibling) in kinds else None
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


def _like(regions: list[Region], target: Block) -> Parts:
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


# What the headings above a clicked list mean: that it is one section of several, or the day of its items.


# A heading lies at most so many levels inside the element that also holds its items.
_MAX_HEADING_DEPTH = 6
# A box with this many times the text of its heading has content of its own.
_OWN_BOX = 3
_YEAR = re.compile(r"\b(19|20)\d\d\b")
# In characters: enough for a weekday, a date and a time, spelled out.
_LONGEST_DATE = 80


class _HeadedItems(NamedTuple):
    members: list[Block]
    heading: Block | None


def _section_of(outline: Outline, members: list[Block], item: Block) -> _HeadedItems | None:
    """The members that share the item's heading or <section>. None where that is all of them, or the item alone.

    Headings that are days, months or years only divide one list.
    """
    inside, starts = set(members), [block.index for block in members]
    above = (block for tag in HEADINGS for block in outline.by_tag.get(tag, ()) if block.size)
    outside = (block for block in above if inside.isdisjoint((block, *block.ancestors())))
    headings = sorted((block for block in outside if _heads_an_item(block, members, starts)), key=_index)

    def head_of(member: Block) -> Block | None:
        section = next((block for block in member.ancestors() if block.tag == "section"), None)
        earlier = bisect_left(headings, member.index, key=_index)
        heading = headings[earlier - 1] if earlier else None
        if heading and (section is None or section.holds(heading) or section.parent is heading.parent):
            text = outline.text(heading)
            return None if _is_date(text) or _YEAR.search(text) else heading
        return section

    heads = list(map(head_of, members))
    own = head_of(item)
    kept = [member for member, head in zip(members, heads, strict=True) if head is own]
    # Where there are more than two headings for three items, those belong to the items.
    if own is None or not 1 < len(kept) < len(members) or 3 * len(set(heads)) > 2 * len(members):
        return None
    return _HeadedItems(kept, own if own.tag in HEADINGS else None)


def _by_its_heading(outline: Outline, section: _HeadedItems, whole_selector: str) -> str | None:
    """An item selector that knows the section by its heading's text, which outlasts its place on the page."""
    heading = section.heading
    text = heading.node.xpath("normalize-space()") if heading else ""
    if not heading or '"' in text:
        return None
    items = css2xpath(whole_selector).replace("descendant-or-self::", "//")
    for test in _tests_for(heading):
        selector = f'({items})[preceding::{heading.tag}{test}[1][normalize-space()="{text}"]]'
        if select_items(outline.page, selector) == [block.node for block in section.members]:
            return selector
    return None


def _date_above(outline: Outline, members: list[Block], clicked: Block) -> str | None:
    """A selector for a clicked date that stands above its items, if the other items have such a date too."""
    item = next((block for block in members if block.index > clicked.index), None)
    if item is None or clicked.holds(item) or any(block.holds(clicked) for block in members):
        return None
    heading = next(block for block in (clicked, *clicked.ancestors()) if block.parent.holds(item))
    level = next(number for number, block in enumerate(item.ancestors()) if block is heading.parent)
    # The first item is among them, since it tells a date above the items from one that follows each.
    sample = [block.node for block in (item, *spread(members, SAMPLE))]
    for test in _tests_for(heading) if heading.tag.isalnum() and clicked.tag.isalnum() else ():
        selector = f"{'../' * level or './'}preceding-sibling::{heading.tag}{test}[1]"
        if clicked.size < heading.size:
            selector += (
                f"/descendant::{clicked.tag}[{list(heading.node.iterdescendants(clicked.tag)).index(clicked.node) + 1}]"
            )
        matches = match_field(outline.page, sample, compile_selector(selector))
        dated = [bool(found and _is_date(text_of(found[0]))) for found in matches]
        if {heading.node, clicked.node}.intersection(matches[0]) and dated[1] and sum(dated) >= MOST * len(dated):
            return selector
    return None


def _index(block: Block) -> int:
    return block.index


def _is_date(text: str) -> bool:
    return 0 < len(text := text.strip()) < _LONGEST_DATE and spot_date(text) is not None


def _heads_an_item(heading: Block, members: list[Block], starts: list[int]) -> bool:
    """Whether it heads the next item. The heading of an advert or a text between items has a box of its own."""
    following = bisect_left(starts, heading.index)
    if following == len(members) or (members[following].tag in HEADINGS and heading.tag > members[following].tag):
        return False
    for around in islice(heading.ancestors(), _MAX_HEADING_DEPTH):
        if around.holds(members[following]):
            return True
        if around.tag != "header" and around.size > _OWN_BOX * heading.size:
            break
    return False


def _tests_for(heading: Block) -> list[str]:
    """XPath predicates that may tell the heading and its like from the items, the plainest first."""
    named = [f'[contains(@class, "{name}")]' for name in heading.names.lasting if is_plain(name)]
    return ["", *named[:2], "[not(.//a)]", "[not(@class)]"]
