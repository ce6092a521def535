"""What the preview worker is asked and what it answers. Each message is one line of JSON on a pipe."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct, field

from feedspiders.exporters.feed import description_of, rfc3339
from feedspiders.history.model import Entry
from feedspiders.history.notes import Choice
from feedspiders.history.state import State
from feedspiders.markup.text import counted
from feedspiders.problems import Reason
from feedspiders.site import with_canonical_keys

# What a click can pick: on a page whose list is followed, and on one that is watched.
LIST_PICKS = ("title", "link", "description", "date", "leave-out", "next")
WATCH_PICKS = ("watch", "price", "skip")


class Question(Struct, tag=True):
    """A definition to try. The worker gives an Answer."""

    name: str
    # As they would stand in sites.json.
    definition: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict)
    # Whether the home has this site, whose login session may then be used.
    is_saved: bool = False
    # A page to read instead of fetching one.
    saved_page: bytes | None = None
    # Look for the site's stored items in the page, and propose selectors for them.
    repair: bool = False
    # Fetch at most this many articles or pages of a sitemap.
    sample: int | None = None
    # Fetch again what the worker has fetched before.
    afresh: bool = False
    for_picker: bool = False
    # List what else could be followed, even if there is no doubt.
    with_options: bool = False


class Option(Struct):
    """Something that a site could follow behind one of its URLs."""

    url: str
    choice: Choice
    # The keys that would say the same in a definition.
    keys: dict[str, str]
    count: int = 0
    sample: tuple[str, ...] = ()
    is_followed: bool = False

    @property
    def label(self) -> str:
        source = self.choice.source
        if source in ("text", "product"):
            return "the page's text, for changes" if source == "text" else "the product's price and stock"
        return f"{f'the {source}' if source in ('feed', 'sitemap') else 'a list'} of {counted(self.count, 'item')}"


class OtherList(Struct):
    # The keys that choose it.
    selectors: dict[str, str]
    count: int
    sample: tuple[str, ...]


class PickerPage(Struct):
    """The page that was read, at its address after redirects."""

    url: str
    html: str
    remove: tuple[str, ...]
    # Whether it is in a frame of the site's page, so that picked selectors need its own address.
    is_framed: bool = False
    # If `html` is from the browser, though the site may do without: the page before its scripts ran.
    plain_html: str | None = None


class TurnedAway(Struct):
    """An item that the filters kept out."""

    title: str
    # The word of `exclude` that it holds, if that is why.
    word: str = ""
    is_inside_a_word: bool = False


class Watched(Struct):
    """How a watched text or price stands."""

    lines: list[str] = field(default_factory=list)
    # The page's other lines: those that `ignore` names, and those around the main text.
    left_out: list[str] = field(default_factory=list)
    # The lines that were learned to be counters, each with the words that name it in `never_ignore`.
    counters: dict[str, str] = field(default_factory=dict)
    price: str = ""
    stock: str = ""


class Answer(Struct):
    # A crawl's outcome, or INVALID.
    outcome: State
    message: Reason = ""
    # The definition with all that was detected or repaired written out.
    site: dict[str, Any] = field(default_factory=dict)
    # The selectors that were detected or, for a repair, the keys to change.
    found: dict[str, str] = field(default_factory=dict)
    # The keys of written selectors that match nothing in the items.
    unmatched: list[str] = field(default_factory=list)
    source: str = ""
    in_browser: bool = False
    title: str = ""
    description: str = ""
    # See `shown_items`.
    items: list[dict[str, Any]] = field(default_factory=list)
    turned_away: list[TurnedAway] = field(default_factory=list)
    # Of a repair: how many items the crawl after it would announce.
    new_items: int = 0
    watched: Watched | None = None
    has_next_link: bool = False
    # Why the wrong thing may be followed. With a doubt, or `with_options`, there are options, the followed one first.
    doubt: Reason = ""
    options: list[Option] = field(default_factory=list)
    # Why this source and list were taken, and the others were not.
    why: list[str] = field(default_factory=list)
    others: list[OtherList] = field(default_factory=list)
    # Whether the first of the others is nearly as likely as the list that was taken.
    is_close_call: bool = False
    # Whether it is a web page that could be watched for changes instead.
    can_watch: bool = False
    can_pick: bool = False
    hints: list[Reason] = field(default_factory=list)
    # With `for_picker`: the page, and the copy of it that the picker shows.
    page: PickerPage | None = None
    inert_copy: str = ""


class Pick(Struct, tag=True):
    """A click in the picker, which gives a Picked. Without a node, it only marks what the selectors match."""

    page: PickerPage
    # The form's selectors. A key that holds several has one a line.
    selectors: dict[str, str]
    field: str
    node: int | None
    # The user pressed the button of an `Alternative`, and did not click in the page.
    is_offer: bool = False


class Alternative(Struct):
    """What else a click may have meant, as a button's label and the node that the button picks."""

    label: str
    node: int


class Picked(Struct):
    # The keys that the click changes.
    selectors: dict[str, str] = field(default_factory=dict)
    # Node numbers, for "item" and for each field.
    marks: dict[str, list[int]] = field(default_factory=dict)
    # What the click did, or why it gives nothing.
    note: str = ""
    message: str = ""
    offer: Alternative | None = None


def as_line(message: Struct) -> bytes:
    # Unlike msgspec's encoder, this one can spell the half characters that a mistyped argument may hold.
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def from_line(line: bytes, shape: Any) -> Any:
    return msgspec.convert(json.loads(line), shape)


def with_selectors(written: Any, selectors: Mapping[str, str]) -> dict[str, Any]:
    """The definition with these selectors in it. The key "fields.price" stands for one member of `fields`."""
    definition = with_canonical_keys(written)
    for path, selector in selectors.items():
        key, _, member = path.partition(".")
        definition[key] = {**(definition.get(key) or {}), member: selector} if member else selector
    return definition


def shown_items(entries: Iterable[Entry], zone: str, is_stored: bool = False) -> list[dict[str, Any]]:
    """The fields of each FeedItem, with `date` in RFC 3339 and `local_date` as the site's own clock showed it.

    An item that is not stored yet has them only where its page gives a date.
    """

    def shown(entry: Entry) -> dict[str, Any]:
        item = asdict(entry.as_item("")) | {"date": None, "local_date": None}
        del item["site"]
        if is_stored or entry.dating == "page":
            # Where the user has named no zone, the date's own says what day it was.
            clock = timezone(timedelta(seconds=entry.utc_offset)) if zone == "UTC" else ZoneInfo(zone)
            item |= {"date": rfc3339(entry.date), "local_date": datetime.fromtimestamp(entry.date, clock).isoformat()}
        return item | {"description": description_of(entry) or None}

    return [shown(entry) for entry in entries]
