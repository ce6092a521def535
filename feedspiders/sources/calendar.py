"""The events of an iCalendar file."""

from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.site import Site
from feedspiders.sources.base import Proposal, Source, View
from feedspiders.sources.reader import Found, UrlReader


class CalendarSource(Source):
    name = "calendar"
    sought = "calendar with events"
    reads_html = False
    has_own_ids = True

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name) if site.kind == self.name else None

    def fits(self, page: Page) -> bool:
        return page.kind == "calendar"

    async def propose(self, reader: UrlReader, view: View) -> Proposal:
        return await self.found_in(view.document, reader, Choice(self.name))

    def examine(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        # Only a crawl that reads a calendar loads its library.
        from feedspiders.extract.calendar import endless_rule_in, read_calendar

        if not self.fits(page := document.page):
            return reader.nothing()
        listing, remark = read_calendar(page, reader.site.timezone), endless_rule_in(page)
        comparison = reader.known.compare(listing)
        return Found(listing, choice, document, comparison=comparison, remarks=(remark,) if remark else ())
