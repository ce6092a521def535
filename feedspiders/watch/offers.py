"""A product's price and stock, out of the offers in its JSON-LD, microdata or OpenGraph tags."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from feedspiders.extract.prices import Price, is_same_currency, stated_price
from feedspiders.extract.things import Thing, each, is_a, local_name, resolved, scalar
from feedspiders.markup.links import web_url
from feedspiders.watch.stock import IN_STOCK, OUT_OF_STOCK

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
_CHARGE = re.compile(r"(Delivery|Payment)ChargeSpecification|OfferShippingDetails")
_USED = re.compile(r"Used|Refurbished|Damaged", re.IGNORECASE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MAX_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Offer:
    price: Price | None = None
    # A key of _STOCK; empty where the page does not say.
    stock: str = ""
    url: str = ""
    sku: str = ""
    is_used: bool = False
    # Its dates have passed or are to come. Shops forget to move them, so it counts where there is no other.
    is_out_of_date: bool = False


def text_in(thing: Thing, name: str) -> str:
    return next((scalar(value, ("@value", "@id", "name", "url"), {}) for value in _values(thing, name)), "")


def _values(thing: Thing, name: str) -> list[Any]:
    """Some shops start a property's name with a capital."""
    return each(thing.get(name, thing.get(name[0].upper() + name[1:])))


def offers_of(thing: Thing, by_id: dict[str, Thing], today: str = "", depth: int = 0) -> Iterator[Offer]:
    """Those of a product and of its variants, or those that an aggregate offer holds. `today` is in ISO's form."""
    if depth > _MAX_DEPTH:
        return
    for variant in _parts(thing, "hasVariant", by_id):
        yield from offers_of(variant, by_id, today, depth + 1)
    for offer in _parts(thing, "offers", by_id):
        inner = [one for one in offers_of(offer, by_id, today, depth + 1) if one.price]
        yield from inner or _offer(offer, thing, by_id, today)
    if not depth and "offers" not in thing:
        yield from _offer(thing, thing, by_id, today)


def _parts(thing: Thing, name: str, by_id: dict[str, Thing]) -> list[Thing]:
    parts = (resolved(part, by_id) for value in _values(thing, name) for part in each(value) if isinstance(part, dict))
    return [part for part in parts if not is_a(part, _CHARGE)]


def _offer(offer: Thing, holder: Thing, by_id: dict[str, Thing], today: str) -> Iterator[Offer]:
    def stated(name: str) -> str:
        return text_in(offer, name) or text_in(holder, name)

    details = _parts(offer, "priceSpecification", by_id)
    valid = [one for one in details if _is_valid(one, today)]
    current = [one for one in valid if not _FORMER_PRICE.search(text_in(one, "priceType"))]
    for_all = [one for one in current if not any(name in one for name in _CONDITIONS)]
    on_sale = [one for one in for_all if "SalePrice" in text_in(one, "priceType")]
    # Once a sale is over, the price that it struck out holds again.
    last_resorts = [*valid, *details] if len(valid) < len(details) else []
    sources = [*on_sale, offer, *for_all, *current, *last_resorts]
    currency = next(filter(None, (text_in(one, "priceCurrency") for one in (*sources, holder))), "")
    prices = (
        stated_price(text_in(one, name), text_in(one, "priceCurrency") or currency)
        for one in sources
        for name in ("price", "lowPrice", "minPrice")
    )
    price, stock = next(filter(None, prices), None), _stock(stated("availability"))
    if price or stock:
        is_used = bool(_USED.search(stated("itemCondition")))
        yield Offer(price, stock, stated("url"), stated("sku"), is_used, not _is_valid(offer, today))


def _is_valid(thing: Thing, today: str) -> bool:
    end = text_in(thing, "validThrough") or text_in(thing, "priceValidUntil")
    return _is_between(text_in(thing, "validFrom"), end, today)


def _is_between(start: str, end: str, today: str) -> bool:
    is_to_come, is_over = _DAY.match(start) and start[:10] > today, _DAY.match(end) and end[:10] < today
    return not (today and (is_to_come or is_over))


def tagged_offer(meta: Mapping[str, str], today: str = "") -> Offer:
    """What the page's OpenGraph tags say, which may be nothing."""

    def tag(*names: str) -> str:
        return next((meta[key] for name in names for key in (f"product:{name}", f"og:{name}") if key in meta), "")

    currency = tag("sale_price:currency", "price:currency")
    is_on_sale = _is_between(tag("sale_price_dates:start"), tag("sale_price_dates:end"), today)
    sale_price = stated_price(tag("sale_price:amount"), currency) if is_on_sale else None
    return Offer(sale_price or stated_price(tag("price:amount"), currency), _stock(tag("availability")))


def best_offer(offers: Sequence[Offer], url: str) -> Offer:
    """Of the variant that the address names, the cheapest that can be bought new, whatever the offers' order."""
    fits = [_fit(offer, url) for offer in offers]
    best_fit = max(fits, default=None)
    named = [offer for offer, fit in zip(offers, fits, strict=True) if fit == best_fit]
    currency = next((offer.price.currency for offer in named if offer.price), "")
    comparable = [offer for offer in named if not offer.price or is_same_currency(offer.price.currency, currency)]
    ranks = list(_STOCK)

    def rank(offer: Offer) -> tuple[object, ...]:
        amount = offer.price.amount if offer.price else 0
        return offer.is_used, not amount, offer.is_out_of_date, ranks.index(offer.stock), amount

    return min(comparable, key=rank, default=Offer())


def _fit(offer: Offer, url: str) -> tuple[bool, int, bool]:
    """How well an address such as /bell#large, /bell?size=l or /bell/large names the offer."""
    asked, own = urlsplit(url), urlsplit((web_url(offer.url, url) if offer.url else None) or "")
    asked_arguments, own_arguments = set(parse_qsl(asked.query)), set(parse_qsl(own.query))
    fragment = unquote(asked.fragment)
    is_pointed_at = bool(fragment) and fragment in (unquote(offer.url.partition("#")[2]), offer.sku)
    is_numbered = bool(offer.sku) and any(value == offer.sku for _, value in asked_arguments)
    shared = len(own_arguments) if own_arguments <= asked_arguments else 0
    return is_pointed_at, shared + is_numbered, bool(own.netloc) and own.path.rstrip("/") == asked.path.rstrip("/")


def _stock(text: str) -> str:
    word = re.sub(r"[\W_]", "", local_name(text.rstrip("/"))).lower()
    return next((stock for stock, words in _STOCK.items() if word in words), "")
