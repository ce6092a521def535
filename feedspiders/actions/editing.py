"""Adding, changing, pausing, renaming and deleting sites, and saying what one follows on its page."""

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from feedspiders.errors import DefinitionError, UsageError
from feedspiders.history.merged_feed import merged_feeds_to_write
from feedspiders.history.model import History
from feedspiders.history.notes import Lookout
from feedspiders.home.editing import editing_sites
from feedspiders.home.upkeep import delete_site_files
from feedspiders.markup.links import link_key
from feedspiders.preview.protocol import Option, with_selectors
from feedspiders.problems import problem
from feedspiders.site import NAME, NAME_RULE, Site, parse_site, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.naming import free_name, name_for_url
from feedspiders.site.values import as_list
from feedspiders.store.histories import open_history, save_store
from feedspiders.store.paths import Home
from feedspiders.store.publishing import has_feed, publish_merged, rewrite_feeds


def name_for_new_site(definitions: Definitions, wanted: str | None, url: str) -> str:
    """The wanted name if it can be had, or without one a free name that is made from the address."""
    if not wanted:
        with suppress(ValueError):
            return free_name(name_for_url(url), definitions.written)
        return free_name("site", definitions.written)
    if wanted in definitions.written or not NAME.fullmatch(wanted):
        raise DefinitionError(wanted, {"name": "is taken; choose another" if NAME.fullmatch(wanted) else NAME_RULE})
    return wanted


def site_following(definitions: Definitions, url: str) -> Site | None:
    return next((site for site in definitions.validate()[0] if link_key(url) in map(link_key, site.written_url)), None)


def add_site(home: Home, name: str, definition: Mapping[str, Any]) -> None:
    with editing_sites(home) as editor:
        editor.add({name: definition})


def save_site(home: Home, decide: Callable[[Definitions], tuple[str, Mapping[str, Any]]]) -> tuple[str, bool]:
    """Add or replace a site. Gives its name, and whether it is new.

    `decide` gives the name and the whole definition. It runs under the file's lock, so no other edit is lost.
    """
    with editing_sites(home) as editor:
        name, definition = decide(editor.before)
        if is_new := name not in editor.written:
            editor.add({name: definition})
        else:
            editor.replace(name, definition)
    if not is_new:
        # A paused or failing site has no crawl that would give its feed a new title or format.
        rewrite_feeds(home, site := parse_site(name, definition, editor.defaults))
        if not site.enabled and site.merge != tuple(_members_of(editor.before, name)):
            _rejoin(home, [name])
    return name, is_new


def apply_repair(home: Home, name: str, selectors: Mapping[str, str]) -> None:
    with editing_sites(home) as editor:
        editor.before.require(name)
        editor.replace(name, with_selectors(editor.written[name], selectors))


def set_enabled(home: Home, names: Collection[str], enabled: bool) -> None:
    """Pause or resume."""
    with editing_sites(home) as editor:
        for name in names:
            # A site is enabled unless it says otherwise, so resuming takes the key out.
            editor.update(name, {"enabled": None if enabled else False})


def set_word(home: Home, names: Collection[str], key: str, word: str, is_wanted: bool) -> list[str]:
    """Add a word to a key such as `tags` or `ignore`, or take it out. Gives the sites that have it, or that lost it."""
    with editing_sites(home) as editor:
        words = {name: getattr(editor.before.site(name), key) for name in names}
        changed = [name for name in names if (word in words[name]) != is_wanted]
        for name in changed:
            edited = [*words[name], word] if is_wanted else [one for one in words[name] if one != word]
            editor.update(name, {key: edited or None})
    return list(names) if is_wanted else changed


def rename_site(home: Home, old: str, new: str) -> str:
    """For a site whose name is not valid, which has no files or subscribers yet. Gives the name that it got."""
    with editing_sites(home) as editor:
        editor.before.require(old)
        if NAME.fullmatch(old):
            raise UsageError(f'the name "{old}" is part of its feed\'s address, so it stays')
        new = name_for_new_site(editor.before, new, "")
        editor.rename(old, new)
    return new


def _members_of(definitions: Definitions, name: str) -> list[str]:
    return list(as_list(with_canonical_keys(definitions.written[name]).get("merge")))


def merged_feeds_losing(definitions: Definitions, names: Collection[str]) -> dict[str, list[str]]:
    """The other merged feeds that lose members when these sites go, each with the members that it keeps.

    One that keeps none goes too, and so is lost to the merged feeds that it is part of.
    """
    members = {name: _members_of(definitions, name) for name in definitions.merged_names if name not in names}
    gone = list(names)
    while True:
        kept = {name: [one for one in own if one not in gone] for name, own in members.items()}
        losing = {name: own for name, own in kept.items() if own != members[name]}
        if not (emptied := [name for name, own in losing.items() if not own and name not in gone]):
            return losing
        gone += emptied


def delete_sites(home: Home, names: Collection[str], from_merged_feeds: bool = False) -> None:
    """Delete sites with their feeds and history. A member of a merged feed goes only with `from_merged_feeds`.

    A name that is gone already is no error.
    """
    with editing_sites(home) as editor:
        doomed = [name for name in dict.fromkeys(names) if name in editor.written]
        losing = merged_feeds_losing(editor.before, doomed)
        for merged, kept in losing.items():
            if not from_merged_feeds:
                cause, advice = '"{name}" is part of the merged feed {feed:site}', "take it out of {key.merge!r} first"
                raise UsageError(problem("still-merged", cause, advice, name=doomed[0], feed=merged))
            if kept:
                editor.update(merged, {"merge": kept})
            else:
                doomed.append(merged)
        for name in doomed:
            editor.remove(name)
    for name in doomed:
        delete_site_files(home, name)
    _rejoin(home, losing)


def _rejoin(home: Home, names: Collection[str]) -> None:
    """Write these merged feeds from the members that they have now. A paused one has no crawl that would."""
    definitions = Definitions.read(home.sites_file)
    for site in merged_feeds_to_write(definitions, (), names):
        if has_feed(home, site.name):
            publish_merged(home, site, definitions, time.time())


def follow_option(home: Home, name: str, option: Option) -> None:
    """Follow this from the next crawl on, and end any doubt. The site need not have been crawled yet.

    The answer is kept in its store and not in sites.json, so that the site still heals after a redesign.
    """
    site = Definitions.read(home.sites_file).site(name)
    with home.locked(name):
        history, _ = open_history(home, name)
        save_store(home.store_file(name), _with_option(site, option, history))


def _with_option(site: Site, option: Option, history: History) -> History:
    notes, url = history.notes, option.url
    if is_redefined := notes.list_digest != site.list_digest:
        notes = replace(notes, choices={}, lookouts={}, bookmarks={}, list_digest=site.list_digest)
    if option.is_followed and not is_redefined and url in notes.choices:
        choice, lookout = notes.choices[url], notes.lookouts.get(url, Lookout())
        lookout = replace(lookout, doubt="", rival={}, is_settled=True)
    else:
        choice, lookout = replace(option.choice, is_chosen=True), Lookout(is_settled=True)
        memories = {other: memory for other, memory in notes.source_memories.items() if other != url}
        notes = replace(notes, source_memories=memories, fields=(), snapshot=None)
    lookouts = notes.lookouts | {url: lookout}
    notes = replace(notes, choices=notes.choices | {url: choice}, lookouts=lookouts, answers=notes.answers + 1)
    # Without the digest of a definition, the site is due at once.
    definition = history.record.definition if lookout.at else ""
    return replace(history, notes=notes, record=replace(history.record, doubt=notes.doubt, definition=definition))
