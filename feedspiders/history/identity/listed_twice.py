"""Items that one page lists twice, as in its main list and in a box of top stories."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import key_without_placement, leads_to_one_article
from feedspiders.history.identity.pairing import differ
from feedspiders.history.identity.titles import is_nearly_same
from feedspiders.history.model import Entry

logger = logging.getLogger(__name__)


def first_mentions(drafts: Sequence[Entry], strict_ids: bool, site_name: str) -> list[int]:
    """The positions of the drafts that repeat no earlier one."""
    drafts = [draft.as_on_page() for draft in drafts]
    links = [key_without_placement(draft.link) for draft in drafts]
    uses = Counter(links)
    if len(uses) == len(drafts) and not any(draft.site_id for draft in drafts):
        return list(range(len(drafts)))
    positions = []
    mentions: dict[Hashable, list[Entry]] = defaultdict(list)
    for position, (draft, link) in enumerate(zip(drafts, links, strict=True)):
        is_article = uses[link] > 1 and leads_to_one_article(draft.link)
        most = thresholds.MOST_MENTIONS_OF_ARTICLE if is_article else thresholds.MOST_MENTIONS
        is_shared = draft.linkless or uses[link] > most or len(uses) == 1
        if draft.site_id:
            # Some feeds give one id to many items.
            earlier = mentions["id", draft.site_id, "" if strict_ids else draft.title]
        else:
            earlier = mentions["link", link, draft.title if is_shared else ""]
        if earlier and any(
            _is_same_item(draft, other, is_shared) for other in earlier[-thresholds.NAMESAKES_COMPARED :]
        ):
            logger.debug("%s: %r at %s is left out: the page lists it twice", site_name, draft.title, draft.link)
        else:
            earlier.append(draft)
            positions.append(position)
    return positions


def _is_same_item(draft: Entry, other: Entry, link_is_shared: bool) -> bool:
    if draft.site_id:
        return True
    if draft.linkless:
        # A draft that is not stored yet has a date only if that is a relative one.
        is_other_time = not draft.guid and not other.guid and differ(draft.date, other.date)
        is_same_text = draft.description_digest == other.description_digest
        return is_same_text and draft.date_text_digest == other.date_text_digest and not is_other_time
    is_other_date = differ(draft.date_text_digest, other.date_text_digest)
    if link_is_shared:
        return not is_other_date and not differ(draft.description_digest, other.description_digest)
    # Each box may spell an article's date in its own way.
    return is_nearly_same(draft.title, other.title) and (not is_other_date or leads_to_one_article(draft.link))
