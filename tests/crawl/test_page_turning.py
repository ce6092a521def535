"""Gaps between two crawls, and lists that grow on their last page."""

import json

import pytest

from tests.support.pages import stories, story


def title(n):
    return f"The council decides on matter {n}"


def serve_board(offline, count, pinned=(), per_page=10):
    """The newest items first, on as many pages as they take."""
    for page, top in enumerate(range(count, 0, -per_page), 1):
        rows = [story(title(n), f"/news/{n}") for n in (*pinned, *range(top, max(top - per_page, 0), -1))]
        pager = f'<nav><a href="/?page={page + 1}">Next</a></nav>' * (top > per_page)
        offline.web.serve("/" if page == 1 else f"/?page={page}", stories(*rows, below=pager))
    offline.web.calls.clear()


def serve_thread(offline, count, has_numbers=True, first=1):
    """The oldest posts first, five on a page."""
    last = (count - first) // 5 + 1
    for page in range(1, last + 1):
        posts = range(first + 5 * page - 5, min(first + 5 * page, count + 1))
        rows = [story(title(n), f"/posts/{n}", f"<time>2026-03-01 {n // 60:02}:{n % 60:02}</time>") for n in posts]
        pager = "".join(f'<a href="/page/{n}">{n}</a>' for n in range(2, last + 1)) * has_numbers
        pager += f'<a rel="next" href="/page/{page + 1}">Next</a>' * (page < last)
        offline.web.serve("/" if page == 1 else f"/page/{page}", stories(*rows, below=f"<nav>{pager}</nav>"))
    offline.web.serve(f"/page/{last + 1}", status=404)
    offline.web.calls.clear()


def numbers(offline):
    return sorted(int(entry.title.split()[-1]) for entry in offline.entries)


@pytest.mark.parametrize("is_detected", [False, True])
def test_a_burst_is_read_to_the_known_items_and_no_further(offline, is_detected):
    offline.detect() if is_detected else offline.define()
    serve_board(offline, 40)
    offline.crawl()
    assert numbers(offline) == [*range(31, 41)]
    serve_board(offline, 60)
    assert offline.crawl().outcome == "ok"
    assert (numbers(offline), offline.web.paths) == ([*range(31, 61)], ["/", "/?page=2", "/?page=3"])
    serve_board(offline, 69)
    offline.crawl()
    assert offline.web.paths == ["/"]


def test_the_page_that_closes_a_gap_brings_no_items_from_before_the_first_crawl(offline):
    serve_board(offline, 40)
    offline.crawl()
    serve_board(offline, 66, per_page=25)
    offline.crawl()
    assert numbers(offline) == [*range(31, 67)]


def test_pinned_items_hide_no_gap(offline):
    serve_board(offline, 10, pinned=(901, 902))
    offline.crawl()
    serve_board(offline, 35, pinned=(901, 902))
    offline.crawl()
    assert numbers(offline) == [*range(1, 36), 901, 902]


def test_a_gap_that_stays_open_is_told_once_and_brings_the_next_crawl_forward(offline):
    serve_board(offline, 10)
    offline.crawl()
    serve_board(offline, 80)
    record = offline.crawl()
    assert (record.outcome, record.has_gap, "max_pages" in record.message) == ("partial", True, True)
    record = offline.crawl()
    assert (record.outcome, record.has_gap) == ("ok", False)


def test_a_gap_is_closed_once_its_failing_page_is_back(offline):
    serve_board(offline, 10)
    offline.crawl()
    serve_board(offline, 35)
    offline.web.serve("/?page=2", status=403)
    assert offline.crawl().outcome == "partial"
    serve_board(offline, 36)
    assert (offline.crawl().outcome, numbers(offline)) == ("ok", [*range(1, 37)])


def test_filters_neither_make_a_gap_nor_hide_one(offline):
    serve_board(offline, 20)
    offline.crawl(include=["/matter 3\\d/"])
    serve_board(offline, 22)
    offline.crawl()
    assert offline.web.paths == ["/"]
    serve_board(offline, 55)
    assert (offline.crawl().outcome, numbers(offline)) == ("ok", [*range(30, 40)])


