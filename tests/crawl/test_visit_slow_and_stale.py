"""Selectors that take too long, and servers that say 304 for too long."""

from tests.support.offline import DAY, HOUR
from tests.support.pages import stories


def test_a_page_is_fetched_without_validators_once_a_day(offline):
    offline.web.serve("/", stories("A"), ETag='"stuck"')
    offline.crawl()
    offline.web.serve("/", stories("B", "A"), ETag='"stuck"')
    assert offline.crawl(after=23 * HOUR).outcome == "unchanged"
    offline.crawl(after=2 * HOUR)
    assert offline.titles() == ["B", "A"]


def test_validators_are_used_again_after_the_daily_fetch(offline):
    offline.web.serve("/", stories("A"), ETag='"1"')
    for wait in (HOUR, DAY, HOUR):
        offline.crawl(after=wait)
    assert ["if-none-match" in call.headers for call in offline.web.calls_to("/")] == [False, False, True]


def test_a_pattern_that_backtracks_fails_its_site_by_name(offline):
    record = offline.crawl(stories("a" * 60 + "!"), item_selector='//div[re:test(., "^(a|aa|a?a)+$")]')
    assert record.outcome == "failed" and "simplify item_selector" in record.message


def test_patterns_in_xpath_test_match_and_replace(offline):
    offline.crawl(
        stories("Ferry 12 sails", "Nothing"),
        item_selector='//div[re:test(., "FERRY", "i")]',
        title_selector='xpath:re:replace(h2, "[a-z]", "g", "")',
        author_selector='xpath:re:match(h2, "(\\d+) (\\w+)")[3]',
    )
    assert [(entry.title, entry.author) for entry in offline.entries] == [("F 12", "sails")]
