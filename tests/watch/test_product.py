import re

import pytest

from feedspiders.extract.page import Page
from feedspiders.site import parse_site
from feedspiders.watch.log import reading_digest
from feedspiders.watch.product import ProductLog, after_reading
from feedspiders.watch.product_page import product_on
from tests.watch.shop import bell, offer, shop_page

ALSO = "".join(f'<li><h3><a href="/p/{n}">Mooring rope of {n} metres</a></h3><p>£{n}</p></li>' for n in range(10, 18))


def history_of(offline, *offers, **keys):
    offline.detect(**keys)
    for one in offers:
        offline.crawl(shop_page(bell(one), body=f"<ul>{ALSO}</ul>"))
    return [entry.title.removeprefix("Brass bell: ") for entry in reversed(offline.entries)]


@pytest.mark.parametrize(
    ("offers", "titles"),
    [
        ([offer(49), offer("49.00")], ["49.00 GBP"]),
        ([offer(49), offer(39), offer(49)], ["49.00 GBP", "49.00 GBP → 39.00 GBP", "39.00 GBP → 49.00 GBP"]),
        ([offer(49, "SoldOut"), offer(39)], ["49.00 GBP, out of stock", "49.00 GBP → 39.00 GBP, back in stock"]),
        (
            [offer(49), offer(0, "SoldOut"), offer(49)],
            ["49.00 GBP", "49.00 GBP, out of stock", "49.00 GBP, back in stock"],
        ),
        ([offer(49, "SoldOut"), offer(49, ""), offer(None, "SoldOut")], ["49.00 GBP, out of stock"]),
    ],
)
def test_each_change_of_price_or_stock_is_one_item(offline, offers, titles):
    assert history_of(offline, *offers) == titles


@pytest.mark.parametrize(
    ("keys", "prices", "told"),
    [
        ({"changes": "drop"}, (100, 120, 110, 115), ["120 110"]),
        ({"changes": "rise"}, (100, 80, 90), ["80 90"]),
        ({"changes": "drop", "min_change": "10%"}, (100, 120, 115, 108, 107), ["120 108"]),
        ({"min_change": 5}, (100, 102, 104, 106, 103, 101), ["100 106", "106 101"]),
    ],
)
@pytest.mark.parametrize("watched", ["product", "element", "field"])
def test_only_wanted_changes_of_a_price_are_told(offline, watched, keys, prices, told):
    of_list = {"item_selector": "li", "title_selector": "a", "fields": {"price": "b"}, "watch_fields": "price"}
    offline.detect(**keys, **{"product": {}, "element": {"watch_selector": "b"}, "field": of_list}[watched])
    for price in prices:
        offline.crawl(shop_page(bell(offer(price)), body=f'<li><a href="/bell">Bell</a><b>£{price}</b></li>'))
    changes = [entry.title for entry in sorted(offline.entries, key=lambda entry: entry.date) if "→" in entry.title]
    assert [" ".join(re.findall(r"(?<![.\d])\d+", title)) for title in changes] == told


@pytest.mark.parametrize(
    ("kind", "told"), [("restock", "39.00 GBP, back in stock"), ("sellout", "39.00 GBP, out of stock")]
)
def test_only_wanted_changes_of_stock_are_told(offline, kind, told):
    assert history_of(offline, offer(49), offer(39), offer(39, "SoldOut"), offer(39), changes=kind)[1:] == [told]


def test_prices_are_compared_within_their_currency(offline):
    offers = [offer(49), offer(45, priceCurrency="EUR"), offer(49), offer(40, priceCurrency="EUR")]
    assert history_of(offline, *offers)[1:] == ["45.00 EUR, in another currency", "45.00 EUR → 40.00 EUR"]


def test_a_limit_holds_in_the_currency_that_it_was_set_in(offline):
    assert history_of(offline, offer(4990, priceCurrency="SEK"), offer(499), below={"price": 4000}) == []
    record = offline.crawl(force=True)
    assert record.outcome == "partial" and "were set in SEK" in str(record.message)
    assert offline.crawl(below={"price": 500}).outcome == "ok" and len(offline.entries) == 1


@pytest.mark.parametrize(
    ("stored", "offered", "items"),
    [("19992.00 GBP", offer(19.992), 1), ("49.00 GBP", offer(39), 2), ("49.00 GBP", offer(49, "SoldOut"), 2)],
)
def test_after_an_upgrade_only_what_no_reading_explains_is_a_change(stored, offered, items):
    site = parse_site("shop", {"url": "https://shop.example/"})
    log = ProductLog([{"guid": ["a"]}], reading_digest(site), name="Brass bell", price=stored, stock="in stock")
    page = Page(site.url[0], shop_page(bell(offered)))
    assert len(after_reading(log, product_on(page), page, site).announced) == items


