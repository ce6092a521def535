"""Finding the list behind one of a site's URLs: where it was last time, else where it is likeliest."""

from collections.abc import AsyncIterator

from feedspiders.errors import CrawlError, HttpError, LimitError, WallError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.site import SOURCES
from feedspiders.sources.base import Source, source_named
from feedspiders.sources.reader import Found, UrlReader


async def find_list(reader: UrlReader) -> Found:
    """The list's first page, without rows if there is none. Raises NotModified and WallError."""
    try:
        found = await _found_in_the_cheapest_way(reader)
    except HttpError as error:
        last_read = reader.history.notes.addresses.get(reader.written_url)
        if not error.is_gone or reader.url in (reader.written_url, last_read):
            raise
        remark = f"{reader.url} does not exist yet"
        return Found(Listing(reader.url, reader.url), reader.remembered, remarks=[remark], is_awaited=True)
    except CrawlError as error:
        # An answer that is no longer JSON may be a wall.
        if not isinstance(error, LimitError | WallError):
            await reader.refuse_wall(reader.document)
        raise
    # A wall may hold something that the selectors match, but not the known items.
    if reader.document and not reader.known.go_on_in(found.listing):
        await reader.refuse_wall(found.document or (None if found.listing.rows else reader.document))
    return found


def why_empty(reader: UrlReader) -> str:
    """In the words of the source that was asked for, that fits the page, or that was followed."""
    document, name = reader.document, reader.remembered.source if reader.remembered else "page"
    fitting = [source for source in _sources_for(reader) if document and source.fits(document.page)]
    source = next(iter(fitting), None) or source_named(name if reader.site.kind == "auto" else reader.site.kind)
    return source.why_empty(reader)


async def _found_in_the_cheapest_way(reader: UrlReader) -> Found:
    """What needs the browser is read by a plain request where one is known. Other sites are spared the import."""
    if reader.remembered and reader.remembered.browser:
        from feedspiders.sources.shortcut import find_by_shortcut

        return await find_by_shortcut(reader, _found_on_page)
    found = await _found_on_page(reader)
    if found.choice and found.choice.browser:
        from feedspiders.sources.shortcut import with_shortcut

        return await with_shortcut(found, reader)
    return found


async def _found_on_page(reader: UrlReader) -> Found:
    return await _followed(reader) or await _discovered(reader)


async def _followed(reader: UrlReader) -> Found | None:
    site = reader.site
    choice = reader.remembered or (None if site.kind == "auto" else source_named(site.kind).given_by(site))
    return await source_named(choice.source).follow(reader, choice) if choice else None


async def _discovered(reader: UrlReader) -> Found:
    """A site that has items switches only to a list that goes on from them."""
    last_resort, problems = None, []
    async for found in _candidates(reader):
        problems += [] if found.listing.rows else found.problems
        if found.listing.rows and (not reader.known or reader.known.are_in(found.listing) or found.is_vouched_for):
            if not found.is_last_resort:
                return found
            last_resort = last_resort or found
    return last_resort or Found(Listing(reader.url, reader.url), reader.remembered, problems=problems)


def _sources_for(reader: UrlReader) -> list[Source]:
    names = list(SOURCES) if reader.site.kind == "auto" else [reader.site.kind]
    if "page" in names:
        # A frame is a part of the page, and no source for a definition to name.
        names.insert(names.index("page") + 1, "frame")
    return [source_named(name) for name in names]


async def _candidates(reader: UrlReader) -> AsyncIterator[Found]:
    """Likeliest first. Each is fetched only when it is asked for."""
    site, sources = reader.site, _sources_for(reader)
    first = source_named("page") if site.kind == "auto" else sources[0]
    document = await first.first_document(reader)
    page = await reader.compute(lambda: document.page) if document else Page(reader.url, "")
    in_browser = first.reads_html and site.asks_for_browser
    fitting = await reader.compute(lambda: next((source for source in sources if source.fits(page)), None))
    is_in_state = False
    if document:
        async for found in _lists_in(document, [fitting] if fitting else sources, reader, in_browser):
            is_in_state |= found.choice is not None and found.choice.source == "json"
            yield found
    if fitting:
        return
    if first.reads_html and not in_browser and (rendered := await reader.try_browser(document)):
        from feedspiders.sources.late_list import late_list

        if first.name == "page" and not reader.known and (late := await late_list(page, rendered, reader)):
            yield late
        async for found in _lists_in(rendered, sources, reader, True):
            yield found
    if is_in_state:
        # The page's own list, even without addresses, is nearer to what was asked for than the whole site's feed.
        return
    if first.reads_html:
        # The list may well be behind the wall, so the site's feed must not be chosen in its place.
        await reader.refuse_wall(reader.document)
    for source in sources:
        async for found in source.lists_elsewhere(reader, page):
            yield found


async def _lists_in(
    document: Document, sources: list[Source], reader: UrlReader, in_browser: bool
) -> AsyncIterator[Found]:
    for source in sources:
        async for found in source.lists_in(reader, document, in_browser):
            yield found
