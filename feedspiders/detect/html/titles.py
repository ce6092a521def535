"""Which text of the items is their title. Each place in the items is an option, and the model "title" rates it.

A number inside a feature only sets its scale. The model weighs the result, so fit it again if you change one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from feedspiders.detect.datelike import has_version, spot_date
from feedspiders.detect.html.fields import INLINE, Parts, is_in_prose, slot_of
from feedspiders.detect.html.outline import Block, Outline, width_of
from feedspiders.detect.html.regions import Region
from feedspiders.detect.models import Features, Model, chances, lead, model, scaled
from feedspiders.detect.shares import NEARLY_ALL
from feedspiders.extract.prices import PRICE
from feedspiders.markup import nodes
from feedspiders.markup.link_shapes import LinkShape
from feedspiders.markup.vocabulary import wording

# Sizes of text: a label, a line, and the most that a title may have. A link may have twice that.
_LABEL, _LINE, _MAX_TITLE = 20, 160, 300
# Only so many of an item's texts, of like elements in it, and of an element's loose lines are options.
_MAX_TEXTS, _MAX_ALIKE, _MAX_LINES = 24, 4, 4
# With a smaller share of the chances than this, the best option is in a tie.
_TIE = 0.55
# Sizes of text: a badge such as "New" is smaller than the first, and a release's title than the second.
_TINY, _MAX_RELEASE = 5, 60
# An item's own link is among its first few, and a table's heading row among its first elements.
_FIRST_LINKS, _TABLE_TOP = 6, 12
# Features that differ from item to item are measured on this many items.
_SAMPLE = 3
# A link's slug is in its last few folders, within so many characters of its end.
_SLUG_FOLDERS, _LINK_END = 3, 200
_WORD = re.compile(r"[^\W\d_]{3,}")
_LARGE_TYPE = re.compile(r"\b(?:text-(?:lg|\dxl|xl)|(?:font|fw)-\w*(?:bold|medium)|h[1-4])\b")
_PRICE = re.compile(PRICE)

# An element, and which of its loose lines is meant, from 1. Line 0 is all its text.
_Text = tuple[Block, int]


@dataclass(slots=True, eq=False)
class Titles:
    """One place in the items, as the place of their titles."""

    parts: Parts
    # Which of those elements' loose lines it is, from 1, or 0 for all their text.
    line: int
    texts: list[str]
    features: Features = field(default_factory=dict)
    score: float = 0

    def is_like(self, other: "Titles") -> bool:
        """Whether both give much the same titles, as a heading and the link in it do."""
        pairs = [sorted(pair, key=len) for pair in zip(self.texts, other.texts, strict=True) if all(pair)]
        return bool(pairs) and all(short in long and len(short) >= NEARLY_ALL * len(long) for short, long in pairs)


def title_options(outline: Outline, regions: list[Region]) -> list[Titles]:
    """The likeliest first. Empty if the items have no text."""
    items = [_ItemTexts(outline, region) for region in regions]
    shared = Counter(href for item in items for href in item.links)
    options = []
    for line, parts in _places(items):
        held = [(item, block) for item, block in zip(items, parts, strict=True) if block]
        texts = [item.texts[block, line] if block else "" for item, block in zip(items, parts, strict=True)]
        features = _of_all(texts) | _of_the_place(outline, *held[len(held) // 2], line)
        for item, block in (few := held[:: -(-len(held) // _SAMPLE)]):
            for name, value in _of_one(item, block, line, shared).items():
                features[name] = features.get(name, 0) + value / len(few)
        options.append(Titles(parts, line, texts, features, model("title").score(features)))
    options.sort(key=lambda option: -option.score)
    if options and not options[0].line:
        options[0].parts = _innermost(options[0].parts)
        _fill_gaps(outline, options[0], items)
    return options


def second_part(options: list[Titles]) -> Titles | None:
    """Where most items have the same title, such as a committee's name: the likeliest text that tells them apart."""
    first, *others = options
    found = [text for text in first.texts if text]
    if first.line or len(found) < 2 or 2 * max(Counter(found).values()) <= len(found):
        return None

    def tells_apart(other: Titles) -> bool:
        pairs = [(own, part) for own, part in zip(first.parts, other.parts, strict=True) if own]
        if other.line or not all(
            part and part.size < _LINE / 2 and not (own.holds(part) or part.holds(own)) for own, part in pairs
        ):
            return False
        # "3 days ago" or a price would change the title.
        dates = filter(None, map(spot_date, filter(None, other.texts)))
        is_lasting = all(date.full for date in dates) and not other.features["price"]
        return is_lasting and len(set(zip(first.texts, other.texts, strict=True))) >= NEARLY_ALL * len(first.texts)

    return next(filter(tells_apart, others), None)


