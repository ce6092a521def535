"""Runs of like elements: the things on a page that could be the items of a list."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from feedspiders.extract.detect.names import id_stem
from feedspiders.extract.detect.outline import Block, Outline

_NEVER_ITEMS = frozenset({"br", "script", "style", "option", "button", "label", "th", "body", "head"})


def like_blocks(outline: Outline) -> Iterator[list[Block]]:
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
                yield from (family for family in families(blocks) if _has_siblings(family))
            places.extend(_same_containers(blocks))


def families(blocks: list[Block]) -> list[list[Block]]:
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
        name = family[block.names.lasting]
        found[name].append(block)
    # Stripes can have any names, so they are known by taking turns.
    if len(found) == 2 and _are_stripes(*found.values()):
        return [blocks]
    return list(found.values())


def _are_stripes(first: list[Block], second: list[Block]) -> bool:
    def build(block: Block) -> list[str]:
        return [child.tag for child in block.children]

    return (
        len(first) - len(second) in (0, 1)
        and all(one.index < other.index for one, other in zip(second, first[1:], strict=False))
        and all(build(one) == build(other) for one, other in zip(first[:3], second, strict=False))
        and bool(first[0].longest and second[0].longest)
        and len(first) > 1
    )


def _has_siblings(blocks: list[Block]) -> bool:
    return len({block.parent for block in blocks}) < len(blocks)


def _same_containers(blocks: list[Block]) -> list[list[Block]]:
    same: dict[object, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.children:
            name = block.node.get("id")
            # In a page laid out with tables, widths are all that tells the columns apart.
            width = block.tag in ("td", "table") and block.node.get("width")
            same[block.names.lasting, name and id_stem(name), width].append(block)
    return list(same.values())
