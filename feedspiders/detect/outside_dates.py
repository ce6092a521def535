"""Dates that stand outside the items: above a day's items, or as loose text beside each."""

from collections import Counter
from itertools import islice

from feedspiders.detect.datelike import has_version, spot_date
from feedspiders.detect.names import is_plain
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import Region

_MAX_LEVELS = 4
_MAX_LOOK_BACK = 30
# How many siblings one day's heading may stand above.
_MAX_DAY = 300
_MAX_HEADING = 60


def outside_date_selector(outline: Outline, regions: list[Region]) -> str | None:
    """An XPath from each item to its date, if most items have one in the same place."""
    items = [region.block for region in regions]
    return _loose_text(items) or _heading(outline, items)


def _is_date(text: str, least_share: float = 0.4) -> bool:
    date = spot_date(text.strip()) if len(text) < 4 * _MAX_HEADING else None
    return bool(date and date.share > least_share)


def _loose_text(items: list[Block]) -> str | None:
    if not items[0].parent.own:
        return None
    before = (item.parent.node.text if (node := item.node.getprevious()) is None else node.tail for item in items)
    counts = {
        "preceding": sum(_is_date(text or "") for text in before),
        "following": sum(_is_date(item.node.tail or "") for item in items),
    }
    side = max(counts, key=counts.__getitem__)
    return f"./{side}-sibling::text()[1]" if counts[side] >= 0.7 * len(items) else None


def _heading(outline: Outline, items: list[Block]) -> str | None:
    found = []
    for number, item in enumerate(items):
        if heading := _heading_before(outline, item):
            found.append(heading)
        elif number - len(found) >= 0.3 * len(items):
            return None
    # One date above the whole list is the page's, unless it is the heading of the items beside it.
    headings = {block for _, block in found}
    if len(headings) < 2 and not any(block.heading and block.parent is items[0].parent for block in headings):
        return None
    selector, count = Counter(selector for selector, _ in found).most_common(1)[0]
    return selector if count >= 0.7 * len(items) else None


def _heading_before(outline: Outline, item: Block) -> tuple[str, Block] | None:
    for level, holder in enumerate((item, *islice(item.ancestors(), _MAX_LEVELS - 1))):
        if holder.tag == "td":
            break
        before = holder.parent.children[max(0, holder.position - 1 - _MAX_DAY) : holder.position - 1]
        for distance, block in enumerate(reversed(before)):
            if distance >= _MAX_LOOK_BACK and not block.heading:
                continue
            if not 0 < block.size <= _MAX_HEADING or (test := _test_for(block, holder)) is None:
                continue
            text = outline.text(block)
            if _is_date(text, 0.25 if block.heading and not block.linked else 0.4) and not (
                block.heading and has_version(text)
            ):
                return f"{'../' * level or './'}preceding-sibling::{block.tag}{test}[1]", block
    return None


def _test_for(heading: Block, holder: Block) -> str | None:
    """The predicate that tells the heading from the items beside it, if there is one."""
    if not heading.tag.isalnum():
        return None
    if heading.tag != holder.tag and heading.tag not in ("div", "p", "span"):
        return ""
    own = (name for name in heading.names.lasting if is_plain(name) and name not in holder.node.get("class", ""))
    if name := next(own, ""):
        return f'[contains(@class, "{name}")]'
    if heading.tag != holder.tag:
        return ""
    return "[not(.//a)]" if holder.linked and not heading.linked else None
