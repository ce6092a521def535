"""Where on its page a list stands. Selectors that outlive a redesign may match the right things in the wrong place."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from feedspiders.extract.rows import Listing, Row
from feedspiders.markup.links import clean_link, link_shape
from feedspiders.markup.text import Node, clean_text, text_of

if TYPE_CHECKING:
    from feedspiders.sources.reader import UrlReader

# A wrapper such as "has-sidebar" holds the content too, so these count only at the start of a name.
_SIDE_NAME = re.compile(r"(?<!\S)(sidebar|ads?|adverts?|sponsored|most-?read|popular)(?![a-z])", re.I)
_BYGONE = re.compile(r"\b(past|previous|closed|expired|filled|archive[ds]?|archiv|vergangene?|passés|pasados)\b", re.I)
_HEADINGS = ("h1", "h2", "h3", "h4")
# A bound, since every crawl that reads a page looks.
_LOOKED_AT = 8
# A shorter link is a button, such as "Next page".
_SHORTEST_TITLE = 12


def is_aside(listing: Listing) -> bool:
    """Whether all of a list is in a sidebar, a menu or a footer."""
    ends = (*listing.rows[:1], *listing.rows[-1:])
    return bool(ends) and all(row.node is not None and _is_in_side_box(row.node) for row in ends)


def is_bygone(row: Row) -> bool:
    """Whether a row stands under a heading such as "Past events"."""
    for holder in () if row.node is None else (row.node, *islice(row.node.iterancestors(), 3)):
        if (heading := next(holder.itersiblings(*_HEADINGS, preceding=True), None)) is not None:
            return bool(_BYGONE.search(text_of(heading, " ")))
    return False


def _passed_over(listing: Listing) -> Iterator[str]:
    """The links of what stands among the rows and looks like an item, but is no row."""
    if not listing.rows or (first := listing.rows[0].node) is None or (parent := first.getparent()) is None:
        return
    rows = {row.node for row in listing.rows}
    others = islice((node for node in parent.iterchildren("*") if node not in rows), _LOOKED_AT)
    anchors = (anchor for node in others if not _is_variant(node, first) for anchor in node.iter("a"))
    hrefs = [one.get("href", "") for one in anchors if len(clean_text(text_of(one, " "))) >= _SHORTEST_TITLE]
    if not hrefs:
        return

    def absolute(href: str) -> str:
        return clean_link(href, listing.base_url) or listing.url

    own = {absolute(row.values["link"][0]) for row in listing.rows[:_LOOKED_AT] if "link" in row.values}
    shapes = set(map(link_shape, own))
    yield from (link for link in map(absolute, hrefs) if link not in own and link_shape(link) in shapes)


def stands_alone(listing: Listing) -> bool:
    """Whether a list is in the page's content, and leaves out nothing like its items."""
    return not is_aside(listing) and not any(_passed_over(listing))


def is_displaced(listing: Listing, reader: "UrlReader") -> bool:
    """Whether selectors that gave a list in the content now give a sidebar, or pass over new items."""
    return _stood_alone(reader) and (is_aside(listing) or bool(missed_link(listing, reader)))


def missed_link(listing: Listing, reader: "UrlReader") -> str | None:
    """A new item among rows that are all old. A site may give its new look only to what it adds."""
    # A selector with a condition leaves things out on purpose.
    if not _stood_alone(reader) or any(sign in (reader.site.item_selector or "") for sign in "[:"):
        return None
    link = next((link for link in _passed_over(listing) if not reader.known.has_link(link)), None)
    return link if link and not reader.known.count_new(listing) else None


def _stood_alone(reader: "UrlReader") -> bool:
    return bool(reader.remembered and reader.remembered.stood_alone)


def _is_in_side_box(node: Node) -> bool:
    for holder in node.iterancestors():
        if holder.tag in ("main", "body"):
            break
        if holder.tag in ("aside", "nav", "footer"):
            return True
        if _SIDE_NAME.search(f"{holder.get('class', '')} {holder.get('id', '')}"):
            return True
    return False


def _is_variant(node: Node, row: Node) -> bool:
    """A selector that takes "job remote" and leaves "job onsite" does so on purpose."""
    names, row_names = (set(one.get("class", "").split()) for one in (node, row))
    return names != row_names and not names.isdisjoint(row_names)
