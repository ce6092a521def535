"""What the headings above a clicked list mean: that it is one section of several, or the day of its items."""

import re
from bisect import bisect_left
from itertools import islice
from typing import NamedTuple

from parsel import css2xpath

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.html.names import is_plain
from feedspiders.detect.html.outline import HEADINGS, Block, Outline
from feedspiders.detect.html.regions import SAMPLE, spread
from feedspiders.detect.shares import MOST
from feedspiders.extract.html_list import match_field, select_items
from feedspiders.markup.text import text_of
from feedspiders.site.selectors import compile_selector

# A heading lies at most so many levels inside the element that also holds its items.
_MAX_REACH = 6
# A box with this many times the text of its heading has content of its own.
_OWN_BOX = 3
_YEAR = re.compile(r"\b(19|20)\d\d\b")
# In characters: enough for a weekday, a date and a time, spelled out.
_LONGEST_DATE = 80


class HeadedItems(NamedTuple):
    members: list[Block]
    heading: Block | None


def section_of(outline: Outline, members: list[Block], item: Block) -> HeadedItems | None:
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
    return HeadedItems(kept, own if own.tag in HEADINGS else None)


def by_its_heading(outline: Outline, section: HeadedItems, whole_selector: str) -> str | None:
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


def date_above(outline: Outline, members: list[Block], clicked: Block) -> str | None:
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
    for around in islice(heading.ancestors(), _MAX_REACH):
        if around.holds(members[following]):
            return True
        if around.tag != "header" and around.size > _OWN_BOX * heading.size:
            break
    return False


def _tests_for(heading: Block) -> list[str]:
    """XPath predicates that may tell the heading and its like from the items, the plainest first."""
    named = [f'[contains(@class, "{name}")]' for name in heading.names.lasting if is_plain(name)]
    return ["", *named[:2], "[not(.//a)]", "[not(@class)]"]
