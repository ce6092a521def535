from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders import find_items
from feedspiders.extract.prices import Price, is_same_currency, price_in, stated_price


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("1.049,00 €", "1049.00 EUR"),
        ("£1,049", "1049.00 GBP"),
        ("CHF 1’049.50", "1049.50 CHF"),
        ("1 049 kr", "1049.00 kr"),
        ("49,- €", "49.00 EUR"),
        ("Rs. 1,299", "1299.00 INR"),
        ("EUR21.86", "21.86 EUR"),
        ("CA$ 20", "20.00 CAD"),
        ("35€99", "35.99 EUR"),
        ("2 nights for $180", "180.00 $"),
        ("Model 3000 €49", "49.00 EUR"),
        ("Save €20! Now €329", "329.00 EUR"),
        ("Was $349 $279", "279.00 $"),
        ("$20 off: $329", "329.00 $"),
        ("statt 349,00 € 279,00 €", "279.00 EUR"),
        ("£349, now only £279", "279.00 GBP"),
        ("-€20 €329", "329.00 EUR"),
        ("€10 - €20", "10.00 EUR"),
        ("$49 + $5 shipping", "49.00 $"),
        ("Save €20", "20.00 EUR"),
        ("0.125", "0.1250"),
        ("-4 °C", "-4.00"),
        ("Free", "0.00"),
    ],
)
def test_a_price_is_read_as_people_write_it(text, price):
    assert str(price_in(text)) == price


@pytest.mark.parametrize(
    ("value", "currency", "price"),
    [("19.992", "EUR", "19.99 EUR"), ("1.799", "eur", "1.7990 EUR"), ("49,00", "€", "49.00 EUR"), ("0", "EUR", "None")],
)
def test_in_data_a_dot_is_the_decimal_point(value, currency, price):
    assert str(stated_price(value, currency)) == price


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ("<del>349</del> <ins>279</ins>", "279"),
        ("$68<sup>50</sup>", "$68.50"),
        ("1.049 <sup>99</sup> €", "1.049,99 €"),
        ('<i>68</i><i>.</i><i class="cents">50</i>', "68.50"),
        ('<i style="text-decoration: line-through">€9</i> €7', "€7"),
    ],
)
def test_a_lists_field_holds_the_price_to_pay(shown, price):
    (item,) = find_items(
        f"<li><h2>Bell</h2><p>{shown}</p>", "https://a.example/", item_selector="li", fields={"cost": "p"}
    )
    assert item.fields["cost"] == price


def test_a_json_number_is_no_thousands():
    keys = {"source": "json", "item_selector": "@", "fields": {"price": "price"}, "below": {"price": 20}}
    assert find_items('[{"name": "Bell", "price": 19.992}]', "https://a.example/", **keys)


def test_a_sign_may_stand_for_several_currencies():
    assert is_same_currency("$", "CAD") and is_same_currency("", "EUR") and not is_same_currency("USD", "CAD")


@given(st.integers(1, 10**10), st.sampled_from([2, 3, 4]), st.sampled_from(["", "EUR", "$", "KWD"]))
def test_a_price_reads_back_as_it_is_spelled(digits, places, currency):
    amount = Decimal(digits).scaleb(-places)
    assert price_in(str(Price(amount, currency))).amount == amount
