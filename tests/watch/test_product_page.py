import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.extract.page import Page
from feedspiders.watch.product_page import product_on
from tests.watch.shop import bell, offer, shop_page

BUY = "<button>Add to cart</button>"
FORMER = {"price": 99, "priceType": "https://schema.org/StrikethroughPrice"}


def read(html, url="https://shop.example/bell"):
    return product_on(Page(url, html), "2026-06-15")


def state(html, **keys):
    found = read(html, **keys)
    return found.name, str(found.offer.price or ""), found.offer.stock


@pytest.mark.parametrize(
    "things",
    [
        [bell(offer(49))],
        [bell(offer("49,00"))],
        [bell([offer(59), offer(39, "OutOfStock"), offer(49), offer(9, itemCondition="UsedCondition")])],
        [bell([offer(49), offer(45, priceCurrency="EUR")])],
        [bell(offer(None, lowPrice="49", highPrice="80"))],
        [bell({"@type": "AggregateOffer", "lowPrice": 39, "offers": [offer(39, "SoldOut"), offer(49)]})],
        [bell(offer(None, priceSpecification=[FORMER, {"price": 49}]))],
        [bell({"@id": "#offer"}), offer(49) | {"@id": "#offer"}],
        [{"@type": "ProductGroup", "name": "Brass bell", "hasVariant": [bell(offer(59)), bell(offer(49))]}],
        [offer(49, itemOffered={"@type": "Product", "name": "Brass bell"})],
        [bell(offer(5), name="Rope"), bell(offer(49))],
        [bell(offer("49.000"))],
        [bell(offer(48.999))],
        [bell([offer(39, priceValidUntil="2026-06-14"), offer(49)])],
        [bell(offer(49, priceValidUntil="2020-01-01"))],
        [bell(offer(49, priceSpecification={"price": 39, "priceType": "SalePrice", "validThrough": "2026-01-01"}))],
        [bell(offer(None, priceSpecification=[{"@type": "DeliveryChargeSpecification", "price": 4}, {"price": 49}]))],
        [bell(offer(69, priceSpecification={"price": 49, "priceType": "https://schema.org/SalePrice"}))],
        [bell({"Price": 49, "PriceCurrency": "GBP", "Availability": "InStock"})],
        [{"@type": "BuyAction", "object": bell(offer(49))}],
        [bell(offer(price, url="/bell"), name=f"Brass bell - {size}") for size, price in (("S", 49), ("X L", 59))],
        [bell(offer(49), name="Small", isVariantOf={"@id": "#all"}), {"@id": "#all", "name": "Brass bell"}],
    ],
)
def test_the_price_is_the_lowest_that_a_buyer_can_pay(things):
    assert state(shop_page(*things)) == ("Brass bell", "49.00 GBP", "in stock")


def test_an_address_may_name_a_variant():
    html = shop_page(bell([offer(49, url="/bell?size=s"), offer(79, "OutOfStock", url="/bell?size=l")]))
    assert state(html, url="https://shop.example/bell?size=l")[1:] == ("79.00 GBP", "out of stock")


@pytest.mark.parametrize("address", ["/bell/{}", "/bell#{}"])
def test_a_path_or_a_fragment_may_name_a_variant(address):
    html = shop_page(bell([offer(49, url=address.format("s")), offer(79, url=address.format("l"))]))
    assert state(html, url="https://shop.example" + address.format("l"))[1] == "79.00 GBP"


@pytest.mark.parametrize(
    "body",
    [
        "<p>£49.00</p>",
        "<p><del>£59</del> <ins>£49</ins></p>",
        "<p>Free delivery over £30</p><p>Save £10!</p><div><b>£</b><b>49</b><sup>00</sup></div>",
        '<p>RRP: <span>£59</span></p><p class="price">£49</p><p>Delivery £4.95</p>',
        "<div><p>Was <s>£59</s></p><p>£49</p></div>",
        "<p>Was <del>£59</del> <b>£49</b></p>",
        "<div><p>£49</p><p>Delivery <span>£4.95</span></p></div>",
        "<div><p>You save</p><p>£10</p></div><p>£49</p>",
        '<p hidden>£9</p><a href="/rope"><b>£5</b></a><p>£49</p>',
    ],
)
def test_without_data_the_price_stands_between_the_headline_and_the_button(body):
    html = shop_page(body=body + BUY)
    assert state(html) == ("Brass bell", "49.00 GBP", "in stock") and read(html).is_subject


def test_a_page_that_only_says_that_its_product_is_unavailable_is_about_it():
    found = read(shop_page(body='<div id="availability"><span>Currently unavailable.</span></div>'))
    assert (found.offer.price, found.offer.stock, found.is_subject) == (None, "out of stock", True)


