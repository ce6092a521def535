"""Whether a list is still the one that a site follows. `KnownItems.compare` gives the facts, and one table judges."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

# A list that turns over keeps its length, give or take a few items. A box that repeats some of them is shorter.
_USUAL_LENGTH = 0.75
# One or two items may stand in any box, and three seldom do.
_ENOUGH_TO_AGREE = 3
# Boxes such as "Most read" hold up to ten items.
_TOO_LONG_FOR_A_BOX = 12


class Verdict(Enum):
    # It holds known items.
    SAME = "the same list"
    # All its items are new.
    TURNED_OVER = "turned over"
    # The list is elsewhere on the page now, or in other markup.
    MOVED = "moved"
    # These rows are something else, and must not be published.
    FOREIGN = "foreign"
    EMPTY = "empty"


class Place(NamedTuple):
    """What a list's place on the page says against it."""

    # Its first and its last row stand under a name such as "Past events".
    starts_bygone: bool = False
    ends_bygone: bool = False
    # The place held another list while the followed one was there too.
    stood_beside: bool = False


@dataclass(frozen=True, slots=True)
class Comparison:
    """The facts about one list. The defaults are those of a list without rows."""

    rows: int = 0
    # How many items are stored, and how many of them this page listed last time.
    stored: int = 0
    usual: int = 0
    # The rows with the title or the link of a stored item, those with both, and those with neither.
    shared: int = 0
    agreeing: int = 0
    new: int = 0

    # Its links are built like the stored ones. Where those lead all over the web or nowhere, that says little.
    links_alike: bool = False
    links_tell: bool = False
    # All its links lead to hosts that the stored ones never did.
    leads_away: bool = False
    # The fields that most items had at the last crawl, and none has now.
    lost_fields: tuple[str, ...] = ()

    # It is in a sidebar, a menu or a footer. `went_aside` if it was in the content last time.
    is_aside: bool = False
    went_aside: bool = False
    # The link of a new item that stands among the rows and is no row. A site may give only those a new look.
    passed_over: str = ""
    # See `Choice.stood_alone`.
    stands_alone: bool = False
    # Only a list that is in doubt is asked for this, so it is worked out then.
    place: Callable[[], Place] = Place
    # Its rows are suggestions, under a notice that nothing was found.
    is_filler: bool = False
    # The address has begun to lead to a section above its own, such as the front page, or to one beside it.
    redirect: Literal["", "up", "aside"] = ""

    @property
    def holds_known(self) -> bool:
        return self.shared > 0 and self.shared >= min(2, self.stored, self.rows)

    @property
    def has_usual_length(self) -> bool:
        return self.rows >= _USUAL_LENGTH * self.usual

    @property
    def goes_on(self) -> bool:
        """It has its usual length, and a few items are as they were."""
        return self.has_usual_length and self.agreeing >= max(1, min(_ENOUGH_TO_AGREE, self.usual // 2))

    @property
    def is_displaced(self) -> bool:
        return self.went_aside or bool(self.passed_over)

    @property
    def is_sound(self) -> bool:
        """What most crawls find. The page need not be searched for a better list."""
        return self.goes_on and not (self.lost_fields or self.is_displaced or self.is_filler or self.redirect)

    @property
    def fits(self) -> bool:
        return self.holds_known or self.links_alike

    @property
    def may_have_turned_over(self) -> bool:
        """Whether a list in other markup, without a known item, can be trusted to be the followed one."""
        return self.links_alike and self.links_tell and (self.has_usual_length or self.rows >= _TOO_LONG_FOR_A_BOX)

    @property
    def is_other_section(self) -> bool:
        holds_most = 2 * self.shared > self.rows
        return not holds_most and (self.redirect == "up" or (self.redirect == "aside" and not self.links_alike))


@dataclass(frozen=True, slots=True)
class Case:
    # What the selectors give.
    own: Comparison
    # The list that a search of the page for the stored items gave.
    other: Comparison | None = None
    is_written: bool = False
    is_api: bool = False
    allow_empty: bool = False

    @property
    def successor(self) -> Comparison:
        """The other list, unless it must never take the followed one's place. It then has no rows."""
        if self.other is None:
            return Comparison()
        own, other, place = self.own, self.other, self.other.place()
        # Events that are over and jobs that are filled move down the page, while their list stays where it was.
        is_in_place = own.links_alike and not own.is_aside and not own.place().ends_bygone
        is_archive = place.ends_bygone if is_in_place else place.starts_bygone and (self.allow_empty or self.is_api)
        only_lingers = self.allow_empty and not own.rows and not other.new and not other.goes_on
        is_barred = place.stood_beside or other.is_filler or other.is_other_section or is_archive or only_lingers
        return Comparison() if is_barred else other


class Ruling(NamedTuple):
    verdict: Verdict
    why: str

    def __str__(self) -> str:
        return f"{self.verdict.value}, since {self.why}"


def _reads_a_label(own: Comparison, other: Comparison) -> bool:
    is_as_long = other.rows >= _USUAL_LENGTH * own.rows
    return is_as_long and own.agreeing < other.agreeing <= own.shared < 2 * other.agreeing and own.shared >= 2


def _is_a_remnant(own: Comparison, other: Comparison) -> bool:
    usual = min(other.rows, own.usual)
    return own.agreeing < other.agreeing and own.rows < _USUAL_LENGTH * usual <= 2 * _USUAL_LENGTH * other.agreeing


def _is_like_adverts(own: Comparison) -> bool:
    is_short = own.usual > _ENOUGH_TO_AGREE and not own.has_usual_length
    return bool(own.usual) and (is_short or own.leads_away or own.is_aside)


# The first row that holds decides. Each test gets the case, its own list and its successor.
_TABLE: tuple[tuple[Verdict, str, Callable[[Case, Comparison, Comparison], object]], ...] = (
    (Verdict.SAME, "it has its usual length and known items", lambda case, own, other: own.is_sound),
    (Verdict.EMPTY, "its rows are suggestions for a search without results", lambda case, own, other: own.is_filler),
    (Verdict.SAME, "no items are stored yet", lambda case, own, other: own.rows and not own.stored),
    (
        Verdict.MOVED,
        "the selectors give nothing like the known items, and another list does",
        lambda case, own, other: other.rows and not own.fits,
    ),
    (
        Verdict.MOVED,
        "the selectors pass over new items, which another list has beside the known ones",
        lambda case, own, other: own.passed_over and other.new > own.new and other.goes_on,
    ),
    (
        Verdict.MOVED,
        "other selectors give a field that these have lost",
        lambda case, own, other: 2 * other.rows > own.rows and len(other.lost_fields) < len(own.lost_fields),
    ),
    (
        Verdict.MOVED,
        "the selectors now match a sidebar, and the list is in the content",
        lambda case, own, other: own.went_aside and other.rows and not other.is_aside,
    ),
    (
        Verdict.MOVED,
        "the title or link is now read from a label or the like",
        lambda case, own, other: _reads_a_label(own, other),
    ),
    (
        Verdict.MOVED,
        "the selectors give a few items, and another list has most of the known ones",
        lambda case, own, other: _is_a_remnant(own, other),
    ),
    (Verdict.FOREIGN, "the address now leads to another section", lambda case, own, other: own.is_other_section),
    (
        Verdict.EMPTY,
        "it has no rows, and the only list like it is an archive or stood beside it before",
        lambda case, own, other: not own.rows and case.other,
    ),
    (Verdict.EMPTY, "it has no rows", lambda case, own, other: not own.rows),
    (Verdict.SAME, "it holds known items", lambda case, own, other: own.holds_known),
    (Verdict.TURNED_OVER, "its links are built like the known ones", lambda case, own, other: own.links_alike),
    (
        Verdict.TURNED_OVER,
        "an API seldom gives another kind of thing under the same names",
        lambda case, own, other: case.is_api and "title" not in own.lost_fields,
    ),
    (
        Verdict.TURNED_OVER,
        "the written selectors give a list of the usual length, in the usual place",
        lambda case, own, other: case.is_written and not _is_like_adverts(own) and not own.place().stood_beside,
    ),
    (Verdict.FOREIGN, "it has other items, with other links", lambda case, own, other: True),
)


def judge(case: Case) -> Ruling:
    own, other = case.own, case.successor
    return next(Ruling(verdict, why) for verdict, why, holds in _TABLE if holds(case, own, other))
