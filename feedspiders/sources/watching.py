"""A page's text or its one product, watched for changes. Their rows are the changes that they have announced."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from feedspiders.errors import CrawlError
from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.base import Declined, Proposal, Source, View
from feedspiders.sources.frame import MOST_FRAMES, addresses_of, frames_in
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.watch import product as products
from feedspiders.watch import text as texts
from feedspiders.watch.document_text import Text, watched_text, watches_a_part, with_frames
from feedspiders.watch.log import Log
from feedspiders.watch.product_page import may_offer_something, product_on

# A page with fewer characters than this may be the shell of one that scripts build. Too high a number
# costs only one try of the browser.
_SHELL = 200
_WHOLE = ("html", "body")
_PRICE_ADVICE = "if it is still sold there, set {key.watch_selector} to the element with its price"


class WatchSource(Source):
    has_own_ids = True
    lists_changes = True

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.kind == self.name else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        return await self.read_or_render(reader, choice)


class TextSource(WatchSource):
    """A document's text, or the elements of `watch_selector`."""

    name = "text"

    def fits(self, page: Page) -> bool:
        return page.kind in ("pdf", "binary")

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        # A file can never come to hold a list, unlike a page whose text stands in for one.
        settings = {} if view.document.is_text else {"file": str(view.document.kind)}
        found = await self.follow(reader, Choice(self.name, browser=view.in_browser, settings=settings))
        return found if found and _length(found.memory) else Declined("the page has no text")

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        stored = reader.memory(texts.TextLog) or texts.TextLog()
        text, urls = await reader.compute(lambda: _text_and_frames(document.page, reader.site))
        frames, problems = await _read_frames(urls, text, stored.frames, reader)
        log = await reader.compute(lambda: _log_after(stored, with_frames(text, frames), document.page, reader))
        found = _found(log, document, reader, choice)
        # A frame changes while its page stays the same.
        return replace(found, document=None, problems=(*found.problems, *problems)) if urls else found

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        return len(text.lines) if (text := watched_text(page, reader.site)) else 0

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        from_html = await self.read_or_render(reader, choice)
        length = _length(from_html.memory)
        if from_html.choice != choice or choice.browser or reader.site.watch_selector or not 0 < length < _SHELL:
            return from_html
        if 0 < _length(reader.memory(texts.TextLog)) < 2 * length:
            return from_html  # It has not shrunk to half, so it has always been short.
        rendering = choice.in_browser()
        document = await reader.try_browser(reader.document, lambda page: self.count_items(page, reader, rendering))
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
        if reader.known or not await reader.compute(lambda: may_offer_something(view.document.page)):
            return Declined("the site has followed a list" if reader.known else "the page offers none")
        found = await self.found_in(view.document, reader, Choice(self.name, browser=view.in_browser))
        return found if found.listing.rows else Declined("the page is not about one product")

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        site, page, log = reader.site, document.page, reader.memory(products.ProductLog) or products.ProductLog()
        if wall_on(page):
            return _found(None, document, reader, choice)
        product = product_on(page, datetime.fromtimestamp(reader.now, UTC).date().isoformat(), reader.url)
        # The address of a product that is gone may lead to a list, which features another.
        is_asked_for = site.kind == self.name and not log.name
        if not (product and (product.is_subject or product.name == log.name or is_asked_for)):
            return _found(log if site.allow_empty and log.name else None, document, reader, choice)
        found = _found(products.after_reading(log, product, page, site), document, reader, choice)
        if products.is_another_product(log, product, site):
            cause = '{url} now shows "{new}" in place of "{old}", and that is watched from now on'
            return replace(
                found, notice=problem("other-product", cause, url=reader.url, new=product.name, old=log.name)
            )
        return found

    def count_items(self, page: Page, reader: UrlReader, choice: Choice) -> int:
        return may_offer_something(page)

    def why_empty(self, reader: UrlReader) -> Reason:
        cause = "no product with a price or stock is described at {url}"
        return problem("no-product", cause, _PRICE_ADVICE, url=reader.url)


def _length(log: object) -> int:
    """The characters of a TextLog's text."""
    return sum(map(len, getattr(log, "lines", None) or ()))


def _found(log: Log | None, document: Document, reader: UrlReader, choice: Choice) -> Found:
    """No log means that what is watched is missing. That gives no rows, so the browser is tried and a wall sought."""
    page, site = document.page, reader.site
    if log is None:
        return Found(Listing(page.url, page.url), choice, document)
    listing = replace(describe(page), rows=log.rows(page.url, site))
    lost = problem("price-lost", "{url} no longer states a price that can be read", _PRICE_ADVICE, url=reader.url)
    problems = (lost if log.has_lost_price else None, log.prices.currency_problem(reader.url, site))
    return Found(listing, choice, document, log, problems=tuple(filter(None, problems)))


def _log_after(log: texts.TextLog, text: Text | None, page: Page, reader: UrlReader) -> texts.TextLog | None:
    site = reader.site
    # A selector that matches a part of the page overrules a wall.
    is_picked = site.watch_selector and text and text.lines and all(one.tag not in _WHOLE for one in text.elements)
    if not is_picked and (wall_on(page) or (text and texts.is_excuse(text, log))):
        return None
    # An element that was emptied has changed. One that never held text may be waiting for a script.
    is_settled = log.lines is not None and not (reader.remembered and reader.remembered.browser)
    if text and (text.lines or is_settled):
        return texts.after_reading(log, text, page, site)
    return texts.after_reading(log, Text([]), page, site) if site.allow_empty else None


def _text_and_frames(page: Page, site: Site) -> tuple[Text | None, list[str]]:
    """Where `watch_selector` matches, only the frames in what it matches count."""
    text, urls = watched_text(page, site), frames_in(page) if page.kind == "html" else []
    if text and watches_a_part(site):
        frames = (frame for element in text.elements for frame in element.iter("iframe"))
        urls = addresses_of(frames, page)
    return text, urls[:MOST_FRAMES]


async def _read_frames(
    urls: list[str], text: Text | None, stored: Mapping[str, list[str]], reader: UrlReader
) -> tuple[dict[str, list[str]], list[Reason]]:
    """The lines of each frame. One that fails keeps its last, and another site's that never gave any is passed over."""
    # A selector that matched nothing on the page is meant for a frame.
    site = reader.site.model_copy(update={"watch_selector": ()}) if text else reader.site
    frames: dict[str, list[str]] = {}
    problems: list[Reason] = []
    for url in urls:
        # Its arguments may hold a key that changes.
        name = f"{len(frames)} {url.partition('?')[0]}"
        try:
            document = await reader.get(url)
            await reader.refuse_wall(document)
            found = await reader.compute(partial(_text_of_frame, document, site))
            frames[name] = found.lines if found else []
        except CrawlError as error:
            frames[name] = stored.get(name, [])
            if frames[name] or not text or origin_of(url) == origin_of(reader.url):
                problems.append(problem("frame-failed", "a frame of the page was not read: {error}", error=error))
    return frames, problems


def _text_of_frame(document: Document, site: Site) -> Text | None:
    return watched_text(document.page, site)
