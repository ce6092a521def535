"""The fields of an item beyond its title, link and date: its price, and whether it has more to say."""

import re
from collections.abc import Iterator, Mapping

from feedspiders.detect.fields import Column, elect
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import Region
from feedspiders.extract.prices import PRICE
from feedspiders.extract.remainder import remainder_of
from feedspiders.markup import nodes
from feedspiders.markup.text import clean_text, html_to_text

_PRICE = re.compile(PRICE)
_AMOUNT = re.compile(r"\d(?:[\d.,'’]|\s(?=\d{3}))*")
_MAX_PRICE_TAG = 35
# A sale's markup holds both prices, and words for screen readers.
_MAX_PRICE_MARKUP = 200
FULL_TEXT = 600


def prices(outline: Outline, regions: list[Region], titles: Column) -> Column:
    def offers(region: Region, title: Block | None) -> Iterator[tuple[Block, float]]:
        has_currency = _PRICE.search(outline.text(region.block))
        for rank, block in enumerate(region.parts):
            is_named = "price" in block.names.hints or block.node.get("itemprop") == "price"
            if not (is_named or (has_currency and block.own)) or not 0 < block.size <= _MAX_PRICE_MARKUP:
                continue
            is_apart = not title or not (block.holds(title) or title.holds(block))
            if is_apart and (share := _price_share(block, region, is_named)):
                # The first is the outermost, which stays when a sale adds a second price inside it.
                yield block, (1 + 2 * is_named) * min(share, 0.5) / (1 + rank / 100)

    return elect(regions, (list(offers(*pair)) for pair in zip(regions, titles, strict=True)), quorum=0.5)


def _price_share(block: Block, region: Region, is_named: bool) -> float:
    """How much of what the element shows is today's price. Nothing if it shows several."""
    around = (one for one in (block, *block.ancestors()) if region.block.holds(one))
    if any(nodes.is_struck_out(one.node) or nodes.is_for_screen_readers(one.node) for one in around):
        return 0
    text = clean_text(nodes.price_of(block.node))
    found = [price[0] for price in _PRICE.finditer(text)] or (_AMOUNT.findall(text) if is_named else [])
    return len(found[0]) / len(text) if len(found) == 1 and len(text) <= _MAX_PRICE_TAG else 0


def say_more(regions: list[Region], columns: Mapping[str, Column]) -> bool:
    """Whether the items have text that their title, date and summary leave out. A whole post needs no more."""
    summaries = [block for block in columns["description"] if block]
    if any(block.size > FULL_TEXT for block in summaries):
        return False
    if any(not one.block.holds(block) for one, block in zip(regions, columns["description"], strict=True) if block):
        return False
    for at, region in enumerate(regions):
        title, link, date, summary = (columns[name][at] for name in ("title", "link", "date", "description"))
        if title is None or (date is region.block and region.block.size - title.size < _MAX_PRICE_TAG // 2):
            continue
        shown = [block.node for block in (title, summary) if block]
        rest = remainder_of(region.block.node, shown, [date.node] if date else [], link.href if link else "")
        if len(html_to_text("".join(rest))) > 2:
            return True
    return False
