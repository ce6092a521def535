"""Links to a thread's latest reply, and other links that change while the item stays."""

import pytest

from tests.history.board import Board, Row, news_after
from tests.support.pages import stories, story

SUMMARY = "The council met for six hours on Monday, and the public gallery was full throughout."
REST = [("Fares go up", "/t/1001#reply2"), ("The quay is shut", "/t/1002#reply0")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/t/1003#reply3", "/t/1003#reply19"),
        ("/t/1003", "/t/1003#reply1"),
        ("/t/road-salt/1003/3", "/t/road-salt/1003/19"),
        ("/threads/firmware.7/page-2#post-88", "/threads/firmware.7/page-3#post-104"),
        ("/viewtopic.php?t=7&p=88#p88", "/viewtopic.php?t=7&p=104&start=20#p104"),
        ("/2026/05/salt-on-roads#comments-3", "/2026/05/salt-on-roads#comments-4"),
    ],
)
def test_a_topic_with_a_new_reply_is_the_same(old, new):
    assert news_after([*REST, Row("Road salt", old, 2)], [Row("Road salt [solved]", new, 0), *REST]) == []


@pytest.mark.parametrize(
    ("title", "link"),
    [
        ("Salt in 2026 ({})", "/blog/7#c{}"),
        ("Salt · {} comments", "/blog/7#c{}"),
        ("{} Antworten: Salz", "/t/1003#reply{}"),
    ],
)
def test_a_topic_may_count_its_replies_in_its_title(title, link):
    before, after = ((title.format(count), link.format(count)) for count in (3, 19))
    assert news_after([before, *REST], [after, *REST]) == []


def test_a_topic_that_was_doubled_before_is_not_doubled_again():
    board = Board()
    board.crawl(("Salt", "/t/1003#reply1"), ("Salt", "/t/1003#reply2"), *REST)
    board.crawl(*REST)
    assert board.news(("Salt", "/t/1003#reply9"), *REST) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([("Kim on Road salt", "/t/1003#comment-5")], [("Lee on Road salt", "/t/1003#comment-9")]),
        ([("Kim", "/t/1003#c5")], [("Kim", "/t/1003#c9"), ("Kim", "/t/1003#c5")]),
        ([("Kim", "/t/1003#c5", None, SUMMARY * 2)], [("Kim", "/t/1003#c9", None, "Quite another thought. " * 5)]),
        ([("Minutes", "/archive?page=41")], [("Minutes", "/archive?page=42")]),
        ([("Minutes, 3 June", "/minutes-2026#m7")], [("Minutes, 17 June", "/minutes-2026#m8")]),
        ([("The voyage, chapter 3", "/story/1665#ch3")], [("The voyage, chapter 4", "/story/1665#ch4")]),
        ([("The voyage, part 1", "/the-long-voyage/page/1")], [("The voyage, part 2", "/the-long-voyage/page/2")]),
        ([("Road closed", "/notices/2026#n14")], [("Road closed for a week on Quay Street", "/notices/2026#n15")]),
        ([("Our season 2 review", "/show/1665#s2")], [("Our season 3 review", "/show/1665#s3")]),
        ([("Deck cadet", "/job?ref=AB12")], [("Deck cadet", "/job?ref=CD34")]),
    ],
)
def test_another_comment_or_page_is_new(before, after):
    assert news_after([*before, *REST], [*after, *REST]) == [after[0][0]]


@pytest.mark.parametrize(("old", "new"), [("/budget", "/politics/budget"), ("/a/105", "//other.example/b/200")])
@pytest.mark.parametrize(("age", "summary", "is_new"), [(3, SUMMARY, False), (1, SUMMARY, True), (3, "Short.", True)])
def test_an_item_whose_link_changes_is_known_by_title_date_and_summary(old, new, age, summary, is_new):
    before, after = Row("Budget", old, 3, summary), Row("Budget", new, age, summary)
    assert news_after([before, *REST], [after, *REST]) == ["Budget"] * is_new


def test_namesakes_that_replace_lasting_links_are_new():
    before, after = ([("Agenda", f"/get/{one}"), ("Minutes", f"/get/{other}")] for one, other in ("kw", "mt"))
    assert news_after(before, before, after) == ["Agenda", "Minutes"]


def test_links_that_are_drawn_anew_at_each_request_announce_nothing_again():
    board = Board()
    news = [board.news(("Nurse", f"/go/{one}"), ("Cook", f"/go/{other}")) for one, other in ("kw", "mt", "px", "bz")]
    assert news[1:] == [[], [], []]


@pytest.mark.parametrize("name", ["build", "edition"])
def test_a_number_that_counts_up_in_the_links_of_all_articles_is_a_token(name):
    def page(number):
        return [(f"Story {n}", f"/news/what-the-town-said-{n}?{name}={number}") for n in "abcde"]

    assert news_after(page(41), page(42)) == []


def test_namesakes_without_links_keep_their_dates_through_an_edit():
    before = [Row("Closed", "", 1, "Elm Street"), Row("Closed", "", 2, "Oak Street")]
    assert news_after(before, [before[0]._replace(description="Elm Road"), before[1]]) == []


def test_items_without_links_outlive_a_new_spelling_of_all_dates(offline):
    for form in ("2026-06-0{}", "{} June 2026"):
        offline.crawl(
            stories(*(story(f"No. {n}", "", f"<time>{form.format(n)}</time>") for n in (2, 1))), date_selector="time"
        )
    assert len(offline.entries) == 2
