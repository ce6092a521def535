import pytest

from tests.history.board import Board, Row, news_after

STAYING = [("Cook", "dine", 4), ("Driver", "express", 5)]


def ads(*rows):
    return [(role, f"https://{firm}.example/careers?job={number}") for role, firm, number in rows]


def stories(argument, numbers=(3, 2, 1)):
    return [(f"Story {n}", f"/read?id={n}&{argument.format(n=n)}") for n in numbers]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sid=41", "sid=42"),
        ("visit=48213", "visit=91877"),
        ("at=1781520000", "at=1781523600"),
        ("sig=a{n}f3k", "sig=z{n}p9q"),
    ],
)
def test_a_token_announces_nothing_again(old, new):
    assert news_after(stories(old), stories(new, (4, 3, 2, 1))) == ["Story 4"]


@pytest.mark.parametrize(("after", "new"), [("dcba", ["d"]), ("ca", [])])
def test_a_rank_is_a_token(after, new):
    def ranked(*names):
        return [(name, f"/{name}?n={rank}") for rank, name in enumerate(names, 1)]

    assert news_after(ranked(*"cba"), ranked(*after)) == new


def test_a_session_that_lasts_for_some_crawls_stays_a_token():
    pages = stories("s=a1x"), stories("s=b2y", (4, 3, 2)), stories("s=b2y", (5, 4, 3))
    assert news_after(*pages, stories("s=b2y", (5, 4, 1))) == []


@pytest.mark.parametrize("staying", [STAYING, []])
def test_reposts_do_not_make_the_id_a_token(staying):
    board = Board()
    board.crawl(*ads(("Nurse", "acme", 1), ("Welder", "bolt", 2), ("Clerk", "corp", 3), *staying))
    reposts = ads(("Nurse", "acme", 11), ("Welder", "bolt", 12), ("Clerk", "corp", 13), *staying)
    assert (board.news(*reposts), board.tokens) == (["Nurse", "Welder", "Clerk"], ())


def test_an_id_that_a_store_holds_as_a_token_counts_again():
    board = Board()
    board.crawl(*ads(("Nurse", "acme", 1), *STAYING))
    board.tokens = ("?job",)
    assert (board.news(*ads(("Nurse", "acme", "0a"), *STAYING)), board.tokens) == (["Nurse"], ())


@pytest.mark.parametrize(("old", "new", "age"), [("41", "42", None), ("k3x", "p9z", 30)])
def test_a_meeting_that_a_store_holds_as_a_token_counts_again(old, new, age):
    def papers(meeting, age):
        return [Row(title, f"/doc?meeting={meeting}&kind={title}", age) for title in ("Agenda", "Minutes")]

    board = Board()
    board.crawl(*papers(old, age))
    board.tokens = ("?meeting",)
    assert board.news(*papers(new, age and 1)) == ["Agenda", "Minutes"]


def test_a_token_that_could_be_an_id_joins_no_different_titles():
    before = ads(("Nurse", "acme", "a1b"), ("Welder", "bolt", "c2d"), ("Clerk", "corp", "e3f"))
    after = ads(("Head of Finance", "acme", "g4h"), ("Welder", "bolt", "i5j"), ("Clerk", "corp", "k6l"))
    assert news_after(before, after) == ["Head of Finance"]
