import pytest

from feedspiders.extract.filters import passes_filters
from feedspiders.extract.prices import amount_in
from feedspiders.items import FeedItem
from feedspiders.site import parse_site


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1.049,00 €", 1049),
        ("£1,049", 1049),
        ("CHF 1’049.50", 1049.5),
        ("1 049 kr", 1049),
        ("35€99", 35.99),
        ("2 nights for $180", 180),
        ("Model 3000 €49", 49),
        ("0.125", 0.125),
        ("-4 °C", -4),
        ("Free", 0),
    ],
)
def test_a_number_is_read_as_people_write_prices(text, amount):
    assert float(amount_in(text)) == amount


@pytest.mark.parametrize(
    ("price", "passes"), [("£99", False), ("£100.01", True), ("£400", False), ("On request", False), (None, False)]
)
def test_an_item_passes_between_the_limits(price, passes):
    site = parse_site("shop", {"url": "https://example.org/", "above": {"price": 100}, "below": {"price": 400}})
    assert passes_filters(FeedItem("Bell", fields={"price": price} if price else {}), site) is passes
