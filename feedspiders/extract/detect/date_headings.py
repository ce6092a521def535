"""Dates that stand above a day's items and not in them."""

from collections import Counter
from itertools import islice

from feedspiders.extract.detect.datelike import spot_date
from feedspiders.extract.detect.entries import Entry
from feedspiders.extract.detect.names import is_plain
from feedspiders.extract.detect.outline import Block, Outline

_MAX_LEVELS = 4
_MAX_LOOK_BACK = 40
_MAX_HEADING = 50


def date_heading_selector(outline: Outline, entries: list[Entry]) -> str | None:
    """An XPath to the nearest date before each item or before its container, if the items have several such dates."""
    found = [heading for entry in entries if (heading := _heading_before(outline, entry.block))]
    if len({block for _, block in found}) < 2:
        return None
    selector, count = Counter(selector for selector, _ in found).most_common(1)[0]
    return selector if count >= 0.7 * len(entries) else None


def _heading_before(outline: Outline, item: Block) -> tuple[str, Block] | None:
    for level, holder in enumerate((item, *islice(item.ancestors(), _MAX_LEVELS - 1))):
        before = holder.parent.children[max(0, holder.position - 1 - _MAX_LOOK_BACK) : holder.position - 1]
        for block in reversed(before):
            if not 0 < block.size <= _MAX_HEADING or not block.tag.isalnum():
                continue
            date = spot_date(outline.text(block))
            if date and date.share > 0.5 and (test := _test_for(block, holder)) is not None:
                return f"{'../' * level or './'}preceding-sibling::{block.tag}{test}[1]", block
    return None


def _test_for(heading: Block, holder: Block) -> str | None:
    """The predicate that tells the heading from the items beside it."""
    if heading.tag != holder.tag:
        return ""
    own = (name for name in heading.names.lasting if is_plain(name) and name not in holder.node.get("class", ""))
    if name := next(own, ""):
        return f'[contains(@class, "{name}")]'
    return None if heading.linked else "[not(.//a)]"
