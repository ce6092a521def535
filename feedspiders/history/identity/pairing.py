"""Pairing a page's items with stored entries, one kind of evidence at a time.

A draft is an item as the page gives it, before it has a guid. Drafts and entries are open until they are paired.
"""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import Literal

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import key_without
from feedspiders.history.identity.titles import is_nearly_same
from feedspiders.history.model import Entry
from feedspiders.markup.text import that_could_give
from feedspiders.threads import cached_property

logger = logging.getLogger(__name__)

# What a draft and an entry must have in common, or None for one that lacks it.
Key = Callable[[Entry], Hashable | None]
# A further test of a draft and an entry.
PairTest = Callable[[Entry, Entry], bool]
Field = Literal["link", "title"]

_HOUR, _DAY = 3600, 86400


@dataclass(frozen=True, slots=True)
class Rules:
    # The parts of links that earlier crawls found to be tokens.
    tokens: tuple[str, ...] = ()
    # The user or a spider chose the ids, so two different ones are always two items.
    strict_ids: bool = False
    # The selectors changed or stopped matching, so the same item may now have another link or title.
    redefined: bool = False
    # When the page was read, for judging relative dates.
    now: float = 0
    # The date that the page gives a draft, or 0. Reading one is slow, so only namesakes are asked for theirs.
    read_date: Callable[[Entry], int] = lambda draft: 0
    # The last crawl found nothing new, which shows that the site's links do not change at each request.
    was_steady: bool = False
    # How earlier releases would have stored a link.
    former_spellings: Callable[[str], Collection[str]] = lambda link: ()
    # For the log.
    site_name: str = ""


class Pairing:
    def __init__(self, drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules) -> None:
        self.drafts, self.stored, self.rules = drafts, stored, rules
        self.dates = Dates(drafts, stored, rules)
        self.matches: list[Entry | None] = [None] * len(drafts)
        self.open_drafts = dict(enumerate(drafts))
        # Those that are still listed get the first chance.
        by_presence = sorted(stored, key=lambda entry: entry.last_seen is not None)
        self.open_entries = {entry.guid: entry for entry in by_presence}
        # The name of the evidence that is being tried, for the log.
        self.evidence = ""
        # The parts of this page's links that are tokens, which `link_of` ignores. None until they have been looked for.
        self.tokens: tuple[str, ...] | None = None
        # Whether the site's ids mean what the stored ones do, so that two different ones speak against a pair.
        self.trusts_ids = True

    @property
    def settled(self) -> bool:
        return not self.open_drafts or not self.open_entries

    def link_of(self, entry: Entry) -> str:
        return key_without(entry.link, self.tokens or ())

    @property
    def link_field(self) -> Field | None:
        """The `part_of` for `link_of`. None with tokens: taking one out may join what stood on its two sides."""
        return None if self.tokens else "link"

    def pairs(self) -> Iterator[tuple[Entry, Entry]]:
        """The drafts and entries that are paired so far."""
        return ((draft, entry) for draft, entry in zip(self.drafts, self.matches, strict=True) if entry)

    def pair(self, key: Key, allowed: PairTest | None = None) -> None:
        """Pair the open drafts and entries whose keys are equal."""
        if self.settled:
            return
        wanted = {at: value for at, draft in self.open_drafts.items() if (value := key(draft)) is not None}
        candidates: dict[Hashable, deque[Entry]] = defaultdict(deque)
        for entry in self.open_entries.values() if wanted else ():
            candidates[key(entry)].append(entry)
        for position, value in wanted.items():
            draft, queue = self.drafts[position], candidates[value]
            for entry in islice(queue, thresholds.NAMESAKES_COMPARED):
                if self.may_be(draft, entry) and (allowed is None or allowed(draft, entry)):
                    queue.remove(entry)
                    self.join(position, entry)
                    break

    def pair_unique(self, key: Key, allowed: PairTest | None = None, part_of: Field | None = None) -> None:
        """Like `pair`, for a key that counts only where no other item on the page or in the history has it."""
        if self.could_pair(key, part_of):
            on_page, in_store = Counter(map(key, self.drafts)), Counter(map(key, self.stored))
            self.pair(lambda entry: value if on_page[value := key(entry)] == in_store[value] == 1 else None, allowed)

    def could_pair(self, key: Key, part_of: Field | None = None) -> bool:
        """Whether any open draft has the key of an open entry.

        `part_of` makes that quick in a long history. It is only for a key that is this field with parts left out.
        """
        wanted = set() if self.settled else {key(draft) for draft in self.open_drafts.values()} - {None}
        entries: Collection[Entry] = self.open_entries.values() if wanted else ()
        if part_of:
            entries = that_could_give([str(value) for value in wanted], entries, attrgetter(part_of))
        return not wanted.isdisjoint(map(key, entries))

    def may_be(self, draft: Entry, entry: Entry) -> bool:
        """Different ids mean different items, unless the user did not choose the ids and title and date agree."""
        if not self.trusts_ids or not differ(draft.site_id, entry.site_id):
            return True
        return (
            not self.rules.strict_ids
            and draft.title == entry.title
            and not differ(draft.date_text_digest, entry.date_text_digest)
        )

    def is_same_headline(self, draft: Entry, entry: Entry) -> bool:
        return is_nearly_same(draft.title, entry.title) and not self.dates.conflict(draft, entry)

    def join(self, position: int, entry: Entry) -> None:
        draft = self.open_drafts.pop(position)
        del self.open_entries[entry.guid]
        self.matches[position] = entry
        name, evidence = self.rules.site_name, self.evidence
        logger.debug("%s: %r at %s is known by %s, as %s", name, draft.title, draft.link, evidence, entry.guid)


