"""The card around a link: the largest element that is about that link alone."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from feedspiders.detect.fields import is_in_prose
from feedspiders.detect.outline import Block, Outline

_MAX_CARD = 700
HEADLINE = 20


class Card(NamedTuple):
    block: Block
    link: Block
    # The same with any section heading, or further heading of its own, that stands beside it.
    widest: Block


def cards_around(outline: Outline, links: list[Block], is_wanted: Callable[[Block], bool]) -> Iterator[Card]:
    """`links` are in the page's order. Those that are not wanted still keep the cards of the others apart."""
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
    """`start` and `end` are the numbers of other cards' links."""
    return start < block.index and block.end <= end and block.tag not in ("main", "body")


def _without_section(outline: Outline, holders: list[Block]) -> Block:
    for block, parent in pairwise(holders):
        if block.tag == "article" or parent.size > max(_MAX_CARD, block.size):
            return block
        # A card with a headline needs no other, so one more heading is that of a section.
        headings = _headings_in(outline, block)
        is_titled = headings and block.size >= HEADLINE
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
