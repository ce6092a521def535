"""Which element of each item is its link, description and image, by the items' vote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.html.outline import Block
from feedspiders.detect.html.regions import Region
from feedspiders.detect.shares import MANY
from feedspiders.markup import nodes
from feedspiders.markup.vocabulary import wording

# For each region, the element that holds a field.
Parts = list[Block | None]
Offers = list[tuple[Block, float]]

_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|zip|ics|mp[34]|jpe?g|png|gif)(?:$|\?)", re.IGNORECASE)
INLINE = frozenset({"a", "b", "strong", "em", "i", "u", "span", "font", "mark", "code", "small"})
# Sizes of text: a line, and the least that a description has.
_LINE = 160
_MIN_DESCRIPTION = 20
# A link with less text than this is a label or a second title, and no description.
_MIN_LINKED_DESCRIPTION = 60
# Sizes of text: more than this around a link is a sentence, unless only a bullet or a number stands ahead of it.
_SENTENCE, _BULLET = 40, 3
# A picture of fewer pixels across is an icon or an avatar.
_MIN_PICTURE_WIDTH = 40
# A link to a file counts for this much, so that the item's page wins over its attachment.
_FILE_WORTH = 0.6
# An item links to its own page from its picture, its title and "More". Further repeats say no more.
_MAX_REPEATS = 3
# A text that is named as a summary, or is a paragraph, wins over a somewhat longer one that is neither.
_SUMMARY_WORTH, _PARAGRAPH_WORTH = 1.5, 1.2


def slot_of(block: Block, region: Region) -> object:
    """What the same part of different items has in common."""
    if block is region.block:
        return None
    parent = block.parent
    cell = block if block.tag == "td" else parent if parent.tag == "td" else parent.parent
    column = cell.position if cell.tag == "td" and region.block.index < cell.index else 0
    around = parent is not region.block and (parent.tag, parent.names.lasting[:1])
    return block.tag, block.names.lasting[:1], around, column


def elect(regions: list[Region], offers: Iterable[Offers], quorum: float = 0.0) -> Parts:
    """The slot whose elements are worth the most over all regions, if that share of the regions has it."""
    slots: dict[object, dict[Region, tuple[Block, float]]] = defaultdict(dict)
    for region, offered in zip(regions, offers, strict=True):
        for block, worth in offered:
            best = slots[slot_of(block, region)]
            if region not in best or worth > best[region][1]:
                best[region] = block, worth
    present = (slot for slot in slots.values() if len(slot) >= quorum * len(regions))
    chosen = max(present, key=lambda slot: sum(worth for _, worth in slot.values()), default={})
    return [chosen[region][0] if region in chosen else None for region in regions]


def is_in_prose(block: Block) -> bool:
    """Whether the element is a few words of a running sentence."""
    if block.heading or block.tag not in INLINE:
        return False
    if block.parent.tag in INLINE and not block.parent.own:
        block = block.parent
    before = block.parent.node.text if block.position == 1 else block.parent.children[block.position - 2].node.tail
    words = (before or "").strip()
    return (
        block.parent.own > _SENTENCE
        and len(words) > _BULLET
        and words[-1] not in ":|"
        and not spot_date(words[-_SENTENCE:])
    )


def _link_uses(regions: list[Region]) -> Counter[str]:
    return Counter(href for region in regions for href in {block.href for block in region.parts if block.href})


def links(regions: list[Region], named: Parts) -> Parts:
    """The title's own link, else the link that differs from item to item."""
    own: Parts = [
        title and (title.link or _link_inside(title, region)) for region, title in zip(regions, named, strict=True)
    ]
    if 2 * sum(map(bool, own)) > sum(map(bool, named)):
        return own
    uses = _link_uses(regions)

    def label(block: Block) -> str:
        return nodes.title_of(block.node).strip()

    # After a bare heading, only a link that every item has under one label, such as "More", is the item's own.
    after = {
        region: [block for block in region.trail_parts if block.href and region.block.is_headline] for region in regions
    }
    labels = Counter(text for blocks in after.values() for text in set(map(label, blocks)))
    usual = {text for text, count in labels.items() if count == len(regions)}
    uses.update(href for blocks in after.values() for href in {block.href for block in blocks})

    def offers(region: Region) -> Iterator[tuple[Block, float]]:
        anchors = [block for block in region.parts if block.href] or [
            one for one in after[region] if label(one) in usual
        ]
        if term := term_of(region.block):
            anchors = [block for block in term.children if block.href][:1] or anchors
        repeats = Counter(block.href for block in anchors)
        for rank, block in enumerate(anchors):
            is_shared = uses[block.href] > max(1, len(regions) / 2)
            if not is_shared and not is_in_prose(block) and not nodes.is_side_link(block.node):
                worth = (3 + min(repeats[block.href], _MAX_REPEATS)) / (1 + rank / 20)
                yield block, worth * (_FILE_WORTH if _FILE.search(block.href) else 1)

    return elect(regions, (list(offers(region)) for region in regions), quorum=MANY)


def term_of(block: Block) -> Block | None:
    """The <dt> that a <dd> explains."""
    before = block.parent.children[block.position - 2] if block.tag == "dd" and block.position > 1 else None
    return before if before and before.tag == "dt" else None


def _link_inside(title: Block, region: Region) -> Block | None:
    return next((block for block in region.parts if block.href and title.holds(block) and not is_in_prose(block)), None)


def descriptions(regions: list[Region], named: Parts, dated: Parts) -> Parts:
    def offers(region: Region, title: Block | None, date: Block | None) -> Iterator[tuple[Block, float]]:
        for block in region.parts + region.trail_parts:
            size = block.size - (0 if block.link else block.linked)
            if size < _MIN_DESCRIPTION or not title or block.holds(title) or title.holds(block) or block.heading:
                continue
            if (date and block.holds(date) and size < _LINE) or (block.href and block.size < _MIN_LINKED_DESCRIPTION):
                continue
            hints = block.names.hints
            if "byline" in hints and "summary" not in hints:
                continue
            if "summary" in hints or block.tag in ("p", "dd"):
                yield block, size * (_SUMMARY_WORTH if "summary" in hints else _PARAGRAPH_WORTH)
            elif block.own >= 2 * _MIN_DESCRIPTION or size > _LINE:
                yield block, size

    return elect(regions, (list(offers(*row)) for row in zip(regions, named, dated, strict=True)), quorum=MANY)


def images(regions: list[Region]) -> Parts:
    sources = [{block: nodes.image_source(block.node) for block in one.parts if block.tag == "img"} for one in regions]
    uses = Counter(source for found in sources for source in set(found.values()))

    def is_picture(block: Block, source: str) -> bool:
        width = block.node.get("width", "")
        small = width.isdecimal() and len(width) < len("100") and int(width) < _MIN_PICTURE_WIDTH
        decoration = wording("decoration_name").search(f"{source} {block.node.get('class', '')}")
        return bool(source) and uses[source] == 1 and not small and not decoration

    offers = ([(block, 1.0) for block, source in found.items() if is_picture(block, source)] for found in sources)
    return elect(regions, offers, quorum=MANY)
