"""What a site follows, checked against the rest of its page. The outcome is nothing, a doubt, or another list.

`checked_list` does that for a list on the page. `checked_stand_in` does it for a feed, a sitemap or a watched text that
was chosen in place of one.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import structs

from feedspiders.detect import Candidate, pick_lists
from feedspiders.detect.json import detect_in_answer
from feedspiders.errors import CrawlError
from feedspiders.extract.json_list import is_json
from feedspiders.extract.json_paths import search
from feedspiders.extract.page import Page
from feedspiders.extract.pager import next_link
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice, Lookout
from feedspiders.markup.links import clean_link
from feedspiders.problems import Reason, as_problem, problem
from feedspiders.site import Site
from feedspiders.sources import lookout
from feedspiders.sources.by_selectors import selectors_of
from feedspiders.sources.choosing import BY_NAME, FRAME, JSON, JSONLD, PAGE, TEXT, choose
from feedspiders.sources.detection import TO_SETTLE_IT, all_lists, main_list, named, quoted_title
from feedspiders.sources.known_items import FRONT_PAGE, landing_of, titles_and_links
from feedspiders.sources.lookout import Lead, Look
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.watch.text import TextLog

# So many of a page's lists are asked for a new lead. The real histories score the same at half and at twice that.
_RIVALS_TRIED = 6
# The code of every doubt that ends when the followed list has a new item.
_STILL = "unsure-still"

# A page shows at least this many items. If it is checked in the time that so many take to come, none is missed.
_SHORTEST_PAGE = 5
# Many feeds give all their items one date, which must not double the requests of an hourly site.
_SOONEST_CHECK = 2 * 3600
# Of a page that was never looked at, only so many first rows are taken to be new.
_FIRST_ROWS = 3


class Rival(NamedTuple):
    """The list that gets what the feed does not."""

    candidate: Candidate
    found: Found
    # Detection is sure that it is the page's own.
    is_main: bool


def is_look_due(reader: UrlReader) -> bool:
    """Whether the page must be read even if it seems unchanged. It need not if its bytes are those of the last look."""
    before = reader.lookout
    is_same_page = before and reader.since and reader.since.digest == before.body
    return not is_same_page and lookout.is_overdue(before, reader.now)


async def checked_list(found: Found, reader: UrlReader) -> Found:
    """`found` with what a look at its page gave, if one is due, or else the list that is to replace it."""
    before, document = reader.lookout, found.document or reader.document
    is_overdue = lookout.is_overdue(before, reader.now)
    if not (found.choice and BY_NAME.get(found.choice.source) in (PAGE, FRAME, JSONLD, JSON)):
        return _with_lookout(found, structs.replace(before, at=reader.now), "") if before and is_overdue else found
    if not document or found.problems or not (found.listing.rows or reader.site.allow_empty):
        return found
    if before and before.at and found.doubt and reader.known:
        return _with_lookout(found, before, found.doubt)
    # A list with new items is alive, so the look can wait, unless it is to end a doubt about that.
    if before and found.comparison.new and not (is_overdue or _STILL in as_problem(before.doubt).codes):
        return found
    return await reader.compute(lambda: _checked(found, document, reader))


def _checked(found: Found, document: Document, reader: UrlReader) -> Found:
    page, before = document.page, reader.lookout
    is_urgent = before and (before.doubt or not found.listing.rows) and lookout.links_digest(page) != before.links
    if not (is_urgent or lookout.wants_a_look(before, page, reader.now)):
        return found
    seen = _look(page, found, reader, before)
    if not (before and before.at):
        return _with_lookout(found, seen.lookout, _first_doubt(found, page, reader))

    unread = [lead for leads in seen.unread.values() for lead in leads if _could_be_item(lead, page, reader)]
    if wider := _widened(found, document, unread, reader):
        return _with_lookout(wider, _look(page, wider, reader, before).lookout, before.doubt)

    names = {"url": reader.url, "site": reader.site.name}
    if rival := _growing_list(found, document, seen, reader, with_newcomers=not seen.has_gained):
        is_proven = lookout.rivals_in(seen, reader.now) or "unsure-list" in as_problem(before.doubt).codes
        # What the user wrote or confirmed, and a list that has ever had a new item, are never given up unasked.
        if rival.is_main and is_proven and not (reader.site.item_selector or before.is_settled or before.longest_rest):
            return _switched_to(rival.found, reader)
        cause = "the list that is followed on {url} stands still, while another one gains items: it has {other}"
        doubt = problem(_STILL, cause, TO_SETTLE_IT, other=named(rival.candidate), **names)
        return _with_lookout(found, structs.replace(seen.lookout, rival=rival.candidate.selectors), doubt)

    if opener := _first_in_empty_section(seen, before, found):
        cause = (
            "the list that is followed on {url} has never had a new item, while {title} has come under another heading"
        )
        doubt = problem(_STILL, cause, TO_SETTLE_IT, title=quoted_title(opener.text), **names)
        selectors = _selectors_in_section(opener, found, document, reader)
        return _with_lookout(found, structs.replace(seen.lookout, rival=selectors), doubt)

    strays = [lead for lead in unread if lead.place not in before.beside]
    if strays and not found.listing.rows:
        cause = "the list on {url} is empty, but the page has gained {title}, which looks like one of its items"
        return _with_lookout(
            found, seen.lookout, problem(_STILL, cause, TO_SETTLE_IT, title=quoted_title(strays[0].text), **names)
        )
    return _with_lookout(found, seen.lookout, "" if _is_dispelled(before.doubt, seen, found, page) else before.doubt)


def _with_lookout(found: Found, after: Lookout, doubt: Reason) -> Found:
    body, rival = found.document.digest if found.document else "", after.rival if doubt else {}
    return replace(found, lookout=structs.replace(after, body=body, doubt=doubt or "", rival=rival))


def _with_first_look(found: Found, reader: UrlReader) -> Found:
    """For a list that takes over from what was followed."""
    assert found.document
    return _with_lookout(found, _look(found.document.page, found, reader, None).lookout, found.doubt)


def _switched_to(other: Found, reader: UrlReader) -> Found:
    title = quoted_title(next(titles_and_links(other.listing, reader.site))[0])
    cause = "The feed now follows the list on {url} that starts with {title}, since that is where the new items are"
    if other.choice and other.choice.source == "product":
        cause = "The feed now follows the price and stock of the product on {url}, in place of its text"
    advice = "to follow another, {run.choose}"
    notice = problem("switched", cause, advice, url=reader.url, title=title, site=reader.site.name)
    reader.explain(str(notice.cause))
    return _with_first_look(replace(other, notice=notice, is_other_list=True), reader)


def choice_for(candidate: Candidate, page: Page, followed: Choice | None, site: Site) -> Choice:
    """How another list on the page of the followed one is read."""
    in_browser = followed.browser if followed else site.asks_for_browser
    choice = Choice(JSON.name if is_json(page) else PAGE.name, browser=in_browser, is_thread=candidate.is_thread)
    if followed and followed.source == FRAME.name:
        choice.source, choice.settings = followed.source, followed.settings
    if site.item_selector:
        # They stand in for the written selectors, as a repair's do.
        return structs.replace(choice, repaired=candidate.selectors)
    return structs.replace(choice, selectors=candidate.selectors)


def _look(page: Page, found: Found, reader: UrlReader, before: Lookout | None) -> Look:
    choice = found.choice
    json_path = selectors_of(reader.site, choice)[0] if choice and choice.source == JSON.name else ""
    seen = lookout.look(page, found.listing, before, reader.now, reader.history.record.last_new or 0, json_path)
    if before and before.at:
        unread = sum(map(len, seen.unread.values()))
        reader.explain(f"of the new links in the content of {page.url}, the list leaves out {unread or 'none'}")
    return replace(seen, lookout=structs.replace(seen.lookout, landing=landing_of(reader.url, page.url)))


def _first_doubt(found: Found, page: Page, reader: UrlReader) -> Reason:
    """A site that has items already, or that the user has answered for, is not asked."""
    if reader.known or (reader.lookout and reader.lookout.is_settled):
        return ""
    asked, answered, names = urlsplit(reader.url), urlsplit(page.url), {"url": reader.url, "site": reader.site.name}
    if answered[1:4] == (asked.netloc, "/", "") and not FRONT_PAGE.fullmatch(asked.path):
        advice = "edit {key.url}, or {run.choose:1} if that is meant"
        return problem("unsure-front-page", "{url} leads to the site's front page, which is followed", advice, **names)
    if not found.listing.rows and not is_json(page) and (main := main_list(page)) and not (main.is_minor or main.doubt):
        cause = "the selectors give no items on {url}, but it shows a list of {other}"
        return problem(_STILL, cause, TO_SETTLE_IT, other=named(main), **names)
    return found.doubt


def _is_dispelled(doubt: Reason, seen: Look, found: Found, page: Page) -> bool:
    """Whether the list has come alive, or detection has become sure of it as it grew. Two real histories need it."""
    codes = as_problem(doubt).codes
    if not seen.has_gained or "unsure-list" not in codes:
        return seen.has_gained and _STILL in codes
    main = next(iter(all_lists(page, 1)), None)
    is_followed = main and found.choice and main.selectors["item_selector"] in found.choice.selectors.values()
    return bool(main and is_followed and not main.doubt)


def _in_new_places(seen: Look, before: Lookout) -> list[list[Lead]]:
    return [leads for place, leads in seen.unread.items() if place not in before.beside]


def _first_in_empty_section(seen: Look, before: Lookout, found: Found) -> Lead | None:
    """A new lead under a heading that had nothing below it, as the first job under "Open positions"."""
    is_asked = before.rival or (before.doubt and _STILL not in as_problem(before.doubt).codes)
    if seen.has_gained or before.longest_rest or before.is_settled or is_asked or not found.listing.rows:
        return None
    leads = (lead for leads in seen.unread.values() for lead in leads if lead.node is not None)
    return next((lead for lead in leads if lookout.opens_section(lead.node, before)), None)


def _selectors_in_section(opener: Lead, found: Found, document: Document, reader: UrlReader) -> dict[str, str]:
    """Selectors for `choose` to offer. There are none if the only list around the link is that of the sections."""
    assert reader.lookout
    for candidate in _list_around(opener, document.page):
        rows = PAGE.examine(document, reader, choice_for(candidate, document.page, None, reader.site)).listing.rows
        if rows and lookout.opens_section(rows[0].node, reader.lookout):
            return candidate.selectors
    return {}


def _could_be_item(lead: Lead, page: Page, reader: UrlReader) -> bool:
    link = clean_link(lead.target, page.base_url) if lead.node is not None and lead.target else None
    return link is not None and reader.known.could_have_link(link) and not reader.known.has_link(link)


def _widened(found: Found, document: Document, unread: list[Lead], reader: UrlReader) -> Found | None:
    """The detected list, widened to a kind of card that it left out and that now has a new item, as a lead story."""
    choice, site = found.choice, reader.site
    if not (unread and found.listing.rows and choice) or choice.source != PAGE.name:
        return None
    if choice.is_chosen or site.item_selector or not (main := main_list(document.page)):
        return None
    wider = PAGE.examine(document, reader, structs.replace(choice, selectors=main.selectors))
    holds_all = set(titles_and_links(found.listing, site)) <= set(titles_and_links(wider.listing, site))
    if not (holds_all and lookout.holds_any(wider.listing, unread)) or wider.comparison.lost_fields:
        return None
    reader.explain("the list takes in cards of another kind, which hold new items")
    return wider


def _list_around(lead: Lead, page: Page) -> list[Candidate]:
    """A list that gains items may be too short or too plain for detection to offer it."""
    if not lead.path:
        return pick_lists(page, lead.node)[:1]
    lists = detect_in_answer(search(lead.path, page.json), page.url, 1)
    return [replace(one, selectors=one.selectors | {"item_selector": lead.path}) for one in lists]


def _growing_list(
    found: Found, document: Document, seen: Look, reader: UrlReader, with_newcomers: bool = False
) -> Rival | None:
    """A list that keeps gaining what the feed does not get or, `with_newcomers`, one that has just appeared."""
    page, before, is_empty = document.page, reader.lookout, not found.listing.rows
    assert before
    gaining = [] if before.is_settled else lookout.rivals_in(seen, reader.now)
    # A user's answer is about the lists that were there, and does not excuse a new one beside an empty list.
    newcomers = _in_new_places(seen, before) if with_newcomers and (is_empty or not before.is_settled) else []
    if not (gaining or newcomers):
        return None
    detected = all_lists(page, _RIVALS_TRIED)
    for candidate in (*detected, *(_list_around(gaining[0][0], page) if gaining else ())):
        if candidate.is_box:
            continue
        choice = choice_for(candidate, page, found.choice, reader.site)
        other = BY_NAME[choice.source].examine(document, reader, choice)
        is_first = candidate in detected[:1] and not candidate.is_minor
        # A newcomer need not prove itself if it is the page's main list, the only one, or like the followed one.
        # The last costs one real history a passing doubt. It tells of a list that goes on in a new box beside the old.
        counts_at_once = is_first or is_empty or (other.comparison.links_alike and other.comparison.links_tell)
        if any(lookout.holds_any(other.listing, leads) for leads in (*gaining, *(newcomers if counts_at_once else ()))):
            return Rival(candidate, other, is_first and not candidate.doubt)
    return None


# A feed, a sitemap or a text that stands in for the page.


def stands_in(choice: Choice | None, site: Site) -> bool:
    """Whether a feed, a sitemap or the page's text was chosen in place of a list. A file's text, as a PDF's, is not."""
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
    if shown is None and is_text and _has_other_lines(found, reader):
        shown = await reader.compute(lambda: _list_that_is_the_text(reader))
    if shown is None or shown.document is None:
        is_browser_back = is_due and not reader.browser_error and "unsure-no-browser" in as_problem(before.doubt).codes
        return await _with_page_noted(found, reader, "" if is_browser_back else before.doubt)
    is_same_list = not is_text and shown.comparison.fits
    missed = _first_missed(shown.listing, found, reader)
    # A feed has no older pages to close a gap with.
    if is_same_list and (missed or (has_turned_over and next_link(shown.document.page))):
        reader.explain(f"{reader.url} has items that its feed lacks, so the page is followed from now on")
        return await reader.compute(lambda: _with_first_look(replace(shown, doubt=""), reader))
    if not missed or before.is_settled:
        return await _with_page_noted(found, reader, before.doubt)
    if before.shows_list or "unsure-list" in as_problem(shown.doubt).codes:
        cause = "{url} shows a list with {title}, which the feed does not follow"
        doubt = problem("unsure-no-list", cause, TO_SETTLE_IT, url=reader.url, title=missed, site=reader.site.name)
        return await _with_page_noted(found, reader, doubt)
    return await reader.compute(lambda: _switched_to(shown, reader))


