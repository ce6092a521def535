"""A feed, a sitemap or a watched text that was chosen in place of a list on the page, checked against that page."""

from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from feedspiders.errors import CrawlError
from feedspiders.extract.pager import next_link
from feedspiders.extract.rows import Listing
from feedspiders.history.notes import Choice, Lookout
from feedspiders.problems import Reason, as_problem, problem
from feedspiders.site import Site
from feedspiders.sources import lookout
from feedspiders.sources.choosing import PAGE, TEXT, choose
from feedspiders.sources.detection import TO_SETTLE_IT, main_list, named, quoted
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.rivals import choice_for, growing_list, switched_to, with_first_look, with_lookout

# A page shows this many items at the least, so one that is checked in the time that they take to come misses none.
_SHORTEST_PAGE = 5
# Many feeds give all their items one date, which must not double the requests of an hourly site.
_SOONEST_CHECK = 2 * 3600
# Of a page that was never looked at, only so many first rows are taken to be new.
_TOP = 3


def stands_in(choice: Choice | None, site: Site) -> bool:
    """A document that is no web page has `settings`, and no list could appear in it."""
    is_page_text = choice is not None and choice.source == TEXT.name and not choice.settings
    return choice is not None and site.kind == "auto" and (bool(choice.urls) or is_page_text)


def is_check_due(reader: UrlReader) -> bool:
    """Daily, and for a busy feed as often as it takes for no item to pass unseen."""
    wait = lookout.DAY
    if reader.remembered and reader.remembered.urls:
        dates = sorted(entry.date for entry in reader.history.entries if entry.dating == "page")[-_SHORTEST_PAGE:]
        if len(dates) == _SHORTEST_PAGE:
            wait = min(wait, max(dates[-1] - dates[0], _SOONEST_CHECK))
    return reader.lookout is None or not 0 <= reader.now - reader.lookout.at < wait


async def checked_stand_in(found: Found, reader: UrlReader) -> Found:
    """The page's own list takes over once it has items that the stand-in lacks."""
    assert found.choice
    is_text, is_due, before = found.choice.source == TEXT.name, is_check_due(reader), reader.lookout or Lookout()
    if not reader.remembered or (reader.lookout and not before.at):
        return await _with_page_noted(found, reader, found.doubt)
    if is_text and before.is_settled:
        return await _with_page_noted(found, reader, "") if is_due else found
    has_turned_over = not is_text and bool(reader.known) and not found.comparison.shared
    if not (is_due or has_turned_over or (is_text and _has_changed(found, reader))):
        return found

    shown = await _list_on_page(reader, may_render=is_due or found.choice.browser)
    if shown is None and is_text:
        shown = await reader.compute(lambda: _list_that_is_the_text(reader))
    if shown is None or shown.document is None:
        is_browser_back = is_due and not reader.browser_error and "unsure-no-browser" in as_problem(before.doubt).codes
        return await _with_page_noted(found, reader, "" if is_browser_back else before.doubt)
    is_same_list = not is_text and shown.comparison.fits
    missed = _first_missed(shown.listing, found, reader)
    # A feed has no older pages to close a gap with.
    if is_same_list and (missed or (has_turned_over and next_link(shown.document.page))):
        reader.explain(f"{reader.url} has items that its feed lacks, so the page is followed from now on")
        return await reader.compute(lambda: with_first_look(replace(shown, doubt=""), reader))
    if not missed or before.is_settled:
        return await _with_page_noted(found, reader, before.doubt)
    if before.shows_list or "unsure-list" in as_problem(shown.doubt).codes:
        cause = "{url} shows a list with {title}, which the feed does not follow"
        doubt = problem("unsure-no-list", cause, TO_SETTLE_IT, url=reader.url, title=missed, site=reader.site.name)
        return await _with_page_noted(found, reader, doubt)
    return await reader.compute(lambda: switched_to(shown, reader))


def _has_changed(text: Found, reader: UrlReader) -> bool:
    return text.memory is not None and text.memory != reader.memory(type(text.memory))


async def _list_on_page(reader: UrlReader, may_render: bool) -> Found | None:
    """What a new site would follow there. A page that does not come is tried again at the next check."""
    site = reader.site if may_render else reader.site.model_copy(update={"dynamic": False})
    with suppress(CrawlError):
        shown = await choose(replace(reader.as_newcomer(), site=site), shown_only=True)
        if shown.listing.rows and not shown.is_last_resort:
            return replace(shown, comparison=await reader.compute(lambda: reader.known.compare(shown.listing)))
    return None


def _list_that_is_the_text(reader: UrlReader) -> Found | None:
    """A table of releases may be published as an article. Once it gains an item, it has shown itself to be a list."""
    document = reader.document
    main = main_list(document.page) if document and document.is_text else None
    if not (document and main and main.fills_page) or main.is_box:
        return None
    return PAGE.examine(document, reader.as_newcomer(), choice_for(main, document.page, None, reader.site))


def _first_missed(shown: Listing, stand_in: Found, reader: UrlReader) -> str:
    """The title, in quotes, of an item that is new on the page and that the stand-in has not given."""
    rows = lookout.unseen(shown.rows, reader.lookout) if reader.lookout else shown.rows[:_TOP]
    # Items without links of their own have the page's, as the changes of its text do.
    given = {link for _, link in titles_and_links(stand_in.listing, reader.site)} - {shown.url}
    new = titles_and_links(replace(shown, rows=rows), reader.site)
    return next((quoted(title) for title, link in new if link not in given and not reader.known.has_link(link)), "")


async def _with_page_noted(found: Found, reader: UrlReader, doubt: Reason) -> Found:
    before, document = reader.lookout, reader.document

    def note() -> Lookout:
        if document is None or not document.is_text:
            return structs.replace(before or Lookout(), at=reader.now, doubt=doubt)
        page = document.page
        seen = lookout.look(page, Listing(page.url, page.url), before, reader.now, 0, "")
        after = structs.replace(seen.lookout, doubt=doubt)
        if before and before.at:
            is_text = found.choice and not found.choice.urls
            return _with_growing_list(after, seen, found, reader) if is_text and not before.is_settled else after
        main = main_list(page) if found.choice and found.choice.urls else None
        # The list that the feed stands in for does not stand beside it.
        return structs.replace(after, beside="", shows_list=bool(main and not main.is_minor))

    after = await reader.compute(note)
    return with_lookout(found, after, after.doubt)


def _with_growing_list(after: Lookout, seen: lookout.Look, text: Found, reader: UrlReader) -> Lookout:
    """A list that detection took for a box beside the text may prove to be the page's own by gaining items."""
    assert reader.document
    if not (rival := growing_list(text, reader.document, seen, reader)):
        return after
    cause = "the text of {url} is watched, but the page may be meant for its list of {other}, which keeps growing"
    names = {"url": reader.url, "site": reader.site.name, "other": named(rival.candidate)}
    doubt = problem("unsure-no-list", cause, TO_SETTLE_IT, **names)
    return structs.replace(after, doubt=doubt, rival=rival.candidate.selectors)
