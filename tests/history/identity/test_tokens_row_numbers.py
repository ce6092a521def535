import pytest

from tests.history.board import Board, Row, news_after


def with_ids(names, ids, linked=True):
    return [Row(name, f"/{name}" * linked, site_id=f"row-{n}") for name, n in zip(names, ids, strict=False)]


@pytest.mark.parametrize("ids", [(0, 1, 2), (1, 2, 3), (3, 2, 1)])
@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize(("after", "new"), [("dcb", ["d"]), ("fed", ["f", "e", "d"])])
def test_ids_that_number_a_feeds_rows_hide_no_item(ids, linked, after, new):
    assert news_after(with_ids("cba", ids, linked), with_ids(after, ids, linked)) == new


def test_small_ids_that_stay_with_their_items_identify_them():
    assert news_after(with_ids("cba", (3, 2, 1)), with_ids("dxba", (4, 3, 2, 1))) == ["d"]


def test_ids_that_the_user_chose_always_decide():
    board = Board(strict_ids=True)
    board.crawl(*with_ids("ba", (0, 1)))
    assert board.news(*with_ids("cba", (0, 1, 2))) == ["a"]


def test_ids_that_the_user_chose_decide_in_another_layout_too():
    board = Board(strict_ids=True)
    board.crawl(*with_ids("ba", (7, 8)))
    assert board.news(*with_ids("ba", (9, 8)), redefined=True) == ["b"]


def numbered(*titles):
    return [(title, f"#item-{row}") for row, title in enumerate(titles)]


def test_links_that_number_the_rows_hide_no_item_when_the_list_turns_over():
    assert news_after(numbered("Tide", "Quay", "Salt"), numbered("Fog", "Ice", "Gale")) == ["Fog", "Ice", "Gale"]


def test_real_links_count_again_once_a_site_has_them():
    board = Board()
    board.crawl(*numbered("Tide", "Quay"))
    board.crawl(*numbered("Salt", "Tide", "Quay"))
    assert board.news(("Salt", "/n/703"), ("Tide", "/n/702"), ("Quay", "/n/701")) == []
    assert board.news(("Salt", "/n/704"), ("Tide", "/n/702"), ("Quay", "/n/701")) == ["Salt"]
