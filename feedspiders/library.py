"""feedspiders as a library: the items of one page, with no home and no network."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from feedspiders.crawl.saved_page import SavedPage
from feedspiders.errors import CrawlError, DefinitionError
from feedspiders.history.state import State
from feedspiders.items import FeedItem
from feedspiders.limits import Limits

_NAME = "find_items"


def find_items(html: str | bytes, url: str, **keys: Any) -> list[FeedItem]:
    """The cleaned items of the page at `url`. The keys are those of a site in sites.json.

    An item's `date` is a datetime, or None where the page gives none. A page without a list has no items.
    A wrong key raises DefinitionError, and a page that cannot be read raises CrawlError.
    """
    if keys.get("spider"):
        raise DefinitionError(_NAME, {"spider": "needs a home; call the spider's extract(Page(url, html)) instead"})
    if isinstance(html, str):
        html, keys = html.encode(errors="replace"), keys | {"encoding": "utf-8"}
    visit = SavedPage(url, html).visit(_NAME, keys, Limits.load())
    # The caller may be in an event loop already, as a spider's callback is.
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(asyncio.run, visit.run()).result()
    if done.outcome == State.FAILED:
        raise CrawlError(done.message)
    if done.site.kind == "auto" and any(choice.source == "text" for choice in done.notes.choices.values()):
        return []
    items = ((entry.as_item(""), entry.dating == "page") for entry in done.listed or ())
    return [replace(item, site=None, date=item.date if is_dated else None) for item, is_dated in items]
