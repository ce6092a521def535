"""What is added to a site's list once its items are known: articles, facts about media files, and watched changes."""

from dataclasses import dataclass, field

from feedspiders.crawl.articles import add_articles
from feedspiders.crawl.enclosures import describe_enclosures
from feedspiders.crawl.matching import Matching
from feedspiders.crawl.reading import Reading
from feedspiders.history.model import Entry
from feedspiders.problems import Reason
from feedspiders.watch.fields import announce_changes


@dataclass(slots=True)
class Enriched:
    listed: list[Entry]
    # The guids of the entries that are new or changed.
    fresh: set[str]
    problems: list[Reason] = field(default_factory=list)
    # Some of it was left for the next crawl, which must then read the page even if that is unchanged.
    is_unfinished: bool = False
    # See `Notes.watched`.
    watched: dict[str, dict[str, str]] = field(default_factory=dict)


async def enrich(matching: Matching, reading: Reading) -> Enriched:
    site, history, reader = reading.site, reading.history, reading.urls[0].reader
    listed = list(matching.listed)
    enriched = Enriched(
        listed, {entry.guid for entry, draft in zip(listed, matching.kept, strict=True) if draft.is_fresh}
    )
    has_details = site.wants_full_text or any(entry.enclosure for entry in listed)
    if has_details and not any(source.lists_changes for source in reading.sources):
        stored = {entry.guid: entry for entry in history.known}
        if site.wants_full_text:
            enriched.fresh |= await add_articles(listed, stored, reader.fetch, enriched.problems)
        asked, enriched.is_unfinished = await describe_enclosures(listed, stored, reader.fetch)
        enriched.fresh |= asked
    if site.watch_fields:
        pairs = zip(matching.drafts, matching.matches, strict=True)
        turned_away = {match.guid: draft.entry for draft, match in pairs if match and not draft.is_wanted}
        changes, enriched.watched = announce_changes(site, history, listed, enriched.fresh, turned_away, reader.now)
        listed[:0] = changes
        enriched.fresh.update(entry.guid for entry in changes)
    return enriched
