"""Merged feeds: the items of several sites as one history, and which such feeds follow from a crawl."""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from feedspiders.errors import DefinitionError
from feedspiders.extract.filters import LimitCurrencies, passes_filters
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.identity.evidence import Evidence, by_guid, recognise
from feedspiders.history.identity.pairing import Pairing, Rules
from feedspiders.history.merge import adopt
from feedspiders.history.model import About, Entry, History
from feedspiders.history.notes import Notes
from feedspiders.history.state import State
from feedspiders.markup.links import link_key
from feedspiders.site import Site
from feedspiders.site.definitions import Definitions

# These describe one show, so they would be wrong for a feed that merges several.
_OF_ONE_SHOW = ("itunes:title", "itunes:subtitle", "itunes:summary", "googleplay:description", "copyright")


# Apps want these, and they promise nothing, so the first member's will do.
_OF_ANY_SHOW = ("itunes:image", "itunes:category", "itunes:author", "googleplay:image", "googleplay:category")


# With this, an app stops asking for new episodes.
_COMPLETE = "itunes:complete"
_EXPLICIT = "itunes:explicit"


def _by_own_link(pairing: Pairing) -> None:
    pairing.pair_unique(lambda entry: link_key(entry.link) if _has_own_link(entry) else None)


# The members have told their items apart. It remains to see one item pass from one member to another.
_EVIDENCE: Evidence = {"its guid": by_guid, "its link": _by_own_link}


def join_members(site: Site, history: History, members: Sequence[tuple[Site, History]], now: float) -> SiteDone:
    """An item is in the merged feed while it is in a member's, once, and under the guid and date it came with."""
    drafts: dict[str, Entry] = {}
    guids = set()
    for member, its_history in members:
        source = (member.title or (its_history.about or About()).title or member.name, _address_of(member))
        # A show marks all its episodes as explicit at once. Among other shows' episodes, each needs its own mark.
        explicit = (its_history.about or About()).elements.get(_EXPLICIT, [None])[0]
        of_its_show = {_EXPLICIT: explicit} if isinstance(explicit, str) else {}
        shown: set[str] = set()
        for entry in its_history.entries:
            key = link_key(entry.link)
            if key in shown or not _has_own_link(entry):
                key = entry.guid
            shown.add(key)
            if key not in drafts and entry.guid not in guids and passes_filters(entry.as_item(site.name), site):
                guids.add(entry.guid)
                drafts[key] = replace(entry, source=entry.source or (source if source[1] else None), site_id="")
                drafts[key].fields = of_its_show | entry.fields
    currencies, in_other_currency = _currencies(site, history, members)
    comparable = (entry for entry in drafts.values() if entry.guid not in in_other_currency)
    newest = sorted(comparable, key=attrgetter("date"), reverse=True)[: site.limit]
    known = history.known
    listed = adopt(newest, recognise(newest, known, Rules(site_name=site.name), _EVIDENCE)[0], known, now)
    about = _about_all(
        "Items from " + ", ".join(member.title or member.name for member, _ in members),
        next((member.url[0] for member, _ in members if member.url), ""),
        [its_history.about for _, its_history in members],
    )
    gone = {entry.guid for entry in history.entries}.difference(entry.guid for entry in listed)
    notes = Notes(currencies=currencies.to_store)
    done = SiteDone(site, history, now, State.OK, notes, currencies.problem, listed, about=about, withdrawn=gone)
    done.no_news = {guid for _, its in members for guid in its.record.no_news}
    if site.notify:
        taken = {entry.guid for entry in newest}
        done.turned_away = [entry for _, its in members for entry in its.entries if entry.guid not in taken]
    return done


def merged_feeds_to_write(definitions: Definitions, crawled: Collection[str], chosen: Collection[str]) -> list[Site]:
    """The chosen ones, and the enabled ones with a member that was crawled. Each comes after its own members."""
    merged_names = dict.fromkeys(definitions.merged_names)
    touched, seen, in_order = set(crawled), set(), []

    def consider(name: str) -> None:
        if name in seen or name not in merged_names:
            return
        seen.add(name)
        try:
            site = definitions.site(name)
        except DefinitionError:
            return
        for member in site.merge:
            consider(member)
        if name in chosen or (site.enabled and not touched.isdisjoint(site.merge)):
            touched.add(name)
            in_order.append(site)

    for name in merged_names:
        consider(name)
    return in_order


def _about_all(description: str, link: str, members: Sequence[About | None]) -> About:
    """A claim, such as where to pay or that it is explicit, holds for all only if every member makes it."""
    abouts = [about for about in members if about]
    elements: dict[str, list[Any]] = {}
    for about in abouts:
        for name, values in about.elements.items():
            is_shared = all(other.elements.get(name) == values for other in abouts)
            if len(abouts) == 1 or name in _OF_ANY_SHOW or (is_shared and name not in _OF_ONE_SHOW):
                elements.setdefault(name, values)
    if len(abouts) < len(members):
        elements.pop(_COMPLETE, None)
    languages = {about.language for about in abouts}
    language = languages.pop() if len(languages) == 1 else ""
    image = next((about.image for about in abouts if about.image), "")
    return About("", description, language, link, image, elements)


def _currencies(
    site: Site, history: History, members: Sequence[tuple[Site, History]]
) -> tuple[LimitCurrencies, set[str]]:
    """The currencies of the merged feed's `below` and `above`, and the guids of the items priced in other ones."""
    entries = [entry for _, its in members for entry in its.entries] if site.below or site.above else []
    currencies = LimitCurrencies(site, [entry.as_item(site.name) for entry in entries], history.notes.currencies)
    return currencies, {entries[at].guid for at in currencies.others}


def _has_own_link(entry: Entry) -> bool:
    """The guid of an item that shares its link is that link and a digest."""
    key = link_key(entry.link)
    return not (entry.linkless or entry.change_of or link_key(entry.guid).startswith((f"{key}#", f"{key}-")))


def _address_of(member: Site) -> str:
    if member.public_url:
        return f"{member.public_url.rstrip('/')}/{member.name}.xml"
    return member.url[0] if member.url else ""
