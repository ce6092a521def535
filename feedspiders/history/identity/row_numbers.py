"""Ids and links that only number the rows of a page, and so pass from item to item."""

import re
from collections.abc import Sequence

from feedspiders.history.identity.link_parts import POSITION
from feedspiders.history.identity.namesakes import differ
from feedspiders.history.identity.pairing import Pairing
from feedspiders.history.identity.titles import is_nearly_same
from feedspiders.markup.links import link_key

_NUMBER = re.compile(r"\d+")
_LAST_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?=\D*$)")


def ids_number_rows(pairing: Pairing) -> bool:
    """Whether the ids are small numbers that start at 0, that passed from item to item, or that no item kept."""
    drafts = [draft for draft in pairing.drafts if draft.site_id]
    numbers = _last_numbers([draft.site_id for draft in drafts])
    if not 1 < len(numbers) == len(drafts) or max(numbers) > len(numbers):
        return False
    if numbers == list(range(len(numbers))):
        return True
    listed = {entry.site_id: entry for entry in pairing.stored if entry.last_seen is None}
    former_ids = {(entry.title, entry.link): site_id for site_id, entry in listed.items()}
    holders = [(draft, listed[draft.site_id]) for draft in drafts if draft.site_id in listed]
    if any(differ(draft.site_id, former_ids.get((draft.title, draft.link))) for draft, _ in holders):
        return True
    return bool(holders) and not any(
        draft.title == entry.title or (draft.link == entry.link and not draft.linkless) for draft, entry in holders
    )


def links_number_rows(pairing: Pairing) -> bool:
    """Whether links such as #item-2 name a place on the page."""
    now = {link_key(draft.link): draft.title for draft in pairing.drafts}
    if POSITION in pairing.rules.tokens:
        # It holds until the site gives its items real links. A later page goes on counting.
        rows = len(pairing.drafts) + len(pairing.stored)
        return 2 * sum(number <= rows for number in _last_numbers(list(now))) >= len(now)
    before = {link_key(entry.link): entry.title for entry in pairing.stored if entry.last_seen is None}
    taken_over = [key for key, title in before.items() if now.get(key, title) != title]
    if not taken_over:
        return False
    elsewhere = {(title, _NUMBER.sub("", key)) for key, title in now.items() if before.get(key) != title}
    shifted = [key for key in taken_over if (before[key], _NUMBER.sub("", key)) in elsewhere]
    needed = 1 if all("#" in key for key in now) else 2
    if sum(number <= len(pairing.drafts) for number in _last_numbers(shifted)) >= needed:
        return True
    # No item is left to be seen shifting, but links that count 1, 2, 3 down the page all have other titles.
    counts_down_the_page = _last_numbers(list(now)) in (list(range(len(now))), list(range(1, len(now) + 1)))
    return (
        counts_down_the_page
        and len(taken_over) == len(now) > 2
        and not pairing.rules.redefined
        and not any(is_nearly_same(before[key], now[key]) for key in taken_over)
    )


def _last_numbers(texts: Sequence[str]) -> list[int]:
    return [int(found[0]) for found in map(_LAST_NUMBER.search, texts) if found]
