"""Knowing an item by its link. Where items share a link or have none, their other values must tell them apart."""

from collections import Counter
from collections.abc import Hashable

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import (
    POSITION,
    key_of_thread,
    key_without_placement,
    leads_to_a_forum,
    leads_to_one_article,
)
from feedspiders.history.identity.pairing import Pairing, PairTest, differ
from feedspiders.history.identity.titles import (
    has_same_numbers,
    has_telling_description,
    is_nearly_same,
    name_one_topic,
    plain,
    without_numbers,
    words_shared,
)
from feedspiders.history.identity.tokens import find_tokens, links_number_rows
from feedspiders.history.model import Entry
from feedspiders.markup.links import link_key
from feedspiders.markup.text import html_to_text


def by_link(pairing: Pairing) -> None:
    if links_number_rows(pairing):
        pairing.tokens = (POSITION,)
    else:
        _pair_by_own_link(pairing)


def by_values_at_shared_link(pairing: Pairing) -> None:
    link, dates = pairing.link_of, pairing.dates
    if not pairing.could_pair(link, pairing.link_field):
        return

    def same_day(draft: Entry, entry: Entry) -> bool:
        return not dates.conflict(draft, entry)

    def is_only_edited(draft: Entry, entry: Entry) -> bool:
        # With no namesake to mistake it for, a relative date that a cache has frozen must not make an item new.
        is_same_day = not draft.date_text_digest or same_day(draft, entry)
        return is_same_day and (entry.last_seen is None or _descriptions_fit(draft, entry))

    def is_only_retitled(draft: Entry, entry: Entry) -> bool:
        return has_telling_description(entry) and has_same_numbers(draft.title, entry.title) and same_day(draft, entry)

    # From all values being equal down to a single one.
    pairing.pair(lambda entry: (link(entry), entry.title, entry.description_digest, entry.date_text_digest), same_day)
    pairing.pair(lambda entry: (link(entry), entry.title, entry.date_text_digest) if entry.date_text_digest else None)
    pairing.pair_unique(lambda entry: (link(entry), entry.title), is_only_edited)
    pairing.pair(
        lambda entry: (link(entry), entry.title),
        lambda draft, entry: _descriptions_fit(draft, entry) and same_day(draft, entry),
    )
    pairing.pair_unique(lambda entry: (link(entry), entry.description_digest), is_only_retitled)
    _pair_without_label(pairing, lambda draft, entry: _descriptions_fit(draft, entry) and same_day(draft, entry))


def by_link_without_tokens(pairing: Pairing) -> None:
    if pairing.tokens == (POSITION,):
        return
    pairing.tokens, are_no_ids = find_tokens(pairing)
    if pairing.tokens:
        # A token that could be the item's id never joins two different titles.
        _pair_by_own_link(pairing, None if are_no_ids else pairing.is_same_headline)
        by_values_at_shared_link(pairing)


def by_respelled_link(pairing: Pairing) -> None:
    if pairing.tokens != (POSITION,):
        _pair_by_former_spelling(pairing)
        _pair_across_boxes(pairing)


def by_thread(pairing: Pairing) -> None:
    """A forum links each topic to its latest reply, so /t/4711#reply3 becomes /t/4711#reply19."""

    def key(entry: Entry) -> str | None:
        return None if entry.linkless else key_of_thread(entry.link)

    def is_same_topic(draft: Entry, entry: Entry) -> bool:
        # In a list of the latest comments, the next one by the same author has the same title and another text.
        texts = [html_to_text(one.description) for one in (draft, entry)]
        is_other_text = min(map(len, texts)) >= thresholds.COMMENT and words_shared(*texts) < thresholds.SAME_TEXT
        # A forum may count replies and pages in a title in any way. Elsewhere #ch4 may be the next chapter.
        titles = (without_numbers(one.title) if leads_to_a_forum(one.link) else one.title for one in (draft, entry))
        # At the very same link, such as a member's profile, only the values tell items apart.
        return draft.link != entry.link and name_one_topic(*titles) and not is_other_text

    if not pairing.could_pair(key, part_of="link"):
        return
    # Where one page has two links into a thread or a document, the place in it is what tells the items apart.
    listed = [entry for entry in pairing.stored if entry.last_seen is None]
    for side in (pairing.drafts, listed):
        keys = [key(entry) for entry in {entry.link: entry for entry in side}.values() if key(entry)]
        if len(set(keys)) < len(keys):
            return
    if len(pairing.drafts) > 1:
        pairing.pair(key, is_same_topic)


def _descriptions_fit(draft: Entry, entry: Entry) -> bool:
    return not differ(draft.description_digest, entry.description_digest)


def _pair_by_own_link(pairing: Pairing, allowed: PairTest | None = None) -> None:
    pairing.pair_unique(lambda entry: None if entry.linkless else pairing.link_of(entry), allowed, pairing.link_field)


def _pair_without_label(pairing: Pairing, allowed: PairTest) -> None:
    """A title may lose a first or last word such as "New" or "Latest". One that gains a word may be news."""
    for kept_words in (slice(None), slice(1, None), slice(-1)):

        def key(entry: Entry, kept_words: slice = kept_words) -> Hashable | None:
            words = plain(entry.title).split() if entry.last_seen is None else []
            # Only the stored title, which has a guid, is shortened.
            words = words[kept_words] if entry.guid else words
            return (pairing.link_of(entry), *words) if len(words) > 1 else None

        pairing.pair_unique(
            key, lambda draft, entry: has_same_numbers(draft.title, entry.title) and allowed(draft, entry)
        )


def _pair_by_former_spelling(pairing: Pairing) -> None:
    spellings = {id(draft): pairing.rules.former_spellings(draft.link) for draft in pairing.open_drafts.values()}
    if not any(spellings.values()):
        return
    stored = {link_key(entry.link) for entry in pairing.open_entries.values()}

    def link(entry: Entry) -> str:
        former = map(link_key, spellings.get(id(entry), ()))
        return next((key for key in former if key in stored), link_key(entry.link))

    pairing.pair_unique(lambda entry: None if entry.linkless else link(entry))
    # Several links may have had one spelling.
    pairing.pair(lambda entry: (link(entry), entry.title, entry.description_digest), pairing.is_same_headline)
    pairing.pair(lambda entry: (link(entry), entry.title), pairing.is_same_headline)


def _pair_across_boxes(pairing: Pairing) -> None:
    """Each box of a page may mark the link and word the headline in its own way."""

    def link(entry: Entry) -> str | None:
        return None if entry.linkless else key_without_placement(entry.link)

    def is_same(draft: Entry, entry: Entry) -> bool:
        if on_page[link(draft)] > 1 or pairing.dates.conflict(draft, entry):
            return False
        if in_store[link(entry)] in (2, 3) and leads_to_one_article(draft.link):
            # Two or three entries have this link, so the article has had several headlines, and this is one more.
            return True
        is_alone = in_store[link(entry)] == 1 or _descriptions_fit(draft, entry)
        return is_alone and is_nearly_same(draft.title, entry.title)

    if pairing.could_pair(link, part_of="link"):
        on_page, in_store = Counter(map(link, pairing.drafts)), Counter(map(link, pairing.stored))
        pairing.pair(link, is_same)