def _has_changed(text: Found, reader: UrlReader) -> bool:
    return text.memory is not None and text.memory != reader.memory(type(text.memory))


def _has_other_lines(text: Found, reader: UrlReader) -> bool:
    """A look notes no row with a short title, so only the text can show that a list of those has gained one."""
    before, after = reader.memory(TextLog), text.memory
    return bool(before and isinstance(after, TextLog) and before.reader == after.reader and before.lines != after.lines)


async def _list_on_page(reader: UrlReader, may_render: bool) -> Found | None:
    """What a new site would follow there. A page that does not come is tried again at the next check."""
    site = reader.site if may_render else reader.site.model_copy(update={"dynamic": False})
    with suppress(CrawlError):
        shown = await choose(replace(reader.as_newcomer(), site=site), shown_only=True)
        if shown.listing.rows and not shown.is_last_resort:
            return replace(shown, comparison=await reader.compute(lambda: reader.known.compare(shown.listing)))
    return None


def _list_that_is_the_text(reader: UrlReader) -> Found | None:
    """A table of releases may be published as an article. Once it gains an item, it has shown itself to be a list.

    Without this, two real histories miss 201 items.
    """
    document = reader.document
    main = main_list(document.page) if document and document.is_text else None
    if not (document and main and main.fills_page) or main.is_box:
        return None
    return PAGE.examine(document, reader.as_newcomer(), choice_for(main, document.page, None, reader.site))


