"""A wall is named as one, and is never taken for the page."""

import pytest

from tests.support.pages import html, stories

LOGIN = html('<form method="post"><input name="who"><input type="password" name="word"></form>')
CHECK = html("<h1>Checking your browser before you continue</h1>")
TITLES = ["New bridge opens in May", "Library keeps longer hours", "Ferry fares go up again", "School wins a prize"]


@pytest.mark.parametrize("keys", [{}, {"allow_empty": True}, {"auto_repair": True}, None])
def test_a_login_form_is_named_and_changes_no_item(offline, keys):
    offline.detect() if keys is None else offline.define(**keys)
    offline.crawl(stories(*TITLES))
    before = offline.feed_bytes()
    record = offline.crawl(LOGIN)
    assert (record.outcome, offline.feed_bytes()) == ("empty", before)
    assert "login" in record.message and "reset" not in record.message


def test_what_the_selectors_match_on_a_wall_is_no_item(offline):
    offline.crawl(stories(*TITLES))
    wall = LOGIN.replace("</form>", '</form><div class="story"><h2><a href="/forgot">Forgot it?</a></h2></div>')
    assert (offline.crawl(wall).outcome, offline.titles()) == ("empty", TITLES)


def test_a_wall_on_a_later_page_does_not_end_the_list(offline):
    def publish(*titles):
        offline.web.serve("/", stories(*titles[:2], below='<a rel="next" href="/2">More</a>'))
        offline.web.serve("/2", stories(*titles[2:]))

    publish(*"DCBA")
    offline.crawl(next_selector="[rel=next]")
    publish(*"GFED")
    offline.web.serve("/2", CHECK)
    assert offline.crawl().outcome == "partial"
    publish(*"GFED")
    offline.crawl()
    assert sorted(offline.titles()) == list("ABCDEFG")


def test_a_wall_at_the_first_crawl_fixes_no_source(offline):
    offline.detect()
    offline.web.serve("/feed", "<rss><channel><item><title>Blog</title><link>/blog/1</link></item></channel></rss>")
    assert offline.crawl(CHECK).outcome == "empty"
    offline.crawl(stories(*TITLES))
    assert offline.titles() == TITLES


def test_a_later_page_that_was_empty_for_a_while_loses_no_items(offline):
    def publish(*titles):
        offline.web.serve("/", stories(*titles[:2], below='<a rel="next" href="/2">More</a>'))
        offline.web.serve("/2", stories(*titles[2:]))

    publish(*"DCBA")
    offline.crawl(next_selector="[rel=next]")
    publish(*"GF")
    offline.crawl()
    offline.crawl()
    publish(*"GFED")
    offline.crawl()
    assert sorted(offline.titles()) == list("ABCDEFG")


def test_a_wall_in_place_of_a_json_answer_is_named(offline):
    offline.detect(source="json", item_selector="posts", title_selector="name")
    offline.web.serve("/", '{"posts": [{"name": "Tides"}]}', content_type="application/json")
    offline.crawl()
    assert "a login form" in offline.crawl(LOGIN).message
