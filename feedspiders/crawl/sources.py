"""Reading one page as the source that was chosen for it."""

from collections.abc import Callable, Iterable, Mapping
from traceback import extract_tb

from feedspiders.errors import CrawlError, FeedspidersError
from feedspiders.extract.feed import read_feed
from feedspiders.extract.html_list import describe, next_page, read_list
from feedspiders.extract.json_list import read_json
from feedspiders.extract.loader import values_of
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.structured import read_jsonld_list
from feedspiders.history.notes import Choice
from feedspiders.items import FeedItem
from feedspiders.site import SELECTOR_KEYS, Site

# A per-site spider's `extract`.
Extract = Callable[[Page], Iterable[FeedItem]]


def selectors_of(site: Site, detected: Mapping[str, str]) -> dict[str, str]:
    """Field name to selector: the user's, and the detected ones where the user wrote none."""
    return {field: detected[key] for field, key in SELECTOR_KEYS.items() if key in detected} | site.field_selectors


def read_page(page: Page, site: Site, choice: Choice, extract: Extract | None = None) -> Listing:
    if choice.source == "feed":
        return read_feed(page)
    if choice.source == "json":
        return read_json(page, site.item_selector or "@", site.field_selectors, site.json_selector, site.next_selector)
    if extract:
        listing = _read_with_spider(page, site, extract)
    elif choice.source == "jsonld":
        listing = read_jsonld_list(page)
    else:
        item_selector = site.item_selector or choice.selectors["item_selector"]
        listing = read_list(page, item_selector, selectors_of(site, choice.selectors))
    if site.next_selector:
        listing.next_url = next_page(page, site.next_selector)
    return listing


def _read_with_spider(page: Page, site: Site, extract: Extract) -> Listing:
    listing = describe(page) if page.root_name else Listing(page.url, page.url)
    try:
        for item in extract(page) or ():
            if not isinstance(item, FeedItem):
                raise CrawlError(f'the spider "{site.spider}" must yield FeedItems, not {type(item).__name__}')
            listing.rows.append(Row(values_of(item)))
            if len(listing.rows) > page.limits.items:
                raise page.limits.exceeded("items", f'what the spider "{site.spider}" finds on {page.url}')
    except FeedspidersError:
        raise
    except Exception as error:
        raise CrawlError(f'the spider "{site.spider}" failed on {page.url}: {describe_exception(error)}') from None
    return listing


def describe_exception(error: BaseException) -> str:
    """One line in place of a traceback: the error, and the last line of the user's own code that it passed."""
    frames = extract_tb(error.__traceback__)
    own = [frame for frame in frames if "/spiders/" in frame.filename.replace("\\", "/")] or frames
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own and not isinstance(error, SyntaxError) else ""
    return f"{type(error).__name__}: {error}{place}"
