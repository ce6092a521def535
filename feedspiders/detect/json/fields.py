"""Which columns of a run are an item's title, link, date, description, image, enclosure and id.

A column's worth starts from how well its name fits, from 0 to 10 as in the vocabulary, and each doubt takes points
off. The points are set by hand and only rank columns: under 1 breaks a tie, about 3 lets a plainer name win, and
5 or more rules out all but the best names.
"""

import re
from urllib.parse import urljoin, urlsplit

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.json.columns import (
    BYSTANDERS,
    DATE,
    DESCRIPTION,
    FOREIGN,
    ID,
    IMAGE,
    ITEMS,
    LINK,
    TITLE,
    Column,
    best,
    foreignness,
    key_words,
    singular,
    word_fit,
    words_of,
)
from feedspiders.detect.shares import A_FEW, HALF, NEARLY_ALL, OVER_HALF, SOME
from feedspiders.markup.vocabulary import word_set

_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?![\w-])", re.IGNORECASE)
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|zip|gz|tgz|whl)(?:$|\?)", re.IGNORECASE)
_MEDIA = re.compile(r"\.(?:mp[34]|m4a|ogg|opus|webm)(?:$|\?)", re.IGNORECASE)
_NAMES_OF_THINGS = (("name",), ("username",), ("title",))
_FOR_PROGRAMS = re.compile(
    r"//(?:[\w-]+[.-])*(?:web)?apis?[.-]|/(?:api|wp-json|jsonapi|graphql|rest|odata)/|^(?:\w+://[^/]+)?/v\d+/"
    r"|\.(?:(?:geo)?json|js|css|woff2?)(?:$|\?)|format=json|\{",
    re.IGNORECASE,
)
_RELATIVE_PATH = re.compile(r"^[\w%.~-]+(?:/\S+|\.\w{3,4}(?:\?\S*)?)$")
_VERSION = re.compile(r"^v?\d+\.\d")
_LINK_TEXT = re.compile(r"[^<>]{12}</a>")
_LETTER = re.compile(r"[^\W\d_]")
# A description with more details than this is no longer read at a glance.
_MAX_DETAILS = 8
# Values of this length are sentences rather than labels.
_PROSE = 60
# Lengths: a full title, past which length says no more; one that is rather a summary; and one that is surely a text.
_FULL_TITLE, _LONG_TITLE, _MAX_TITLE = 30, 160, 400
# A value of this length is a text: it is no id, and a detail is not left out for being mentioned in it.
_TEXT = 200
# Levels of fit in the vocabulary: the very word for a field, a usual one, one that can mean it, and the weakest.
_EXACT_NAME, _USUAL_NAME, _FAIR_NAME, _WEAK_NAME = 10, 8, 7, 5
# The fit of the words for a date of change, such as "updated".
_CHANGE_NAME = 4
# What a column counts as where only its values speak for it: a version as a title, and an address or a long text.
_VERSION_NAME, _NO_NAME = 6, 4
# A word for a description counts for this much where it does not end the name.
_QUALIFIED = 0.7


def titles(columns: list[Column]) -> list[Column]:
    return best([column for column in columns if column.filled >= SOME], title_worth)


def title_worth(column: Column) -> float:
    words, above = key_words(column)
    named = word_fit(words[-1:], TITLE) or word_fit(words, TITLE) / 2
    is_version = column.share(_VERSION) > NEARLY_ALL and (
        named >= _WEAK_NAME or words in (("key",), ("num",), ("cycle",))
    )
    named = max(named, _VERSION_NAME) if is_version else named
    # A column that only some rows have, inside another object, is the title of a page that a post links to.
    is_quoted = column.filled < NEARLY_ALL and foreignness(column) > FOREIGN
    if words[-1:] in (("id",), ("ids",)) or column.length > _MAX_TITLE or is_quoted:
        return 0
    if not is_version and column.kind != "text" and (named < _USUAL_NAME or column.kind not in ("code", "date")):
        return 0
    if not named and (
        not column.share(_LETTER) or not word_set("json_not_text").isdisjoint(words) or column.distinct < OVER_HALF
    ):
        return 0
    qualifiers = [singular(word) for word in words[:-1]]
    doubt = sum(5 if word in word_set("json_not_title") or word in BYSTANDERS else 0.3 for word in qualifiers)
    # A release's `tag_name` is its second title.
    doubt -= 3 * (words == ("tag", "name")) * column.share(_VERSION)
    doubt += (
        3 * (not word_set("json_not_title").isdisjoint(above)) + foreignness(column) + 2 * (column.length > _LONG_TITLE)
    )
    doubt += 2 * (column.kind == "code" and not is_version) - column.share(_LINK_TEXT)
    looks = (
        1.5 * min(column.length, _FULL_TITLE) / _FULL_TITLE - 7 * (1 - column.distinct) ** 3 - 4 * (1 - column.filled)
    )
    return (named or 2) + looks - doubt if named or not word_fit(words, DESCRIPTION) else 0


