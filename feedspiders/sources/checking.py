"""Checking what a site follows against its page, and what comes of it: nothing, a doubt, or another list."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from msgspec import json, structs

from feedspiders.detect import Candidate, pick_lists
from feedspiders.errors import CrawlError
from feedspiders.extract.json_list import is_json
from feedspiders.extract.page import Page
from feedspiders.extract.pager import next_link
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice, Lookout
from feedspiders.markup.links import clean_link
from feedspiders.markup.text import shorten
from feedspiders.problems import Reason, as_problem, problem
from feedspiders.site import Site
from feedspiders.sources import lookout
from feedspiders.sources.by_selectors import selectors_of
from feedspiders.sources.choosing import BY_NAME, FRAME, JSON, JSONLD, PAGE, TEXT, choose
from feedspiders.sources.detection import all_lists, main_list, named
from feedspiders.sources.known_items import landing_of, titles_and_links
from feedspiders.sources.lookout import DAY, Lead, Look
from feedspiders.sources.reader import Found, UrlReader

_RIVALS_TRIED = 6
# A page shows this many items at the least, so one that is checked in the time that they take to come misses none.
_SHORTEST_PAGE = 5
_SOONEST_CHECK = 2 * 3600
# Of a page that was never looked at, only its first rows can be told to be new.
_TOP = 3
# A path that is the front page under another name.
_FRONT_PAGE = re.compile(r"(/(index|home|default|start|main)[^/]*|/[a-z]{2}([-_][a-z]{2})?)*/?", re.IGNORECASE)
_ADVICE = "to settle it, {run.choose}"


def stands_in(choice: Choice | None, site: Site) -> bool:
    """Whether a feed, a sitemap or the page's text was chosen in place of a list on the page."""
    return (
        choice is not None
        and site.kind == "auto"
        and (bool(choice.urls) or (choice.source == TEXT.name and not choice.settings))
    )


def is_check_due(reader: UrlReader) -> bool:
    """Whether the page must be read even if what is followed seems unchanged."""
    before = reader.lookout
    if not stands_in(reader.remembered, reader.site):
        # The very page that was looked at last time has nothing new.
        is_same_page = before and reader.since and reader.since.digest == before.body
        return not is_same_page and lookout.is_overdue(before, reader.now)
    if not (before and reader.remembered and reader.remembered.urls):
        return lookout.is_overdue(before, reader.now)
    dates = sorted(entry.date for entry in reader.history.entries if entry.dating == "page")[-_SHORTEST_PAGE:]
    wait = max(dates[-1] - dates[0], _SOONEST_CHECK) if len(dates) == _SHORTEST_PAGE else DAY
    return not 0 <= reader.now - before.at < min(wait, DAY)


async def checked(found: Found, reader: UrlReader) -> Found:
    """`found` with what a look at its page gave, if one is due, or else the list that is to replace it."""
    choice, site = found.choice, reader.site
    if stands_in(choice, site):
        return await _checked_stand_in(found, reader)
    document = found.document or reader.document
    is_on_page = choice is not None and BY_NAME.get(choice.source) in (PAGE, FRAME, JSONLD, JSON)
    if not is_on_page and reader.lookout and is_check_due(reader):
        return _with_lookout(found, structs.replace(reader.lookout, at=reader.now), "")
    if not (is_on_page and document) or found.problems or not (found.listing.rows or site.allow_empty):
        return found
    if found.comparison.new and reader.lookout and not lookout.is_overdue(reader.lookout, reader.now):
        return found
    return await reader.compute(lambda: _checked_list(found, document, reader))