def sureness_of(features: Features, score: float, rivals: list[float]) -> Features:
    """What the model "title_is_right" goes by. `rivals` are the scores of the options that give other titles."""
    return features | {"lead": lead(score, rivals)}


def chance_of(judge: Model, features: Features, score: float, rivals: list[float]) -> float:
    """The chance that these titles are right. A tie caps it, since too few labelled pages teach the judge that."""
    share = chances([score, *rivals])[0]
    return min(judge.chance(sureness_of(features, score, rivals)), share if share < _TIE else 1)


def loose_lines(block: Block) -> list[str]:
    """The pieces of an element's text that stand between its children."""
    pieces = (block.node.text, *(child.tail for child in block.node))
    # XPath's normalize-space() must count the same pieces.
    return [" ".join(piece.split()) for piece in pieces if piece and piece.strip(" \t\r\n")]


class _ItemTexts:
    """The texts of one item, and what else in it tells its title."""

    def __init__(self, outline: Outline, region: Region) -> None:
        self.region = region
        self.texts: dict[_Text, str] = {}
        for block in _text_parts(region):
            if block.size <= _MAX_TITLE * (2 if block.href else 1):
                self.texts[block, 0] = outline.text(block) or nodes.title_of(block.node).strip()
            if 0 < block.own <= _MAX_TITLE and block.children:
                lines = loose_lines(block)
                # A loose line can be a title only where its element holds more, and no sentence runs through it.
                if (block.own < block.size or len(lines) > 1) and len(lines) <= 2 * _MAX_LINES:
                    self.texts.update(((block, at), line) for at, line in enumerate(lines[:_MAX_LINES], 1))
            if len(self.texts) >= _MAX_TEXTS:
                break
        self.texts = {key: text for key, text in self.texts.items() if text}
        # An element and those in it that start with the same text have one place.
        self.order = {start: at for at, start in enumerate(dict.fromkeys(one.first_text for one, _ in self.texts))}
        links = [block for block in (region.block.link, *region.parts) if block and block.href]
        self.links = Counter(link.href for link in dict.fromkeys(links))
        own = (link.href for link in links[:_FIRST_LINKS] if not nodes.is_side_link(link.node))
        self.slugs = [_slug_words(href) for href in dict.fromkeys(own)]
        self.top_heading = min((block.heading.tag for block, _ in self.texts if block.heading), default="")


def _text_parts(region: Region) -> Iterator[Block]:
    skipped = 0
    for block in region.parts:
        # Nothing in a paragraph of a post is the post's title.
        if block.tag == "p" and block.own > _LINE and block is not region.block and region.block.size > 2 * block.size:
            skipped = block.end
        if block.index < skipped:
            continue
        if not block.size:
            # A picture's link is named by its alt text.
            if block.href and region.block.size < _LABEL:
                yield block
        elif block.href or block.heading is block or block.own or ("title" in block.names.hints and not block.linked):
            yield block


