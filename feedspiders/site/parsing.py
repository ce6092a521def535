"""From an entry of sites.json, as people type it, to a Site or to what is wrong with it."""

from collections.abc import Mapping, Set
from functools import lru_cache
from typing import Any

import jmespath
from pydantic import ValidationError

from feedspiders.errors import DefinitionError, did_you_mean
from feedspiders.problems import Argument, Reason, problem
from feedspiders.site.model import (
    BUILT_IN_NAMES,
    FIELD_ALIASES,
    KEYS,
    KNOWN_NAMESPACES,
    NAME,
    NAME_RULE,
    SELECTOR_KEYS,
    Site,
    Trait,
    canonical_key,
    key_of,
    keys_with,
)
from feedspiders.site.secrets import hidden_arguments, with_arguments
from feedspiders.site.selectors import SelectorError, compile_selector
from feedspiders.site.values import JSON_PATH, PRICE_CHANGES, TEXT_CHANGES, as_list, proxy_problem, template_fields

# Both say when to crawl, so a site's own one cancels either in the defaults.
_TIMING_KEYS = {"interval", "schedule"}

_KEYS_THAT_NAME_FIELDS = ("patterns", "include", "exclude", "below", "above", "watch_fields")
# A product and a detected list may have these without a selector.
_FOUND_FIELDS = ("price", "stock")
_KEEP_ONE = "keep one of the two"
_TEXT_TRIGGERS = ("appears", "disappears", "while_present", "while_absent")
_FOR_A_TEXT = problem(
    "no-text",
    "is for a watched text",
    'set {key.source:"text"} or {key.watch_selector!r}, or use {key.include!r} on a list',
)
_FOR_A_PRICE = problem(
    "no-price",
    "is for a price",
    'set {key.source:"product"}, {key.watch_selector!r} to the price, or {key.watch_fields!r}',
)


def parse_site(name: str, definition: Any, defaults: Mapping[str, Any] | None = None) -> Site:
    """Validate one entry of sites.json, or raise DefinitionError with every wrong key."""
    if not NAME.fullmatch(name):
        raise DefinitionError(name, {"name": NAME_RULE})
    if not isinstance(definition, Mapping):
        raise DefinitionError(name, {"": 'a site is an object such as {"url": "https://example.org/news"}'})
    problems: dict[str, Reason] = {}
    own = _canonical(definition, problems)
    values = _canonical(defaults or {}, problems, "defaults.")
    if any(own.get(key) is not None for key in _TIMING_KEYS):
        values |= dict.fromkeys(_TIMING_KEYS)
    values |= own
    try:
        site = Site(name=name, **{key: value for key, value in values.items() if value is not None})
    except ValidationError as error:
        for fault in error.errors():
            path = [part for part in fault["loc"] if isinstance(part, str) and part not in ("", "[key]", "prefixed")]
            key = ".".join(path if path[0] in own else ["defaults", *path])
            problems.setdefault(key, _explain(fault))
    else:
        problems = problems or _conflicts_in(site)
        ignored = (key for key, value in own.items() if value is not None and key not in keys_with(Trait.MERGED))
        for key in ignored if site.merge and not problems else ():
            problems[key] = "has no effect on a merged feed; set it in the sites that are merged"
    if problems:
        raise DefinitionError(name, problems)
    if hidden := hidden_arguments(site.url):
        public = tuple(with_arguments(url, hidden) for url in site.url)
        return site.model_copy(update={"url": public, "secret_url": site.url})
    return site


