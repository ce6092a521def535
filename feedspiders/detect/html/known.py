"""Where on a page the items of a site's history are, and which of their parts give the stored values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from feedspiders.detect.candidate import KnownItem
from feedspiders.detect.html.dates import date_offers
from feedspiders.detect.html.fields import Offers, Parts, elect
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.detect.html.shapes import Shape
from feedspiders.detect.shares import HALF, MANY
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.markup import nodes
from feedspiders.markup.links import link_key
from feedspiders.markup.text import html_to_text

# Sizes of text: the most that a title has, and the most where only a part of it can be compared.
_MAX_TITLE, _HEADLINE = 600, 200
# A part of a title counts from this size on. Without a link to confirm it, it has to be longer.
_MIN_PART, _TELLING_PART = 8, 15
# A description is known by so many of its first characters.
_OPENING = 40
# To bound the time, only so many headlines, items with the same end of their link, and dates of an item are compared.
_MAX_COMPARED, _MAX_SAME_ENDING, _MAX_DATES = 2_000, 50, 8
# So many characters at the end of a link tell most links apart.
_ENDING = 12
# An element gives a stored description if it has this share of it. Cleaning may have changed a few characters.
_WHOLE_TEXT = 0.95
# A label such as "Posted by" adds about so many characters to a value.
_LABEL = 20
# Dates are read as if so many days after the stored one, so that one without a year falls in the right year.
_DAYS_LATER = 30


class TitleMatch(NamedTuple):
    """An element whose text is a known item's title."""

    block: Block
    # Items may share a title.
    items: list[KnownItem]
    # False if the text is only part of the title, or has more to it.
    exact: bool


def squashed(text: str) -> str:
    """What is left of a text when markup, spacing and case change."""
    return "".join(text.split()).casefold().rstrip(".…")


def title_matches(outline: Outline, known: Sequence[KnownItem]) -> list[TitleMatch]:
    """The elements that show a known item's title, in the page's order."""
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
                for item in by_ending.get(_ending(block.href), [])[:_MAX_SAME_ENDING]
                if _is_reworded(text, squashed(item.title)) and link_key(item.link) == link_key(outline.address(block))
            ]
        if items:
            found.append(TitleMatch(block, items, exact))
    return found or _in_longer_titles(outline, by_title)


def _in_longer_titles(outline: Outline, by_title: Mapping[str, list[KnownItem]]) -> list[TitleMatch]:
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
            found.append(TitleMatch(block, by_title[matches[0]], exact=False))
    return found


def _ending(link: str) -> str:
    """A part of a link that resolving it leaves alone. Resolving every link of a page would be slow."""
    return link.partition("#")[0].rstrip("/").rpartition("/")[2][-_ENDING:]


def _is_reworded(text: str, title: str) -> bool:
    """Whether one is the other cut short or added to, as by a template."""
    return len(title) >= _MIN_PART and (text in title or title in text)


def links_to(outline: Outline, region: Region, item: KnownItem) -> list[Block]:
    anchors = (block for block in (region.block.link, *region.parts, *region.trail_parts) if block and block.href)
    return [block for block in anchors if link_key(outline.address(block)) == link_key(item.link)]


def use_stored_links(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> bool:
    """Whether the stored links are on the page. `items` belong to the shape's regions."""
    found = [links_to(outline, region, item) for region, item in zip(shape.regions, items, strict=True)]
    links = elect(shape.regions, ([(block, 1.0 + bool(block.size)) for block in blocks] for blocks in found), HALF)
    detected = shape.parts["link"]
    if any(links):
        rows = zip(detected, links, found, strict=True)
        shape.parts["link"] = [own if own in blocks else link for own, link, blocks in rows]
    elif all(link_key(item.link).partition("#")[0] == link_key(outline.page.url) for item in items):
        shape.parts["link"] = [link if link and link.href[:1] == "#" else None for link in detected]
    return any(links)


def use_stored_fields(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> None:
    """Where no part gives a stored value, the detected one stays. A field that no item had is not added."""
    columns, regions = shape.parts, shape.regions
    if any(dates := _dates(outline, regions, columns["title"], items)):
        columns["date"] = dates
    descriptions = [squashed(html_to_text(item.description)) for item in items]
    if not any(descriptions):
        del columns["description"]
    elif any(column := _descriptions(outline, regions, descriptions)):
        columns["description"] = column
        sizes = [(len(squashed(outline.text(b))), len(text)) for b, text in zip(column, descriptions, strict=True) if b]
        shape.is_described = all(size >= _WHOLE_TEXT * stored for size, stored in sizes)
    values = [{"author": item.author, **item.fields} for item in items]
    if not any("price" in one for one in values):
        del columns["price"]
    for name in dict.fromkeys(name for one in values for name in one):
        texts = [squashed(one.get(name, "")) for one in values]
        column = elect(regions, (_showing(outline, *pair) for pair in zip(regions, texts, strict=True)), MANY)
        # A detected price stays right when a sale begins, and the one that is shown today may not.
        if any(column) and not any(columns.get(name, ())):
            columns[name] = column


def _showing(outline: Outline, region: Region, value: str) -> Offers:
    """The parts whose text is the value, perhaps with a label as in "By Ann Lee". Of equals, the innermost wins."""
    parts = (
        block for block in region.parts + region.trail_parts if value and 0 < block.size <= 3 * len(value) + _LABEL
    )
    texts = ((block, squashed(outline.text(block))) for block in parts)
    return [(block, len(value) / len(text) + block.own / block.size / 100) for block, text in texts if value in text]


def _dates(outline: Outline, regions: list[Region], titles: Parts, items: Sequence[KnownItem]) -> Parts:
    def closeness(block: Block, item: KnownItem) -> float:
        if item.date is None:
            return 0
        # The site's zone and its order of day and month are not known here.
        for order in ("DMY", "MDY"):
            reader = DateReader(item.date + timedelta(days=_DAYS_LATER), outline.page.language, seen_order=order)
            try:
                date = reader.read(nodes.date_texts_of(block.node))
            except AmbiguousDate:
                continue
            if date and abs(date - item.date) < timedelta(days=1):
                return 2 if date == item.date else 1
        return 0

    # Being the stored date outweighs all else that speaks for an element.
    offers = (
        [
            (block, 10 * close + worth)
            for block, worth in date_offers(outline, region, title)[:_MAX_DATES]
            if (close := closeness(block, item))
        ]
        for region, title, item in zip(regions, titles, items, strict=True)
    )
    return elect(regions, offers, MANY)


def _descriptions(outline: Outline, regions: list[Region], descriptions: list[str]) -> Parts:
    def offers(region: Region, stored: str) -> Offers:
        parts = (block for block in region.parts + region.trail_parts if stored and block.size)
        texts = ((block, squashed(outline.text(block))) for block in parts)
        return [
            (block, min(len(text), len(stored)) / max(len(text), len(stored)) + block.own / block.size / 100)
            for block, text in texts
            if text[:_OPENING] == stored[:_OPENING]
        ]

    return elect(regions, map(offers, regions, descriptions), MANY)
