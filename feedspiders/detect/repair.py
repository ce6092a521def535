"""The list that holds a site's stored items, on a page that has changed."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from feedspiders.detect.candidate import BOX_SIZE, Candidate, KnownItem
from feedspiders.detect.fixed_forms import directory_listing
from feedspiders.detect.html import fields
from feedspiders.detect.html.cards import with_other_cards
from feedspiders.detect.html.context import PageContext, is_in_box
from feedspiders.detect.html.known import (
    TitleMatch,
    links_to,
    squashed,
    title_matches,
    use_stored_fields,
    use_stored_links,
)
from feedspiders.detect.html.measures import Runs
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import SAMPLE, Region, regions_of, spread
from feedspiders.detect.html.runs import like_blocks
from feedspiders.detect.html.shapes import Shape, say_more, shape_of, unwrapped
from feedspiders.detect.lists import main_list_in, thread_in
from feedspiders.detect.selectors.writing import write
from feedspiders.detect.shares import A_FEW, HALF, NEARLY_ALL
from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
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
# So many short titles do not match by chance either.
_TELLING_COUNT = 3
# An item with more text than this is more than the headline that a box of recent posts shows.
_BARE_HEADLINE = 100


@dataclass(slots=True)
class _KnownRun:
    members: list[Block]
    # For the members that hold a known title, where they do.
    seen: dict[Block, list[TitleMatch]]

    @property
    def titles(self) -> int:
        """How many members are a known item that no other member is."""
        items = {found[0].items[0].title: found[0].items for found in self.seen.values()}
        return min(len(self.seen), sum(map(len, items.values())))


def find_again(page: Page, known: Sequence[KnownItem]) -> Candidate | None:
    """The list that holds the known items, which are newest first. None unless it is surely the same list."""
    if not known:
        return None
    outline = Outline(page)
    if thread := _same_thread(outline, known):
        return thread
    seen = title_matches(outline, known)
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
    openings = {squashed(item.title) for item in known}
    if not any(squashed(item.title) in squashed(html_to_text(item.description)) for item in known[:BOX_SIZE]):
        return None
    context = PageContext(outline)
    if (thread := thread_in(context, Runs(context).contenders)) is None:
        return None
    selectors = {"title": OPENING, "description": thread.selectors["desc_selector"]}
    rows = read_list(outline.page, thread.selectors["item_selector"], selectors).rows
    return thread if any(squashed(row.values.get("title", [""])[0]) in openings for row in rows) else None


def _completed(outline: Outline, found: Candidate, seen: list[TitleMatch]) -> Candidate:
    """What was found, or the page's main list if that holds more of the known items, as on a front page."""
    shown = {squashed(one.items[0].title) for one in seen if outline.zone(one.block) == Zone.CONTENT}
    if found.count >= NEARLY_ALL * len(shown):
        return found
    main = main_list_in(outline)

    def known_in(candidate: Candidate) -> int:
        item, title = (candidate.selectors[key] for key in ("item_selector", "title_selector"))
        rows = read_list(outline.page, item, {"title": title}).rows
        return len(shown.intersection(squashed(row.values["title"][0]) for row in rows))

    return max(found, main, key=known_in) if main and not main.is_minor else found


def _fitness(outline: Outline, run: _KnownRun) -> tuple[float, int]:
    """The run with the most known titles and the least else; of equals, the one that says the most about them."""
    purity = run.titles / len(run.members)
    return run.titles * purity**0.25 / (1 + _is_aside(outline, run)), sum(block.size for block in run.seen)


def _is_aside(outline: Outline, run: _KnownRun) -> bool:
    return outline.zone(run.members[0].parent) == Zone.ASIDE or is_in_box(outline, run.members[0])


def _runs(outline: Outline, seen: list[TitleMatch]) -> list[_KnownRun]:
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


def _adopt(outline: Outline, run: _KnownRun, known: Sequence[KnownItem], seen: list[TitleMatch]) -> Candidate | None:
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
    same_links = use_stored_links(outline, shape, items)
    use_stored_fields(outline, shape, items)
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


def _was_followed(shape: Shape, main: Shape, seen: list[TitleMatch]) -> bool:
    """A site may follow one section of a page. Other cards join it if some are known, or if they are its lead."""
    is_lead = len(shape.members) <= _LEAD_STORIES and shape.members[-1].index < main.members[0].index
    return is_lead or any(block.holds(match.block) for block in shape.members for match in seen)


def _title_worth(seen: TitleMatch) -> float:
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
    if found < min(2, len(known)) or (found < A_FEW * possible and found < BOX_SIZE):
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
    return next((item for item in items if links_to(outline, region, item)), items[0])