def _checked_list(found: Found, document: Document, reader: UrlReader) -> Found:
    page, before = document.page, reader.lookout
    is_empty_and_changed = not found.listing.rows and before and lookout.links_digest(page) != before.links
    if not (is_empty_and_changed or lookout.wants_a_look(before, page, reader.now)):
        return found
    seen = _look(page, found, reader, before)
    if not (before and before.at):
        return _with_lookout(found, seen.lookout, _first_doubt(found, page, reader))
    if wider := _widened(found, document, seen, reader):
        return _with_lookout(wider, _look(page, wider, reader, before).lookout, before.doubt)
    doubt = _lasting_doubt(before.doubt, seen, found, page)
    if not (rival := _rival(found, document, seen, reader)):
        return _with_lookout(found, seen.lookout, doubt or _unread_item(found, seen, page, reader))
    candidate, other, is_main = rival
    has_proved_itself = lookout.rivals_in(seen, reader.now) or "unsure-list" in as_problem(before.doubt).codes
    if is_main and has_proved_itself and not (reader.site.item_selector or before.longest_rest):
        return _switched(other, page, reader)
    cause = "the list that is followed on {url} stands still, while another one gains items: it has {other}"
    doubt = problem("unsure-still", cause, _ADVICE, url=reader.url, other=named(candidate), site=reader.site.name)
    return _with_lookout(found, structs.replace(seen.lookout, rival=candidate.selectors), doubt)


def _look(page: Page, found: Found, reader: UrlReader, before: Lookout | None) -> Look:
    choice = found.choice
    json_path = selectors_of(reader.site, choice)[0] if choice and choice.source == JSON.name else ""
    seen = lookout.look(page, found.listing, before, reader.now, reader.history.record.last_new or 0, json_path)
    unread = sum(map(len, seen.unread.values()))
    reader.explain(f"of what is new in the content of {page.url}, the list leaves out {unread or 'nothing'}")
    return replace(seen, lookout=structs.replace(seen.lookout, landing=landing_of(reader.url, page.url)))


def _with_lookout(found: Found, after: Lookout, doubt: Reason) -> Found:
    body = found.document.digest if found.document else ""
    return replace(
        found, lookout=structs.replace(after, body=body, doubt=doubt or "", rival=after.rival if doubt else {})
    )


def _first_doubt(found: Found, page: Page, reader: UrlReader) -> Reason:
    """A site that has followed its list since before there were looks is not asked."""
    if reader.known or (reader.lookout and reader.lookout.is_settled):
        return ""
    asked, answered, names = urlsplit(reader.url), urlsplit(page.url), {"url": reader.url, "site": reader.site.name}
    if answered[1:4] == (asked.netloc, "/", "") and not _FRONT_PAGE.fullmatch(asked.path):
        advice = "edit {key.url}, or {run.choose:1} if that is meant"
        return problem("unsure-front-page", "{url} leads to the site's front page, which is followed", advice, **names)
    if not found.listing.rows and not is_json(page) and (main := main_list(page)) and not (main.is_minor or main.doubt):
        cause = "the selectors give no items on {url}, but it shows a list of {other}"
        return problem("unsure-still", cause, _ADVICE, other=named(main), **names)
    return found.doubt


def _lasting_doubt(doubt: Reason, seen: Look, found: Found, page: Page) -> Reason:
    """An earlier doubt, unless the list has come alive or detection has become sure of it."""
    codes = as_problem(doubt).codes
    if "unsure-still" in codes and seen.has_gained:
        return ""
    if "unsure-list" in codes and seen.has_gained and not seen.unread:
        main = next(iter(all_lists(page, 1)), None)
        is_followed = main and found.choice and main.selectors["item_selector"] in found.choice.selectors.values()
        return "" if main and is_followed and not main.doubt else doubt
    return doubt


def _read_with(candidate: Candidate, found: Found, document: Document, reader: UrlReader) -> Found:
    assert found.choice
    choice = choice_for(candidate, document.page, found.choice, reader.site)
    return BY_NAME[choice.source].examine(document, reader, choice)


