"""Simple CSS selectors for one element, each with a test that is far cheaper than compiling it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from feedspiders.detect.html.names import id_stem, is_generated, is_layout, is_plain, read_names, written_parts
from feedspiders.detect.html.outline import HEADINGS, Block, Outline

# The costs of steps. A selector costs the sum of its steps, and the cheapest one that works is taken.
NAMED, BARE, LAYOUT, POSITION, GENERATED = 1.0, 1.5, 3.0, 4.0, 12.0
# An attribute, or a part of a class, lasts about as well as a class but is harder to read.
_BY_ATTRIBUTE = BARE + 0.5
# The fractions that are added to costs below only put steps of the same kind in order.

_TELLING_TAGS = HEADINGS | {"article", "time", "main", "dt", "dd", "img"}
_VAGUE_TAGS = frozenset({"div", "span", "font"})
_MARKS = ("itemprop", "data-testid", "rel", "role")
_LINK_WORD = re.compile(r"(?<!\w)[A-Za-z_]{3,20}(?=[/=]|\.(?:php|jsp|aspx?|cfm|cgi)\b)")
_FOLDERS = re.compile(r"(?:(?:https?:)?//[^/]+)?((?:/[A-Za-z_-]+){1,2}/)(?=.)")
# Fewer links than this may share a folder by chance.
_ENOUGH_LINKS = 5
# So many classes of layout together tell one kind of element from the others.
_UTILITIES = 3
# Only so many of an element's classes and children give steps, since each multiplies the selectors to try.
_MAX_CLASSES, _MAX_CHILDREN = 4, 4


class CssStep(NamedTuple):
    css: str
    cost: float
    tag: str
    # What an element with that tag has to pass.
    test: Callable[[Block], object] | None = None

    def matches(self, block: Block) -> bool:
        return block.tag == self.tag and (self.test is None or bool(self.test(block)))


def tag_step(block: Block) -> CssStep:
    cost = NAMED if block.tag in _TELLING_TAGS else LAYOUT if block.tag in _VAGUE_TAGS else BARE
    return CssStep(_tag(block), cost, block.tag)


def _tag(block: Block) -> str:
    return re.sub(r"[^\w-]", lambda sign: f"\\{ord(sign[0]):x} ", block.tag) if not block.tag.isalnum() else block.tag


def named_steps(block: Block) -> Iterator[CssStep]:
    """By tag, class and the attributes that say what an element is."""
    yield tag_step(block)
    steps = [step for name in block.names.lasting if is_plain(name) for step in _class_steps(block, name)]
    yield from sorted(steps, key=lambda step: step.cost)[:_MAX_CLASSES]
    if step := utility_step(block):
        yield step
    for mark in _MARKS:
        if (value := block.node.get(mark)) and is_plain(value) and id_stem(value) == value:
            yield _attribute_step(block, mark, value, _BY_ATTRIBUTE)


def utility_step(block: Block) -> CssStep | None:
    """By several classes that each say only how an element looks. Together they often name one kind of card."""
    if len(block.names.lasting) < _UTILITIES or not (names := _utilities(block.names.lasting)):
        return None
    css = ".".join((_tag(block), *names))
    return CssStep(css, LAYOUT + 0.6, block.tag, lambda other: all(name in other.names.lasting for name in names))


@lru_cache(maxsize=1024)
def _utilities(classes: tuple[str, ...]) -> tuple[str, ...]:
    names = sorted((name for name in classes if is_plain(name) and is_layout(name)), key=len, reverse=True)
    return tuple(names[: _UTILITIES + 1]) if len(names) >= _UTILITIES else ()


def _class_steps(block: Block, name: str) -> Iterator[CssStep]:
    def part_step(part: str) -> CssStep:
        css = f'{_tag(block)}[class*="{part}"]'
        return CssStep(css, _BY_ATTRIBUTE, block.tag, lambda other: part in other.node.get("class", ""))

    if is_generated(name):
        cost = GENERATED
        yield from map(part_step, written_parts(name))
    else:
        cost = LAYOUT + 0.2 if is_layout(name) else NAMED + len(name) / 200 - 0.2 * _is_telling(name)
    yield CssStep(f"{_tag(block)}.{name}", cost, block.tag, lambda other: name in other.names.lasting)


def _is_telling(name: str) -> bool:
    hints = read_names(name).hints
    return bool(hints) and "edited" not in hints


def _attribute_step(block: Block, name: str, value: str, cost: float) -> CssStep:
    return CssStep(f'{_tag(block)}[{name}="{value}"]', cost, block.tag, lambda other: other.node.get(name) == value)


def id_steps(block: Block) -> Iterator[CssStep]:
    """For an element that the page has only one of."""
    name = block.node.get("id", "")
    if is_plain(name) and read_names(name).lasting:
        cost = GENERATED if is_generated(name) else NAMED if id_stem(name) == name else LAYOUT
        yield CssStep(f"{_tag(block)}#{name}", cost, block.tag, lambda other: other.node.get("id") == name)
    if (width := block.node.get("width", "")).rstrip("%").isdecimal():
        yield _attribute_step(block, "width", width, POSITION)


def position_steps(block: Block) -> Iterator[CssStep]:
    tag, position = _tag(block), block.position
    # cssselect cannot count the elements of a type whose name has a colon, such as Word's <o:p>.
    if block.tag == "td" or "\\" in tag:
        cost = LAYOUT - 0.5 if block.tag == "td" else POSITION
        yield CssStep(f"{tag}:nth-child({position})", cost, block.tag, lambda other: other.position == position)
        return
    number = _number_of_type(block)
    yield CssStep(f"{tag}:nth-of-type({number})", POSITION + 0.1, block.tag, lambda other: _is_nth(other, number))
    if _is_last_of_type(block):
        yield CssStep(f"{tag}:last-of-type", POSITION + 0.2 * (number == 1), block.tag, _is_last_of_type)


def _number_of_type(block: Block) -> int:
    return sum(sibling.tag == block.tag for sibling in block.parent.children[: block.position]) or 1


def _is_nth(block: Block, number: int) -> bool:
    seen = 0
    for sibling in block.parent.children:
        seen += sibling.tag == block.tag
        if seen == number:
            return sibling is block
    return False


def _is_last_of_type(block: Block) -> bool:
    return next((other for other in reversed(block.parent.children) if other.tag == block.tag), None) is block


def link_steps(block: Block) -> Iterator[CssStep]:
    """By a word of the address, such as "thread"."""

    def step(word: str) -> CssStep:
        return CssStep(f'a[href*="{word}"]', LAYOUT + 0.5, "a", lambda other: word in other.node.get("href", ""))

    return map(step, _LINK_WORD.findall(block.href.split("//", 1)[-1])[:2])


def holder_steps(link: Block) -> Iterator[CssStep]:
    """A link by the heading inside it, which no other link of the item has."""

    def holds(other: Block, tag: str) -> bool:
        return next(other.node.iterdescendants(tag), None) is not None

    if link.tag == "a" and (heading := next(link.node.iterdescendants(*HEADINGS), None)) is not None:
        yield CssStep(f"a:has({heading.tag})", BARE + 0.4, "a", partial(holds, tag=heading.tag))


def with_link_into(outline: Outline, step: CssStep, blocks: list[Block]) -> CssStep | None:
    """The step, for only those elements that link into the folder that all the blocks link into."""

    def hrefs(block: Block) -> list[str]:
        return [block.href] if block.tag == "a" else [part.href for part in outline.inside(block) if part.tag == "a"]

    folders = (found[1] for href in hrefs(blocks[0]) if (found := _FOLDERS.match(href)))
    folder = next((one for one in folders if all(one in " ".join(hrefs(block)) for block in blocks)), None)
    if folder is None or len(blocks) < _ENOUGH_LINKS:
        return None
    test = f'[href*="{folder}"]' if step.tag == "a" else f':has(a[href*="{folder}"])'
    return CssStep(
        step.css + test,
        step.cost + LAYOUT,
        step.tag,
        lambda other: step.matches(other) and folder in " ".join(hrefs(other)),
    )


def content_steps(block: Block) -> Iterator[CssStep]:
    """By what an element holds, for items that have no class of their own."""

    def step(chain: list[CssStep]) -> CssStep:
        def test(other: Block) -> bool:
            level = [other]
            for link in chain:
                level = [child for parent in level for child in parent.children if link.matches(child)]
            return bool(level)

        css = f"{_tag(block)}:has(> {' > '.join(link.css for link in chain)})"
        return CssStep(css, sum(link.cost for link in chain) + 1, block.tag, test)

    if block.tag == "tr" and block.children:
        yield step([next(position_steps(block.children[-1]))])
    for child in block.children[:_MAX_CHILDREN]:
        own = min(named_steps(child), key=lambda step: step.cost)
        yield step([own])
        for inner in child.children[:_MAX_CHILDREN]:
            if inner.longest or inner.tag == "time":
                yield step([own, min(named_steps(inner), key=lambda step: step.cost)])
