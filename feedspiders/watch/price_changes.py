"""Which changes of price and stock a user wants: the keys `changes` and `min_change`."""

from dataclasses import dataclass
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from feedspiders.extract.prices import Price, is_same_currency
from feedspiders.markup.text import digest
from feedspiders.problems import Problem, problem
from feedspiders.site import Site
from feedspiders.watch.stock import IN_STOCK, OUT_OF_STOCK


class Marks(Struct, frozen=True, array_like=True):
    """The amounts in one currency that the next is compared with."""

    currency: str
    last: Decimal
    # That of the last item, and the highest since.
    told: Decimal
    highest: Decimal


class PriceRecord(Struct, frozen=True, omit_defaults=True):
    """This is stored: a field may be added with a default, never changed."""

    # The currency that was seen last comes first.
    marks: tuple[Marks, ...] = ()
    # A digest of the site's amounts, and the currency that the page had when they were set.
    limits: str = ""
    currency_of_limits: str = ""

    def marks_for(self, price: Price) -> Marks | None:
        return next((marks for marks in self.marks if is_same_currency(marks.currency, price.currency)), None)

    def with_reading(self, price: Price | None, site: Site, is_told: bool = False) -> "PriceRecord":
        if price is None:
            return self
        old, amount = self.marks_for(price), price.amount
        currency = price.currency or (old.currency if old else "")
        told, highest = (old.told, max(old.highest, amount)) if old and not is_told else (amount, amount)
        marks = (Marks(currency, amount, told, highest), *(one for one in self.marks if one is not old))
        limits = digest(_amounts_in(site))
        is_kept = limits == self.limits and self.currency_of_limits
        return replace(self, marks=marks, limits=limits, currency_of_limits=is_kept or currency)

    def currency_problem(self, url: str, site: Site) -> Problem | None:
        if not (self.marks and _amounts_in(site)) or is_same_currency(self.marks[0].currency, self.currency_of_limits):
            return None
        return problem(
            "other-currency",
            "{url} now states its price in {new}, and the site's amounts were set in {old}",
            "edit {key.below}, {key.above} or {key.min_change}, or set {key.cookies} that choose the currency",
            url=url,
            new=self.marks[0].currency,
            old=self.currency_of_limits,
        )


@dataclass(frozen=True, slots=True)
class PriceChange:
    """The words of `changes` that apply, and "currency" for a price in one that is new."""

    kinds: frozenset[str] = frozenset()
    # What a drop or a rise is counted from.
    old_price: Price | None = None

    def is_wanted_by(self, site: Site) -> bool:
        return bool(self.kinds.intersection(site.changes) if site.changes else self.kinds)


def change_of(record: PriceRecord, price: Price | None, old_stock: str, stock: str, site: Site) -> PriceChange:
    """A page that says nothing of stock offers its product."""
    kinds = _stock_changes(old_stock or IN_STOCK, stock or IN_STOCK)
    marks = record.marks_for(price) if price else None
    if price and not marks:
        return PriceChange(kinds | {"currency" if record.marks else "price"})
    if not price or not marks or price.amount == marks.last:
        return PriceChange(kinds)
    is_drop = price.amount < marks.last
    start = marks.last if not site.min_change else marks.highest if is_drop else marks.told
    step = start - price.amount if is_drop else price.amount - start
    if site.min_change and not _is_enough(step, Price(start, price.currency), record, site.min_change):
        return PriceChange(kinds)
    return PriceChange(kinds | {"drop" if is_drop else "rise"}, Price(start, marks.currency or price.currency))


def _stock_changes(old: str, new: str) -> frozenset[str]:
    if old == new:
        return frozenset()
    return frozenset(
        {"sellout" if new == OUT_OF_STOCK else "restock" if new == IN_STOCK or old == OUT_OF_STOCK else "stock"}
    )


def _is_enough(step: Decimal, start: Price, record: PriceRecord, min_change: str) -> bool:
    if min_change.endswith("%"):
        return step > 0 and step * 100 >= start.amount * Decimal(min_change[:-1])
    return step >= Decimal(min_change) and is_same_currency(start.currency, record.currency_of_limits)


def _amounts_in(site: Site) -> list[object]:
    """The site's limits that are amounts of money."""
    least_change = None if not site.min_change or site.min_change.endswith("%") else site.min_change
    amounts = [site.below.get("price"), site.above.get("price"), least_change]
    return list(amounts) if any(amount is not None for amount in amounts) else []
