import pytest

from feedspiders.extract.filters import passes_filters
from feedspiders.items import FeedItem
from feedspiders.site import parse_site
from tests.support.pages import html, stories


@pytest.mark.parametrize(
    ("price", "passes"), [("£99", False), ("£100.01", True), ("£400", False), ("On request", False), (None, False)]
)
def test_an_item_passes_between_the_limits(price, passes):
    site = parse_site("shop", {"url": "https://example.org/", "above": {"price": 100}, "below": {"price": 400}})
    assert passes_filters(FeedItem("Bell", fields={"price": price} if price else {}), site) is passes


@pytest.mark.parametrize(("price", "passes"), [("£99", True), ("£250", False), ("£401", True)])
def test_limits_that_leave_nothing_between_them_ask_for_the_outside(price, passes):
    site = parse_site("shop", {"url": "https://example.org/", "below": {"price": 100}, "above": {"price": 400}})
    assert passes_filters(FeedItem("Bell", fields={"price": price}), site) is passes


def test_a_watched_element_is_the_price_that_limits_look_at(offline):
    offline.detect(watch_selector=".price", below={"price": 300})
    outcomes = {offline.crawl(html(f'<p class="price">€{price}</p>')).outcome for price in (349, 279, 320)}
    assert (outcomes, [entry.fields["price"] for entry in offline.entries]) == ({"ok"}, ["€279"])


@pytest.mark.parametrize("keys", [{"below": {"price": 300}}, {"include": {"author": ["Kim"]}}])
def test_a_filter_on_a_field_that_nothing_gives_needs_a_look(offline, keys):
    offline.detect(**keys)
    record = offline.crawl(stories("Ebb at the north quay", "Flood on the market square", "Gulls take the hall"))
    assert (record.outcome, "turns them all away" in record.message) == ("partial", True)


@pytest.mark.parametrize("keys", [{"include": ["pilot"]}, {"fields": {"off": ".off"}, "above": {"off": 20}}])
def test_a_filter_that_only_has_no_match_today_is_well(offline, keys):
    assert offline.crawl(stories("Ebb", "Flood"), **keys).outcome == "ok"


def titles(offline):
    return [entry.title for entry in offline.entries]


def priced(*prices):
    return html("".join(f'<li><a href="/{at}">Bell {at}</a><b>{price}</b></li>' for at, price in enumerate(prices)))


def test_a_lists_limit_holds_in_the_currency_that_it_was_set_in(offline):
    offline.detect(item_selector="li", fields={"price": "b"}, below={"price": 90})
    record = offline.crawl(priced("100 €", "50 €", "$40"))
    assert (record.outcome, "left out" in record.message, titles(offline)) == ("ok", True, ["Bell 1"])
    record = offline.crawl(priced("£85", "£43", "£30"))
    assert (record.outcome, "set in EUR" in record.message, titles(offline)) == ("partial", True, ["Bell 1"])
    assert (offline.crawl(below={"price": 80}).outcome, sorted(titles(offline))) == ("ok", ["Bell 1", "Bell 2"])


def test_a_price_limit_on_a_text_without_a_price_asks_for_the_prices_element(offline):
    offline.detect(source="text", below={"price": 300})
    record = offline.crawl(html("<main><p>The tent sleeps four. Ask us what it costs.</p></main>"))
    assert record.outcome == "partial"
    assert "no price was found in the watched text" in record.message and "watch_selector" in record.message
