"""Identity and merging without pages or files, for tests that need many crawls."""

from typing import NamedTuple
from urllib.parse import urljoin

from msgspec.structs import replace

from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.listed_twice import first_mentions
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.merge import adopt, merge
from feedspiders.history.model import Entry, History, description_digest_of
from feedspiders.markup.text import digest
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
        self.history, self.tokens, self.now = History.new(), (), START
        self.strict_ids, self.retention = strict_ids, retention

    def crawl(self, *rows, redefined=False, after=HOUR):
        """Gives the entries that are announced. Each layout spells its dates in its own way."""
        self.now += after
        drafts = [_draft(Row(*row), spelling=self.now if redefined else None) for row in rows]
        dates = {id(draft): draft.date for draft in drafts}
        for draft in drafts:
            draft.date = 0
        drafts = [drafts[position] for position in first_mentions(drafts, self.strict_ids)]
        known = self.history.known
        rules = Rules(self.tokens, self.strict_ids, redefined, self.now, lambda draft: dates[id(draft)])
        matches, self.tokens = recognise(drafts, known, rules)
        dated = [replace(draft, date=dates[id(draft)]) for draft in drafts]
        self.listed = adopt(dated, matches, known, self.now)
        self.history = merge(self.history, self.listed, self.now, self.retention)
        self.history.record = replace(self.history.record, last_success=self.now)
        return [entry for entry, match in zip(self.listed, matches, strict=True) if match is None]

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


def _draft(row, spelling):
    is_dated = row.age is not None
    return Entry(
        row.title,
        urljoin(PAGE, row.href),
        date=int(START - row.age * DAY) if is_dated else 0,
        dating="page" if is_dated else "none",
        description=row.description,
        comments=row.truth,
        site_id=row.site_id,
        linkless=not row.href,
        description_digest=description_digest_of(row.description),
        date_text_digest=digest(row.age, spelling) if is_dated else "",
    )
