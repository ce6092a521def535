"""Where on a page the items of a site's history are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from feedspiders.detect.outline import Block, Outline
from feedspiders.markup import nodes
from feedspiders.markup.links import link_key

_MAX_TITLE = 600
_MIN_PART = 8
# Without a link to confirm it, a part of a title has to be longer.
_TELLING_PART = 15
_HEADLINE = 200
_MAX_COMPARED = 2_000


@dataclass(frozen=True)
class KnownItem:
    title: str
    # Absolute and cleaned. For an item without a link, its page.
    link: str
    # HTML.
    description: str = ""
    # Only if it was read from the page.
    date: datetime | None = None
    author: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


class Sighting(NamedTuple):
    """An element whose text is a known item's title."""

    block: Block
    # Items may share a title.
    items: list[KnownItem]
    # False if the text is only part of the title, or has more to it.
    exact: bool


def squashed(text: str) -> str:
    """What is left of a text when markup, spacing and case change."""
    return "".join(text.split()).casefold().rstrip(".…")


def sightings(outline: Outline, known: Sequence[KnownItem]) -> list[Sighting]:
    """In the page's order."""
    by_title: dict[str, list[KnownItem]] = defaultdict(list)
    by_ending: dict[str, list[KnownItem]] = defaultdict(list)
    for item in known:
        if title := squashed(item.title):
            by_title[title].append(item)
            by_ending[_ending(item.link)].append(item)
    found = []
    for block in outline.blocks:
        if block.size > _MAX_TITLE or not (block.size or block.href):
            continue
        # Of elements that hold nothing but each other, the link or else the innermost stands for all.
        if not block.own and not block.href and any(child.size == block.size for child in block.children):
            continue
        text = squashed(outline.text(block) or nodes.title_of(block.node))
        items = by_title.get(text)
        if not items and block.own and block.children:
            items = by_title.get(squashed(outline.own_text(block)))
        exact = bool(items)
        if not items and block.href and len(text) >= _MIN_PART:
            items = [
                item
                for item in by_ending.get(_ending(block.href), [])[:50]
                if _is_reworded(text, squashed(item.title)) and link_key(item.link) == link_key(outline.address(block))
            ]
        if items:
            found.append(Sighting(block, items, exact))
    return found or _in_longer_titles(outline, by_title)


def _in_longer_titles(outline: Outline, by_title: Mapping[str, list[KnownItem]]) -> list[Sighting]:
    """Where `patterns` or `templates` changed both titles and links, part of a title is all there is to go by."""
    titles = [title for title in by_title if len(title) >= _TELLING_PART]
    headlines = (
        block for block in outline.blocks if (block.href or block.heading is block) and block.size <= _HEADLINE
    )
    found = []
    for block in islice((block for block in headlines if block.size >= _TELLING_PART), _MAX_COMPARED):
        text = squashed(outline.text(block))
        matches = [title for title in titles if _is_reworded(text, title)]
        if len(matches) == 1 and 2 * min(len(text), len(matches[0])) >= max(len(text), len(matches[0])):
            found.append(Sighting(block, by_title[matches[0]], exact=False))
    return found


def _ending(link: str) -> str:
    """A part of a link that resolving it leaves alone. Resolving every link of a page would be slow."""
    return link.partition("#")[0].rstrip("/").rpartition("/")[2][-12:]


def _is_reworded(text: str, title: str) -> bool:
    """Whether one is the other cut short or added to, as by a template."""
    return len(title) >= _MIN_PART and (text in title or title in text)
