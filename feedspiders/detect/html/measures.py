"""How much a run of like elements looks like the list that a reader came for."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from feedspiders.detect.datelike import has_version
from feedspiders.detect.html import fields
from feedspiders.detect.html.dates import dated_titles, dates, outside_date_selector
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region, regions_of, spread
from feedspiders.extract.prices import PRICE

_SAMPLE = 6
_ZONE_WEIGHTS = {Zone.CONTENT: 1.0, Zone.ASIDE: 0.25, Zone.NAVIGATION: 0.05}
# Past these, more items or longer titles say no more.
_MANY_ITEMS = 60
_FULL_TITLE = 30
# More than the "(12)" after a category. Beside a heading, a short word such as a place is enough.
_MIN_DETAIL = 6
_PICTURE = 20
_MAX_OFFER = 500
_PRICE = re.compile(PRICE)
_NUMBER = re.compile(r"(?:\S+ )?\S*\d\S*")
_SIGNPOST = re.compile(
    r"/(?:tags?|tagged|label|category)/[^/]+/?$|[?&](?:tag|lang|language|locale|hl)=[^&]*$|\bpage[=/]\d+/?$"
    r"|^(?:(?:https?:)?//[^/]+)?/[a-z]{2}(?:[-_][a-z]{2})?/?$|//[a-z]{2}\.[^/]+/?$"
    r"|(?:^|/)(?:log-?in|sign-?(?:in|up)|register|join|forgot|privacy|cookies?|terms|about|contact|help|imprint|impressum)"
    r"(?:[-_](?:us|policy|password|settings|of-\w+))?(?:\.\w+|/)?$|/(?:sign-?up|register|checkout)/?\?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Signals:
    """Those from `titled` on are shares of the items."""

    count: int
    # The size of all the items' text.
    bulk: int
    zone: Zone
    # The absolute links of some items.
    links: list[str]
    # The usual size of a title.
    wordy: float
    # The title is in the same place, and is not part of a sentence.
    titled: float
    # No other item has the same title.
    distinct: float
    # The link leads to another page, and no other item's does.
    linked: float
    # The links are built the same way.
    alike: float
    # The title is a heading, or is named as a title.
    headed: float
    dated: float
    versioned: float
    pictured: float
    priced: float
    # There is more to the item than links.
    detailed: float
    # The item holds several titles, so it is a row or a section of the list.
    crowded: float
    # The link leads to a tag, a page number, a language or one of the pages that every site has.
    signposts: float
    # The link leads to the same page with other arguments, as that of a filter does.
    filters: float

    @property
    def stands_out(self) -> bool:
        """Whether the items have something that the entries of a menu lack."""
        marks = (self.dated, self.versioned, self.headed, self.detailed, self.pictured)
        return self.wordy >= 20 or max(marks) >= 0.5

    @property
    def is_list(self) -> bool:
        """Whether the items are things that could be followed, wherever on the page they are."""
        if self.linked < 0.5:
            return max(self.dated, self.versioned) > 0.6 and self.detailed > 0.5
        return self.signposts < 0.5 or self.dated >= 0.5 or min(self.detailed, self.pictured) >= 0.5

    @property
    def score(self) -> float:
        reach = max(self.linked, 0.3 * self.dated, 1.5 * self.versioned)
        wordy = max(min(self.wordy / _FULL_TITLE, 1), 0.15 + 0.45 * self.headed) * (1 if self.stands_out else 0.5)
        regular = self.titled * (1.5 + 0.5 * self.alike) * (1 - 0.6 * self.crowded)
        rich = (1 + 1.5 * max(self.dated, self.versioned)) * (1 + 0.8 * self.headed) * (1 + 0.6 * self.pictured)
        # A price beside a picture marks an item as surely as a date does.
        rich *= 1 + 1.5 * min(self.priced, self.pictured, 1 - self.dated)
        if not self.headed and not self.dated and not self.pictured:
            reach *= 1 - 0.8 * self.filters
        return _weight(self.count, self.bulk, self.zone) * reach * wordy * regular * rich * (1 + 0.5 * self.detailed)


def _weight(count: int, bulk: int, zone: Zone) -> float:
    return float((min(count, _MANY_ITEMS) * bulk) ** 0.5 * _ZONE_WEIGHTS[zone])


def promise(outline: Outline, members: list[Block]) -> float:
    """A cheap first guess at the score, which decides the runs that are measured."""
    longest = sorted(block.longest or block.size // 4 for block in members)[len(members) // 2]
    weight = _weight(len(members), bulk_of(members), _zone(outline, members))
    return weight * max(min(longest / _FULL_TITLE, 1), 0.2)


def _zone(outline: Outline, members: list[Block]) -> Zone:
    return min(outline.zone(members[0]), outline.zone(members[-1]))


def bulk_of(members: list[Block]) -> int:
    bulk = sum(block.size or _PICTURE for block in members)
    if members[0].is_headline or members[0].tag == "tr":
        for block, following in pairwise(members):
            end = following.position - 1 if block.parent is following.parent else block.position + 1
            if end > block.position:
                bulk += sum(part.size for part in block.parent.children[block.position : end])
    return bulk


def measure(outline: Outline, members: list[Block]) -> Signals | None:
    """None if the members have no titles."""
    regions = regions_of(outline, spread(members, _SAMPLE), members)
    titles = fields.titles(outline, regions)
    titled = [
        (one, title) for one, title in zip(regions, titles, strict=True) if title and not fields.is_in_prose(title)
    ]
    if len(titled) < max(2, len(regions) / 2):
        return None
    if all(_is_only_a_number(outline, region, title) for region, title in titled):
        return None
    found = zip(regions, fields.links(regions, titles), strict=True)
    links = {link.href: link for region, link in found if link and not _is_anchor(link, region)}
    hrefs = list(links) if len(links) > 1 else []
    dated = sum(map(bool, dates(outline, regions, titles))) / len(titled)
    if not dated and (dated_titles(outline, titles) or outside_date_selector(outline, regions)):
        dated = 0.8

    def share(test: Callable[[Region, Block], object]) -> float:
        return sum(bool(test(*pair)) for pair in titled) / len(titled)

    return Signals(
        count=len(members),
        bulk=bulk_of(members),
        zone=_zone(outline, members),
        links=[outline.address(links[href]) for href in hrefs],
        wordy=sorted(title.size for _, title in titled)[len(titled) // 2],
        titled=len(titled) / len(regions),
        distinct=len({outline.text(title) for _, title in titled}) / len(titled),
        linked=min(len(hrefs) / len(titled), 1),
        alike=max(Counter(map(fields.link_shape, hrefs)).values()) / len(hrefs) if hrefs else 1,
        headed=share(_is_headed),
        dated=min(dated, 1),
        versioned=share(lambda _, title: title.heading and has_version(outline.text(title.heading))),
        pictured=sum(map(bool, fields.images(regions))) / len(regions),
        priced=share(lambda region, _: region.block.size < _MAX_OFFER and _PRICE.search(outline.text(region.block))),
        detailed=share(_is_detailed),
        crowded=share(_is_crowded),
        filters=sum(_stays_on(outline.page.url, href) for href in hrefs) / len(titled),
        signposts=sum(bool(_SIGNPOST.search(href[-80:])) for href in hrefs) / len(titled),
    )


def _is_only_a_number(outline: Outline, region: Region, title: Block) -> bool:
    """Whether a <dt> holds only the item's number, and its <dd> has the title."""
    if region.block.tag != "dt" or not _NUMBER.fullmatch(outline.text(title)):
        return False
    return any((part.heading or "title" in part.names.hints) and part.size > title.size for part in region.trail_parts)


