"""From the drafts of a visit's pages to entries with their lasting guids and dates."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedspiders import __version__
from feedspiders.crawl.checks import FieldCheck
from feedspiders.crawl.dating import date_lookup, read_dates, stamp_short_dates
from feedspiders.crawl.drafts import Draft
from feedspiders.crawl.reading import Reading
from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.listed_twice import first_mentions
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.merge import adopt
from feedspiders.history.model import Entry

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


def match_with_history(reading: Reading, fields: FieldCheck, is_edited: bool) -> Matching:
    """`is_edited` says that the same item could have got another link, title or id since the last crawl."""
    site, history, now = reading.site, reading.history, reading.now
    notes, known = history.notes, history.known
    drafts = [draft for page in reading.pages for draft in page.drafts]
    stamp_short_dates(drafts, site, now)
    drafts = [drafts[at] for at in first_mentions([draft.entry for draft in drafts], reading.has_own_ids)]
    if reading.has_newest_last:
        drafts.reverse()

    is_redefined = is_edited or _is_read_differently(reading, fields.lost)
    date_of = date_lookup(drafts, site, now, notes.date_order)
    rules = Rules(notes.tokens, reading.has_own_ids, is_redefined, now, date_of)
    matches, tokens = recognise([draft.entry for draft in drafts], known, rules)

    pairs = [(draft, match) for draft, match in zip(drafts, matches, strict=True) if draft.is_wanted][: site.limit]
    redate = notes.date_digest not in ("", site.date_digest)
    fresh = [(draft, match) for draft, match in pairs if draft.is_fresh]
    undated = [draft for draft, match in fresh if match is None or redate or match.dating != "page"]
    date_order = read_dates(undated, drafts, site, now, notes.date_order)
    for draft, match in fresh:
        if match:
            fields.keep_lost_values(draft.entry, match)
    kept = [draft for draft, _ in pairs]
    listed = adopt([draft.entry for draft in kept], [match for _, match in pairs], known, now, redate)
    return Matching(drafts, matches, kept, listed, rules, tokens, date_order)


def _is_read_differently(reading: Reading, lost_fields: Sequence[str]) -> bool:
    notes = reading.history.notes
    has_moved = any(
        (choice := url.first.choice) and not choice.reads_like(notes.choices.get(url.reader.written_url, choice))
        for url in reading.urls
    )
    # A later release may read a feed's faulty links in another way.
    is_upgraded = notes.release != __version__ and any(source.name == "feed" for source in reading.sources)
    return has_moved or is_upgraded or not _EVIDENCE_FIELDS.isdisjoint(lost_fields)
