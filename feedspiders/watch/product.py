"""Watching a product: what is announced when its price or stock differs from the last reading."""

import re

from msgspec.structs import replace

from feedspiders.extract.page import Page
from feedspiders.extract.prices import Price, is_same_currency, stated_price
from feedspiders.extract.rows import Values
from feedspiders.markup.safe_html import text_to_html
from feedspiders.site import Site
from feedspiders.watch.difference import replacement_html
from feedspiders.watch.log import Log, reader_digest, reading_digest
from feedspiders.watch.price_changes import PriceChange, PriceRecord, change_of
from feedspiders.watch.product_page import Product
from feedspiders.watch.stock import IN_STOCK, OUT_OF_STOCK
from feedspiders.watch.subject import words_in


class ProductLog(Log):
    # Empty before the first reading.
    name: str = ""
    # The last that the page stated. Many shops show no price while a product is sold out.
    price: str = ""
    stock: str = ""
    # See `Product.number`.
    number: str = ""
    # The stock in the page's data, and that by its button, at the last reading.
    stated_stock: str = ""
    shown_stock: str = ""
    # The price in its data, if the page has shown the same.
    agreed_price: str = ""


def after_reading(log: ProductLog, product: Product, page: Page, site: Site) -> ProductLog:
    """The log with this reading in it, and with an announcement if it is the first or shows a wanted change."""
    price, stock = product.offer.price, product.offer.stock
    # After an upgrade, a difference may be due to the new way of reading.
    is_beyond_doubt = log.reader == reader_digest() or (
        product.is_stock_certain and str(price or log.price) == log.price
    )
    is_comparable = log.reading == reading_digest(site) and (is_beyond_doubt or _is_repriced(log, page))
    is_first = not log.name
    if is_another_product(log, product, site):
        log = ProductLog(log.announced, prices=PriceRecord((), log.prices.limits, log.prices.currency_of_limits))
    after = ProductLog(log.announced, reading_digest(site), reader_digest(), name=product.name, number=product.number)
    after.price, after.stock = str(price or log.price), stock or log.stock
    after.stated_stock, after.shown_stock = stock, product.shown_stock or log.shown_stock
    after.agreed_price = str(price) if price and _agree(price, product.shown_price) else ""
    # Some shops' data says "in stock" for good, or knows of no sale. While it stands still, the page itself counts.
    is_read_alike = is_comparable and log.reader == after.reader
    if is_read_alike and log.shown_stock and product.shown_stock and stock == log.stated_stock == IN_STOCK:
        if product.shown_stock == log.shown_stock:
            stock = after.stock = log.stock
        else:
            log = replace(log, stock=log.shown_stock)
            stock = after.stock = product.shown_stock
    if price and log.reading == after.reading and str(price) == log.agreed_price:
        after.agreed_price, shown = log.agreed_price, product.shown_price
        if shown and is_same_currency(shown.currency, price.currency):
            price = Price(shown.amount, price.currency)
            after.price = str(price)
    after.has_lost_price = bool(log.price) and not price and stock == IN_STOCK
    record = log.prices if log.prices.marks else log.prices.with_reading(_stored_price(log), site)
    change = change_of(record, price, log.stock, after.stock, site)
    after.prices = record.with_reading(price, site, is_told=not is_comparable)
    is_news = is_first or (is_comparable and change.is_wanted_by(site)) or not (log.name or site.changes)
    if is_news and after.announce(_values(product, change, log, after), page.url, site):
        after.prices = record.with_reading(price, site, is_told=True)
    return after


def _agree(stated: Price, shown: Price | None) -> bool:
    return shown is not None and shown.amount == stated.amount


def _stored_price(log: ProductLog) -> Price | None:
    return stated_price(*log.price.split(" ", 1))


def _is_repriced(log: ProductLog, page: Page) -> bool:
    """Whether the stored amount is nowhere on the page, so that no way of reading could still give it."""
    digits = re.sub(r"\.?0*$", "", log.price.partition(" ")[0]).replace(".", "")
    return bool(digits) and not re.search(rf"(?<![\d.,]){'[.,]?'.join(digits)}[.,0]*+(?!\d)", page.text)


def is_another_product(log: ProductLog, product: Product, site: Site) -> bool:
    """Whether the address now leads to another product, as against the same one under a reworded name."""
    if (log.reading, log.reader) != (reading_digest(site), reader_digest()):
        return False
    old, new = words_in(log.name), words_in(product.name)
    if old == new or str(product.offer.price or "") == log.price:
        return False
    if log.number and product.number:
        return log.number != product.number
    return bool(old - new and new - old)


def _values(product: Product, change: PriceChange, before: ProductLog, after: ProductLog) -> Values:
    has_other_stock = (before.stock or IN_STOCK) != (after.stock or IN_STOCK)
    state = "back in stock" if (before.stock, after.stock) == (OUT_OF_STOCK, IN_STOCK) else after.stock
    old_price = str(change.old_price or "")
    price = f"{after.price}, in another currency" if "currency" in change.kinds else after.price
    told = (" → ".join(filter(None, (old_price, price))), state if has_other_stock or state != IN_STOCK else "")
    shown = (replacement_html(old_price, price) if old_price else text_to_html(price), state)
    return {
        "title": [f"{product.name}: {', '.join(filter(None, told)) or state}"],
        "description": [f"<p>{', '.join(filter(None, shown))}</p>"],
        "image": [product.image],
        "price": [after.price],
        "stock": [after.stock],
    }
