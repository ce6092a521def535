"""The real drafting, matching and merging, on rows in place of pages, for tests that need many crawls."""

from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from feedspiders import __version__
from feedspiders.crawl.checks import FieldCheck
from feedspiders.crawl.drafts import Drafter
from feedspiders.crawl.matching import match_with_history
from feedspiders.crawl.reading import ListPage, Reading, UrlReading
from feedspiders.extract import rows as extracted
from feedspiders.history.after_visit import SiteDone, apply
from feedspiders.history.model import History
from feedspiders.history.notes import Notes
from feedspiders.site import parse_site
from feedspiders.sources.reader import Found
from tests.support.offline import DAY, HOUR, START

PAGE = "https://town.example/"


class Row(NamedTuple):
    title: str
    href: str = ""
    # Days before the first crawl.
    age: int | None = None
    description: str = ""
    site_id: str = ""
    # Which item it really is. Identity never sees this.
    truth: str = ""


class Board:
    """One site, crawled every hour."""

    def __init__(self, strict_ids=False, retention=3 * DAY):
        ids = {"guid_selector": ".id"} if strict_ids else {}
        self.site = parse_site("town", {"url": PAGE, "retention": f"{retention}s", **ids}, {})
        self.history, self.tokens, self.now, self._layout = History.new(), (), START, 0

    def crawl(self, *rows, redefined=False, after=HOUR):
        """Gives the entries that are announced. Each layout spells its dates in its own way."""
        self.now += after
        self._layout += redefined
        site, history = self.site, replace(self.history, notes=Notes(tokens=self.tokens, release=__version__))
        found = Found(extracted.Listing(PAGE, PAGE, [_raw(Row(*row), self._layout) for row in rows]))
        drafts = Drafter(site, history, str(self._layout), reuse=True).draft(found.listing, "")
        reading = Reading(site, history, self.now, [UrlReading(None, None, found, [ListPage(found, drafts, "")])])
        matching = match_with_history(reading, FieldCheck(reading), redefined)
        self.listed, self.tokens = matching.listed, matching.tokens
        self.history, arrived = apply(history, SiteDone(site, history, self.now, "ok", Notes(), listed=self.listed))
        return arrived

    def news(self, *rows, **how):
        return [entry.title for entry in self.crawl(*rows, **how)]

    @property
    def titles(self):
        return [entry.title for entry in self.history.entries]


def news_after(*pages, **how):
    """The titles that the last of several pages announces."""
    board = Board()
    for page in pages[:-1]:
        board.crawl(*page)
    return board.news(*pages[-1], **how)


def _raw(row, layout):
    day = None if row.age is None else datetime.fromtimestamp(START - row.age * DAY, UTC)
    values = {
        "title": row.title,
        "link": row.href,
        "date": day and day.isoformat("T "[layout % 2]),
        "description": row.description,
        "guid": row.site_id,
        "truth": row.truth,
    }
    return extracted.Row({field: [value] for field, value in values.items() if value})
