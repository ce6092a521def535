"""Numbers as people write prices: "1.049,00 €", "£1,049", "free"."""

import re
from decimal import Decimal

_CODES = "USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|INR|Rs|Ft|TL|lei|руб|лв|kr|zł|Kč"
_CURRENCY = rf"(?:[$€£¥₹₽₩₺₪₫฿₴円元원]|\b(?:{_CODES})\b)"
_NUMBER = r"\d{1,3}(?:[\s.,'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
# A number beside a currency, in one of two groups.
PRICE = rf"{_CURRENCY}\s?({_NUMBER})|({_NUMBER})\s?{_CURRENCY}(?!\d)"
_NEGATIVE = r"\s*[-−]\W?\d"
_LONGEST = 2_000


def amount_in(text: str) -> Decimal | None:
    """The first number beside a currency, as in "2 nights for £180", or else the first number."""
    from price_parser import Price

    text = text[:_LONGEST].replace("’", "'")
    priced = None if re.search(r"\d€\d", text) else re.search(PRICE, text)
    number = priced[1] or priced[2] if priced else text
    # Three digits after the mark are usually thousands, but not after a zero.
    fraction = re.match(r"\s*0([.,])", number)
    amount = Price.fromstring(number, decimal_separator=fraction[1] if fraction else None).amount
    return -amount if amount and not priced and re.match(_NEGATIVE, text) else amount


def plainly_priced(text: str) -> str:
    """The text with each of its prices in one spelling, for comparing."""

    def plain(price: re.Match[str]) -> str:
        currency = price[0].replace(price[1] or price[2], "").strip()
        return f"{currency}{(amount_in(price[0]) or Decimal()).normalize():f}"

    return re.sub(PRICE, plain, text)