def choice_for(candidate: Candidate, page: Page, followed: Choice | None, site: Site) -> Choice:
    """How another list on the page of the followed one is read."""
    in_browser = followed.browser if followed else site.asks_for_browser
    choice = Choice(JSON.name if is_json(page) else PAGE.name, browser=in_browser, is_thread=candidate.is_thread)
    if followed and followed.source == FRAME.name:
        choice.source, choice.settings = followed.source, followed.settings
    # They stand in for written selectors, as a repair's do.
    return structs.replace(choice, **{"repaired" if site.item_selector else "selectors": candidate.selectors})


def _could_be_item(lead: Lead, page: Page, reader: UrlReader) -> bool:
    link = clean_link(lead.target, page.base_url) if lead.node is not None and lead.target else None
    return link is not None and reader.known.could_have_link(link) and not reader.known.has_link(link)


def _widened(found: Found, document: Document, seen: Look, reader: UrlReader) -> Found | None:
    """A detected list with new items in a kind of card that the page did not show at detection."""
    page, choice, site = document.page, found.choice, reader.site
    if not choice or choice.source != PAGE.name or choice.is_chosen or site.item_selector or not found.listing.rows:
        return None
    assert reader.lookout
    unread = (lead for place, leads in seen.unread.items() if place not in reader.lookout.beside for lead in leads)
    missed = [lead for lead in unread if _could_be_item(lead, page, reader)]
    if not (missed and (main := main_list(page))):
        return None
    wider = PAGE.examine(document, reader, structs.replace(choice, selectors=main.selectors))
    holds_all = set(titles_and_links(found.listing, site)) <= set(titles_and_links(wider.listing, site))
    if not (holds_all and lookout.holds_any(wider.listing, missed)) or wider.comparison.lost_fields:
        return None
    reader.explain("the list takes in cards of another kind, which hold new items")
    return wider


def _rival(found: Found, document: Document, seen: Look, reader: UrlReader) -> tuple[Candidate, Found, bool] | None:
    """The list that gets what the feed does not, and whether it is plainly the page's own."""
    page, before, is_empty = document.page, reader.lookout, not found.listing.rows
    assert before
    # A place that has just appeared need not prove itself, if it holds the page's main list or the only one.
    newcomers = [leads for place, leads in seen.unread.items() if place not in before.beside and not seen.has_gained]
    gaining = lookout.rivals_in(seen, reader.now)
    if before.is_settled:
        newcomers, gaining = newcomers if is_empty else [], []
    if not (newcomers or gaining):
        return None
    candidates = all_lists(page, _RIVALS_TRIED)
    clicked = [leads[0].node for leads in gaining[:1] if leads[0].node is not None]
    for rank, candidate in enumerate([*candidates, *(one for node in clicked for one in pick_lists(page, node)[:1])]):
        is_main = rank == 0 and bool(candidates) and not candidate.is_minor
        if candidate.is_box:
            continue
        other = _read_with(candidate, found, document, reader)
        counts_at_once = is_main or is_empty or (other.comparison.links_alike and other.comparison.links_tell)
        if any(lookout.holds_any(other.listing, leads) for leads in (*gaining, *(newcomers if counts_at_once else ()))):
            return candidate, other, is_main and not candidate.doubt and not before.is_settled
    return None


def _unread_item(found: Found, seen: Look, page: Page, reader: UrlReader) -> Reason:
    """One new item is no list to detection, but an empty list must not hide it."""
    assert reader.lookout
    unread = (lead for place, leads in seen.unread.items() if place not in reader.lookout.beside for lead in leads)
    lead = None if found.listing.rows else next((lead for lead in unread if _could_be_item(lead, page, reader)), None)
    if lead is None:
        return ""
    cause = 'the list on {url} is empty, but the page has gained "{title}", which looks like one of its items'
    return problem("unsure-still", cause, _ADVICE, url=reader.url, title=shorten(lead.text, 60), site=reader.site.name)


