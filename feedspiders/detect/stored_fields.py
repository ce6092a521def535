"""Which parts of the items give the values that were stored for them."""

from collections.abc import Sequence
from datetime import timedelta

from feedspiders.detect.fields import Column, Offers, elect
from feedspiders.detect.item_dates import date_offers
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import Region
from feedspiders.detect.shapes import Shape
from feedspiders.detect.sightings import KnownItem, squashed
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.markup import nodes
from feedspiders.markup.links import link_key
from feedspiders.markup.text import html_to_text

_OPENING = 40
_QUORUM = 0.4


def links_to(outline: Outline, region: Region, item: KnownItem) -> list[Block]:
    anchors = (block for block in (region.block.link, *region.parts, *region.trail_parts) if block and block.href)
    return [block for block in anchors if link_key(outline.address(block)) == link_key(item.link)]


def use_stored_links(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> bool:
    """Whether the stored links are on the page. `items` belong to the shape's regions."""
    found = [links_to(outline, region, item) for region, item in zip(shape.regions, items, strict=True)]
    links = elect(shape.regions, ([(block, 1.0 + bool(block.size)) for block in blocks] for blocks in found), 0.5)
    detected = shape.columns["link"]
    if any(links):
        rows = zip(detected, links, found, strict=True)
        shape.columns["link"] = [own if own in blocks else link for own, link, blocks in rows]
    elif all(link_key(item.link).partition("#")[0] == link_key(outline.page.url) for item in items):
        shape.columns["link"] = [link if link and link.href[:1] == "#" else None for link in detected]
    return any(links)


def use_stored_fields(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> None:
    """Where no part gives a stored value, the detected one stays. A field that no item had is not added."""
    columns, regions = shape.columns, shape.regions
    if any(dates := _dates(outline, regions, columns["title"], items)):
        columns["date"] = dates
    descriptions = [squashed(html_to_text(item.description)) for item in items]
    if not any(descriptions):
        del columns["description"]
    elif any(column := _descriptions(outline, regions, descriptions)):
        columns["description"] = column
        sizes = [(len(squashed(outline.text(b))), len(text)) for b, text in zip(column, descriptions, strict=True) if b]
        shape.is_described = all(size >= 0.95 * stored for size, stored in sizes)
    values = [{"author": item.author, **item.fields} for item in items]
    if not any("price" in one for one in values):
        del columns["price"]
    for name in dict.fromkeys(name for one in values for name in one):
        texts = [squashed(one.get(name, "")) for one in values]
        column = elect(regions, (_showing(outline, *pair) for pair in zip(regions, texts, strict=True)), _QUORUM)
        # A detected price stays right when a sale begins, and the one that is shown today may not.
        if any(column) and not any(columns.get(name, ())):
            columns[name] = column


def _showing(outline: Outline, region: Region, value: str) -> Offers:
    """The parts whose text is the value, or is the value with a label, as in "By Ann Lee"."""
    parts = (block for block in region.parts + region.trail_parts if value and 0 < block.size <= 3 * len(value) + 20)
    texts = ((block, squashed(outline.text(block))) for block in parts)
    return [(block, len(value) / len(text) + block.own / block.size / 100) for block, text in texts if value in text]


def _dates(outline: Outline, regions: list[Region], titles: Column, items: Sequence[KnownItem]) -> Column:
    def closeness(block: Block, item: KnownItem) -> float:
        if item.date is None:
            return 0
        # The site's zone and its order of day and month are not known here.
        for order in ("DMY", "MDY"):
            reader = DateReader(item.date + timedelta(days=30), outline.page.language, seen_order=order)
            try:
                date = reader.read(nodes.date_texts_of(block.node))
            except AmbiguousDate:
                continue
            if date and abs(date - item.date) < timedelta(days=1):
                return 2 if date == item.date else 1
        return 0

    offers = (
        [
            (block, 10 * close + worth)
            for block, worth in date_offers(outline, region, title)[:8]
            if (close := closeness(block, item))
        ]
        for region, title, item in zip(regions, titles, items, strict=True)
    )
    return elect(regions, offers, _QUORUM)


def _descriptions(outline: Outline, regions: list[Region], descriptions: list[str]) -> Column:
    def offers(region: Region, stored: str) -> Offers:
        parts = (block for block in region.parts + region.trail_parts if stored and block.size)
        texts = ((block, squashed(outline.text(block))) for block in parts)
        return [
            (block, min(len(text), len(stored)) / max(len(text), len(stored)) + block.own / block.size / 100)
            for block, text in texts
            if text[:_OPENING] == stored[:_OPENING]
        ]

    return elect(regions, map(offers, regions, descriptions), _QUORUM)
