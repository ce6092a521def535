"""Items that one page lists twice, as in its main list and in a box of top stories."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from feedspiders.history.link_parts import key_without_placement
from feedspiders.history.model import Entry
from feedspiders.history.namesakes import differ
from feedspiders.history.pairing import NAMESAKES_COMPARED
from feedspiders.history.titles import is_nearly_same

logger = logging.getLogger(__name__)

# A link that is listed more often than this is a page such as /status, on which many items appear.
_MOST_MENTIONS = 3


def first_mentions(drafts: Sequence[Entry], strict_ids: bool) -> list[int]:
    """The positions of the drafts that repeat no earlier one."""
    drafts = [draft.as_on_page() for draft in drafts]
    links = [key_without_placement(draft.link) for draft in drafts]
    uses = Counter(links)
    if len(uses) == len(drafts) and not any(draft.site_id for draft in drafts):
        return list(range(len(drafts)))
    positions = []
    mentions: dict[Hashable, list[Entry]] = defaultdict(list)
    for position, (draft, link) in enumerate(zip(drafts, links, strict=True)):
        is_shared = draft.linkless or uses[link] > _MOST_MENTIONS or len(uses) == 1
        if draft.site_id:
            # Some feeds give one id to many items.
            earlier = mentions["id", draft.site_id, "" if strict_ids else draft.title]
        else:
            earlier = mentions["link", link, draft.title if is_shared else ""]
        if earlier and any(_repeats(draft, other, is_shared) for other in earlier[-NAMESAKES_COMPARED:]):
            logger.debug("%r at %s is left out: the page lists it twice", draft.title, draft.link)
        else:
            earlier.append(draft)
            positions.append(position)
    return positions


def _repeats(draft: Entry, other: Entry, link_is_shared: bool) -> bool:
    if draft.site_id:
        return True
    if draft.linkless:
        # A draft that is not stored yet has a date only if that is a relative one.
        is_other_time = not draft.guid and not other.guid and differ(draft.date, other.date)
        is_same_text = draft.description_digest == other.description_digest
        return is_same_text and draft.date_text_digest == other.date_text_digest and not is_other_time
    if differ(draft.date_text_digest, other.date_text_digest):
        return False
    if link_is_shared:
        return not differ(draft.description_digest, other.description_digest)
    return is_nearly_same(draft.title, other.title)
