"""The lead stories and other cards that belong with a list's run, because their links are built the same way."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple

from feedspiders.detect.html.context import is_in_box, leads_to_more
from feedspiders.detect.html.css import GENERATED, LAYOUT, CssStep, named_steps, utility_step
from feedspiders.detect.html.fields import is_in_prose
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import SAMPLE, region_of, spread, tag_and_class
from feedspiders.detect.html.shapes import Shape, shape_of
from feedspiders.detect.html.titles import title_options
from feedspiders.detect.shares import NEARLY_ALL
from feedspiders.markup.link_shapes import LinkShape, host_of
from feedspiders.markup.links import link_key
from feedspiders.markup.nodes import is_side_link

# Sizes of text: the least that a headline has, the least that a summary has, and the most that a card has.
_HEADLINE, _SUMMARY, _MAX_CARD = 20, 80, 700
# A longer run is the whole list, and a page with more links than this is no front page.
_MAX_RUN, _MAX_LINKS = 300, 3_000
# Each further shape makes every selector longer.
_MAX_SHAPES = 6
# Only so many of a card's likeliest titles are tried.
_MAX_TITLES = 3
# A name that was not written for people counts for this much, since it is less likely to last.
_UNWRITTEN_WORTH = 0.5
# An element with this much more text than a card holds other cards too, about three headlines' worth.
_OTHER_CARDS = 3 * _HEADLINE


class Card(NamedTuple):
    block: Block
    link: Block
    # The block together with any section heading, or further heading of its own, that stands beside it.
    widest: Block


def cards_around(outline: Outline, links: list[Block], is_wanted: Callable[[Block], bool]) -> Iterator[Card]:
    """The card of each wanted link. `links` are in the page's order, and the unwanted ones keep the cards apart."""
    targets = [list(same) for _, same in groupby(links, outline.target)]
    for at, same in enumerate(targets):
        link = max(same, key=lambda link: (bool(link.heading) or _headings_in(outline, link) > 0, link.size))
        if is_wanted(link) and not is_in_prose(link):
            start = targets[at - 1][-1].index if at else 0
            end = targets[at + 1][0].index if at + 1 < len(targets) else len(outline.blocks)
            holders = [link, *takewhile(partial(_is_between, start, end), link.ancestors())]
            yield Card(_without_section(outline, holders), link, holders[-1])


def _headings_in(outline: Outline, block: Block) -> int:
    return sum(part.heading is part for part in outline.inside(block))


def _is_between(start: int, end: int, block: Block) -> bool:
    """Whether the block lies between the links of two other cards, which are given by their indexes."""
    return start < block.index and block.end <= end and block.tag not in ("main", "body")


def _without_section(outline: Outline, holders: list[Block]) -> Block:
    for block, parent in pairwise(holders):
        if block.tag == "article" or parent.size > max(_MAX_CARD, block.size):
            return block
        # The card has its headline already, so a further heading in its parent is that of a section.
        headings = _headings_in(outline, block)
        is_titled = headings and block.size >= _HEADLINE
        if is_titled and parent.tag not in ("article", "li") and _headings_in(outline, parent) > headings:
            return block
    return holders[-1]


def layers_of(block: Block) -> Iterator[Block]:
    """An element, and those inside it that hold all that it shows."""
    while True:
        yield block
        filled = [child for child in block.children if child.size or child.href or child.children or child.tag == "img"]
        if len(filled) != 1 or block.own or block.href or block.heading:
            return
        block = filled[0]


