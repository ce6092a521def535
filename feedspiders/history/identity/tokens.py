"""Some sites put a session id in every link, as in /post/7?sid=a1b2. Such a part is a token, and is ignored.

A part becomes a token when it changes in all links at once. Every later crawl checks that again, so a part that was
wrongly taken for one counts again as soon as items are seen to keep it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from feedspiders.history.identity.link_changes import date_in, is_next_issue
from feedspiders.history.identity.link_parts import POSITION, key_without, parts_of
from feedspiders.history.identity.pairing import NAMESAKES_COMPARED, Pairing
from feedspiders.history.model import Entry
from feedspiders.markup.links import link_key

# A segment of a path can be a token only if it looks random, unlike "June2026" or a slug.
_RANDOM = re.compile(r"\.?(?=.*\d[A-Za-z]+\d)(?!.*[a-z]{3}[-_])[\w=~-]{8,}|\d{9,}")
# Arguments that sessions and caches use. They are no issue numbers, even where they count up.
_TECHNICAL = re.compile(
    r"\?(_|[kstv]|ts|cb|ver|rev|sid|key|(auth|sess|rand|nocache|cache|time|token|nonce|expire)\w*)", re.I
)
_TIMESTAMP = re.compile(r"1\d{9}(\d{3})?")
# A value that all links share and that leaps further than this is drawn at random, and numbers no meeting or issue.
_LONGEST_STEP = 1_000


@dataclass(slots=True)
class _Part:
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

    @property
    def is_shared(self) -> bool:
        """A value that many links have at once cannot be an item's id."""
        return 2 * len(set(self.values)) <= len(self.values)

    @property
    def is_rank(self) -> bool:
        """Nor can a number that passes from item to item."""
        values = set(self.values)
        if not self.changes or len(values) < len(self.values) or not all(map(str.isdecimal, values)):
            return False
        counts_the_links = len(values) > 1 and max(map(float, values)) <= len(values)
        return counts_the_links or any(old in values for old, _ in self.changes)

    @property
    def numbers_issues(self) -> bool:
        """Whether it went on to a later date or number, as the links of a new agenda or a reposted ad do."""
        if self.is_shared and _TECHNICAL.fullmatch(self.name):
            return False
        if not self.changes:
            return bool(self.redated)
        return all(self._is_later(old, new) for old, new in self.changes)

    def _is_later(self, old: str, new: str) -> bool:
        if _TIMESTAMP.fullmatch(new) and (self.is_shared or _TECHNICAL.fullmatch(self.name)):
            return False
        if self.is_shared and not date_in(new) and old.isdecimal() and new.isdecimal():
            return 0 < float(new) - float(old) <= _LONGEST_STEP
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
    tokens: list[_Part] = []
    for part in sorted(parts, key=lambda part: len(part.changes), reverse=True):
        if part.is_token(part.name in pairing.rules.tokens, len(links)):
            names = (*(token.name for token in tokens), part.name)
            # A part that tells the page's links apart is needed, whatever else it does.
            if len({key_without(link, names) for link in links.values()}) == len(links):
                tokens.append(part)
    are_no_ids = all(token.is_shared or token.is_rank for token in tokens)
    return tuple(token.name for token in tokens), are_no_ids


def _observe(pairing: Pairing, links: dict[str, str]) -> list[_Part]:
    """The parts that changed in a link, or were tokens before."""
    parts = {name: _Part(name) for name in pairing.rules.tokens if name != POSITION}
    namesakes: dict[str, list[Entry]] = defaultdict(list)
    for entry in pairing.open_entries.values():
        namesakes[entry.title].append(entry)
    for draft in pairing.open_drafts.values():
        is_redated, changes = _least_change(draft, namesakes[draft.title][:NAMESAKES_COMPARED], pairing)
        for name, change in changes.items():
            part = parts.setdefault(name, _Part(name))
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
