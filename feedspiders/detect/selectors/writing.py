"""A list on a page, written as the selectors of a site's definition."""

import math
from functools import cache
from itertools import islice

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.shapes import Shape
from feedspiders.detect.selectors.fields import FieldPaths, fit_fields, spell_fields
from feedspiders.detect.selectors.items import item_selector
from feedspiders.extract.html_list import match_field, read_values
from feedspiders.extract.page import Page
from feedspiders.markup import nodes
from feedspiders.markup.text import Node, clean_text
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import compile_selector, evaluate
from feedspiders.threads import cached_property

_SHOWN_TITLES = 3
_MAX_SELECTOR = 600


def write(outline: Outline, shapes: list[Shape]) -> Candidate | None:
    """Selectors for the first shape, and for those of the others that can share them. None if no title has one."""
    paths, readable = fit_fields(outline, shapes)
    if not paths["title"]:
        return None
    selectors = spell_fields(outline, shapes[0], paths)
    reads_siblings = any(css[0] in "+~" for css in selectors.values())
    matcher = _ItemMatcher(outline, paths, readable, reads_siblings)
    matcher.add_kin()
    taken = [shape for shape in readable if matcher.add(shape)]
    if not taken or taken[0] is not shapes[0]:
        return None
    if len(taken) < len(readable):
        # The selectors are plainer without what only the other shapes needed.
        return write(outline, taken)
    items = sorted((block for block in matcher.matched if matcher.title_in(block)), key=lambda block: block.index)
    keyed = {SELECTOR_KEYS.get(field, f"fields.{field}"): css for field, css in selectors.items()}
    css = ", ".join(matcher.selectors)
    count = len(evaluate(compile_selector(css).on_page, outline.page.root)) if outline.is_partial else len(items)
    sample = first_titles(outline.page, [block.node for block in items], selectors["title"])
    return Candidate({"item_selector": css, **keyed}, count, sample)


def first_titles(page: Page, items: list[Node], selector: str) -> tuple[str, ...]:
    query = compile_selector(selector)
    matches = match_field(page, items[: 4 * _SHOWN_TITLES], query)
    texts = (clean_text("".join(read_values("title", found, query.take))) for found in matches if found)
    return tuple(islice(filter(None, texts), _SHOWN_TITLES))


class _ItemMatcher:
    """Builds the item selector: one part for each shape that the earlier parts do not match."""

    def __init__(self, outline: Outline, paths: FieldPaths, shapes: list[Shape], reads_siblings: bool) -> None:
        self.selectors: list[str] = []
        self.matched: set[Block] = set()
        self._outline, self._paths, self._reads_siblings = outline, paths, reads_siblings
        self._wanted = {block for shape in shapes for block in shape.members}
        self._shapes = shapes
        # Many selectors are tried, and they match the same elements.
        self.title_in = cache(self._title_in)
        self._harm = cache(self._harm_of)
        title, *others = paths["title"]
        is_nestable = bool(title.steps) and (len(title.steps) == 1 or not title.direct)
        self._filter = f":has({title.css})" if is_nestable and not others else ""

    def add_kin(self) -> None:
        """One selector for all shapes that share a name, if it gains twice as many items as strays."""
        kin = [block for shape in self._shapes if shape.is_kin for block in shape.members]
        if kin:
            members = sorted(self._shapes[0].members + kin, key=lambda block: block.index)
            self._try([block for block in members if self.title_in(block)], most_strays=len(kin) // 2)

    def add(self, shape: Shape) -> bool:
        """False if the shape has no selector that leaves the rest of the page alone."""
        # Items that the title's selector passes over are not read.
        members = [block for block in shape.members if self.title_in(block)]
        if members and 2 * len(self.matched.intersection(members)) > len(members):
            return True
        return self._try(members, most_strays=math.inf if shape is self._shapes[0] else 0)

    def _try(self, members: list[Block], most_strays: float) -> bool:
        if not members:
            return False
        path, found = item_selector(self._outline, members, self._harm)
        strays = [block for block in found if block not in self._wanted and block not in self.matched]
        needs_filter = any(not self.title_in(block) and self._is_read(block) for block in strays)
        css = path.css + self._filter * needs_filter
        is_too_long = self.selectors and len(css) + sum(map(len, self.selectors)) > _MAX_SELECTOR
        # What stands at a position today may be an advert tomorrow, and only the main shape is worth that risk.
        is_brittle = ":nth" in css and most_strays != math.inf
        if is_too_long or is_brittle or sum(self._harm(block) >= 1 for block in strays) > most_strays:
            return False
        self.selectors.append(css)
        self.matched.update(found)
        return True

    def _title_in(self, item: Block) -> bool:
        return any(block.size or nodes.title_of(block.node) for block in self._find("title", item))

    def _find(self, field: str, item: Block) -> list[Block]:
        parts = self._outline.blocks[item.index : min(item.end, item.index + 200)]
        paths = (path for path in self._paths[field] if path.start in ("", ">"))
        return [block for path in paths for block in path.find_in(item, parts)]

    def _is_read(self, block: Block) -> bool:
        """A match without a title is still read if it has a link or a description, and it cuts siblings off."""
        return self._reads_siblings or bool(self._find("link", block) or self._find("description", block))

    def _harm_of(self, block: Block) -> float:
        if block in self._wanted:
            return 0
        if not self.title_in(block):
            return 0.01 if not self._is_read(block) else 0.05 if self._filter else 1
        return 0.02 if len(self._shapes) > 1 and self._is_repeat(block) else 1

    def _is_repeat(self, block: Block) -> bool:
        """Whether it shows one of the items once more, as a front page does with its lead stories."""
        if any(holder in self._wanted for holder in block.ancestors()):
            return False
        return self._target_of(block) in self._targets and self._wanted.isdisjoint(self._outline.inside(block))

    @cached_property
    def _targets(self) -> set[str]:
        return set(map(self._target_of, self._wanted)) - {""}

    def _target_of(self, item: Block) -> str:
        links = (block.link for block in self._find("link", item) if block.link)
        return next(map(self._outline.target, links), "")