def _places(items: list[_ItemTexts]) -> Iterator[tuple[int, Parts]]:
    """For each slot, its first element in every item, its second and so on, and its longest."""
    slots: dict[tuple[object, int], list[list[Block]]] = defaultdict(lambda: [[] for _ in items])
    for at, item in enumerate(items):
        for block, line in item.texts:
            slots[slot_of(block, item.region), line][at].append(block)
            # Cards of several sizes wrap their headings differently, so a heading of one level is a slot by itself.
            if block.heading is block and not line:
                slots[block.tag, line][at].append(block)
    places: dict[tuple[int, tuple[Block | None, ...]], int] = {}
    for (_, line), found in slots.items():
        choices = [[blocks[at] if at < len(blocks) else None for blocks in found] for at in range(_MAX_ALIKE)]
        choices.append([max(blocks, key=lambda block: block.size, default=None) for blocks in found])
        places.update(((line, tuple(parts)), sum(map(bool, parts))) for parts in choices)
    most = max(places.values(), default=0)
    return ((line, list(parts)) for (line, parts), count in places.items() if 2 * count >= most)


def _of_all(texts: list[str]) -> Features:
    found = [text for text in texts if text]
    sizes = sorted(map(len, found))
    distinct = (len(set(found)) - 1) / (len(found) - 1) if len(found) > 1 else 1
    return {
        "missing": 1 - len(found) / len(texts),
        "distinct": distinct,
        "varying": min((sizes[-1] - sizes[0]) / sizes[len(sizes) // 2], 1),
        "same_start": len(found) > 2 and len({text[:5] for text in found}) == 1,
    }


def _of_the_place(outline: Outline, item: _ItemTexts, block: Block, line: int) -> Features:
    hints, parent = block.names.hints, block.parent
    # The item's own name, such as "post-title-list", says nothing about a part of it.
    outer = parent.names.hints if block.index > item.region.block.index < parent.index else frozenset()
    inner = next((child for child in block.children if child.size == block.size), block)
    classes = " ".join(part.node.get("class", "") for part in (block, parent, inner))
    heading = block.heading or inner.heading
    return {
        "heading": bool(heading),
        "top_heading": heading is not None and heading.tag <= item.top_heading,
        "named_title": "title" in hints | inner.names.hints,
        "in_named_title": "title" in outer,
        "marked_up": any(part.node.get("itemprop") in ("name", "headline") for part in (block, parent, inner)),
        "named_detail": not {"byline", "price"}.isdisjoint(hints | outer) and "title" not in hints,
        "named_date": "date" in hints or block.tag == "time",
        "bold": not {"b", "strong", "summary", "dt"}.isdisjoint((block.tag, parent.tag, inner.tag)),
        "large_type": bool(_LARGE_TYPE.search(classes)),
        "paragraph": block.tag == "p",
        "link": bool(block.href or inner.href),
        "in_link": bool(block.link or inner.link),
        "unseen": nodes.is_for_screen_readers(block.node) or nodes.is_for_screen_readers(inner.node),
        "picture": not block.size,
        "fragment": block.tag in INLINE and bool(parent.own and (parent.link or parent.heading)),
        "labelled_title": bool(wording("title_column").search(_label_of(outline, block, line))),
    }


def _of_one(item: _ItemTexts, block: Block, line: int, shared: Counter[str]) -> Features:
    text = item.texts[block, line]
    link = block.link or next((child for child in block.children if child.href), None)
    words = _words(text)
    common = [(len(words & slug), len(slug)) for slug in item.slugs if slug and words]
    rank = item.order[block.first_text]
    return _of_text(text) | {
        "first": rank == 0,
        "late": scaled(rank + max(line - 1, 0), 12),
        "in_slug": max((count / len(words) for count, _ in common), default=0),
        "fills_slug": max((count / size for count, size in common if size > 1), default=0),
        "repeated_link": link is not None and item.links[link.href] > 1,
        "shared_link": link is not None and shared[link.href] > 1,
        "side_link": link is not None and nodes.is_side_link(link.node),
        "several_texts": not line and _has_several_texts(block),
        "has_blocks": not line
        and any(child.size and child.tag not in INLINE for child in block.children)
        and block.own > 0,
        "in_prose": is_in_prose(block),
    }


@lru_cache(maxsize=2048)
def _of_text(text: str) -> Features:
    size = width_of(text)
    date = spot_date(text) if size < _LINE else None
    digits = sum(map(str.isdigit, text)) / len(text)
    is_version = digits > 0 and size < _MAX_RELEASE and has_version(text)
    return {
        "size": scaled(size, 60),
        "tiny": size < _TINY,
        "long": min(max(size - 90, 0) / 110, 1),
        "one_word": " " not in text and text.isascii(),
        "digits": 0 if is_version else min(2 * digits, 1),
        "no_words": not is_version and text.isascii() and not _WORD.search(text),
        "is_date": date.share if date and not is_version else 0,
        "version": is_version,
        "price": digits > 0 and size < 2 * _LABEL and bool(_PRICE.search(text)),
        "sentence": size > 2 * _LABEL and text[-1] in ".…。]",
        "is_label": text[-1] == ":" or bool(wording("link_label").fullmatch(text.strip(" .…»›→>()[]"))),
        "loose_end": text[0] in ",.;:|-–—(·" or text[0].islower(),
    }


@lru_cache(maxsize=2048)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _slug_words(href: str) -> frozenset[str]:
    names = unquote(href[-_LINK_END:].partition("?")[0]).split("//")[-1].split("/")[-_SLUG_FOLDERS:]
    return max(map(_words, names[1:] or names), key=len) - {"html", "pdf", "php", "aspx"}


def _has_several_texts(block: Block) -> bool:
    while len(filled := [child for child in block.children if child.size]) == 1 and not block.own:
        block = filled[0]
    return len(filled) > 1 and (not block.own or any(child.heading is child for child in filled))


def _label_of(outline: Outline, block: Block, line: int) -> str:
    """The heading of a table's column, or the label such as "Title:" ahead of a text."""
    if line:
        wanted = loose_lines(block)[line - 1]
        before = next((one for one in block.children if " ".join((one.node.tail or "").split()) == wanted), None)
    else:
        before = block.parent.children[block.position - 2] if block.position > 1 else None
    if before and before.size <= _LABEL and (text := outline.text(before)).endswith(":"):
        return text
    cell = next((one for one in (block, block.parent, block.parent.parent) if one.tag in ("td", "th")), None)
    if cell is None:
        return ""
    body = cell.parent.parent
    head = body.parent.children[0] if body.tag == "tbody" else body
    row = next((one for one in outline.blocks[head.index : head.index + _TABLE_TOP] if one.tag == "tr"), None)
    is_above = row and row is not cell.parent and len(row.children) == len(cell.parent.children)
    return outline.text(row.children[cell.position - 1])[: 2 * _LABEL] if row and is_above else ""


def _innermost(parts: Parts) -> Parts:
    """The link in a heading, or the heading in a link, if all have one. A badge may be put beside it."""

    def inner(block: Block) -> Block | None:
        return next(
            (one for one in block.children if one.size == block.size > 0 and (one.href or one.heading is one)), None
        )

    inside = [block and inner(block) for block in parts]
    return inside if sum(map(bool, inside)) == sum(map(bool, parts)) else parts


def _fill_gaps(outline: Outline, best: Titles, items: list[_ItemTexts]) -> None:
    """A pinned or unread item may set its title in other markup, but it links to the same kind of page."""
    if all(best.parts):
        return
    shapes = {LinkShape.rough(outline.address(block)) for block in best.parts if block and block.href}
    for at, item in enumerate(items):
        links = (block for block, line in item.texts if block.href and not line and not best.parts[at])
        longest = max(links, key=lambda block: block.size, default=None)
        if longest and LinkShape.rough(outline.address(longest)) in shapes:
            best.parts[at], best.texts[at] = longest, item.texts[longest, 0]
