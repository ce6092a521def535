"""A list in a JSON answer, or in JSON that a page embeds."""

from feedspiders.extract.json_list import read_json
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.history.notes import Choice
from feedspiders.sources.reader import UrlReader
from feedspiders.sources.selected import SelectorSource, selectors_of


class JsonSource(SelectorSource):
    name = "json"

    def parse(self, page: Page, reader: UrlReader, choice: Choice) -> Listing:
        site = reader.site
        return read_json(page, *selectors_of(site, choice), site.json_selector, site.next_selector)


SOURCE = JsonSource()
