"""What is added to a site's list once its items are known: articles, facts about media files, and watched changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from feedspiders.crawl.articles import add_articles
from feedspiders.crawl.enclosures import describe_enclosures
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Entry, History


@dataclass(slots=True)
class Enriched:
    listed: list[Entry]
    # The guids of the entries that are new or changed.
    fresh: set[str]
    problems: list[str] = field(default_factory=list)
    # Some of it was left for the next crawl, which must then read the page even if that is unchanged.
    is_unfinished: bool = False
    # See `Notes.watched`.
    watched: dict[str, dict[str, str]] = field(default_factory=dict)

    async def fetch_details(self, history: History, fetch: Fetcher) -> None:
        wants_articles = fetch.site.wants_full_text
        if not wants_articles and not any(entry.enclosure for entry in self.listed):
            return
        stored = {entry.guid: entry for entry in history.known}
        if wants_articles:
            self.fresh |= await add_articles(self.listed, stored, fetch, self.problems)
        asked, self.is_unfinished = await describe_enclosures(self.listed, stored, fetch)
        self.fresh |= asked

    def add_changes(self, history: History, fetch: Fetcher, turned_away: Mapping[str, Entry], now: float) -> None:
        """`turned_away` has the known items that the filters no longer let through, as the page shows them now."""
        from feedspiders.watch.fields import announce_changes

        changes, self.watched = announce_changes(fetch.site, history, self.listed, self.fresh, turned_away, now)
        self.listed[:0] = changes
        self.fresh.update(entry.guid for entry in changes)
