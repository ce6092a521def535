import pytest

from feedspiders.extract.page import Page
from feedspiders.sources.frame import frames_in
from tests.detect.json.answers import TITLES
from tests.support.pages import html, stories


@pytest.fixture
def auto(offline):
    offline.detect()
    return offline


def framing(source):
    return html(f'<h1>Join us</h1><iframe src="{source}"></iframe>')


def test_a_new_item_in_the_frame_is_seen_though_the_page_stays_the_same(auto):
    auto.web.serve("/board", stories(*TITLES[1:]))
    auto.crawl(framing("/board"))
    auto.web.serve("/board", stories(*TITLES))
    assert (auto.crawl().outcome, auto.titles()) == ("ok", TITLES)


def test_a_frame_that_stays_the_same_is_not_read_again(auto):
    auto.web.serve("/board", stories(*TITLES))
    auto.crawl(framing("/board"))
    assert auto.crawl().outcome == "unchanged"


def test_the_frames_address_is_taken_from_the_page_and_not_stored(auto):
    auto.web.serve("/board?key=first", stories(*TITLES[1:]))
    auto.crawl(framing("/board?key=first"))
    auto.web.serve("/board?key=second", stories(*TITLES))
    auto.crawl(framing("/board?key=second"))
    assert auto.titles() == TITLES
    assert "second" not in (auto.root / "state/town.json").read_text()


def test_a_list_that_leaves_its_frame_keeps_its_guids(auto):
    auto.web.serve("/board", stories(*TITLES))
    auto.crawl(framing("/board"))
    before = auto.guids
    assert (auto.crawl(stories("Lighthouse opens its doors", *TITLES)).outcome, auto.guids[1:]) == ("ok", before)


def test_a_framesets_menu_is_not_its_list(auto):
    auto.web.serve("/menu", stories("Our home page", "About the town", "Write to us"))
    auto.web.serve("/news", stories(*TITLES))
    auto.crawl('<html><frameset cols="20%,*"><frame src="/menu"><frame src="/news"></frameset></html>')
    assert auto.titles() == TITLES


def test_robots_txt_holds_for_a_frame_and_the_message_says_so(auto):
    auto.web.serve("/robots.txt", "User-agent: *\nDisallow: /board", content_type="text/plain")
    auto.web.serve("/board", stories(*TITLES))
    assert "robots.txt" in auto.crawl(framing("/board")).message
    assert not auto.web.calls_to("/board")


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="/a" width="0" height="0"></iframe>',
        '<iframe src="/a" style="display: none"></iframe>',
        '<iframe src="/a" allow="autoplay; encrypted-media"></iframe>',
        '<iframe src="https://maps.example/embed"></iframe>',
        '<aside><iframe src="/a"></iframe></aside>',
        '<iframe src="file:///etc/passwd"></iframe>',
    ],
)
def test_frames_that_hold_no_content_are_not_fetched(markup):
    assert frames_in(Page("https://town.example/", html(markup))) == []
