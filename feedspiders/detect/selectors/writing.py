"""A list or a thread on a page, written as the selectors of a site's definition."""

import math
from collections.abc import Callable
from functools import cache
from itertools import islice

from feedspiders.detect.candidate import SHOWN_TITLES, Candidate
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.posts import Posts, numbered_part
from feedspiders.detect.html.regions import Region
from feedspiders.detect.html.shapes import Shape
from feedspiders.detect.selectors.field_paths import fit
from feedspiders.detect.selectors.fields import OWN_PLACE, FieldPaths, agreement, fit_fields, spell_fields
from feedspiders.detect.selectors.items import item_selector
from feedspiders.extract.html_list import match_field, opening_of, read_values, select_items
from feedspiders.extract.page import Page
from feedspiders.markup import nodes
from feedspiders.markup.safe_html import outer_html
from feedspiders.markup.text import Node, clean_text
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import OPENING, compile_selector, evaluate
from feedspiders.threads import cached_property

# No further shape is added to an item selector past this length, so that a user can still read it.
_MAX_SELECTOR = 600
# The first titles are looked for in more items than are shown, since some matches have none.
_SEARCHED_ITEMS = 4 * SHOWN_TITLES
# To bound the time, a field is looked for in only so many elements of an item, and of a post.
_MAX_ITEM_PARTS, _MAX_POST_PARTS = 200, 2_000
# The harm of matching what is no item, where 1 is a wrong item in the feed. These only break ties: a match that is
# not read, one that repeats an item, and one that a filter in the selector keeps out.
_UNREAD, _REPEATED, _FILTERED = 0.01, 0.02, 0.05
# A selector may match this many times the number of posts.
_MOST_MATCHES = 1.3
_HAS_DIGIT = 'translate(., "0123456789", "") != .'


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
    matches = match_field(page, items[:_SEARCHED_ITEMS], query)
    texts = (clean_text("".join(read_values("title", found, query.take))) for found in matches if found)
    return tuple(islice(filter(None, texts), SHOWN_TITLES))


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
        parts = self._outline.blocks[item.index : min(item.end, item.index + _MAX_ITEM_PARTS)]
        paths = (path for path in self._paths[field] if path.start in ("", ">"))
        return [block for path in paths for block in path.find_in(item, parts)]

    def _is_read(self, block: Block) -> bool:
        """A match without a title is still read if it has a link or a description, and it cuts siblings off."""
        return self._reads_siblings or bool(self._find("link", block) or self._find("description", block))

    def _harm_of(self, block: Block) -> float:
        if block in self._wanted:
            return 0
        if not self.title_in(block):
            return _UNREAD if not self._is_read(block) else _FILTERED if self._filter else 1
        return _REPEATED if len(self._shapes) > 1 and self._is_repeat(block) else 1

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


def write_posts(outline: Outline, posts: Posts) -> Candidate | None:
    """None if no selector gives their texts, or the best one matches much else."""
    # A selector must not match inside a post's text either, as in a quotation's byline.
    regions = [Region(one.block, outline.inside(one.block)[:_MAX_POST_PARTS], [], []) for one in posts.regions]
    paths = {field: fit(regions, parts, _agreement(outline, field)) for field, parts in posts.parts.items()}
    if (text := paths["description"]) is None:
        return None
    text_in = cache(lambda block: next(iter(text.find_in(block, outline.inside(block))), None))
    # A match without a text is not read, and so does no harm.
    path, matched = item_selector(outline, posts.members, lambda block: 1 if text_in(block) else _UNREAD)
    texts = list(filter(None, map(text_in, matched)))
    if not 1 < len(texts) <= _MOST_MATCHES * len(posts.members):
        return None
    selectors = {"title": OPENING} | {field: found.css for field, found in paths.items() if found}
    selectors.setdefault("link", _own_place(posts.regions))
    keyed = {SELECTOR_KEYS[field]: selector for field, selector in selectors.items()}
    count = len(select_items(outline.page, path.css)) if outline.is_partial else len(texts)
    sample = tuple(opening_of(outer_html(block.node)) for block in texts[:SHOWN_TITLES])
    return Candidate({"item_selector": path.css, **keyed}, count, sample, is_thread=True)


def _agreement(outline: Outline, field: str) -> Callable[[list[Block], Block], bool]:
    return agreement(outline, "title" if field == "author" else field)


def _own_place(regions: list[Region]) -> str:
    """For posts with no link to themselves: their id. Without a selector, the crawl would take their author's link."""
    if all(numbered_part(region) in (region.block, None) for region in regions):
        return OWN_PLACE
    return f'xpath:concat("#", (.//@id | .//a/@name)[{_HAS_DIGIT}][1])'
