"""Which stored entry is each item on the page?

The strongest evidence is tried first, and each entry is given to one item at most.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from feedspiders.extract.links import link_key
from feedspiders.history.model import Entry
from feedspiders.history.tokens import find_tokens, key_without

Evidence = Callable[[Entry], Hashable | None]

# A shorter description, such as "Bug fixes.", does not tell items apart.
_TELLING_DESCRIPTION = 50
_MAX_TITLE_COMPARISONS = 100_000


@dataclass(frozen=True, slots=True)
class Rules:
    # The parts of links that earlier crawls found to be tokens.
    tokens: tuple[str, ...] = ()
    # The user or a spider chose the markers, so two different ones are always two items.
    strict_markers: bool = False
    # The selectors changed or stopped matching, so the same item may now have another link or title.
    redefined: bool = False


def without_repeats(drafts: Sequence[Entry]) -> list[Entry]:
    """Drop the second mention of an item that a page lists twice."""
    kept: list[Entry] = []
    mentions: dict[Hashable, list[Entry]] = defaultdict(list)
    for draft in drafts:
        earlier = mentions[draft.marker or (link_key(draft.link), draft.title)]
        # Only the latest few are compared, so that a page of namesakes stays quick.
        if not any(_repeats(draft, other) for other in earlier[-20:]):
            earlier.append(draft)
            kept.append(draft)
    return kept


def _repeats(draft: Entry, other: Entry) -> bool:
    if draft.marker or (draft.gist, draft.stamp) == (other.gist, other.stamp):
        return True
    return not draft.linkless and not _differ(draft.gist, other.gist) and not _differ(draft.stamp, other.stamp)


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def recognise(
    drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules
) -> tuple[list[Entry | None], tuple[str, ...]]:
    """For each draft the stored entry that it is, or None for a new item; and the tokens that the links carry."""
    pairing = _Pairing(drafts, stored, rules)
    pairing.pair(lambda entry: entry.guid or None)
    pairing.pair(lambda entry: entry.marker or None)
    if pairing.settled:
        return pairing.matches, rules.tokens
    _pair_by_link(pairing, ())
    tokens = rules.tokens
    if not pairing.settled and (tokens := find_tokens(drafts, stored, rules.tokens)):
        _pair_by_link(pairing, tokens)
    if rules.redefined:
        _pair_across_definitions(pairing)
    return pairing.matches, tokens


class _Pairing:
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
            draft, queue = self.drafts[position], candidates.get(key)
            if queue and self.may_be(draft, queue[0]) and (allowed is None or allowed(draft, queue[0])):
                self.join(position, queue.popleft())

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
        if self.rules.redefined or not _differ(draft.marker, entry.marker):
            return True
        return not self.rules.strict_markers and draft.title == entry.title and not _differ(draft.stamp, entry.stamp)

    def join(self, position: int, entry: Entry) -> None:
        self.matches[position] = entry
        del self.open_drafts[position], self.open_entries[entry.guid]


def _pair_by_link(pairing: _Pairing, tokens: tuple[str, ...]) -> None:
    keys = {entry.link: key_without(entry.link, tokens) for entry in (*pairing.drafts, *pairing.stored)}
    if {keys[draft.link] for draft in pairing.open_drafts.values()}.isdisjoint(
        keys[entry.link] for entry in pairing.open_entries.values()
    ):
        return
    pairing.pair(lambda entry: (keys[entry.link], entry.title, entry.gist, entry.stamp))
    pairing.pair_unique(lambda entry: None if entry.linkless else keys[entry.link])

    # What is left shares its link or has none, so its other values must tell.
    same_day = _same_day_test(pairing)
    pairing.pair(lambda entry: (keys[entry.link], entry.title, entry.gist), same_day)
    pairing.pair(lambda entry: (keys[entry.link], entry.title, entry.stamp) if entry.stamp else None)
    pairing.pair_unique(
        lambda entry: (keys[entry.link], entry.title),
        lambda draft, entry: (
            same_day(draft, entry) and (entry.last_seen is None or not _differ(draft.gist, entry.gist))
        ),
    )
    pairing.pair(
        lambda entry: (keys[entry.link], entry.title),
        lambda draft, entry: same_day(draft, entry) and not _differ(draft.gist, entry.gist),
    )
    pairing.pair_unique(
        lambda entry: (keys[entry.link], entry.gist) if len(entry.description) >= _TELLING_DESCRIPTION else None,
        same_day,
    )


def _same_day_test(pairing: _Pairing) -> Callable[[Entry, Entry], bool]:
    """Two dates mean two items, unless no stored date is on the page any more: then the site respelled them all."""
    listed = {(entry.title, entry.gist): entry.stamp for entry in pairing.stored if entry.last_seen is None}
    stamps = [(draft.stamp, listed.get((draft.title, draft.gist), "")) for draft in pairing.drafts]
    respelled = len(listed) > 1 and len({new for new, old in stamps if _differ(new, old)}) > 1
    respelled = respelled and not any(new and new == old for new, old in stamps)
    return lambda draft, entry: respelled or pairing.rules.redefined or not _differ(draft.stamp, entry.stamp)


def _pair_across_definitions(pairing: _Pairing) -> None:
    def listed(draft: Entry, entry: Entry) -> bool:
        return entry.last_seen is None

    pairing.pair(lambda entry: entry.wording or None, listed)
    pairing.pair(lambda entry: (entry.title, entry.stamp), listed)
    pairing.pair(lambda entry: entry.title, listed)
    pairing.pair_unique(lambda entry: entry.gist or None, listed)
    if len(pairing.open_drafts) * len(pairing.open_entries) > _MAX_TITLE_COMPARISONS:
        return
    # A template or pattern adds to a title or takes from it.
    for position, draft in list(pairing.open_drafts.items()):
        alike = [
            entry
            for entry in pairing.open_entries.values()
            if listed(draft, entry)
            and link_key(entry.link) == link_key(draft.link)
            and (f" {entry.title} " in f" {draft.title} " or f" {draft.title} " in f" {entry.title} ")
        ]
        if len(alike) == 1:
            pairing.join(position, alike[0])
