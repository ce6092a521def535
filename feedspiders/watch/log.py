"""What was announced of a watched page. The page has no items of its own, so these are its list."""

from msgspec import Struct

from feedspiders.extract.filters import passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.extract.rows import Values
from feedspiders.markup.text import digest
from feedspiders.site import Site

KEPT = 20
# Raise this when the same page would give other lines or another price, so that an upgrade announces nothing.
_READING_VERSION = 1


class Log(Struct, omit_defaults=True):
    """This and its subclasses are stored: a field may be added with a default, never changed."""

    # Newest first.
    announced: list[Values] = []
    # The `reading_digest` under which the page was last read.
    reading: str = ""


def reading_digest(site: Site) -> str:
    """Of all that decides what is read. What was read in another way is not compared, but replaced in silence."""
    selectors = (site.watch_selector, site.remove_selector)
    request = (site.encoding, site.headers, site.cookies, site.body, site.login and site.login.url)
    return digest(_READING_VERSION, selectors, request, site.asks_for_browser, site.click, site.scroll, site.wait_for)


def with_announcement(announced: list[Values], values: Values, url: str, site: Site) -> list[Values]:
    """Those that the filters turn away take up no room, but the latest stays in case a filter is loosened."""
    # Each id depends on the one before, so a return to an earlier state is news, and overlapping crawls agree.
    previous_id = announced[0]["guid"] if announced else url
    latest = values | {"link": [url], "guid": [digest(previous_id, values)]}
    wanted = [one for one in announced if _is_wanted(one, url, site)]
    return [latest, *wanted[: KEPT - _is_wanted(latest, url, site)]]


def _is_wanted(values: Values, url: str, site: Site) -> bool:
    if not (site.include or site.exclude or site.below or site.above):
        return True
    loaded = load_item(values, site, url)
    return loaded is not None and passes_filters(loaded[0], site)