def test_a_site_with_a_limit_has_no_gaps(offline):
    serve_board(offline, 10)
    offline.crawl(limit=3)
    serve_board(offline, 80)
    assert (offline.crawl().outcome, offline.web.paths) == ("ok", ["/"])


def test_a_limit_goes_on_taking_the_top_of_a_page(offline):
    for count in (8, 9):
        serve_board(offline, count)
        offline.crawl(limit=2)
        offline.web.serve("/", offline.web.answer("GET", "/", {}, b"")[2] + b"<!-- again -->")
        offline.crawl()
    assert numbers(offline) == [7, 8, 9]


def test_max_pages_alone_has_a_first_crawl_read_on(offline):
    serve_board(offline, 50)
    offline.crawl(max_pages=2)
    assert numbers(offline) == [*range(31, 51)]


def test_a_list_that_was_empty_is_read_to_its_end(offline):
    offline.crawl(stories(), allow_empty=True)
    serve_board(offline, 25)
    assert (offline.crawl().outcome, numbers(offline)) == ("ok", [*range(1, 26)])


def test_an_api_is_read_on_by_the_link_that_it_gives(offline):
    def serve(count):
        for page, top in enumerate(range(count, 0, -5), 1):
            jobs = [{"title": title(n), "url": f"/jobs/{n}"} for n in range(top, max(top - 5, 0), -1)]
            answer = json.dumps({"jobs": jobs, "next": f"/?page={page + 1}"})
            offline.web.serve("/" if page == 1 else f"/?page={page}", answer)

    offline.detect()
    for count in (5, 17):
        serve(count)
        offline.crawl()
    assert numbers(offline) == [*range(1, 18)]


@pytest.mark.parametrize("keys", [{}, {"reverse": True}, {"next_selector": "[rel=next]"}])
def test_a_thread_costs_its_last_pages_however_long_it_is(offline, keys):
    serve_thread(offline, 198)
    offline.crawl(date_selector="time", **keys)
    before = set(numbers(offline))
    serve_thread(offline, 207)
    assert offline.crawl().outcome == "ok"
    assert sorted(set(numbers(offline)) - before) == [*range(199, 208)]
    assert offline.web.paths == ["/", "/page/40", "/page/41", "/page/42"]
    offline.web.calls.clear()
    offline.crawl()
    assert (offline.titles()[0], offline.web.paths) == (title(207), ["/", "/page/42"])


def test_a_thread_is_followed_from_its_first_post_onto_later_pages(offline):
    for count in (1, 2, 5, 6, 23):
        serve_thread(offline, count)
        offline.crawl(date_selector="time")
    assert numbers(offline) == [*range(1, 24)]


def test_a_list_without_dates_shows_by_its_new_items_that_it_grows_at_its_end(offline):
    for count in (2, 4, 5, 13):
        serve_thread(offline, count)
        offline.crawl()
    assert numbers(offline) == [*range(1, 14)]


def test_a_thread_without_page_numbers_is_partial_until_its_end_is_reached(offline):
    serve_thread(offline, 48, has_numbers=False)
    outcomes = [offline.crawl(date_selector="time").outcome for _ in range(3)]
    assert (outcomes, numbers(offline)) == (["partial", "partial", "ok"], [*range(1, 49)])


def test_a_thread_that_loses_pages_finds_its_end_again(offline):
    serve_thread(offline, 30)
    offline.crawl(date_selector="time")
    serve_thread(offline, 33, first=9)
    assert offline.crawl().outcome == "ok" and {31, 32, 33} <= set(numbers(offline))


def test_upcoming_events_are_not_read_from_their_last_page(offline):
    rows = [story(title(n), f"/events/{n}", f"<time>{n} July 2026</time>") for n in range(1, 6)]
    offline.crawl(stories(*rows, below='<a rel="next" href="/page/2">Next</a>'), date_selector="time")
    assert not offline.web.calls_to("/page/2")
