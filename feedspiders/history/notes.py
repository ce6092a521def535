"""The part of a store that one crawl leaves for the next."""

from typing import Self

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from feedspiders.history.state import State
from feedspiders.problems import Reason


class Choice(Struct, omit_defaults=True):
    """Where the items behind one of the site's URLs were found."""

    source: str
    # The feed or sitemaps, where they are not at the site's URL.
    urls: tuple[str, ...] = ()
    # Detected selectors, by their keys in sites.json.
    selectors: dict[str, str] = field(default_factory=dict)
    browser: bool = False
    # With `auto_repair`: selectors that stand in for written ones, by their keys.
    repaired: dict[str, str] = field(default_factory=dict)
    # The detected selectors before the last redesign. If the site goes back to that look, so does the choice.
    earlier: dict[str, str] = field(default_factory=dict)
    # At the last crawl the list was in the page's content, and its selector left out nothing like its items.
    stood_alone: bool = False
    # Whatever else its source needs to read it again.
    settings: dict[str, str] = field(default_factory=dict)
    # Its items are the posts of a thread.
    is_thread: bool = False
    # The user chose it in place of another.
    is_chosen: bool = False

    def reads_like(self, other: Self) -> bool:
        """Whether the same page gives the same values with both."""
        return replace(self, earlier=other.earlier, stood_alone=other.stood_alone, is_chosen=other.is_chosen) == other

    def in_browser(self) -> Self:
        return replace(self, browser=True)


class Lookout(Struct, omit_defaults=True):
    """What one of the site's pages held at the last look; see `sources/lookout.py`. A mark is a short hash."""

    # 0 where the user has chosen another list, and the page has not been looked at since.
    at: float = 0
    looks: int = 0
    # The digest of its body.
    body: str = ""
    # One mark for all its links, and one for each link and heading that could be an item.
    links: str = ""
    seen: str = ""
    # The marks of the places that held such things beside the followed list.
    beside: str = ""
    # By place: at how many looks it has gained items since the followed list last did.
    gains: dict[str, int] = field(default_factory=dict)
    # Since when the list has had no new item, and the longest time after which it did have one.
    still_since: float = 0
    longest_rest: float = 0
    # The path to which the address was redirected, if it was.
    landing: str = ""
    # The page says "no results" even above real items, so on this site that notice is ignored.
    says_no_results: bool = False
    # The page had a list when a feed was chosen in its place.
    shows_list: bool = False
    # Why the wrong thing may be followed, and the selectors of the list that may be the right one.
    doubt: Reason = ""
    rival: dict[str, str] = field(default_factory=dict)
    # The user has said what to follow.
    is_settled: bool = False


class Bookmark(Struct, omit_defaults=True):
    """Where the reading of a list that has several pages stood."""

    # The marks of the first page's items, with those that filters turned away. A later crawl reads on to one of them.
    top: str = ""
    # The crawls since then that a failing page kept from getting there.
    tries: int = 0
    # Only for a list that grows at its end: the address of its last page.
    last_page: str = ""


class Robots(Struct, omit_defaults=True):
    fetched: float
    text: str = ""


class Snapshot(Struct, omit_defaults=True):
    """The content that was read last and what came of it, which the same content would give again."""

    definition: str
    digest: str
    outcome: State
    message: Reason = ""
    etag: str = ""
    last_modified: str = ""
    # The address that gave these two validators, after any redirect. They mean nothing to another one.
    url: str = ""
    # When the page was last fetched without validators.
    fetched: float = 0
    # The first page alone tells whether anything changed.
    by_first_page: bool = False
    # For a list in HTML: `Document.visible_digest` and `Listing.digest`. If either is the same, so are the items.
    visible_digest: str = ""
    listing_digest: str = ""


class Notes(Struct, omit_defaults=True):
    """What one crawl leaves for the next."""

    snapshot: Snapshot | None = None
    robots: dict[str, Robots] = field(default_factory=dict)
    # By the site's URL.
    choices: dict[str, Choice] = field(default_factory=dict)
    lookouts: dict[str, Lookout] = field(default_factory=dict)
    bookmarks: dict[str, Bookmark] = field(default_factory=dict)
    # By the site's URL: what its source wants to know next time, in a form of that source's own. These are a watched
    # text or product with its changes, a sitemap's pages, or the request that stands in for the browser.
    source_memories: dict[str, Raw] = field(default_factory=dict, name="memories")
    # The address that was last read, for a URL with a date in it.
    addresses: dict[str, str] = field(default_factory=dict)
    # The site's digests at the last good crawl.
    definition: str = ""
    list_digest: str = ""
    identity_digest: str = ""
    date_digest: str = ""
    # The release that made that crawl.
    release: str = ""
    # The parts of links that change while the items stay the same.
    tokens: tuple[str, ...] = ()
    # The fields that most items had, and whose loss is worth a report.
    fields: tuple[str, ...] = ()
    # The last values of the `watch_fields`: for each field, by guid.
    watched: dict[str, dict[str, str]] = field(default_factory=dict)
    # The currency in which each limit of `below` and `above` was set; see `LimitCurrencies`.
    currencies: dict[str, str] = field(default_factory=dict)
    date_order: str | None = None
    # For each selector of `click` that has ever done something: whether it did at the browser's last visit.
    clicks: dict[str, bool] = field(default_factory=dict)
    # A page could not be read, so paging must not stop early.
    incomplete: bool = False
    # How often the user has said what to follow. A visit that began before an answer must not undo it.
    answers: int = 0

    @property
    def doubt(self) -> Reason:
        return next((lookout.doubt for lookout in self.lookouts.values() if lookout.doubt), "")
