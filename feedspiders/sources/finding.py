"""The list behind one of a site's URLs: where it was last time, else where it is likeliest."""

from dataclasses import replace
from functools import partial

from feedspiders.errors import CrawlError, HttpError, LimitError, WallError
from feedspiders.problems import Reason, problem
from feedspiders.sources.base import Source
from feedspiders.sources.choosing import BY_NAME, PAGE, TEXT, choose, source_of_whole
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.rivals import checked_list, checked_stand_in, is_check_due, is_look_due, stands_in
from feedspiders.sources.shortcut import find_by_shortcut, with_shortcut
from feedspiders.sources.spider import SiteCode, SpiderSource


def source_named(name: str, code: SiteCode) -> Source:
    return SpiderSource(code) if name == SpiderSource.name else BY_NAME[name]


async def find_list(reader: UrlReader, code: SiteCode) -> Found:
    """The list's first page, without rows if there is none. Raises NotModified, and NoListError for a wrong page."""
    try:
        # What needs the browser is read by a plain request, where one is known.
        if reader.remembered and reader.remembered.browser:
            return await find_by_shortcut(reader, partial(_found_on_page, code=code))
        return await with_shortcut(await _found_on_page(reader, code), reader)
    except HttpError as error:
        last_read = reader.history.notes.addresses.get(reader.written_url)
        if not error.is_gone or reader.url in (reader.written_url, last_read):
            raise
        remark = problem("awaited", "{url} does not exist yet", url=reader.url)
        return replace(reader.nothing(), remarks=(remark,), is_awaited=True)
    except CrawlError as error:
        # An answer that is no longer JSON may be a wall.
        if not isinstance(error, LimitError | WallError):
            await reader.refuse_wall(reader.document)
        raise


async def _found_on_page(reader: UrlReader, code: SiteCode) -> Found:
    site = reader.site
    if is_check_due(reader) if stands_in(reader.remembered, site) else is_look_due(reader):
        reader = reader.afresh()
    choice = reader.remembered or (None if site.kind == "auto" else source_named(site.kind, code).given_by(site))
    if choice:
        reader.explain(f"{choice.source}: " + ("followed since an earlier crawl" if reader.remembered else "defined"))
    found = (choice and await source_named(choice.source, code).follow(reader, choice)) or await choose(reader)

    # A wall may hold something that the selectors match, but not the known items. A watch has no rows on one.
    is_watched = found.choice and found.listing.rows and source_named(found.choice.source, code).lists_changes
    # A forum has a login form on every page, and no wall has posts. One real thread needs this.
    has_posts = found.choice and found.choice.is_thread and len(found.listing.rows) > 1
    if reader.document and not (found.comparison.goes_on or is_watched or has_posts):
        await reader.refuse_wall(found.document or (None if found.listing.rows else reader.document))

    if not found.listing.rows and (error := reader.browser_error):
        failed = problem("browser-failed", "the browser was tried too, but {error}", error=error)
        found = replace(found, problems=(failed, *found.problems))

    if not stands_in(found.choice, site):
        return await checked_list(found, reader)
    found = await checked_stand_in(found, reader)
    if found.choice and found.choice.source == TEXT.name and not found.choice.is_chosen:
        remark = problem("watched-instead", "{url} shows no list, so its text is watched for changes", url=reader.url)
        return replace(found, remarks=(*found.remarks, remark))
    return found


def why_empty(found: Found, reader: UrlReader, code: SiteCode) -> Reason:
    """In the words of the source that was asked for, that fits the page, or that was followed."""
    if found.is_awaited:
        return problem("never-there", "{url} does not exist", "check the date in {key.url!r}", url=reader.url)
    if found.comparison.is_filler:
        cause = "{url} says that nothing was found, and shows only suggestions"
        return problem("no-results", cause, "set {key.allow_empty} if that is normal", url=reader.url)
    whole = source_of_whole(reader.document.page, reader) if reader.document else None
    name = (
        reader.remembered.source if reader.remembered else PAGE.name if reader.site.kind == "auto" else reader.site.kind
    )
    return (whole or source_named(name, code)).why_empty(reader)
