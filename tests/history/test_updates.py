"""A known link gives one more item when its change is news, and none when it is not."""

import pytest

from feedspiders.history.updates import version_in
from feedspiders.store.publishing import publish
from tests.history.board import Board, Row, news_after
from tests.support.offline import DAY
from tests.support.pages import stories, story

OTHER = ("Viewer 2.3.1", "/viewer")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Editor 4.1.0", "Editor 5.0.0"),
        ("Editor 4.9", "Editor 4.10"),
        ("Editor 4.1", "Editor 4.1.1 released"),
        ("Download v7", "Download v8"),
        ("编辑器V1.2.3发布", "编辑器V1.3.0发布"),
        ("Browser 128", "Browser 129"),
        ("editor-2.0.0rc1", "editor-2.0.0"),
        ("Editor 3.0 beta 2", "Editor 3.0 RC 1"),
        ("Firmware for the harbour radio, version 1.4", "Firmware for the harbour radio, version 1.5"),
    ],
)
def test_a_higher_version_is_news(old, new):
    assert news_after([(old, "/editor"), OTHER], [(new, "/editor"), OTHER]) == [new]
    assert news_after([(new, "/editor"), OTHER], [(old, "/editor"), OTHER]) == []


@pytest.mark.parametrize(
    "title",
    [
        "M 4.1 - 10 km south of Oslo",
        "Magnitude 4.1",
        "Inflation rises to 2.4",
        "Rent up 2.4%",
        "Rope for $4.50",
        "Rope 4.50 €",
        "Photos (12)",
        "Replies 12",
        "Comments 12",
        "Ferry talks: 12 comments",
        "12 dead in the storm",
        "Rating: 4.5",
        "Prices as of 15.06.2026",
        "Bridge costs 1.200.000",
        "Agenda June 15",
        "Lagebericht Stand 12.06.",
    ],
)
def test_other_numbers_are_no_versions(title):
    assert version_in(title) is None


def test_an_update_takes_over_the_link_and_leaves_the_earlier_item_as_it_was(offline):
    def downloads(title):
        return stories(story(title, "/editor"), story(*OTHER))

    offline.crawl(downloads("Editor 4.1.0"))
    offline.crawl(downloads("Editor 5.0.0"))
    assert offline.titles() == ["Editor 5.0.0", "Editor 4.1.0", "Viewer 2.3.1"]
    guids = offline.guids
    offline.crawl(downloads("The Editor 5.0.0"))
    assert (offline.guids, offline.feed().entries[0].summary) == (guids, "<p>Was: Editor 4.1.0</p>")
    offline.crawl(after=4 * DAY)
    assert offline.titles() == ["The Editor 5.0.0", "Viewer 2.3.1"]
    offline.crawl(downloads("Editor 6.0.0"))
    assert offline.guids[0] not in guids


def test_a_cache_that_goes_back_and_forth_tells_a_version_once():
    board = Board()
    news = [board.news((f"Editor {version}", "/editor"), OTHER) for version in ("4.1", "5.0", "4.1", "5.0", "5.1")]
    assert news[1:] == [["Editor 5.0"], [], [], ["Editor 5.1"]]


def test_crawls_that_overlap_tell_an_update_once(offline):
    offline.crawl(stories(story("Editor 4.1", "/editor"), story(*OTHER)))
    offline.web.serve("/", stories(story("Editor 5.0", "/editor"), story(*OTHER)))
    offline.now += 60
    one, other = offline.visit(), offline.visit()
    assert [publish(offline.home, done).new_items for done in (one, other)] == [1, 0]
    assert offline.titles() == ["Editor 5.0", "Editor 4.1", "Viewer 2.3.1"]


def test_an_id_of_the_users_own_decides_alone():
    board = Board(strict_ids=True)
    board.crawl(Row("Editor 4.1", "/editor", site_id="7"), OTHER)
    assert board.news(Row("Editor 5.0", "/editor", site_id="7"), OTHER) == []


@pytest.mark.parametrize(
    ("before", "after", "is_news"),
    [
        (("Quiz night", -10), ("Quiz night", -38), True),
        (("Quiz night", -10), ("Quiz night", -3), True),
        (("Quiz night", 2), ("Quiz night", -26), True),
        (("Quiz night", -10), ("Cancelled: Quiz night", -10), True),
        (("Quiz night at 19:00", -10), ("Quiz night at 20:00", -10), True),
        (("Quiz night (2 seats left)", -10), ("Quiz night (1 seat left)", -10), False),
        (("NEW: Quiz night", -10), ("Quiz night", -10), False),
        # An article in a time zone that nobody named, a reworded headline, and a bumped advert.
        (("Talks begin", -0.4), ("The mayor yields", -0.45), False),
        (("Talks begin", 2), ("The mayor yields", 2), False),
        (("Rope for sale", 9), ("Rope for sale", 0), False),
    ],
)
def test_a_change_is_news_while_the_item_lies_in_the_future(before, after, is_news):
    one, other = (Row(title, "/quiz", age) for title, age in (before, after))
    assert news_after([one, OTHER], [other, OTHER]) == [other.title] * is_news


