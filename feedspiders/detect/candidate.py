"""A list on a page, written as the selectors of a site's definition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

from feedspiders.detect import fields
from feedspiders.detect.datelike import spot_date
from feedspiders.detect.field_paths import FieldPath, fit
from feedspiders.detect.fields import Column
from feedspiders.detect.item_dates import dated_titles, dates
from feedspiders.detect.item_paths import item_selector
from feedspiders.detect.names import is_generated, is_layout
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.outside_dates import outside_date_selector
from feedspiders.detect.regions import Region, regions_of, spread
from feedspiders.extract import nodes
from feedspiders.extract.text import clean_text
from feedspiders.site import SELECTOR_KEYS

SAMPLE = 10


@dataclass(frozen=True)
class Candidate:
    # By their keys in sites.json. An extra field's key is "fields.NAME".
    selectors: dict[str, str]
    count: int
    # The first three titles.
    sample: tuple[str, ...]
    # It is only a box beside the page's own content, such as related links or a few teasers.
    is_minor: bool = False
    # The next candidate is nearly as likely to be the list that the user means.
    is_close_call: bool = False


def propose(outline: Outline, members: list[Block]) -> Candidate | None:
    """The candidate for these items, with every field detected."""
    members = unwrapped(members)
    regions = regions_of(outline, spread(members, SAMPLE), members)
    return write(outline, members, regions, detect_columns(outline, regions, fields.titles(outline, regions)))


def unwrapped(members: list[Block]) -> list[Block]:
    """The cards themselves, where each sits alone in a grid's cell."""

    def is_named(block: Block) -> bool:
        return block.tag == "article" or any(not is_layout(n) and not is_generated(n) for n in block.names.lasting)

    if is_named(members[0]) or members[0].tag != "div" or any(b.own or len(b.children) != 1 for b in members):
        return members
    inner = [block.children[0] for block in members]
    alike = len({(block.tag, block.names.lasting[:1]) for block in inner}) == 1
    return inner if alike and is_named(inner[0]) else members


def detect_columns(outline: Outline, regions: list[Region], titles: Column) -> dict[str, Column]:
    dated = dates(outline, regions, titles)
    return {
        "title": titles,
        "link": fields.links(regions, titles),
        "description": fields.descriptions(regions, titles, dated),
        "date": dated,
        "image": fields.images(regions),
    }


def agreement(outline: Outline, field: str) -> Callable[[list[Block], Block], bool]:
    """Whether the crawl, given a selector's matches in an item, would read the same as from the target."""

    def same_title(found: list[Block], target: Block) -> bool:
        first = next((block for block in found if block.size or nodes.title_of(block.node).strip()), None)
        return first is target or (first is not None and outline.text(first) == outline.text(target) != "")

    def same_link(found: list[Block], target: Block) -> bool:
        return found[0] is target or found[0].href == target.href != ""

    def same_description(found: list[Block], target: Block) -> bool:
        # All matches are joined, which suits the paragraphs of one text.
        return target in found and all(
            target.holds(block) or (block.parent is target.parent and block.tag == "p") for block in found
        )

    checks = {"title": same_title, "link": same_link, "description": same_description}
    return checks.get(field, lambda found, target: found[0] is target)


def write(
    outline: Outline, members: list[Block], regions: list[Region], columns: Mapping[str, Column]
) -> Candidate | None:
    """Selectors for the members and for the columns, which belong to `regions`. None if the titles have none."""
    columns = {**columns, "link": _inside(regions, columns["link"])}
    paths = {
        field: path for field, column in columns.items() if (path := fit(regions, column, agreement(outline, field)))
    }
    if "title" not in paths:
        return None
    selectors = {field: path.css for field, path in paths.items()}
    own_text = _has_date_inside(outline, columns)
    if own_text:
        selectors["title"] = selectors["title"] + "::text" if paths["title"].steps else "./text()"
    if "date" not in selectors:
        if outside := outside_date_selector(outline, regions):
            selectors["date"] = outside
        elif dated_titles(outline, columns["title"]):
            selectors["date"] = paths["title"].css
    if "description" in columns and _runs_on(regions, columns):
        selectors["description"] = "~"
    # Items that the title's selector passes over are not read.
    titled = {block: found for block in members if (found := _find(outline, paths["title"], block))}
    if not titled:
        return None
    items, matched = _items(outline, list(titled), paths, any(css[0] in "+~" for css in selectors.values()))
    titles = [found for block in matched if (found := titled.get(block) or _find(outline, paths["title"], block))]
    read = outline.own_text if own_text else lambda block: nodes.title_of(block.node)
    texts = (next(filter(None, (clean_text(read(block)) for block in found)), "") for found in titles)
    return Candidate(
        {"item_selector": items, **{SELECTOR_KEYS[field]: css for field, css in selectors.items()}},
        len(titles),
        tuple(islice(filter(None, texts), 3)),
    )


def _inside(regions: list[Region], links: Column) -> Column:
    """The crawl finds a link that is around an item from the item itself."""
    return [one.block if link and link.holds(one.block) else link for one, link in zip(regions, links, strict=True)]


def _find(outline: Outline, path: FieldPath, item: Block) -> list[Block]:
    return path.find_in(item, outline.blocks[item.index : min(item.end, item.index + 200)])


def _items(
    outline: Outline, members: list[Block], paths: Mapping[str, FieldPath], reads_siblings: bool
) -> tuple[str, list[Block]]:
    title = paths["title"]
    others = [paths[name] for name in ("link", "description") if name in paths and paths[name].start in ("", ">")]
    can_filter = bool(title.steps) and (len(title.steps) == 1 or not title.direct)

    def needs_filter(block: Block) -> bool:
        """A match without a title is still read if it has a link or a description, and it cuts siblings off."""
        return reads_siblings or any(_find(outline, path, block) for path in others)

    def harm(block: Block) -> float:
        if _find(outline, title, block):
            return 1
        return 0.01 if not needs_filter(block) else 0.05 if can_filter else 1

    path, found = item_selector(outline, members, harm)
    wanted = set(members)
    strays = (block for block in found if block not in wanted)
    if can_filter and any(not _find(outline, title, block) and needs_filter(block) for block in strays):
        return f"{path.css}:has({title.css})", found
    return path.css, found


def _has_date_inside(outline: Outline, columns: Mapping[str, Column]) -> bool:
    """Whether the titles are the loose text of elements that also hold the date."""
    pairs = [(title, date) for title, date in zip(columns["title"], columns["date"], strict=True) if title]
    return all(
        date
        and date.parent is title
        and title.own + date.size == title.size > date.size + 8
        and (spotted := spot_date(outline.text(date) or "-"))
        and spotted.share > 0.6
        for title, date in pairs
    )


def _runs_on(regions: list[Region], columns: Mapping[str, Column]) -> bool:
    """Whether the items are headings, each followed by a text of no fixed form."""
    if not regions[0].block.heading:
        return False
    dated = set(columns["date"])
    trails = [[block for block in region.trail if block.size and block not in dated] for region in regions[:-1]]
    if not any(columns["description"]):
        return any(trails) or any((region.block.node.tail or "").strip() for region in regions)
    return len({block.tag for trail in trails for block in trail}) > 1
