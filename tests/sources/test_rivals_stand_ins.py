"""A text or a feed in place of the page's list gives way to that list."""

import json

import pytest

from tests.sources.test_rivals import ABOUT, cards, main, title
from tests.support.offline import DAY, HOUR
from tests.support.pages import html


@pytest.fixture
def auto(offline):
    offline.detect()
    return offline


def rss(first, last, folder="news"):
    items = (
        f"<item><title>{title(n)}</title><link>/{folder}/{n}</link><description>Day {n}</description></item>"
        for n in range(last, first - 1, -1)
    )
    return f"<rss><channel>{''.join(items)}</channel></rss>"


def test_a_page_without_a_list_is_watched_until_it_has_one(auto):
    assert "its text is watched" in auto.crawl(main(ABOUT)).message
    auto.crawl(main(ABOUT + "<p>The office is closed on Monday.</p>"))
    assert "Monday" in auto.entries[0].description
    record = auto.crawl(main(ABOUT + cards(1, 8)))
    assert record.message == "" and set(map(title, range(1, 9))) <= set(auto.titles())
    assert auto.crawl(main(ABOUT)).outcome == "empty"


@pytest.mark.parametrize(("box", "is_doubted"), [("<div>{}</div>", True), ("<aside>{}</aside>", False)])
def test_a_watched_text_is_doubted_when_a_small_list_in_it_keeps_growing(auto, box, is_doubted):
    for day in range(4):
        links = "".join(f'<li><a href="/files/{n}">{title(n)}</a></li>' for n in range(day + 2))
        record = auto.crawl(main(f"<article>{ABOUT * 60}</article>" + box.format(f"<ul>{links}</ul>")), after=DAY)
    assert ("keeps growing" in record.doubt, "its text is watched" in record.message) == (is_doubted, True)


def releases(newest):
    """Published as an article, with titles too short for a look to note."""
    notes = "<p>Mends faults in the tide tables, and reads the files of more gauges.</p>"
    rows = "".join(
        f'<li><b><a href="/get/{n}">1.{n}</a></b> <time>2026-01-{n:02}</time>{notes * 2}</li>'
        for n in range(newest, 0, -1)
    )
    above = ABOUT * 8 + "<pre><code>pip install tides</code></pre>" * 4
    return main(f"<article>{above}<ul>{rows}</ul></article>", head='<meta property="og:type" content="article">')


def test_a_list_that_fills_a_watched_text_is_followed_only_once_it_gains_an_item(auto):
    assert "its text is watched" in auto.crawl(releases(8)).message
    assert "its text is watched" in auto.crawl(releases(8) + " ", after=2 * DAY).message
    assert "now follows the list" in auto.crawl(releases(9)).notice


def test_an_answer_without_a_list_is_watched_until_it_has_one(auto):
    assert auto.crawl('{"status": "fine", "jobs": []}').outcome == "ok"
    auto.crawl(json.dumps({"status": "fine", "jobs": [{"title": title(n), "url": f"/jobs/{n}"} for n in (1, 2)]}))
    assert {title(1), title(2)} <= set(auto.titles())


@pytest.mark.parametrize(("text", "outcome"), [(ABOUT * 40, "partial"), (ABOUT, "empty")], ids=["article", "short"])
def test_a_frame_that_fails_keeps_only_a_short_page_from_being_watched(auto, text, outcome):
    assert auto.crawl(main(text + '<iframe src="/board"></iframe>')).outcome == outcome


def test_a_source_of_page_insists_on_a_list(auto):
    assert auto.crawl(main(ABOUT), source="page").outcome == "empty"


ADVERTISED = '<link rel="alternate" type="application/rss+xml" href="/feed">'


def test_a_feed_that_keeps_up_with_its_page_costs_one_more_request_a_day(auto):
    for hour in range(25):
        auto.web.serve("/feed", rss(hour, hour + 9))
        auto.crawl(main(cards(hour, hour + 9), head=ADVERTISED))
    assert (len(auto.web.calls_to("/")), len(auto.web.calls_to("/feed"))) == (2, 25)


def test_a_feed_that_goes_on_without_some_items_gives_way_to_the_page(auto):
    auto.web.serve("/feed", rss(1, 10))
    auto.crawl(main(cards(1, 10), head=ADVERTISED))
    auto.web.serve("/feed", rss(3, 12).replace("/news/11", "/news/1").replace(title(11), title(1)))
    auto.crawl(main(cards(3, 12), head=ADVERTISED), after=DAY)
    assert sorted(auto.titles()) == sorted(map(title, range(1, 13)))


def test_a_busy_page_is_checked_before_it_turns_over(auto):
    def dated(feed):
        for n in range(1, 11):
            feed = feed.replace(f"Day {n}</description>", f"Day</description><pubDate>2026-06-15T{n:02}:00Z</pubDate>")
        return feed

    auto.web.serve("/feed", dated(rss(1, 10)))
    for hour in range(12):
        auto.crawl(main(cards(1 + hour, 10 + hour), head=ADVERTISED), after=HOUR)
    assert len(auto.entries) == 21


def test_the_sites_feed_gives_way_to_a_list_that_appears_on_a_blank_page(auto):
    auto.web.serve("/feed", rss(100, 105, "blog"))
    auto.crawl(html('<div id="app"></div><script src="/app.js"></script>', ADVERTISED))
    record = auto.crawl(main(cards(1, 8), head=ADVERTISED), after=DAY)
    assert title(8) in auto.titles() and "now follows" in record.notice
