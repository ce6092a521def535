"""One selector for each field of a list. Where its items have several shapes, that is a union of paths."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.html.css import POSITION
from feedspiders.detect.html.dates import (
    MAINLY_DATE,
    dated_titles,
    have_one_attribute,
    links_hold_dates,
    links_tell_the_dates,
    outside_date_selector,
    year_above,
)
from feedspiders.detect.html.fields import Parts, term_of
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.detect.html.shapes import FULL_TEXT, Shape, say_more
from feedspiders.detect.html.titles import loose_lines
from feedspiders.detect.selectors.field_paths import FieldPath, fit
from feedspiders.detect.shares import ALL_BUT_STRAYS
from feedspiders.markup import nodes
from feedspiders.site.selectors import REST

FieldPaths = dict[str, list[FieldPath]]

# Sizes of text: the most that a sign such as "¶" has, and what a title beside a date or a label must exceed.
_MAX_SIGN, _SHORT_TITLE = 3, 8
# Fewer titles than this may start with the same word by chance.
_MIN_LABELLED = 3
# The cost of a path that spoils a field of an earlier shape: more than any steps, and less than a miss.
_SPOILING = 50
# For items with no link of their own. Without a selector, the crawl would take their share or author link.
OWN_PLACE = 'xpath:concat("#", @id)'
_NO_ANCHORS = '//text()[not(ancestor::a[starts-with(@href, "#")])]'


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


def fit_fields(outline: Outline, shapes: list[Shape]) -> tuple[FieldPaths, list[Shape]]:
    """The paths to each field, and the shapes whose titles and links they give."""
    paths: FieldPaths = defaultdict(list)
    readable = list(shapes)
    for field in shapes[0].parts:
        fitter = _Fitter(field, agreement(outline, field))
        for shape in list(readable):
            is_needed = field in ("title", "link") and shape is not shapes[0]
            if not fitter.add(shape, readable) and is_needed:
                readable.remove(shape)
        paths[field] = fitter.paths
    return paths, readable


class _Fitter:
    """Gathers one field's paths, shape by shape."""

    def __init__(self, field: str, agrees: Callable[[list[Block], Block], bool]) -> None:
        self.paths: list[FieldPath] = []
        self._field, self._agrees = field, agrees

    def add(self, shape: Shape, shapes: list[Shape]) -> bool:
        """Whether the paths now give the shape's field. `shapes` are all that the selector will meet."""
        at = shapes.index(shape)
        if at and self._reads(self.paths, shape):
            return True
        # A path to the following siblings cannot be part of a union.
        if at and any(path.start in ("+", "~") for path in self.paths):
            return False
        harm = partial(self._harm, shapes[:at], shapes[at + 1 :]) if len(shapes) > 1 else None
        # A path that is fitted to the first shape alone may be too narrow for its kin.
        served = [shape] if at else [one for one in shapes if one is shape or one.is_kin]
        regions = [region for one in served for region in one.regions]
        column = [block for one in served for block in self._column(one)]
        path = fit(regions, column, self._agrees, harm) if any(self._column(shape)) else None
        if path is None or (at and (self._harm(shapes[:at], [], path) or not self._reads([*self.paths, path], shape))):
            return False
        self.paths.append(path)
        return True

    def _column(self, shape: Shape) -> Parts:
        pairs = zip(shape.regions, shape.parts.get(self._field) or [None] * len(shape.regions), strict=True)
        return [_within_reach(region.block, block) for region, block in pairs]

    def _reads(self, paths: list[FieldPath], shape: Shape) -> bool:
        pairs = [pair for pair in zip(shape.regions, self._column(shape), strict=True) if pair[1]]
        right = sum(bool(found := _find(paths, one)) and self._agrees(found, block) for one, block in pairs if block)
        return right >= ALL_BUT_STRAYS * len(pairs)

    def _harm(self, earlier: list[Shape], later: list[Shape], path: FieldPath) -> float:
        """What it costs that the path also matches something else in other shapes."""
        spoils_earlier = any(self._disturbs(path, shape) for shape in earlier)
        # A path that told kin shapes apart would depend on classes of size and position, which change.
        spoils_later = any(self._disturbs(path, shape) for shape in later if not shape.is_kin)
        return _SPOILING * spoils_earlier + POSITION * spoils_later

    def _disturbs(self, path: FieldPath, shape: Shape) -> bool:
        for region, target in zip(shape.regions, self._column(shape), strict=True):
            found = path.find(region)
            if found and (target is None or not self._agrees(_as_crawled({*found, target}, region), target)):
                return True
        return False


def _within_reach(item: Block, target: Block | None) -> Block | None:
    """The crawl finds a link that is around an item from the item itself. One ahead of the item has no path."""
    if target and target.holds(item):
        return item
    return target if target and target.index > item.index else None


def _find(paths: list[FieldPath], region: Region) -> list[Block]:
    return _as_crawled({block for path in paths for block in path.find(region)}, region)


def _as_crawled(found: set[Block], region: Region) -> list[Block]:
    """In the page's order. The item itself counts only where nothing in it matches."""
    return sorted(found - {region.block} or found, key=lambda block: block.index)


