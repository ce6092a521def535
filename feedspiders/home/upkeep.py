"""Making a home, and removing, resetting and cleaning its sites.

The files of a site that was taken out of sites.json by hand stay, so that it goes on where it was if it is put back.
Another site of the same name must not inherit them.
"""

import json
import time
from pathlib import Path

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters.feed import SUFFIXES
from feedspiders.files import delete_file, make_folder, names_in, read_if_present, replace_file
from feedspiders.health.feed import forget_alert
from feedspiders.history.after_visit import addresses_digest
from feedspiders.history.model import History
from feedspiders.site import NAME, Site
from feedspiders.site.definitions import Definitions
from feedspiders.site.schema import sites_schema
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home
from feedspiders.store.publishing import clean, has_feed, publish_merged

_SCHEMA_FILE = "sites.schema.json"
_STARTER_FILES = {
    "scrapy.cfg": "[settings]\ndefault = feedspiders.settings\n",
    "sites.json": f'{{\n  "$schema": "./{_SCHEMA_FILE}",\n  "defaults": {{ "interval": "1h" }},\n  "sites": {{}}\n}}\n',
}


def init_home(home: Home) -> list[Path]:
    """Write the files that are missing, and give them. Only the schema is ever replaced."""
    created = [home.root / name for name in _STARTER_FILES if not (home.root / name).exists()]
    for path in created:
        if path == home.sites_file and (sites := read_if_present(str(home.last_good_sites))):
            # An empty file would soon replace the service's last good copy too.
            replace_file(str(path), sites, home.last_good_sites.stat().st_mode & 0o777)
        else:
            replace_file(str(path), _STARTER_FILES[path.name].encode())
    replace_file(str(home.root / _SCHEMA_FILE), json.dumps(sites_schema(), indent=2).encode() + b"\n")
    make_folder(home.output)
    return created


def delete_site_files(home: Home, name: str) -> None:
    """Delete the feeds, history and login of a site that is no longer defined."""
    # An entry with a wrong name has no files, and its name must not be taken for a path.
    if NAME.fullmatch(name):
        with home.locked(name):
            _delete_files(home, name)
        forget_alert(home, name, time.time())


def reset_site(home: Home, name: str) -> None:
    """Forget a site's history and its login. Its feed stays until the next good crawl."""
    Definitions.read(home.sites_file).require(name)
    if NAME.fullmatch(name):
        with home.locked(name):
            replace_file(home.reset_mark(name), b"")
            for path in (home.store_file(name), home.repeats_file(name), str(home.session_file(name))):
                delete_file(path)


def clean_sites(home: Home, definitions: Definitions, names: list[str] | None = None) -> tuple[int, list[StoreError]]:
    """Drop expired items now. Gives their number, and the errors of the sites that could not be cleaned."""
    now, dropped, errors = time.time(), 0, []
    sites = definitions.validate()[0]
    for site in sorted(sites, key=lambda site: bool(site.merge)):
        try:
            if site.merge and dropped and has_feed(home, site.name):
                publish_merged(home, site, definitions, now)
            elif not site.merge and (names is None or site.name in names):
                dropped += clean(home, site, now)
        except StoreError as error:
            errors.append(error)
    return dropped, errors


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
            _delete_files(home, site.name)
        delete_file(str(home.removed_marks / site.name))
    if is_foreign:
        forget_alert(home, site.name, time.time())


def _belongs_to(site: Site, history: History) -> bool:
    if history.record.addresses:
        return history.record.addresses == addresses_digest(site)
    # Only a crawl records them. A store that `choose` began has a choice, and one rebuilt from its feed has a link.
    known_urls = {*history.notes.choices, history.about and history.about.link}
    return history.notes.list_digest == site.list_digest or not known_urls.isdisjoint(site.url)


def _delete_files(home: Home, name: str) -> None:
    """The caller holds the site's lock. The feeds go first, since a store is rebuilt from a feed that remains."""
    feeds = (home.feed_path(name, format_name, private) for format_name in SUFFIXES for private in (False, True))
    access = str(home.session_file(name)), home.key_file(name), home.secret_mark(name)
    for path in (*feeds, *access, home.repeats_file(name), home.store_file(name)):
        delete_file(path)
