"""Items that one page lists twice."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from feedspiders.extract.links import link_key
from feedspiders.history.model import Entry
from feedspiders.history.pairing import NAMESAKES_COMPARED, differ


def first_mentions(drafts: Sequence[Entry], strict_ids: bool) -> list[int]:
    """The positions of the drafts that repeat no earlier one."""
    positions = []
    mentions: dict[Hashable, list[Entry]] = defaultdict(list)
    for position, draft in enumerate(drafts):
        # Some feeds give one id to many items.
        by_id = draft.site_id and (draft.site_id, "" if strict_ids else draft.title)
        earlier = mentions[by_id or (link_key(draft.link), draft.title)]
        if not earlier or not any(_repeats(draft, other) for other in earlier[-NAMESAKES_COMPARED:]):
            earlier.append(draft)
            positions.append(position)
    return positions


def _repeats(draft: Entry, other: Entry) -> bool:
    if draft.site_id:
        return True
    if draft.linkless:
        # A draft that is not stored yet has a date only if that is a relative one.
        is_other_time = not draft.guid and not other.guid and differ(draft.date, other.date)
        return (draft.description_digest, draft.date_text_digest) == (
            other.description_digest,
            other.date_text_digest,
        ) and not is_other_time
    return not differ(draft.description_digest, other.description_digest) and not differ(
        draft.date_text_digest, other.date_text_digest
    )
