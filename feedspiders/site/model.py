"""A validated site: every key of sites.json, with its default and its meaning."""

import re
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from feedspiders import __version__
from feedspiders.channel import Channel
from feedspiders.values import (
    Duration,
    Encoding,
    FieldName,
    FilterWord,
    Host,
    Language,
    Lower,
    Many,
    Namespace,
    Pattern,
    PositiveDuration,
    Prefix,
    Upper,
    WebUrl,
    Zone,
)

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}")
NAME_RULE = 'a name is up to 120 letters (A to Z), digits, "-", "_" and ".", and starts with a letter or digit'
KNOWN_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "content": "http://purl.org/rss/1.0/modules/content/",
    "media": "http://search.yahoo.com/mrss/",
    "atom": "http://www.w3.org/2005/Atom",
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
# The selector keys suggest these names, so they are accepted wherever a field is named.
FIELD_ALIASES = {"desc": "description", "category": "categories"}
BUILT_IN_NAMES = frozenset({*SELECTOR_KEYS, *FIELD_ALIASES, "content"})
URL_FIELDS = ("link", "image", "enclosure", "comments")
# The keys that say where the items and their built-in fields are.
LIST_SELECTOR_KEYS = ("item_selector", *SELECTOR_KEYS.values())
NOT_IN_DEFAULTS = ("url", "merge", "cookies")

_SCHEDULING_KEYS = {"interval", "stale_after", "enabled", "private", "delay", "timeout"}
_DATE_KEYS = ("date_selector", "timezone", "date_format", "date_order")
_LIST_KEYS = ("url", "source", "item_selector", "json_selector", "spider", "dynamic")
_IDENTITY_KEYS = (*_LIST_KEYS, *SELECTOR_KEYS.values(), "fields", "patterns", "templates", "strip_params")
_IDENTITY_KEYS += ("remove_selector", "encoding")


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


def _cookie_pairs(value: Any) -> Any:
    """Cookies as a browser's inspector shows them: "a=1; b=2"."""
    if isinstance(value, str) and "=" in value:
        return dict(pair.strip().partition("=")[::2] for pair in value.split(";") if pair.strip())
    return value


Filter = Annotated[dict[str, Many[FilterWord]], BeforeValidator(_words_by_field)]
ByField = BeforeValidator(_with_field_names)
Count = Annotated[int, Field(ge=1)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]


class Site(BaseModel):
    """Build one with `parse_site`. Durations are in seconds."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: str

    url: Many[WebUrl] = ()
    title: str | None = None
    description: str | None = None
    language: Language | None = None
    formats: Many[Annotated[Literal["rss", "atom", "json", "rdf"], Lower]] = ("rss",)
    public_url: WebUrl | None = None
    channel: Annotated[Any, BeforeValidator(lambda value: Channel.model_validate(value))] = None
    namespaces: dict[Prefix, Namespace] = Field(default_factory=dict)
    retention: Duration = 3 * 86400
    interval: PositiveDuration = 3600
    stale_after: PositiveDuration | None = None
    enabled: bool = True
    private: bool = False
    merge: Many[str] = ()

    source: Annotated[Literal["page", "feed", "sitemap", "jsonld", "json", "auto"], Lower] | None = None
    item_selector: str | None = None
    title_selector: str | None = None
    link_selector: str | None = None
    desc_selector: str | None = None
    date_selector: str | None = None
    author_selector: str | None = None
    category_selector: str | None = None
    image_selector: str | None = None
    enclosure_selector: str | None = None
    comments_selector: str | None = None
    guid_selector: str | None = None
    fields: dict[FieldName, str] = Field(default_factory=dict)
    json_selector: str | None = None
    remove_selector: Many[str] = ()
    patterns: Annotated[dict[str, Pattern], ByField] = Field(default_factory=dict)
    templates: Annotated[dict[FieldName, str], ByField] = Field(default_factory=dict)
    timezone: Zone = "UTC"
    date_format: str | None = None
    date_order: Annotated[Literal["DMY", "MDY", "YMD"], Upper] | None = None
    include: Filter = Field(default_factory=dict)
    exclude: Filter = Field(default_factory=dict)
    reverse: bool = False
    limit: Count | None = None
    strip_params: Many[str] = ()
    allow_empty: bool = False
    next_selector: str | None = None
    max_pages: Count = 5
    full_text: bool = False
    content_selector: str | None = None
    spider: str | None = None

    dynamic: Annotated[bool | Literal["auto"], BeforeValidator(_switch_or_auto)] = "auto"
    wait_for: str | None = None
    click: Many[str] = ()
    scroll: Annotated[int, Field(ge=0, le=1000)] = 0
    headers: dict[HeaderName, str] = Field(default_factory=dict)
    cookies: Annotated[dict[str, str], BeforeValidator(_cookie_pairs)] = Field(default_factory=dict)
    proxy: str | None = None
    body: Any = None
    encoding: Encoding | None = None
    robots: bool = True
    verify_tls: bool = True
    delay: Duration = 1
    timeout: PositiveDuration = 30
    allow_private_hosts: Many[Host] = ()

    @property
    def kind(self) -> str:
        """The source, with its default worked out."""
        if self.spider:
            return "spider"
        if self.source in (None, "auto"):
            return "page" if self.item_selector else "auto"
        return str(self.source)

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

    @property
    def field_selectors(self) -> dict[str, str]:
        """Field name to selector, for the fields that have one."""
        written = {field: getattr(self, key) for field, key in SELECTOR_KEYS.items()}
        return {field: selector for field, selector in written.items() if selector} | self.fields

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
        return self._digest_of(self.model_fields_set - _SCHEDULING_KEYS, __version__)

    @property
    def list_digest(self) -> str:
        """Changes when the user points at a different list."""
        # These rule out a feed or a plain page that was chosen without them.
        needs = bool(self.field_selectors or self.next_selector), self.asks_for_browser
        return self._digest_of(_LIST_KEYS, *needs)

    @property
    def identity_digest(self) -> str:
        """Changes when the same item could get a different link, title or id."""
        return self._digest_of(_IDENTITY_KEYS)

    @property
    def date_digest(self) -> str:
        """Changes when a key about dates does."""
        return self._digest_of(_DATE_KEYS, self.patterns.get("date"), self.templates.get("date"))

    def _digest_of(self, keys: Iterable[str], *more: object) -> str:
        # Only keys that are set count, so that a key added by a later release changes no digest.
        values = [(key, self.__dict__[key]) for key in sorted(self.model_fields_set.intersection(keys))]
        return blake2b(ascii((values, more)).encode(), digest_size=8).hexdigest()


KEYS = tuple(key for key in Site.model_fields if key != "name")
_KEY_BY_LETTERS = {key.replace("_", ""): key for key in KEYS} | {"descriptionselector": "desc_selector"}


def canonical_key(key: str) -> str | None:
    """The key that a spelling such as `itemSelector` stands for."""
    return _KEY_BY_LETTERS.get(key.strip().lower().replace("_", "").replace("-", ""))


def with_canonical_keys(definition: Any) -> dict[str, Any]:
    """An unknown key stays as it was written. What is no object has no keys."""
    pairs = definition.items() if isinstance(definition, dict) else ()
    return {canonical_key(key) or key: value for key, value in pairs}


def key_of(field: str) -> str:
    """The key that holds a field's selector, for messages."""
    return SELECTOR_KEYS.get(field, field if field.startswith("patterns.") else f"fields.{field}")