def _first_missed(shown: Listing, stand_in: Found, reader: UrlReader) -> str:
    """The title, in quotes, of an item that is new on the page and that the stand-in has not given."""
    rows = lookout.unseen(shown.rows, reader.lookout) if reader.lookout else shown.rows[:_FIRST_ROWS]
    # Items without links of their own have the page's, as the changes of its text do.
    given = {link for _, link in titles_and_links(stand_in.listing, reader.site)} - {shown.url}
    new = titles_and_links(replace(shown, rows=rows), reader.site)
    return next(
        (quoted_title(title) for title, link in new if link not in given and not reader.known.has_link(link)), ""
    )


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
    return _with_lookout(found, after, after.doubt)


def _with_growing_list(after: Lookout, seen: lookout.Look, text: Found, reader: UrlReader) -> Lookout:
    """A list that detection took for a box beside the text may prove to be the page's own by gaining items."""
    assert reader.document
    if not (rival := _growing_list(text, reader.document, seen, reader)):
        return after
    cause = "the text of {url} is watched, but the page may be meant for its list of {other}, which keeps growing"
    names = {"url": reader.url, "site": reader.site.name, "other": named(rival.candidate)}
    doubt = problem("unsure-no-list", cause, TO_SETTLE_IT, **names)
    return structs.replace(after, doubt=doubt, rival=rival.candidate.selectors)
