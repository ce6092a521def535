"""The files of sites that were taken out of sites.json by hand.

They stay, so that a site that is put back goes on where it was. Another site of the same name must not inherit them.
"""

import time

from feedspiders.errors import DefinitionError
from feedspiders.exporters.feed import SUFFIXES
from feedspiders.files import delete_file, names_in, read_if_present, replace_file
from feedspiders.health.feed import forget_alert
from feedspiders.history.after_visit import addresses_digest
from feedspiders.history.model import History
from feedspiders.site import Site
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home


def mark_removed(home: Home, definitions: Definitions) -> None:
    """Note which stores have no definition. Without that, a new site would look like an edit of the old one."""
    for name in set(home.stored_names()).difference(definitions.written, names_in(home.removed_marks)):
        with home.locked(name):
            # A site that was added after the definitions were read has a store that is newer than they are.
            if definitions.is_current:
                replace_file(str(home.removed_marks / name), b"")


def clear_reused_names(home: Home, definitions: Definitions) -> None:
    """Deal with the leftovers of each removed site whose name is defined again."""
    for name in definitions.written.keys() & names_in(home.removed_marks):
        try:
            site = definitions.site(name)
        except DefinitionError:
            continue
        if definitions.is_current:
            clear_leftovers(home, site)


def clear_leftovers(home: Home, site: Site) -> None:
    """For a site that is new in sites.json: delete what another site of its name left behind, but for a copy."""
    path = home.store_file(site.name)
    with home.locked(site.name):
        data = read_if_present(path)
        is_foreign = data is not None and not _belongs_to(site, read_history(home, site.name))
        if data is not None and is_foreign:
            replace_file(f"{path}.replaced", data)
            delete_files(home, site.name)
        delete_file(str(home.removed_marks / site.name))
    if is_foreign:
        forget_alert(home, site.name, time.time())


def _belongs_to(site: Site, history: History) -> bool:
    if history.record.addresses:
        return history.record.addresses == addresses_digest(site)
    # The first release did not record them, and a store that is rebuilt from its feed has only the feed's link.
    known_urls = {*history.notes.choices, history.about and history.about.link}
    return history.notes.list_digest == site.list_digest or not known_urls.isdisjoint(site.url)


def delete_files(home: Home, name: str) -> None:
    """The caller holds the site's lock. The feeds go first, since a store is rebuilt from a feed that remains."""
    feeds = (home.feed_path(name, format_name, private) for format_name in SUFFIXES for private in (False, True))
    access = str(home.session_file(name)), home.key_file(name), home.secret_mark(name)
    for path in (*feeds, *access, home.repeats_file(name), home.store_file(name)):
        delete_file(path)
