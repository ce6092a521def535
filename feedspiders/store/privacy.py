"""Private feeds: which they are, keeping their files where only the home's owner can read them, and their keys.

A key is random and opens one feed. It is made when first asked for, and lies in state/keys/.
"""

import os
import secrets
from contextlib import suppress

from msgspec.structs import replace

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters.feed import SUFFIXES
from feedspiders.files import close_folder, delete_file, delete_part, read_if_present, replace_file
from feedspiders.history.model import Entry
from feedspiders.problems import Problem, problem
from feedspiders.site import NAME, Site
from feedspiders.site.definitions import Definitions
from feedspiders.site.secrets import (
    HIDDEN,
    UnsetVariable,
    as_sent,
    hidden_arguments,
    with_arguments,
    without_hidden_arguments,
)
from feedspiders.store.paths import Home

OWNER_ONLY = 0o600
_SECRETS = {
    "login": "a login",
    "cookies": "cookies",
    "headers": "a header that may be a secret",
    "url": "a variable in its address",
    "body": "a variable in its request",
}

_KEYS_LOCK = "_keys"
_KEY_BYTES = 24


def must_be_private(home: Home, site: Site) -> bool:
    """Unless `private` is set, a feed stays private for good once it has held what was read with a secret."""
    if site.private is not None:
        return site.private
    return site.secret_key is not None or os.path.exists(home.secret_mark(site.name))


def why_private(home: Home, definitions: Definitions, name: str) -> Problem | None:
    """None for a feed that anyone may read."""
    try:
        site = definitions.site(name)
    except DefinitionError:
        was_private = NAME.fullmatch(name) and (home.has_private_feed(name) or os.path.exists(home.secret_mark(name)))
        is_private = was_private or definitions.may_be_private(name)
        return problem("private-while-wrong", "its wrong definition may mean it to be") if is_private else None
    if site.private is False:
        return None
    if site.private:
        return problem("private-by-choice", "its definition says so")
    if site.secret_key:
        return problem("private-by-secret", "its page is read with {secret}", secret=_SECRETS[site.secret_key])
    if member := next((member for member in site.merge if why_private(home, definitions, member)), None):
        return problem("private-member", "it holds the items of the private feed {member:site}", member=member)
    if must_be_private(home, site):
        return problem("private-history", "it has held items that were read with a secret")
    return None


def mark_as_secret(home: Home, name: str) -> None:
    if not os.path.exists(home.secret_mark(name)):
        replace_file(home.secret_mark(name), b"")


def prepare_folder(home: Home, site: Site) -> bool:
    """Before a site's files are written, under its lock. Says whether its feeds go to private/.

    This never publishes a feed, since the definition may have been edited while the site was crawled.
    """
    if not (must_be_private(home, site) or home.has_private_feed(site.name)):
        return False
    close_private_folders(home)
    if site.secret_key and site.private is not False:
        mark_as_secret(home, site.name)
    move_feeds(home, site.name, to_private=True)
    return True


def with_usable_links(home: Home, site: Site, entries: list[Entry]) -> list[Entry]:
    """The entries as a feed shows them. A store holds no secret arguments, but a paid podcast's files need them.

    So a private feed's enclosures get them back, and links go without.
    """
    if not any(HIDDEN in entry.link or HIDDEN in entry.enclosure for entry in entries):
        return entries
    sent = {}
    for written, hidden in hidden_arguments(site.secret_url if must_be_private(home, site) else ()).items():
        with suppress(UnsetVariable):
            sent[hidden] = as_sent(written)
    return [
        replace(entry, link=without_hidden_arguments(entry.link), enclosure=with_arguments(entry.enclosure, sent))
        for entry in entries
    ]


def unplayable_files(home: Home, site: Site, entries: list[Entry]) -> Problem | None:
    with_files = [entry for entry in entries if entry.enclosure]
    if not any(f"={HIDDEN}" in entry.enclosure for entry in with_usable_links(home, site, with_files)):
        return None
    can_be_mended = site.secret_url and not must_be_private(home, site)
    return problem(
        "enclosures-without-key",
        "the addresses of its files hold a secret, which this feed leaves out, so they cannot be downloaded",
        "set {key.private:true} to keep it in" if can_be_mended else "",
    )


def close_private_folders(home: Home) -> None:
    """The histories in state/ hold the same items as the feeds, and the keys are there too."""
    close_folder(home.private)
    close_folder(home.state)


def move_feeds(home: Home, name: str, to_private: bool) -> bool:
    """Says whether there was a feed to move. The caller holds the site's lock."""
    has_moved = False
    for format_name in SUFFIXES:
        old, new = (home.feed_path(name, format_name, is_private) for is_private in (not to_private, to_private))
        # output/ may be another disk, so this copies. A crash in between leaves both, and the next move ends that.
        if (feed := read_if_present(old)) is not None:
            if to_private:
                close_private_folders(home)
            replace_file(new, feed, OWNER_ONLY if to_private else None)
            delete_file(old)
            has_moved = True
        else:
            delete_part(old)
    return has_moved


def key_of_feed(home: Home, name: str) -> str | None:
    """None in a home that cannot be written. The service's password still opens the feed then."""
    with suppress(StoreError):
        if key := _stored_key(home, name):
            return key
        with home.locked(_KEYS_LOCK):
            return _stored_key(home, name) or _new_key(home, name)
    return None


def key_query(home: Home, name: str) -> str:
    """What follows the address of a private feed to open it. Empty if no key could be stored."""
    key = key_of_feed(home, name)
    return f"?key={key}" if key else ""


def replace_key(home: Home, name: str) -> str:
    with home.locked(_KEYS_LOCK):
        return _new_key(home, name)


def opens_feed(home: Home, name: str, given: str) -> bool:
    """It takes the same time however much of the key is right."""
    key = ""
    with suppress(StoreError):
        key = _stored_key(home, name)
    return secrets.compare_digest(given.encode(errors="replace"), key.encode()) and bool(key)


def _stored_key(home: Home, name: str) -> str:
    return (read_if_present(home.key_file(name)) or b"").decode("ascii", "ignore").strip()


def _new_key(home: Home, name: str) -> str:
    key = secrets.token_urlsafe(_KEY_BYTES)
    replace_file(home.key_file(name), key.encode(), OWNER_ONLY)
    return key
