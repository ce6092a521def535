"""What a column's names say about it."""

from collections.abc import Callable, Iterable, Mapping

from feedspiders.detect.json import vocabulary
from feedspiders.detect.json.columns import Column, words_of
from feedspiders.detect.json.vocabulary import ITEMS, WRAPPERS


def singular(word: str) -> str:
    return word if word in ("news", "status") else word.removesuffix("s")


def naming(column: Column) -> tuple[tuple[str, ...], list[str]]:
    """The words of the key that names a column's values, and those of the keys above it. Wrappers are left out."""
    keys = [words for words in map(words_of, column.keys) if not WRAPPERS.issuperset(words)]
    if len(keys) > 1 and keys[-1] in (("text",), ("html",), ("content",)) and _is_field(keys[-2]):
        keys.pop()
    return keys[-1] if keys else (), [word for words in keys[:-1] for word in words if word not in WRAPPERS]


def _is_field(words: tuple[str, ...]) -> bool:
    return words[-1] in ("title", "headline", "description", "summary", "excerpt")


def foreignness(column: Column) -> float:
    """How far a column is from being about the row itself. `author.name` is about something else."""
    above = [singular(word) for word in naming(column)[1]]
    is_about_another = not vocabulary.OTHER_THINGS.isdisjoint(above)
    is_in_unknown = any(word not in ITEMS and word not in vocabulary.FIELD_NAMES for word in above)
    return (7 if is_about_another else 3.5 if is_in_unknown else 0.3 * bool(above)) + 1.5 * column.is_many


def fit(words: Iterable[str], worth: Mapping[str, float]) -> float:
    """The worth of the word that suits a field best."""
    return max((worth.get(word, 0) for word in words), default=0)


def best(columns: list[Column], worth_of: Callable[[Column], float]) -> list[Column]:
    """The columns that are worth anything, best first. Of equals, the first in the row wins."""
    rated = [(worth_of(column), column) for column in columns]
    return [column for worth, column in sorted(rated, key=lambda pair: -pair[0]) if worth > 0]
