"""From the drafts of a visit's pages to entries with their lasting guids and dates."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from feedspiders import __version__
from feedspiders.crawl.checks import FieldCheck
from feedspiders.crawl.drafts import Draft, date_lookup, is_among_upcoming, read_dates, stamp_short_dates
from feedspiders.crawl.reading import Reading
from feedspiders.extract.filters import LimitCurrencies
from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.listed_twice import first_mentions
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.merge import adopt
from feedspiders.history.model import Entry
from feedspiders.history.updates import Sighting, mark_if_update
from feedspiders.store.migration import former_spellings

logger = logging.getLogger(__name__)

_EVIDENCE_FIELDS = frozenset({"title", "link", "guid", "description"})


@dataclass(slots=True)
class Matching:
    # The distinct items in the feed's order, and the stored entry that each of them is.
    drafts: list[Draft]
    matches: list[Entry | None]
    # Those that pass the filters and the limit, and their entries.
    kept: list[Draft]
    listed: list[Entry]
    rules: Rules
    # For the next crawl; see `Notes`.
    tokens: tuple[str, ...]
    date_order: str | None
    currencies: LimitCurrencies


def match_with_history(reading: Reading, fields: FieldCheck, is_edited: bool) -> Matching:
    """`is_edited` says that the same item could have got another link, title or id since the last crawl."""
    site, history, now = reading.site, reading.history, reading.now
    notes, known = history.notes, history.known
    on_page = [draft for page in reading.pages for draft in page.drafts]
    stamp_short_dates(on_page, site, now)
    firsts = first_mentions([draft.entry for draft in on_page], reading.has_own_ids, site.name)
    on_page = [on_page[at] for at in firsts]
    drafts = on_page[::-1] if reading.has_newest_last else on_page

    rules = Rules(
        tokens=notes.tokens,
        strict_ids=reading.has_own_ids,
        redefined=is_edited or _is_read_differently(reading, fields.lost),
        now=now,
        read_date=date_lookup(drafts, site, now, notes.date_order),
        was_steady=(history.record.last_new or now) < (history.record.last_success or 0),
        former_spellings=former_spellings,
        site_name=site.name,
    )
    matches, tokens = recognise([draft.entry for draft in drafts], known, rules)

    currencies = _turn_away_other_currencies(drafts, reading)
    pairs = [(draft, match) for draft, match in zip(drafts, matches, strict=True) if draft.is_wanted][: site.limit]
    _log_turned_away(drafts, len(pairs), site.name)
    changed = [(draft, match) for draft, match in pairs if match and draft.is_fresh]
    redate = notes.date_digest not in ("", site.date_digest)
    undated = [draft for draft, match in pairs if match is None and draft.is_fresh]
    undated += [draft for draft, _ in changed] if redate else _with_date_in_doubt(changed, on_page, reading)
    date_order = read_dates(undated, on_page, site, now, notes.date_order)
    for draft, match in changed:
        fields.keep_lost_values(draft.entry, match)
    _mark_updates(changed, reading, len(drafts) == 1, rules.redefined or redate)
    kept = [draft for draft, _ in pairs]
    listed = adopt([draft.entry for draft in kept], [match for _, match in pairs], known, now, redate)
    return Matching(drafts, matches, kept, listed, rules, tokens, date_order, currencies)


def _log_turned_away(drafts: Sequence[Draft], kept: int, site_name: str) -> None:
    for draft in drafts:
        if not draft.is_wanted:
            logger.debug("%s: %r is turned away by a filter", site_name, draft.entry.title)
    for draft in [draft for draft in drafts if draft.is_wanted][kept:]:
        logger.debug("%s: %r is turned away by the limit", site_name, draft.entry.title)


def _turn_away_other_currencies(drafts: Sequence[Draft], reading: Reading) -> LimitCurrencies:
    site = reading.site
    # A watched product or price keeps its own record of currencies.
    is_watched = _is_watched(reading)
    items = (
        [draft.entry.as_item(site.name) for draft in drafts] if (site.below or site.above) and not is_watched else []
    )
    currencies = LimitCurrencies(site, items, reading.history.notes.currencies)
    for at in currencies.others:
        drafts[at].is_wanted = False
    return currencies


def _is_watched(reading: Reading) -> bool:
    return any(source.lists_changes for source in reading.sources)


def _with_date_in_doubt(changed: Sequence[tuple[Draft, Entry]], on_page: list[Draft], reading: Reading) -> list[Draft]:
    """Reading a date is slow, so that of a known item is read again only where it could be another."""
    dated = [(draft, match) for draft, match in changed if draft.dates]
    has_events = bool(dated) and (any(entry.due for entry in reading.history.entries) or is_among_upcoming(on_page))
    return [
        draft
        for draft, match in dated
        if has_events
        or match.dating != "page"
        or match.last_seen is not None
        or draft.entry.date_text_digest != match.date_text_digest
    ]


def _mark_updates(
    changed: Sequence[tuple[Draft, Entry]], reading: Reading, has_one_item: bool, is_read_differently: bool
) -> None:
    if not {"title", "date"}.isdisjoint(reading.site.watch_fields):
        return  # `watch_fields` already gives an item for each new title or date.
    others = sum(entry.last_seen is None for entry in reading.history.entries) - 1
    for draft, match in changed:
        # An id that the user chose decides alone what is new.
        if not (draft.entry.site_id and (reading.site.has_own_ids or _is_watched(reading))):
            is_only_item = has_one_item and not others and match.last_seen is None
            sighting = Sighting(
                draft.entry, match.as_on_page(), reading.now, draft.document_links, is_only_item, is_read_differently
            )
            mark_if_update(sighting, reading.site.name)


def _is_read_differently(reading: Reading, lost_fields: Sequence[str]) -> bool:
    notes = reading.history.notes
    has_moved = any(
        (choice := url.first.choice) and not choice.reads_like(notes.choices.get(url.reader.written_url, choice))
        for url in reading.urls
    )
    # Another release may read the same page in another way.
    is_upgraded = notes.release != __version__
    return has_moved or is_upgraded or not _EVIDENCE_FIELDS.isdisjoint(lost_fields)
