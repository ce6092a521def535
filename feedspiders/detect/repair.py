"""The list that holds a site's stored items, on a page that has changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from feedspiders.detect.candidate import BOX_SIZE, Candidate, KnownItem, are_too_few
from feedspiders.detect.fixed_forms import directory_listing
from feedspiders.detect.html import fields
from feedspiders.detect.html.cards import with_other_cards
from feedspiders.detect.html.context import PageContext, is_in_box
from feedspiders.detect.html.dates import date_offers
from feedspiders.detect.html.fields import Offers, Parts, elect
from feedspiders.detect.html.measures import Runs
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import SAMPLE, Region, regions_of, spread
from feedspiders.detect.html.runs import like_blocks
from feedspiders.detect.html.shapes import Shape, say_more, shape_of, unwrapped
from feedspiders.detect.lists import main_list_in, thread_in
from feedspiders.detect.selectors.writing import write
from feedspiders.detect.shares import HALF, MANY, NEARLY_ALL
from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.markup import nodes
from feedspiders.markup.links import link_key
from feedspiders.markup.text import html_to_text
from feedspiders.site.selectors import OPENING

# Each costs time, so only so many runs are joined, and only the fittest few are given selectors.
_MAX_JOINED, _MAX_TRIED = 50, 4
# Only so many known titles in one item are looked at.
_MAX_MATCHES = 6
# Up to so many cards above a list are its lead stories.
_LEAD_STORIES = 2
# A title of this size does not match by chance.
_TELLING_TITLE = 12
# This many matches are no chance either, even if the titles are short.
_TELLING_COUNT = 3
# An item with more text than this is more than the headline that a box of recent posts shows.
_BARE_HEADLINE = 100


class _TitleMatch(NamedTuple):
    """An element whose text is a known item's title."""

    block: Block
    # Items may share a title.
    items: list[KnownItem]
    # False if the text is only part of the title, or has more to it.
    exact: bool


@dataclass(slots=True)
class _KnownRun:
    members: list[Block]
    # Where the known titles stand, by the member that holds them.
    seen: dict[Block, list[_TitleMatch]]

    @property
    def titles(self) -> int:
        """How many different known items the members hold."""
        items = {found[0].items[0].title: found[0].items for found in self.seen.values()}
        return min(len(self.seen), sum(map(len, items.values())))


def find_again(page: Page, known: Sequence[KnownItem]) -> Candidate | None:
    """The list that holds the known items, which are newest first. None unless it is surely the same list."""
    if not known:
        return None
    outline = Outline(page)
    if thread := _same_thread(outline, known):
        return thread
    seen = _title_matches(outline, known)
    if not seen or wall_on(page):
        return None
    if listing := directory_listing(page):
        return listing
    runs = [run for run in _runs(outline, seen) if outline.zone(run.members[0].parent) != Zone.NAVIGATION]
    runs.sort(key=lambda run: _fitness(outline, run), reverse=True)
    for run in runs[:_MAX_TRIED]:
        if candidate := _adopt(outline, run, known, seen):
            return _completed(outline, candidate, seen)
    return None


def _same_thread(outline: Outline, known: Sequence[KnownItem]) -> Candidate | None:
    """The thread that has the known posts. Their titles are the starts of their texts, so no element shows one."""
    openings = {_squashed(item.title) for item in known}
    if not any(_squashed(item.title) in _squashed(html_to_text(item.description)) for item in known[:BOX_SIZE]):
        return None
    context = PageContext(outline)
    if (thread := thread_in(context, Runs(context).contenders)) is None:
        return None
    selectors = {"title": OPENING, "description": thread.selectors["desc_selector"]}
    rows = read_list(outline.page, thread.selectors["item_selector"], selectors).rows
    return thread if any(_squashed(row.values.get("title", [""])[0]) in openings for row in rows) else None


