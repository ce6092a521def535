"""The posts of a thread. Like texts are found first, and each one's post is the largest element around it alone.

A number inside a feature only sets its scale. The model "thread" weighs the result.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.html.context import PageContext, surroundings
from feedspiders.detect.html.dates import date_offers
from feedspiders.detect.html.fields import Offers, Parts, elect
from feedspiders.detect.html.measures import MeasuredRun
from feedspiders.detect.html.names import id_stem
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region, spread, tag_and_class
from feedspiders.detect.html.runs import cards_of
from feedspiders.detect.models import Features, scaled
from feedspiders.detect.shares import HALF, OVER_HALF
from feedspiders.markup import nodes
from feedspiders.markup.vocabulary import names_of, wording, words

# Only so many kinds of text are tried, and so many posts decide where a field is.
_MAX_KINDS, _SAMPLE = 16, 6
# Posts that make up less of the content than this are no thread. In the labelled threads, they are half of it or more.
_LEAST_SHARE = 0.1
# Sizes of text: the least that posts have on average, and the most that a name or a line of small print has.
_LEAST_TEXT, _MAX_NAME, _SMALL_PRINT = 25, 40, 60
# So many elements ahead of a post's text, and after it, may hold its fields.
_AROUND = 150
# So many elements at the start of a text may hold a title.
_OPENING = 10
# A post has its number in one of its first elements.
_TOP = 8
# A time of day, such as "10:45 pm", stands in so many characters at the end of a date.
_TIME_OF_DAY = 9
# What speaks for a text as the author's name. A link to a profile is surer than a class.
_PROFILE_WORTH, _NAMED_WORTH = 2, 1.5
_TEXT_TAGS = frozenset({"div", "td", "blockquote", "section", "article", "span", "p", "dd"})
_NUMBER = re.compile(r"\d+")
# A link that holds a session's id differs at each visit.
_SESSION = re.compile(r"=[0-9a-f]{26}")
_PERSON = re.compile(rf"(?:^|/){words('person_folder')}(?:/|\.php|\?)|memberlist|/@|[?&;]u=\d")


@dataclass(slots=True, eq=False)
class Posts:
    members: list[Block]
    # The regions of a sample of the posts, without the insides of their texts. `parts` has their fields.
    regions: list[Region]
    parts: dict[str, Parts]
    features: Features


def measure_posts(context: PageContext, runs: list[MeasuredRun]) -> list[Posts]:
    """The runs of texts that have a date or an author. The model "thread" says whether one is a thread's posts."""
    outline = context.outline
    by_members: dict[tuple[Block, ...], list[list[Block]]] = defaultdict(list)
    for texts in nlargest(_MAX_KINDS, _like_texts(outline), key=lambda texts: _plain_size(texts) * len(texts) ** 0.5):
        members = cards_of(texts)
        if sum(member.size for member in members) >= _LEAST_SHARE * context.content_size:
            by_members[tuple(members)].append(texts)
    measured = (_measure(context, list(members), _own_words(kinds)) for members, kinds in by_members.items())
    found = [posts for posts in measured if posts]
    for posts in found:
        posts.features["listed"] = max((_as_a_list(posts, run) for run in runs), default=0)
        posts.features["beside_list"] = max((_beside_them(posts, run) for run in runs), default=0)
    return found


def _beside_them(posts: Posts, run: MeasuredRun) -> float:
    """How far the run is a list above the posts, which are then the comments on it."""
    return (run.members[-1].end <= posts.members[0].index) * run.features["all_there_is"] * run.features["wordy"]


def _as_a_list(posts: Posts, run: MeasuredRun) -> float:
    """How far the run is the same items, with titles that lead to their own pages."""
    one = run.features
    is_same = run.overlaps(posts.members)
    sizes = sorted((len(posts.members), len(run.members)))
    is_titled = one["linked"] * one["wordy"] * (1 - one["title_digits"]) * (1 - one["title_in_prose"])
    return is_same * sizes[0] / sizes[1] * is_titled * one.get("alike", 0) * (1 - one.get("below", 0))


def _plain_size(blocks: Sequence[Block]) -> int:
    return sum(block.size - block.linked for block in blocks)


