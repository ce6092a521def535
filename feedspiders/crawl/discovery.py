"""Finding the list behind one of a site's URLs: where it was last time, else where it is likeliest."""

from contextlib import suppress

from feedspiders.crawl.candidates import candidates
from feedspiders.crawl.known import (
    holds_stored_items,
    is_ahead_of,
    recent_entries,
    resembles_stored_items,
)
from feedspiders.crawl.lists import Found, ListReader
from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.rows import Listing
from feedspiders.history.notes import Choice, Snapshot

_WEEK = 7 * 86400


async def find_list(reader: ListReader, since: Snapshot | None, now: float) -> Found:
    """The list, which has no rows if none was found. Raises NotModified if the page still fits `since`."""
    site, notes = reader.site, reader.history.notes
    remembered = notes.choices.get(reader.url) if notes.list_digest == site.list_digest else None
    if site.kind in ("spider", "json") or (site.kind == "page" and site.item_selector):
        return await _written_list(reader, remembered or Choice(site.kind, browser=site.asks_for_browser), since)
    if (
        remembered
        and _is_feed_in_doubt(reader, remembered, now)
        and (found := await _list_ahead_of_feed(reader, remembered))
    ):
        return found
    if remembered and (found := await _remembered_list(reader, remembered, since)):
        return found
    stored = recent_entries(reader.history) if remembered else []
    # Reading a sitemap costs many requests, too many to try at each crawl of a site that broke.
    async for candidate in candidates(reader, stored, with_sitemap=not remembered or remembered.source == "sitemap"):
        if candidate.listing.rows and (not stored or holds_stored_items(candidate.listing, stored)):
            return candidate
    return Found(Listing(reader.url, reader.url), remembered)


async def _written_list(reader: ListReader, choice: Choice, since: Snapshot | None) -> Found:
    found = await reader.read(choice, since)
    in_browser = Choice(choice.source, browser=True)
    if found.listing.rows or choice.browser or not (document := await reader.try_browser(found.document, in_browser)):
        return found
    rendered = reader.found_in(document, in_browser)
    return rendered if rendered.listing.rows else found


async def _remembered_list(reader: ListReader, choice: Choice, since: Snapshot | None) -> Found | None:
    try:
        found = await reader.read(choice, since)
    except HttpError as error:
        if choice.urls and error.is_gone:
            return None
        raise
    if not found.listing.rows:
        return None
    if not (choice.selectors and found.document and (stored := recent_entries(reader.history))):
        return found
    # After a redesign, detected selectors may still match, but something else.
    is_known = holds_stored_items(found.listing, stored)
    if is_known and all(found.listing.matches.get(field) != 0 for field in reader.history.notes.fields):
        return found
    # A busy list may turn over completely between two crawls, but its links still look the same.
    may_stand = is_known or resembles_stored_items(found.listing, stored)
    return reader.detect(found.document, choice.browser, stored) or (found if may_stand else None)


def _is_feed_in_doubt(reader: ListReader, choice: Choice, now: float) -> bool:
    """True once a week while a feed that was chosen in place of the page brings nothing new."""
    record = reader.history.record
    if reader.site.kind != "auto" or choice.source != "feed" or not choice.urls or not record.last_new:
        return False
    return (now - record.last_new) // _WEEK > ((record.last_attempt or now) - record.last_new) // _WEEK


async def _list_ahead_of_feed(reader: ListReader, choice: Choice) -> Found | None:
    """The page's own list, if it has gone on while the site left its feed behind."""
    with suppress(CrawlError):
        found = reader.detect(await reader.get(reader.url), False, recent_entries(reader.history))
        if found and is_ahead_of(found.listing, (await reader.read(choice)).listing):
            return found
    return None
