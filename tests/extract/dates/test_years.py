"""A date without a year takes the year that fits its list. Today is 15 June 2026."""

from datetime import UTC, datetime

import pytest

from tests.support.pages import html, story


def days(offline, *members):
    """Each member is a date, or a heading in markup."""
    rows = [
        one if one[0] == "<" else story(f"Item {at}", None, f"<time>{one}</time>") for at, one in enumerate(members)
    ]
    offline.crawl(html(f"<main>{''.join(rows)}</main>"), date_selector="time")
    entries = [offline.entry(f"Item {at}") for at, one in enumerate(members) if one[0] != "<"]
    return [f"{datetime.fromtimestamp(entry.due or entry.date, UTC):%y-%m}" for entry in entries]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (["<h1>Upcoming events</h1>", "January 15"], ["27-01"]),
        (["<h2>Kommende Termine</h2>", "<h3>Juni</h3>", "10. Juni", "30. Juni"], ["26-06", "26-06"]),
        (["<h2>Upcoming</h2>", "4 July", "<h2>Past events</h2>", "3 July"], ["26-07", "25-07"]),
        (["<h2>Upcoming events</h2>", "<h2>News</h2>", "4 July"], ["25-07"]),
        (["20 June", "4 July", "9 January"], ["26-06", "26-07", "27-01"]),
        (["12 June", "4 July", "9 August"], ["26-06", "26-07", "26-08"]),
        (["4 July", "Sat 8 August"], ["26-07", "26-08"]),
    ],
)
def test_the_coming_year_among_upcoming_events(offline, members, expected):
    assert days(offline, *members) == expected


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (["10 June", "3 January", "20 June"], ["26-06", "26-01", "25-06"]),
        (["3 November", "9 January", "2 May"], ["25-11", "26-01", "26-05"]),
        (["1 July", "9 January", "12 June"], ["25-07", "26-01", "26-06"]),
        (["3 March", "9 November", "1 July", "2 May", "8 December"], ["26-03", "25-11", "25-07", "25-05", "24-12"]),
        (["3 July", "10 June", "2 May", "1 April"], ["25-07", "26-06", "26-05", "26-04"]),
    ],
    ids=["news", "a thread", "a year's archive", "a quiet blog", "a pinned post"],
)
def test_a_past_year_in_other_lists(offline, members, expected):
    assert days(offline, *members) == expected