def spell_fields(outline: Outline, shape: Shape, paths: FieldPaths) -> dict[str, str]:
    """The selectors, with those for what no path can reach. `shape` is the list's main one."""
    regions, columns = shape.regions, shape.parts
    selectors = {field: ", ".join(path.css for path in union) for field, union in paths.items() if union}
    if "link" not in selectors and any(columns["link"]) and term_of(regions[0].block):
        selectors["link"] = "./preceding-sibling::dt[1]"
    elif "link" not in selectors and any(part.href and nodes.is_side_link(part.node) for part in regions[0].parts):
        selectors["link"] = OWN_PLACE
    if date := _date_selector(outline, shape, paths, selectors):
        selectors["date"] = date
    if len(paths["title"]) == 1:
        line = shape.titles.line if shape.titles else 0
        path = paths["title"][0]
        selectors["title"] = (
            _line_selector(path, columns["title"], line) if line else _title_selector(outline, path, columns)
        )
        if shape.second_titles and (second := fit(regions, shape.second_titles.parts, agreement(outline, "title"))):
            selectors["title"] = _joined(path, second) or selectors["title"]
    if "description" in columns and not shape.is_described:
        is_brittle = any(path.cost > POSITION for path in paths["description"])
        is_long = any(block and block.size > FULL_TEXT for block in columns["description"])
        if _runs_on(regions, columns):
            selectors["description"] = "~"
        elif say_more(regions, columns) or (is_brittle and not is_long and not regions[0].trail):
            selectors["description"] = REST
    return selectors


def _date_selector(outline: Outline, shape: Shape, paths: FieldPaths, selectors: Mapping[str, str]) -> str | None:
    """The items' own dates, made whole where they lack a year. Else those in their titles, beside them or in links."""
    dates = shape.parts["date"] if paths["date"] else []
    link = paths["link"][0] if len(paths["link"]) == 1 else None
    in_link = link and (f"{link.css}::attr(href)" if link.steps else "@href")
    if in_link and links_tell_the_dates(outline, shape.parts["link"], dates):
        return in_link
    if len(paths["date"]) == 1 and (path := paths["date"][0]).steps:
        if have_one_attribute(outline, dates):
            return f"{path.css} ::text"
        if path.start in ("", ">") and (year := year_above(outline, dates)):
            is_numeric = not any(map(str.isalpha, outline.text(next(filter(None, dates)))))
            day = f"normalize-space({path.xpath})"
            return f'xpath:concat({year}, "-", {day})' if is_numeric else f'xpath:concat({day}, " ", {year})'
    if dates:
        return selectors["date"]
    if dated_titles([outline.text(title) if title else "" for title in shape.parts["title"]]):
        return selectors["title"]
    has_dated_links = in_link and links_hold_dates(shape.parts["link"])
    return outside_date_selector(outline, shape.regions) or (in_link if has_dated_links else None)


def _title_selector(outline: Outline, path: FieldPath, columns: Mapping[str, Parts]) -> str:
    """Without the date, label or anchor sign that stands in every title's element."""
    titles = [title for title in columns["title"] if title]
    if _has_date_inside(outline, columns) or _has_label_inside(outline, titles):
        return path.css + "::text" if path.steps else "./text()"
    if all(title.heading is title and any(map(_is_anchor_sign, title.children)) for title in titles):
        return f"(.//{titles[0].tag})[1]{_NO_ANCHORS}" if path.steps else f".{_NO_ANCHORS}"
    return path.css


def _joined(first: FieldPath, second: FieldPath) -> str | None:
    if not {first.start, second.start} <= {"", ">"}:
        return None
    return f'xpath:concat(({first.xpath})[normalize-space()], " ", ({second.xpath})[normalize-space()])'


def _line_selector(path: FieldPath, titles: Parts, line: int) -> str:
    """For titles that are one of the loose lines of their elements."""
    if all(len(loose_lines(title)) == 1 for title in titles if title):
        return path.css + "::text" if path.steps else "./text()"
    return f"({path.xpath})[1]/text()[normalize-space()][{line}]"


def _is_anchor_sign(block: Block) -> bool:
    return block.href[:1] == "#" and 0 < block.size <= _MAX_SIGN < block.parent.size - block.size


def _has_label_inside(outline: Outline, titles: list[Block]) -> bool:
    """Whether each title is loose text after the same word, such as "Title:"."""
    if len(titles) < _MIN_LABELLED or not all(
        title.own > _SHORT_TITLE and title.children and title.children[0].names.lasting for title in titles
    ):
        return False
    labels = {outline.text(title.children[0]) for title in titles}
    is_all_else = all(title.own + title.children[0].size == title.size for title in titles)
    return len(labels) == 1 and is_all_else and labels.pop().endswith(":")


def _has_date_inside(outline: Outline, columns: Mapping[str, Parts]) -> bool:
    """Whether the titles are the loose text of elements that also hold the date."""
    pairs = [(title, date) for title, date in zip(columns["title"], columns["date"], strict=True) if title]
    return all(
        date
        and date.parent is title
        and title.own + date.size == title.size > date.size + _SHORT_TITLE
        and (spotted := spot_date(outline.text(date) or "-"))
        and spotted.share > MAINLY_DATE
        for title, date in pairs
    )


def _runs_on(regions: list[Region], columns: Mapping[str, Parts]) -> bool:
    """Whether the items are headings or terms, each followed by a text of no fixed form."""
    if not regions[0].block.is_headline:
        return False
    dated = set(columns["date"])
    trails = [[block for block in region.trail if block.size and block not in dated] for region in regions[:-1]]
    if not any(columns["description"]):
        return any(trails) or any((region.block.node.tail or "").strip() for region in regions)
    return len({block.tag for trail in trails for block in trail}) > 1
