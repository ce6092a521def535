"""The shortest selector that matches a list's items and nothing else that would be read as one."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from feedspiders.detect.html.css import (
    BARE,
    LAYOUT,
    CssStep,
    content_steps,
    id_steps,
    named_steps,
    position_steps,
    tag_step,
    with_link_into,
)
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import spread

# To bound the time: how many levels around the items may give a scope, and how many a chain of children may have.
_MAX_REACH, _MAX_CHAIN = 10, 30
# Likewise: how many paths of a batch are tried, and on how many items they are built.
_MAX_TRIED, _SAMPLE = 50, 30
# A missed item is twice as bad as a wrong one, and either outweighs the cost of any one step.
_MISS, _STRAY = 40, 20
# A scope only breaks the tie with a chain of the same steps.
_SCOPED = 0.1
# Chains of children are the last resort, and end in only the first few steps for an item.
_CHAIN_ENDS = 3
# The search ends below this cost, which is less than that of a generated class or of one wrong match.
_GOOD_ENOUGH = 9


class ItemPath(NamedTuple):
    # An element somewhere around the steps.
    scope: CssStep | None
    # Each is a child of the one before it.
    steps: tuple[CssStep, ...]

    @property
    def css(self) -> str:
        chain = " > ".join(step.css for step in self.steps)
        return f"{self.scope.css} {chain}" if self.scope else chain

    @property
    def cost(self) -> float:
        steps = (self.scope, *self.steps) if self.scope else self.steps
        # Tags alone may do today, but they will match whatever the page gains tomorrow.
        vague = all((step.test is None or ":has" in step.css) and step.tag != "main" for step in steps)
        return sum(step.cost for step in steps) + _SCOPED * bool(self.scope) + vague * LAYOUT * (3 - min(len(steps), 2))


def item_selector(
    outline: Outline, members: list[Block], harm: Callable[[Block], float]
) -> tuple[ItemPath, list[Block]]:
    """The selector and what it matches. `harm` tells how bad it is to match an element that is no member."""
    wanted = set(members)
    matcher = _Matcher(outline)
    best: tuple[ItemPath, list[Block]] | None = None
    least = float("inf")
    for paths in _paths(outline, members):
        for path in sorted(paths, key=lambda path: path.cost)[:_MAX_TRIED]:
            if path.cost >= least:
                break
            found = matcher.find(path)
            strays = [block for block in found if block not in wanted]
            penalty = path.cost + _MISS * (len(wanted) - len(found) + len(strays))
            for block in strays:
                if penalty >= least:
                    break
                penalty += _STRAY * harm(block)
            if penalty < least:
                best, least = (path, found), penalty
        if least < _GOOD_ENOUGH:
            break
    assert best is not None
    return best


class _Matcher:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._matches: dict[str, list[Block]] = {}

    def find(self, path: ItemPath) -> list[Block]:
        found = self._all(path.steps[-1])
        tops = found
        for step in path.steps[-2::-1]:
            allowed = set(self._all(step))
            kept = [number for number, top in enumerate(tops) if top.parent in allowed]
            found, tops = [found[number] for number in kept], [tops[number].parent for number in kept]
        if not path.scope:
            return found
        scopes: list[Block] = []
        for scope in self._all(path.scope):
            if not scopes or not scopes[-1].holds(scope):
                scopes.append(scope)
        starts = [scope.index for scope in scopes]
        return [
            block
            for block, top in zip(found, tops, strict=True)
            if (after := bisect_left(starts, top.index)) and top.index < scopes[after - 1].end
        ]

    def _all(self, step: CssStep) -> list[Block]:
        if step.css not in self._matches:
            blocks = self._outline.by_tag[step.tag]
            self._matches[step.css] = list(filter(step.test, blocks)) if step.test else blocks
        return self._matches[step.css]


def _shared(blocks: list[Block], by_position: bool = False) -> list[CssStep]:
    """The steps that match all of the blocks."""
    model = blocks[len(blocks) // 2]
    steps = list(named_steps(model))
    if len(blocks) == 1:
        steps += id_steps(model)
    if by_position:
        steps += position_steps(model)
    return [step for step in steps if all(map(step.matches, blocks))]


def _paths(outline: Outline, members: list[Block]) -> Iterator[list[ItemPath]]:
    """In batches, from the plainest to the last resort."""
    sample = spread(members, _SAMPLE)
    own = _shared(sample) or [tag_step(members[0])]
    yield [ItemPath(None, (step,)) for step in own if step.cost < BARE and step.test]
    lines = zip(*(block.ancestors() for block in sample), strict=False)
    levels = [list(dict.fromkeys(level)) for level in islice(lines, _MAX_CHAIN) if level[0].index]
    around = [_shared(level) for level in levels[:_MAX_REACH]]
    parents = around[0] if around else []
    tails = [(step,) for step in own] + [(parent, step) for parent in parents for step in own]
    paths = [ItemPath(None, tail) for tail in tails]
    paths += [ItemPath(scope, tail) for steps in around[1:] for scope in steps if scope.cost != BARE for tail in tails]
    # Members at different depths have no levels in common, but some elements are around them all.
    common = [block for block in sample[0].ancestors() if block.index and block.holds(sample[-1])]
    common = common[: _MAX_REACH // 2] + [block for block in common[_MAX_REACH // 2 :] if block.tag == "main"]
    scopes = [scope for block in common for scope in _shared([block]) if scope.cost != BARE]
    paths += [ItemPath(scope, (step,)) for scope in scopes for step in own]
    yield list({path.css: path for path in paths}.values())
    linking = [step for plain in own if plain.cost < LAYOUT and (step := with_link_into(outline, plain, sample))]
    yield [ItemPath(scope, (step,)) for scope in (None, *scopes) for step in linking]
    marked = [step for step in content_steps(sample[len(sample) // 2]) if all(map(step.matches, sample))]
    yield [ItemPath(None, tail) for step in marked for tail in [(step,), *((parent, step) for parent in parents)]]
    # Chains of children, with positions where the tags alone match too much.
    paths = []
    for by_position in (False, True):
        chains: list[tuple[CssStep, ...]] = [(step,) for step in own[:_CHAIN_ENDS]]
        for level in levels:
            if not (steps := _shared(level, by_position)):
                break
            paths += [ItemPath(None, (step, *chain)) for step in steps for chain in chains]
            placed = [step for step in steps if ":nth" in step.css and len(level[0].parent.children) > 1]
            chains = [((placed or steps)[0], *chain) for chain in chains]
    yield [path for path in paths if ":nth" not in path.css]
    yield [path for path in paths if ":nth" in path.css]
