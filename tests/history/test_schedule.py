from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.history.record import Record
from feedspiders.history.schedule import next_due
from feedspiders.site import parse_site

HOUR, DAY = 3600, 86400
OSLO = ZoneInfo("Europe/Oslo")


def due_after(last, now=None, failures=0, not_before=None, **keys):
    site = parse_site("town", {"url": "https://town.example/", "timezone": OSLO.key, **keys})
    record = Record(last_attempt=last, definition=site.digest, failures=failures, not_before=not_before)
    return next_due(site, record, last if now is None else now)


def in_oslo(text):
    return datetime.fromisoformat(text).replace(tzinfo=OSLO).timestamp()


def crawls(schedule, start, count):
    moments = [in_oslo(start)]
    for _ in range(count):
        moments.append(due_after(moments[-1] + 2, schedule=schedule))
    return [datetime.fromtimestamp(moment, OSLO).strftime("%d %H:%M%z")[:-2] for moment in moments[1:]]


@pytest.mark.parametrize(
    ("interval", "hours"), [("1h", [1, 1, 2, 4, 4]), ("10h", [10, 10, 20, 24, 24]), ("2d", [48, 48, 48, 48, 48])]
)
def test_the_wait_after_failures_grows_to_four_intervals_or_a_day(interval, hours):
    waits = [due_after(DAY, failures=count, interval=interval) - DAY for count in (0, 1, 2, 3, 50)]
    assert waits == pytest.approx([0.95 * HOUR * count for count in hours])


def test_retry_after_postpones_a_site():
    assert due_after(DAY, not_before=5 * DAY) == 5 * DAY


def test_a_new_or_edited_site_is_due_at_once():
    site = parse_site("town", {"url": "https://town.example/", "schedule": "0 8 * * *"})
    assert next_due(site, Record(), DAY) == next_due(site, Record(last_attempt=DAY, definition="edited"), DAY) == 0


def test_times_from_a_clock_that_was_ahead_do_not_hold():
    assert due_after(400 * DAY, now=DAY, not_before=401 * DAY) == 0


def test_weekday_one_is_monday_in_the_sites_zone():
    assert crawls("0 8 * * 1", "2026-06-03 12:00", 2) == ["08 08:00+02", "15 08:00+02"]


def test_a_time_that_the_spring_change_skips_comes_right_after_it():
    assert crawls("30 2 * * *", "2026-03-28 12:00", 2) == ["29 03:00+02", "30 02:30+02"]


def test_a_time_that_the_autumn_change_repeats_comes_once():
    assert crawls("30 2 * * *", "2026-10-24 12:00", 2) == ["25 02:30+02", "26 02:30+01"]


def test_an_hourly_schedule_keeps_its_rhythm_through_the_repeated_hour():
    assert crawls("0 * * * *", "2026-10-25 01:30", 3) == ["25 02:00+02", "25 02:00+01", "25 03:00+01"]


def test_missed_times_are_made_up_once():
    back = in_oslo("2026-06-10 12:00")
    assert due_after(in_oslo("2026-06-01 08:00"), now=back, schedule="0 8 * * *") < back
    assert due_after(back, schedule="0 8 * * *") == in_oslo("2026-06-11 08:00")


@pytest.mark.parametrize(("schedule", "due"), [("0 * * * *", "2026-06-01 12:00"), ("0 8 * * *", "2026-06-02 08:00")])
def test_a_failing_site_skips_turns_within_a_day(schedule, due):
    assert due_after(in_oslo("2026-06-01 08:00:05"), failures=9, schedule=schedule) == in_oslo(due)


@given(st.sampled_from(["*/15 * * * *", "30 2 * * *", "0,45 1-3 * * *"]), st.floats(-3 * HOUR, 3 * HOUR))
def test_the_next_time_is_after_the_last_crawl_around_either_change(schedule, offset):
    for change in ("2026-03-29 03:00", "2026-10-25 03:00"):
        last = in_oslo(change) + offset
        assert 0 < due_after(last, schedule=schedule) - last <= 25 * HOUR
