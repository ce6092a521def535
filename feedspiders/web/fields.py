"""The form's fields: their kinds, their words and how they are grouped. The keys' traits say which keys have one.

Each kind turns a key's value into the text that its control holds, and back.
"""

import csv
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from feedspiders.extract.prices import CURRENCY, price_in
from feedspiders.site import KEYS, SOURCES, Trait, keys_with
from feedspiders.site.values import as_list, lacks_scheme, written_duration

_DECIMAL = re.compile(r"-?\d{1,15}(\.\d+)?")
_SWITCH_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BETWEEN_URLS = re.compile(r"[,;]?\s+(?=https?://)", re.IGNORECASE)
_AMOUNT = re.compile(rf"(?:{CURRENCY} ?)?\d[\d.,' ]{{0,20}}(?:{CURRENCY})?")
_IN_FIELD = re.compile(r"([\w:.-]+) = (.+)")

_SOURCE_NAMES = {
    "page": "A list on the page",
    "text": "The page's text",
    "product": "A product's price and stock",
    "feed": "The site's own feed",
    "sitemap": "The site's sitemap",
    "jsonld": "A list in its structured data",
    "json": "A list in JSON",
    "calendar": "A calendar's events",
}
FORMAT_NAMES = {"rss": "RSS", "atom": "Atom", "json": "JSON Feed", "rdf": "RSS 1.0"}
CHANGE_WORDS = {
    "added": "text is added",
    "removed": "text is removed",
    "drop": "the price drops",
    "rise": "the price rises",
    "restock": "it is back in stock",
    "sellout": "it sells out",
}
WATCH_GROUP = "Watch a text or a price"


class TextKind:
    # The macro of controls.html that shows it.
    control = "line"

    def text_of(self, value: Any) -> str:
        return " ".join(" ".join(map(str, as_list(value))).splitlines())

    def value_of(self, text: str) -> Any:
        """`text` is not empty. Raises ValueError with a cause for the user."""
        return text


class NumberKind(TextKind):
    def value_of(self, text: str) -> Any:
        return _number(text)


class DurationKind(TextKind):
    def text_of(self, value: Any) -> str:
        text = super().text_of(value)
        return written_duration(float(text)) if _DECIMAL.fullmatch(text) else text

    def value_of(self, text: str) -> Any:
        # sites.json takes a bare number for seconds, which is rarely what someone who types one means.
        if _DECIMAL.fullmatch(text) and float(text):
            raise ValueError(f"needs a unit: {text}s, {text}m, {text}h or {text}d for seconds, minutes, hours or days")
        return text


class Addresses(TextKind):
    def value_of(self, text: str) -> Any:
        """As people type them: with spaces or commas between them, and "https://" going without saying."""
        typed = []
        for part in filter(None, _BETWEEN_URLS.split(text)):
            words = re.split(r"[,;]?\s+", part)
            # A whole address may hold a space, as in "/annual report.html".
            typed += words if all(map(lacks_scheme, words)) else [part]
        urls = [f"https://{url}" if lacks_scheme(url) else url for url in typed]
        return urls if len(urls) > 1 else next(iter(urls), None)


class Words(TextKind):
    """With commas between them. One that holds a comma stands in quotes."""

    def text_of(self, value: Any) -> str:
        words = map(str, as_list(value))
        quoted = ('"{}"'.format(word.replace('"', '""')) if re.search('^"|,', word) else word for word in words)
        return super().text_of(", ".join(quoted))

    def value_of(self, text: str) -> Any:
        words = next(csv.reader([text[: csv.field_size_limit()]], skipinitialspace=True))
        return list(dict.fromkeys(filter(None, map(str.strip, words))))


