"""The product that a page describes, and whether the page is about it, unlike a shop's list or an article."""

import re
from dataclasses import dataclass, replace
from html import unescape
from urllib.parse import parse_qsl

from feedspiders.extract.page import Page
from feedspiders.extract.text import clean_text, text_of
from feedspiders.extract.things import Thing, each, index_by_id, is_a, json_ld, microdata, resolved, scalar
from feedspiders.watch.offers import Offer, best_offer, offers_of, tagged_offer, text_in

_PRODUCT = re.compile(r"(Individual)?Product(Group|Model)?|Vehicle|Car|Book", re.IGNORECASE)
_OFFER = re.compile(r"(Aggregate)?Offer")
_ARTICLE = re.compile(r".*Article|.*Posting")
_LIST_PAGE = re.compile(r"CollectionPage|SearchResultsPage|OfferCatalog")
_CART = re.compile(r"add.?to.?(cart|basket|bag)|/cart/add|warenkorb|au panier|al carrito", re.IGNORECASE)
_IDS = ("sku", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "isbn", "productID", "productGroupID")
_TITLE_PARTS = re.compile(r" [-|–—·] |[|｜]")
# The share of their words that a product's name and a headline have in common when they mean the same thing.
_SAME_NAME = 0.6


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    offer: Offer
    image: str = ""
    # False where the page only mentions it.
    is_subject: bool = True


def product_on(page: Page) -> Product | None:
    """None for a page that offers no product, or several of which none is its subject."""
    things = [*json_ld(page), *microdata(page)]
    by_id = index_by_id(things)
    headlines = _headlines(page)
    tagged = tagged_offer(page.meta)
    by_name: dict[str, list[Thing]] = {}
    for thing in _products(things, by_id):
        by_name.setdefault(clean_text(unescape(text_in(thing, "name"))) or headlines[0], []).append(thing)
    likeness = {name: _likeness(name, headlines) for name in by_name}
    best = max(likeness.values(), default=0)
    names = [name for name in by_name if likeness[name] == best]
    is_named = best >= _SAME_NAME and (len(names) == 1 or _is_tagged_as_product(page))
    if is_named or (len(by_name) == 1 and not tagged.amount):
        described = [thing for name in names for thing in by_name[name]]
        offer = _completed(_chosen([one for thing in described for one in offers_of(thing, by_id)], page), tagged)
        is_subject = (is_named or _is_tagged_as_product(page)) and _is_for_sale_here(page, described, things, best)
        name = names[0] if len(names) == 1 else headlines[0]
        return Product(name, offer, _image(described[0], by_id) or page.meta.get("og:image", ""), is_subject)
    if tagged.amount or (tagged.stock and _is_tagged_as_product(page)):
        return Product(_tagged_name(page, headlines), tagged, page.meta.get("og:image", ""), not _is_list(page, things))
    return None


def _products(things: list[Thing], by_id: dict[str, Thing]) -> list[Thing]:
    """Those with an offer. One may stand inside its offer, and not the offer inside it."""
    inside = [
        resolved(item, by_id) | {"offers": thing}
        for thing in things
        if is_a(thing, _OFFER)
        for item in each(thing.get("itemOffered"))
        if isinstance(item, dict)
    ]
    return [thing for thing in (*things, *inside) if is_a(thing, _PRODUCT) and any(offers_of(thing, by_id))]


def _headlines(page: Page) -> list[str]:
    """What the page calls itself. There is always one, if only its address."""
    headings = [clean_text(text_of(node)) for node in page.root.iter("h1")][:3]
    titles = (clean_text(page.meta.get("og:title", "")), page.title)
    return [*filter(None, (*headings, *titles, *(_TITLE_PARTS.split(title)[0] for title in titles))), page.url]


def _likeness(name: str, headlines: list[str]) -> float:
    words = _words(name)
    return max(len(words & other) / max(len(words), len(other), 1) for other in map(_words, headlines))


def _words(text: str) -> set[str]:
    """Chinese and Japanese go by the character."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))


def _chosen(offers: list[Offer], page: Page) -> Offer:
    """An address such as /bell?size=large means that variant."""
    asked = _arguments(page.url)
    named = [offer for offer in offers if (arguments := _arguments(offer.url)) and arguments <= asked]
    return best_offer(named or offers)


def _arguments(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(url.partition("#")[0].partition("?")[2]))


def _completed(offer: Offer, tagged: Offer) -> Offer:
    priced = offer if offer.amount else tagged
    return replace(priced, currency=priced.currency or tagged.currency, stock=offer.stock or tagged.stock)


def _is_tagged_as_product(page: Page) -> bool:
    return page.meta.get("og:type", "").lower() in ("product", "og:product", "product.item")


def _is_list(page: Page, things: list[Thing]) -> bool:
    if _is_tagged_as_product(page):
        return False
    return page.meta.get("og:type") == "product.group" or any(is_a(thing, _LIST_PAGE) for thing in things)


def _is_for_sale_here(page: Page, described: list[Thing], things: list[Thing], likeness: float) -> bool:
    if _is_list(page, things):
        return False
    offers = [offer for thing in described for offer in each(thing.get("offers")) if isinstance(offer, dict)]
    is_identified = any(thing.get(name) for thing in described for name in _IDS)
    if offers and all("lowPrice" in offer for offer in offers) and not is_identified:
        # Shops describe a whole category as one product with a range of prices, for search engines.
        return _is_tagged_as_product(page)
    is_article = any(is_a(thing, _ARTICLE) for thing in things)
    return not is_article or _is_tagged_as_product(page) or (likeness == 1 and bool(_CART.search(page.text)))


def _tagged_name(page: Page, headlines: list[str]) -> str:
    """og:title often adds the shop's name to the product's, which the headline has alone."""
    title = clean_text(page.meta.get("og:title", "")) or page.title
    first_part = _TITLE_PARTS.split(title)[0]
    return next((line for line in headlines if first_part in line and line in title), headlines[0])


def _image(thing: Thing, by_id: dict[str, Thing]) -> str:
    return next((scalar(image, ("url", "contentUrl"), by_id) for image in each(thing.get("image"))), "")
