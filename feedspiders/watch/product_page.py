"""The product that a page describes, and whether the page is about it, unlike a shop's list or an article.

Its price and stock come from the offers in its JSON-LD, microdata or OpenGraph tags, and else from what the page shows.
The figures are of the 41 real products in docs/performance.md. The rules for offers follow schema.org, and change no
price there. Without them, a struck-out, a used or another variant's price would be watched in silence.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import unescape
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from feedspiders.extract.page import Page
from feedspiders.extract.prices import Price, is_same_currency, stated_price
from feedspiders.extract.schema_org import (
    Thing,
    each,
    index_by_id,
    is_a,
    json_ld,
    local_name,
    microdata,
    resolved,
    scalar,
)
from feedspiders.markup.links import web_url
from feedspiders.markup.text import clean_text, html_to_text
from feedspiders.markup.vocabulary import wording
from feedspiders.watch.stock import IN_STOCK, OUT_OF_STOCK, is_buy_button
from feedspiders.watch.subject import TITLE_PARTS, Subject, words_in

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
# A group holds variants, these hold aggregate offers, and those hold offers. Any deeper is a circle of ids.
_MAX_DEPTH = 3

_SIGNS = ("priceCurrency", "price:amount", "schema.org/Offer", '"offers"', ":availability", 'itemprop="price"')
_PRODUCT = re.compile(r"(Individual)?Product(Group|Model)?|Vehicle|Car|Book|VideoGame", re.IGNORECASE)
_OFFER = re.compile(r"(Aggregate)?Offer")
_ARTICLE = re.compile(r".*Article|.*Posting")
_LIST_PAGE = re.compile(r"CollectionPage|SearchResultsPage|OfferCatalog")
# Things that may hold the page's product. Lists and products hold other products.
_WRAPPER = re.compile(r"(Web|Item)Page(Element)?|\w+Action")
_IDS = ("sku", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "isbn", "productID", "productGroupID")
# The share of their words that a product's name and a headline have in common when they mean the same thing.
# The real products read the same at 0.3 and at 0.8.
_SAME_NAME = 0.6

# Products by their names. A page may describe one several times.
Products = dict[str, list[Thing]]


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


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    offer: Offer
    image: str = ""
    # False where the page only mentions it.
    is_subject: bool = True
    # Its SKU or a like number, which tells a new name from another product.
    number: str = ""
    # All its offers state the same stock, so that no way of reading the page could give another.
    is_stock_certain: bool = False
    # What the page shows beside its data, where no choice of a variant could explain that.
    shown_stock: str = ""
    shown_price: Price | None = None


def may_offer_something(page: Page) -> bool:
    """A quick look, which spares most pages the reading of their structured data."""
    if page.kind != "html":
        return False
    if any(sign in page.text for sign in _SIGNS) or any(map(is_buy_button, page.root.iter("button", "input", "a"))):
        return True
    return any(map(wording("stock_name").search, set(page.root.xpath("//@class | //@id"))))


def product_on(page: Page, today: str = "", url: str = "") -> Product | None:
    """None for a page that offers no product, or several of which none is its subject.

    Sales that are over by `today`, in ISO's form, do not count. The fragment of `url` may name a variant.
    """
    things = list(_unwrapped([*json_ld(page), *microdata(page)]))
    by_id, subject, tagged = index_by_id(things), Subject(page), _tagged_offer(page.meta, today)
    products: Products = {}
    for thing in _products(things, by_id):
        products.setdefault(_name_of(thing, subject), []).append(thing)
    own = _own_names(products, subject)
    is_list = _is_list(page, things, subject)
    if names := own or (list(products) if len(products) == 1 and not tagged.price else []):
        described = [thing for name in names for thing in products[name]]
        asked = f"{page.url.partition('#')[0]}#{(url or page.url).partition('#')[2]}"
        offers = [one for thing in described for one in _offers_of(thing, by_id, today)]
        offer = _best_offer(offers, asked)
        is_certain = all(one.stock and one.stock == offer.stock for one in offers)
        number = next(filter(None, (_text_in(described[0], key) for key in _IDS)), "")
        name = names[0] if len(names) == 1 else subject.headlines[0]
        is_subject = subject.is_tagged_as_product or (bool(own) and _is_sold_here(name, described, things, subject))
        image = _image(described[0], by_id) or page.meta.get("og:image", "")
        shown = subject.stock if is_certain else "", subject.price if len(offers) == 1 else None
        offer = _completed(offer, tagged, subject)
        return Product(name, offer, image, is_subject and not is_list, number, is_certain, *shown)
    stated = tagged if tagged.price else _lone_offer(page, things, subject) or tagged
    if stated.price or (stated.stock and subject.is_tagged_as_product):
        offer = _completed(stated, tagged, subject)
        return Product(_tagged_name(page, subject), offer, page.meta.get("og:image", ""), not is_list)
    # Two products have no data, and show only that they are sold out.
    if subject.price or (subject.stock == OUT_OF_STOCK and subject.is_in_a_shop):
        is_article = any(is_a(thing, _ARTICLE) for thing in things)
        is_subject = subject.is_tagged_as_product or (subject.is_in_a_shop and not is_list and not is_article)
        offer = Offer(subject.price, subject.stock)
        return Product(subject.headlines[0], offer, page.meta.get("og:image", ""), is_subject)
    return None


def _unwrapped(things: list[Thing]) -> Iterator[Thing]:
    for thing in things:
        yield thing
        if is_a(thing, _WRAPPER):
            inner = (part for name, value in thing.items() if name != "mainEntity" for part in each(value))
            yield from _unwrapped([part for part in inner if isinstance(part, dict)])


def _products(things: list[Thing], by_id: dict[str, Thing]) -> list[Thing]:
    """The products that have an offer. Some shops put the product inside its offer, and not the other way round."""
    inside = [
        resolved(item, by_id) | {"offers": thing}
        for thing in things
        if is_a(thing, _OFFER)
        for item in each(thing.get("itemOffered"))
        if isinstance(item, dict)
    ]
    products = [thing for thing in (*things, *inside) if is_a(thing, _PRODUCT) and any(_offers_of(thing, by_id))]
    # A variant may name its group, and not the group its variants.
    return [
        thing | {"name": resolved(group, by_id).get("name", thing.get("name"))} if isinstance(group, dict) else thing
        for thing, group in ((thing, thing.get("isVariantOf")) for thing in products)
    ]


def _name_of(thing: Thing, subject: Subject) -> str:
    """Microdata often gives a product the names of its brand and its breadcrumbs too."""
    texts = (unescape(scalar(name, ("@value",), {})) for name in each(thing.get("name")))
    names = (clean_text(html_to_text(text) if "</" in text else text) for text in texts)
    return max(names, key=subject.likeness, default="") or subject.headlines[0]


def _own_names(products: Products, subject: Subject) -> list[str]:
    """The name of the product that the page is about, or those of its variants."""
    likeness = {name: subject.likeness(name) for name in products}
    best = max(likeness.values(), default=0)
    likest = [name for name in products if likeness[name] == best]
    headline = words_in(subject.headlines[0])
    # "Brass bell stand" is no variant of "Brass bell", whose page it is.
    if len(likest) == 1 and best == 1:
        return likest
    here = [name for name in products if _is_offered_here(name, products[name], subject)]
    if len(variants := [name for name in here if headline <= words_in(name)]) > 1:
        return variants
    if best >= _SAME_NAME and (len(likest) == 1 or subject.is_tagged_as_product):
        return likest
    # A headline may add a brand or a size. Two products are known only so.
    akin = [name for name in here if subject.overlap(name) >= _SAME_NAME]
    if len(akin) == 1:
        return akin
    # The headline may be the shop's logo.
    return here if len(products) == 1 and subject.buy_buttons == 1 else []


def _is_offered_here(name: str, described: list[Thing], subject: Subject) -> bool:
    """A shop's list leads to its products' own pages."""
    holders = [one for thing in described for one in (thing, *each(thing.get("offers"))) if isinstance(one, dict)]
    addresses = list(filter(None, (_text_in(holder, "url") for holder in holders)))
    is_here = any(map(subject.is_at, addresses)) if addresses else bool(subject.stock)
    return is_here and (subject.is_titled(name) or not subject.links_to(name))


def _is_sold_here(name: str, described: list[Thing], things: list[Thing], subject: Subject) -> bool:
    offers = [offer for thing in described for offer in each(thing.get("offers")) if isinstance(offer, dict)]
    is_identified = any(thing.get(key) for thing in described for key in _IDS)
    if offers and all("lowPrice" in offer for offer in offers) and not is_identified:
        # Shops describe a whole category as one product with a range of prices, for search engines.
        return subject.buy_buttons == 1
    is_article = any(is_a(thing, _ARTICLE) for thing in things)
    return not is_article or (subject.likeness(name) == 1 and bool(subject.stock))


def _lone_offer(page: Page, things: list[Thing], subject: Subject) -> Offer | None:
    """A theme may mark the price, and no product around it. On a page that sells one thing, it is that one's."""

    def marked(name: str) -> list[str]:
        nodes = page.root.xpath("//*[@itemprop=$name]", name=name)
        return [node.get("content") or node.get("href") or node.text_content() for node in nodes]

    if not subject.stock or (subject.buy_buttons > 1 and not subject.is_tagged_as_product):
        return None
    if any(is_a(thing, _PRODUCT) and subject.overlap(_text_in(thing, "name")) < _SAME_NAME for thing in things):
        return None
    loose = {name: marked(name) for name in ("price", "priceCurrency", "availability")}
    return next(_offers_of(loose, {}), None) if len(set(loose["price"])) == 1 else None


