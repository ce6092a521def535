"""A list that loads late, beside a box of teasers that the plain page has already."""

from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.sources import html
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.selected import Selectors


async def late_list(plain: Page, rendered: Document, reader: UrlReader) -> Found | None:
    """The list that only the browser brought, where the teasers would still rank above it."""
    selectors = await reader.compute(lambda: _late_selectors(plain, rendered.page))
    if selectors is None:
        return None
    return await html.SOURCE.found_in(rendered, reader, Choice(html.SOURCE.name, selectors=selectors, browser=True))


def _late_selectors(plain: Page, rendered: Page) -> Selectors | None:
    box, main = html.main_list(plain), html.main_list(rendered)
    # A box that stays minor stands beside an article, where what loads late is comments or adverts.
    if not (box and main) or main.is_minor or main.sample != box.sample:
        return None
    from feedspiders.detect import detect_lists

    before = {found.sample for found in detect_lists(plain)}
    return next((found.selectors for found in detect_lists(rendered) if found.sample not in before), None)
