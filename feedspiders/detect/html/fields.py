"""Which element of each item is its title, link, date, description and image."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from feedspiders.detect.datelike import has_version, spot_date
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.markup import nodes

# For each region, the element that holds a field.
Parts = list[Block | None]
Offers = list[tuple[Block, float]]

_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|zip|ics|mp[34]|jpe?g|png|gif)(?:$|\?)", re.IGNORECASE)
_DECORATION = re.compile(r"icon|avatar|spacer|blank\.|pixel|emoji|smil|button|arrow|bullet|rating|\.svg", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
_INLINE = frozenset({"a", "b", "strong", "em", "i", "u", "span", "font", "mark", "code", "small"})
# Where an item opens with one of these, it serves as a heading.
_LABELS = frozenset({"summary", "b", "strong"})
_MAX_TITLE = 300
_HEADLINE, _LINE = 25, 160
_MIN_DESCRIPTION = 20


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
    if block.heading or block.tag not in _INLINE:
        return False
    if block.parent.tag in _INLINE and not block.parent.own:
        block = block.parent
    before = block.parent.node.text if block.position == 1 else block.parent.children[block.position - 2].node.tail
    words = (before or "").strip()
    return block.parent.own > 40 and len(words) > 3 and words[-1] not in ":|" and not spot_date(words[-40:])


def titles(outline: Outline, regions: list[Region]) -> Parts:
    texts = [
        {block: outline.text(block) or nodes.title_of(block.node) for block in _title_parts(region)}
        for region in regions
    ]
    uses = Counter(text for found in texts for text in set(found.values()))
    targets = _link_uses(regions)
    common = max(2, len(regions) / 2)

    def offers(found: dict[Block, str]) -> Iterator[tuple[Block, float]]:
        headlines: dict[str, Block] = {}
        for rank, (block, text) in enumerate(pair for pair in found.items() if pair[1]):
            worth = _title_worth(block, text) / (1 + rank / 25)
            # Of two links to one page, the first long one is the title and the second its summary.
            is_long_link = block.href and block.size >= _HEADLINE and _LETTER.match(text) and not spot_date(text)
            if is_long_link and headlines.setdefault(block.href, block) is not block and not block.heading:
                worth *= 0.75
            if uses[text] >= common:
                worth *= 0.25
            elif uses[text] > 1 and not block.link:
                # As a category's name is, even when it is set as a heading.
                worth *= 0.6
            if block.link and targets[block.link.href] >= common:
                worth *= 0.5
            yield block, worth

    offered = [list(offers(found)) for found in texts]
    column = elect(regions, offered)
    # A pinned or unread item may set its title in other markup, but it links to the same kind of page.
    shapes = {link_shape(block.href) for block in column if block and block.href}
    for number, block in enumerate(column):
        if not block and offered[number]:
            best = max(offered[number], key=lambda offer: offer[1])[0]
            column[number] = best if best.href and link_shape(best.href) in shapes else None
    return column


def _title_parts(region: Region) -> Iterator[Block]:
    skipped = 0
    for block in region.parts:
        # Nothing in a paragraph of a post is the post's title.
        if block.tag == "p" and block.own > _LINE and block is not region.block and region.block.size > 2 * block.size:
            skipped = block.end
        if block.index < skipped:
            continue
        # A picture's link is named by its alt text.
        if block.href and region.block.size < _MIN_DESCRIPTION and not block.size:
            yield block
        if not 0 < block.size <= _MAX_TITLE * (2 if block.href else 1):
            continue
        if block.href or block.heading is block:
            yield block
        elif block.parent.own and block.parent.link and block.tag in _INLINE and "title" not in block.names.hints:
            continue
        elif block.own or ("title" in block.names.hints and not block.linked):
            yield block


def _title_worth(block: Block, text: str) -> float:
    if not block.size:
        return 15 + min(len(text), 30)
    # Of the lines in a card's link, the first that is long enough is the title.
    worth = 10.0 + min(block.size, 24 if block.link and not block.href else 50)
    if block.heading:
        worth += 65 - 4 * int(block.heading.tag[1])
    hints = block.names.hints | block.parent.names.hints
    if "title" in hints:
        worth += 30
    if block.link:
        worth += 30
        if nodes.is_side_link(block.link.node):
            worth *= 0.4
    elif block.tag in _LABELS and block.position == 1 and not block.parent.own:
        worth += 10
    elif not block.heading and "title" not in hints:
        worth *= 0.6
    # A link around a whole card is not its title, and neither is the summary in it.
    if block.href and (_has_several_texts(block) or _has_more_than_a_heading(block)):
        worth *= 0.4
    if not block.heading and (block.size > 140 or "summary" in block.names.hints):
        worth *= 0.6
    if not block.heading and _is_for_screen_readers(block):
        worth *= 0.25
    if "byline" in block.names.hints and "title" not in block.names.hints:
        worth *= 0.6
    is_figures = not _LETTER.search(text) or (block.size < 50 and (date := spot_date(text)) and date.share > 0.5)
    if is_figures and not (block.heading and has_version(text)):
        worth *= 0.3
    return worth * 0.3 if is_in_prose(block) else worth


def _is_for_screen_readers(block: Block) -> bool:
    return any(nodes.is_for_screen_readers(part.node) for part in (block, *block.children) if part.size == block.size)


def _has_more_than_a_heading(block: Block) -> bool:
    return any(child.heading is child and block.size > child.size >= _MIN_DESCRIPTION for child in block.children)


def _has_several_texts(block: Block) -> bool:
    while len(filled := [child for child in block.children if child.size]) == 1 and not block.own:
        block = filled[0]
    return len(filled) > 1 and not block.own


def link_shape(href: str) -> tuple[int, str]:
    """What links to pages of one kind share: their depth, and their script if they have arguments."""
    path, mark, _ = href.partition("#")[0].partition("?")
    return path.rstrip("/").count("/"), path.rpartition("/")[2] if mark and "." in path[-5:] else ""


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
                worth = (3 + min(repeats[block.href], 3)) / (1 + rank / 20)
                yield block, worth * (0.6 if _FILE.search(block.href) else 1)

    return elect(regions, (list(offers(region)) for region in regions), quorum=0.4)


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
            if (date and block.holds(date) and size < _LINE) or (block.href and block.size < 60):
                continue
            hints = block.names.hints
            if "byline" in hints and "summary" not in hints:
                continue
            if "summary" in hints or block.tag in ("p", "dd"):
                yield block, size * (1.5 if "summary" in hints else 1.2)
            elif block.own >= 2 * _MIN_DESCRIPTION or size > _LINE:
                yield block, size

    return elect(regions, (list(offers(*row)) for row in zip(regions, named, dated, strict=True)), quorum=0.4)


def images(regions: list[Region]) -> Parts:
    sources = [{block: nodes.image_source(block.node) for block in one.parts if block.tag == "img"} for one in regions]
    uses = Counter(source for found in sources for source in set(found.values()))

    def is_picture(block: Block, source: str) -> bool:
        width = block.node.get("width", "")
        small = width.isdecimal() and len(width) < 3 and int(width) < 40
        decoration = _DECORATION.search(f"{source} {block.node.get('class', '')}")
        return bool(source) and uses[source] == 1 and not small and not decoration

    offers = ([(block, 1.0) for block, source in found.items() if is_picture(block, source)] for found in sources)
    return elect(regions, offers, quorum=0.4)