def _like_texts(outline: Outline) -> Iterator[list[Block]]:
    """Elements anywhere on the page that are named alike, without those inside another."""
    kinds: dict[object, list[Block]] = defaultdict(list)
    for block in outline.blocks:
        if block.size > block.linked and block.tag in _TEXT_TAGS and not block.link:
            name = block.node.get("itemprop") or block.names.lasting[:1] or id_stem(block.node.get("id", ""))
            # Quotations and notices may be named as the posts' texts are, but they stand in other elements.
            for key in (tag_and_class(block.parent), None)[: 1 + bool(name)]:
                same = kinds[block.tag, name, key]
                if not same or not same[-1].holds(block):
                    same.append(block)
    for blocks in dict.fromkeys(tuple(blocks) for blocks in kinds.values() if len(blocks) > 1):
        if _plain_size(blocks) >= _LEAST_TEXT * len(blocks):
            yield list(blocks)


def _own_words(kinds: list[list[Block]]) -> list[Block]:
    """Of nested texts, the innermost that still has most of the words, which leaves out bylines and signatures."""
    inner = [texts for texts in kinds if not wording("signature_name").search(names_of(texts[0].node))] or kinds
    cores = [texts for texts in inner if not any(other is not texts and _fills(other, texts) for other in inner)]
    return max(cores or inner, key=_plain_size)


def _fills(inner: list[Block], outer: list[Block]) -> bool:
    """Whether the inner texts are half of the outer ones, or the rest is about the same size in every post."""
    if not all(map(Block.holds, outer, inner)):
        return False
    rests = sorted(one.size - part.size for one, part in zip(outer, inner, strict=True))
    return _plain_size(inner) >= HALF * _plain_size(outer) or rests[-1] - rests[0] < 2 * _SMALL_PRINT


def _measure(context: PageContext, members: list[Block], texts: list[Block]) -> Posts | None:
    outline = context.outline
    sample = spread(list(zip(members, texts, strict=True)), _SAMPLE)
    if sum(member.end - member.index > text.end - text.index + 1 for member, text in sample) < len(sample) / 2:
        return None
    regions = [_region(outline, member, text) for member, text in sample]
    authors = elect(regions, (_author_offers(outline, region) for region in regions), quorum=HALF)
    dates = elect(regions, (_date_offers(outline, region) for region in regions), quorum=HALF)
    if not any(authors) and not any(dates):
        return None
    links = _own_links(outline, regions)
    names = [outline.text(author) for author in authors if author]
    sizes = sorted(text.size for text in texts)
    own_names = " ".join(names_of(block.node) for block in sample[-1])
    small_print = [
        " ".join(outline.own_text(part) for part in one.parts if 0 < part.own < _MAX_NAME) for one in regions
    ]

    def share(values: Iterator[object] | Parts) -> float:
        return sum(map(bool, values)) / len(regions)

    features: Features = {
        "count": scaled(len(members), 30),
        "share": min(sum(member.size for member in members) / context.content_size, 1) ** 0.5,
        "text_share": min(sum(sizes) / context.content_size, 1) ** 0.5,
        "uneven": scaled(sizes[-1] / max(sizes[0], 1) - 1, 30),
        "dated": share(dates),
        "authored": share(authors),
        "dated_and_authored": min(share(dates), share(authors)),
        "several_authors": len(set(names)) > 1,
        "own_links": share(links),
        "numbered": share(numbered_part(region) for region in regions),
        "named_posts": bool(wording("forum_post_name").search(own_names)),
        "forum_talk": share(wording("forum_talk").search(text) for text in small_print),
        "headlines": len(
            {
                link.href
                for one, (_, text) in zip(regions, sample, strict=True)
                if (link := _headline(outline, one, text))
            }
        )
        / len(regions),
        "linked_text": sum(text.linked for text in texts) / sum(sizes),
        "cut_short": share(outline.text(text).rstrip("] ").endswith(("…", "...")) for _, text in sample),
    }
    features |= surroundings(context, members[0], members[-1]) | context.features
    parts: dict[str, Parts] = {
        "description": [text for _, text in sample],
        "author": authors,
        "date": dates,
        "link": links,
    }
    return Posts(members, regions, parts, features)


