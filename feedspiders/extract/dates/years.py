"""The year of a date that is given without one. It is the one that fits the list.

With a wrong year, a coming event would pass for an old one, and an old post for a recent one. The real lists in
docs/performance.md score the same at half and at twice each number here.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from feedspiders.markup.text import HEADINGS, Node, clean_text, text_of
from feedspiders.markup.vocabulary import wording

# What the heading above a row says of its date.
Outlook = Literal["upcoming", "past", ""]

# A date that passed within this time is never moved to next year, since events stay listed a while after their day.
LATELY = timedelta(days=30)
# A pinned post or two may be older than those below. So many in a row show the order of a list.
_RUN = 3
# Where the newest come first, a date that is so much later than the one above it belongs to the year before.
_HALF_A_YEAR = timedelta(days=183)
_HEADINGS = (*HEADINGS, "caption")


class ListedDate(NamedTuple):
    # Without a year, this is the latest such day that has passed.
    moment: datetime
    lacks_year: bool
    outlook: Outlook


def fit_years(dates: Sequence[ListedDate], now: datetime) -> list[datetime]:
    """`dates` are in the order of the page."""
    passed = [date.moment for date in dates]
    coming = [
        _years_on(date.moment, 1) if date.lacks_year and now - date.moment > LATELY else date.moment for date in dates
    ]
    unheaded = [at for at, date in enumerate(dates) if not date.outlook]
    is_calendar = _is_calendar([passed[at] for at in unheaded], [coming[at] for at in unheaded], now)
    if not is_calendar and not any(date.outlook == "upcoming" for date in dates):
        return _going_back(dates)
    return [
        later if date.outlook == "upcoming" or (is_calendar and not date.outlook) else date.moment
        for date, later in zip(dates, coming, strict=True)
    ]


def _is_calendar(passed: list[datetime], coming: list[datetime], now: datetime) -> bool:
    """Whether the dates count up from about today. Those of a thread count up too, and end about today."""
    if len(set(coming)) < 2 or not _ascends(coming):
        return False
    if max(passed) > now:
        return True
    if not _ascends(passed):
        return len(coming) >= _RUN
    return _RUN * (coming[0] - now) < now - passed[-1]


def _going_back(dates: Sequence[ListedDate]) -> list[datetime]:
    """A quiet blog's page covers more than a year: "March, November, June, February" ends in the year before last."""
    fitted = [date.moment for date in dates[:_RUN]]
    for date in dates[_RUN:]:
        moment, above = date.moment, fitted[-1]
        if date.lacks_year and _ascends(fitted[::-1]) and moment - above > _HALF_A_YEAR:
            moment = _years_on(moment, above.year - moment.year)
            moment = _years_on(moment, -1) if moment > above else moment
        fitted.append(moment)
    return fitted


def _ascends(moments: Sequence[datetime]) -> bool:
    return all(one.date() <= other.date() for one, other in pairwise(moments))


def _years_on(moment: datetime, years: int) -> datetime:
    """A 29 February stays where it is."""
    with suppress(ValueError):
        return moment.replace(year=moment.year + years)
    return moment


def outlooks_of(rows: Sequence[Node], page_title: str) -> list[Outlook]:
    """By the nearest heading above each row, or else by the page's title. A row without an element is None."""
    by_row: dict[Node, Outlook] = dict.fromkeys(rows, _outlook(page_title))
    elements = {row for row in rows if row is not None}
    for root in {row.getroottree().getroot() for row in elements}:
        said = _outlook(page_title)
        for node in root.iter("*"):
            if node in elements:
                by_row[node] = said
            elif node.tag in _HEADINGS and elements.isdisjoint(node.iterancestors()):
                text = clean_text(text_of(node))
                # "January" or "2027" only divides the list below another heading.
                if not (text[:1].isdigit() or wording("month").fullmatch(text.partition(" ")[0])):
                    said = _outlook(text) or _outlook(page_title)
    return [by_row[row] for row in rows]


def _outlook(heading: str) -> Outlook:
    is_upcoming, is_past = (wording(role).search(heading) for role in ("upcoming_heading", "past_heading"))
    return "" if bool(is_upcoming) == bool(is_past) else "upcoming" if is_upcoming else "past"
