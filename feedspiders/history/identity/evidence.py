"""Which stored entry is each item on the page?

The evidence is tried in order, strongest first, and each entry is given to one item at most. An item that no evidence
fits is new: losing an item is worse than repeating one. The debug log has a line for each decision.
"""

import logging
from collections.abc import Callable, Sequence

from feedspiders.history.identity.article_numbers import by_article_number
from feedspiders.history.identity.moves import by_move, by_title_date_and_summary
from feedspiders.history.identity.pairing import Pairing, Rules
from feedspiders.history.identity.redefinition import by_content_after_redefinition
from feedspiders.history.identity.same_link import (
    by_link,
    by_link_without_tokens,
    by_respelled_link,
    by_thread,
    by_values_at_shared_link,
)
from feedspiders.history.identity.tokens import ids_number_rows
from feedspiders.history.model import Entry

logger = logging.getLogger(__name__)

# By its name in the log, a function that pairs the drafts and entries that it fits.
Evidence = dict[str, Callable[[Pairing], None]]


def by_guid(pairing: Pairing) -> None:
    """A draft has a guid if its row is unchanged, so that it was taken from the store as it is."""
    for position, draft in enumerate(pairing.drafts):
        if entry := pairing.open_entries.get(draft.guid):
            pairing.join(position, entry)


def _by_site_id(pairing: Pairing) -> None:
    rules = pairing.rules
    if not any(draft.site_id for draft in pairing.open_drafts.values()):
        return
    if not rules.strict_ids and ids_number_rows(pairing):
        pairing.trusts_ids = False
        return
    (pairing.pair if rules.strict_ids else pairing.pair_unique)(lambda entry: entry.site_id or None)
    if rules.redefined:
        # New selectors may read another kind of id, so the ids count only if some item has kept its own.
        pairing.trusts_ids = any(draft.site_id and draft.site_id == entry.site_id for draft, entry in pairing.pairs())


EVIDENCE: Evidence = {
    "its unchanged row": by_guid,
    # One that the user or a spider chose always decides. A feed's own can be overruled.
    "the site's id": _by_site_id,
    # Whatever the title, the scheme, a "www." or the order of arguments.
    "its link": by_link,
    # Notices that all lead to /status, or have no link.
    "its values at a shared link": by_values_at_shared_link,
    # /post/7?sid=a1b2 is /post/7?sid=c3d4.
    "its link without tokens": by_link_without_tokens,
    # /budget?ref=hero is /budget?ref=list.
    "another spelling of its link": by_respelled_link,
    # /t/4711#reply3 is /t/4711#reply19.
    "its thread": by_thread,
    # /news/talks-91267535.html is /town/mayor-91267535.html.
    "its article number": by_article_number,
    "its title, date and summary": by_title_date_and_summary,
    # /posts/3 is /articles/story-3/ when the other posts moved too.
    "its title after a move": by_move,
    # After an edit, a repair, another layout or an upgrade.
    "its content under new selectors": by_content_after_redefinition,
}


def recognise(
    drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules, evidence: Evidence = EVIDENCE
) -> tuple[list[Entry | None], tuple[str, ...]]:
    """For each draft the stored entry that it is, or None for a new item; and the tokens that the links carry."""
    # An entry that announces a change is on no page, so only its own guid leads to it.
    items, entries = ([entry.as_on_page() for entry in side if not entry.change_of] for side in (drafts, stored))
    pairing = Pairing(items, entries, rules)
    for name, pair in evidence.items():
        if not pairing.settled:
            pairing.evidence = name
            pair(pairing)
    for draft in pairing.open_drafts.values():
        logger.debug(
            "%s: %r at %s is new: no evidence ties it to a stored item", rules.site_name, draft.title, draft.link
        )

    by_its_guid = {entry.guid: entry for entry in stored}
    found = (match and by_its_guid[match.guid] for match in pairing.matches)
    matches = [by_its_guid.get(draft.guid) if draft.change_of else next(found) for draft in drafts]
    return matches, rules.tokens if pairing.tokens is None else pairing.tokens
