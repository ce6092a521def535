"""When a crawl takes the shortcut, and when it opens the browser."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from feedspiders.errors import CrawlError
from feedspiders.markup.text import digest
from feedspiders.problems import problem
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.learning import learn
from feedspiders.sources.shortcut.model import Memory, fetch, read

_LISTS_IN_HTML = ("page", "frame")
_DAY = 86400
# A request that the page no longer makes may go on giving its last items for ever.
_LONGEST_UNCONFIRMED = 2 * _DAY


async def find_by_shortcut(reader: UrlReader, find_on_page: Callable[[UrlReader], Awaitable[Found]]) -> Found:
    """The list of a site that needed the browser last time. Raises NotModified."""
    assert reader.remembered
    memory = reader.memory(Memory) if reader.remembered.source in _LISTS_IN_HTML else None
    if memory is None or memory.digest != _digest(reader):
        return await with_shortcut(await find_on_page(reader), reader)
    is_due = not 0 <= reader.now - memory.tried < _DAY
    if not is_due and memory.shortcut is None:
        return await find_on_page(reader)
    spare = None if is_due else await _read(memory, reader)
    if spare and (spare.comparison.is_sound or not reader.known):
        return spare
    # Content that has not changed would end the crawl before anything is learned or noted.
    reader = reader.afresh()
    try:
        found = await find_on_page(reader)
    except CrawlError:
        if spare := await _instead_of_browser(spare, memory, reader):
            return spare
        raise
    if not found.listing.rows or found.is_last_resort:
        return await _instead_of_browser(spare, memory, reader) or found
    return await with_shortcut(found, reader)


async def with_shortcut(found: Found, reader: UrlReader) -> Found:
    """For a list that the browser showed, the same list by a plain request if there is one."""
    if not (found.choice and found.choice.browser and found.choice.source in _LISTS_IN_HTML and found.listing.rows):
        return found
    shortcut, found = await learn(found, reader.afresh()) or (None, found)
    return replace(found, memory=Memory(shortcut, _digest(reader), tried=reader.now, confirmed=reader.now))


def _digest(reader: UrlReader) -> str:
    return digest(reader.site.digest, reader.url)


async def _read(memory: Memory, reader: UrlReader) -> Found | None:
    """None if the request fails or gives no items."""
    assert reader.remembered
    if memory.shortcut is None:
        return None
    with suppress(CrawlError):
        found = await read(memory.shortcut, await fetch(memory.shortcut.request, reader), reader, reader.remembered)
        if reader.now - memory.confirmed >= _LONGEST_UNCONFIRMED and memory.tried > memory.confirmed:
            unconfirmed = problem(
                "unconfirmed-request",
                "the browser has not shown the list on {url} for {days:.0f} days,"
                " so the request that stands in for it may be out of date",
                "try the page with {command.preview}",
                url=reader.url,
                days=(reader.now - memory.confirmed) // _DAY,
                site=reader.site.name,
            )
            found = replace(found, problems=(unconfirmed,))
        return replace(found, memory=memory) if found.listing.rows else None
    return None


async def _instead_of_browser(spare: Found | None, memory: Memory, reader: UrlReader) -> Found | None:
    """A browser that fails must not break a feed whose plain request works."""
    noted = structs.replace(memory, tried=reader.now)
    spare = spare or await _read(noted, reader)
    return replace(spare, memory=noted) if spare and (spare.comparison.fits or not reader.known) else None
