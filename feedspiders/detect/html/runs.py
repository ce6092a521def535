"""Runs of like elements: the things on a page that could be the items of a list."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from feedspiders.detect.html.names import id_stem, is_layout
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.markup.link_shapes import LinkShape

_NEVER_ITEMS = frozenset({"br", "script", "style", "option", "button", "label", "th", "body", "head"})
# So many wrappers, parts or ancestors of an element tell how it is built.
_BUILD = 12
# More siblings than this are not the fields of one item.
_MAX_FIELDS = 12
# A link with more text than "Apply for this job" is a title.
_LABEL = 18
# Pieces of text between two parts of a list: enough for a heading and the names of columns.
_MAX_BREAK = 15
# Whether siblings are the fields of one item is judged in so many parents, by a link among their first elements.
_ROW_SAMPLE, _LINK_REACH = 6, 8
# If the same sibling is the longest in this many parents, that is no chance.
_TELLING_ROWS = 4
# The first few members of a run tell whether it holds certain blocks.
_FIRST_MEMBERS = 5
# In fewer parents than this, siblings are never taken for fields.
_MIN_ROWS = 3


def like_blocks(outline: Outline) -> list[list[Block]]:
    """Every run of the page. A list that goes on in a second container of the same class is one run."""
    runs: list[list[Block]] = []
    latest: dict[object, list[Block]] = {}
    for run in sorted(_runs(outline), key=lambda run: run[0].index):
        look = _look(outline, run[-1])
        before = latest.get(look) if look else None
        if before and 0 <= run[0].first_text - before[-1].last_text <= _MAX_BREAK and before[-1].end <= run[0].index:
            before += run
        else:
            runs.append(list(run))
            latest[look] = runs[-1]
    return runs + _scattered_articles(outline, runs)


def linked_alike(outline: Outline, links: list[Block], runs: list[list[Block]]) -> list[list[Block]]:
    """The cards around links that stand in like places and lead to like addresses, where no run has just those."""
    groups: dict[object, dict[str, Block]] = defaultdict(dict)
    for link in links:
        if not link.is_anchor:
            path = tuple(block.tag for block in islice(link.ancestors(), _BUILD))
            groups[path, link.names.lasting[:1], LinkShape.rough(outline.address(link))].setdefault(
                outline.target(link), link
            )
    by_count: dict[int, list[list[Block]]] = defaultdict(list)
    for run in runs:
        by_count[len(run)].append(run)
    found = []
    for group in groups.values():
        if len(group) > 2 and (cards := cards_of(list(group.values()))):
            # A run with up to a tenth more members may be the same items.
            alike = (run for count in range(len(cards), len(cards) * 11 // 10 + 1) for run in by_count[count])
            if not any(_are_apart_in(run, cards) or _are_apart_in(cards, run) for run in alike):
                by_count[len(cards)].append(cards)
                found.append(cards)
    return found


def cards_of(parts: list[Block]) -> list[Block]:
    """The largest elements of one tag that each hold one of the parts, which are in the page's order."""
    cards, level = [], parts
    while not any(one.holds(following) or following.holds(one) for one, following in pairwise(level)):
        if len({block.tag for block in level}) == 1:
            cards = level
        level = [block.parent for block in level]
    return cards


def lone_card(outline: Outline, link: Block) -> Block:
    """The card of a list's only item: the largest element around its link with no more than one heading or target."""
    card = link
    for block in link.ancestors():
        if card.tag in ("li", "article", "tr") or block.tag in ("ul", "ol", "tbody", "table", "main", "body"):
            break
        parts = outline.inside(block)
        headings = [part for part in parts if part.heading is part]
        is_titled = any(card.holds(part) for part in headings) or (link.size > _LABEL and headings)
        has_others = any(part.href and outline.target(part) != outline.target(link) for part in parts)
        is_wrapper = card is not link and not card.heading and block.size == card.size and card.names.lasting
        if has_others or is_wrapper or any(one.tag == "h1" or (is_titled and not card.holds(one)) for one in headings):
            break
        card = block
    return card


def _scattered_articles(outline: Outline, runs: list[list[Block]]) -> list[list[Block]]:
    """Like articles that no run holds, as where an unclosed tag puts each one level below the last."""
    kinds: dict[object, list[Block]] = defaultdict(list)
    for block, following in pairwise([*outline.by_tag["article"], outline.root]):
        if block.longest and not block.holds(following):
            kinds[block.names.lasting[:1], outline.zone(block)].append(block)
    return [
        blocks for blocks in kinds.values() if len(blocks) > 2 and not any(_are_apart_in(run, blocks) for run in runs)
    ]


def _are_apart_in(run: list[Block], blocks: list[Block]) -> bool:
    """Whether two members of the run each hold one of the blocks."""
    starts = [block.index for block in blocks]
    return sum(bisect_left(starts, one.end) - bisect_left(starts, one.index) == 1 for one in run[:_FIRST_MEMBERS]) > 1