def _completed(outline: Outline, found: Candidate, seen: list[_TitleMatch]) -> Candidate:
    """What was found, or the page's main list if that holds more of the known items, as on a front page."""
    shown = {_squashed(one.items[0].title) for one in seen if outline.zone(one.block) == Zone.CONTENT}
    if found.count >= NEARLY_ALL * len(shown):
        return found
    main = main_list_in(outline)

    def known_in(candidate: Candidate) -> int:
        item, title = (candidate.selectors[key] for key in ("item_selector", "title_selector"))
        rows = read_list(outline.page, item, {"title": title}).rows
        return len(shown.intersection(_squashed(row.values["title"][0]) for row in rows))

    return max(found, main, key=known_in) if main and not main.is_minor else found


def _fitness(outline: Outline, run: _KnownRun) -> tuple[float, int]:
    """The run with the most known titles and the least else; of equals, the one that says the most about them."""
    purity = run.titles / len(run.members)
    return run.titles * purity**0.25 / (1 + _is_aside(outline, run)), sum(block.size for block in run.seen)


def _is_aside(outline: Outline, run: _KnownRun) -> bool:
    return outline.zone(run.members[0].parent) == Zone.ASIDE or is_in_box(outline, run.members[0])


def _runs(outline: Outline, seen: list[_TitleMatch]) -> list[_KnownRun]:
    """The runs that hold known titles. Parts of one list are joined, even if their containers differ."""
    indexes = [match.block.index for match in seen]

    def run_of(members: list[Block]) -> _KnownRun:
        spans = ((b, bisect_left(indexes, b.index), bisect_left(indexes, b.end)) for b in members)
        return _KnownRun(
            members, {block: seen[start : min(end, start + _MAX_MATCHES)] for block, start, end in spans if end > start}
        )

    joined: list[_KnownRun] = []
    for run in sorted((run for run in map(run_of, like_blocks(outline)) if run.seen), key=lambda run: -run.titles)[
        :_MAX_JOINED
    ]:
        whole = next((other for other in joined if _continues(outline, other, run)), None)
        if whole:
            whole.members = sorted(whole.members + run.members, key=lambda block: block.index)
            whole.seen.update(run.seen)
        else:
            joined.append(run)
    return [run_of(unwrapped(run.members)) for run in joined]


def _continues(outline: Outline, run: _KnownRun, other: _KnownRun) -> bool:
    def build(run: _KnownRun) -> object:
        member, found = next(iter(run.seen.items()))
        return outline.zone(member.parent), member.tag, [block.tag for block in found[0].block.ancestors()]

    def titles(run: _KnownRun) -> set[str]:
        return {found[0].items[0].title for found in run.seen.values()}

    return build(run) == build(other) and 2 * len(titles(run) & titles(other)) < len(titles(other))


def _adopt(outline: Outline, run: _KnownRun, known: Sequence[KnownItem], seen: list[_TitleMatch]) -> Candidate | None:
    members = [block for block in run.members if block.longest or block in run.seen]
    if not any(block.longest for block in run.seen):
        members = run.members
    regions = regions_of(outline, spread([block for block in members if block in run.seen], SAMPLE), members)
    offers = ([(s.block, _title_worth(s)) for s in run.seen[region.block]] for region in regions)
    titles = fields.elect(regions, offers)
    titles = [title or run.seen[region.block][0].block for region, title in zip(regions, titles, strict=True)]
    items = [
        _identify(outline, region, next(s.items for s in run.seen[region.block] if s.block is title))
        for region, title in zip(regions, titles, strict=True)
    ]
    shape = shape_of(outline, members, regions, titles)
    same_links = _use_stored_links(outline, shape, items)
    _use_stored_fields(outline, shape, items)
    had = [field for field in ("date", "description") if any(getattr(item, field) for item in items)]
    stripped = bool(had) and not any(any(shape.parts[field]) for field in had)
    # A detected description may be made of short lines, such as a place.
    stripped = stripped and not (had == ["description"] and say_more(regions, shape.parts))
    if not _is_same_list(outline, run, len(members), known, same_links=same_links, stripped=stripped):
        return None
    first, *others = with_other_cards(outline, shape)
    shapes = [first, *(other for other in others if _was_followed(other, first, seen))]
    candidate = write(outline, shapes)
    # Where no selector fits the items, the best one matches much else.
    is_exact = candidate and (outline.is_partial or candidate.count <= 2 * sum(len(one.members) for one in shapes))
    return candidate if is_exact else None


