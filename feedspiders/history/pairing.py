"""Pairing a page's items with stored entries, one kind of evidence at a time."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice

from feedspiders.history.model import Entry

Evidence = Callable[[Entry], Hashable | None]

# A bound, so that a page of namesakes stays quick.
NAMESAKES_COMPARED = 20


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


def differ(one: object, other: object) -> bool:
    """A missing value contradicts nothing."""
    return bool(one and other and one != other)


class Pairing:
    def __init__(self, drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules) -> None:
        self.drafts, self.stored, self.rules = drafts, stored, rules
        self.matches: list[Entry | None] = [None] * len(drafts)
        self.open_drafts = dict(enumerate(drafts))
        # Those that are still listed get the first chance.
        by_presence = sorted(stored, key=lambda entry: entry.last_seen is not None)
        self.open_entries = {entry.guid: entry for entry in by_presence}

    @property
    def settled(self) -> bool:
        return not self.open_drafts or not self.open_entries

    def pair(self, evidence: Evidence, allowed: Callable[[Entry, Entry], bool] | None = None) -> None:
        """Pair the open drafts and entries whose evidence is equal."""
        if self.settled:
            return
        wanted = {position: key for position, draft in self.open_drafts.items() if (key := evidence(draft)) is not None}
        candidates: dict[Hashable, deque[Entry]] = defaultdict(deque)
        for entry in self.open_entries.values() if wanted else ():
            candidates[evidence(entry)].append(entry)
        for position, key in wanted.items():
            draft, queue = self.drafts[position], candidates[key]
            for entry in islice(queue, NAMESAKES_COMPARED):
                if self.may_be(draft, entry) and (allowed is None or allowed(draft, entry)):
                    queue.remove(entry)
                    self.join(position, entry)
                    break

    def pair_unique(self, evidence: Evidence, allowed: Callable[[Entry, Entry], bool] | None = None) -> None:
        """Like `pair`, for evidence that counts only where no other item on the page or in the history shares it."""
        if self.settled:
            return
        wanted = {evidence(draft) for draft in self.open_drafts.values()} - {None}
        if wanted.isdisjoint(map(evidence, self.open_entries.values())):
            return
        on_page, in_store = Counter(map(evidence, self.drafts)), Counter(map(evidence, self.stored))
        self.pair(lambda entry: key if on_page[key := evidence(entry)] == in_store[key] == 1 else None, allowed)

    def may_be(self, draft: Entry, entry: Entry) -> bool:
        if self.rules.redefined or not differ(draft.site_id, entry.site_id):
            return True
        return (
            not self.rules.strict_ids
            and draft.title == entry.title
            and not differ(draft.date_text_digest, entry.date_text_digest)
        )

    def join(self, position: int, entry: Entry) -> None:
        self.matches[position] = entry
        del self.open_drafts[position], self.open_entries[entry.guid]