def _region(outline: Outline, post: Block, text: Block) -> Region:
    before = outline.blocks[post.index : min(text.index, post.index + _AROUND)]
    return Region(post, [*before, text, *outline.blocks[text.end : min(post.end, text.end + _AROUND)]], [], [])


def _author_offers(outline: Outline, region: Region) -> Offers:
    offers: Offers = []
    for block in region.parts:
        if not 0 < block.size <= _MAX_NAME or not (block.own or block.href) or block.last_text - block.first_text > 1:
            continue
        marks = " ".join(f"{names_of(one.node)} {one.node.get('itemprop', '')}" for one in (block, block.parent))
        is_profile = block.link is not None and bool(_PERSON.search(block.link.href))
        worth = _PROFILE_WORTH * is_profile + _NAMED_WORTH * bool(wording("author_name").search(marks))
        text = outline.text(block)
        # An avatar may be one letter, and a member's figures link to the profile too.
        if worth and len(text) > 1 and not text[0].isdigit() and not spot_date(text):
            offers.append((block, (worth + bool(block.href)) / (1 + len(offers) / 3)))
    return offers


def _date_offers(outline: Outline, region: Region) -> Offers:
    # A post's date mostly has a time of day, and a member's has none.
    offers = (
        (block, worth + (":" in outline.text(block)[-_TIME_OF_DAY:]))
        for block, worth in date_offers(outline, region, None)
    )
    return [(block, worth) for block, worth in offers if not _tells_of_a_member(outline, block)]


def _tells_of_a_member(outline: Outline, date: Block) -> bool:
    """Whether a date is that on which the author joined, or edited the post."""
    around = next((one for one in (date.parent.parent, date.parent) if one.size <= _SMALL_PRINT), date)
    own, said = outline.text(date), outline.text(around)
    label = said[: max(said.find(own), 0)] or own
    return bool(wording("member_since").search(f"{label[:_SMALL_PRINT]} {names_of(date.node)}"))


def numbered_part(region: Region) -> Block | None:
    """The element near the top of a post whose id or name holds the post's number."""
    parts = islice(region.parts, _TOP)
    return next((one for one in parts if _NUMBER.search(one.node.get("id") or one.node.get("name") or "")), None)


def _own_links(outline: Outline, regions: list[Region]) -> Parts:
    """Links with two of three signs: a label such as a date or "#7", the post's number, and a place on a page."""

    def offers(region: Region) -> Iterator[tuple[Block, float]]:
        part = numbered_part(region)
        numbers = set(_NUMBER.findall(part.node.get("id") or part.node.get("name"))) if part else set()
        for link in region.parts:
            if (
                not link.href
                or _PERSON.search(link.href)
                or _SESSION.search(link.href)
                or nodes.is_side_link(link.node)
            ):
                continue
            text, has_place = outline.text(link), "#" in link.href
            is_dated = bool(spot_date(text)) and not _tells_of_a_member(outline, link)
            is_labelled = is_dated or text.startswith("#") or bool(link.heading)
            is_numbered = not numbers.isdisjoint(_NUMBER.findall(link.href))
            if is_labelled + is_numbered + has_place > 1:
                yield link, 1.0 + is_labelled + is_numbered

    links = elect(regions, (list(offers(region)) for region in regions), quorum=OVER_HALF)
    are_own = len({link.href for link in links if link}) == sum(map(bool, links))
    return links if are_own else [None] * len(regions)


def _headline(outline: Outline, region: Region, text: Block) -> Block | None:
    """A title that leads to another page, as the items of a blog or of a forum's index have."""
    opening = outline.blocks[text.index : min(text.end, text.index + _OPENING)]
    for link in (block for block in (*region.parts, *opening) if block.href and block.size):
        is_named = link.heading or "title" in link.names.hints | link.parent.names.hints
        is_title = is_named or (link.size > _MAX_NAME / 2 and not text.holds(link))
        is_elsewhere = is_title and "#" not in link.href and outline.target(link) != outline.own_target
        if is_elsewhere and not _PERSON.search(link.href) and not spot_date(outline.text(link)):
            return link
    return None