def _was_followed(shape: Shape, main: Shape, seen: list[_TitleMatch]) -> bool:
    """A site may follow one section of a page. Other cards join it if some are known, or if they are its lead."""
    is_lead = len(shape.members) <= _LEAD_STORIES and shape.members[-1].index < main.members[0].index
    return is_lead or any(block.holds(match.block) for block in shape.members for match in seen)


def _title_worth(seen: _TitleMatch) -> float:
    """An exact title outweighs the other signs together."""
    return 1 + 3 * seen.exact + bool(seen.block.size) + bool(seen.block.heading) + 0.5 * bool(seen.block.href)


def _is_same_list(
    outline: Outline, run: _KnownRun, count: int, known: Sequence[KnownItem], same_links: bool, stripped: bool
) -> bool:
    """Whether the run is surely the same list. `stripped` items have lost their dates and descriptions."""
    found, possible = run.titles, min(count, len(known))
    telling = sum(seen[0].block.size >= _TELLING_TITLE for seen in run.seen.values())
    if not same_links and telling < min(2, len(known)) and found < max(_TELLING_COUNT, NEARLY_ALL * possible):
        return False
    if are_too_few(found, count, len(known)):
        return False
    if _is_aside(outline, run):
        return found > BOX_SIZE and found >= NEARLY_ALL * len(known) and not stripped
    share = sum(block.size for block in run.members) / max(outline.root.size, 1)
    if count <= BOX_SIZE and count < len(known):
        return not stripped and (
            share >= HALF or 2 * count > len(known) or any(b.size > _BARE_HEADLINE for b in run.members)
        )
    return not stripped or share >= HALF or count > 2 * BOX_SIZE or found >= len(known) > BOX_SIZE


def _identify(outline: Outline, region: Region, items: list[KnownItem]) -> KnownItem:
    """Which of the items with its title a region is."""
    return next((item for item in items if _links_to(outline, region, item)), items[0])


# Where on a page the items of a site's history are, and which of their parts give the stored values.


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


def _squashed(text: str) -> str:
    """What is left of a text when markup, spacing and case change."""
    return "".join(text.split()).casefold().rstrip(".…")


def _title_matches(outline: Outline, known: Sequence[KnownItem]) -> list[_TitleMatch]:
    """The elements that show a known item's title, in the page's order."""
    by_title: dict[str, list[KnownItem]] = defaultdict(list)
    by_ending: dict[str, list[KnownItem]] = defaultdict(list)
    for item in known:
        if title := _squashed(item.title):
            by_title[title].append(item)
            by_ending[_ending(item.link)].append(item)
    found = []
    for block in outline.blocks:
        if block.size > _MAX_TITLE or not (block.size or block.href):
            continue
        # Where nested elements have the same text, only the link counts, or else the innermost element.
        if not block.own and not block.href and any(child.size == block.size for child in block.children):
            continue
        text = _squashed(outline.text(block) or nodes.title_of(block.node))
        items = by_title.get(text)
        if not items and block.own and block.children:
            items = by_title.get(_squashed(outline.own_text(block)))
        exact = bool(items)
        if not items and block.href and len(text) >= _MIN_PART:
            items = [
                item
                for item in by_ending.get(_ending(block.href), [])[:_MAX_SAME_ENDING]
                if _is_reworded(text, _squashed(item.title)) and link_key(item.link) == link_key(outline.address(block))
            ]
        if items:
            found.append(_TitleMatch(block, items, exact))
    return found or _in_longer_titles(outline, by_title)


