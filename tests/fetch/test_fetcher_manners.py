import asyncio
import re
import time
from email.utils import formatdate

import pytest
from scrapy.exceptions import IgnoreRequest

from feedspiders.fetch.addresses import is_private
from feedspiders.fetch.responses import explain_download
from feedspiders.limits import Limits
from feedspiders.store.histories import read_history, save_store
from tests.support.pages import html, stories


def test_robots_txt_is_obeyed_at_every_hop(offline):
    offline.web.serve("/robots.txt", "User-agent: *\nDisallow:\n\nUser-agent: feedspiders\nDisallow: /closed")
    offline.web.serve("/closed", stories("A"))
    offline.web.serve("/", status=302, Location="/closed")
    assert "robots.txt forbids https://town.example/closed" in offline.crawl().message
    assert not offline.web.calls_to("/closed")
    assert offline.crawl(robots=False).outcome == "ok"


def test_robots_txt_is_remembered_for_a_day_and_outlasts_an_outage(offline):
    offline.crawl(stories("A"))
    offline.crawl()
    assert len(offline.web.calls_to("/robots.txt")) == 1
    history = read_history(offline.home, "town")
    next(iter(history.notes.robots.values())).fetched -= 86400
    save_store(str(offline.store()), history)
    offline.web.serve("/robots.txt", status=503)
    assert offline.crawl().outcome == "unchanged"
    assert len(offline.web.calls_to("/robots.txt")) > 1


def test_a_failing_robots_txt_is_no_permission(offline):
    offline.web.serve("/robots.txt", status=503)
    assert "robots.txt" in offline.crawl(stories("A")).message
    assert not offline.web.calls_to("/")


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_postpones_and_is_not_retried(offline, as_date):
    wait = formatdate(time.time() + 7200, usegmt=True) if as_date else "7200"
    offline.web.serve("/", status=429, Retry_After=wait)
    assert offline.crawl().not_before == pytest.approx(time.time() + 7200, abs=120)
    assert len(offline.web.calls_to("/")) == 1


def test_a_429_for_one_article_spares_the_host_the_others(offline):
    offline.web.serve("/story/a", status=429)
    offline.crawl(stories("A", "B"), full_text=True)
    assert offline.web.paths == ["/robots.txt", "/", "/story/a"]


def test_a_server_error_gets_one_more_try(offline):
    offline.web.serve("/", status=502)
    assert "502 Bad Gateway" in offline.crawl().message
    assert len(offline.web.calls_to("/")) == 2


def test_redirects_are_followed_with_their_cookies_and_move_the_links(offline):
    offline.web.serve("/", status=302, Location="/hop", Set_Cookie="consent=1; Path=/")
    offline.web.serve("/hop", html("", '<meta http-equiv="refresh" content="0; url=/news/">'))
    offline.web.serve("/news/", stories('<div class="story"><h2><a href="1">A</a></h2></div>'))
    offline.crawl()
    assert offline.guids == ["https://town.example/news/1"]
    assert offline.web.calls[-1].headers["cookie"] == "consent=1"


@pytest.mark.parametrize(("target", "cause"), [("/", "limit of 10 redirects"), ("file:///sites.json", "not an http")])
def test_a_redirect_that_leads_nowhere_is_explained(offline, target, cause):
    offline.web.serve("/", status=301, Location=target)
    assert cause in offline.crawl().message


@pytest.mark.parametrize(
    ("body", "sent", "content_type"),
    [
        ({"q": "${WORD}"}, b'{"q": "a\\"b"}', "application/json"),
        ("q=$${x}", b"q=${x}", "application/x-www-form-urlencoded"),
    ],
)
def test_a_body_makes_a_post(offline, monkeypatch, body, sent, content_type):
    monkeypatch.setenv("WORD", 'a"b')
    offline.crawl(stories("A"), body=body)
    call = offline.web.calls[-1]
    assert (call.method, call.body, call.headers["content-type"]) == ("POST", sent, content_type)


@pytest.mark.parametrize(
    "address",
    ["127.0.0.9", "10.1.2.3", "100.64.0.1", "0.0.0.0", "::1", "fe80::1%lo", "::ffff:7f00:1", "64:ff9b::a00:1"],
)
def test_private_addresses_in_every_spelling(address):
    assert is_private(address)
    assert not is_private("2001:4860::1")


@pytest.mark.parametrize(
    ("agent", "outcome"), [("Feed", "ok"), ("feedspiders-pro", "ok"), ("FeedSpiders/2.0", "failed"), ("*", "failed")]
)
def test_only_the_rules_for_our_own_name_or_for_everyone_count(offline, agent, outcome):
    offline.web.serve("/robots.txt", f"User-agent: {agent}\nDisallow: /")
    assert offline.crawl(stories("A")).outcome == outcome


def test_crawl_delay_keeps_pages_apart(offline):
    offline.web.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.3")
    offline.crawl(url=[offline.web.serve(f"/{name}", stories(name)) for name in "AB"])
    assert offline.web.calls[2].time - offline.web.calls[1].time > 0.2


def test_the_first_page_does_not_wait_for_crawl_delay(client, website):
    website.serve("/robots.txt", "User-agent: *\nCrawl-delay: 60")
    fetcher = client.fetcher(url := website.serve("/", "text"), robots=True)
    assert client.run(asyncio.wait_for(fetcher.get(url), 30)).page.text == "text"


@pytest.mark.parametrize(
    ("error", "cause"), [(IgnoreRequest("not today"), r"refused .*: not today"), (KeyError("x"), "KeyError")]
)
def test_a_middlewares_exception_is_told_in_its_own_words(error, cause):
    assert re.search(cause, str(explain_download(error, "https://town.example/", Limits(), "page_mb")))
