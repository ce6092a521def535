"""Watching a product: what is announced when its price or stock differs from the last reading."""

from feedspiders.extract.rows import Values
from feedspiders.markup.safe_html import text_to_html
from feedspiders.site import Site
from feedspiders.watch.log import Log, reading_digest, with_announcement
from feedspiders.watch.offers import IN_STOCK, OUT_OF_STOCK
from feedspiders.watch.product_page import Product
from feedspiders.watch.subject import words_in


class ProductLog(Log):
    # Empty before the first reading.
    name: str = ""
    # The last that the page stated. Many shops show no price while a product is sold out.
    price: str = ""
    stock: str = ""
    # Whether the page says that it can be bought, and has stopped saying for how much.
    has_lost_price: bool = False


def after_reading(log: ProductLog, product: Product, url: str, site: Site) -> ProductLog:
    """The log with this reading in it, and with an announcement if it is the first or shows a change."""
    if log.name and words_in(log.name).isdisjoint(words_in(product.name)) and product.offer.price != log.price:
        # The address now leads to another product, whose price says nothing of the old one's.
        log = ProductLog(log.announced)
    price, stock = product.offer.price or log.price, product.offer.stock or log.stock
    has_lost_price = bool(price) and not product.offer.price and product.offer.stock == IN_STOCK
    after = ProductLog(log.announced, reading_digest(site), product.name, price, stock, has_lost_price)
    is_repriced = _amount(price) != _amount(log.price)
    # A page that says nothing of stock offers its product.
    is_restocked = (stock or IN_STOCK) != (log.stock or IN_STOCK)
    if log.name and not (log.reading == after.reading and (is_repriced or is_restocked)):
        return after
    old_price = log.price if is_repriced else ""
    state = "back in stock" if is_restocked and (log.stock, stock) == (OUT_OF_STOCK, IN_STOCK) else stock
    told = (" → ".join(filter(None, (old_price, price))), state if is_restocked or stock != IN_STOCK else "")
    struck_out = f"<del>{text_to_html(old_price)}</del> " if old_price else ""
    values: Values = {
        "title": [f"{product.name}: {', '.join(filter(None, told)) or stock}"],
        "description": [f"<p>{struck_out}{text_to_html(', '.join(filter(None, (price, state))))}</p>"],
        "image": [product.image],
        "price": [price],
        "stock": [stock],
    }
    after.announced = with_announcement(after.announced, values, url, site)
    return after


def _amount(price: str) -> str:
    """Without the currency, which a page may leave out one day and state the next."""
    return price.partition(" ")[0]
