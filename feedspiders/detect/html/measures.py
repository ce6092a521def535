"""The features of a page's runs, by which the models say which of them is its list, and whether it has one.

A number inside a feature only sets its scale. The models weigh the result, so fit them again if you change one.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from feedspiders.detect.datelike import has_version
from feedspiders.detect.html import fields
from feedspiders.detect.html.context import FAR, MAX_LINKS, PageContext, surroundings
from feedspiders.detect.html.dates import dated_titles, dates, outside_date_selector
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region, regions_of, spread
from feedspiders.detect.html.runs import like_blocks, linked_alike, lone_card
from feedspiders.detect.html.titles import title_options
from feedspiders.detect.models import HOLDS, Features, scaled
from feedspiders.detect.shares import SOME
from feedspiders.extract.prices import PRICE
from feedspiders.markup.link_shapes import LinkShape
from feedspiders.markup.links import link_key
from feedspiders.markup.nodes import is_side_link
from feedspiders.markup.vocabulary import wording, words

# Measuring takes time. Only so many runs are measured, each on so many items.
_MAX_RUNS, _SAMPLE = 10, 6
# Beside a plain list, a run with less than this share of its promise is not measured. None that small wins on a
# labelled page, and the smallest that does has 0.23.
_DWARFED = 0.2
# Bare links whose titles fall this far short of a full one may be a menu.
_MENU_LIKE = 0.3
# For choosing the runs that are measured: a run in a sidebar or menu must be that much larger.
_ZONE_WEIGHTS = {Zone.CONTENT: 1.0, Zone.ASIDE: 0.25, Zone.NAVIGATION: 0.05}
# More items than this, or longer titles, make a run no likelier.
_MANY_ITEMS, _FULL_TITLE = 60, 30
# Sizes of text: more than the "(12)" after a category, what a picture counts as, and the most that a card has.
_MIN_DETAIL, _PICTURE, _MAX_CARD = 5, 20, 500
# A run counts as filling an outer one if it makes up this share of it.
_MOST_OF_IT = 0.55
# A run with short titles keeps at least this share of its promise, so that a long list of names is still measured.
_LEAST_WORDINESS = 0.2
# How dated a run counts as where the dates are in its titles or beside its items, which is less sure.
_LOOSELY_DATED = 0.8
# Only so many of a link's last characters are searched, since a link can be very long.
_LINK_END = 80
# An item's own id is on one of its first elements.
_TOP = 3
# A run takes over these features from its titles.
_OF_TITLES = ("distinct", "in_slug", "in_prose", "is_label", "digits", "sentence")
_PRICE = re.compile(PRICE)
_SIGNPOST = re.compile(
    rf"/{words('tag_folder')}/[^/]+/?$|[?&]tag=[^&]*$|\bpage[=/]\d+/?$"
    r"|^(?:(?:https?:)?//[^/]+)?/[a-z]{2}(?:[-_][a-z]{2})?/?$|//[a-z]{2}\.[^/]+/?$"
    rf"|(?:^|/){words('usual_page')}(?:\.\w+|/)?$|/{words('address_account_action')}/?\?",
    re.IGNORECASE,
)


@dataclass(slots=True, eq=False)
class MeasuredRun:
    members: list[Block]
    # The size of all their text.
    bulk: int
    # The titles of a sample of the members.
    titles: list[Block]
    features: Features

    def overlaps(self, members: list[Block]) -> bool:
        """Whether the run and these members of another cover the same stretch of the page, at least in part."""
        return self.members[0].index < members[-1].end and members[0].index < self.members[-1].end


class Runs:
    """A page's most promising runs that have titles. Their features include those of the page."""

    def __init__(self, context: PageContext) -> None:
        self._context, outline = context, context.outline
        runs = [_without_fillers(members) for members in like_blocks(outline)]
        runs += linked_alike(outline, context.links[:MAX_LINKS], runs)
        ranked = sorted(((_promise(outline, members), members) for members in runs), key=lambda pair: -pair[0])
        measured, least_promise = [], 0.0
        self._dwarfed: list[list[Block]] = []
        for promise, members in ranked[:_MAX_RUNS]:
            if promise < least_promise:
                self._dwarfed.append(members)
            elif run := _measure(context, members):
                measured.append(run)
                least_promise = max(least_promise, _DWARFED * promise * _is_plain_list(run.features))
        unmeasured = self._dwarfed + [members for _, members in ranked[_MAX_RUNS:]]
        for members in _what_the_page_is_for(context, unmeasured):
            self._dwarfed = [one for one in self._dwarfed if one is not members]
            measured += filter(None, [_measure(context, members)])
        # The runs that could be the page's list.
        self.contenders = self._compared(measured, [])

    def outsiders(self) -> list[MeasuredRun]:
        """The runs that are too small beside a plain list to win. They are measured only to be offered as choices."""
        measured = [run for members in self._dwarfed if (run := _measure(self._context, members))]
        return self._compared(measured, self.contenders)

    def _compared(self, runs: list[MeasuredRun], others: list[MeasuredRun]) -> list[MeasuredRun]:
        for run in runs:
            run.features |= _beside_others(run, others + runs) | self._context.features
        return runs


