"""A validated site: every key of sites.json, with its default and its meaning."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import Flag, auto
from functools import cache, cached_property, lru_cache
from hashlib import blake2b
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat

from feedspiders import __version__
from feedspiders.site.channel import Channel
from feedspiders.site.secrets import has_variable
from feedspiders.site.values import (
    PRICE_CHANGES,
    TEXT_CHANGES,
    ChangeKind,
    Cron,
    DatedUrl,
    Duration,
    Encoding,
    FieldName,
    FilterWord,
    Host,
    Language,
    LeastChange,
    Login,
    Lower,
    Many,
    Namespace,
    Pattern,
    PositiveDuration,
    Prefix,
    TimeZone,
    Upper,
    WebUrl,
    cookie_pairs,
    with_date,
)

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}")
NAME_RULE = 'a name is up to 120 letters (A to Z), digits, "-", "_" and ".", and starts with a letter or digit'
# These say what kind of answer is wanted, and not who asks.
PLAIN_HEADERS = ("user-agent", "accept", "accept-language", "content-type", "referer")
KNOWN_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "content": "http://purl.org/rss/1.0/modules/content/",
    "media": "http://search.yahoo.com/mrss/",
    "atom": "http://www.w3.org/2005/Atom",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
}
# Each field of an item, and the key that holds its selector.
SELECTOR_KEYS = {
    "title": "title_selector",
    "link": "link_selector",
    "description": "desc_selector",
    "date": "date_selector",
    "author": "author_selector",
    "categories": "category_selector",
    "image": "image_selector",
    "enclosure": "enclosure_selector",
    "comments": "comments_selector",
    "guid": "guid_selector",
}
_FIELD_BY_KEY = {key: field for field, key in SELECTOR_KEYS.items()}
# The selector keys suggest these names, so they are accepted wherever a field is named.
FIELD_ALIASES = {"desc": "description", "category": "categories"}
BUILT_IN_NAMES = frozenset({*SELECTOR_KEYS, *FIELD_ALIASES, "content"})
URL_FIELDS = ("link", "image", "enclosure", "comments")
# The keys that say where the items and their built-in fields are.
LIST_SELECTOR_KEYS = ("item_selector", *SELECTOR_KEYS.values())
SOURCES = ("product", "jsonld", "feed", "json", "page", "sitemap", "calendar", "text")


class Trait(Flag):
    """What the rest of the program needs to know about a key. Each key's traits stand on its field in `Site`."""

    # The web pages and the API may show its value. A key without this trait is a secret.
    SHOWN = auto()
    # The web pages and the API may set it. A key without this trait can be set only in sites.json.
    EDITABLE = auto()
    # It has no say in what the feed holds, so an edit of it does not make the next crawl read the page again.
    NO_CONTENT = auto()
    # An edit may point at another list.
    LIST = auto()
    # An edit may give the same item another link, title or id.
    IDENTITY = auto()
    # An edit makes the next crawl read the dates of known items again.
    DATES = auto()
    # It applies to a merged feed too.
    MERGED = auto()
    # It cannot stand in `defaults`.
    PER_SITE = auto()


_OPEN = Trait.SHOWN | Trait.EDITABLE
_OF_FEED = _OPEN | Trait.MERGED
_OF_UPKEEP = _OF_FEED | Trait.NO_CONTENT
_OF_ITEM = _OPEN | Trait.IDENTITY
_OF_LIST = _OF_ITEM | Trait.LIST


def _switch_or_auto(value: Any) -> Any:
    word = str(value).lower()
    if word not in ("true", "false", "yes", "no", "1", "0", "auto"):
        raise ValueError(f'must be true, false or "auto", not {value!r}')
    return word if word == "auto" else word in ("true", "yes", "1")


def _words_by_field(value: Any) -> Any:
    """A plain list is filed under "", which stands for the title and the description."""
    return _with_field_names(value) if isinstance(value, dict) else {"": value}


def _with_field_names(value: Any) -> Any:
    return {FIELD_ALIASES.get(name, name): text for name, text in value.items()} if isinstance(value, dict) else value


def _cookies_from_text(value: Any) -> Any:
    """Cookies as a browser's inspector shows them: "a=1; b=2"."""
    if isinstance(value, str) and "=" in value:
        return dict(cookie_pairs(value))
    return value


