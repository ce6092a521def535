"""What was announced of a watched page. The page has no items of its own, so these are its list."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from feedspiders.extract.filters import holds_word, passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.extract.page import Kind
from feedspiders.extract.prices import is_same_currency, price_in
from feedspiders.extract.rows import Row, Values
from feedspiders.markup.text import digest, shorten
from feedspiders.markup.vocabulary import roles
from feedspiders.site import Site
from feedspiders.watch.lines import without_bullet
from feedspiders.watch.price_changes import PriceRecord

# The items that a watch keeps, as the manual says.
KEPT = 20
# Raise this when the same web page would give other lines or another price. The vocabulary counts by itself.
_READER_VERSION = 3
# Change these when the same file would give other lines. Each kind has its own, since a change at that crawl is lost.
# Any other text will do as the next value; these are the ones that stores hold.
_PDF_READER, _DATA_READER = "eccaf3c0e1232dd9", "712b9362665a17cb"
# The roles of the vocabulary that have no say in a page's lines or price.
_OTHER_ROLES = ("noise_", "clock_", "address_", "markup_", "json_")
# An announcement keeps the changed lines that filters see under this name, which no field can have.
_CHANGED_LINES = " changed"
# Bounds on the store: how many of those lines are kept, and the characters of each.
_MOST_LINES, _LONGEST_LINE = 20, 1_000


class Log(Struct, omit_defaults=True):
    """This and its subclasses are stored: a field may be added with a default, never changed."""

    # Newest first.
    announced: list[Values] = []
    # The `reading_digest` and the `reader_digest` under which the page was last read.
    reading: str = ""
    reader: str = ""
    prices: PriceRecord = PriceRecord()
    # Whether the page has stopped stating a price, and does not say that it is sold out.
    has_lost_price: bool = False

    def rows(self, url: str, site: Site) -> list[Row]:
        shown = ({name: texts for name, texts in one.items() if name != _CHANGED_LINES} for one in self.announced)
        wanted = (self.is_wanted(one, url, site) for one in self.announced)
        return [Row(values, is_wanted=is_wanted) for values, is_wanted in zip(shown, wanted, strict=True)]

    def announce(self, values: Values, url: str, site: Site, changed_lines: Sequence[str] = ()) -> bool:
        """Says whether it passes the filters. Of those that fail, only the latest is kept, for a looser filter."""
        if changed_lines:
            values = values | {_CHANGED_LINES: _for_filters(list(map(without_bullet, changed_lines)), site)}
        # Each id depends on the one before, so a return to an earlier state is news, and overlapping crawls agree.
        previous_id = self.announced[0]["guid"] if self.announced else url
        latest = values | {"link": [url], "guid": [digest(previous_id, values)]}
        is_wanted = self.is_wanted(latest, url, site)
        earlier = [one for one in self.announced if self.is_wanted(one, url, site)]
        self.announced = [latest, *earlier[: KEPT - is_wanted]]
        return is_wanted

    def is_wanted(self, values: Values, url: str, site: Site) -> bool:
        if not (site.include or site.exclude or site.below or site.above):
            return True
        price = price_in(" ".join(values.get("price", ()))) if "price" in site.below | site.above else None
        if price and not is_same_currency(price.currency, self.prices.currency_of_limits):
            return False
        loaded = load_item(values, site, url)
        return loaded is not None and passes_filters(loaded[0], site, values.get(_CHANGED_LINES))


def reading_digest(site: Site) -> str:
    """Of the keys that decide what is read. After an edit of one, the next reading is stored and not compared."""
    selectors = (site.watch_selector, site.remove_selector)
    request = (site.encoding, site.headers, site.cookies, site.body, site.login and site.login.url)
    # The 1 is part of every stored digest.
    return digest(1, selectors, request, site.asks_for_browser, site.click, site.scroll, site.wait_for)


@cache
def reader_digest(kind: Kind = "html") -> str:
    """Of this release's way of reading. After an upgrade, a difference that the new way could explain is no change."""
    if kind != "html":
        return _PDF_READER if kind == "pdf" else _DATA_READER
    vocabulary = {role: words for role, words in roles().items() if not role.startswith(_OTHER_ROLES)}
    return digest(_READER_VERSION, vocabulary)


def _for_filters(lines: Sequence[str], site: Site) -> list[str]:
    """The lines worth storing: one for each filter word that matches, and the first few in case the filters change."""
    filter_words = [word for by_field in (site.include, site.exclude) for some in by_field.values() for word in some]
    deciding = (next((line for line in lines if holds_word(line, word)), "") for word in filter_words)
    return [*filter(None, deciding), *(shorten(line, _LONGEST_LINE) for line in lines[:_MOST_LINES])]
