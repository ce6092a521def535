"""What is wrong between keys that are each well formed."""

import re
from collections.abc import Set
from functools import lru_cache

import jmespath

from feedspiders.errors import did_you_mean
from feedspiders.problems import Argument, Reason, problem
from feedspiders.site.model import (
    BUILT_IN_NAMES,
    FIELD_ALIASES,
    KNOWN_NAMESPACES,
    SELECTOR_KEYS,
    Site,
    key_of,
)
from feedspiders.site.selectors import SelectorError, compile_selector
from feedspiders.site.templates import placeholders
from feedspiders.site.triggers import JSON_PATH, PRICE_CHANGES, TEXT_CHANGES

_KEYS_THAT_NAME_FIELDS = ("patterns", "include", "exclude", "below", "above", "watch_fields")
# A product and a detected list may have these without a selector.
_FOUND_FIELDS = ("price", "stock")
_KEEP_ONE = "keep one of the two"
_TEXT_TRIGGERS = ("appears", "disappears", "while_present", "while_absent")


def conflicts_in(site: Site) -> dict[str, Reason]:
    """The cause, by key."""
    problems = _selector_problems(site) | _field_problems(site) | _trigger_problems(site)
    if site.merge and site.url:
        problems["merge"] = problem("merged-with-url", "a merged feed has no {key.url!r}", _KEEP_ONE)
    elif not site.merge and not site.url:
        problems["url"] = "is required: the address of the page to follow"
    if site.schedule and "interval" in site.model_fields_set:
        problems["schedule"] = problem("two-timings", "says when to crawl, and so does {key.interval!r}", _KEEP_ONE)
    if site.spider_arguments and not site.spider:
        problems["spider_arguments"] = 'needs "spider"'
    if site.json_selector and site.kind != "json":
        problems["json_selector"] = problem("not-json", 'needs {key.source:"json"}')
    if site.wants_full_text and "content" in site.include | site.exclude:
        problems["full_text"] = 'articles are fetched after the filters, so a filter cannot look in "content"'
    if site.date_format and "%" not in site.date_format:
        problems["date_format"] = f'{site.date_format!r} is not a strptime format such as "%d.%m.%Y"'
    if site.proxy and not re.match(r"https?://.|\$\{", site.proxy):
        socks = "is a SOCKS proxy, which is not supported; it " if site.proxy.lower().startswith("socks") else ""
        problems["proxy"] = f"{socks}must start with http:// or https://"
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
    advice = 'set {key.source:"text"} or {key.watch_selector!r}, or use {key.include!r} on a list'
    for_a_text = problem("no-text", "is for a watched text", advice)
    advice = 'set {key.source:"product"}, {key.watch_selector!r} to the price, or {key.watch_fields!r}'
    for_a_price = problem("no-price", "is for a price", advice)

    def wrong_changes(kinds: Set[str], why: Reason) -> dict[str, Reason]:
        return {"changes": problem("wrong-change", '"{kind}" {why}', kind=min(kinds), why=why)} if kinds else {}

    if site.kind != "text":
        problems |= {key: for_a_text for key in _TEXT_TRIGGERS if getattr(site, key)}
        problems |= wrong_changes(TEXT_CHANGES & {*site.changes}, for_a_text)
    if not (site.kind == "product" or (site.watch_selector if site.kind == "text" else site.watch_fields)):
        problems |= wrong_changes(PRICE_CHANGES & {*site.changes}, for_a_price)
        problems |= {"min_change": for_a_price} if site.min_change else {}
    elif site.min_change and site.changes and {"drop", "rise"}.isdisjoint(site.changes):
        problems["min_change"] = problem("no-effect", 'has no effect unless {key.changes!r} holds "drop" or "rise"')
    return problems


def _selector_problems(site: Site) -> dict[str, Reason]:
    of_items = [("item_selector", site.item_selector), ("next_selector", site.next_selector)]
    of_items += [(key_of(field), selector) for field, selector in site.field_selectors.items()]
    of_html = [(key, getattr(site, key)) for key in ("json_selector", "content_selector", "wait_for")]
    of_html += [
        (key, selector) for key in ("remove_selector", "click", "watch_selector") for selector in getattr(site, key)
    ]
    checked = [(key, _selector_problem(text, site.kind == "json")) for key, text in of_items if text]
    for key, text in of_html:
        is_path = key == "watch_selector" and text.startswith(JSON_PATH)
        checked += (
            [(key, _selector_problem(text.removeprefix(JSON_PATH) if is_path else text, is_path))] if text else []
        )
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
    used += [(f"templates.{field}", name) for field, text in site.templates.items() for name in placeholders(text)]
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
