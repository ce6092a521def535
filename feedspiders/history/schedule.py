"""When a site is due."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim

from feedspiders.history.record import Record
from feedspiders.site import Site

# A site is due after this share of its interval, since hourly cron starts a moment less than an hour after a crawl.
_EARLY = 0.95
# One failure may be chance. After more, a site waits longer, but is still tried each day.
_TURNS_BY_FAILURES = (1, 1, 2, 4)
_MAX_BACK_OFF = 86400
# A site is overdue after the longest of those waits and a day, so that backing off alone never makes it so.
_MISSED_TURNS = 4
# A site that gained more items than a crawl could read waits this share of its turn, but at least so many seconds.
_AFTER_GAP, _SOONEST_AFTER_GAP = 0.25, 300
# The clocks of machines that share a home may differ by this much.
_CLOCK_SLACK = 60


def next_due(site: Site, record: Record, now: float) -> float:
    """The time from which the site is due. A new or edited site is due at once."""
    earliest = asked_to_wait_until(record, now)
    if record.last_attempt is None or record.definition != site.digest or _is_from_the_future(record, now):
        return earliest
    if site.schedule:
        due = _next_scheduled(site, record.last_attempt, record.failures)
    else:
        wait = max(site.interval, min(site.interval * _turns(record.failures), _MAX_BACK_OFF))
        due = record.last_attempt + wait * _EARLY
    if record.has_gap:
        due = min(due, record.last_attempt + max((due - record.last_attempt) * _AFTER_GAP, _SOONEST_AFTER_GAP))
    return max(due, earliest)


def overdue_from(site: Site, last_success: float) -> float:
    """The time by which another good crawl is long overdue: four turns and a day."""
    moment = last_success
    for _ in range(_MISSED_TURNS):
        moment = _time_after(site.schedule, site.timezone, moment) if site.schedule else moment + site.interval
    return moment + _MAX_BACK_OFF


def asked_to_wait_until(record: Record, now: float) -> float:
    """The end of the rest that the site asked for with Retry-After, or 0."""
    return 0 if _is_from_the_future(record, now) else record.not_before or 0


def usual_wait(site: Site, now: float) -> float:
    """The time between two crawls while all goes well."""
    if not site.schedule:
        return site.interval
    first = _time_after(site.schedule, site.timezone, now)
    return _time_after(site.schedule, site.timezone, first) - first


def _is_from_the_future(record: Record, now: float) -> bool:
    """The clock was ahead at the last crawl, or has stepped back since, so the record's times mean nothing."""
    return (record.last_attempt or 0) > now + _CLOCK_SLACK


def _turns(failures: int) -> int:
    """How many intervals to wait after so many failures in a row."""
    return _TURNS_BY_FAILURES[min(failures, len(_TURNS_BY_FAILURES) - 1)]


def _next_scheduled(site: Site, last_attempt: float, failures: int) -> float:
    """The first time after the last crawl, so any number of missed times are made up by one crawl.

    A failing site skips turns, as long as that leaves it waiting for a day at most.
    """
    assert site.schedule
    due = _time_after(site.schedule, site.timezone, last_attempt)
    for _ in range(_turns(failures) - 1):
        following = _time_after(site.schedule, site.timezone, due)
        if following - last_attempt > _MAX_BACK_OFF:
            break
        due = following
    return due


@lru_cache(maxsize=32_768)
def _time_after(expression: str, zone: str, moment: float) -> float:
    # In the hour that repeats when clocks go back, cronsim may first give a time of the earlier one.
    times = (one.timestamp() for one in CronSim(expression, datetime.fromtimestamp(moment, ZoneInfo(zone))))
    return next(one for one in times if one > moment)