class OneOf(TextKind):
    def __init__(self, options: dict[str, str], control: str = "menu") -> None:
        """`options` are the labels, by value."""
        self.options, self.control = options, control

    def text_of(self, value: Any) -> str:
        text = super().text_of(value)
        word = str(_SWITCH_WORDS.get(text.lower(), text)).lower()
        return next((option for option in self.options if option.lower() == word), text)

    def value_of(self, text: str) -> Any:
        return _SWITCH_WORDS.get(text, text)


class Lines(TextKind):
    control = "lines"

    def text_of(self, value: Any) -> str:
        return "\n".join(map(super().text_of, as_list(value)))

    def value_of(self, text: str) -> Any:
        return text.splitlines()


class SeveralOf(Lines):
    control = "checkboxes"

    def __init__(self, options: dict[str, str]) -> None:
        self.options = options

    def text_of(self, value: Any) -> str:
        chosen = super().text_of(value).lower().splitlines()
        return "\n".join(option for option in self.options if option in chosen)


class Pairs(Lines):
    """Lines such as "price = .amount"."""

    def __init__(self, member: TextKind) -> None:
        self._member = member

    def text_of(self, value: Any) -> str:
        if not isinstance(value, dict):
            return super().text_of(value)
        return super().text_of([f"{name} = {self._member.text_of(member)}" for name, member in value.items()])

    def value_of(self, text: str) -> Any:
        # Messages give their examples as sites.json has them.
        if text.startswith("{"):
            return Json().value_of(text)
        pairs = {}
        for line in text.splitlines():
            name, _, member = map(str.strip, line.partition("="))
            if not name or not member or name in pairs:
                raise ValueError(f'"{line}" needs a name of its own, then "=" and a value')
            pairs[name] = self._member.value_of(member)
        return pairs


class PriceLimits(Pairs):
    """A line such as "300" or "€299,99" is about the price, and "year = 2020" about another field."""

    def __init__(self) -> None:
        super().__init__(NumberKind())

    def text_of(self, value: Any) -> str:
        return re.sub("(?m)^price = ", "", super().text_of(value))

    def value_of(self, text: str) -> Any:
        return super().value_of(text if text.startswith("{") else "\n".join(map(self._as_pair, text.splitlines())))

    @staticmethod
    def _as_pair(line: str) -> str:
        if "=" in line:
            return line
        if not (price := _AMOUNT.fullmatch(line) and price_in(line)):
            raise ValueError(f'"{line}" is no amount such as 300')
        return f"price = {price.amount}"


class FilterWords(Lines):
    """A line is a word, or "author = word" for one that is looked for in that field."""

    def text_of(self, value: Any) -> str:
        by_field = value if isinstance(value, dict) else {"": value}
        pairs = ((field, word) for field, words in by_field.items() for word in as_list(words))
        return super().text_of([f"{field} = {word}" if field else word for field, word in pairs])

    def value_of(self, text: str) -> Any:
        by_field: dict[str, list[str]] = {}
        for line in text.splitlines():
            field, word = named.groups() if (named := _IN_FIELD.fullmatch(line)) else ("", line)
            by_field.setdefault(field, []).append(word)
        return by_field[""] if list(by_field) == [""] else by_field


class Json(Lines):
    def text_of(self, value: Any) -> str:
        return "" if value is None else json.dumps(value, ensure_ascii=False)

    def value_of(self, text: str) -> Any:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        raise ValueError('must be JSON, such as {"name": "value"}')


def _number(text: str) -> Any:
    """Other text stays, and is refused when the definition is checked."""
    if not _DECIMAL.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)


_TEXT, _NUMBER, _DURATION = TextKind(), NumberKind(), DurationKind()
_LINES, _WORDS, _FILTER = Lines(), Words(), FilterWords()
_TEXTS, _LIMITS = Pairs(_TEXT), PriceLimits()
_CHANGES = SeveralOf({kind: words.capitalize() for kind, words in CHANGE_WORDS.items()})
_SWITCH = OneOf({"true": "on", "false": "off"}, "switch")
_BROWSER = OneOf({"auto": "If needed", "true": "Always", "false": "Never"}, "radios")
_SOURCE = OneOf({"auto": "Whatever fits"} | {name: _SOURCE_NAMES.get(name, name) for name in SOURCES})
_ORDER = OneOf({"DMY": "Day first", "MDY": "Month first", "YMD": "Year first"})
_PRIVATE = OneOf({"true": "Only with its key or the password", "false": "Anyone who has the address"})


