"""What detection gives, and what repair is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from feedspiders.detect.shares import A_FEW

# Enough titles for a user to recognise a list.
SHOWN_TITLES = 3
# A box of recent or popular posts seldom has more items.
BOX_SIZE = 5

# What may be wrong: that this is the list, that these are its titles, or that it is only a box on a page with no list.
Doubt = Literal["list", "titles", "no list"]


@dataclass(frozen=True)
class Candidate:
    """A list, written as the selectors of a site's definition."""

    # By their keys in sites.json. An extra field's key is "fields.NAME".
    selectors: dict[str, str]
    count: int
    # Its first titles.
    sample: tuple[str, ...]
    # It is only a box beside the page's own content. If the first candidate is one, the page has no list.
    is_minor: bool = False
    # It stands in a sidebar, a menu or a footer, or under a heading such as "Most read".
    is_box: bool = False
    # Its items have links and dates, and make up most of the page's content.
    fills_page: bool = False
    # Its items are the posts of a thread, which grows at its end.
    is_thread: bool = False
    # The chance that it is the page's list, and the chance that its titles are then the right ones.
    # Only the models give them. Lists in JSON keep the defaults, and have just a `doubt`.
    confidence: float = 1.0
    title_confidence: float = 1.0
    # Only the first candidate has one. The next candidate, or watching the text, is then the other choice.
    doubt: Doubt | None = None
    # What speaks for and against it, as phrases such as "its items have dates". The weightiest come first.
    pros: tuple[str, ...] = ()
    cons: tuple[str, ...] = ()

    @property
    def is_close_call(self) -> bool:
        return self.doubt == "list"


@dataclass(frozen=True)
class KnownItem:
    title: str
    # Absolute and cleaned. For an item without a link, its page.
    link: str
    # HTML.
    description: str = ""
    # Only if it was read from the page.
    date: datetime | None = None
    author: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


def are_too_few(found: int, size: int, known: int) -> bool:
    """Whether a list of `size` items holds too few of the `known` ones to be their list."""
    return found < min(2, known) or found < min(A_FEW * min(size, known), BOX_SIZE)
