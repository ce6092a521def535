"""The part of a store that one crawl leaves for the next."""

from msgspec import Struct, field

from feedspiders.history.record import Outcome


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
    # The address that gave these two validators, after any redirect. They mean nothing to another one.
    url: str = ""
    # When the page was last fetched without validators.
    fetched: float = 0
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
