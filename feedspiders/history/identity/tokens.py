"""The parts of links and ids that say nothing about which item it is: tokens, and the numbers of rows.

Some sites put a session id in every link, as in /post/7?sid=a1b2. A part becomes such a token when it changes in all
links at once. Every later crawl checks that again, so a part that was wrongly taken for one counts again as soon as
items are seen to keep it.

A link such as #item-2, or a feed's guid such as 0, may only number the rows of a page, and so pass from item to item.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import (
    POSITION,
    date_in,
    is_next_issue,
    key_without,
    leads_to_one_article,
    parts_of,
)
from feedspiders.history.identity.pairing import Pairing, differ
from feedspiders.history.identity.titles import is_nearly_same
from feedspiders.history.model import Entry
from feedspiders.markup.links import link_key
from feedspiders.markup.vocabulary import words

# A segment of a path can be a token only if it looks random, unlike "June2026" or a slug.
_RANDOM = re.compile(r"\.?(?=.*\d[A-Za-z]+\d)(?!.*[a-z]{3}[-_])[\w=~-]{8,}|\d{9,}")
# Arguments that sessions and caches use. They are no issue numbers, even where they count up.
_TECHNICAL = re.compile(rf"\?{words('address_technical_argument')}", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_LAST_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?=\D*$)")
_TIMESTAMP = re.compile(r"1\d{9}(\d{3})?")


@dataclass(slots=True)
class _PartSeen:
    """What the page shows about one part of its links."""

    name: str
    # Its value in each link that has it.
    values: list[str] = field(default_factory=list)
    # How many of these links are as they were at the last crawl.
    kept: int = 0
    # Its old and new value, for each item that has kept its title and the rest of its link.
    changes: list[tuple[str, str]] = field(default_factory=list)
    # The number of items for which it changed along with the date.
    redated: int = 0
    # How many of its links name one article without it.
    beside_articles: int = 0

    @property
    def is_shared(self) -> bool:
        """A value that many links have at once cannot be an item's id."""
        return 2 * len(set(self.values)) <= len(self.values)

    @property
    def is_rank(self) -> bool:
        """A number that passes from item to item is a position in the list, and cannot be an item's id."""
        values = set(self.values)
        if not self.changes or len(values) < len(self.values) or not all(map(str.isdecimal, values)):
            return False
        counts_the_links = len(values) > 1 and max(map(float, values)) <= len(values)
        return counts_the_links or any(old in values for old, _ in self.changes)

    @property
    def numbers_issues(self) -> bool:
        """Whether it went on to a later date or number, as the links of a new agenda or a reposted ad do."""
        is_needless = self.name[0] == "?" and self.beside_articles >= thresholds.MANY_HEADLINES
        if self.is_shared and (is_needless or _TECHNICAL.fullmatch(self.name)):
            return False
        if not self.changes:
            return bool(self.redated)
        return all(self._is_later(old, new) for old, new in self.changes)

    def _is_later(self, old: str, new: str) -> bool:
        if _TIMESTAMP.fullmatch(new) and (self.is_shared or _TECHNICAL.fullmatch(self.name)):
            return False
        if self.is_shared and not date_in(new) and old.isdecimal() and new.isdecimal():
            return 0 < float(new) - float(old) <= thresholds.LONGEST_STEP
        return is_next_issue(old, new)

    def is_token(self, was_token: bool, links: int) -> bool:
        if self.is_rank:
            return True
        if self.numbers_issues:
            return False
        has_one_value = self.is_shared and len(set(self.values)) == 1
        if was_token and (has_one_value or not self.kept):
            return True
        if links == 1:
            return bool(self.changes) and self.name[0] == "?"
        if has_one_value:
            return len(self.changes) > self.kept
        # A few reposted items change their ids while the other items keep theirs.
        return len(self.changes) > max(self.kept, 1) and (self.is_shared or not self.kept)


def find_tokens(pairing: Pairing) -> tuple[tuple[str, ...], bool]:
    """The page's tokens, and whether none of them could be an item's id."""
    links = {link_key(draft.link): draft.link for draft in pairing.drafts}
    parts = _observe(pairing, links)
    tokens: list[_PartSeen] = []
    for part in sorted(parts, key=lambda part: len(part.changes), reverse=True):
        if part.is_token(part.name in pairing.rules.tokens, len(links)):
            names = (*(token.name for token in tokens), part.name)
            # A part that tells the page's links apart is needed, whatever else it does.
            if len({key_without(link, names) for link in links.values()}) == len(links):
                tokens.append(part)
    are_no_ids = all(token.is_shared or token.is_rank for token in tokens)
    return tuple(token.name for token in tokens), are_no_ids


def _observe(pairing: Pairing, links: dict[str, str]) -> list[_PartSeen]:
    """The parts that changed in a link, or were tokens before."""
    parts = {name: _PartSeen(name) for name in pairing.rules.tokens if name != POSITION}
    namesakes: dict[str, list[Entry]] = defaultdict(list)
    for entry in pairing.open_entries.values():
        namesakes[entry.title].append(entry)
    for draft in pairing.open_drafts.values():
        is_redated, changes = _least_change(draft, namesakes[draft.title][: thresholds.NAMESAKES_COMPARED], pairing)
        for name, change in changes.items():
            part = parts.setdefault(name, _PartSeen(name))
            if is_redated:
                part.redated += 1
            else:
                part.changes.append(change)
    if parts:
        listed = {link_key(entry.link) for entry in pairing.stored if entry.last_seen is None}
        for key, link in links.items():
            for name, value in parts_of(link).items():
                if name in parts:
                    parts[name].values.append(value)
                    parts[name].kept += key in listed
                    parts[name].beside_articles += leads_to_one_article(link.partition("?")[0])
    return list(parts.values())


def _least_change(draft: Entry, namesakes: list[Entry], pairing: Pairing) -> tuple[bool, dict[str, tuple[str, str]]]:
    """Whether the most similar namesake has another date, and the possible tokens in which its link differs."""
    options = []
    new = parts_of(draft.link) if namesakes else {}
    for entry in namesakes:
        old = parts_of(entry.link)
        changes = {
            name: (old.get(name, ""), new.get(name, "")) for name in {**old, **new} if old.get(name) != new.get(name)
        }
        if all(name[0] != "/" or (was and _RANDOM.fullmatch(now)) for name, (was, now) in changes.items()):
            options.append((pairing.dates.conflict(draft, entry), changes))
    return min(options, key=lambda option: (option[0], len(option[1])), default=(False, {}))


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
