"""The part of a store that says how the crawls went."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from feedspiders.history.messages import Message
from feedspiders.history.state import State
from feedspiders.problems import Reason, as_problem

GOOD_OUTCOMES = (State.OK, State.UNCHANGED, State.PARTIAL)

# Bounds on the store: the latest crawls, and the characters of each text in their messages.
_KEPT_CRAWLS = 20
_KEPT_TEXT_LENGTH = 300


class Crawl(Struct, omit_defaults=True, gc=False):
    """One crawl, or `count` alike ones in a row, of which the latest was `at`."""

    at: float
    outcome: State
    message: Reason = ""
    items: int = 0
    new_items: int = 0
    count: int = 1


class Setback(Struct, omit_defaults=True):
    """Tries since the last crawl that did not get as far as an outcome."""

    # The definition could not be used, as when a variable is not set; the result could not be stored; or the job ended.
    kind: Literal["invalid", "unstored", "lost"]
    cause: Reason
    # The digest of the definition that was tried.
    definition: str
    # Whether it is lasting or grave enough for the health feed.
    is_serious: bool = False


class Repeats(Struct, frozen=True, array_like=True):
    """Crawls since the store was written that changed only the time and the page's bytes, kept in a small file."""

    # The `last_attempt` of the store that they follow. Once the store has another, they are ignored.
    after: float | None
    count: int = 0
    at: float = 0
    outcome: State = State.UNCHANGED
    # The digests and validators of the latest page, which replace those in the store's `Snapshot`.
    page: tuple[str | float, ...] = ()


class SourceFiles(Struct, frozen=True):
    """The files that a history was read from. While they stay as they are, a writer need not read them again."""

    store_version: tuple[int, int, int]
    repeats: Repeats


class Record(Struct, omit_defaults=True):
    """How the crawls went."""

    outcome: State | None = None
    message: Reason = ""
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
    # Newest first.
    last_crawls: list[Crawl] = field(default_factory=list)
    # The digest of the site's addresses, which tells it from a later site of the same name.
    addresses: str = ""
    # Of a merged feed: the members that had had their first good crawl.
    members: tuple[str, ...] | None = None
    # The latest news for the health feed that is no trouble.
    notice: Reason = ""
    # Why the feed may follow the wrong thing, and what else it could follow. The site is `unsure` while there is one.
    doubt: Reason = ""
    setback: Setback | None = None
    # Messages about new items that a receiver has yet to get, and why the last try failed.
    unsent: list[Message] = field(default_factory=list)
    send_error: Reason = ""
    # The digest of the receivers that were last checked, and why one of them cannot work.
    receivers: str = ""
    receiver_fault: Reason = ""
    # Items may have passed unseen between the last two crawls, so the next comes sooner.
    has_gap: bool = False
    # A digest for each item on the site that the filters or the limit kept out.
    turned_away: tuple[str, ...] = ()
    # The guids of old items that an edit let into the feed. No message is sent for them, not even by a merged feed.
    no_news: tuple[str, ...] = ()
    # Set on reading, and never stored.
    origin: SourceFiles | None = None


def with_crawl(crawls: list[Crawl], crawl: Crawl) -> list[Crawl]:
    """The last crawls after one more."""
    if crawl.message:
        crawl = replace(crawl, message=as_problem(crawl.message).with_texts(lambda text: text[:_KEPT_TEXT_LENGTH]))
    if crawls and not crawl.new_items and replace(crawls[0], at=crawl.at, count=crawl.count) == crawl:
        return [replace(crawl, count=crawls[0].count + crawl.count), *crawls[1:]]
    return [crawl, *crawls[: _KEPT_CRAWLS - 1]]


def after_repeats(record: Record, at: float, outcome: State, count: int = 1) -> Record:
    """The record after `count` more crawls that changed nothing, the latest of them `at`."""
    return replace(
        record,
        outcome=outcome,
        last_attempt=at,
        last_success=at if outcome in GOOD_OUTCOMES else record.last_success,
        last_crawls=with_crawl(record.last_crawls, Crawl(at, outcome, record.message, record.items, count=count)),
        origin=None,
    )
