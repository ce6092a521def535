"""A validated site: every key of sites.json, with its default and its meaning."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from feedspiders import __version__
from feedspiders.channel import Channel
from feedspiders.errors import DefinitionError, did_you_mean
from feedspiders.selectors import SelectorError, compile_selector
from feedspiders.templates import placeholders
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
    def has_own_ids(self) -> bool:
        """Whether the user or a spider decides what counts as the same item."""
        return bool(self.guid_selector or "guid" in self.templates or self.spider)

    @property
    def field_selectors(self) -> dict[str, str]:
        """Field name to selector, for the fields that have one."""
        written = {field: getattr(self, key) for field, key in SELECTOR_KEYS.items()}
        return {field: selector for field, selector in written.items() if selector} | self.fields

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
        return self._digest_of(_LIST_KEYS)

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


def key_of(field: str) -> str:
    """The key that holds a field's selector, for messages."""
    return SELECTOR_KEYS.get(field, f"fields.{field}")


def parse_site(name: str, definition: Any, defaults: Mapping[str, Any] | None = None) -> Site:
    """Validate one entry of sites.json, or raise DefinitionError with every wrong key."""
    if not NAME.fullmatch(name):
        raise DefinitionError(name, {"name": NAME_RULE})
    if not isinstance(definition, Mapping):
        raise DefinitionError(name, {"": 'a site is an object such as {"url": "https://example.org/news"}'})
    problems: dict[str, str] = {}
    own = _canonical(definition, problems)
    values = _canonical(defaults or {}, problems, "defaults.") | own
    try:
        site = Site(name=name, **{key: value for key, value in values.items() if value is not None})
    except ValidationError as error:
        for problem in error.errors():
            path = [
                str(part) for part in problem["loc"] if isinstance(part, str) and part not in ("", "[key]", "prefixed")
            ]
            key = ".".join(path if path[0] in own else ["defaults", *path])
            problems.setdefault(key, _explain(problem))
    else:
        problems = problems or _conflicts(site)
    if problems:
        raise DefinitionError(name, problems)
    return site


def _canonical(definition: Mapping[str, Any], problems: dict[str, str], where: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for written, value in definition.items():
        key = canonical_key(written)
        if key is None:
            problems[where + written] = "unknown key" + (
                did_you_mean(written, KEYS) or "; remove it, or put // before it"
            )
        elif key in values:
            problems[where + written] = f'repeats "{key}"; keep one of the two'
        elif where and key in NOT_IN_DEFAULTS:
            problems[where + written] = "belongs in a site, not in the defaults"
        else:
            # A body is sent as it was written.
            values[key] = (value or None) if key == "body" and value != {} else _trimmed(value)
    return values


def _trimmed(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list):
        return [_trimmed(member) for member in value]
    if isinstance(value, dict):
        members = ((key.strip(), _trimmed(member)) for key, member in value.items())
        return {key: member for key, member in members if member is not None}
    return value


def _explain(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    plain = {"missing": "is required", "extra_forbidden": "unknown key"}
    wanted = {
        "string_type": "must be text in quotes",
        "dict_type": "must be an object of names and values",
        "model_type": "must be an object of names and values",
        "bool_parsing": "must be true or false",
        "bool_type": "must be true or false",
        "int_parsing": "must be a whole number",
        "string_pattern_mismatch": "must be a name without spaces or punctuation",
    }.get(problem["type"], problem["msg"].replace("Input should", "must"))
    # A wrong header or cookie may be a secret.
    given = "" if problem["loc"][0] in ("headers", "cookies", "proxy") else f", not {problem['input']!r:.80}"
    return plain.get(problem["type"], wanted + given)


def _conflicts(site: Site) -> dict[str, str]:
    """What is wrong between keys that are each well formed."""
    problems = _selector_problems(site) | _field_problems(site)
    if site.merge and site.url:
        problems["merge"] = 'a merged feed has no "url"; keep one of the two'
    elif not site.merge and not site.url:
        problems["url"] = "is required: the address of the page to follow"
    if site.kind == "json" and not site.item_selector:
        problems["item_selector"] = 'is required with "source": "json": the JMESPath of the list, or "@" for the whole'
    if site.json_selector and site.kind != "json":
        problems["json_selector"] = 'needs "source": "json"'
    if site.date_format and "%" not in site.date_format:
        problems["date_format"] = f'{site.date_format!r} is not a strptime format such as "%d.%m.%Y"'
    if site.proxy and not re.match(r"https?://.|\$\{", site.proxy):
        problems["proxy"] = "must start with http:// or https://"
    if not isinstance(site.body, str | dict | list | None):
        problems["body"] = "must be text or an object"
    for prefix in site.namespaces.keys() & KNOWN_NAMESPACES.keys():
        if site.namespaces[prefix] != KNOWN_NAMESPACES[prefix]:
            problems[f"namespaces.{prefix}"] = f"already stands for {KNOWN_NAMESPACES[prefix]}; choose another prefix"
    return problems


def _selector_problems(site: Site) -> dict[str, str]:
    of_items = [("item_selector", site.item_selector), ("next_selector", site.next_selector)]
    of_items += [(key_of(field), selector) for field, selector in site.field_selectors.items()]
    of_html = [(key, getattr(site, key)) for key in ("json_selector", "content_selector", "wait_for")]
    of_html += [(key, selector) for key in ("remove_selector", "click") for selector in getattr(site, key)]
    checked = [(key, _selector_problem(text, site.kind == "json")) for key, text in of_items if text]
    checked += [(key, _selector_problem(text, False)) for key, text in of_html if text]
    return {key: problem for key, problem in checked if problem}


@lru_cache(maxsize=2048)
def _selector_problem(selector: str, for_json: bool) -> str | None:
    if for_json:
        import jmespath

        try:
            jmespath.compile(selector.removeprefix("page:"))
        except (ValueError, RecursionError):
            return f'{selector!r} is not valid JMESPath, such as "data.items"; a key with "-" needs double quotes'
        return None
    try:
        compile_selector(selector)
    except SelectorError as error:
        return str(error)
    return None


def _field_problems(site: Site) -> dict[str, str]:
    problems = {}
    for name in site.fields.keys() & {*SELECTOR_KEYS, *FIELD_ALIASES, "content"}:
        key = SELECTOR_KEYS.get(FIELD_ALIASES.get(name, name), "content_selector")
        problems[f"fields.{name}"] = f'is a built-in field; use "{key}"'
    known = {*SELECTOR_KEYS, *FIELD_ALIASES, "content", *site.fields, *site.templates}
    used = [
        (f"{key}.{name}", name) for key in ("patterns", "include", "exclude") for name in getattr(site, key) if name
    ]
    used += [(f"templates.{field}", name) for field, text in site.templates.items() for name in placeholders(text)]
    # A per-site spider may give fields that sites.json does not list.
    for key, name in used if not site.spider else ():
        if name not in known:
            problems[key] = f'there is no field "{name}"{did_you_mean(name, known)}; add it to "fields"'
    named = {
        "fields": site.fields,
        "templates": site.templates,
        "channel": site.channel.prefixed if site.channel else {},
    }
    for key, names in named.items():
        for name in names:
            prefix, colon, _ = name.partition(":")
            if colon and prefix not in site.all_namespaces:
                problems[f"{key}.{name}"] = f'the prefix "{prefix}" is unknown; add it to "namespaces"'
    return problems
