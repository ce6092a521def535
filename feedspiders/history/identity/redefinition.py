"""Knowing items again after the selectors changed, when the same item may give another link, title or date."""

from collections import Counter
from urllib.parse import unquote

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import change_between, is_next_issue, parts_of
from feedspiders.history.identity.pairing import Pairing, differ
from feedspiders.history.identity.titles import plain
from feedspiders.history.model import Entry


def by_content_after_redefinition(pairing: Pairing) -> None:
    if not pairing.rules.redefined:
        return
    known = list(pairing.pairs())
    # If other items kept their links or descriptions, this one would have too, and another value means a new item.
    links_held = any(not draft.linkless and pairing.link_of(draft) == pairing.link_of(entry) for draft, entry in known)
    descriptions_held = any(
        draft.description_digest and draft.description_digest == entry.description_digest for draft, entry in known
    )
    uses = Counter(entry.link for entry in pairing.stored)

    def could_be_relinked(draft: Entry, entry: Entry) -> bool:
        if entry.last_seen is not None:
            return False
        old, new = pairing.link_of(entry), pairing.link_of(draft)
        if old == new or draft.linkless or entry.linkless or uses[entry.link] > 1:
            return True
        if draft.site_id and not entry.site_id and not links_held:
            # Ids are given to sites whose links do not last, and a store that was rebuilt from its feed lacks them.
            return True
        has_same_text = bool(draft.text_digest) and draft.text_digest == entry.text_digest
        has_other_form = parts_of(draft.link).keys() != parts_of(entry.link).keys()
        # Any one of these signs is also true of some new items.
        if sum((not links_held, has_same_text, has_other_form)) < 2:
            return False
        return not is_next_issue(old, new) and not change_between(old, new, draft.title).is_like_a_repost

    def could_be_same(draft: Entry, entry: Entry) -> bool:
        says_more = descriptions_held and differ(draft.description_digest, entry.description_digest)
        return could_be_relinked(draft, entry) and not says_more and not pairing.dates.conflict(draft, entry)

    pairing.pair(lambda entry: entry.text_digest or None, could_be_relinked)
    pairing.pair(lambda entry: plain(entry.title), could_be_same)
    pairing.pair_unique(_ascii_only, lambda draft, entry: entry.last_seen is None)
    _pair_by_part_of_title(pairing)


def _ascii_only(entry: Entry) -> bytes:
    """Another `encoding` changes all that is not ASCII, in the title and in the link."""
    return f"{unquote(entry.link)} {entry.title}".encode("ascii", "ignore").replace(b" ", b"")


def _pair_by_part_of_title(pairing: Pairing) -> None:
    """A template or pattern adds to a title or takes from it."""
    if len(pairing.open_drafts) * len(pairing.open_entries) > thresholds.TITLE_PAIRS_COMPARED:
        return
    for position, draft in list(pairing.open_drafts.items()):
        alike = [
            entry
            for entry in pairing.open_entries.values()
            if entry.last_seen is None
            and draft.title != entry.title
            and (f" {entry.title} " in f" {draft.title} " or f" {draft.title} " in f" {entry.title} ")
            and pairing.link_of(entry) == pairing.link_of(draft)
            and pairing.may_be(draft, entry)
        ]
        if len(alike) == 1:
            pairing.join(position, alike[0])
