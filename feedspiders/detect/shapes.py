"""Items with the same markup, and the elements that hold their fields."""

from dataclasses import dataclass

from feedspiders.detect import fields
from feedspiders.detect.details import prices
from feedspiders.detect.fields import Column
from feedspiders.detect.item_dates import dates
from feedspiders.detect.names import is_generated, is_layout
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import SAMPLE, Region, regions_of, spread


@dataclass(slots=True, eq=False)
class Shape:
    """The items of a list that have the same markup."""

    members: list[Block]
    # Those of some members, and for each field their elements that hold it.
    regions: list[Region]
    columns: dict[str, Column]
    # They are named as the items of the list's first shape are, so one selector may match both.
    is_kin: bool = False
    # Its description is known to be the one that is wanted, whatever else the items say.
    is_described: bool = False

    def links(self, outline: Outline) -> list[str]:
        """The absolute links of the regions."""
        return [outline.address(link) for link in self.columns["link"] if link and link.href[:1] not in ("", "#")]


def shape_of(outline: Outline, members: list[Block], regions: list[Region], titles: Column) -> Shape:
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


def detected_shape(outline: Outline, members: list[Block]) -> Shape:
    members = unwrapped(members)
    regions = regions_of(outline, spread(members, SAMPLE), members)
    return shape_of(outline, members, regions, fields.titles(outline, regions))


def unwrapped(members: list[Block]) -> list[Block]:
    """The cards themselves, where each sits alone in a grid's cell."""

    def is_named(block: Block) -> bool:
        return block.tag == "article" or any(not is_layout(n) and not is_generated(n) for n in block.names.lasting)

    if is_named(members[0]) or members[0].tag != "div" or any(b.own or len(b.children) != 1 for b in members):
        return members
    inner = [block.children[0] for block in members]
    alike = len({(block.tag, block.names.lasting[:1]) for block in inner}) == 1
    return inner if alike and is_named(inner[0]) else members
