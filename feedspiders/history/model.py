"""A site's history. These classes are the store's format: a field may be added with a default, never changed.

Times are seconds since 1970.
"""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field

from feedspiders.extract.text import digest, html_to_text
from feedspiders.items import FeedItem

STORE_VERSION = 1

Outcome = Literal["ok", "unchanged", "partial", "empty", "failed"]
# Only with "page" is the date the page's own. Otherwise it is when the item was first seen, for the reason given.
Dating = Literal["page", "none", "future", "ambiguous", "unreadable"]


class Entry(Struct, omit_defaults=True, gc=False):
    """One item, with what it takes to know it again."""

    title: str
    link: str
    guid: str = ""
    date: int = 0
    description: str = ""
    content: str = ""
    author: str = ""
    categories: tuple[str, ...] = ()
    image: str = ""
    enclosure: str = ""
    comments: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    # In a merged feed: the title and address of the feed that the item came from.
    source: tuple[str, str] | None = None
    dating: Dating = "none"
    # A date in the future, as the page spells it.
    upcoming: str = ""

    # When it was last on the site. None while it is listed.
    last_seen: float | None = None
    # The page that lists it, unless that is the site's first.
    page: str = ""
    # The site's own id for it.
    marker: str = ""
    # It has no link of its own, so `link` is that of its page.
    linkless: bool = False
    # Digests: of its raw values, its description's text, its absolute date as spelled, and all its element's text.
    fingerprint: str = ""
    gist: str = ""
    stamp: str = ""
    wording: str = ""
    # The digest of the keys under which its article was fetched, and the failed tries since.
    article: str = ""
    article_failures: int = 0

    def as_item(self, site: str) -> FeedItem:
        return FeedItem(
            self.title,
            self.link,
            self.description or None,
            datetime.fromtimestamp(self.date, UTC) if self.guid else None,
            self.author or None,
            list(self.categories),
            self.image or None,
            self.enclosure or None,
            self.comments or None,
            self.guid or None,
            self.content or None,
            dict(self.fields),
            site,
        )

    def take_content(self, item: FeedItem) -> None:
        """Take over what an item shows, which is all but its guid and date."""
        self.title = item.title or self.title
        self.link = item.link or self.link
        self.description = item.description or ""
        self.content = item.content or ""
        self.author = item.author or ""
        self.categories = tuple(item.categories)
        self.image = item.image or ""
        self.enclosure = item.enclosure or ""
        self.comments = item.comments or ""
        self.fields = item.fields


def gist_of(description: str) -> str:
    """An entry's `gist`, or "" for a description without text."""
    return digest(text) if (text := html_to_text(description)) else ""


class About(Struct, omit_defaults=True):
    """What the site says about itself."""

    title: str = ""
    description: str = ""
    language: str = ""
    link: str = ""


class Record(Struct, omit_defaults=True):
    """How the crawls went."""

    outcome: Outcome | None = None
    message: str = ""
    items: int = 0
    last_attempt: float | None = None
    last_success: float | None = None
    last_new: float | None = None
    # Failed crawls in a row.
    failures: int = 0
    # From a Retry-After header.
    not_before: float | None = None
    # The digest of the definition that was last tried.
    definition: str = ""
    # New items by day (YYYY-MM-DD, in UTC), for the last few weeks.
    arrivals: dict[str, int] = field(default_factory=dict)


class Choice(Struct, omit_defaults=True):
    """Where the items behind one of the site's URLs were found."""

    source: str
    # The feed or sitemaps, where they are not at the site's URL.
    urls: tuple[str, ...] = ()
    # Detected selectors, by their keys in sites.json.
    selectors: dict[str, str] = field(default_factory=dict)
    browser: bool = False


class Robots(Struct, omit_defaults=True):
    fetched: float
    text: str = ""


class SitemapPage(Struct, omit_defaults=True):
    lastmod: str = ""
    # Empty for a page that is gone.
    values: dict[str, list[str]] = field(default_factory=dict)
    # It is to be fetched again, whatever its `lastmod`.
    failed: bool = False


class SitemapNotes(Struct, omit_defaults=True):
    # The pages that were given last, so that they are not fetched again.
    pages: dict[str, SitemapPage] = field(default_factory=dict)
    # Digests of the URLs without a date that were ever found, separated by spaces.
    undated: str = ""


class Snapshot(Struct, omit_defaults=True):
    """The content that was read last and what came of it, which the same content would give again."""

    definition: str
    digest: str
    outcome: Outcome
    message: str = ""
    etag: str = ""
    last_modified: str = ""
    # The first page alone tells whether anything changed.
    by_first_page: bool = False


class Notes(Struct, omit_defaults=True):
    """What one crawl leaves for the next, to save it work."""

    snapshot: Snapshot | None = None
    robots: dict[str, Robots] = field(default_factory=dict)
    # By the site's URL.
    choices: dict[str, Choice] = field(default_factory=dict)
    sitemaps: dict[str, SitemapNotes] = field(default_factory=dict)
    # The site's digests at the last good crawl.
    definition: str = ""
    list_digest: str = ""
    identity_digest: str = ""
    date_digest: str = ""
    # The parts of links that change while the items stay the same.
    tokens: tuple[str, ...] = ()
    # The fields that most items had, and whose loss is worth a report.
    fields: tuple[str, ...] = ()
    date_order: str | None = None
    # A page could not be read, so paging must not stop early.
    incomplete: bool = False


class History(Struct, omit_defaults=True):
    version: int
    record: Record = field(default_factory=Record)
    # None until the first good crawl.
    about: About | None = None
    # When the feed's content last changed.
    updated: int = 0
    # The digest of each published file, by format.
    published: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    # The feed, newest first.
    entries: list[Entry] = field(default_factory=list)
    # What it takes to know the items that expired, should they return. The latest to leave is first.
    remembered: list[Entry] = field(default_factory=list)

    @classmethod
    def new(cls) -> "History":
        return cls(STORE_VERSION)

    @property
    def known(self) -> list[Entry]:
        return self.entries + self.remembered
