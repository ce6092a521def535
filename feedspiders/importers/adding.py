"""Adding translated sites to a home, each of them once."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from feedspiders.files import read_if_present, replace_file
from feedspiders.home.editing import editing_sites
from feedspiders.importers.translation import TranslatedSite
from feedspiders.importers.validation import make_valid, under_defaults
from feedspiders.markup.text import digest
from feedspiders.site import LIST_SELECTOR_KEYS, NAME, with_canonical_keys
from feedspiders.site.naming import name_for_url, slug
from feedspiders.site.secret_keys import without_inherited_secrets
from feedspiders.store.paths import Home

# Which entry became which site, so that it is known again however the site was edited.
_LEDGER = "_imports"
_LIST_KEYS = ("url", *LIST_SELECTOR_KEYS, "content_selector", "fields", "patterns", "templates")
_LIST_KEYS += ("include", "exclude", "reverse", "headers", "cookies", "body")
_NUMBER = re.compile(r"-\d+$")
_LONGEST_STEM = 110
_TELLING_LENGTH = 12


@dataclass(slots=True)
class Arrival:
    site: TranslatedSite
    # The valid name nearest to the one that it asks for.
    wanted: str
    # What the ledger knows it by.
    origin: str
    # Its name in the home.
    name: str = ""
    is_new: bool = False
    # Whether the home's site of that name lists something else than this entry would.
    differs: bool = False


def add_sites(home: Home, sites: Sequence[TranslatedSite], withhold_secrets: bool = False) -> list[Arrival]:
    """Save those that the home lacks, all or none. No site that is there changes."""
    arrivals = _arrivals(sites)
    with home.locked(_LEDGER):
        before = _read_ledger(home)
        with editing_sites(home) as editor:
            _find_present(arrivals, editor.written, before)
            new = [arrival for arrival in arrivals if not arrival.name]
            _name(new, set(editor.written))
            editor.add({one.name: _definition(one.site, editor.defaults, withhold_secrets) for one in new})
        ledger = before | {arrival.origin: arrival.name for arrival in arrivals}
        if ledger != before:
            replace_file(home.store_file(_LEDGER), json.dumps(ledger).encode())
    return arrivals


def _definition(site: TranslatedSite, defaults: Mapping[str, Any], withhold_secrets: bool) -> dict[str, Any]:
    keys = site.keys if site.follows_all_defaults else under_defaults(site.keys, defaults)
    return keys | without_inherited_secrets(defaults, keys) if withhold_secrets else keys


def _read_ledger(home: Home) -> dict[str, str]:
    try:
        return msgspec.json.decode(read_if_present(home.store_file(_LEDGER)) or b"{}", type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError):
        # Sites are then known by their names and addresses.
        return {}


def _arrivals(sites: Sequence[TranslatedSite]) -> list[Arrival]:
    """A subscription that stands in two folders arrives once, with the tags of both."""
    arrivals: dict[tuple[str, str], Arrival] = {}
    namesakes = Counter[tuple[str, str]]()
    for site in sites:
        make_valid(site)
        url = site.keys["url"]
        wanted, identity = _wanted_name(site), (site.name, _list_of(site.keys))
        if identity not in arrivals:
            namesakes[wanted, url] += 1
            arrivals[identity] = Arrival(site, wanted, digest(wanted, url, namesakes[wanted, url]))
        elif tags := site.keys.get("tags"):
            first = arrivals[identity].site
            first.set(tags=list(dict.fromkeys([*first.keys.get("tags", ()), *tags])))
    return list(arrivals.values())


def _wanted_name(site: TranslatedSite) -> str:
    if NAME.fullmatch(site.name):
        return site.name
    text = site.name or site.keys.get("title", "")
    # Of a text in another script, a slug keeps only the odd digit.
    name = slug(text)
    is_telling = 2 * len(name) >= min(sum(map(str.isalnum, text)), _TELLING_LENGTH)
    return name if name and is_telling else name_for_url(site.keys["url"])


def _list_of(keys: Mapping[Any, Any]) -> str:
    """The same for two definitions that read the same items from the same page."""
    return digest([keys.get(key) for key in _LIST_KEYS])


def _find_present(arrivals: Sequence[Arrival], written: Mapping[str, Any], ledger: Mapping[str, str]) -> None:
    """Give each arrival that the home already has the name that it has there."""
    for arrival in arrivals:
        if ledger.get(arrival.origin) in written:
            arrival.name = ledger[arrival.origin]
    claimed = {arrival.name for arrival in arrivals}
    by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
    by_list: dict[str, str] = {}
    for name, definition in written.items():
        if name not in claimed:
            keys = with_canonical_keys(definition)
            by_list.setdefault(_list_of(keys), name)
            for stem in {name, _NUMBER.sub("", name)}:
                by_name[stem, str(keys.get("url"))].append(name)
    for arrival in (arrival for arrival in arrivals if not arrival.name):
        site = arrival.site
        candidates = by_name.get((arrival.wanted, site.keys["url"]), [])
        # An entry with a name of its own comes in under it, unless it came in before and was renamed.
        if not site.name or arrival.origin in ledger:
            candidates = [by_list.get(_list_of(site.keys), ""), *candidates]
        arrival.name = next((name for name in candidates if name and name not in claimed), "")
        claimed.add(arrival.name)
    for arrival in (arrival for arrival in arrivals if arrival.name):
        arrival.differs = _list_of(with_canonical_keys(written[arrival.name])) != _list_of(arrival.site.keys)


def _name(arrivals: Sequence[Arrival], taken: set[str]) -> None:
    """Names that subscribers know are given out first, and numbers last, so that none takes another's name."""
    for arrival in sorted(arrivals, key=lambda one: not (one.site.name_is_address and one.site.name == one.wanted)):
        arrival.is_new = True
        if arrival.wanted not in taken:
            arrival.name = arrival.wanted
            taken.add(arrival.name)
    # Counting on from the last number keeps thousands of namesakes quick.
    numbers: dict[str, int] = defaultdict(lambda: 2)
    for arrival in (arrival for arrival in arrivals if not arrival.name):
        stem = arrival.wanted[:_LONGEST_STEM]
        while f"{stem}-{numbers[stem]}" in taken:
            numbers[stem] += 1
        arrival.name = f"{stem}-{numbers[stem]}"
        taken.add(arrival.name)