def _in_longer_titles(outline: Outline, by_title: Mapping[str, list[KnownItem]]) -> list[_TitleMatch]:
    """Where `patterns` or `templates` changed both titles and links, part of a title is all there is to go by."""
    titles = [title for title in by_title if len(title) >= _TELLING_PART]
    headlines = (
        block for block in outline.blocks if (block.href or block.heading is block) and block.size <= _HEADLINE
    )
    found = []
    for block in islice((block for block in headlines if block.size >= _TELLING_PART), _MAX_COMPARED):
        text = _squashed(outline.text(block))
        matches = [title for title in titles if _is_reworded(text, title)]
        if len(matches) == 1 and 2 * min(len(text), len(matches[0])) >= max(len(text), len(matches[0])):
            found.append(_TitleMatch(block, by_title[matches[0]], exact=False))
    return found


def _ending(link: str) -> str:
    """A part of a link that resolving it leaves alone. Resolving every link of a page would be slow."""
    return link.partition("#")[0].rstrip("/").rpartition("/")[2][-_ENDING:]


def _is_reworded(text: str, title: str) -> bool:
    """Whether one is the other cut short or added to, as by a template."""
    return len(title) >= _MIN_PART and (text in title or title in text)


def _links_to(outline: Outline, region: Region, item: KnownItem) -> list[Block]:
    anchors = (block for block in (region.block.link, *region.parts, *region.trail_parts) if block and block.href)
    return [block for block in anchors if link_key(outline.address(block)) == link_key(item.link)]


def _use_stored_links(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> bool:
    """Whether the stored links are on the page. `items` belong to the shape's regions."""
    found = [_links_to(outline, region, item) for region, item in zip(shape.regions, items, strict=True)]
    links = elect(shape.regions, ([(block, 1.0 + bool(block.size)) for block in blocks] for blocks in found), HALF)
    detected = shape.parts["link"]
    if any(links):
        rows = zip(detected, links, found, strict=True)
        shape.parts["link"] = [own if own in blocks else link for own, link, blocks in rows]
    elif all(link_key(item.link).partition("#")[0] == link_key(outline.page.url) for item in items):
        shape.parts["link"] = [link if link and link.href[:1] == "#" else None for link in detected]
    return any(links)


def _use_stored_fields(outline: Outline, shape: Shape, items: Sequence[KnownItem]) -> None:
    """Where no part gives a stored value, the detected one stays. A field that no item had is not added."""
    columns, regions = shape.parts, shape.regions
    if any(dates := _dates(outline, regions, columns["title"], items)):
        columns["date"] = dates
    descriptions = [_squashed(html_to_text(item.description)) for item in items]
    if not any(descriptions):
        del columns["description"]
    elif any(column := _descriptions(outline, regions, descriptions)):
        columns["description"] = column
        sizes = [
            (len(_squashed(outline.text(b))), len(text)) for b, text in zip(column, descriptions, strict=True) if b
        ]
        shape.is_described = all(size >= _WHOLE_TEXT * stored for size, stored in sizes)
    values = [{"author": item.author, **item.fields} for item in items]
    if not any("price" in one for one in values):
        del columns["price"]
    for name in dict.fromkeys(name for one in values for name in one):
        texts = [_squashed(one.get(name, "")) for one in values]
        column = elect(regions, (_showing(outline, *pair) for pair in zip(regions, texts, strict=True)), MANY)
        # A detected price stays right when a sale begins, and the one that is shown today may not.
        if any(column) and not any(columns.get(name, ())):
            columns[name] = column


def _showing(outline: Outline, region: Region, value: str) -> Offers:
    """The parts whose text is the value, perhaps with a label as in "By Ann Lee". Of equals, the innermost wins."""
    parts = (
        block for block in region.parts + region.trail_parts if value and 0 < block.size <= 3 * len(value) + _LABEL
    )
    texts = ((block, _squashed(outline.text(block))) for block in parts)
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
        texts = ((block, _squashed(outline.text(block))) for block in parts)
        return [
            (block, min(len(text), len(stored)) / max(len(text), len(stored)) + block.own / block.size / 100)
            for block, text in texts
            if text[:_OPENING] == stored[:_OPENING]
        ]

    return elect(regions, map(offers, regions, descriptions), MANY)