def _is_anchor(link: Block, region: Region) -> bool:
    """Whether the link leads to no page of the item's own, as those of comments and of a text's headings do."""
    path, _, name = link.href.partition("#")
    return not path or (bool(name) and any(part.node.get("id") == name for part in region.parts[:3]))


def _stays_on(url: str, href: str) -> bool:
    path, mark, _ = href.partition("?")
    return bool(mark) and url.partition("?")[0].endswith(path)


def _is_headed(region: Region, title: Block) -> bool:
    return bool(title.heading) or region.block.tag == "dt" or "title" in title.names.hints | title.parent.names.hints


def _is_detailed(region: Region, title: Block) -> bool:
    plain = sum(block.size - block.linked for block in (region.block, *region.trail))
    rest = plain + title.link.size - title.size if title.link else plain - (title.size - title.linked)
    return rest >= (_MIN_DETAIL - 2 if title.heading else _MIN_DETAIL) or (
        not title.link and title.size > 2 * _FULL_TITLE
    )


def _is_crowded(region: Region, title: Block) -> bool:
    slot = fields.slot_of(title, region)
    return any(
        block.tag == title.tag
        and block.link is not title.link
        and 2 * block.size > title.size
        and not (block.link and title.link and block.link.href == title.link.href)
        and fields.slot_of(block, region) == slot
        for block in region.parts
    )
