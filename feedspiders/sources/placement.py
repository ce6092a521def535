"""Where on its page something stands. Selectors that outlive a redesign may match the right things in a wrong place."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, takewhile
from zlib import crc32

from feedspiders.extract.rows import Listing, Row
from feedspiders.markup.link_shapes import LinkShape
from feedspiders.markup.links import clean_link
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.markup.vocabulary import names_of, naming, wording, words

_HEADINGS = ("h1", "h2", "h3", "h4")
# The real pages and histories score the same at half and at twice each number here but `_SECTIONS`.
# Every crawl that reads a page comes here, so it looks at only this many of a row's neighbours and ancestors.
_NEIGHBOURS, _HOLDERS = 8, 3
# The name of a box may stand further up, past a card's own wrappers.
_HOLDERS_TO_A_BOX = 2 * _HOLDERS
# So many sections of a page are checked for being empty.
_SECTIONS = 30
# A shorter link is a button, such as "Next page".
_SHORTEST_TITLE = 12
# A longer text is no notice.
_LONGEST_NOTICE = 300
# A box's heading is as short as "Most read this week".
_LONGEST_BOX_HEADING = 30
_NUMBER = re.compile(r"\d+")
# What a JMESPath holds besides the keys that lead to its list.
_SUBSCRIPT = re.compile(r'\[[^\]]*\]|"')


def mark_of(text: str) -> str:
    """A few characters that stand for a text in the store."""
    return f"{crc32(text.encode(errors='replace')) >> 2:08x}"


def is_aside(listing: Listing) -> bool:
    """Whether all of a list is in a sidebar, a menu or a footer."""
    ends = (*listing.rows[:1], *listing.rows[-1:])
    return bool(ends) and all(row.node is not None and _is_in_side_box(row.node) for row in ends)


def is_in_content(node: Node) -> bool:
    """Whether it is in no sidebar, menu or footer, and in no box such as "Most read"."""
    if _is_in_side_box(node) or is_under_teaser_heading(node):
        return False
    # The page's own title, or a longer heading, may hold such a word for other reasons.
    if len(heading := heading_text_above(node, _HEADINGS[1:])) <= _LONGEST_BOX_HEADING and wording(
        "busy_box_heading"
    ).search(heading):
        return False
    holders = islice(node.iterancestors(), _HOLDERS_TO_A_BOX)
    return not any(naming("promotion_name", "comments_name", "ticker_name").search(names_of(one)) for one in holders)


def is_under_teaser_heading(node: Node) -> bool:
    return node is not None and bool(wording("teaser_heading").match(heading_text_above(node)))


def is_bygone(rows: Sequence[Row], json_path: str = "") -> bool:
    """Whether a row stands under a heading such as "Past events", or under such a key."""
    names = (json_path.replace("_", " ") if row.node is None else heading_text_above(row.node) for row in rows)
    return any(map(naming("bygone").search, map(str.lower, names)))


def follows_no_results(listing: Listing) -> bool:
    """Whether a notice such as "No results for nurse" stands just above the list."""
    if not listing.rows or (first := listing.rows[0].node) is None:
        return False
    holders = (first, *islice(first.iterancestors(), _HOLDERS))
    above = (node for one in holders for node in islice(one.itersiblings("*", preceding=True), _HOLDERS))
    texts = (text_of(node, " ") for node in above if len(node) <= _NEIGHBOURS and node.get("hidden") is None)
    return any(len(text) <= _LONGEST_NOTICE and wording("no_results").search(text) for text in map(clean_text, texts))


def left_out(listing: Listing) -> Iterator[str]:
    """The links of what stands among the rows and looks like an item, but is no row."""
    if not listing.rows or (first := listing.rows[0].node) is None or (parent := first.getparent()) is None:
        return
    rows = {row.node for row in listing.rows}
    others = islice((node for node in parent.iterchildren("*") if node not in rows), _NEIGHBOURS)
    anchors = (anchor for node in others if not _is_variant(node, first) for anchor in node.iter("a"))
    hrefs = [one.get("href", "") for one in anchors if len(clean_text(text_of(one, " "))) >= _SHORTEST_TITLE]
    if not hrefs:
        return

    def absolute(href: str) -> str:
        return clean_link(href, listing.base_url) or listing.url

    own = {absolute(row.link) for row in listing.rows[:_NEIGHBOURS] if row.link}
    shapes = set(map(LinkShape.rough, own))
    yield from (link for link in map(absolute, hrefs) if link not in own and LinkShape.rough(link) in shapes)


class Places:
    """Names the place of an element by the tags and first classes above it. All items of one list share theirs."""

    def __init__(self) -> None:
        self._paths: dict[Node, str] = {}

    def __call__(self, node: Node) -> str:
        unnamed, path = [], ""
        for holder in node.iterancestors():
            if holder in self._paths:
                path = self._paths[holder]
                break
            unnamed.append(holder)
        for holder in reversed(unnamed):
            # The body's classes tell of the page's state, and numbers tell of single items.
            names = "" if holder.tag in ("html", "body") else holder.get("class", "").strip().partition(" ")[0]
            path = self._paths[holder] = mark_of(f"{path} {holder.tag}.{_NUMBER.sub('', names)}")
        return path


def places_of(listing: Listing, json_path: str = "") -> list[str]:
    """The places of the first links of a few of its rows."""
    if json_path:
        return [mark_of(_SUBSCRIPT.sub("", json_path).removeprefix("@"))]
    step = max(1, len(listing.rows) // _NEIGHBOURS)
    nodes, place_of = (row.node for row in listing.rows[::step] if row.node is not None), Places()
    return [place_of(next(node.iter("a"), next(node.iter(*_HEADINGS), node))) for node in nodes]


def empty_sections(root: Node) -> Iterator[str]:
    """The headings with no more below them than a notice, such as "No openings at the moment"."""
    for heading in islice(root.xpath("//h2[not(.//a or ancestor::a)]"), _SECTIONS):
        below = list(islice(takewhile(lambda node: node.tag != "h2", heading.itersiblings("*")), _HOLDERS + 1))
        if len(below) > _HOLDERS or any(next(node.iter("li", "tr", *_HEADINGS), None) is not None for node in below):
            continue
        has_links = any(not href.startswith("mailto:") for node in below for href in node.xpath(".//@href"))
        if not has_links and sum(len(clean_text(text_of(node, " "))) for node in below) <= _LONGEST_NOTICE:
            yield clean_text(text_of(heading, " "))


def heading_text_above(node: Node, tags: Sequence[str] = _HEADINGS) -> str:
    for holder in (node, *islice(node.iterancestors(), _HOLDERS + 1)):
        if (heading := next(holder.itersiblings(*tags, preceding=True), None)) is not None:
            return clean_text(text_of(heading, " "))
    return ""


@cache
def _side_name() -> re.Pattern[str]:
    """A wrapper such as "has-sidebar" holds the content too, so these count only at the start of a name."""
    return re.compile(rf"(?<!\S){words('sidebar_name', 'advert_name', 'ranking_name')}s?(?![a-z])")


def _is_in_side_box(node: Node) -> bool:
    for holder in node.iterancestors():
        if holder.tag in ("main", "body"):
            break
        if holder.tag in ("aside", "nav", "footer") or _side_name().search(names_of(holder)):
            return True
    return False


def _is_variant(node: Node, row: Node) -> bool:
    """A selector that takes "job remote" and leaves "job onsite" does so on purpose."""
    names, row_names = (set(one.get("class", "").split()) for one in (node, row))
    return names != row_names and not names.isdisjoint(row_names)
