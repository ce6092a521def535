"""Telling items of one title apart by their dates."""

from collections.abc import Callable, Sequence

from feedspiders.history.model import Entry
from feedspiders.threads import cached_property

_HOUR, _DAY = 3600, 86400


def differ(one: object, other: object) -> bool:
    """A missing value contradicts nothing."""
    return bool(one and other and one != other)


class Dates:
    """Compares the date of an item on the page with that of a stored one. Without two dates, neither test holds."""

    def __init__(
        self,
        drafts: Sequence[Entry],
        stored: Sequence[Entry],
        read_date: Callable[[Entry], int],
        now: float,
        redefined: bool,
    ) -> None:
        self._drafts, self._stored, self._read_date = drafts, stored, read_date
        self._now, self._redefined = now, redefined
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