def differ(one: object, other: object) -> bool:
    """Whether both values are there and are not equal."""
    return bool(one and other and one != other)


class Dates:
    """Compares the date of an item on the page with that of a stored one. Without two dates, no test holds."""

    def __init__(self, drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules) -> None:
        self._drafts, self._stored, self._read_date = drafts, stored, rules.read_date
        self._now, self._redefined = rules.now, rules.redefined
        self._read: dict[int, int] = {}

    def of(self, entry: Entry) -> int:
        """The date that the page gave an item, or 0."""
        if entry.guid:
            return entry.date if entry.dating == "page" else 0
        if id(entry) not in self._read:
            self._read[id(entry)] = entry.date or self._read_date(entry)
        return self._read[id(entry)]

    def agree(self, draft: Entry, entry: Entry) -> bool:
        if draft.date_text_digest and draft.date_text_digest == entry.date_text_digest:
            return True
        return self._gap(draft, entry) == 0

    def fit(self, draft: Entry, entry: Entry) -> bool:
        """Like `agree`, as far as a relative date can tell."""
        return self.agree(draft, entry) or (self._gap(draft, entry) is not None and not self.conflict(draft, entry))

    def conflict(self, draft: Entry, entry: Entry) -> bool:
        if self.agree(draft, entry):
            return False
        gap = self._gap(draft, entry) or 0
        if not draft.date_text_digest:
            # "1 day ago" may mean nearly two, so a relative date is as vague as it is old.
            return bool(self._now) and gap > max(self._now - self.of(draft), 0) + _HOUR
        if differ(draft.date_text_digest, entry.date_text_digest) and not self._are_respelled:
            return True
        # Another spelling may gain or lose the time of day.
        return gap >= _DAY

    def _gap(self, draft: Entry, entry: Entry) -> int | None:
        return abs(self.of(draft) - self.of(entry)) if self.of(entry) and self.of(draft) else None

    @cached_property
    def _are_respelled(self) -> bool:
        """Whether the site writes its dates in a new way: then no known item has its old spelling."""
        if self._redefined:
            return True
        before = {
            (entry.title, entry.description_digest): entry.date_text_digest
            for entry in self._stored
            if entry.last_seen is None
        }
        spellings = [
            (draft.date_text_digest, before.get((draft.title, draft.description_digest))) for draft in self._drafts
        ]
        changed = {new for new, old in spellings if differ(new, old)}
        return len(before) > 1 and len(changed) > 1 and not any(new and new == old for new, old in spellings)
