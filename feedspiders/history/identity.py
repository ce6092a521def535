"""Which stored entry is each item on the page?

The strongest evidence is tried first, and each entry is given to one item at most.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from urllib.parse import unquote

from feedspiders.extract.links import link_key
from feedspiders.history.model import Entry
from feedspiders.history.pairing import Pairing, Rules, differ
from feedspiders.history.tokens import POSITION, counts_rows, find_tokens, key_without

# A shorter description, such as "Bug fixes.", does not tell items apart.
_TELLING_DESCRIPTION = 50
_MAX_TITLE_COMPARISONS = 100_000
_CORRECTED_TITLE = 0.85
_NUMBER = re.compile(r"\d+")
# A number in a path that is too long for a day or a page, and is no year.
_SERIAL = re.compile(r"(?<=[/-])(?!(?:19|20)\d\d\b)\d{3,}\b")


def recognise(
    drafts: Sequence[Entry], stored: Sequence[Entry], rules: Rules
) -> tuple[list[Entry | None], tuple[str, ...]]:
    """For each draft the stored entry that it is, or None for a new item; and the tokens that the links carry."""
    pairing = Pairing(drafts, stored, rules)
    pairing.pair(lambda entry: entry.guid or None)
    (pairing.pair if rules.strict_ids else pairing.pair_unique)(lambda entry: entry.site_id or None)
    if pairing.settled:
        return pairing.matches, rules.tokens
    if not rules.redefined and (POSITION in rules.tokens or counts_rows(drafts, stored)):
        _pair_by_link(pairing, (POSITION,))
        return pairing.matches, (POSITION,)
    _pair_by_link(pairing, ())
    tokens = rules.tokens
    if not pairing.settled and (tokens := find_tokens(drafts, stored, rules.tokens)):
        _pair_by_link(pairing, tokens)
    pairing.pair_unique(_serial_numbers, _is_correction)
    if rules.redefined:
        _pair_across_definitions(pairing)
    return pairing.matches, tokens


def _pair_by_link(pairing: Pairing, tokens: tuple[str, ...]) -> None:
    keys = {entry.link: key_without(entry.link, tokens) for entry in (*pairing.drafts, *pairing.stored)}
    if {keys[draft.link] for draft in pairing.open_drafts.values()}.isdisjoint(
        keys[entry.link] for entry in pairing.open_entries.values()
    ):
        return
    same_day = _same_day_test(pairing)
    pairing.pair(
        lambda entry: (keys[entry.link], entry.title, entry.description_digest, entry.date_text_digest), same_day
    )
    # On a page of one item, what is left of a link without its tokens may be the same for the next item.
    is_alone = bool(tokens) and len(pairing.drafts) == 1
    pairing.pair_unique(lambda entry: None if entry.linkless or is_alone else keys[entry.link])

    # What is left shares its link or has none, so its other values must tell.
    pairing.pair(lambda entry: (keys[entry.link], entry.title, entry.description_digest), same_day)
    pairing.pair(
        lambda entry: (keys[entry.link], entry.title, entry.date_text_digest) if entry.date_text_digest else None
    )
    pairing.pair_unique(
        lambda entry: (keys[entry.link], entry.title),
        # With no namesake to mistake it for, a relative date that a cache has frozen must not make an item new.
        lambda draft, entry: (
            (not draft.date_text_digest or same_day(draft, entry))
            and (entry.last_seen is None or not differ(draft.description_digest, entry.description_digest))
        ),
    )
    pairing.pair(
        lambda entry: (keys[entry.link], entry.title),
        lambda draft, entry: same_day(draft, entry) and not differ(draft.description_digest, entry.description_digest),
    )
    pairing.pair_unique(
        lambda entry: (
            (keys[entry.link], entry.description_digest) if len(entry.description) >= _TELLING_DESCRIPTION else None
        ),
        lambda draft, entry: same_day(draft, entry) and _has_same_numbers(draft, entry),
    )


def _has_same_numbers(draft: Entry, entry: Entry) -> bool:
    """A title with another number is another release or issue."""
    return _NUMBER.findall(draft.title) == _NUMBER.findall(entry.title)


def _serial_numbers(entry: Entry) -> Hashable | None:
    """What stays of a link such as /news/1234/some-title when its title is corrected."""
    host, slash, path = link_key(entry.link).partition("?")[0].partition("/")
    numbers = _SERIAL.findall(slash + path)
    return (host, path.count("/"), *numbers) if numbers and "?" not in entry.link and not entry.linkless else None


def _is_correction(draft: Entry, entry: Entry) -> bool:
    if entry.last_seen is not None or draft.title == entry.title or not _has_same_numbers(draft, entry):
        return False
    return SequenceMatcher(None, draft.title, entry.title).ratio() >= _CORRECTED_TITLE


def _same_day_test(pairing: Pairing) -> Callable[[Entry, Entry], bool]:
    """Two dates mean two items, unless no stored date is on the page any more: then the site respelled them all."""
    listed = {
        (entry.title, entry.description_digest): entry.date_text_digest
        for entry in pairing.stored
        if entry.last_seen is None
    }
    stamps = [
        (draft.date_text_digest, listed.get((draft.title, draft.description_digest), "")) for draft in pairing.drafts
    ]
    respelled = len(listed) > 1 and len({new for new, old in stamps if differ(new, old)}) > 1
    respelled = respelled and not any(new and new == old for new, old in stamps)
    now = pairing.rules.now

    def same_day(draft: Entry, entry: Entry) -> bool:
        if respelled or pairing.rules.redefined:
            return True
        if now and draft.date and not draft.date_text_digest and entry.dating == "page":
            # "1 day ago" may mean nearly two, so a relative date is as vague as it is old.
            return abs(draft.date - entry.date) <= now - draft.date + 3600
        return not differ(draft.date_text_digest, entry.date_text_digest)

    return same_day


def _pair_across_definitions(pairing: Pairing) -> None:
    def listed(draft: Entry, entry: Entry) -> bool:
        return entry.last_seen is None

    pairing.pair(lambda entry: entry.text_digest or None, listed)
    pairing.pair(lambda entry: (entry.title, entry.date_text_digest), listed)
    pairing.pair(lambda entry: entry.title, listed)
    pairing.pair_unique(lambda entry: entry.description_digest or None, listed)
    # Another `encoding` changes all that is not ASCII, in the title and in the link.
    pairing.pair_unique(
        lambda entry: f"{unquote(entry.link)} {entry.title}".encode("ascii", "ignore").replace(b" ", b""), listed
    )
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