def _canonical(definition: Mapping[str, Any], problems: dict[str, Reason], where: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for written, value in definition.items():
        key = canonical_key(written)
        if key is None:
            problems[where + written] = "unknown key" + (
                did_you_mean(written, KEYS) or "; remove it, or put // before it"
            )
        elif key in values:
            problems[where + written] = f'repeats "{key}"; keep one of the two'
        elif where and key in keys_with(Trait.PER_SITE):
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


def _explain(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    plain = {"missing": "is required", "extra_forbidden": "unknown key"}
    wanted = {
        "string_type": "must be text in quotes",
        "dict_type": "must be an object of names and values",
        "model_type": "must be an object of names and values",
        "bool_parsing": "must be true or false",
        "bool_type": "must be true or false",
        "int_parsing": "must be a whole number",
        "float_parsing": "must be a number such as 399.5",
        "too_short": "must not be empty",
        "string_pattern_mismatch": "must be a name without spaces or punctuation",
    }.get(fault["type"], fault["msg"].replace("Input should", "must"))
    given = f", not {fault['input']!r:.80}" if fault["loc"][0] in keys_with(Trait.SHOWN) else ""
    return plain.get(fault["type"], wanted + given)


def _conflicts_in(site: Site) -> dict[str, Reason]:
    """What is wrong between keys that are each well formed: the cause, by key."""
    problems = _selector_problems(site) | _field_problems(site) | _trigger_problems(site)
    if site.merge and site.url:
        problems["merge"] = problem("merged-with-url", "a merged feed has no {key.url!r}", _KEEP_ONE)
    elif not site.merge and not site.url:
        problems["url"] = "is required: the address of the page to follow"
    if site.schedule and "interval" in site.model_fields_set:
        problems["schedule"] = problem("two-timings", "says when to crawl, and so does {key.interval!r}", _KEEP_ONE)
    if site.spider_arguments and not site.spider:
        problems["spider_arguments"] = problem("no-spider", "needs {key.spider!r}")
    if site.json_selector and site.kind != "json":
        problems["json_selector"] = problem("not-json", 'needs {key.source:"json"}')
    if site.wants_full_text and "content" in site.include | site.exclude:
        problems["full_text"] = 'articles are fetched after the filters, so a filter cannot look in "content"'
    if site.date_format and "%" not in site.date_format:
        problems["date_format"] = f'{site.date_format!r} is not a strptime format such as "%d.%m.%Y"'
    if site.proxy and not site.proxy.startswith("${") and (fault := proxy_problem(site.proxy)):
        problems["proxy"] = fault
    if not isinstance(site.body, str | dict | list | None):
        problems["body"] = "must be text or an object"
    # Sites that declared "itunes" themselves may spell its address another way.
    for prefix in site.namespaces.keys() & KNOWN_NAMESPACES.keys() - {"itunes"}:
        if site.namespaces[prefix] != KNOWN_NAMESPACES[prefix]:
            problems[f"namespaces.{prefix}"] = f"already stands for {KNOWN_NAMESPACES[prefix]}; choose another prefix"
    return problems


def _trigger_problems(site: Site) -> dict[str, Reason]:
    """A trigger that nothing would look at must not pass in silence."""
    problems: dict[str, Reason] = {}

    def wrong_changes(kinds: Set[str], why: Reason) -> dict[str, Reason]:
        return {"changes": problem("wrong-change", '"{kind}" {why}', kind=min(kinds), why=why)} if kinds else {}

    if site.kind != "text":
        problems |= {key: _FOR_A_TEXT for key in _TEXT_TRIGGERS if getattr(site, key)}
        problems |= wrong_changes(TEXT_CHANGES & {*site.changes}, _FOR_A_TEXT)
    if not (site.kind == "product" or (site.watch_selector if site.kind == "text" else site.watch_fields)):
        problems |= wrong_changes(PRICE_CHANGES & {*site.changes}, _FOR_A_PRICE)
        problems |= {"min_change": _FOR_A_PRICE} if site.min_change else {}
    elif site.min_change and site.changes and {"drop", "rise"}.isdisjoint(site.changes):
        problems["min_change"] = problem("no-effect", 'has no effect unless {key.changes!r} holds "drop" or "rise"')
    return problems


def _selector_problems(site: Site) -> dict[str, Reason]:
    of_items = [("item_selector", site.item_selector), ("next_selector", site.next_selector)]
    of_items += [(key_of(field), selector) for field, selector in site.field_selectors.items()]
    checked = [(key, _selector_problem(text, site.kind == "json")) for key, text in of_items if text]
    for key in ("json_selector", "content_selector", "wait_for", "remove_selector", "click", "watch_selector"):
        for text in as_list(getattr(site, key)):
            is_path = key == "watch_selector" and text.startswith(JSON_PATH)
            checked.append((key, _selector_problem(text.removeprefix(JSON_PATH) if is_path else text, is_path)))
    return {key: fault for key, fault in checked if fault}


@lru_cache(maxsize=2048)
def _selector_problem(selector: str, for_json: bool) -> str | None:
    if for_json:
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


def _field_problems(site: Site) -> dict[str, Reason]:
    problems: dict[str, Reason] = {}
    for name in site.fields.keys() & BUILT_IN_NAMES:
        own = Argument("quoted-key", SELECTOR_KEYS.get(FIELD_ALIASES.get(name, name), "content_selector"))
        problems[f"fields.{name}"] = problem("built-in-field", "is a built-in field", "use {own}", own=own)
    known = {*BUILT_IN_NAMES, *site.fields, *site.templates, *(() if site.item_selector else _FOUND_FIELDS)}
    used = [(f"{key}.{name}", name) for key in _KEYS_THAT_NAME_FIELDS for name in getattr(site, key) if name]
    used += [(f"templates.{field}", name) for field, text in site.templates.items() for name in template_fields(text)]
    # A per-site spider may give fields that sites.json does not list.
    for key, name in used if not site.spider else ():
        if name not in known:
            cause, hint = 'there is no field "{name}"{hint}', did_you_mean(name, known)
            problems[key] = problem("unknown-field", cause, "add it to {key.fields!r}", name=name, hint=hint)
    named = {
        "fields": site.fields,
        "templates": site.templates,
        "channel": site.channel.prefixed_names if site.channel else {},
    }
    for key, names in named.items():
        for name in names:
            prefix, colon, _ = name.partition(":")
            if colon and prefix not in site.all_namespaces:
                cause, advice = 'the prefix "{prefix}" is unknown', "add it to {key.namespaces!r}"
                problems[f"{key}.{name}"] = problem("unknown-prefix", cause, advice, prefix=prefix)
    return problems
