"""Adding translated sites to a home, each of them once."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from feedspiders.errors import DefinitionError
from feedspiders.home.editing import SitesEditor, editing_sites
from feedspiders.importers.translation import TranslatedSite, make_valid, under_defaults
from feedspiders.markup.links import link_key
from feedspiders.markup.text import digest
from feedspiders.site import KEYS, LIST_SELECTOR_KEYS, NAME, with_canonical_keys
from feedspiders.site.naming import name_for_url, slug
from feedspiders.site.secret_keys import without_inherited_secrets
from feedspiders.site.values import as_list
from feedspiders.store.paths import Home
from feedspiders.watch.document_text import ALL_TEXT

# The keys that say which items a site gives.
_LIST_KEYS = ("url", *LIST_SELECTOR_KEYS, "content_selector", "fields", "patterns", "templates")
_LIST_KEYS += ("include", "exclude", "reverse", "headers", "cookies", "body")
_LIST_KEYS += ("watch_selector", "ignore", "appears", "disappears", "changes", "below", "above")
_LIST_KEYS += ("while_present", "while_absent")
# An imported site whose address was edited is still known by one of these.
_TELLING_KEYS = ("title", "item_selector", "watch_selector")
_NUMBER = re.compile(r"-\d+$")
_LONGEST_STEM = 110
_TELLING_LENGTH = 12


@dataclass(slots=True)
class Arrival:
    site: TranslatedSite
    # The valid name nearest to the one that it asks for.
    wanted: str
    # Its key in `SitesEditor.imported`, the ledger of earlier imports.
    origin: str
    # Its name in the home.
    name: str = ""
    is_new: bool = False
    # Whether the home's site of that name lists something else than this entry would.
    differs: bool = False
    # Those of its tags that the home's site of that name has gained.
    new_tags: Sequence[str] = ()


def add_sites(home: Home, sites: Sequence[TranslatedSite], editable: Collection[str] | None = None) -> list[Arrival]:
    """Save those that the home lacks, all or none. A site that is there only gains tags.

    With `editable`, the sites may have no other keys, and inherit no secrets.
    """
    # Entries go ahead of members, so that a member that is also an entry of the file keeps that entry's title.
    family = [*sites, *(member for site in sites for member in site.family() if member is not site)]
    for site in family:
        make_valid(site, KEYS if editable is None else editable)
    arrival_of = _arrivals(family)
    arrivals = list({id(arrival): arrival for arrival in arrival_of.values()}.values())
    with editing_sites(home) as editor:
        _find_present(arrivals, editor.written, editor.imported)
        new = [arrival for arrival in arrivals if not arrival.name]
        _name(new, set(editor.written))
        for site in (arrival.site for arrival in arrivals if arrival.site.members):
            site.keys["merge"] = list(dict.fromkeys(arrival_of[id(member)].name for member in site.members))
        _point_out_near_duplicates(new, editor.written)
        editor.add({one.name: _definition(one.site, editor.defaults, editable is not None) for one in new})
        for arrival in (arrival for arrival in arrivals if not arrival.is_new):
            _add_tags(arrival, editor)
        editor.imported |= {arrival.origin: arrival.name for arrival in arrivals}
    return arrivals


def _definition(site: TranslatedSite, defaults: Mapping[str, Any], withhold_secrets: bool) -> dict[str, Any]:
    keys = site.keys if site.follows_all_defaults else under_defaults(site.keys, defaults)
    return keys | without_inherited_secrets(defaults, keys) if withhold_secrets and not site.members else keys


def _arrivals(sites: Sequence[TranslatedSite]) -> dict[int, Arrival]:
    """By the id of each site. A subscription that stands in two folders arrives once, with the tags of both."""
    arrivals: dict[int, Arrival] = {}
    by_identity: dict[object, Arrival] = {}
    namesakes = Counter[tuple[str, str]]()
    for site in sites:
        wanted, address = _wanted_name(site), _address_of(site)
        identity = (
            site.name,
            [_list_of(one.keys) for one in site.family()],
            site.is_distinct and (site.keys, site.missing),
        )
        if (first := by_identity.get(key := digest(identity))) is None:
            namesakes[wanted, address] += 1
            first = by_identity[key] = Arrival(site, wanted, digest(wanted, address, namesakes[wanted, address]))
        else:
            first.site.extend("tags", site.keys.get("tags", ()))
        arrivals[id(site)] = first
    return arrivals


def _address_of(site: TranslatedSite) -> str:
    """For a merged feed, those of its members."""
    return " ".join(one.keys["url"] for one in site.family() if not one.members)


def _wanted_name(site: TranslatedSite) -> str:
    if NAME.fullmatch(site.name):
        return site.name
    text = site.name or site.keys.get("title", "")
    # Of a text in another script, a slug keeps only the odd digit.
    name = slug(text)
    is_telling = 2 * len(name) >= min(sum(map(str.isalnum, text)), _TELLING_LENGTH)
    return name if name and is_telling else name_for_url(_address_of(site).partition(" ")[0])


def _list_of(keys: Mapping[Any, Any]) -> str:
    """The same for two definitions that read the same items from the same page."""
    return digest([keys.get(key) for key in _LIST_KEYS], keys.get("source") == "text")


def _find_present(arrivals: Sequence[Arrival], written: Mapping[str, Any], ledger: Mapping[str, str]) -> None:
    """Give each arrival that the home already has the name that it has there."""
    for arrival in arrivals:
        # A name may have passed to another site, through an edit of sites.json by hand.
        if (name := ledger.get(arrival.origin, "")) in written and _resemble(arrival.site.keys, written[name]):
            arrival.name = name
    claimed = {arrival.name for arrival in arrivals}
    by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
    by_list: dict[str, str] = {}
    for name, definition in written.items():
        if name not in claimed:
            keys = with_canonical_keys(definition)
            if "url" in keys:
                by_list.setdefault(_list_of(keys), name)
            for stem in {name, _NUMBER.sub("", name)}:
                by_name[stem, str(keys.get("url"))].append(name)
    for arrival in (arrival for arrival in arrivals if not arrival.name):
        site = arrival.site
        candidates = by_name.get((arrival.wanted, str(site.keys.get("url"))), [])
        if site.is_distinct or site.members:
            candidates = [name for name in candidates if _is_same_kind(site, with_canonical_keys(written[name]))]
        # An entry with a name of its own comes in under it, unless it came in before and was renamed.
        if not site.name or arrival.origin in ledger:
            candidates = [by_list.get(_list_of(site.keys), ""), *candidates]
        arrival.name = next((name for name in candidates if name and name not in claimed), "")
        claimed.add(arrival.name)
    for arrival in (arrival for arrival in arrivals if arrival.name):
        arrival.differs = _list_of(with_canonical_keys(written[arrival.name])) != _list_of(arrival.site.keys)


def _resemble(keys: Mapping[str, Any], definition: Any) -> bool:
    written = with_canonical_keys(definition)
    telling = (key for key in _TELLING_KEYS if keys.get(key) not in (None, [ALL_TEXT]))
    return keys.get("url") == written.get("url") or any(keys[key] == written.get(key) for key in telling)


def _is_same_kind(site: TranslatedSite, written: Mapping[str, Any]) -> bool:
    """A watch of a page is not the site that follows its list, and a merged feed has no address to be known by."""
    key = "title" if site.members else "source"
    return site.keys.get(key) == written.get(key)


def _point_out_near_duplicates(new: Sequence[Arrival], written: Mapping[str, Any]) -> None:
    """Addresses that differ only in their scheme, `www.` or a final slash are mostly one page, but need not be."""
    pairs = [(name, str(url)) for name, one in written.items() for url in as_list(with_canonical_keys(one).get("url"))]
    known = {link_key(url): (name, url) for name, url in pairs}
    for arrival in (arrival for arrival in new if not arrival.site.members):
        url = arrival.site.keys["url"]
        name, other = known.setdefault(link_key(url), (arrival.name, url))
        if other != url:
            arrival.site.notes.append(f"its address is nearly that of {name}; remove one if they are the same page")


def _add_tags(arrival: Arrival, editor: SitesEditor) -> None:
    keys = with_canonical_keys(editor.defaults) | with_canonical_keys(editor.written[arrival.name])
    own = as_list(keys.get("tags"))
    if new_tags := [tag for tag in arrival.site.keys.get("tags", ()) if tag not in own]:
        with suppress(DefinitionError):  # A site that is wrong already is reported elsewhere.
            editor.update(arrival.name, {"tags": [*own, *new_tags]})
            arrival.new_tags = new_tags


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