class Field(NamedTuple):
    key: str
    label: str
    kind: TextKind = _TEXT
    hint: str = ""
    # The buttons that open the picker for it: what each picks, and its label.
    picks: tuple[tuple[str, str], ...] = ()

    @property
    def changes_items(self) -> bool:
        """Whether an edit of it could leave the feed without items."""
        return self.key not in {*keys_with(Trait.NO_CONTENT), "title", "description"}


NAME_FIELD = Field("name", "Name", hint="It is part of the feed's address, and cannot be changed later.")
# "Items", "Feed" and "Filters" are in sight, and the others are folded away.
_GROUPS = {
    "Items": [
        Field("item_selector", "Item selector"),
        Field("title_selector", "Title selector"),
        Field("link_selector", "Link selector"),
        Field("desc_selector", "Description selector"),
        Field("date_selector", "Date selector"),
        Field("image_selector", "Image selector"),
        Field("dynamic", "Open the page in a browser", _BROWSER),
    ],
    "Feed": [
        Field("title", "Title"),
        Field("description", "Description"),
        Field("interval", "Interval", _DURATION),
        Field("tags", "Tags", _WORDS, "With commas between them, and quotes around one that has a comma."),
    ],
    "Filters": [
        Field("include", "Keep only items with", _FILTER),
        Field(
            "exclude",
            "Leave out items with",
            _FILTER,
            "One word or /pattern/ a line. In one field: author = Ann",
        ),
    ],
    "More filters": [
        Field("limit", "Most items", _NUMBER),
        Field("reverse", "The newest item comes last", _SWITCH),
        Field("allow_empty", "Allow an empty list", _SWITCH),
    ],
    WATCH_GROUP: [
        Field("source", "What to follow", _SOURCE),
        Field(
            "watch_selector",
            "Parts to watch",
            _LINES,
            "One selector a line. Without any, the main text is watched.",
            (("watch", "Pick a part"), ("price", "Pick the price")),
        ),
        Field("changes", "Tell me only when", _CHANGES, "With none ticked, you hear of every change."),
        Field("below", "Only prices under", _LIMITS, "Such as 300. For another number in a list: year = 2020"),
        Field("above", "Only prices over", _LIMITS),
        Field("min_change", "Only price changes of at least", _TEXT, "Such as 10% or 5."),
        Field("appears", "Only when these words appear", _LINES, "Such as: in stock. One phrase or /pattern/ a line."),
        Field("disappears", "Only when these words disappear", _LINES, "Such as: sold out"),
        Field("ignore", "Ignore lines with", _LINES, "One word, phrase or /pattern/ a line."),
    ],
    "Notifications": [
        Field("notify", "Send new items to", _LINES, "One Apprise address a line, such as ntfys://ntfy.sh/my-topic"),
        Field("notify_health", "Send trouble to", _LINES, "Once an address is saved, only its beginning is shown."),
    ],
    "Schedule": [
        Field(
            "schedule", "Set times", _TEXT, "In place of the interval, in cron's form: 0 8 * * 1 is Mondays at 8:00."
        ),
        Field("stale_after", "Warn when quiet for", _DURATION, "Such as 30d."),
        Field("retention", "Keep departed items for", _DURATION),
        Field("enabled", "Update by itself", _SWITCH),
    ],
    "Full text": [
        Field("full_text", "Fetch whole articles", _SWITCH),
        Field("content_selector", "Article selector", _TEXT, "Without one, each article's text is detected."),
    ],
    "Paging": [
        Field(
            "next_selector",
            "Next page selector",
            _TEXT,
            "The link to older items. Without one, it is detected.",
            (("next", "Pick the link"),),
        ),
        Field("max_pages", "Most pages", _NUMBER),
    ],
    "Dates": [
        Field("timezone", "Time zone", _TEXT, "The site's own, such as Europe/Paris."),
        Field("date_order", "Date order", _ORDER),
        Field("date_format", "Date format", _TEXT, "Such as %d.%m.%Y. Most dates need none."),
        Field("language", "Language", _TEXT, "Such as en or pt-BR."),
    ],
    "Merge feeds": [Field("merge", "Feeds to merge", _LINES, "One feed's name a line, in place of a page's address.")],
    "Formats and publishing": [
        Field("formats", "Formats", SeveralOf(FORMAT_NAMES), "RSS is always written."),
        Field(
            "private",
            "Who may read it",
            _PRIVATE,
            "By default, a feed that is read with a login or another secret is private.",
        ),
        Field("public_url", "Published at", _TEXT, "The folder's address, if another web server publishes the feeds."),
        Field("channel", "Channel elements", Json(), 'As JSON: {"copyright": "The town"}'),
        Field("namespaces", "XML prefixes", _TEXTS, "One a line: job = https://example.org/jobs#"),
    ],
    "More about watching": [
        Field("while_present", "Only while one of these is there", _LINES, "Every change counts for that long."),
        Field("while_absent", "Only while none of these is there", _LINES, "Such as: under maintenance"),
        Field("never_ignore", "Never ignore lines with", _LINES, "For a line that was taken for a counter."),
        Field("watch_fields", "Fields to watch in a list", _WORDS, "Such as price. Each change gives an item."),
    ],
    "More about items": [
        Field("auto_repair", "Mend my selectors after a redesign", _SWITCH),
        Field("author_selector", "Author selector"),
        Field("category_selector", "Category selector"),
        Field("enclosure_selector", "Audio or video selector"),
        Field("comments_selector", "Comments selector"),
        Field("guid_selector", "Id selector", _TEXT, "Items with the same id are the same item."),
        Field("fields", "Extra fields", _TEXTS, "One selector a line: price = span.amount"),
        Field("patterns", "Patterns", _TEXTS, "The part of a field to keep: price = ([0-9.]+)"),
        Field("templates", "Templates", _TEXTS, "A field made of others: title = {title} ({price})"),
        Field("remove_selector", "Parts to remove first", _LINES, "One selector a line."),
        Field("strip_params", "Arguments to drop from links", _WORDS),
        Field("json_selector", "JSON selector", _TEXT, "The element of the page that holds the JSON."),
    ],
    "Fetching": [
        Field("wait_for", "Wait for", _TEXT, "A selector that the browser waits for."),
        Field("click", "Click first", _LINES, "One selector a line."),
        Field("scroll", "Times to scroll", _NUMBER),
        Field("delay", "Time between requests", _DURATION),
        Field("timeout", "Time limit", _DURATION),
        Field("encoding", "Encoding", _TEXT, "Such as windows-1252."),
        Field("allow_private_hosts", "Private hosts to allow", _WORDS),
        Field("robots", "Obey robots.txt", _SWITCH),
        Field("verify_tls", "Check certificates", _SWITCH),
    ],
}
_DESCRIBED = {field.key: field for fields in _GROUPS.values() for field in fields}
_DESCRIBED["url"] = Field("url", "URL", Addresses())

# A new key can be set at once, as JSON, until it is given words above.
FIELDS = {key: _DESCRIBED.get(key, Field(key, key, Json())) for key in KEYS if key in keys_with(Trait.EDITABLE)}
GROUPS = {name: [field for field in fields if field.key in FIELDS] for name, fields in _GROUPS.items()}
GROUPS["Other settings"] = [field for key, field in FIELDS.items() if key not in _DESCRIBED]
