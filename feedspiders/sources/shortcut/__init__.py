"""A shortcut is a plain request that gives the same items as the browser does, and so stands in for it.

This module says when a crawl takes it, and when it opens the browser.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from msgspec import structs

from feedspiders.errors import CrawlError
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, problem
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.shortcut.learning import learn
from feedspiders.sources.shortcut.model import Memory, Shortcut, fetch, found_in, rows_in

_LISTS_IN_HTML = ("page", "frame")
_HOUR, _DAY = 3600, 86400
# A request that the page no longer makes may go on giving its last items for ever, so the browser checks it. The wait
# starts short and doubles, but stays a third of the time in which the list turns over, so that no item passes unseen.
_SHORTEST_WAIT, _FIRST_WAIT, _LONGEST_WAIT = _HOUR, 3 * _HOUR, _DAY
_CHECKS_IN_A_TURNOVER = 3
# After this long without a good check, the site says so.
_LONGEST_UNCONFIRMED = 2 * _DAY
# A script may put today's date into its request, and ask for another tomorrow.
_DATE = re.compile(r"(?<!\d)(20\d\d[-/]?[01]\d[-/]?[0-3]\d|[0-3]?\d[./-][0-3]?\d[./-]20\d\d)(?!\d)")


async def find_by_shortcut(reader: UrlReader, find_on_page: Callable[[UrlReader], Awaitable[Found]]) -> Found:
    """The list of a site that needed the browser last time. Raises NotModified."""
    assert reader.remembered
    memory = reader.memory(Memory) if reader.remembered.source in _LISTS_IN_HTML else None
    if memory is None or memory.digest != _digest(reader):
        return await with_shortcut(await find_on_page(reader), reader)
    is_due = not 0 <= reader.now - memory.tried < memory.wait
    if not is_due and memory.shortcut is None:
        return await find_on_page(reader)
    spare, doubt = None, "its check is due" if is_due else await _change_of_request(memory, reader)
    if not doubt:
        spare, doubt = await _read(memory, reader)
    if spare and not doubt:
        reader.explain("a learned request stands in for the browser")
        return spare
    reader.explain(f"the browser is opened in place of the learned request, since {doubt}")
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
    return await with_shortcut(found, reader, memory)


async def with_shortcut(found: Found, reader: UrlReader, before: Memory | None = None) -> Found:
    """For a list that the browser showed, the same list by a plain request if there is one."""
    if not (found.choice and found.choice.browser and found.choice.source in _LISTS_IN_HTML and found.listing.rows):
        return found
    shortcut, found = await learn(found, reader.afresh(), before.shortcut if before else None) or (None, found)
    wait = _wait_after(found, shortcut, before, reader.now) if shortcut else _LONGEST_WAIT
    return replace(found, memory=Memory(shortcut, _digest(reader), reader.now, reader.now, wait))


def _wait_after(found: Found, shortcut: Shortcut, before: Memory | None, now: float) -> float:
    if _DATE.search(unquote(f"{shortcut.request.url} {shortcut.request.body}")):
        return _SHORTEST_WAIT
    if before is None or before.shortcut is None:
        return _FIRST_WAIT
    wait = min(2 * before.wait, _LONGEST_WAIT) if before.shortcut.request == shortcut.request else _FIRST_WAIT
    if new := before.brought + found.comparison.new:
        wait = min(wait, (now - before.confirmed) * len(found.listing.rows) / new / _CHECKS_IN_A_TURNOVER)
    return max(wait, _SHORTEST_WAIT)


def _digest(reader: UrlReader) -> str:
    return digest(reader.site.digest, reader.url)


async def _change_of_request(memory: Memory, reader: UrlReader) -> str:
    """The sign in the plain page that its script now makes another request, or "" if there is none."""
    parts = memory.shortcut.named_by_page if memory.shortcut else ()
    with suppress(CrawlError):
        plain = (await reader.get(reader.url)).page.text if parts else ""
        return next((f'the page no longer names "{part}"' for part in parts if part not in plain), "")
    return ""


async def _read(memory: Memory, reader: UrlReader) -> tuple[Found | None, str]:
    """The list, unless the request fails or gives no items, and any reason not to trust it."""
    shortcut, choice = memory.shortcut, reader.remembered
    if shortcut is None or choice is None:
        return None, "there is none"
    try:
        document = await fetch(shortcut.request, reader)
        rows = await reader.compute(lambda: rows_in(document.page, shortcut, reader, choice))
        found = await reader.compute(lambda: found_in(rows, document, shortcut, reader, choice))
    except CrawlError:
        return None, "it failed"
    if not found.listing.rows:
        return None, "it gives no items"
    new = found.comparison.new
    found = replace(
        found, memory=structs.replace(memory, brought=memory.brought + new), problems=_unconfirmed(memory, reader)
    )
    if reader.known and not found.comparison.is_sound:
        return found, "it has lost the known items"
    return found, await reader.compute(lambda: shortcut.shown.doubt(rows.members, rows.marks, bool(new), reader.now))


def _unconfirmed(memory: Memory, reader: UrlReader) -> tuple[Reason, ...]:
    if reader.now - memory.confirmed < _LONGEST_UNCONFIRMED or memory.tried <= memory.confirmed:
        return ()
    cause = (
        "the browser has not shown the list on {url} for {days:.0f} days,"
        " so the request that stands in for it may be out of date"
    )
    days, advice = (reader.now - memory.confirmed) // _DAY, "try the page with {command.preview}"
    return (problem("unconfirmed-request", cause, advice, url=reader.url, days=days, site=reader.site.name),)


async def _instead_of_browser(spare: Found | None, memory: Memory, reader: UrlReader) -> Found | None:
    """A failing browser must not break a feed whose plain request works, unless the page no longer makes that one."""
    if await _change_of_request(memory, reader):
        return None
    noted = structs.replace(memory, tried=reader.now)
    spare = spare or (await _read(noted, reader))[0]
    return replace(spare, memory=noted) if spare and (spare.comparison.fits or not reader.known) else None
