"""Items that kept their titles and got new links, as when a blog changes its permalinks.

An old title under a new link may as well be a new item: a reposted ad, or next month's agenda. So the title alone
never counts. The other links must have moved too, or the link must have changed in a way that no new item's does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import (
    LinkChange,
    are_a_day_apart,
    change_between,
    date_in,
    is_next_issue,
    key_without,
    parts_of,
    terms_of,
)
from feedspiders.history.identity.pairing import Key, Pairing
from feedspiders.history.identity.titles import has_telling_description, is_month, plain
from feedspiders.history.model import Entry

_DOCUMENT = re.compile(r"/([^/?#]+)\.(?:pdf|docx?|xlsx?|odt)$", re.I)
# The last segment of a path, without the date that some permalinks put first and without an extension.
_SLUG = re.compile(r"/(?:\d{4}-\d\d-\d\d-)?([^/?#]+?)(?:\.(?:html?|php|aspx?))?(?:[?#]|$)")


@dataclass(frozen=True, slots=True)
class _PossibleMove:
    """An open draft, and the one stored entry that it could be."""

    position: int
    draft: Entry
    entry: Entry
    change: LinkChange
    has_same_date: bool
    # The date in its link moved by a day, as after a change of time zone. It is too old to be the next day's issue.
    is_redated: bool


def by_title_date_and_summary(pairing: Pairing) -> None:
    """No new item repeats all three, whatever became of the link."""

    def key(entry: Entry) -> Hashable | None:
        return (entry.title, entry.description_digest) if entry.description_digest else None

    pairing.pair(key, lambda draft, entry: has_telling_description(draft) and pairing.dates.fit(draft, entry))


def by_move(pairing: Pairing) -> None:
    if not (pairing.could_pair(_title, part_of="title") or pairing.could_pair(_telling_slug)):
        return
    candidates = list(_candidates(pairing))
    if not candidates or _are_replacements(pairing, candidates):
        return
    moves = _moves_of_whole_list(pairing, candidates)
    # Where most links keep their numbers through the move, one with another number is another item.
    is_renumbered = 2 * sum(change.is_renumbered for change in moves) > len(moves)
    earlier_moves = Counter[LinkChange]() if moves else _earlier_moves(pairing)
    for candidate in candidates:
        change = candidate.change
        if moves:
            has_moved = is_renumbered or candidate.has_same_date or candidate.is_redated or not change.is_renumbered
        else:
            has_moved = _follows(candidate, earlier_moves) or _moved_alone(candidate, pairing)
        if has_moved:
            pairing.join(candidate.position, candidate.entry)


def _are_replacements(pairing: Pairing, candidates: list[_PossibleMove]) -> bool:
    """Whether lasting links gave way to others of the same form, as this month's "Agenda" does to next month's.

    In a move the form changes. And links that are drawn anew at each request do not last from crawl to crawl.
    """

    def has_only_another_code(candidate: _PossibleMove) -> bool:
        draft, entry = candidate.draft, candidate.entry
        if candidate.has_same_date or len(draft.title) >= thresholds.HEADLINE or entry.guid != entry.link:
            return False
        old, new = parts_of(entry.link), parts_of(draft.link)
        changed = [name for name in old if old[name] != new.get(name)]
        if old.keys() != new.keys() or len(changed) != 1 or uses[changed[0], old[changed[0]]] > 1:
            return False
        return set(terms_of(draft.title)).isdisjoint(terms_of(f"{old[changed[0]]} {new[changed[0]]}"))

    uses = Counter(part for candidate in candidates for part in parts_of(candidate.entry.link).items())
    is_steady = pairing.rules.was_steady and not pairing.rules.redefined
    return is_steady and len(candidates) > 1 and all(map(has_only_another_code, candidates))


def _moves_of_whole_list(pairing: Pairing, candidates: list[_PossibleMove]) -> list[LinkChange]:
    """How the links of the listed items changed, if most of them did."""
    changes = [candidate.change for candidate in candidates if candidate.entry.last_seen is None]
    kept = 0
    for draft, entry in pairing.pairs():
        old, new = pairing.link_of(entry), pairing.link_of(draft)
        if old != new:
            changes.append(change_between(old, new, draft.title))
        elif not draft.linkless:
            kept += 1
    if kept:
        # A site that renumbers its items does so for all. Some kept their links, so the renumbered ones are reposts.
        changes = [change for change in changes if not change.is_like_a_repost]
    if len(changes) <= max(kept, 1):
        return []
    # A busy list turns over between two crawls. The few items that are left must then have moved in the same way.
    listed = sum(entry.last_seen is None for entry in pairing.stored)
    usual, count = Counter(changes).most_common(1)[0]
    is_most_of_list = 2 * len(changes) >= min(listed, len(pairing.drafts))
    return changes if is_most_of_list or (count > 1 and not usual.is_like_a_repost) else []


def _earlier_moves(pairing: Pairing) -> Counter[LinkChange]:
    """A guid is an item's first link, so the items that lived through a move still show what it changed."""
    moves = Counter[LinkChange]()
    for entry in pairing.stored:
        if entry.guid.partition("#")[0] != entry.link.partition("#")[0]:
            first, last = key_without(entry.guid, pairing.tokens or ()), pairing.link_of(entry)
            if first != last:
                change = change_between(first, last, entry.title)
                moves.update({change, change.reversed()})
    return moves


def _follows(candidate: _PossibleMove, moves: Counter[LinkChange]) -> bool:
    """Whether an item that was away during a move comes back with its link changed like the others."""
    change = candidate.change
    if moves[change] < 2:
        return False
    is_telling = candidate.has_same_date or len(candidate.draft.title) >= thresholds.HEADLINE
    return not change.is_renumbered or (is_telling and not change.is_like_a_repost)