def links(columns: list[Column], title: Column | None, url: str) -> list[Column]:
    """Addresses of pages for people. `url` is that of the document."""
    # An object with a name of its own, beside the item's title, is another thing and has another address.
    named = (column.path.rpartition(".")[0] for column in columns if column.keys[-1:] in _NAMES_OF_THINGS)
    others = tuple(f"{path}." for path in named if path and not (title and title.path.startswith(f"{path}.")))

    def worth(column: Column) -> float:
        words, above = key_words(column)
        named_as = word_fit((*words, *above[-1:]), LINK)
        if (
            column.path.startswith(others)
            or column.share(_MEDIA) > HALF
            or (column.is_many and foreignness(column) > FOREIGN)
        ):
            return 0
        is_relative = (
            named_as >= _FAIR_NAME and column.kind in ("code", "text") and column.share(_RELATIVE_PATH) > NEARLY_ALL
        )
        if not (column.kind == "address" or is_relative) or column.filled < HALF or column.distinct < HALF:
            return 0
        if column.share(_PICTURE) > HALF or column.share(_FOR_PROGRAMS) > HALF or _is_member_of(url, column):
            return 0
        qualifiers = [singular(word) for word in words if word not in LINK]
        doubt = 7 * (not word_set("json_not_link").isdisjoint((*words, *above))) + foreignness(column)
        doubt += sum(4 if word in BYSTANDERS else 0.2 if word in ITEMS else 0.5 for word in qualifiers)
        doubt += 2 * column.share(_FILE) + 2 * is_relative + 8 * (1 - column.distinct) + 3 * (1 - column.filled)
        # Where a row has both, its plain address wins over the one for sharing.
        return (named_as or _NO_NAME) - doubt - 3 * ("share" in words)

    return best(columns, worth)


def _is_member_of(url: str, column: Column) -> bool:
    """Whether the addresses are those of the rows in the API itself, as /postings/7 is in /postings."""
    if column.keys[-1:] not in (("self",), ("ref",), ("@id",)) and "self" not in column.keys:
        return False
    try:
        return urlsplit(urljoin(url, column.values[0])).netloc == urlsplit(url).netloc
    except ValueError:
        return True


def dates(columns: list[Column]) -> list[Column]:
    # Rows with a start and an end are events, which are known by when they take place.
    has_end = any("end" in words_of(" ".join(one.keys)) and one.kind in ("date", "epoch") for one in columns)

    def worth(column: Column) -> float:
        words, above = key_words(column)
        if (
            column.kind not in ("date", "epoch")
            or column.filled < HALF
            or not word_set("json_not_date").isdisjoint(words)
        ):
            return 0
        fits = [DATE[word] for word in (*words, *above[-1:]) if word in DATE]
        if not fits and column.kind == "epoch":
            return 0
        # "date_modified" and "last_posted_at" tell of a change, whatever their other words.
        named = _CHANGE_NAME if _CHANGE_NAME in fits or "last" in words else max(fits, default=_WEAK_NAME)
        named += 4 * (has_end and "start" in (*words, *above))
        others = sum(word not in DATE and word not in ("gmt", "utc", "first") for word in words)
        is_exact = column.kind == "epoch" or column.values[0][:4].isdecimal()
        doubt = 0.3 * others + foreignness(column) / 2 + 3 * (1 - column.filled) + 3 * (not is_exact)
        return named - doubt + 0.5 * ("gmt" in words or "utc" in words) - 2 * (not column.distinct)

    return best(columns, worth)


