"""Fetching items' own pages."""

from feedspiders.crawl.enriching import MAX_TRIES
from tests.support.pages import html, stories

ARTICLE = html("<article><p>" + "The harbour board met on Monday to hear from the skippers. " * 8 + "</p></article>")
LOGIN = html('<h1>Sign in</h1><form method="post"><input name="user"><input type="password" name="secret"></form>')


def test_a_wall_is_no_article(offline):
    offline.web.serve("/story/ebb", LOGIN)
    record = offline.crawl(stories("Ebb"), content_selector="body")
    assert (record.outcome, "login" in record.message, offline.entry("Ebb").content) == ("partial", True, "")


def test_an_article_comes_once_its_wall_is_gone(offline):
    offline.web.serve("/story/ebb", LOGIN)
    offline.crawl(stories("Ebb"), full_text=True)
    offline.web.serve("/story/ebb", ARTICLE)
    assert (offline.crawl().outcome, "skippers" in offline.entry("Ebb").content) == ("ok", True)


def test_a_pause_that_the_host_asks_for_uses_up_no_tries(offline):
    offline.web.serve("/story/ebb", status=429)
    offline.web.serve("/story/flood", ARTICLE)
    for _ in range(MAX_TRIES + 1):
        assert offline.crawl(stories("Ebb", "Flood"), full_text=True).outcome == "partial"
    offline.web.serve("/story/ebb", ARTICLE)
    offline.crawl()
    assert ["skippers" in entry.content for entry in offline.entries] == [True, True]
