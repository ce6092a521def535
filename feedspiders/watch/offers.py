"""A product's price and stock, out of the offers in its JSON-LD, microdata or OpenGraph tags."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from feedspiders.extract.prices import stated_price
from feedspiders.extract.things import Thing, each, local_name, resolved, scalar

IN_STOCK, OUT_OF_STOCK = "in stock", "out of stock"
# The best for a buyer comes first.
_STOCK = {
    IN_STOCK: ("instock", "limitedavailability", "onlineonly", "instoreonly", "madetoorder", "available", "true"),
    "on pre-order": ("preorder", "presale", "pending"),
    "on back order": ("backorder", "onbackorder", "availablefororder"),
    "": (),
    OUT_OF_STOCK: ("outofstock", "soldout", "discontinued", "reserved", "oos", "unavailable", "false"),
}
# These mark a price that not every buyer pays today: the struck-out one, a member's, that for a kilogram.
_FORMER_PRICE = re.compile(r"ListPrice|Strikethrough|MSRP|SRP|Installment|Subscription", re.IGNORECASE)
_CONDITIONS = ("validForMemberTier", "referenceQuantity")
# In these currencies "1.250" is one and a quarter. In others, shops may mean a thousand times as much.
_DECIMAL_POINT = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND", "USD", "GBP", "AUD", "CAD", "NZD", "CHF", "INR")
_MAX_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Offer:
    amount: Decimal | None = None
    currency: str = ""
    # A key of _STOCK; empty where the page does not say.
    stock: str = ""
    url: str = ""
    is_used: bool = False

    @property
    def price(self) -> str:
        """Spelled the same however the page spells it, and so that `amount_in` reads it back."""
        if self.amount is None:
            return ""
        places = 2 if self.amount == round(self.amount, 2) else 4
        return f"{self.amount:.{places}f} {self.currency}".strip()


def text_in(thing: Thing, name: str) -> str:
    return next((scalar(value, ("@value", "@id", "name", "url"), {}) for value in _values(thing, name)), "")


def _values(thing: Thing, name: str) -> list[Any]:
    """Some shops start a property's name with a capital."""
    return each(thing.get(name, thing.get(name[0].upper() + name[1:])))


def offers_of(thing: Thing, by_id: dict[str, Thing], depth: int = 0) -> Iterator[Offer]:
    """Those of a product and of its variants, or those that an aggregate offer holds."""
    if depth > _MAX_DEPTH:
        return
    for variant in _parts(thing, "hasVariant", by_id):
        yield from offers_of(variant, by_id, depth + 1)
    for offer in _parts(thing, "offers", by_id):
        inner = [one for one in offers_of(offer, by_id, depth + 1) if one.amount]
        yield from inner or _offer(offer, thing, by_id)
    if not depth and "offers" not in thing:
        yield from _offer(thing, thing, by_id)


def _parts(thing: Thing, name: str, by_id: dict[str, Thing]) -> list[Thing]:
    return [resolved(part, by_id) for value in _values(thing, name) for part in each(value) if isinstance(part, dict)]


def _offer(offer: Thing, holder: Thing, by_id: dict[str, Thing]) -> Iterator[Offer]:
    details = _parts(offer, "priceSpecification", by_id)
    current = [one for one in details if not _FORMER_PRICE.search(text_in(one, "priceType"))]
    for_all = [one for one in current if not any(name in one for name in _CONDITIONS)]
    on_sale = [one for one in for_all if "SalePrice" in text_in(one, "priceType")]
    sources = [*on_sale, offer, *for_all, *current]
    currency = _currency(next(filter(None, (text_in(one, "priceCurrency") for one in (*sources, holder))), ""))
    prices = (_amount(text_in(one, name), currency) for one in sources for name in ("price", "lowPrice", "minPrice"))
    amount = next(filter(None, prices), None)
    stock = _stock(text_in(offer, "availability") or text_in(holder, "availability"))
    if amount or stock:
        is_used = bool(re.search("Used|Refurbished|Damaged", text_in(offer, "itemCondition")))
        yield Offer(amount, currency, stock, text_in(offer, "url") or text_in(holder, "url"), is_used)


def tagged_offer(meta: Mapping[str, str]) -> Offer:
    """What the page's OpenGraph tags say, which may be nothing."""

    def tag(*names: str) -> str:
        return next((meta[key] for name in names for key in (f"product:{name}", f"og:{name}") if key in meta), "")

    currency = _currency(tag("sale_price:currency", "price:currency"))
    amount = _amount(tag("sale_price:amount"), currency) or _amount(tag("price:amount"), currency)
    return Offer(amount, currency, _stock(tag("availability")))


def best_offer(offers: Sequence[Offer]) -> Offer:
    """The cheapest that can be bought new. It does not depend on the order in which a shop lists its variants."""
    currency = next((offer.currency for offer in offers if offer.amount), "")
    comparable = [offer for offer in offers if offer.currency == currency or not offer.amount]
    ranks = list(_STOCK)
    return min(
        comparable,
        key=lambda offer: (not offer.amount, offer.is_used, ranks.index(offer.stock), offer.amount or 0),
        default=Offer(),
    )


def _amount(text: str, currency: str) -> Decimal | None:
    """None for zero too, which shops give when they have no price."""
    price = stated_price(text, currency)
    return price.amount if price else None


def _currency(text: str) -> str:
    return text.strip().upper() if len(text.strip()) <= 3 else ""


def _stock(text: str) -> str:
    word = re.sub(r"[\W_]", "", local_name(text.rstrip("/"))).lower()
    return next((stock for stock, words in _STOCK.items() if word in words), "")
