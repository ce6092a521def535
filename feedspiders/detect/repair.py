"""The list that holds a site's stored items, on a page that has changed."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from feedspiders.detect import fields
from feedspiders.detect.candidate import SAMPLE, Candidate, detect_columns, unwrapped, write
from feedspiders.detect.fields import Column
from feedspiders.detect.groups import like_blocks
from feedspiders.detect.item_dates import date_offers
from feedspiders.detect.names import Zone
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import Region, regions_of, spread
from feedspiders.detect.sightings import KnownItem, Sighting, key_of, sightings, squashed
from feedspiders.extract import nodes
from feedspiders.extract.dates import DateReader
from feedspiders.extract.links import link_key
from feedspiders.extract.numeric_dates import AmbiguousDate
from feedspiders.extract.page import Page
from feedspiders.extract.text import html_to_text

_MAX_TRIED = 4
# A box of recent posts is seldom longer.
_TEASER = 5
_TELLING_TITLE = 12
_OPENING = 40


@dataclass(slots=True)
class _Run:
    members: list[Block]
    # For the members that hold a known title, where they do.
    seen: dict[Block, list[Sighting]]

    @property
    def titles(self) -> int:
        """How many members are a known item that no other member is."""
        items = {found[0].items[0].title: found[0].items for found in self.seen.values()}
        return min(len(self.seen), sum(map(len, items.values())))


def find_again(page: Page, known: Sequence[KnownItem]) -> Candidate | None:
    """The list that holds the known items, which are newest first. None unless it is surely the same list."""
    if not known:
        return None
    outline = Outline(page.root)
    seen = sightings(outline, known, page.base_url)
    if not seen:
        return None
    runs = [run for run in _runs(outline, seen) if outline.zone(run.members[0].parent) != Zone.NAVIGATION]
    runs.sort(key=lambda run: _fitness(outline, run), reverse=True)
    for run in runs[:_MAX_TRIED]:
        if candidate := _adopt(page, outline, run, known):
            return candidate
    return None


def _fitness(outline: Outline, run: _Run) -> tuple[float, int]:
    """The run with the most known titles and the least else; of equals, the one that says the most about them."""
    purity = run.titles / len(run.members)
    return run.titles * purity**0.25 / (1 + _is_aside(outline, run)), sum(block.size for block in run.seen)


def _is_aside(outline: Outline, run: _Run) -> bool:
    return outline.zone(run.members[0].parent) == Zone.ASIDE


def _runs(outline: Outline, seen: list[Sighting]) -> list[_Run]:
    """The runs that hold known titles. Parts of one list are joined, even if their containers differ."""
    indexes = [sighting.block.index for sighting in seen]

    def run_of(members: list[Block]) -> _Run:
        spans = ((b, bisect_left(indexes, b.index), bisect_left(indexes, b.end)) for b in members)
        return _Run(members, {block: seen[start : min(end, start + 6)] for block, start, end in spans if end > start})

    joined: list[_Run] = []
    for run in sorted((run for run in map(run_of, like_blocks(outline)) if run.seen), key=lambda run: -run.titles)[:50]:
        whole = next((other for other in joined if _continues(outline, other, run)), None)
        if whole:
            whole.members = sorted(whole.members + run.members, key=lambda block: block.index)
            whole.seen.update(run.seen)
        else:
            joined.append(run)
    return [run_of(unwrapped(run.members)) for run in joined]


def _continues(outline: Outline, run: _Run, other: _Run) -> bool:
    def build(run: _Run) -> object:
        member, found = next(iter(run.seen.items()))
        return outline.zone(member.parent), member.tag, [block.tag for block in found[0].block.ancestors()]

    def titles(run: _Run) -> set[str]:
        return {found[0].items[0].title for found in run.seen.values()}

    return build(run) == build(other) and 2 * len(titles(run) & titles(other)) < len(titles(other))


def _adopt(page: Page, outline: Outline, run: _Run, known: Sequence[KnownItem]) -> Candidate | None:
    members = [block for block in run.members if block.longest or block in run.seen]
    if not any(block.longest for block in run.seen):
        members = run.members
    regions = regions_of(outline, spread([block for block in members if block in run.seen], SAMPLE), members)
    offers = ([(s.block, _title_worth(s)) for s in run.seen[region.block]] for region in regions)
    titles = fields.elect(regions, offers)
    titles = [title or run.seen[region.block][0].block for region, title in zip(regions, titles, strict=True)]
    matched = [
        _identify(page, region, next(s.items for s in run.seen[region.block] if s.block is title))
        for region, title in zip(regions, titles, strict=True)
    ]
    items = [item for item, _ in matched]
    columns = detect_columns(outline, regions, titles)
    links = fields.elect(regions, ([(block, 1.0 + bool(block.size)) for block in found] for _, found in matched), 0.5)
    if any(links):
        detected = zip(columns["link"], links, matched, strict=True)
        columns["link"] = [own if own in found else link for own, link, (_, found) in detected]
    elif all(link_key(item.link).partition("#")[0] == link_key(page.url) for item in items):
        columns["link"] = [link if link and link.href[0] == "#" else None for link in columns["link"]]
    if any(dates := _dates(page, outline, regions, titles, items)):
        columns["date"] = dates
    if not any(item.description for item in items):
        del columns["description"]
    elif any(descriptions := _descriptions(outline, regions, items)):
        columns["description"] = descriptions
    had = [field for field in ("date", "description") if any(getattr(item, field) for item in items)]
    stripped = bool(had) and not any(any(columns[field]) for field in had)
    if not _vouches(outline, run, len(members), known, same_links=any(links), stripped=stripped):
        return None
    return write(outline, members, regions, columns)


def _title_worth(seen: Sighting) -> float:
    return 1 + 3 * seen.exact + bool(seen.block.size) + bool(seen.block.heading) + 0.5 * bool(seen.block.href)


def _vouches(
    outline: Outline, run: _Run, count: int, known: Sequence[KnownItem], same_links: bool, stripped: bool
) -> bool:
    """`stripped` tells that the items have lost the dates and descriptions that they had."""
    found, possible = run.titles, min(count, len(known))
    telling = sum(seen[0].block.size >= _TELLING_TITLE for seen in run.seen.values())
    if not same_links and telling < min(2, len(known)) and found < max(3, 0.8 * possible):
        return False
    if found < min(2, len(known)) or (found < 0.2 * possible and found < 5):
        return False
    if _is_aside(outline, run):
        return found > _TEASER and found >= 0.8 * len(known) and not stripped
    share = sum(block.size for block in run.members) / max(outline.root.size, 1)
    if count <= _TEASER and count < len(known):
        return not stripped and (share >= 0.5 or 2 * count > len(known) or any(b.size > 100 for b in run.members))
    return not stripped or share >= 0.5 or count > 2 * _TEASER or found >= len(known) > _TEASER


def _identify(page: Page, region: Region, items: list[KnownItem]) -> tuple[KnownItem, list[Block]]:
    """Which of the items with its title a region is, and its links to that item."""
    anchors = [block for block in (region.block.link, *region.parts, *region.trail_parts) if block and block.href]
    keys = {block: key_of(block, page.base_url) for block in anchors}
    present = set(keys.values())
    item = next((item for item in items if link_key(item.link) in present), items[0])
    return item, [block for block, key in keys.items() if key == link_key(item.link)]


def _dates(page: Page, outline: Outline, regions: list[Region], titles: Column, items: list[KnownItem]) -> Column:
    def closeness(block: Block, item: KnownItem) -> float:
        if item.date is None:
            return 0
        # The site's zone and its order of day and month are not known here.
        for order in ("DMY", "MDY"):
            reader = DateReader(item.date + timedelta(days=30), page.language, seen_order=order)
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
    return fields.elect(regions, offers, quorum=0.4)


def _descriptions(outline: Outline, regions: list[Region], items: list[KnownItem]) -> Column:
    def offers(region: Region, item: KnownItem) -> list[tuple[Block, float]]:
        stored = squashed(html_to_text(item.description))
        parts = (block for block in region.parts + region.trail_parts if stored and block.size)
        texts = ((block, squashed(outline.text(block))) for block in parts)
        return [
            (block, min(len(text), len(stored)) / max(len(text), len(stored)) + block.own / block.size / 100)
            for block, text in texts
            if text[:_OPENING] == stored[:_OPENING]
        ]

    return fields.elect(regions, map(offers, regions, items), quorum=0.4)