def _moved_alone(candidate: _PossibleMove, pairing: Pairing) -> bool:
    """Whether a single listed headline got a new link, with nothing in that link to suggest another item."""
    draft, entry, change = candidate.draft, candidate.entry, candidate.change
    old, new = pairing.link_of(entry), pairing.link_of(draft)
    is_same_day = candidate.has_same_date or (len(date_in(old)) == 3 and date_in(old) == date_in(new))
    is_telling = len(draft.title) >= thresholds.HEADLINE
    if entry.last_seen is not None or _title(draft) != _title(entry) or not is_telling or _host(old) != _host(new):
        return False
    # It may have been published under a provisional link such as /?p=972269.
    if candidate.is_redated or ("/" not in old and "/" in new):
        return True
    if change.gained_number:
        return is_same_day and not change.is_renumbered and not is_next_issue(old, new)
    return (
        is_same_day or len(draft.title) >= thresholds.LONG_HEADLINE or not (change.lost_words and change.gained_words)
    )


def _candidates(pairing: Pairing) -> Iterator[_PossibleMove]:
    newest = max(date_in(entry.link) for entry in pairing.stored)
    lookalikes = list(_lookalikes(pairing))
    is_renumbered = _is_stream_of_headlines(pairing, [entry for _, entry in lookalikes])
    for position, entry in lookalikes:
        draft = pairing.drafts[position]
        old, new = pairing.link_of(entry), pairing.link_of(draft)
        if old == new or not pairing.may_be(draft, entry):
            continue
        has_same_date = pairing.dates.agree(draft, entry)
        is_redated = _slug(draft) == _slug(entry) and are_a_day_apart(old, new) and date_in(new)[:2] < newest[:2]
        change = change_between(old, new, draft.title)
        is_later = is_next_issue(old, new) and (not is_renumbered or _names_a_time(old))
        is_other = pairing.dates.conflict(draft, entry) or is_later or _is_other_document(old, new, draft.title)
        if has_same_date or is_redated or not is_other:
            yield _PossibleMove(position, draft, entry, change, has_same_date, is_redated)


def _is_stream_of_headlines(pairing: Pairing, entries: list[Entry]) -> bool:
    """Whether a list of news was renumbered, so that a higher number in a link does not mean the next issue.

    Many headlines have new links, no item has kept its link, and the titles do not recur as "Agenda" does.
    """
    headlines = [one for one in entries if len(one.title) >= thresholds.HEADLINE and not _DOCUMENT.search(one.link)]
    if len(headlines) < max(thresholds.MANY_HEADLINES, len(entries) / 2) or any(pairing.pairs()):
        return False
    titles = Counter(map(_title, pairing.stored))
    return max(titles.values()) == 1 and set(map(_title, pairing.drafts)) != set(titles)


def _names_a_time(link: str) -> bool:
    return bool(date_in(link)) or any(map(is_month, terms_of(link)))


def _is_other_document(old: str, new: str, title: str) -> bool:
    """A file keeps its name through a move. With another word in it, it may be another month's, in any language."""
    before, after = _DOCUMENT.search(old), _DOCUMENT.search(new)
    if not (before and after):
        return False
    lost_words, gained_words, lost_number, gained_number = change_between(before[1], after[1], title)
    return bool((lost_words and (gained_words or gained_number)) or (gained_words and lost_number))


def _lookalikes(pairing: Pairing) -> Iterator[tuple[int, Entry]]:
    """Each open draft with the one open entry of its title. The slug or the date tells namesakes apart."""
    drafts, entries = dict(pairing.open_drafts), dict(pairing.open_entries)
    uses = Counter(map(_title, pairing.drafts))

    def title_and(key: Key) -> Key:
        def both(entry: Entry) -> Hashable | None:
            title = _title(entry)
            return (title, value) if title and title in uses and (value := key(entry)) else None

        return both

    keys: tuple[Key, ...] = (
        title_and(_slug),
        lambda entry: title if uses[title := _title(entry)] == 1 else None,
        title_and(lambda entry: pairing.dates.of(entry) // 86400 if uses[_title(entry)] > 1 else None),
        _telling_slug,
    )
    for key in keys:
        if not drafts:
            return
        on_page, in_store = Counter(map(key, drafts.values())), _only_holders(entries.values(), key)
        for position, draft in list(drafts.items()):
            if on_page[value := key(draft)] == 1 and (entry := in_store.get(value)):
                del drafts[position], entries[entry.guid]
                yield position, entry


def _only_holders(entries: Iterable[Entry], key: Key) -> dict[Hashable, Entry]:
    """The entry for each key that only one has. Where a listed entry has the key, those that left do not count."""
    groups: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    groups.pop(None, None)
    rivals = {value: [one for one in group if one.last_seen is None] or group for value, group in groups.items()}
    return {value: group[0] for value, group in rivals.items() if len(group) == 1}


def _title(entry: Entry) -> str | None:
    return None if entry.linkless else plain(entry.title)


def _slug(entry: Entry) -> str:
    last_segment = _SLUG.search(entry.link.partition("?")[0].rstrip("/"), len("https://"))
    return last_segment[1].casefold().replace("_", "-") if last_segment else ""


def _telling_slug(entry: Entry) -> str | None:
    """A slug of several words stands in for a title that was edited during the move."""
    if entry.last_seen is not None or entry.linkless or "?" in entry.link:
        return None
    return slug if (slug := _slug(entry)).count("-") > 1 else None


def _host(link: str) -> str:
    return link.partition("?")[0].partition("/")[0]