def _switched(other: Found, page: Page, reader: UrlReader, is_other_list: bool = True) -> Found:
    title = shorten(next(titles_and_links(other.listing, reader.site))[0], 60)
    cause = 'The feed now follows the list on {url} that starts with "{title}", since that is where the new items are'
    notice = problem(
        "switched", cause, "to follow another, {run.choose}", url=reader.url, title=title, site=reader.site.name
    )
    reader.explain(str(notice.cause))
    other = replace(other, notice=notice if is_other_list else "", is_other_list=is_other_list)
    return _with_lookout(other, _look(page, other, reader, None).lookout, other.doubt)


async def _checked_stand_in(found: Found, reader: UrlReader) -> Found:
    """The page's own list takes over once it has items that the stand-in lacks."""
    assert found.choice
    before, is_text = reader.lookout, found.choice.source == TEXT.name
    if not reader.remembered or (before and not before.at):
        return await _with_page_noted(found, reader, found.doubt)
    if is_text and before and before.is_settled:
        return await _with_page_noted(found, reader, "") if is_check_due(reader) else found
    is_due = before is None or is_check_due(reader)
    has_turned_over = not is_text and bool(reader.known) and not found.comparison.shared
    has_new_text = is_text and json.encode(found.memory) != bytes(
        reader.history.notes.memories.get(reader.written_url, b"")
    )
    if not (is_due or has_turned_over or has_new_text):
        return found
    # The browser is opened for this once a day at most.
    site = reader.site if is_due or found.choice.browser else reader.site.model_copy(update={"dynamic": False})
    shown = None
    with suppress(CrawlError):
        shown = await choose(replace(reader.as_newcomer(), site=site), shown_only=True)
    if not (shown and shown.listing.rows and shown.document) or shown.is_last_resort:
        is_browser_back = (
            is_due and not reader.browser_error and before and "unsure-no-browser" in as_problem(before.doubt).codes
        )
        return await _with_page_noted(found, reader, before.doubt if before and not is_browser_back else "")
    document, listing = shown.document, shown.listing
    comparison = await reader.compute(lambda: reader.known.compare(listing))
    is_same_list = not is_text and comparison.fits
    rows = lookout.unseen(listing.rows, before) if before else listing.rows[:_TOP]
    offered = {link for _, link in titles_and_links(found.listing, site)}
    missed = [
        title
        for title, link in titles_and_links(replace(listing, rows=rows), site)
        if is_text or not (link in offered or reader.known.has_link(link))
    ]
    # A feed has no older pages to close a gap with.
    closes_gap = has_turned_over and is_same_list and bool(next_link(document.page))
    if not (missed or closes_gap):
        return await _with_page_noted(found, reader, before.doubt if before else "")
    if is_same_list or not (shown.doubt or (before and (before.shows_list or before.is_settled))):
        other = replace(shown, comparison=comparison, doubt="")
        return await reader.compute(lambda: _switched(other, document.page, reader, is_other_list=not is_same_list))
    cause = '{url} shows a list with "{title}", which the feed does not follow'
    doubt = problem("unsure-no-list", cause, _ADVICE, url=reader.url, title=shorten(missed[0], 60), site=site.name)
    return await _with_page_noted(found, reader, "" if before and before.is_settled else doubt)


async def _with_page_noted(found: Found, reader: UrlReader, doubt: Reason) -> Found:
    """A page that did not come is tried again at the next check, and the stand-in goes on."""
    before, document = reader.lookout, reader.document
    if document is None or not document.is_text:
        return _with_lookout(found, structs.replace(before or Lookout(), at=reader.now), doubt)

    def note() -> Lookout:
        page = document.page
        after = lookout.look(page, Listing(page.url, page.url), before, reader.now, 0, "").lookout
        if before and before.at:
            return after
        main = main_list(page) if found.choice and found.choice.urls else None
        # The list that the feed stands in for does not stand beside it.
        return structs.replace(after, beside="", shows_list=bool(main and not main.is_minor))

    return _with_lookout(found, await reader.compute(note), doubt)