def _is_plain_list(one: Features) -> bool:
    """Whether a run is much of the page's content, and has items with links or dates that are more than a menu's."""
    is_menu = one["aside"] or one["navigation"] or one["bare"] * (1 - one["wordy"]) > _MENU_LIKE
    return not is_menu and one["paragraphs"] <= HOLDS and min(one["share"], max(one["linked"], one["dated"])) > HOLDS


def _without_fillers(members: list[Block]) -> list[Block]:
    """Without the heading rows, spacers and second rows among items that have links."""
    linked = [block for block in members if block.longest]
    return linked if len(linked) >= max(2, SOME * len(members)) else members


def _promise(outline: Outline, members: list[Block]) -> float:
    """A cheap guess at a run's size and wordiness."""
    longest = sorted(block.longest or block.size // 4 for block in members)[len(members) // 2]
    zone = min(outline.zone(members[0]), outline.zone(members[-1]))
    size = float((min(len(members), _MANY_ITEMS) * _bulk_of(members)) ** 0.5)
    return size * _ZONE_WEIGHTS[zone] * max(min(longest / _FULL_TITLE, 1), _LEAST_WORDINESS)


def _what_the_page_is_for(context: PageContext, others: list[list[Block]]) -> list[list[Block]]:
    """The runs that a career or listing page is there for. A job or two are too small to be measured otherwise."""
    if not (context.is_career_page or context.features["listing_address"]):
        return []
    outline = context.outline
    links = (link for link in context.links[:MAX_LINKS] if not link.is_anchor and not is_side_link(link.node))
    own = [one for one in links if context.is_below(url := outline.address(one)) or context.is_vacancy(url)]
    own = [link for link in own if not _SIGNPOST.search(link.href[-_LINK_END:]) and not fields.is_in_prose(link)]
    if len(set(map(outline.target, own))) == 1:
        return [[lone_card(outline, own[0])]]
    holding = (run for run in others if own and run[0].holds(own[0]) and not run[0].holds(own[-1]))
    return list(holding)[:2]


def _bulk_of(members: list[Block]) -> int:
    bulk = sum(block.size or _PICTURE for block in members)
    if members[0].is_headline or members[0].tag == "tr":
        for block, following in pairwise(members):
            end = following.position - 1 if block.parent is following.parent else block.position + 1
            if end > block.position:
                bulk += sum(part.size for part in block.parent.children[block.position : end])
    return bulk


def _measure(context: PageContext, members: list[Block]) -> MeasuredRun | None:
    """None if the members have no titles."""
    outline, count, bulk = context.outline, len(members), _bulk_of(members)
    regions = regions_of(outline, spread(members, _SAMPLE), members)
    best = next(iter(title_options(outline, regions)), None)
    titled = [(one, title) for one, title in zip(regions, best.parts, strict=True) if title] if best else []
    if not best or len(titled) < min(2, count):
        return None

    if best.features["digits"] > HOLDS and all(map(_is_explained, regions)):
        return None

    def share(test: Callable[[Region, Block], object]) -> float:
        return sum(bool(test(*pair)) for pair in titled) / len(titled)

    found = zip(regions, fields.links(regions, best.parts), strict=True)
    links = list({link.href: link for one, link in found if link and not _leads_to_itself(link, one)}.values())
    links = links if len(links) >= min(2, count) else []
    linked = min(len(links) / len(titled), 1)
    dated = min(sum(map(bool, dates(outline, regions, best.parts))) / len(titled), 1)
    if not dated and (dated_titles(best.texts) or outside_date_selector(outline, regions)):
        dated = _LOOSELY_DATED
    pictured = sum(map(bool, fields.images(regions))) / len(regions)
    priced = share(lambda one, _: one.block.size < _MAX_CARD and _PRICE.search(outline.text(one.block)))
    versioned = share(lambda _, title: title.heading and has_version(outline.text(title.heading)))
    headed, detailed = share(_is_headed), share(_is_detailed)
    sizes = sorted(block.size + 1 for block in spread(members, _MANY_ITEMS))
    part = min(bulk / context.content_size, 1)
    wordy = min(sorted(title.size for _, title in titled)[len(titled) // 2] / _FULL_TITLE, 1)
    first = members[0]
    is_text = first.tag == "p" or (first.heading is first and not dated + versioned)
    names = " ".join(name for block in (first, first.parent, *first.children[:1]) for name in block.names.lasting)
    features: Features = {
        "count": scaled(count, _MANY_ITEMS),
        "few": max(5 - count, 0) / 3,
        "share": part**0.5,
        "uneven": scaled(sizes[-1] / sizes[len(sizes) // 2] - 1, 20),
        "long_items": min(bulk / count / 1_500, 1) * (1 - dated),
        "named_items": first.tag == "article" or bool(wording("item_name").search(names)),
        "paragraphs": is_text
        * (1 - sum(block.linked for block in members) / max(sum(block.size for block in members), 1)),
        "untitled": 1 - len(titled) / len(regions),
        "wordy": wordy,
        "headed": headed,
        "dated": dated,
        "versioned": versioned,
        "pictured": pictured,
        "offers": min(priced, pictured),
        "detailed": detailed,
        "bare": 1 - max(dated, versioned, headed, pictured, detailed),
        "crowded": share(_is_crowded),
        "linked": linked,
        "anchors": share(lambda _, title: title.link and title.link.is_anchor) * (1 - max(dated, versioned)),
        "questions": (1 - linked) * (1 - dated) * sum(text.endswith("?") for text in best.texts) / len(titled),
        "figures": (1 - linked) * (1 - max(dated, versioned, pictured)) * _share_of_digits(outline, regions),
    }
    features |= _without_links(context, first, features, is_short=bulk < _MAX_CARD * count)
    features |= {f"title_{name}": best.features[name] for name in _OF_TITLES}
    features |= _of_links(context, links, count, linked) | surroundings(context, first, members[-1])
    features |= _combinations(features, context, outweighs=count > _SAMPLE and bulk > 2 * context.content_size)
    return MeasuredRun(members, bulk, [title for _, title in titled], features)


def _share_of_digits(outline: Outline, regions: list[Region]) -> float:
    """From 0 to 1, where a third of the items' text is digits."""
    text = "".join(outline.text(region.block)[:_MAX_CARD] for region in regions)
    return min(3 * sum(map(str.isdigit, text)) / max(len(text), 1), 1)


def _without_links(context: PageContext, first: Block, one: Features, is_short: bool) -> Features:
    """Items without links must show in other ways that they are no part of a text."""
    unlinked, part = 1 - one["linked"], one["share"] ** 2
    is_marked = max(one["dated"], one["versioned"], context.is_career_page)
    is_expected = max(is_marked, context.features["listing_address"])
    is_card = is_short and not first.is_headline
    return {
        "unlinked_dated": unlinked * one["dated"] * one["detailed"],
        "unlinked_table": unlinked * (first.tag == "tr" and len(first.children) > 1) * part,
        "unlinked_cards": unlinked * is_card * max(one["headed"] * one["detailed"], one["named_items"]) * part,
        "unlinked_pair": unlinked * (one["few"] >= 1) * (1 - is_marked),
        "unlinked_labels": unlinked * (1 - is_expected) * (1 - one["wordy"]),
    }


def _combinations(one: Features, context: PageContext, outweighs: bool) -> Features:
    """Where one feature changes what another means, which a linear model cannot learn."""
    page = context.features
    has_jobs = max(one.get("vacancies", 0), one.get("below", 0), one["openings_heading"])
    is_one_thing = max(page["declared_article"], page["declared_product"], page["published"], one.get("siblings", 0))
    # Some sites keep their news in an element that is named as a menu.
    is_content = outweighs * one["dated"]
    return {
        "navigation": one["navigation"] * (1 - is_content),
        "aside": one["aside"] * (1 - is_content),
        # A release may link to its tag, and a paper to its author's page.
        "signposts": one.get("signposts", 0)
        * (1 - max(one["dated"], one["versioned"], one["wordy"] ** 2 * one["detailed"])),
        "siblings": one.get("siblings", 0) * (1 - one["share"]),
        "under_one_thing": is_one_thing
        * (one["prose_before"] > 0)
        * (1 - max(page["listing_address"], page["declared_list"], one["paged"])),
        "beside_vacancies": context.is_career_page * (1 - has_jobs) * one["own_heading"],
        "chapters": one["long_items"] * max(is_one_thing, page["shared_as_article"]),
        "many_cards": one["count"]
        * one["linked"]
        * one["share"]
        * max(one["pictured"], one["headed"])
        * (1 - one["long_items"]),
        "all_there_is": one["share"]
        * (1 - one["prose_before"])
        * (1 - one["prose_after"])
        * max(one["linked"], one["dated"]),
        "short_box": one["box_heading"] * (1 - one["paged"]) * (one["far_from_title"] > scaled(1, FAR)),
        "long_and_marked": one["count"] * one["linked"] * max(one["dated"], one["offers"]),
    }


def _of_links(context: PageContext, links: list[Block], count: int, linked: float) -> Features:
    if not links:
        return {}
    outline, page = context.outline, context.outline.page
    urls = list(map(outline.address, links))
    link_shape = LinkShape.shared_by(urls)

    def share(test: Callable[[str], object]) -> float:
        return linked * sum(bool(test(url)) for url in urls) / len(urls)

    is_one_thing = LinkShape.of(page.url).has("slug", "number")
    return {
        "alike": linked * max(Counter(map(LinkShape.rough, urls)).values()) / len(urls),
        "patterned": linked * link_shape.is_telling,
        "left_out": linked * share_left_out(context, link_shape, count),
        "slugs": share(lambda url: LinkShape.of(url).has("slug", "number", "year")),
        "below": share(context.is_below),
        "vacancies": share(context.is_vacancy),
        "siblings": linked * (is_one_thing and link_shape.is_telling and link_shape.loosened().fits(page.url)),
        "filters": share(lambda url: "?" in url and link_key(url).partition("?")[0] == context.place),
        "signposts": linked
        * sum(bool(_SIGNPOST.search(one.href[-_LINK_END:])) or is_side_link(one.node) for one in links)
        / len(links),
    }


def share_left_out(context: PageContext, link_shape: LinkShape, count: int) -> float:
    """Of the links in the page's content that are built like a list's, the share that it has no items for."""
    if not link_shape.is_telling:
        return 0
    alike = sum(link_shape <= target for target in context.targets)
    return max(1 - count / max(alike, 1), 0)


def _beside_others(run: MeasuredRun, runs: list[MeasuredRun]) -> Features:
    """How far the run only groups another's items, as departments do jobs, or is only a part of a longer run."""
    sections = part_of_list = 0.0
    for other in runs:
        if other is run or not run.overlaps(other.members):
            continue
        its = other.features
        has_own_items = its["linked"] * its["title_distinct"]
        if len(other.members) > len(run.members) and _holds_titles(other, run) and its["crowded"] < HOLDS:
            part_of_list = max(part_of_list, has_own_items * (1 - its["untitled"]))
        holders = _holders(other.members, run.members)
        if 0 < len(holders) < len(other.members) and other.bulk >= _MOST_OF_IT * _bulk_of(holders):
            sections = max(sections, has_own_items * (1 - its["title_is_label"]) * (1 - run.features["versioned"]))
    return {"sections": sections, "part_of_list": part_of_list}


def _holders(inner: list[Block], outer: list[Block]) -> list[Block]:
    """The members of `outer` that the inner ones lie in, or under. Empty unless all of them do."""
    starts = [block.index for block in outer]
    if inner[0].index <= starts[0] or not outer[-1].parent.holds(inner[-1]):
        return []
    holders = [outer[bisect_right(starts, block.index) - 1] for block in inner]
    pairs = spread(list(zip(holders, inner, strict=True)), _SAMPLE)
    is_inside = all(holder is not block and (holder.heading or holder.holds(block)) for holder, block in pairs)
    return list(dict.fromkeys(holders)) if is_inside else []


def _holds_titles(run: MeasuredRun, other: MeasuredRun) -> bool:
    """Whether all of the other's titles lie in the run's members."""
    starts = [block.index for block in run.members]
    return all(run.members[bisect_right(starts, title.index) - 1].holds(title) for title in other.titles)


def _is_explained(region: Region) -> bool:
    """Whether the item is a <dt> whose <dd> has a title. Where the <dt> is only a number, the <dd> is the item."""
    return region.block.tag == "dt" and any(part.heading or "title" in part.names.hints for part in region.trail_parts)


def _leads_to_itself(link: Block, region: Region) -> bool:
    """Whether the link leads to no page of the item's own, as those of comments and of a text's headings do."""
    name = link.href.partition("#")[2]
    return link.is_anchor or (bool(name) and any(part.node.get("id") == name for part in region.parts[:_TOP]))


def _is_headed(region: Region, title: Block) -> bool:
    return bool(title.heading) or region.block.tag == "dt" or "title" in title.names.hints | title.parent.names.hints


def _is_detailed(region: Region, title: Block) -> bool:
    """Whether there is more to the item than links."""
    plain = sum(block.size - block.linked for block in (region.block, *region.trail))
    rest = plain + title.link.size - title.size if title.link else plain - (title.size - title.linked)
    return rest >= _MIN_DETAIL or (not title.link and title.size > 2 * _FULL_TITLE)


def _is_crowded(region: Region, title: Block) -> bool:
    """Whether the item holds several titles, so that it is a row or a section of the list."""
    slot = fields.slot_of(title, region)
    return any(
        block.tag == title.tag
        and block.link is not title.link
        and 2 * block.size > title.size
        and not (block.link and title.link and block.link.href == title.link.href)
        and fields.slot_of(block, region) == slot
        for block in region.parts
    )
