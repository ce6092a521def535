"""The one reader of prices: as people write them ("1.049,00 €", "Save €20! Now €329"), and as data states them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from feedspiders.markup.vocabulary import wording, words

_DOLLARS = "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD BRL"
# The currencies that a sign or an abbreviation may stand for.
_CODES_BY_SIGN = {"$": _DOLLARS, "€": "EUR", "£": "GBP", "¥": "JPY CNY", "￥": "JPY CNY", "円": "JPY", "元": "CNY TWD"}
_CODES_BY_SIGN |= {"₹": "INR", "₽": "RUB", "₩": "KRW", "원": "KRW", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB"}
_CODES_BY_SIGN |= {"₴": "UAH", "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD"}
_CODES_BY_SIGN |= {"R$": "BRL", "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "₱": "PHP", "₦": "NGN"}
_CODES_BY_WORD = {"Rs": "INR", "Ft": "HUF", "TL": "TRY", "lei": "RON", "руб": "RUB", "лв": "BGN", "zł": "PLN"}
_CODES_BY_WORD |= {"kr": "SEK NOK DKK ISK", "Kč": "CZK", "Fr": "CHF", "Eur": "EUR", "Rp": "IDR", "RM": "MYR"}
_CODES_BY_WORD |= {"грн": "UAH", "đồng": "VND"}
_CODES_OF = {sign: frozenset(codes.split()) for sign, codes in (_CODES_BY_SIGN | _CODES_BY_WORD).items()}
_ALSO_WORDS = {"TRY", "COP", "PHP"}
_ABBREVIATIONS = "|".join(sorted({*_CODES_BY_WORD}.union(*_CODES_OF.values(), ("AED", "SAR", "ZAR")) - _ALSO_WORDS))
_SIGNS = "".join(sign for sign in _CODES_BY_SIGN if len(sign) == 1)
CURRENCY = rf"(?:(?:\b(?:US|CA?|AU?|NZ|R|HK|S|MX))?\$|[{_SIGNS}]|(?<![^\W\d])(?:{_ABBREVIATIONS})(?![^\W\d]))"
_NUMBER = r"\d{1,3}(?:[\s.,'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
# A number beside a currency, in one of two groups.
PRICE = rf"{CURRENCY}(?:\s|(?<=[^\W\dA-Z])\.\s?)?({_NUMBER})|({_NUMBER})(?:[.,:][-–])?\s?{CURRENCY}(?!\d)"
_SIGN_AS_POINT = re.compile(r"(?<![\d.,€])(\d+)€(\d\d)(?![\d.,€])")
# Japanese, Chinese and Korean count in ten thousands, as in 3万9800円.
_TEN_THOUSANDS = re.compile(r"(?<![\d.,])(?:(\d{1,4})[億亿억] ?)?(\d[\d,]{0,6}(?:\.\d{1,4})?)[万萬만] ?(\d,?\d{0,3})?")
_NEGATIVE = re.compile(r"\s*[-−]\W?\d")
_PLAIN_NUMBER = re.compile(r"\d{1,15}(?:\.\d+)?")
# In characters: the most of a text that is read, and of the words beside a price that say what it is.
# The real products in docs/performance.md have the same prices at half and at twice `_LABEL` and `_ROUNDED_FROM`.
_LONGEST, _LABEL = 2_000, 30
# From this amount up, a third decimal is what is left of a tax calculation. Below it, fuel and screws have one.
_ROUNDED_FROM = 10
# A larger number is an id or a mistake, and too long to round.
_HIGHEST = 10**15
_WITH_THREE_DECIMALS = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND")


@dataclass(frozen=True, slots=True)
class Price:
    amount: Decimal
    # A code, or a sign that stands for several. Empty where it is not stated.
    currency: str = ""

    def __str__(self) -> str:
        """The same however a page spells it. Three decimals would be read back as thousands."""
        places = 2 if self.amount == round(self.amount, 2) else 4
        return f"{self.amount:.{places}f} {self.currency}".strip()


@cache
def is_price_field(name: str) -> bool:
    return bool(wording("price_name").search(name))


def price_in(text: str) -> Price | None:
    """The first number beside a currency that is no saving or former price, else the first number."""
    text = _in_plain_digits(text[:_LONGEST])
    if price := price_to_pay(text):
        return price
    if found := re.search(PRICE, text):
        return _price(found)
    amount = _amount(text)
    return None if amount is None else Price(-amount if _NEGATIVE.match(text) else amount)


def price_to_pay(text: str) -> Price | None:
    """Like `price_in`, but None for a text that has only a saving, a delivery charge or a bare number."""
    text = _in_plain_digits(text)
    found = list(re.finditer(PRICE, text))
    # The words between each price and the next.
    ends, starts = [0, *(one.end() for one in found)], [*(one.start() for one in found), len(text)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    labelled = [(one, gaps[at][-_LABEL:], gaps[at + 1][:_LABEL]) for at, one in enumerate(found)]
    payable = [(one, before) for one, before, after in labelled if not _is_other_amount(before, after)]
    present = [one for one, before in payable if _ends_with("present_price", before)]
    return next(map(_price, [*present, *(one for one, _ in payable)]), None)


def _in_plain_digits(text: str) -> str:
    def multiplied(found: re.Match[str]) -> str:
        highest, middle, rest = (Decimal(part.replace(",", "")) for part in found.groups("0"))
        return str(int(highest * 10**8 + middle * 10**4 + rest))

    return _TEN_THOUSANDS.sub(multiplied, _SIGN_AS_POINT.sub(r"\1.\2 €", text.replace("’", "'")))


def _is_other_amount(before: str, after: str) -> bool:
    is_deduction = bool(re.search(r"(?:^|[\s(])[-−]$", before))
    return (
        is_deduction or _ends_with("other_amount", before) or bool(wording("other_amount_after").match(after.strip()))
    )


def _ends_with(role: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){words(role)}[\s:.!*]*$", text.lower()))


def _price(found: re.Match[str]) -> Price:
    sign = re.findall(CURRENCY, found[0])[0]
    return Price(_amount(found[1] or found[2]) or Decimal(), _currency_named(sign))


def _amount(number: str) -> Decimal | None:
    import price_parser

    # Three digits after the mark are usually thousands, but not after a zero.
    fraction = re.match(r"\s*0([.,])", number)
    return price_parser.Price.fromstring(number, decimal_separator=fraction[1] if fraction else None).amount


def stated_price(value: str, currency: str = "") -> Price | None:
    """From structured data, where "." is the decimal point. None for zero too, which shops give for no price."""
    price = Price(Decimal(value)) if _PLAIN_NUMBER.fullmatch(value) else price_in(value) if value else None
    if price is None or not 0 < price.amount < _HIGHEST:
        return None
    currency = _currency_named(currency) or price.currency
    is_rounded = price.amount >= _ROUNDED_FROM and currency not in _WITH_THREE_DECIMALS
    return Price(round(price.amount, 2 if is_rounded else 4), currency)


def as_people_write(number: str) -> str:
    """A number from data, spelled so that `price_in` does not take its three decimals for thousands."""
    return str(stated_price(number) or number) if re.fullmatch(r"[1-9]\d*\.\d{3}", number) else number


def _currency_named(name: str) -> str:
    """Its code, where a sign stands for one currency alone."""
    name = name.strip()
    if codes := _CODES_OF.get(name):
        return min(codes) if len(codes) == 1 else name
    return name.upper() if len(name) <= 3 else ""


def is_same_currency(one: str, other: str) -> bool:
    """A page may leave its currency out one day, and write "$" for "USD" the next."""
    return not one or not other or not _CODES_OF.get(one, frozenset([one])).isdisjoint(_CODES_OF.get(other, [other]))


def plainly_priced(text: str) -> str:
    """The text with each of its prices in one spelling, for comparing."""
    return re.sub(PRICE, lambda found: str(_price(found)), _in_plain_digits(text))
