"""Now and then, comparing what is new on a page with what the feed got. Nothing here fetches or stores.

A look notes the page's leads: the links and headings that could be items, each with its place. The next look then
knows which are new, and so which places gain items while the followed list stands still.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from feedspiders.extract.json_list import is_json
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.notes import Lookout
from feedspiders.markup.text import Node, clean_text
from feedspiders.markup.vocabulary import wording
from feedspiders.sources import placement
from feedspiders.sources.placement import mark_of

DAY = 86400

# The 25 real histories score the same at half and at twice each of the next four. They are replayed without their
# dates, so they say little of waiting.
# A wrong first choice should show soon, so at first each change of the page's links gets a look, and later each day.
_EARLY_LOOKS = 8
# New links at one or two looks may be an announcement. A place that gains them at this many looks is a living list.
_GAINS_OF_A_RIVAL = 3
# A list that has had new items may rest this long, or twice its longest rest, before that means anything.
_LEAST_PATIENCE = 7 * DAY
# In bytes, so that a few Chinese characters are enough. A shorter link is a button or a label.
_SHORTEST_LEAD = 12
# Bounds on the store: the leads of one look, the marks that are kept of earlier ones, and the places that gain.
_MOST_LEADS, _MOST_EARLIER, _MOST_PLACES = 600, 200, 50
# No array takes up more than this part of the leads, so that a long one hides no other.
_JSON_LISTS = 6


class Lead(NamedTuple):
    text: str
    # Its link as the page spells it, or an id.
    target: str
    place: str
    # Its element or, in JSON, the JMESPath of its array.
    node: Node = None
    path: str = ""

    @property
    def marks(self) -> list[str]:
        return [mark_of(part) for part in (self.text, self.target) if part]


@dataclass(frozen=True, slots=True)
class Look:
    # What the next look compares with.
    lookout: Lookout
    # Whether the followed list has had new items since the last look.
    has_gained: bool
    # The new leads in the content that the list does not hold, by their place.
    unread: dict[str, list[Lead]]


def is_overdue(before: Lookout | None, now: float) -> bool:
    """Whether the page must be read, even if it seems unchanged."""
    return before is not None and not 0 <= now - before.at < DAY


def wants_a_look(before: Lookout | None, page: Page, now: float) -> bool:
    """For a page whose list has no new item."""
    if before is None or is_overdue(before, now):
        return True
    return before.looks < _EARLY_LOOKS and links_digest(page) != before.links


def links_digest(page: Page) -> str:
    return mark_of(page.text if is_json(page) else " ".join(page.root.xpath("//a/@href", smart_strings=False)))


def unseen(rows: list[Row], before: Lookout) -> list[Row]:
    """The rows that were nowhere on the page at the last look."""
    seen = set(before.seen.split())
    return [row for row in rows if seen.isdisjoint(_lead_of(row).marks)]


def look(page: Page, listing: Listing, before: Lookout | None, now: float, last_new: float, json_path: str) -> Look:
    """`last_new` is when the feed last got an item, and `json_path` the item selector of a list in JSON."""
    leads = list(_leads_in_json(page.json) if is_json(page) else _leads_in_html(page))[:_MOST_LEADS]
    rows = [_lead_of(row) for row in listing.rows[:_MOST_LEADS]]
    own_places = _own_places(leads, listing, json_path)
    marks = dict.fromkeys(mark for lead in (*rows, *leads) for mark in lead.marks)
    if not is_json(page):
        marks |= dict.fromkeys(map(_section_mark, placement.empty_sections(page.root)))
    earlier = before.seen.split() if before else []
    after = replace(
        before or Lookout(),
        at=now,
        looks=before.looks + 1 if before else 1,
        links=links_digest(page),
        seen=" ".join([*marks, *[mark for mark in earlier if mark not in marks][:_MOST_EARLIER]]),
    )
    # While the list has no rows, `beside` stays as it was, since what is there now may be the list itself, redesigned.
    if listing.rows or not (before and before.at):
        beside = dict.fromkeys(lead.place for lead in leads if lead.place not in own_places)
        after = replace(after, beside=" ".join(beside), says_no_results=placement.follows_no_results(listing))
    if not (before and before.at):
        return Look(replace(after, still_since=now), False, {})

    seen, held = set(earlier), {mark for row in rows for mark in row.marks}
    unread: dict[str, list[Lead]] = {}
    for lead in leads:
        is_new = lead.place not in own_places and seen.isdisjoint(lead.marks) and held.isdisjoint(lead.marks)
        if is_new and (lead.node is None or placement.is_in_content(lead.node)):
            unread.setdefault(lead.place, []).append(lead)
    if last_new > before.at or unseen(listing.rows[:_MOST_LEADS], before):
        rest = max(before.longest_rest, now - before.still_since, 1)
        return Look(replace(after, gains={}, still_since=now, longest_rest=rest), True, unread)
    # A box that shows other things at each request is no list that gains items.
    steady = {lead.place for lead in leads if not seen.isdisjoint(lead.marks)}
    gaining = [place for place in unread if place in steady or place not in before.beside or now - before.at >= DAY]
    gains = before.gains | {place: before.gains.get(place, 0) + 1 for place in gaining}
    return Look(replace(after, gains=dict(list(gains.items())[-_MOST_PLACES:])), False, unread)


def rivals_in(seen: Look, now: float) -> list[list[Lead]]:
    """The new leads of each place that keeps gaining items, once the followed list has stood still for too long."""
    lookout = seen.lookout
    patience = max(_LEAST_PATIENCE, 2 * lookout.longest_rest) if lookout.longest_rest else 0
    if now - lookout.still_since < patience:
        return []
    return [leads for place, leads in seen.unread.items() if lookout.gains.get(place, 0) >= _GAINS_OF_A_RIVAL]


def opens_section(node: Node, before: Lookout) -> bool:
    """Whether it stands under a heading whose section was empty at an earlier look."""
    return _section_mark(placement.heading_text_above(node, ["h2"])) in before.seen.split()


def _section_mark(heading: str) -> str:
    return mark_of(f"empty section {heading}")


def holds_any(listing: Listing, leads: list[Lead]) -> bool:
    marks, nodes = {mark for lead in leads for mark in lead.marks}, {lead.node for lead in leads} - {None}
    return any(
        not marks.isdisjoint(_lead_of(row).marks) or (row.node is not None and not nodes.isdisjoint(row.node.iter()))
        for row in listing.rows
    )


def _lead_of(row: Row) -> Lead:
    title, link = (row.values.get(field, [""])[0] for field in ("title", "link"))
    return Lead(clean_text(title), link, "")


def _own_places(leads: list[Lead], listing: Listing, json_path: str) -> set[str]:
    """The places of the leads that belong to the followed list."""
    places = set(placement.places_of(listing, json_path))
    if nodes := {row.node for row in listing.rows} - {None}:
        inside = (lead for lead in leads if lead.node in nodes or not nodes.isdisjoint(lead.node.iterancestors()))
        return places | {lead.place for lead in inside}
    # A JMESPath that joins several arrays has the place of none of them, so they are found by the items' titles.
    if places.isdisjoint(lead.place for lead in leads):
        titles = {_lead_of(row).text for row in listing.rows}
        return places | {lead.place for lead in leads if lead.path and lead.text in titles}
    return places


def _leads_in_html(page: Page) -> Iterator[Lead]:
    place_of = placement.Places()
    headings = "//*[self::h2 or self::h3 or self::h4 or self::summary][not(.//a or ancestor::a)]"
    for node in page.root.xpath(f"//a[@href] | {headings}"):
        text = clean_text(node.text_content())
        is_headed = node.tag == "a" and (node.getparent().tag in ("h2", "h3", "h4") or len(node) > 0)
        if len(text.encode(errors="replace")) >= _SHORTEST_LEAD or (text and is_headed):
            yield Lead(text, node.get("href", ""), place_of(node), node)


def _leads_in_json(document: Any) -> Iterator[Lead]:
    """The objects in its arrays. What lies inside those belongs to them."""
    waiting: list[tuple[tuple[str, ...], Any]] = [((), document)]
    while waiting:
        keys, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [((*keys, name), member) for name, member in value.items()]
        elif isinstance(value, list):
            place, path = mark_of(".".join(keys)), ".".join(map(json.dumps, keys)) or "@"
            for row in (row for row in value[: _MOST_LEADS // _JSON_LISTS] if isinstance(row, dict)):
                text, target = _value_under(wording("json_row_name"), row), _value_under(wording("json_row_id"), row)
                yield Lead(clean_text(text), target, place, path=path)


def _value_under(key: re.Pattern[str], row: dict[str, Any]) -> str:
    return next((str(value) for name, value in row.items() if key.fullmatch(name)), "")