def test_microdata():
    body = """<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Brass bell</b>
    <p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><i itemprop="price">1.049,00</i>
    <meta itemprop="priceCurrency" content="EUR"><link itemprop="availability" href="https://schema.org/PreOrder">"""
    assert state(shop_page(body=body)) == ("Brass bell", "1049.00 EUR", "on pre-order")


@pytest.mark.parametrize("wrapped", ["{};", "//<![CDATA[\n{}\n//]]>", "<!-- {} -->", '{{"a": "it\\\'s",}} {}'])
def test_json_ld_as_people_write_it(wrapped):
    script = f'<script type="application/ld+json">{wrapped.format(json.dumps(bell(offer(49))))}</script>'
    assert state(shop_page(body=script))[1] == "49.00 GBP"


def test_a_marked_price_without_a_product_around_it():
    assert state(shop_page(body=f'<b itemprop="price">49</b>{BUY}')) == ("Brass bell", "49.00", "in stock")


@pytest.mark.parametrize(
    ("body", "stock"),
    [
        (f'<div class="stock unavailable">Out of stock</div>{BUY}', "out of stock"),
        ("<button disabled>Sold out</button>", "out of stock"),
        ("<button disabled>Add to cart</button>", "out of stock"),
        ('<a class="btn btn--disabled">Add to basket</a>', "out of stock"),
        ('<button class="disabled:grey">Add to cart<i class="hidden">Sold out</i></button>', "in stock"),
        ("<p>In stock</p><button disabled>Add to cart</button>", "in stock"),
        (f"<p>Pickup currently unavailable</p>{BUY}", "in stock"),
        (f"<label><span>XL, sold out</span></label>{BUY}", "in stock"),
        ("<button>Notify me when available</button>", "out of stock"),
        ("<p>Derzeit nicht verfügbar.</p>", "out of stock"),
        ("<span>Not in stock</span>", "out of stock"),
        (f"<button hidden>Sold out</button>{BUY}<button>Sold out</button>", "in stock"),
        ("<p>Last year it was sold out.</p>", ""),
    ],
)
def test_stock_that_only_the_page_shows(body, stock):
    assert state(shop_page(bell({"price": 49}), body=body))[2] == stock


@pytest.mark.parametrize("heading", ["Bell", "Acme solid brass bell with lanyard", "The Shop"])
def test_the_headline_of_a_product_for_sale_may_differ_from_its_name(heading):
    assert read(shop_page(bell(offer(49)), heading=heading, body=BUY)).is_subject


def test_opengraph_with_a_sale_price():
    prices = {"product:price:amount": "99", "product:sale_price:amount": "49", "product:price:currency": "USD"}
    html = shop_page(meta=prices | {"og:title": "Brass bell - Shop", "product:availability": "oos"})
    assert state(html) == ("Brass bell", "49.00 USD", "out of stock")


def test_a_price_of_zero_is_no_price():
    assert state(shop_page(bell(offer(0, "OutOfStock"))))[1:] == ("", "out of stock")


@pytest.mark.parametrize(
    "html",
    [
        shop_page(bell(offer(49)), heading="All our bells"),
        shop_page(heading="Bells", body=f"<div>Brass £49 {BUY}</div><div>Steel £39 {BUY}</div>"),
        shop_page(heading="Why I love my bell", body='<p>£49</p><a href="https://other.example/">Buy now</a>'),
        shop_page(bell(offer(49)), heading="Bell", body=f'<a href="/other">Brass bell</a>{BUY}'),
        shop_page(bell(offer(49), url="/other"), heading="Bell", body=BUY),
        shop_page(*(bell(offer(49), name=f"Brass bell {size}") for size in "SML")),
        shop_page(bell({"@type": "AggregateOffer", "lowPrice": 9, "highPrice": 900})),
        shop_page(bell(offer(49)), {"@type": "CollectionPage"}),
        shop_page(bell(offer(49)), {"@type": "NewsArticle"}, heading="Brass bell review"),
        shop_page({"@type": "ItemList", "itemListElement": [bell(offer(49))]}),
    ],
)
def test_a_list_or_an_article_is_not_about_one_product(html):
    found = read(html)
    assert found is None or not found.is_subject


def test_a_page_headed_by_its_product_is_about_it():
    assert read(shop_page(bell(offer(49)), bell(offer(5), name="Rope"))).is_subject


names = st.sampled_from(["@id", "@type", "offers", "price", "hasVariant", "priceSpecification", "availability", "url"])
leaves = st.none() | st.floats() | st.integers() | st.sampled_from(["Product", "#a", "9" * 40, "http://[", ""])


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=12))
def test_any_data_gives_a_product_or_none(value):
    found = read(shop_page(bell(value, name=value, image=value), bell(offer(value)), value))
    assert found is None or (found.name and (found.offer.price or found.offer.stock))