def _completed(offer: Offer, tagged: Offer, subject: Subject) -> Offer:
    price = offer.price or tagged.price or subject.price
    if price and not price.currency and tagged.price:
        price = Price(price.amount, tagged.price.currency)
    if (
        price
        and price.amount != round(price.amount, 2)
        and subject.price
        and subject.price.amount == price.amount * 1000
    ):
        price = Price(subject.price.amount, price.currency)  # The shop wrote "1.049" as its customers do.
    return replace(offer, price=price, stock=offer.stock or tagged.stock or subject.stock)


def _is_list(page: Page, things: list[Thing], subject: Subject) -> bool:
    if subject.is_tagged_as_product:
        return False
    return page.meta.get("og:type") == "product.group" or any(is_a(thing, _LIST_PAGE) for thing in things)


def _tagged_name(page: Page, subject: Subject) -> str:
    """og:title often adds the shop's name to the product's, which the headline has alone."""
    title = (clean_text(page.meta.get("og:title", "")) or page.title).casefold()
    first_part = TITLE_PARTS.split(title)[0]
    fitting = (line for line in subject.headlines if first_part in line.casefold() and line.casefold() in title)
    return next(fitting, subject.headlines[0])


def _image(thing: Thing, by_id: dict[str, Thing]) -> str:
    return next((scalar(image, ("url", "contentUrl"), by_id) for image in each(thing.get("image"))), "")


