"""One product, watched for its price and stock."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.watched import WatchSource

if TYPE_CHECKING:
    from feedspiders.watch.product import ProductLog

# A page without any of these offers nothing, and is spared the reading of its structured data.
_SIGNS = ("priceCurrency", "price:amount", "schema.org/Offer", '"offers"', ":availability", 'itemprop="price"')

_ADVICE = "if it is still sold there, set watch_selector to the element with its price"


class ProductSource(WatchSource):
    name = "product"

    async def lists_in(self, reader: UrlReader, document: Document, in_browser: bool) -> AsyncIterator[Found]:
        site = reader.site
        is_about_a_list = site.field_selectors or site.next_selector
        if not is_about_a_list and _may_offer_something(document.page):
            yield await self.found_in(document, reader, Choice(self.name, browser=in_browser))

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        from feedspiders.watch.product import ProductLog

        found = await super().found_in(document, reader, choice)
        if isinstance(found.memory, ProductLog) and found.memory.has_lost_price:
            found.problems.append(f"{reader.url} no longer states a price that can be read; {_ADVICE}")
        return found

    def log_after(self, page: Page, reader: UrlReader) -> "ProductLog | None":
        from feedspiders.watch.product import ProductLog, after_reading
        from feedspiders.watch.product_page import product_on

        site, log = reader.site, reader.memory(ProductLog) or ProductLog()
        product = product_on(page)
        # The address of a product that is gone may lead to a list, which features another.
        is_asked_for = site.kind == self.name and not log.name
        if product and (product.is_subject or product.name == log.name or is_asked_for):
            return after_reading(log, product, page.url, site)
        return log if site.allow_empty and log.name else None

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        return _may_offer_something(page)

    def why_empty(self, reader: UrlReader) -> str:
        return f"no product with a price or stock is described at {reader.url}; {_ADVICE}"


def _may_offer_something(page: Page) -> bool:
    return any(sign in page.text for sign in _SIGNS)


SOURCE = ProductSource()