def with_other_cards(outline: Outline, run: Shape) -> list[Shape]:
    """The run, and then the cards that belong with it, grouped by their markup."""
    links = run.links(outline)
    if len(run.members) > _MAX_RUN or len(outline.links) > _MAX_LINKS or 2 * len(links) <= len(run.regions):
        return [run]
    link_shape = LinkShape.shared_by(links).loosened()
    judge = _Judge(outline, run, link_shape)
    cards = judge.nearby_cards()
    name = _shared_name(run, cards)
    groups: dict[tuple[bool, object], list[tuple[Block, Block]]] = defaultdict(list)
    for card in cards:
        kin = _named_part(card, name) if name else None
        twin = None if kin else judge.twin_in(card)
        title = judge.title_of(card, kin, twin) if kin or judge.stands_out(card) else None
        if title and judge.takes(card, title, kin, twin):
            block = kin or twin or _tightened(card, title)
            groups[bool(kin), _look(block, title, bool(kin))].append((block, title))
    shapes = [_renamed(outline, run, name) if name and any(is_kin for is_kin, _ in groups) else run]
    for (is_kin, _), pairs in sorted(groups.items(), key=lambda group: (not group[0][0], -len(group[1]))):
        sample = spread(pairs, SAMPLE // 2)
        regions = [region_of(outline, block) for block, _ in sample]
        shape = shape_of(outline, [block for block, _ in pairs], regions, [title for _, title in sample])
        if any(shape.parts["link"]) and len(shapes) <= _MAX_SHAPES:
            shapes.append(replace(shape, is_kin=is_kin))
    return shapes


def _look(block: Block, title: Block, is_kin: bool) -> object:
    return is_kin or tag_and_class(block), tag_and_class(title.heading or title), title.tag


def _naming_steps(block: Block) -> list[CssStep]:
    """The steps that say what kind of thing the element is. A bare tag or one class of layout does not."""
    steps = [step for step in named_steps(block) if step.test or step.tag == "article"]
    utilities = utility_step(block)
    return [step for step in steps if not LAYOUT <= step.cost < GENERATED] + ([utilities] if utilities else [])


def _shared_name(run: Shape, cards: list[Card]) -> CssStep | None:
    """Of the names that the run's items have, the one that the most other cards have too. A written one is better."""
    steps = [step for one in run.regions for layer in layers_of(one.block) for step in _naming_steps(layer)]
    uses = Counter(step.css for step in steps)
    usual = {step.css: step for step in steps if uses[step.css] >= NEARLY_ALL * len(run.regions)}
    counted = [(sum(bool(_named_part(card, step)) for card in cards), step) for step in usual.values()]
    count, step = max(
        counted,
        key=lambda pair: (pair[0] * (1 if pair[1].cost < LAYOUT else _UNWRITTEN_WORTH), -round(pair[1].cost)),
        default=(0, None),
    )
    return step if count else None


def _named_part(card: Card, name: CssStep) -> Block | None:
    """The outermost element of the card that has the name and holds its link or fills it."""
    around = [block for block in (card.link, *card.link.ancestors()) if card.widest.holds(block)]
    return next(filter(name.matches, (*reversed(around), *card.link.children)), None)


def _renamed(outline: Outline, run: Shape, name: CssStep) -> Shape:
    """The run, with each item taken at its layer that has the name."""

    def layer(block: Block) -> Block:
        return next(filter(name.matches, layers_of(block)), block)

    regions = [one if layer(one.block) is one.block else region_of(outline, layer(one.block)) for one in run.regions]
    return replace(run, members=[layer(block) for block in run.members], regions=regions)


def _tightened(card: Card, title: Block) -> Block:
    """The innermost layer that has a name. The outer ones are cells of the page's grid, which change more often."""
    layers = [layer for layer in layers_of(card.block) if layer.holds(title) and layer.holds(card.link)]
    return next((layer for layer in reversed(layers) if _naming_steps(layer)), card.block)


class _Judge:
    """What a card must have in common with the run."""

    def __init__(self, outline: Outline, run: Shape, link_shape: LinkShape) -> None:
        self._outline, self._members, self._link_shape = outline, run.members, link_shape
        self._starts = [block.index for block in run.members]
        self._has_trails = any(region.trail for region in run.regions)
        named = [title for title in run.parts["title"] if title]
        self._title_kinds = {(tag_and_class(title.heading or title), title.tag) for title in named}
        self._least_title = min(_HEADLINE, min(title.size for title in named) / 2)
        self._is_bare = not any(title.heading for title in named) and not any(run.parts["image"])
        first, last = run.members[0], run.members[-1]
        self._zone = outline.zone(first.parent)
        self._scope = next((block for block in first.ancestors() if block.tag == "main"), outline.root)
        # Whatever follows the links to further pages is no part of the list.
        following = outline.blocks[last.end : self._scope.end]
        self._end = next((block.index for block in following if leads_to_more(outline, block)), self._scope.end)
        self._boxes: list[Block] = []

    def nearby_cards(self) -> list[Card]:
        """The cards outside the run, in its part of the page, whose links have its shape and are not yet listed."""
        outline = self._outline
        near = (link for link in outline.links if self._scope.index < link.index < self._end and not link.is_anchor)
        inside, outside = [], []
        for link in near:
            if self._is_in_run(link):
                inside.append(link)
            elif outline.zone(link.parent) <= self._zone and self._fits(link):
                outside.append(link)
        if not outside:
            return []
        listed = {link_key(outline.page.url), *(outline.target(link) for link in inside if not is_side_link(link.node))}
        others = set(outside)
        links = sorted(inside + outside, key=lambda link: link.index)
        return list(cards_around(outline, links, lambda link: link in others and outline.target(link) not in listed))

    def _fits(self, link: Block) -> bool:
        return not is_side_link(link.node) and self._link_shape.fits(self._outline.address(link))

    def _is_in_run(self, link: Block) -> bool:
        before = bisect_right(self._starts, link.index)
        member = self._members[before - 1]
        if before and (member.parent if self._has_trails else member).holds(link):
            return True
        return before < len(self._starts) and link.holds(self._members[before])

    def stands_out(self, card: Card) -> bool:
        """Whether the card is more than a link in a menu or a sentence. Beside bare links, a link is enough."""
        is_headed = any(part.heading for part in self._outline.inside(card.block))
        return self._is_bare or is_headed or self._is_rich(card.block)

    def title_of(self, card: Card, kin: Block | None, twin: Block | None) -> Block | None:
        outline = self._outline
        region = region_of(outline, kin or twin or card.block)
        like_the_runs = (part for part in region.parts if part.size and self._is_like_a_title(part))

        def is_its_title(title: Block) -> bool:
            leads_elsewhere = title.link and outline.target(title.link) != outline.target(card.link)
            return not leads_elsewhere and title.size >= self._least_title

        if twin:
            return next(like_the_runs, None)
        if title := kin and next(like_the_runs, None):
            return title if is_its_title(title) else None
        options = (option.parts[0] for option in title_options(outline, [region]) if not option.line)
        return next(filter(is_its_title, filter(None, islice(options, _MAX_TITLES))), None)

    def _is_like_a_title(self, block: Block) -> bool:
        return (tag_and_class(block.heading or block), block.tag) in self._title_kinds

    def takes(self, card: Card, title: Block, kin: Block | None, twin: Block | None) -> bool:
        """Whether the card belongs with the run. Ask in the page's order, since a box is known by its first card."""
        block = kin or card.block
        if self._is_in_box(block):
            return False
        has_same_title = self._is_like_a_title(title)
        is_ahead = block.index < self._members[-1].index
        if not self._link_shape.is_telling:
            return has_same_title and bool(kin or (twin and is_ahead))
        if kin:
            return True
        if is_ahead:
            return bool(title.heading) or has_same_title or self._is_rich(block)
        has_sure_link = self._link_shape.has("year", "number", "folder")
        return bool(title.heading) and has_sure_link and (has_same_title or self._is_pictured(block))

    def twin_in(self, card: Card) -> Block | None:
        """For bare links of no telling shape: the card's part that is built as they are, unless it is in a menu."""
        if not self._is_bare or self._link_shape.is_telling:
            return None
        host, own_host = (host_of(url) for url in (self._outline.address(card.link), self._outline.page.url))
        if card.link.size < _HEADLINE and (host == own_host or self._link_shape.has("host")):
            return None
        around = takewhile(card.block.holds, (card.link, *card.link.ancestors()))
        return next((block for block in around if block.tag == self._members[0].tag), None)

    def _is_pictured(self, card: Block) -> bool:
        return any(part.tag == "img" for part in self._outline.inside(card))

    def _is_rich(self, card: Block) -> bool:
        """Whether it has a picture, or a summary among several other texts."""
        texts = [part.own for part in self._outline.inside(card) if part.own]
        return self._is_pictured(card) or (len(texts) > 2 and max(texts) > _SUMMARY)

    def _is_in_box(self, card: Block) -> bool:
        if any(box.holds(card) for box in self._boxes):
            return True
        if not is_in_box(self._outline, card):
            return False
        # The heading stands above the first card only, so the others are known by their container.
        box = next((block for block in card.ancestors() if block.size > card.size + _OTHER_CARDS), card)
        self._boxes.append(card if box.holds(self._members[0]) else box)
        return True
