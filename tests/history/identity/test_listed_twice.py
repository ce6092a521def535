import pytest

from tests.history.board import Board, Row

OTHER = ("Fares go up", "/fares")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harbour budget passes", "HARBOUR BUDGET PASSES!"),
        ("Harbour budget passes", "Harbor budget passes"),
        ("Harbour budget passes", "Video: Harbour budget passes"),
        ("Harbour budget passes after 9 hours", "Harbour budget pas…"),
        ("Council approves the new harbour budget", "Council passes the new harbour budget"),
        ("港の予算が市議会で可決された", "港の予算が市議会で可決"),
    ],
)
def test_one_link_with_nearly_the_same_title_is_one_item(one, other):
    assert Board().news(Row(one, "/budget", None, "Long teaser"), OTHER, Row(other, "/budget", None, "Short")) == [
        one,
        OTHER[0],
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harbour software release 1.2", "Harbour software release 1.3"),
        ("Minutes of the council meeting in May", "Minutes of the council meeting in June"),
        ("The story of the harbour, part I", "The story of the harbour, part II"),
        ("Road closed: Elm Street", "Road closed: Oak Street"),
        ("Download for Windows", "Download for Linux"),
        ("Nurse", "Nurse assistant"),
    ],
)
def test_one_link_with_another_title_or_number_is_two_items(one, other):
    assert Board().news((one, "/files"), OTHER, (other, "/files")) == [one, OTHER[0], other]


@pytest.mark.parametrize(("link", "count"), [("/news/the-quay-is-shut-again", 2), ("/status", 3)])
def test_two_dates_make_two_items_unless_the_link_is_an_articles(link, count):
    assert len(Board().crawl(Row("Quay shut", link, 1), OTHER, Row("Quay shut", link, 2))) == count


def test_a_front_page_may_have_an_article_in_many_boxes():
    boxes = [Row("Quay shut", "/news/the-quay-is-shut-again", None, f"Teaser {n}") for n in range(5)]
    assert Board().news(*boxes, OTHER) == ["Quay shut", OTHER[0]]


def test_a_mark_of_the_box_makes_no_second_link():
    assert Board().news(("Budget", "/budget?ref=hero"), OTHER, ("Budget", "/budget?ref=list")) == ["Budget", OTHER[0]]


def test_a_jobs_reference_is_no_mark_of_a_box():
    assert Board().news(("Nurse", "/job?ref=71"), ("Nurse", "/job?ref=72")) == ["Nurse", "Nurse"]


def test_notices_that_all_lead_to_one_page_are_told_apart_by_their_text():
    notices = [Row("Outage", "/status", None, f"Street {n}") for n in range(4)]
    assert len(Board().crawl(*notices, OTHER)) == 5
