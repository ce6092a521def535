"""How much a run of like elements looks like the list that a reader came for."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from feedspiders.extract.detect import fields
from feedspiders.extract.detect.datelike import has_version
from feedspiders.extract.detect.entries import entries_of, spread
from feedspiders.extract.detect.names import Zone
from feedspiders.extract.detect.outline import Block, Outline

_SAMPLE = 6
_ZONE_WEIGHTS = {Zone.CONTENT: 1.0, Zone.ASIDE: 0.25, Zone.NAVIGATION: 0.05}
# Past these, more items or longer titles say no more.
_MANY_ITEMS = 60
_FULL_TITLE = 30


@dataclass(frozen=True, slots=True)
class Signals:
    """Those from `titled` on are shares of the items."""

    count: int
    # The size of all the items' text.
    bulk: int
    zone: Zone
    # The usual size of a title.
    wordy: float
    # The title is in the same place, and is not part of a sentence.
    titled: float
    # The link leads to another page, and no other item's does.
    linked: float
    # The links are built the same way.
    alike: float
    # The title is a heading, or is named as a title.
    headed: float
    dated: float
    versioned: float
    pictured: float
    # There is more to the item than its title.
    detailed: float

    @property
    def score(self) -> float:
        reach = max(self.linked, 0.3 * self.dated, 0.3 * self.versioned)
        wordy = max(min(self.wordy / _FULL_TITLE, 1), 0.15 + 0.45 * self.headed)
        richness = (1 + 1.5 * self.dated) * (1 + self.headed) * (1 + 0.5 * self.pictured) * (1 + 0.3 * self.detailed)
        return _weight(self.count, self.bulk, self.zone) * wordy * self.titled * reach * (1 + self.alike) * richness


def _weight(count: int, bulk: int, zone: Zone) -> float:
    return float((min(count, _MANY_ITEMS) * bulk) ** 0.5 * _ZONE_WEIGHTS[zone])


def promise(outline: Outline, members: list[Block]) -> float:
    """A cheap first guess at the score, which decides the runs that are measured."""
    longest = sorted(block.longest or block.size // 4 for block in members)[len(members) // 2]
    weight = _weight(len(members), _bulk(members), _zone(outline, members))
    return weight * max(min(longest / _FULL_TITLE, 1), 0.2)


def _zone(outline: Outline, members: list[Block]) -> Zone:
    return outline.zone(members[len(members) // 2].parent)


def _bulk(members: list[Block]) -> int:
    bulk = sum(block.size for block in members)
    if members[0].heading or members[0].tag in ("dt", "tr"):
        for block, following in pairwise(members):
            if block.parent is following.parent and following.position > block.position + 1:
                bulk += sum(part.size for part in block.parent.children[block.position : following.position - 1])
    return bulk


def measure(outline: Outline, members: list[Block]) -> Signals | None:
    """None if the members have no titles."""
    entries = entries_of(outline, spread(members, _SAMPLE), members)
    named = fields.titles(outline, entries)
    titles = [title for title in named if title and not fields.is_in_prose(title)]
    if len(titles) < 2:
        return None
    hrefs = {link.href for link in fields.links(entries, named) if link and link.href[0] != "#"}
    shapes = Counter(map(fields.link_shape, hrefs))
    dates = sum(map(bool, fields.dates(outline, entries, named))) or sum(map(bool, fields.dated_titles(outline, named)))

    def share(test: Callable[[Block], object]) -> float:
        return sum(bool(test(title)) for title in titles) / len(titles)

    rests = (
        sum(part.size for part in (entry.block, *entry.trail)) - title.size
        for entry, title in zip(entries, named, strict=True)
        if title
    )
    return Signals(
        count=len(members),
        bulk=_bulk(members),
        zone=_zone(outline, members),
        wordy=median(title.size for title in titles),
        titled=len(titles) / len(entries),
        linked=min(len(hrefs) / len(titles), 1),
        alike=max(shapes.values()) / len(hrefs) if hrefs else 1,
        headed=share(lambda title: title.heading or "title" in title.names.hints | title.parent.names.hints),
        dated=min(dates / len(titles), 1),
        versioned=share(lambda title: title.heading and has_version(outline.text(title))),
        pictured=sum(map(bool, fields.images(entries))) / len(entries),
        detailed=min(sum(rest > 10 for rest in rests) / len(titles), 1),
    )


def is_list(signals: Signals) -> bool:
    """Whether the items are things that could be followed, wherever on the page they are."""
    if signals.titled < 0.5 or signals.zone == Zone.NAVIGATION:
        return False
    if signals.linked < 0.5:
        return max(signals.dated, signals.versioned) > 0.6 and signals.detailed > 0.5
    return True


def stands_out(signals: Signals) -> bool:
    """Whether the items have something that the entries of a menu lack."""
    return (
        signals.wordy >= 20
        or max(signals.dated, signals.versioned, signals.headed, signals.detailed, signals.pictured) >= 0.5
    )
