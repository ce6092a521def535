"""The shortest selector that leads from each item to one of its fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from parsel.csstranslator import HTMLTranslator

from feedspiders.detect.html.css import BARE, CssStep, holder_steps, link_steps, named_steps, position_steps, tag_step
from feedspiders.detect.html.fields import Parts
from feedspiders.detect.html.outline import Block
from feedspiders.detect.html.regions import Region

# To bound the time: how many elements around a field may start a path, and how many paths of a batch are tried.
_MAX_REACH, _MAX_TRIED = 6, 40
# A miss outweighs any cost, and a match in an item without the field outweighs a longer selector.
_MISS, _STRAY = 100, 2
# A chain of children breaks when a wrapper is added, so it loses against the same steps without ">".
_DIRECT = 0.3
# The search ends at a path that costs no more than two plain steps.
_GOOD_ENOUGH = 2.6
# What cssselect puts ahead of the test for a class, only to be quick.
_SHORTCUT = re.compile(r"@class and (?:contains\(@class, '[^']*'\) and )?(?=contains\(concat)")


class FieldPath(NamedTuple):
    """No steps stand for the item itself."""

    steps: tuple[CssStep, ...] = ()
    # Whether each step is a child of the one before it, and not just inside it.
    direct: bool = False
    # ">" if the first step is a child of the item; "+" or "~" if the steps are in its following siblings.
    start: str = ""

    @property
    def css(self) -> str:
        return f"{self.start} {(' > ' if self.direct else ' ').join(step.css for step in self.steps)}".strip() or "."

    @property
    def xpath(self) -> str:
        """For a path inside the item."""
        axis = "./" if self.start == ">" else ".//"
        path = HTMLTranslator().css_to_xpath(self.css.removeprefix("> "), prefix=axis) if self.steps else "."
        return _SHORTCUT.sub("", path)

    @property
    def cost(self) -> float:
        return (
            sum(step.cost for step in self.steps)
            + _DIRECT * self.direct
            + (self.start == ">")
            + (self.start == "~") / 9
        )

    def find(self, region: Region) -> list[Block]:
        """What the crawl will match."""
        if self.start not in ("+", "~"):
            return self.find_in(region.block, region.parts)
        trail = region.trail[:1] if self.start == "+" else region.trail
        if not trail:
            return []
        if len(self.steps) == 1 and (siblings := [block for block in trail if self.steps[0].matches(block)]):
            return siblings
        parts = (block for block in region.trail_parts if block.index < trail[-1].end)
        return self._matching(parts, trail[0].index)

    def find_in(self, item: Block, parts: list[Block]) -> list[Block]:
        if not self.steps:
            return [item]
        found = self._matching(parts, item.index)
        return found[1:] if len(found) > 1 and found[0] is item else found

    def _matching(self, parts: Iterable[Block], top: int) -> list[Block]:
        _, _, tag, test = self.steps[-1]
        found = [block for block in parts if block.tag == tag and (test is None or test(block))]
        if len(self.steps) == 1 and self.start != ">":
            return found
        return [block for block in found if self._leads_to(block, top)]

    def _leads_to(self, block: Block, top: int) -> bool:
        for step in self.steps[-2::-1]:
            while True:
                if block.index <= top or block.parent.index < top:
                    return False
                block = block.parent
                if step.matches(block):
                    break
                if self.direct:
                    return False
        return self.start != ">" or (block.index > top and block.parent.index == top)


def paths_to(region: Region, target: Block, with_item: bool) -> Iterator[list[FieldPath]]:
    """Selectors that match the target, in batches from the plainest to the last resort.

    `with_item` lets them start at the item's own name, which keeps them out of items of another shape.
    """
    item = region.block
    if target is item:
        yield [FieldPath()]
        return
    inside = item.holds(target)
    starts = [""] if inside else ["+", "~"] if region.trail[0].holds(target) else ["~"]
    top = item if inside else item.parent
    around = []
    for block in target.ancestors():
        if block is top:
            break
        around.append(block)
    own = [*named_steps(target), *(holder_steps(target) if inside else ())]
    # "h2 a" stays right when an item gains another link ahead of its title, and "a" does not.
    plain = [FieldPath((step,), False, start) for step in own for start in starts]
    titled = (block for block in around[:2] if block.heading is block or "title" in block.names.hints)
    if inside and "title" not in target.names.hints and target.href and (holder := next(titled, None)):
        yield [FieldPath((step, tag_step(target))) for step in named_steps(holder) if step.cost < BARE]
    else:
        yield []
    yield plain
    own += [*link_steps(target), *position_steps(target)]
    paths = [
        FieldPath((step,), False, start) for step in own for start in (starts if around or not inside else ["", ">"])
    ]
    for block in islice(around, _MAX_REACH):
        for outer in (*named_steps(block), *position_steps(block)):
            for start in starts:
                paths += [FieldPath((outer, step), False, start) for step in own]
                if block is target.parent:
                    paths += [FieldPath((outer, step), True, start) for step in own]
    if with_item and inside:
        paths += [FieldPath((outer, step)) for outer in named_steps(item) for step in own]
    yield paths
    chain = [*reversed(around), target][-2 * _MAX_REACH :]
    start = starts[0] or (">" if chain[0].parent is item else "")
    yield [
        FieldPath(tuple(map(tag_step, chain)), True, start),
        FieldPath(tuple(next(position_steps(block)) for block in chain), True, start),
    ]


def fit(
    regions: list[Region],
    column: Parts,
    agrees: Callable[[list[Block], Block], bool],
    harm: Callable[[FieldPath], float] | None = None,
) -> FieldPath | None:
    """The cheapest selector that gives the column in the most regions. `agrees` judges its matches in one region.

    `harm` adds to the cost of a path that matches where it should not, outside these regions.
    """
    wanted = [(region, target) for region, target in zip(regions, column, strict=True) if target]
    if not wanted:
        return None
    others = [region for region, target in zip(regions, column, strict=True) if not target]
    best, least = None, float("inf")
    tried: set[str] = set()
    # The first item is often the odd one out.
    models = dict.fromkeys([wanted[len(wanted) // 2], wanted[0]])
    for batches in zip(*(paths_to(*model, with_item=bool(harm)) for model in models), strict=False):
        paths = sorted((path for batch in batches for path in batch), key=lambda path: path.cost)
        untried = {css: path for path in paths[: 3 * _MAX_TRIED] if (css := path.css) not in tried}
        for css, path in islice(untried.items(), _MAX_TRIED):
            if path.cost >= least:
                break
            tried.add(css)
            penalty = path.cost
            for region, target in wanted:
                if penalty >= least:
                    break
                if not (found := path.find(region)) or not agrees(found, target):
                    penalty += _MISS
            else:
                penalty += _STRAY * sum(bool(path.find(region)) for region in others)
                penalty += harm(path) if harm and penalty < least else 0
            if penalty < least:
                best, least = path, penalty
        if least < _GOOD_ENOUGH:
            break
    return best if least < _MISS * len(wanted) else None
