"""A page's text or its one product, watched for changes. Their rows are the changes that they have announced."""

from dataclasses import replace

from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.base import Declined, Proposal, Source, View
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.watch import product as products
from feedspiders.watch import text as texts
from feedspiders.watch.log import Log
from feedspiders.watch.product_page import product_on

# A page with fewer characters than this may be the shell of one that scripts build.
_SHELL = 200
# A page without any of these offers nothing, and is spared the reading of its structured data.
_SIGNS = ("priceCurrency", "price:amount", "schema.org/Offer", '"offers"', ":availability", 'itemprop="price"')
_PRICE_ADVICE = "if it is still sold there, set {key.watch_selector} to the element with its price"


class WatchSource(Source):
    has_own_ids = True
    lists_changes = True

    def log_after(self, page: Page, reader: UrlReader) -> Log | None:
        """The log once it has taken in this page, or None if what is watched is not there. This runs in a thread."""
        raise NotImplementedError

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.kind == self.name else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await self.read_or_render(reader, choice)

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        page = document.page
        # A wall gives no rows, so the browser is tried on it before it is named.
        if wall_on(page) or (log := self.log_after(page, reader)) is None:
            return Found(Listing(page.url, page.url), choice, document)
        listing = describe(page)
        listing.rows = [Row(values) for values in log.announced]
        return Found(listing, choice, document, log)


class TextSource(WatchSource):
    """The page's main text, or the elements of `watch_selector`."""

    name = "text"

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        found = await self.follow(reader, Choice(self.name, browser=view.in_browser))
        return found if found and _length(found.memory) else Declined("the page has no text")

    def log_after(self, page: Page, reader: UrlReader) -> texts.TextLog | None:
        site, log = reader.site, reader.memory(texts.TextLog) or texts.TextLog()
        text = texts.watched_text(page, site)
        if text and not site.watch_selector and texts.is_excuse(text, log):
            return None
        # An element that was emptied has changed. One that never held text may be waiting for a script.
        is_settled = log.lines is not None and not (reader.remembered and reader.remembered.browser)
        if text and (text.lines or is_settled):
            return texts.after_reading(log, text, page, site)
        return texts.after_reading(log, texts.Text([]), page, site) if site.allow_empty else None

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        return len(text.lines) if (text := texts.watched_text(page, reader.site)) else 0

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        from_html = await self.read_or_render(reader, choice)
        length = _length(from_html.memory)
        if from_html.choice != choice or choice.browser or reader.site.watch_selector or not 0 < length < _SHELL:
            return from_html
        if 0 < _length(reader.memory(texts.TextLog)) < 2 * length:
            return from_html  # It has always been short.
        rendering = choice.in_browser()
        document = await reader.try_browser(from_html.document, lambda page: self.count_items(page, reader, rendering))
        rendered = await self.found_in(document, reader, rendering) if document else from_html
        return rendered if _length(rendered.memory) > length else from_html

    def why_empty(self, reader: UrlReader) -> Reason:
        if selectors := ", ".join(reader.site.watch_selector):
            cause = '{key.watch_selector} "{selectors}" gives no text on {url}'
            advice = "test it with {command.preview}, or set {key.allow_empty} if that is normal"
            return problem("no-watched-text", cause, advice, selectors=selectors, url=reader.url, site=reader.site.name)
        advice = "check the address, or set {key.watch_selector}"
        return problem("no-text", "no text was found at {url}, or only an error notice", advice, url=reader.url)


class ProductSource(WatchSource):
    """One product's price and stock."""

    name = "product"

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        if reader.site.field_selectors or reader.site.next_selector:
            return Declined("the written selectors are meant for a list")
        if reader.known or not _may_offer_something(view.document.page):
            return Declined("the site has followed a list" if reader.known else "the page offers none")
        found = await self.found_in(view.document, reader, Choice(self.name, browser=view.in_browser))
        return found if found.listing.rows else Declined("the page is not about one product")

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        found = super().examine(document, reader, choice)
        if isinstance(found.memory, products.ProductLog) and found.memory.has_lost_price:
            cause = "{url} no longer states a price that can be read"
            return replace(found, problems=(problem("price-lost", cause, _PRICE_ADVICE, url=reader.url),))
        return found

    def log_after(self, page: Page, reader: UrlReader) -> products.ProductLog | None:
        site, log = reader.site, reader.memory(products.ProductLog) or products.ProductLog()
        product = product_on(page)
        # The address of a product that is gone may lead to a list, which features another.
        is_asked_for = site.kind == self.name and not log.name
        if product and (product.is_subject or product.name == log.name or is_asked_for):
            return products.after_reading(log, product, page.url, site)
        return log if site.allow_empty and log.name else None

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        return _may_offer_something(page)

    def why_empty(self, reader: UrlReader) -> Reason:
        cause = "no product with a price or stock is described at {url}"
        return problem("no-product", cause, _PRICE_ADVICE, url=reader.url)


def _length(log: object) -> int:
    """The characters of a TextLog's text."""
    return sum(map(len, getattr(log, "lines", None) or ()))


def _may_offer_something(page: Page) -> bool:
    return any(sign in page.text for sign in _SIGNS)
