"""New selectors for a site whose written ones no longer fit its page."""

import time

from feedspiders.crawl.checks import FieldCheck
from feedspiders.crawl.dating import read_dates
from feedspiders.crawl.drafts import Drafter
from feedspiders.crawl.known import find_stored_list, holds_stored_items, recent_entries
from feedspiders.crawl.paging import Reading
from feedspiders.crawl.sources import read_page
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Choice
from feedspiders.history.report import SiteDone
from feedspiders.probe.messages import Answer, Question
from feedspiders.probe.preview import shown_items
from feedspiders.site import Site, key_of

_ALWAYS_PROPOSED = ("item_selector", "title_selector", "link_selector")


def propose(question: Question, done: SiteDone, reading: Reading) -> Answer:
    """The outcome is "ok" with a proposal in `found`, "unchanged" when none is needed, and else why there is none."""
    site, page, stored = done.site, reading.page, recent_entries(reading.history)
    if done.outcome == "failed" or page is None:
        return Answer("failed", done.message or "the site's source is no page, so it has no selectors to repair")
    if not stored:
        return Answer("empty", f"there are no stored items to look for; try `feedspiders preview {site.name}`")
    is_sound = any(holds_stored_items(sheet.found.listing, stored) for sheet in reading.sheets)
    rotten = FieldCheck(reading).rotten
    if is_sound and not rotten:
        return Answer("unchanged", "the stored items are still found, so there is nothing to repair")
    candidate = find_stored_list(page, stored) if site.kind in ("page", "auto") else None
    if candidate is None:
        advice = f"wait if the site is under maintenance, or find new selectors with `feedspiders preview {site.name}`"
        return Answer("empty", f"no list on {page.url} holds the stored items; {advice}")
    # Where the list is still found, the selectors that work stay as the user wrote them.
    keys = list(map(key_of, rotten))
    for_rotten = {key: text for key, text in candidate.selectors.items() if key in keys}
    if not (is_sound and _matches_all(page, site, for_rotten)):
        keys = [*_ALWAYS_PROPOSED, *map(key_of, site.field_selectors)]
    changes = {key: text for key, text in candidate.selectors.items() if key in keys and text != getattr(site, key)}
    if not changes:
        return Answer("empty", f"nothing on {page.url} stands in for {', '.join(map(key_of, rotten))}; edit it by hand")
    repaired = site.model_copy(update=changes)
    listing = read_page(page, repaired, Choice("page"))
    lost = [key_of(field) for field, count in listing.matches.items() if not count]
    return Answer(
        "ok",
        site=question.definition | changes,
        found=changes,
        source="page",
        items=shown_items(_entries(listing, repaired)),
        hints=[f"{key} matches nothing, and no replacement was found; edit it by hand" for key in lost],
    )


def _matches_all(page: Page, site: Site, changes: dict[str, str]) -> bool:
    matches = read_page(page, site.model_copy(update=changes), Choice("page")).matches if site.item_selector else {}
    return bool(matches) and all(count for field, count in matches.items() if key_of(field) in changes)


def _entries(listing: Listing, site: Site) -> list[Entry]:
    drafts = Drafter(site, History.new(), "", reuse=False).draft(listing, "")
    read_dates(drafts, drafts, site, time.time(), None)
    return [draft.entry for draft in drafts if draft.is_wanted]