def test_only_prices_under_the_limit_are_told(offline):
    assert history_of(offline, *map(offer, (499, 450, 399, 420)), below={"price": 400}) == ["450.00 GBP → 399.00 GBP"]


def test_prices_over_the_limit_push_no_item_out(offline):
    assert history_of(offline, *map(offer, range(399, 425)), below={"price": 400}) == ["399.00 GBP"]


def test_a_site_that_follows_a_list_keeps_it(offline):
    offline.detect()
    offline.crawl(shop_page(body=f"<ul>{ALSO}</ul>"))
    assert len(history_of(offline, offer(49))) == 8


def test_a_product_that_is_gone_is_not_replaced_by_a_list(offline):
    history_of(offline, offer(49))
    record = offline.crawl(shop_page(bell(offer(5), name="Rope"), heading="All we sell", body=f"<ul>{ALSO}</ul>"))
    assert record.outcome == "empty" and "no product" in record.message and len(offline.entries) == 1


def test_a_named_source_takes_a_product_that_is_only_mentioned(offline):
    offline.detect(source="product")
    offline.crawl(shop_page(bell(offer(49)), heading="Deal of the day"))
    assert offline.entries[0].title == "Brass bell: 49.00 GBP"


def test_another_product_at_the_address_is_no_new_price(offline):
    history_of(offline, offer(49))
    offline.crawl(shop_page(bell(offer(5), name="Brass hook"), heading="Brass hook"))
    assert offline.entries[0].title == "Brass hook: 5.00 GBP"


@pytest.mark.parametrize(("stock", "outcome"), [("InStock", "partial"), ("SoldOut", "ok")])
def test_a_product_on_sale_that_has_lost_its_price_needs_a_look(offline, stock, outcome):
    history_of(offline, offer(49))
    assert offline.crawl(shop_page(bell(offer(None, stock)))).outcome == outcome


def test_a_product_that_has_its_price_again_is_well(offline):
    history_of(offline, offer(49), offer(None))
    assert offline.crawl(shop_page(bell(offer(49)))).outcome == "ok"


def test_while_a_shops_data_stands_still_its_button_and_price_count(offline):
    offline.detect()
    for price, state in [(49, "disabled"), (49, ""), (39, ""), (39, "disabled"), (39, "disabled class=x"), (49, "")]:
        shown = f'<p class="price">£{price}</p><fieldset {state}><button>Add to cart</button></fieldset>'
        offline.crawl(shop_page(bell(offer(49)), body=shown))
    assert [entry.title.removeprefix("Brass bell: ") for entry in reversed(offline.entries)][1:] == [
        "49.00 GBP, back in stock",
        "49.00 GBP → 39.00 GBP",
        "39.00 GBP, out of stock",
        "39.00 GBP → 49.00 GBP, back in stock",
    ]


def test_a_shown_price_that_never_agreed_with_the_data_does_not_count(offline):
    offline.detect()
    for price in (5, 4):
        offline.crawl(shop_page(bell(offer(49)), body=f'<p class="price">£{price}</p><button>Add to cart</button>'))
    assert len(offline.entries) == 1


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ("CHF 1’299.50", "1299.50 CHF"),
        ("49€90", "49.90 EUR"),
        ("19,99 €<sup>1</sup>", "19.99 EUR"),
        ("10x de R$ 129,99 ou R$ 1.299,90", "1299.90 BRL"),
        ("3万9800円", "39800.00 JPY"),
        ("1.5万円", "15000.00 JPY"),
        ("Rp 1.250.000", "1250000.00 IDR"),
    ],
)
def test_a_price_without_data_is_read_as_its_country_writes_it(shown, price):
    page = Page("https://shop.example/", shop_page(body=f'<p class="price">{shown}</p><button>Add to cart</button>'))
    assert str(product_on(page).offer.price) == price


def test_a_watched_page_that_comes_to_sell_a_product_says_that_its_price_is_followed(offline):
    about = "<main><h1>Brass bell</h1><p>It is cast in our own foundry, and rings for a lifetime.</p>{}</main>"
    offline.detect()
    offline.crawl(about.format(""))
    record = offline.crawl(about.format("<p>£49</p><button>Add to basket</button>"))
    assert "the price and stock of the product" in record.notice
