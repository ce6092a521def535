import pytest

from feedspiders.history.merge import REMEMBERED, expire, merge
from feedspiders.history.model import Entry
from feedspiders.store.publishing import publish
from tests.history.board import Board
from tests.support.offline import DAY, HOUR
from tests.support.pages import stories, story


def test_undated_items_keep_the_pages_order_above_earlier_arrivals(offline):
    offline.crawl(stories("B", "A"))
    offline.crawl(stories("A", "E", "D", "C", "B"), after=0.1)
    dates = [entry.date for entry in offline.entries]
    assert offline.titles() == ["E", "D", "C", "B", "A"]
    assert dates == sorted(set(dates), reverse=True)


def test_retention_counts_from_the_last_sighting_and_spares_listed_items(offline):
    offline.crawl(stories("Stays", "Leaves"))
    first = offline.entry("Leaves")
    assert offline.crawl(after=10 * DAY).outcome == "unchanged"
    offline.crawl(stories("Stays"), after=2 * DAY)
    assert offline.titles() == ["Stays", "Leaves"]
    assert offline.crawl(after=DAY + 1).outcome == "unchanged"
    assert offline.titles() == ["Stays"]
    offline.crawl(stories("Leaves", "Stays"), after=100 * DAY)
    assert (offline.entry("Leaves").guid, offline.entry("Leaves").date) == (first.guid, first.date)


def test_crawls_that_overlap_agree_on_guids_and_lose_nothing(offline):
    offline.crawl(stories("A"))
    offline.web.serve("/", stories("B", "A"))
    offline.now += HOUR
    slow = offline.visit()
    offline.crawl(stories("C", "B", "A"), after=5)
    before = [(entry.guid, entry.date) for entry in offline.entries]
    assert publish(offline.home, slow).new_items == 0
    assert [(entry.guid, entry.date) for entry in offline.entries] == before
    offline.crawl()
    assert all(entry.last_seen is None for entry in offline.entries)


def numbered(first, last):
    return [(f"Story {n}", f"/{n}") for n in range(last, first - 1, -1)]


def test_a_list_longer_than_the_usual_memory_is_remembered_whole():
    board = Board(retention=0)
    board.crawl(*numbered(1, REMEMBERED + 200))
    board.crawl(*numbered(2001, 2010))
    board.crawl(*numbered(2011, 2020))
    assert board.news(*numbered(1, REMEMBERED + 200)) == []


def test_the_items_that_left_first_are_forgotten_first(monkeypatch):
    monkeypatch.setattr("feedspiders.history.merge.REMEMBERED", 2)
    board = Board(retention=0)
    for n in range(6):
        board.crawl(*numbered(n, n))
    assert [entry.title for entry in board.history.remembered] == ["Story 4", "Story 3", "Story 2"]


@pytest.mark.parametrize("pages", [[(10, 15), (4, 16)], [(10, 14), (10, 15), (4, 15)]])
def test_older_undated_items_stay_below_on_a_site_that_adds_at_the_top(pages):
    board = Board()
    for page in pages:
        board.crawl(*numbered(*page))
    assert board.titles == [title for title, _ in numbered(*pages[-1])]


def test_a_list_that_grows_at_the_bottom_gets_its_new_items_on_top():
    board = Board()
    for last in (3, 5, 7):
        board.crawl(*numbered(1, last)[::-1])
    assert board.titles == [f"Story {n}" for n in (6, 7, 4, 5, 1, 2, 3)]


def test_a_list_that_turns_over_below_pinned_items_gets_its_new_items_on_top():
    board = Board()
    board.crawl(("Rules", "/rules"), *numbered(1, 3))
    board.crawl(("Welcome", "/welcome"), ("Rules", "/rules"), *numbered(4, 6))
    assert board.titles[:4] == ["Welcome", "Story 6", "Story 5", "Story 4"]


def test_a_clock_that_was_ahead_dates_no_later_item():
    board = Board()
    board.crawl(*numbered(1, 1), after=365 * DAY)
    (entry,) = board.crawl(*numbered(1, 2), after=-365 * DAY)
    assert entry.date == board.history.updated == board.now


@pytest.mark.parametrize("while_ahead", [numbered(1, 2), numbered(2, 2)])
def test_a_clock_that_was_ahead_neither_stops_nor_hastens_expiry(while_ahead):
    board = Board()
    board.crawl(*numbered(1, 2), after=365 * DAY)
    board.crawl(*while_ahead)
    board.crawl(*numbered(2, 2), after=-365 * DAY)
    board.crawl(*numbered(2, 2), after=2 * DAY)
    assert board.titles == ["Story 2", "Story 1"]
    board.crawl(*numbered(2, 2), after=2 * DAY)
    assert board.titles == ["Story 2"]


def test_what_expired_under_a_clock_that_leapt_ahead_is_back_when_the_clock_is():
    board = Board()
    board.crawl(("Leaves", "/leaves", None, "Its text"), *numbered(1, 1))
    board.crawl(*numbered(1, 1), after=365 * DAY)
    assert board.titles == ["Story 1"]
    board.crawl(*numbered(1, 1), after=-364 * DAY)
    assert [entry.description for entry in board.history.known] == ["Its text", ""]
    board.crawl(*numbered(1, 1), after=3 * DAY)
    assert board.titles == ["Story 1"]


@pytest.mark.parametrize("edited", [story("A, corrected", "/a", "<p>Text</p>"), story("A", "/a", "<p>More text</p>")])
def test_an_edit_on_the_site_is_dated(offline, edited):
    offline.crawl(stories(story("A", "/a", "<p>Text</p>")), desc_selector="p")
    offline.crawl(stories(edited))
    edited_at = offline.now
    offline.crawl(force=True)
    assert offline.entries[0].updated == edited_at


@pytest.mark.parametrize("how", [{"force": True}, {"desc_selector": "i"}, {"templates": {"title": "Town: {title}"}}])
def test_reading_the_same_page_anew_is_no_edit(offline, how):
    offline.crawl(stories(story("A", "/a", "<p>Text</p><i>Aside</i>")), desc_selector="p")
    offline.crawl(**how)
    assert offline.entries[0].updated == 0


def with_announced_change():
    board = Board()
    (item,) = board.crawl(("Rope", "/rope"))
    change = Entry("Rope: 5 to 4", item.link, item.link + "#1", int(board.now) + 1, change_of=item.guid)
    board.history = merge(board.history, [item, change], board.now, board.site.retention)
    return board


def test_an_announced_change_does_not_make_its_items_link_a_shared_one():
    board = with_announced_change()
    assert board.news(("Hemp rope", "/rope")) == []
    assert board.titles == ["Rope: 5 to 4", "Hemp rope"]


def test_an_announced_change_stays_for_the_retention_and_is_then_forgotten():
    board = with_announced_change()
    assert len(expire(board.history, board.now + 2 * DAY, board.site.retention).entries) == 2
    after = expire(board.history, board.now + 4 * DAY, board.site.retention)
    assert [entry.title for entry in after.known] == ["Rope"]
