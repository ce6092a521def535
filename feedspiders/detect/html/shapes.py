"""Items with the same markup, the elements that hold their fields, and whether they have more to say."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from feedspiders.detect.html import fields
from feedspiders.detect.html.dates import dates
from feedspiders.detect.html.fields import Parts, elect
from feedspiders.detect.html.names import is_generated, is_layout
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import SAMPLE, Region, regions_of, spread
from feedspiders.detect.html.titles import Titles, second_part, title_options
from feedspiders.detect.shares import HALF
from feedspiders.extract.prices import PRICE
from feedspiders.extract.remainder import remainder_of
from feedspiders.markup import nodes
from feedspiders.markup.text import clean_text, html_to_text

_PRICE = re.compile(PRICE)
_AMOUNT = re.compile(r"\d(?:[\d.,'’]|\s(?=\d{3}))*")
# Sizes of text: the most that a price has, and the most that its markup has in a sale, with both prices in it.
_MAX_PRICE_TAG, _MAX_PRICE_MARKUP = 35, 200
# A longer description is a whole post.
FULL_TEXT = 600
# What is left of an item says nothing if it is only a separator or two.
_MAX_SEPARATORS = 2


@dataclass(slots=True, eq=False)
class Shape:
    """The items of a list that have the same markup."""

    members: list[Block]
    # The regions of a sample of the members. `parts` has their elements for each field.
    regions: list[Region]
    parts: dict[str, Parts]
    # They are named as the items of the list's first shape are, so one selector may match both.
    is_kin: bool = False
    # Its description is known to be the one that is wanted, whatever else the items say.
    is_described: bool = False
    # The option that the model chose for the titles. None if they were clicked or stored.
    titles: Titles | None = None
    # What is joined to titles that do not tell the items apart.
    second_titles: Titles | None = None

    def links(self, outline: Outline) -> list[str]:
        """The absolute links of the regions."""
        return [outline.address(link) for link in self.parts["link"] if link and link.href and not link.is_anchor]


def shape_of(outline: Outline, members: list[Block], regions: list[Region], titles: Parts) -> Shape:
    """With every other field detected."""
    dated = dates(outline, regions, titles)
    columns = {
        "title": titles,
        "link": fields.links(regions, titles),
        "description": fields.descriptions(regions, titles, dated),
        "date": dated,
        "image": fields.images(regions),
        "price": prices(outline, regions, titles),
    }
    return Shape(members, regions, columns)


def detected_shapes(outline: Outline, members: list[Block]) -> list[Shape]:
    """The items with each option for their titles, the likeliest first. Only that one has its other fields."""
    members = unwrapped(members)
    regions = regions_of(outline, spread(members, SAMPLE), members)
    options = title_options(outline, regions)
    shapes = [Shape(members, regions, {"title": option.parts}, titles=option) for option in options]
    if shapes:
        shapes[0].parts = shape_of(outline, members, regions, options[0].parts).parts
        shapes[0].second_titles = second_part(options)
    return shapes


def unwrapped(members: list[Block]) -> list[Block]:
    """The cards themselves, where each sits alone in a grid's cell."""

    def is_named(block: Block) -> bool:
        return block.tag == "article" or any(not is_layout(n) and not is_generated(n) for n in block.names.lasting)

    if is_named(members[0]) or members[0].tag != "div" or any(b.own or len(b.children) != 1 for b in members):
        return members
    inner = [block.children[0] for block in members]
    alike = len({(block.tag, block.names.lasting[:1]) for block in inner}) == 1
    return inner if alike and is_named(inner[0]) else members


def prices(outline: Outline, regions: list[Region], titles: Parts) -> Parts:
    def offers(region: Region, title: Block | None) -> Iterator[tuple[Block, float]]:
        for rank, block in enumerate(region.parts):
            if not 0 < block.size <= _MAX_PRICE_MARKUP or not _AMOUNT.search(text := outline.text(block)):
                continue
            is_named = "price" in block.names.hints or block.node.get("itemprop") == "price"
            if not (is_named or (block.own and _PRICE.search(text))):
                continue
            is_apart = not title or not (block.holds(title) or title.holds(block))
            if is_apart and (share := _price_share(block, region, is_named)):
                # The first is the outermost, which stays when a sale adds a second price inside it.
                yield block, (1 + 2 * is_named) * min(share, HALF) / (1 + rank / 100)

    return elect(regions, (list(offers(*pair)) for pair in zip(regions, titles, strict=True)), quorum=HALF)


def _price_share(block: Block, region: Region, is_named: bool) -> float:
    """How much of what the element shows is today's price. Nothing if it shows several."""
    around = (one for one in (block, *block.ancestors()) if region.block.holds(one))
    if any(nodes.is_struck_out(one.node) or nodes.is_for_screen_readers(one.node) for one in around):
        return 0
    text = clean_text(nodes.price_of(block.node))
    found = [price[0] for price in _PRICE.finditer(text)] or (_AMOUNT.findall(text) if is_named else [])
    return len(found[0]) / len(text) if len(found) == 1 and len(text) <= _MAX_PRICE_TAG else 0


def say_more(regions: list[Region], columns: Mapping[str, Parts]) -> bool:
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
        if len(html_to_text("".join(rest))) > _MAX_SEPARATORS:
            return True
    return False
