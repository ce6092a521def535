"""Dates for new items that the page does not date. They are a second apart, so that readers keep the page's order."""

from collections.abc import Sequence

from feedspiders.history.model import Entry
from feedspiders.history.wrong_clock import CLOCK_SKEW


def arrival_dates(
    drafts: Sequence[Entry], matches: Sequence[Entry | None], stored: Sequence[Entry], now: float
) -> dict[int, int]:
    """The date of each new and undated draft, by its position."""
    undated = [at for at, match in enumerate(matches) if match is None and not drafts[at].date]
    if not undated:
        return {}
    older = _older_items(undated, drafts, matches, stored)
    newer = undated[: len(undated) - len(older)]
    # A long run of arrivals may itself reach into the future.
    horizon = now + CLOCK_SKEW + len(stored)
    latest = max((entry.date for entry in stored if entry.date <= horizon), default=0)
    top = max(int(now), latest + len(newer))
    bottom = min([int(now), *(match.date for match in matches if match)]) - 1
    dates = {position: top - rank for rank, position in enumerate(newer)}
    return dates | {position: max(bottom - rank, 1) for rank, position in enumerate(older)}


def _older_items(
    undated: list[int], drafts: Sequence[Entry], matches: Sequence[Entry | None], stored: Sequence[Entry]
) -> list[int]:
    """The undated drafts that a longer page shows below all known ones, on a site that adds at the top."""
    known = {position: match for position, match in enumerate(matches) if match}
    last = max(known, default=len(drafts))
    below = [position for position in undated if position > last]
    if len(below) < 2 or any(drafts[position].dating == "future" for position in below):
        return []
    listed = [entry for entry in stored if entry.last_seen is None and not entry.change_of]
    # Below a few pinned items, or on a page that lost all of its own, the list has only turned over.
    emptied_pages = {entry.page for entry in listed} - {drafts[position].page for position in known}
    if 2 * len(known) <= len(listed) or any(drafts[position].page in emptied_pages for position in below):
        return []
    first_date, last_date = known[min(known)].date, known[last].date
    # Items that arrived together are a second apart, so a wider gap shows that the upper ones came later.
    grew_at_top = first_date - last_date >= sum(last_date <= entry.date <= first_date for entry in stored)
    return below if last_date <= first_date and (grew_at_top or min(known) > 0) else []