def test_an_event_that_is_over_may_be_retitled():
    assert news_after([("Quiz", "/quiz", -2), OTHER], [("Quiz: the winners", "/quiz", -2), OTHER], after=3 * DAY) == []


def test_a_countdown_is_no_change_of_date(offline):
    for days in (5, 4, 3):
        page = stories(story("Quiz", "/quiz", f"<time>in {days} days</time>"), "Other")
        offline.crawl(page, after=DAY - 600, date_selector="time")
    assert offline.titles() == ["Quiz", "Other"]


def test_a_moved_event_tells_both_dates(offline):
    for day in ("30 June", "7 July"):
        page = stories(story("Quiz", "/quiz", f"<time>{day}</time>"), story("Fair", "/fair", "<time>9 July</time>"))
        offline.crawl(page, date_selector="time")
    assert offline.feed().entries[0].summary == "<p>2026-07-07</p><p>Was: 2026-06-30</p>"


def meeting(links):
    return stories(story("Town council", "/meeting/3", links), story("Harbour board", "/meeting/2"))


AGENDA = '<a href="/agenda-3.pdf">Agenda</a>'


@pytest.mark.parametrize(
    ("after", "told"),
    [
        (AGENDA + '<a href="/minutes-3.pdf">Minutes</a>', '<a href="https://town.example/minutes-3.pdf">Minutes</a>'),
        ('<a href="/minutes-3.pdf">Minutes</a>', "minutes-3.pdf"),
        (AGENDA + '<a href="/View.ashx?id=9"><img alt="Minutes"></a>', "View.ashx?id=9"),
        (AGENDA + '<a href="/agenda-3b.pdf">Agenda</a>', "agenda-3b.pdf"),
        ('<a href="/agenda-3.pdf?token=a1b2">Agenda</a>', None),
        ('<a href="/agenda-3.pdf">Agenda (PDF)</a>', None),
        (AGENDA + '<a href="/meeting/3#c7">5 minutes ago</a> <a href="/tags/harbour">Harbour</a>', None),
        ("", None),
    ],
)
def test_a_row_that_gains_a_document_is_news(offline, after, told):
    offline.crawl(meeting(AGENDA))
    assert offline.crawl(meeting(after)).items == (3 if told else 2)
    assert not told or told in offline.entries[0].news
    assert offline.crawl(force=True).items == (3 if told else 2)


@pytest.mark.parametrize(("days_away", "age", "is_news"), [(40, -35, True), (40, 5, False), (10, -8, False)])
def test_a_return_is_news_after_a_month_and_with_a_later_date(days_away, age, is_news):
    board = Board()
    board.crawl(Row("Night nurse", "/nurse", 5), OTHER)
    board.crawl(OTHER)
    board.crawl(OTHER, after=days_away * DAY)
    assert board.news(Row("Night nurse", "/nurse", age), OTHER) == ["Night nurse"] * is_news
    assert board.news(Row("Night nurse wanted", "/nurse", age), OTHER) == []


@pytest.mark.parametrize(
    ("old", "new", "is_news"),
    [
        ("The lighthouse keeper", "Gulls at dawn", True),
        ("Weekly menu: pea soup", "Weekly menu: fish pie", True),
        ("港の予算が可決", "新しい橋が開通", True),
        ("Teh title", "The title", False),
        ("Council approves budget", "Council passes budget", False),
        ("Ferry talks (3 replies)", "Ferry talks (4 replies)", False),
    ],
)
def test_a_wholly_different_title_of_the_only_item_is_news(old, new, is_news):
    assert news_after([(old, "/latest")], [(new, "/latest")]) == [new] * is_news
    assert news_after([(old, "/latest"), OTHER], [(new, "/latest"), OTHER]) == []


def test_the_only_item_is_news_each_time_it_changes():
    board = Board()
    titles = ["All is well", "Power cut", "All is well", "Power cut"]
    guids = {entry.guid for title in titles for entry in board.crawl((title, "/status"), after=4 * DAY)}
    assert len(guids) == 4


def test_a_merged_feed_gets_the_update_once(runs):
    def crawl(version):
        site = runs.site("a", story(f"Editor {version}", "/editor"), "Other")
        runs.write_sites(a=site, all={"merge": ["a"]})
        runs.run()
        return runs.titles("all")

    crawl("4.1")
    assert crawl("5.0") == crawl("5.0") == ["Editor 5.0", "Editor 4.1", "Other"]
