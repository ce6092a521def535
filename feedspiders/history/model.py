"""A site's history. It and its parts are the store's format: a field may be added with a default, never changed.

Times are seconds since 1970.
"""

from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from feedspiders.extract.rows import Listing
from feedspiders.history.notes import Notes
from feedspiders.history.record import Record
from feedspiders.items import FeedItem
from feedspiders.markup.text import digest, html_to_text

STORE_VERSION = 1

# With "page", an entry's date came from the page. The others say why it is dated when it was first seen instead.
Dating = Literal["page", "none", "future", "ambiguous", "unreadable"]


class Content(Struct, omit_defaults=True, gc=False):
    """What a feed shows of an item."""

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
    # A date in the future, as the page spells it.
    upcoming: str = ""
    # Of an update: what changed since the item that it follows, as HTML.
    news: str = ""
    # When the site last edited it, or 0 if it never did.
    updated: int = 0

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


class Entry(Content, gc=False):
    """An item in the history: its content, and what it takes to know it again."""

    # Where its date came from, and the seconds east of UTC in which the page gave it.
    dating: Dating = "none"
    utc_offset: int = 0
    # When it was last on the site. None while it is listed.
    last_seen: float | None = None
    # The page that lists it, unless that is the site's first.
    page: str = ""
    # Set on an entry that is on no page: the guid of the item whose change it tells, or whose earlier state it is.
    change_of: str = ""

    # Of an update: the guid of the entry that it takes over from, and digests of the latest changes that were news.
    replaces: str = ""
    announced: tuple[str, ...] = ()
    # Its date, if that lay in the future when it was read, and was not given as "in 3 days".
    due: int = 0
    # The documents that its row links to: each one's label, by the digest of its link. None if that is not known.
    documents: dict[str, str] | None = None

    # Its title and link as the page gave them, if a pipeline changed either.
    original: tuple[str, str] | None = None
    # The site's own id for it.
    site_id: str = field(default="", name="marker")
    # It has no link of its own, so `link` is that of its page.
    linkless: bool = False
    # A digest of its raw values. While the page gives the same ones, the item need not be cleaned again.
    fingerprint: str = ""
    # Its `Row.digest`. While the page has a row with the same one, the row's values need not even be read.
    markup_digest: str = ""
    description_digest: str = field(default="", name="gist")
    # Of its date as the page spells it, unless that is a relative one.
    date_text_digest: str = field(default="", name="stamp")
    # Of all the text in its element.
    text_digest: str = field(default="", name="wording")

    # The digest of the keys under which its article was fetched, and the failed tries since.
    article: str = ""
    article_failures: int = 0

    def as_on_page(self) -> "Entry":
        """The entry under the title and link by which the page knows it."""
        return replace(self, title=self.original[0], link=self.original[1]) if self.original else self


def description_digest_of(description: str) -> str:
    """An entry's `description_digest`, or "" for a description without text."""
    return digest(text) if (text := html_to_text(description)) else ""


class About(Struct, omit_defaults=True):
    """What the site says about itself, which describes the feed as a whole."""

    title: str = ""
    description: str = ""
    language: str = ""
    link: str = ""
    image: str = ""
    # A podcast's own channel elements, in the form that the `channel` key takes.
    elements: dict[str, list[Any]] = field(default_factory=dict)
    # The id of the Atom feed, which must stay the same once it is published.
    atom_id: str = ""

    @classmethod
    def of(cls, listing: Listing, link: str, before: "About | None") -> "About":
        """What a page leaves out this time stays as it was."""
        before = before or cls()
        return cls(
            listing.title or before.title,
            listing.description or before.description,
            listing.language or before.language,
            link,
            listing.image or before.image,
            listing.elements,
        )


class Leap(Struct):
    """A crawl that came long after the one before it, and the items that expired at it."""

    at: float
    expired: list[Entry]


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
    # The most items that the site has listed at once.
    longest_list: int = 0
    # Kept for a while, to be undone if it turns out that the clock was ahead.
    leap: Leap | None = None

    @classmethod
    def new(cls) -> "History":
        return cls(STORE_VERSION)

    @property
    def known(self) -> list[Entry]:
        return self.entries + self.remembered
