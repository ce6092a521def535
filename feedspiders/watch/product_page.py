"""The product that a page describes, and whether the page is about it, unlike a shop's list or an article."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import unescape

from feedspiders.extract.page import Page
from feedspiders.extract.prices import Price
from feedspiders.extract.things import Thing, each, index_by_id, is_a, json_ld, microdata, resolved, scalar
from feedspiders.markup.text import clean_text, html_to_text
from feedspiders.markup.vocabulary import wording
from feedspiders.watch.offers import Offer, best_offer, offers_of, tagged_offer, text_in
from feedspiders.watch.stock import OUT_OF_STOCK, is_buy_button
from feedspiders.watch.subject import TITLE_PARTS, Subject, words_in

_SIGNS = ("priceCurrency", "price:amount", "schema.org/Offer", '"offers"', ":availability", 'itemprop="price"')
_PRODUCT = re.compile(r"(Individual)?Product(Group|Model)?|Vehicle|Car|Book|VideoGame", re.IGNORECASE)
_OFFER = re.compile(r"(Aggregate)?Offer")
_ARTICLE = re.compile(r".*Article|.*Posting")
_LIST_PAGE = re.compile(r"CollectionPage|SearchResultsPage|OfferCatalog")
# Things that may hold the page's product. Lists and products hold other products.
_WRAPPER = re.compile(r"(Web|Item)Page(Element)?|\w+Action")
_IDS = ("sku", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "isbn", "productID", "productGroupID")
# The share of their words that a product's name and a headline have in common when they mean the same thing.
_SAME_NAME = 0.6

# Products by their names. A page may describe one several times.
Products = dict[str, list[Thing]]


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
    by_id, subject, tagged = index_by_id(things), Subject(page), tagged_offer(page.meta, today)
    products: Products = {}
    for thing in _products(things, by_id):
        products.setdefault(_name_of(thing, subject), []).append(thing)
    own = _own_names(products, subject)
    is_list = _is_list(page, things, subject)
    if names := own or (list(products) if len(products) == 1 and not tagged.price else []):
        described = [thing for name in names for thing in products[name]]
        asked = f"{page.url.partition('#')[0]}#{(url or page.url).partition('#')[2]}"
        offers = [one for thing in described for one in offers_of(thing, by_id, today)]
        offer = best_offer(offers, asked)
        is_certain = all(one.stock and one.stock == offer.stock for one in offers)
        number = next(filter(None, (text_in(described[0], key) for key in _IDS)), "")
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
    """Those with an offer. One may stand inside its offer, and not the offer inside it."""
    inside = [
        resolved(item, by_id) | {"offers": thing}
        for thing in things
        if is_a(thing, _OFFER)
        for item in each(thing.get("itemOffered"))
        if isinstance(item, dict)
    ]
    products = [thing for thing in (*things, *inside) if is_a(thing, _PRODUCT) and any(offers_of(thing, by_id))]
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
    if len(likest) == 1 and best == 1:
        return likest
    here = [name for name in products if _is_offered_here(name, products[name], subject)]
    if len(variants := [name for name in here if headline <= words_in(name)]) > 1:
        return variants
    if best >= _SAME_NAME and (len(likest) == 1 or subject.is_tagged_as_product):
        return likest
    akin = [name for name in here if subject.overlap(name) >= _SAME_NAME]
    if len(akin) == 1:
        return akin
    # The headline may be the shop's logo.
    return here if len(products) == 1 and subject.buy_buttons == 1 else []


def _is_offered_here(name: str, described: list[Thing], subject: Subject) -> bool:
    """A shop's list leads to its products' own pages."""
    holders = [one for thing in described for one in (thing, *each(thing.get("offers"))) if isinstance(one, dict)]
    addresses = list(filter(None, (text_in(holder, "url") for holder in holders)))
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
    if any(is_a(thing, _PRODUCT) and subject.overlap(text_in(thing, "name")) < _SAME_NAME for thing in things):
        return None
    loose = {name: marked(name) for name in ("price", "priceCurrency", "availability")}
    return next(offers_of(loose, {}), None) if len(set(loose["price"])) == 1 else None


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