# Offers


def _text_in(thing: Thing, name: str) -> str:
    return next((scalar(value, ("@value", "@id", "name", "url"), {}) for value in _values(thing, name)), "")


def _values(thing: Thing, name: str) -> list[Any]:
    """Some shops start a property's name with a capital, as two of the real products have it."""
    return each(thing.get(name, thing.get(name[0].upper() + name[1:])))


def _offers_of(thing: Thing, by_id: dict[str, Thing], today: str = "", depth: int = 0) -> Iterator[Offer]:
    """Those of a product and of its variants, or those that an aggregate offer holds. `today` is in ISO's form."""
    if depth > _MAX_DEPTH:
        return
    for variant in _parts(thing, "hasVariant", by_id):
        yield from _offers_of(variant, by_id, today, depth + 1)
    for offer in _parts(thing, "offers", by_id):
        inner = [one for one in _offers_of(offer, by_id, today, depth + 1) if one.price]
        yield from inner or _offer(offer, thing, by_id, today)
    if not depth and "offers" not in thing:
        yield from _offer(thing, thing, by_id, today)


def _parts(thing: Thing, name: str, by_id: dict[str, Thing]) -> list[Thing]:
    parts = (resolved(part, by_id) for value in _values(thing, name) for part in each(value) if isinstance(part, dict))
    return [part for part in parts if not is_a(part, _CHARGE)]


def _offer(offer: Thing, holder: Thing, by_id: dict[str, Thing], today: str) -> Iterator[Offer]:
    def stated(name: str) -> str:
        return _text_in(offer, name) or _text_in(holder, name)

    details = _parts(offer, "priceSpecification", by_id)
    valid = [one for one in details if _is_valid(one, today)]
    current = [one for one in valid if not _FORMER_PRICE.search(_text_in(one, "priceType"))]
    for_all = [one for one in current if not any(name in one for name in _CONDITIONS)]
    on_sale = [one for one in for_all if "SalePrice" in _text_in(one, "priceType")]
    # Once a sale is over, the price that it struck out holds again.
    last_resorts = [*valid, *details] if len(valid) < len(details) else []
    sources = [*on_sale, offer, *for_all, *current, *last_resorts]
    currency = next(filter(None, (_text_in(one, "priceCurrency") for one in (*sources, holder))), "")
    prices = (
        stated_price(_text_in(one, name), _text_in(one, "priceCurrency") or currency)
        for one in sources
        for name in ("price", "lowPrice", "minPrice")
    )
    price, stock = next(filter(None, prices), None), _stock(stated("availability"))
    if price or stock:
        is_used = bool(_USED.search(stated("itemCondition")))
        yield Offer(price, stock, stated("url"), stated("sku"), is_used, not _is_valid(offer, today))


def _is_valid(thing: Thing, today: str) -> bool:
    end = _text_in(thing, "validThrough") or _text_in(thing, "priceValidUntil")
    return _is_between(_text_in(thing, "validFrom"), end, today)


def _is_between(start: str, end: str, today: str) -> bool:
    is_to_come, is_over = _DAY.match(start) and start[:10] > today, _DAY.match(end) and end[:10] < today
    return not (today and (is_to_come or is_over))


def _tagged_offer(meta: Mapping[str, str], today: str = "") -> Offer:
    """What the page's OpenGraph tags say, which may be nothing."""

    def tag(*names: str) -> str:
        return next((meta[key] for name in names for key in (f"product:{name}", f"og:{name}") if key in meta), "")

    currency = tag("sale_price:currency", "price:currency")
    is_on_sale = _is_between(tag("sale_price_dates:start"), tag("sale_price_dates:end"), today)
    sale_price = stated_price(tag("sale_price:amount"), currency) if is_on_sale else None
    return Offer(sale_price or stated_price(tag("price:amount"), currency), _stock(tag("availability")))


def _best_offer(offers: Sequence[Offer], url: str) -> Offer:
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
