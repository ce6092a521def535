"""Which columns make up an item's description: its main text, and the short details beside it."""

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.json import vocabulary
from feedspiders.detect.json.columns import Column
from feedspiders.detect.json.names import best, fit, foreignness, naming

_MAX_DETAILS = 8
# Values of this length are sentences rather than labels.
_PROSE = 60


def descriptions(columns: list[Column], taken: list[Column]) -> list[Column]:
    def worth(column: Column) -> float:
        words, above = naming(column)
        if column.kind != "text" or column.filled < 0.2 or any(column.cells == other.cells for other in taken):
            return 0
        named = fit(words[-1:], vocabulary.DESCRIPTION) or fit((*words, *above[-1:]), vocabulary.DESCRIPTION) * 0.7
        if not named and (column.length < _PROSE or fit(words, vocabulary.TITLE)):
            return 0
        doubt = 5 * (not vocabulary.NOT_TEXT.isdisjoint((*words, *above))) + 1.5 * foreignness(column)
        doubt += 5 * (1 - column.distinct) + 3 * (1 - column.filled) + (column.length < _PROSE)
        return (named or 4) - doubt + 0.5 * ("html" in words)

    return best(columns, worth)


def details(columns: list[Column], taken: list[Column]) -> list[Column]:
    """Short values for people, such as a place or a price. Counters are left out, since they never stop changing."""

    def worth(column: Column) -> float:
        words, above = naming(column)
        is_named = not vocabulary.DETAILS.isdisjoint(words) or (
            not vocabulary.DETAILS.isdisjoint(above) and words[-1:] in (("name",), ("label",), ("title",), ("text",))
        )
        is_price = column.kind == "number" and not vocabulary.PRICES.isdisjoint((*words[-1:], *above[-1:]))
        if (column.kind != "text" and not is_price) or column.filled < 0.2 or not 2 <= column.length < 2 * _PROSE:
            return 0
        if not vocabulary.NOT_TEXT.isdisjoint((*words, *above)) or fit(words, {"title": 1}) > len(above):
            return 0
        if fit(words, vocabulary.DATE) >= 8 and spot_date(column.values[0]):
            return 0  # "Posted 3 days ago" changes every day.
        if is_named or is_price:
            return 5 - len(above) / 2 - column.is_many
        is_worded = column.distinct > 0 and column.values[0] not in (column.values[0].lower(), column.values[0].upper())
        return is_worded * (2 - foreignness(column) - 2 * bool(fit(words, vocabulary.DESCRIPTION)))

    chosen: list[Column] = []
    for column in best(columns, worth):
        if len(chosen) < _MAX_DETAILS and not any(_repeats(column, other) for other in (*taken, *chosen)):
            chosen.append(column)
    return chosen


def prices(columns: list[Column]) -> list[Column]:
    def is_price(column: Column) -> bool:
        words, above = naming(column)
        return column.filled >= 0.5 and (words == ("price",) or (words, above[-1:]) == (("amount",), ["price"]))

    return [column for column in columns if is_price(column)]


def _repeats(column: Column, other: Column) -> bool:
    return all(cell in said for cell, said in zip(column.cells, other.cells, strict=True)) and other.length < 200
