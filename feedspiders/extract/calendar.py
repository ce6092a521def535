"""The events of an iCalendar file, as rows. A repeating event is one row, so no rule is ever worked out."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar, vCategory

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.extract.schema_org import each
from feedspiders.markup.safe_html import text_to_html, text_to_paragraphs
from feedspiders.problems import Problem, problem

# These are cut out, since icalendar would expand their rules however many there are. A zone's name is enough.
_ZONE_DEFINITION = re.compile(r"^BEGIN:VTIMEZONE\b.*?(?:^END:VTIMEZONE\s*|\Z)", re.DOTALL | re.MULTILINE | re.I)
_UNITS = {"SECONDLY": "second", "MINUTELY": "minute", "HOURLY": "hour", "DAILY": "day"}
_UNITS |= {"WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
# The parser's error may quote a line of any length.
_LONGEST_ERROR = 200
# No real event repeats this often for good.
_RESTLESS_RULE = re.compile(r"^RRULE:(?!.*(?:COUNT|UNTIL)).*FREQ=(SECONDLY|MINUTELY|HOURLY)", re.MULTILINE | re.I)
_MARKUP = re.compile(r"</\w+>|<br\b")


def read_calendar(page: Page, timezone: str) -> Listing:
    """Times in UTC are shown in `timezone`, and others in their own zone."""
    capitals = page.text.upper()
    page.limits.check_items(capitals.count("BEGIN:VEVENT"), page.url, "events")
    if "END:VCALENDAR" not in capitals:
        raise _damaged(page, "it ends too early")
    try:
        calendars = Calendar.from_ical(_ZONE_DEFINITION.sub("", page.text.strip()).encode(errors="replace"), True)
    except (ValueError, TypeError) as error:
        raise _damaged(page, str(error)[:_LONGEST_ERROR]) from None
    listing = Listing(page.url, page.url)
    for calendar in calendars:
        listing.title = listing.title or _text(calendar, "X-WR-CALNAME") or _text(calendar, "NAME")
        listing.description = listing.description or _text(calendar, "X-WR-CALDESC")
        listing.rows += [Row(_values(event, ZoneInfo(timezone))) for event in calendar.walk("VEVENT")]
    return listing


def endless_rule_in(page: Page) -> Problem | None:
    if not (rule := _RESTLESS_RULE.search(page.text)):
        return None
    cause = "an event at {url} has an endless rule that repeats every {unit}, and is listed once"
    return problem("endless-rule", cause, url=page.url, unit=_UNITS[rule[1].upper()])


def _damaged(page: Page, cause: str) -> CrawlError:
    return CrawlError(problem("damaged-calendar", "{url} is a damaged calendar: {cause}", url=page.url, cause=cause))


def _values(event: Any, zone: ZoneInfo) -> Values:
    start, end = (_moment(event, name, zone) for name in ("DTSTART", "DTEND"))
    place, about = _text(event, "LOCATION"), _text(event, "DESCRIPTION")
    facts = [f"<p>{text_to_html(fact)}</p>" for fact in (_span(start, end), _repetition(event), place) if fact]
    title = _text(event, "SUMMARY") or _span(start, end)
    # One occurrence that was moved or renamed has the id of its series, and the time that it stands in for.
    occurrence = _moment(event, "RECURRENCE-ID", ZoneInfo("UTC"))
    uid = _text(event, "UID")
    categories = (listed.cats for listed in each(event.get("CATEGORIES")) if isinstance(listed, vCategory))
    values = {
        "title": [f"{title} (cancelled)" if _text(event, "STATUS").upper() == "CANCELLED" else title],
        "guid": [f"{uid} {occurrence.isoformat()}" if uid and occurrence else uid],
        "link": [_text(event, "URL")],
        "date": [start.isoformat(), _start(start)] if start else [],
        "description": [*facts, about if _MARKUP.search(about) else text_to_paragraphs(about)],
        "categories": [str(name) for names in categories for name in names],
        "location": [place],
    }
    return {field: kept for field, texts in values.items() if (kept := list(filter(None, texts)))}


def _text(component: Any, name: str) -> str:
    return str(next(iter(each(component.get(name))), "")).strip()


def _moment(event: Any, name: str, zone: ZoneInfo) -> date | None:
    with suppress(ValueError, OverflowError, AttributeError, IndexError):
        moment = each(event.get(name))[0].dt
        if isinstance(moment, datetime) and moment.tzname() == "UTC":
            return moment.astimezone(zone)
        return moment if isinstance(moment, date) else None
    return None


def _span(start: date | None, end: date | None) -> str:
    if start is None:
        return ""
    if not isinstance(start, datetime):
        # The end of a whole-day event is the day after its last.
        lasts_longer = end is not None and end.toordinal() > start.toordinal() + 1
        return f"{_day(start)} to {_day(end - timedelta(days=1))}" if end and lasts_longer else _day(start)
    until = ""
    if isinstance(end, datetime) and end != start:
        until = f" to {end:%H:%M}" if end.date() == start.date() else f" to {_day(end)}, {end:%H:%M}"
    return f"{_start(start)}{until} {start.tzname() or ''}".strip()


def _start(start: date) -> str:
    return f"{_day(start)}, {start:%H:%M}" if isinstance(start, datetime) else _day(start)


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _repetition(event: Any) -> str:
    rule = next((one for one in each(event.get("RRULE")) if isinstance(one, dict)), {})
    frequency, interval, count, until = (
        next(iter(each(rule.get(part))), None) for part in ("FREQ", "INTERVAL", "COUNT", "UNTIL")
    )
    if not (unit := _UNITS.get(str(frequency).upper())):
        return ""
    every = unit if interval in (None, 1) else f"{interval} {unit}s"
    ending = f", {count} times" if count else f", until {_day(until)}" if isinstance(until, date) else ""
    return f"Repeats every {every}{ending}"