def images(columns: list[Column]) -> list[Column]:
    def worth(column: Column) -> float:
        words, above = key_words(column)
        if column.kind != "address" or "{" in column.values[0] or column.filled < A_FEW:
            return 0
        named, is_picture = word_fit((*words, *above), IMAGE), column.share(_PICTURE) > HALF
        is_of_another = not word_set("json_not_image").isdisjoint((*words, *above))
        if is_of_another or not (is_picture or named == _EXACT_NAME):
            return 0
        return named + 3 * is_picture - len(above) / 2 - 4 * (1 - column.distinct) - 2 * (1 - column.filled)

    return best(columns, worth)


def enclosures(columns: list[Column]) -> list[Column]:
    """The item's own audio or video, as against a sample of it."""
    media = (column for column in columns if column.kind == "address" and column.share(_MEDIA) > HALF)
    own = (column for column in media if word_set("json_recording").issuperset(key_words(column)[1]))
    return [column for column in own if "preview" not in key_words(column)[0]]


def ids(columns: list[Column]) -> list[Column]:
    def worth(column: Column) -> float:
        words, above = key_words(column)
        if column.filled < 1 or column.distinct < 1 or column.is_many or column.length > _TEXT or _counts_rows(column):
            return 0
        others = [singular(word) for word in (*words[:-1], *above)]
        is_own = all(word in ITEMS or word in ("unique", "object") for word in others)
        return is_own * (word_fit(words[-1:], ID) - len(others))

    return best(columns, worth)


def _counts_rows(column: Column) -> bool:
    """A row's position is no id: the next item that is added on top takes it."""
    return column.cells[0] in ("0", "1") and all(map(str.isdecimal, column.cells))


def descriptions(columns: list[Column], taken: list[Column]) -> list[Column]:
    def worth(column: Column) -> float:
        words, above = key_words(column)
        if column.kind != "text" or column.filled < A_FEW or any(column.cells == other.cells for other in taken):
            return 0
        named = word_fit(words[-1:], DESCRIPTION) or word_fit((*words, *above[-1:]), DESCRIPTION) * _QUALIFIED
        if not named and (column.length < _PROSE or word_fit(words, TITLE)):
            return 0
        doubt = 5 * (not word_set("json_not_text").isdisjoint((*words, *above))) + 1.5 * foreignness(column)
        doubt += 5 * (1 - column.distinct) + 3 * (1 - column.filled) + (column.length < _PROSE)
        return (named or _NO_NAME) - doubt + 0.5 * ("html" in words)

    return best(columns, worth)


def details(columns: list[Column], taken: list[Column]) -> list[Column]:
    """Short values for people, such as a place or a price. Counters are left out, since they never stop changing."""

    def worth(column: Column) -> float:
        words, above = key_words(column)
        is_named = not word_set("json_detail").isdisjoint(words) or (
            not word_set("json_detail").isdisjoint(above)
            and words[-1:] in (("name",), ("label",), ("title",), ("text",))
        )
        is_price = column.kind == "number" and not word_set("json_price").isdisjoint((*words[-1:], *above[-1:]))
        if (column.kind != "text" and not is_price) or column.filled < A_FEW or not 2 <= column.length < 2 * _PROSE:
            return 0
        if not word_set("json_not_text").isdisjoint((*words, *above)) or word_fit(words, {"title": 1}) > len(above):
            return 0
        if word_fit(words, DATE) >= _USUAL_NAME and spot_date(column.values[0]):
            return 0  # "Posted 3 days ago" changes every day.
        if is_named or is_price:
            return 5 - len(above) / 2 - column.is_many
        is_worded = column.distinct > 0 and column.values[0] not in (column.values[0].lower(), column.values[0].upper())
        return is_worded * (2 - foreignness(column) - 2 * bool(word_fit(words, DESCRIPTION)))

    chosen: list[Column] = []
    for column in best(columns, worth):
        if len(chosen) < _MAX_DETAILS and not any(_repeats(column, other) for other in (*taken, *chosen)):
            chosen.append(column)
    return chosen


def prices(columns: list[Column]) -> list[Column]:
    def is_price(column: Column) -> bool:
        words, above = key_words(column)
        return column.filled >= HALF and (words == ("price",) or (words, above[-1:]) == (("amount",), ["price"]))

    return [column for column in columns if is_price(column)]


def _repeats(column: Column, other: Column) -> bool:
    return all(cell in said for cell, said in zip(column.cells, other.cells, strict=True)) and other.length < _TEXT