def _look(outline: Outline, item: Block) -> object:
    """What the parts of one list share, or None if nothing would tell them from another list."""
    container = item.parent.parent if item.parent.tag == "tbody" else item.parent
    if all(map(is_layout, container.names.lasting)) or len((build := _build(item))[1]) < 2:
        return None
    return container.tag, container.names.lasting, item.tag, item.names.lasting[:1], build, outline.zone(container)


def _runs(outline: Outline) -> Iterator[list[Block]]:
    """Siblings that share a tag and a class, joined with their cousins in containers that look the same."""
    places = [[outline.root]]
    while places:
        by_tag: dict[str, list[Block]] = defaultdict(list)
        for parent in places.pop():
            for child in parent.children:
                if child.size or child.longest:
                    by_tag[child.tag].append(child)
        for tag, blocks in by_tag.items():
            if len(blocks) == 1:
                places.append(blocks)
                continue
            if tag not in _NEVER_ITEMS:
                yield from (family for family in _families(blocks) if _is_run(outline, family))
            places.extend(_same_containers(blocks))


def _families(blocks: list[Block]) -> Iterator[list[Block]]:
    for family in _by_build(_by_class(blocks)):
        yield from _by_width(family) if family[0].tag == "tr" else [family]


def _by_class(blocks: list[Block]) -> list[list[Block]]:
    """Each block goes with the most common of its classes, so that an extra class does not set it apart."""
    spellings = Counter(block.names.lasting for block in blocks)
    if len(spellings) == 1:
        return [blocks]
    counts: Counter[str] = Counter()
    for classes, count in spellings.items():
        for name in classes:
            counts[name] += count
    family = {classes: max(classes, key=lambda name: (counts[name], name), default="") for classes in spellings}
    found: dict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        found[family[block.names.lasting]].append(block)
    return list(found.values())


def _by_build(families: list[list[Block]]) -> list[list[Block]]:
    """Stripes and states can have any names, so families that are built the same way are one."""
    if len(families) == 1 or families[0][0].tag == "td":
        return families
    joined: dict[object, list[Block]] = defaultdict(list)
    for number, family in enumerate(families):
        model = family[len(family) // 2]
        build = _build(model)
        telling = model.longest and (len(build[1]) > 1 or model.tag == "li")
        joined[build if telling else number] += family
    return [sorted(family, key=lambda block: block.index) for family in joined.values()]


def _build(block: Block) -> tuple[tuple[object, ...], ...]:
    """The kinds of an element's sole wrappers, and then those of its parts."""
    wrappers: list[Block] = []
    while len(block.children) == 1 and block.children[0].children and len(wrappers) < _BUILD:
        block = block.children[0]
        wrappers.append(block)
    # The cells of a row take the row's stripe too.
    return tuple(
        tuple((part.tag, part.tag != "td" and part.names.lasting[:1]) for part in parts)
        for parts in (wrappers, block.children[:_BUILD])
    )


def _by_width(rows: list[Block]) -> list[list[Block]]:
    """A row that spans the table is a heading, a pager or the second line of an item."""
    usual = sorted(len(row.children) for row in rows)[len(rows) * 3 // 4]
    narrow = [row for row in rows if 2 * len(row.children) <= usual]
    return [[row for row in rows if 2 * len(row.children) > usual], narrow] if narrow else [rows]


def _is_run(outline: Outline, family: list[Block]) -> bool:
    parents = len({block.parent for block in family})
    # The lines of one link are no items.
    if parents == len(family) or (family[0].link and family[0].link is family[1].link and not family[0].longest):
        return False
    return parents < _MIN_ROWS or len(family) > _MAX_FIELDS * parents or not _are_fields(outline, family)


def _are_fields(outline: Outline, family: list[Block]) -> bool:
    """Whether the siblings are parts of one item: in every parent they share a link, or the same one is far longer."""
    rows = [list(row) for _, row in islice(groupby(family, key=lambda block: block.parent), 1, 1 + _ROW_SAMPLE)]
    rows = [row for row in rows if len(row) > 1]
    if len(rows) < 2:
        return False

    def first_link(block: Block) -> str:
        return next(
            (
                part.href
                for part in outline.blocks[block.index : block.index + _LINK_REACH]
                if part.href and block.holds(part)
            ),
            "",
        )

    if all(first_link(row[0]) == first_link(row[1]) != "" for row in rows):
        return True
    sizes = [block.size for block in rows[0]]
    long, short = sizes.index(max(sizes)), sizes.index(min(sizes))
    return len(rows) >= _TELLING_ROWS and all(
        len(row) == len(sizes) and row[long].size > 2 * row[short].size for row in rows
    )


def _same_containers(blocks: list[Block]) -> list[list[Block]]:
    same: dict[object, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.children:
            name = block.node.get("id")
            # In a page laid out with tables, widths are all that tells the columns apart.
            width = block.tag in ("td", "table") and block.node.get("width")
            same[block.names.lasting, name and id_stem(name), width].append(block)
    return list(same.values())
