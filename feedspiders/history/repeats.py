"""Items that one page lists twice."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from feedspiders.extract.links import link_key
from feedspiders.history.model import Entry
from feedspiders.history.pairing import NAMESAKES_COMPARED, differ


def first_mentions(drafts: Sequence[Entry], strict_markers: bool) -> list[int]:
    """The positions of the drafts that repeat no earlier one."""
    positions = []
    mentions: dict[Hashable, list[Entry]] = defaultdict(list)
    for position, draft in enumerate(drafts):
        # Some feeds give one id to many items.
        by_marker = draft.marker and (draft.marker, "" if strict_markers else draft.title)
        earlier = mentions[by_marker or (link_key(draft.link), draft.title)]
        if not earlier or not any(_repeats(draft, other) for other in earlier[-NAMESAKES_COMPARED:]):
            earlier.append(draft)
            positions.append(position)
    return positions


def _repeats(draft: Entry, other: Entry) -> bool:
    if draft.marker:
        return True
    if draft.linkless:
        # A draft that is not stored yet has a date only if that is a relative one.
        is_other_time = not draft.guid and not other.guid and differ(draft.date, other.date)
        return (draft.gist, draft.stamp) == (other.gist, other.stamp) and not is_other_time
    return not differ(draft.gist, other.gist) and not differ(draft.stamp, other.stamp)
