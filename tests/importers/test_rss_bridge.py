from urllib.parse import urlencode

import pytest

from tests.importers.samples import URL, opml, outline
from tests.support.pages import html

FEED = "https://port.example/feed"
PAGE = html(
    """<div class="n"><h3>Bridge opens</h3><a href="/news/1">Bridge</a><b>Kim</b><u>04.03.2026</u><i>Advert</i></div>
    <div class="n"><h3>Harbour shut</h3><a href="/news/2">Harbour</a></div>
    <div class="n"><h3>Shop</h3><a href="/shop">harbour shop</a></div>"""
)


def bridge(name, /, **parameters):
    return "https://bridge.example/?" + urlencode({"action": "display", "bridge": name, "format": "Atom", **parameters})


def css(**more):
    return bridge("CssSelectorBridge", home_page=URL, url_selector="div.n", **more)


def titles(mover, url):
    return [entry.title for entry in mover.entries(url, PAGE)]


def test_css_selector(mover):
    first, second = mover.entries(css(url_pattern="/news/", content_cleanup="i", limit=""), PAGE)
    assert (first.title, second.link) == ("Bridge", URL + "news/2")
    assert "Kim" in first.description and "Advert" not in first.description


@pytest.mark.parametrize(("cut", "left"), [("shop", "harbour"), ("harbour ", "shop"), (" | Town", "harbour shop")])
def test_title_cleanup_is_cut_from_titles(mover, cut, left):
    assert titles(mover, css(title_cleanup=cut))[-1] == left


def test_css_selector_complex(mover):
    selectors = {"title_selector": "h3", "author_selector": "b", "time_selector": "u", "time_format": "m.d.Y"}
    url = bridge("cssselectorcomplex", home_page=URL, entry_element_selector=".n", cookie="a=1", limit=1, **selectors)
    (entry,) = mover.entries(url, PAGE)
    assert (entry.title, entry.link, entry.author, entry.date) == ("Bridge opens", URL + "news/1", "Kim", 1775174400)
    assert mover.offline.web.calls[-1].headers["cookie"] == "a=1"


def test_xpath_is_decoded_twice(mover):
    url = bridge("XPath", url=URL, item="//div[%40class='n']", title="h3", uri="a/@href", _cache_timeout=7200)
    assert (
        titles(mover, url) == ["Bridge opens", "Harbour shut", "Shop"] and mover.offline.definition["interval"] == "2h"
    )


@pytest.mark.parametrize(
    ("parameters", "kept"),
    [
        ({"target_title": "on"}, ["Harbour"]),
        ({"target_title": "on", "case_insensitive": "1"}, ["Harbour", "harbour shop"]),
        ({"target_title": "on", "filter_type": "block"}, ["Bridge", "harbour shop"]),
        ({"target_title": "on", "filter_type": "block", "length_limit": 3}, ["Bridge", "Harbour", "harbour shop"]),
        ({"target_title": "off", "filter_type": "block"}, ["Bridge", "Harbour", "harbour shop"]),
    ],
)
def test_a_filter_on_another_bridge(mover, parameters, kept):
    assert titles(mover, bridge("FilterBridge", url=css(), filter="Harb", **parameters)) == kept


def test_a_filter_that_lets_nothing_pass_is_paused(mover):
    assert "no item" in mover.missing(bridge("Filter", url=FEED, filter="a"))


def test_nested_bridges_become_merged_feeds_whose_members_come_in_once(mover):
    news = css(url_pattern="/news/")
    filtered = bridge("Filter", url=news, filter="1", target_uri="on", name="First")
    merged = bridge("FeedMergeBridge", feed_1=filtered, feed_2="", feed_3=FEED + "?a=${HOME}")
    content = opml(outline("All", merged), outline("News", news))
    mover.take(content)
    assert {name: keys.get("merge") or keys["url"] for name, keys in mover.sites.items()} == {
        "all": ["first", "port-example-feed"],
        "news": URL,
        "first": ["news"],
        "port-example-feed": FEED + "?a=%24%7BHOME}",
    }
    assert not any(arrival.is_new for arrival in mover.take(content))


def nested(depth):
    return bridge("Filter", url=nested(depth - 1), filter_type="block") if depth else FEED


@pytest.mark.parametrize("url", [bridge("TelegramBridge", username="a"), bridge("XPath", url=URL), nested(12)])
def test_what_still_needs_the_bridge_stays_its_feed_and_says_so(mover, url):
    (arrival,) = mover.take(url)
    assert "action=display" in arrival.site.keys["url"] and "still needs RSS-Bridge" in arrival.site.notes[0]