Filter = Annotated[dict[str, Many[FilterWord]], BeforeValidator(_words_by_field)]
ByField = BeforeValidator(_with_field_names)
Count = Annotated[int, Field(ge=1)]
SourceName = Annotated[Literal[*SOURCES, "auto"], Lower]  # type: ignore[valid-type]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]


class Site(BaseModel):
    """Build one with `parse_site`. Durations are in seconds."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: str
    # `url` as sites.json has it, if it holds secret arguments. In `url` itself they are hidden.
    secret_url: tuple[str, ...] = Field(default=(), repr=False)

    url: Annotated[Many[DatedUrl], _OF_LIST | Trait.MERGED | Trait.PER_SITE] = ()
    title: Annotated[str | None, _OF_FEED] = None
    description: Annotated[str | None, _OF_FEED] = None
    language: Annotated[Language | None, _OF_FEED] = None
    formats: Annotated[Many[Annotated[Literal["rss", "atom", "json", "rdf"], Lower]], _OF_FEED] = ("rss",)
    public_url: Annotated[WebUrl | None, _OF_FEED] = None
    channel: Annotated[Any, BeforeValidator(lambda value: Channel.model_validate(value)), _OF_FEED] = None
    namespaces: Annotated[dict[Prefix, Namespace], _OF_FEED] = Field(default_factory=dict)
    retention: Annotated[Duration, _OF_FEED] = 3 * 86400
    merge: Annotated[Many[str], _OF_FEED | Trait.PER_SITE] = ()

    interval: Annotated[PositiveDuration, _OF_UPKEEP] = 3600
    schedule: Annotated[Cron | None, _OF_UPKEEP] = None
    stale_after: Annotated[PositiveDuration | None, _OF_UPKEEP] = None
    enabled: Annotated[bool, _OF_UPKEEP] = True
    private: Annotated[bool | None, _OF_UPKEEP] = None
    tags: Annotated[Many[str], _OF_UPKEEP] = ()
    notify: Annotated[Many[str], _OF_UPKEEP & ~Trait.SHOWN] = ()
    notify_health: Annotated[Many[str], _OF_UPKEEP & ~Trait.SHOWN] = ()

    source: Annotated[SourceName | None, _OF_LIST] = None
    item_selector: Annotated[str | None, _OF_LIST] = None
    title_selector: Annotated[str | None, _OF_ITEM] = None
    link_selector: Annotated[str | None, _OF_ITEM] = None
    desc_selector: Annotated[str | None, _OF_ITEM] = None
    date_selector: Annotated[str | None, _OF_ITEM | Trait.DATES] = None
    author_selector: Annotated[str | None, _OF_ITEM] = None
    category_selector: Annotated[str | None, _OF_ITEM] = None
    image_selector: Annotated[str | None, _OF_ITEM] = None
    enclosure_selector: Annotated[str | None, _OF_ITEM] = None
    comments_selector: Annotated[str | None, _OF_ITEM] = None
    guid_selector: Annotated[str | None, _OF_ITEM] = None
    fields: Annotated[dict[FieldName, str], _OF_ITEM] = Field(default_factory=dict)
    json_selector: Annotated[str | None, _OF_LIST] = None
    remove_selector: Annotated[Many[str], _OF_ITEM] = ()
    auto_repair: Annotated[bool, _OPEN] = False
    patterns: Annotated[dict[str, Pattern], ByField, _OF_ITEM] = Field(default_factory=dict)
    templates: Annotated[dict[FieldName, str], ByField, _OF_ITEM] = Field(default_factory=dict)
    timezone: Annotated[TimeZone, _OF_FEED | Trait.DATES] = "UTC"
    date_format: Annotated[str | None, _OPEN | Trait.DATES] = None
    date_order: Annotated[Annotated[Literal["DMY", "MDY", "YMD"], Upper] | None, _OPEN | Trait.DATES] = None
    include: Annotated[Filter, _OF_FEED] = Field(default_factory=dict)
    exclude: Annotated[Filter, _OF_FEED] = Field(default_factory=dict)
    below: Annotated[dict[str, FiniteFloat], ByField, _OF_FEED] = Field(default_factory=dict)
    above: Annotated[dict[str, FiniteFloat], ByField, _OF_FEED] = Field(default_factory=dict)
    reverse: Annotated[bool, _OPEN] = False
    limit: Annotated[Count | None, _OF_FEED] = None
    strip_params: Annotated[Many[str], _OF_ITEM] = ()
    allow_empty: Annotated[bool, _OPEN] = False
    next_selector: Annotated[str | None, _OPEN] = None
    max_pages: Annotated[Count, _OPEN] = 5
    full_text: Annotated[bool, _OPEN] = False
    content_selector: Annotated[str | None, _OPEN] = None
    spider: Annotated[str | None, _OF_LIST & ~Trait.EDITABLE] = None
    spider_arguments: Annotated[dict[str, str], Trait.LIST | Trait.IDENTITY] = Field(default_factory=dict)
    watch_selector: Annotated[Many[str], _OF_LIST] = ()
    ignore: Annotated[Many[FilterWord], _OPEN] = ()
    never_ignore: Annotated[Many[FilterWord], _OPEN] = ()
    watch_fields: Annotated[Many[FieldName], _OPEN] = ()
    appears: Annotated[Many[FilterWord], _OPEN] = ()
    disappears: Annotated[Many[FilterWord], _OPEN] = ()
    while_present: Annotated[Many[FilterWord], _OPEN] = ()
    while_absent: Annotated[Many[FilterWord], _OPEN] = ()
    changes: Annotated[Many[ChangeKind], _OPEN] = ()
    min_change: Annotated[LeastChange | None, _OPEN] = None

    dynamic: Annotated[bool | Literal["auto"], BeforeValidator(_switch_or_auto), _OF_LIST] = "auto"
    wait_for: Annotated[str | None, _OPEN] = None
    click: Annotated[Many[str], _OPEN] = ()
    scroll: Annotated[int, Field(ge=0, le=1000), _OPEN] = 0
    headers: dict[HeaderName, str] = Field(default_factory=dict)
    cookies: Annotated[dict[str, str], BeforeValidator(_cookies_from_text), Trait.PER_SITE] = Field(
        default_factory=dict
    )
    login: Annotated[Login | None, Trait.PER_SITE] = None
    proxy: str | None = None
    body: Any = None
    encoding: Annotated[Encoding | None, _OF_ITEM] = None
    robots: Annotated[bool, _OPEN] = True
    verify_tls: Annotated[bool, _OPEN] = True
    delay: Annotated[Duration, _OPEN | Trait.NO_CONTENT] = 1
    timeout: Annotated[PositiveDuration, _OPEN | Trait.NO_CONTENT] = 30
    allow_private_hosts: Annotated[Many[Host], _OPEN] = ()

    @property
    def kind(self) -> str:
        """The source, with its default worked out."""
        if self.spider:
            return "spider"
        if self.source in (None, "auto"):
            return "text" if self.watch_selector else "page" if self.item_selector else self._triggered_kind or "auto"
        return str(self.source)

    @property
    def _triggered_kind(self) -> str:
        """The source that its triggers ask for, where nothing else names one. A list would pass them over."""
        is_for_text = self.has_text_triggers or self.while_present or self.while_absent
        asked = "text" if is_for_text else "product" if self.has_price_triggers else ""
        is_named = self.source not in (None, "auto") or self.watch_selector or self.watch_fields
        return asked if asked and not is_named and not self.list_selectors else ""

    @property
    def has_text_triggers(self) -> bool:
        return bool(self.appears or self.disappears or TEXT_CHANGES.intersection(self.changes))

    @property
    def has_price_triggers(self) -> bool:
        return bool(self.min_change or PRICE_CHANGES.intersection(self.changes))

    @property
    def watches_a_price(self) -> bool:
        """Whether what `watch_selector` matches is read as a price."""
        return bool(self.watch_selector) and (self.has_price_triggers or "price" in self.below | self.above)

    @property
    def written_url(self) -> tuple[str, ...]:
        """With its secrets, so only for requests and digests."""
        return self.secret_url or self.url

    @property
    def secret_key(self) -> str | None:
        """The first key that has the site read with a secret, which makes its feed private by default."""
        return secret_key_in(self.__dict__ | {"url": self.secret_url})

    @property
    def wants_full_text(self) -> bool:
        return self.full_text or bool(self.content_selector)

    @property
    def asks_for_browser(self) -> bool:
        return self.dynamic is True or (self.dynamic == "auto" and bool(self.wait_for or self.click or self.scroll))

    @property
    def has_own_ids(self) -> bool:
        """Whether the user or a spider decides what counts as the same item."""
        return bool(self.guid_selector or "guid" in self.templates or self.spider)

    @cached_property
    def field_selectors(self) -> dict[str, str]:
        """Field name to selector, for the fields that have one."""
        written = {field: getattr(self, key) for field, key in SELECTOR_KEYS.items()}
        return {field: selector for field, selector in written.items() if selector} | self.fields

    @property
    def list_selectors(self) -> dict[str, str]:
        """The selectors of the items and their fields, by their keys. That of an extra field is "fields.NAME"."""
        item = {"item_selector": self.item_selector} if self.item_selector else {}
        return item | {key_of(field): selector for field, selector in self.field_selectors.items()}

    def address(self, url: str, now: float) -> str:
        """One of its URLs, with any {date:FORMAT} filled in."""
        if "{" not in url:
            return url
        return with_date(url, datetime.fromtimestamp(now, ZoneInfo(self.timezone)))

    @property
    def all_formats(self) -> tuple[str, ...]:
        """RSS is always written."""
        return tuple(dict.fromkeys(("rss", *self.formats)))

    @property
    def all_namespaces(self) -> dict[str, str]:
        return KNOWN_NAMESPACES | self.namespaces

    @cached_property
    def digest(self) -> str:
        """Changes when the same page could give a different feed."""
        return self._digest_of(self.model_fields_set - keys_with(Trait.NO_CONTENT), __version__)

    @cached_property
    def list_digest(self) -> str:
        """Changes when the user points at a different list."""
        # These rule out a feed or a plain page that was chosen without them.
        needs = bool(self.field_selectors or self.next_selector), self.asks_for_browser
        return self._digest_of(keys_with(Trait.LIST), *needs, *filter(None, [self._triggered_kind]))

    @cached_property
    def identity_digest(self) -> str:
        """Changes when the same item could get a different link, title or id."""
        return self._digest_of(keys_with(Trait.IDENTITY))

    @cached_property
    def date_digest(self) -> str:
        """Changes when a key about dates does."""
        return self._digest_of(keys_with(Trait.DATES), self.patterns.get("date"), self.templates.get("date"))

    def _digest_of(self, keys: Iterable[str], *more: object) -> str:
        # Only keys that are set count, so that a key added by a later release changes no digest.
        values = [
            (key, self.written_url if key == "url" else self.__dict__[key])
            for key in sorted(self.model_fields_set.intersection(keys))
        ]
        return blake2b(ascii((values, more)).encode(), digest_size=8).hexdigest()


@cache
def keys_with(trait: Trait) -> frozenset[str]:
    marks = ((key, mark) for key, field in Site.model_fields.items() for mark in field.metadata)
    return frozenset(key for key, mark in marks if isinstance(mark, Trait) and trait in mark)


KEYS = tuple(key for key in Site.model_fields if key not in ("name", "secret_url"))
_KEY_BY_LETTERS = {key.replace("_", ""): key for key in KEYS} | {"descriptionselector": "desc_selector"}


@lru_cache(maxsize=1024)
def canonical_key(key: str) -> str | None:
    """The key that a spelling such as `itemSelector` stands for."""
    return _KEY_BY_LETTERS.get(key.strip().lower().replace("_", "").replace("-", ""))


def with_canonical_keys(definition: Any) -> dict[str, Any]:
    """An unknown key stays as it was written. What is no object has no keys."""
    pairs = definition.items() if isinstance(definition, dict) else ()
    return {canonical_key(key) or key: value for key, value in pairs}


def secret_key_in(values: Mapping[str, Any]) -> str | None:
    """See `Site.secret_key`. The values may be as they were written, and wrong."""
    headers = values.get("headers") or {}
    holds_secret = {
        "login": values.get("login"),
        "cookies": values.get("cookies"),
        "headers": not isinstance(headers, dict) or any(name.strip().lower() not in PLAIN_HEADERS for name in headers),
        "url": has_variable(values.get("url")),
        "body": has_variable(values.get("body")),
    }
    return next((key for key, does in holds_secret.items() if does), None)


def key_of(field: str) -> str:
    """The key that holds a field's selector, for messages."""
    return SELECTOR_KEYS.get(field, field if field.startswith("patterns.") else f"fields.{field}")


def field_of(key: str) -> str:
    """The reverse of `key_of`."""
    return _FIELD_BY_KEY.get(key) or key.removeprefix("fields.")
