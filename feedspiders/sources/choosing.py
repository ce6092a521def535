"""Choosing a source for a URL. `_proposals` is the order of precedence."""

from collections.abc import AsyncIterator
from dataclasses import replace

from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.markup.text import counted
from feedspiders.problems import Reason, problem
from feedspiders.sources.base import Declined, Proposal, Source, View
from feedspiders.sources.calendar import CalendarSource
from feedspiders.sources.detection import doubt_in_words, main_list, may_have_main_list
from feedspiders.sources.feed import FeedSource
from feedspiders.sources.frame import FrameSource
from feedspiders.sources.html import HtmlSource
from feedspiders.sources.json import JsonSource
from feedspiders.sources.jsonld import JsonLdSource
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.sitemap import SitemapSource
from feedspiders.sources.watching import ProductSource, TextSource

PRODUCT, JSONLD, FEED, JSON, PAGE = ProductSource(), JsonLdSource(), FeedSource(), JsonSource(), HtmlSource()
FRAME, SITEMAP, CALENDAR, TEXT = FrameSource(), SitemapSource(), CalendarSource(), TextSource()
BY_NAME = {source.name: source for source in (PRODUCT, JSONLD, FEED, JSON, PAGE, FRAME, SITEMAP, CALENDAR, TEXT)}


async def choose(reader: UrlReader, shown_only: bool = False) -> Found:
    """The first proposal that can be taken, or no rows. With `shown_only`, nothing may stand in for the page."""
    reader, last_resort, problems = reader.afresh(), None, list[Reason]()
    async for label, source, proposal in _proposals(reader, shown_only):
        if isinstance(proposal, Declined):
            reader.explain(f"{label}: not taken, since {proposal.why}")
            problems += proposal.problems
        elif proposal.comparison.is_filler:
            reader.explain(f"{label}: not taken, since its rows are suggestions for a search without results")
            return replace(reader.nothing(), comparison=proposal.comparison)
        elif not proposal.listing.rows:
            reader.explain(f"{label}: not taken, since it has no items")
            problems += proposal.problems
        elif reader.known and not (source.finds_again or proposal.comparison.holds_known):
            reader.explain(f"{label}: not taken, since it lacks the known items")
        elif proposal.is_last_resort:
            reader.explain(f"{label}: kept as a last resort, since it is only a box, or its items have no links")
            last_resort = last_resort or proposal
        elif source is TEXT and (last_resort or (problems and await _may_hide_a_list(reader))):
            reader.explain(f"{label}: not taken, since the page has a list, or a part that could not be read")
        else:
            reader.explain(f"{label}: taken, with {counted(len(proposal.listing.rows), 'item')}")
            return proposal
    return last_resort or reader.nothing(*problems)


async def _proposals(reader: UrlReader, shown_only: bool) -> AsyncIterator[tuple[str, Source, Proposal]]:
    """Each with a label for the log, the likeliest first. Nothing is fetched before its turn."""
    site = reader.site
    first = PAGE if site.kind == "auto" else BY_NAME[site.kind]
    document = await first.first_document(reader)
    page = await reader.compute(lambda: document.page) if document else Page(reader.url, "")
    in_browser = first.reads_html and site.asks_for_browser
    whole = await reader.compute(lambda: source_of_whole(page, reader))
    on_page = _allowed(reader, PRODUCT, JSONLD, *(() if shown_only else (FEED,)), JSON, PAGE, FRAME)
    is_in_state = False

    # 1. A document that is a feed, a sitemap, JSON, a calendar or a file is read as one.
    if document and whole:
        yield whole.name, whole, await whole.propose(reader, View(document, in_browser))

    # 2. What the page holds, or advertises for its list.
    elif document and first.reads_html:
        view = await _view_of(document, reader, in_browser)
        for source in on_page:
            yield source.name, source, (proposal := await source.propose(reader, view))
            is_in_state |= source is JSON and isinstance(proposal, Found)

        # 3. The same in the browser.
        if not in_browser and (rendered := await reader.try_browser(document)):
            if first is PAGE and not reader.known:
                yield "a list that loads late", PAGE, await PAGE.propose_late(reader, page, rendered)
            view = await _view_of(rendered, reader, True)
            # The links of a list in the page's state are learned from the list that the browser shows.
            for source in (JSON, PAGE) if first is JSON else on_page:
                yield f"{source.name} in the browser", source, await source.propose(reader, view)

    # A list in the page's state, even one without links, is nearer to what was asked for than the whole site's feed.
    if shown_only or is_in_state:
        return

    # 4. The site's feed or sitemap, as far as it belongs to this page. Behind a wall there may well be a list.
    if not whole:
        await reader.refuse_wall(reader.document if first.reads_html else None)
        for source in _allowed(reader, FEED, SITEMAP):
            yield f"the site's {source.name}", source, await source.propose_elsewhere(reader, page)

    # 5. The text of a page that has never had a list.
    is_about_a_list = reader.remembered or site.field_selectors or site.next_selector
    if document and site.kind == "auto" and whole in (None, JSON) and not is_about_a_list:
        proposal = await TEXT.propose(reader, View(document, in_browser))
        yield TEXT.name, TEXT, proposal if whole or isinstance(proposal, Declined) else await _doubted(proposal, reader)


def source_of_whole(page: Page, reader: UrlReader) -> Source | None:
    """The source for a document that is no web page."""
    return next((source for source in _allowed(reader, *BY_NAME.values()) if source.fits(page)), None)


def _allowed(reader: UrlReader, *sources: Source) -> list[Source]:
    """A frame is a part of the page, and no source for a definition to name."""
    kind = reader.site.kind
    return [source for source in sources if kind in ("auto", source.name) or (source is FRAME and kind == PAGE.name)]


async def _view_of(document: Document, reader: UrlReader, in_browser: bool) -> View:
    shown = None if reader.site.json_selector else await PAGE.list_on(document, reader, in_browser)
    return View(document, in_browser, shown)


async def _may_hide_a_list(reader: UrlReader) -> bool:
    """False for an article, where a part that could not be read is only an embedded player or its comments."""
    document = reader.document
    return document is not None and await reader.compute(lambda: may_have_main_list(document.page))


async def _doubted(text: Found, reader: UrlReader) -> Found:
    """A watched text, with any doubt that its page has no list. Without it, 2 real lists are missed in silence."""
    if reader.browser_error and await _may_hide_a_list(reader):
        cause = "the text of {url} is watched, but its scripts may build a list, and {error}"
        return replace(text, doubt=problem("unsure-no-browser", cause, url=reader.url, error=reader.browser_error))
    document = reader.document
    box = await reader.compute(lambda: main_list(document.page)) if document else None
    return replace(text, doubt=doubt_in_words([box], reader.url, reader.site.name)) if box and box.is_minor else text
