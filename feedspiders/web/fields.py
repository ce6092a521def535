"""The form's fields: their words, and how they are grouped. Which keys have one is up to the keys' traits."""

from typing import NamedTuple

from feedspiders.site import KEYS, SOURCES, Trait, keys_with
from feedspiders.web import field_kinds as kinds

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
_TEXT, _NUMBER, _DURATION = kinds.Text(), kinds.Number(), kinds.Duration()
_LINES, _WORDS, _FILTER = kinds.Lines(), kinds.Words(), kinds.FilterWords()
_TEXTS, _LIMITS = kinds.Pairs(_TEXT), kinds.PriceLimits()
_CHANGES = kinds.Choices({kind: words.capitalize() for kind, words in CHANGE_WORDS.items()})
_SWITCH = kinds.Choice({"true": "on", "false": "off"}, "switch")
_BROWSER = kinds.Choice({"auto": "If needed", "true": "Always", "false": "Never"}, "radios")
_SOURCE = kinds.Choice({"auto": "Whatever fits"} | {name: _SOURCE_NAMES.get(name, name) for name in SOURCES})
_ORDER = kinds.Choice({"DMY": "Day first", "MDY": "Month first", "YMD": "Year first"})
_PRIVATE = kinds.Choice({"true": "Only with its key or the password", "false": "Anyone who has the address"})


class Field(NamedTuple):
    key: str
    label: str
    kind: kinds.Text = _TEXT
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
        Field("while_present", "Only while one of these is there", _LINES, "Every change counts for that long."),
        Field("while_absent", "Only while none of these is there", _LINES, "Such as: under maintenance"),
        Field("ignore", "Ignore lines with", _LINES, "One word, phrase or /pattern/ a line."),
        Field("never_ignore", "Never ignore lines with", _LINES, "For a line that was taken for a counter."),
        Field("watch_fields", "Fields to watch in a list", _WORDS, "Such as price. Each change gives an item."),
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
        Field("formats", "Formats", kinds.Choices(FORMAT_NAMES), "RSS is always written."),
        Field(
            "private",
            "Who may read it",
            _PRIVATE,
            "By default, a feed that is read with a login or another secret is private.",
        ),
        Field("public_url", "Published at", _TEXT, "The folder's address, if another web server publishes the feeds."),
        Field("channel", "Channel elements", kinds.Json(), 'As JSON: {"copyright": "The town"}'),
        Field("namespaces", "XML prefixes", _TEXTS, "One a line: job = https://example.org/jobs#"),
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
_DESCRIBED["url"] = Field("url", "URL", kinds.Addresses())

# A new key can be set at once, as JSON, until it is given words above.
FIELDS = {key: _DESCRIBED.get(key, Field(key, key, kinds.Json())) for key in KEYS if key in keys_with(Trait.EDITABLE)}
GROUPS = {name: [field for field in fields if field.key in FIELDS] for name, fields in _GROUPS.items()}
GROUPS["Other settings"] = [field for key, field in FIELDS.items() if key not in _DESCRIBED]
