"""A page's state beside its HTML: which of the two has the list, and what the state adds to the HTML's."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from feedspiders.extract.json_list import read_rows
from feedspiders.extract.json_paths import first_key
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.state import State, read_state
from feedspiders.markup.text import clean_text, text_of
from feedspiders.sources import html
from feedspiders.sources.selected import Selectors

# Paragraphs of this many characters make a page an article. What its state lists is then something on the side.
_ARTICLE = 2_500
# A list in the HTML that is no longer may be a box of teasers.
_TEASERS = 6
_TITLES_LOOKED_FOR = 40
_MUCH_OF_THE_TEXT = 0.1

_states: "WeakKeyDictionary[Page, State]" = WeakKeyDictionary()


def state_of(page: Page) -> State:
    if page not in _states:
        _states[page] = read_state(page)
    return _states[page]


def read_list(
    page: Page, item_selector: str, selectors: Mapping[str, str], next_selector: str | None = None
) -> Listing:
    """Has no rows where the page has lost its state. Raises CrawlError where the state cannot be read."""
    key = None if next_selector else first_key(item_selector)
    state = _states.get(page) or read_state(page, key)
    if state.refusals and not state.document:
        raise state.refusals[0]
    return read_rows(page, state.document, item_selector, selectors, next_selector)


def whole_list(page: Page, shown: Listing, even_if_no_longer: bool) -> Selectors | None:
    """The state's list of which the HTML shows the beginning."""
    from feedspiders.detect.json import find_shown

    document = state_of(page).document
    found = find_shown(document, shown, shown.base_url, with_more=True)
    if found is None or even_if_no_longer:
        return found.selectors if found else None
    titles = _titles(
        read_rows(page, document, found.selectors["item_selector"], {"title": found.selectors["title_selector"]})
    )
    more = list(dict.fromkeys(titles))[len(shown.rows) :]
    # Rows that stand elsewhere on the page belong to another of its parts.
    return found.selectors if more and _share_visible(more, page) < 0.5 else None


def may_have_main_list(page: Page) -> bool:
    """Whether the page is no article or product, and its HTML has no list but a box of teasers at most."""
    in_html = html.main_list(page)
    if in_html and not in_html.is_minor and in_html.count > _TEASERS:
        return False
    from feedspiders.detect.purpose import has_listing_address

    return has_listing_address(page) or (
        page.meta.get("og:type") != "product"
        and sum(len(paragraph.text_content()) for paragraph in page.root.iter("p")) < _ARTICLE
    )


def is_main_list(listing: Listing, page: Page) -> bool:
    """Whether a list in the state is what the page is about, rather than the short one in its HTML."""
    in_html, titles = html.main_list(page), _titles(listing)
    if _share_visible(titles, page) < 0.5:
        return not in_html or in_html.is_minor or 2 * in_html.count < len(titles)
    # The HTML's detection has seen these items and passed them over, which is right unless they are much of the page.
    return not in_html and sum(map(len, titles)) >= _MUCH_OF_THE_TEXT * len(clean_text(text_of(page.root)))


def is_dated(listing: Listing) -> bool:
    return 2 * sum("date" in row.values for row in listing.rows) >= len(listing.rows)


def container_of_dates(shown: Listing, page: Page) -> str | None:
    """The key of the state that has the dates of a list whose HTML has none."""
    if is_dated(shown):
        return None
    from feedspiders.detect.json import dates_of

    dated = ((key, dates_of(value, shown)) for key, value in state_of(page).document.items())
    return next((key for key, dates in dated if 2 * len(dates) > len(shown.rows)), None)


def add_dates(listing: Listing, page: Page, container: str) -> None:
    """The rows are lined up anew each time, so it does not matter where in its container the state keeps them."""
    from feedspiders.detect.json import dates_of

    state = _states.get(page) or read_state(page, container)
    for at, date in dates_of(state.document.get(container), listing).items():
        listing.rows[at].values.setdefault("date", [date])


def _titles(listing: Listing) -> list[str]:
    return [clean_text(row.values["title"][0]) for row in listing.rows if "title" in row.values]


def _share_visible(titles: list[str], page: Page) -> float:
    text, sought = clean_text(text_of(page.root)), titles[:_TITLES_LOOKED_FOR]
    return sum(title in text for title in sought) / max(len(sought), 1)
