"""Making a home, and removing, resetting and cleaning its sites."""

import json
import time
from pathlib import Path

from feedspiders.errors import StoreError
from feedspiders.files import delete_file, make_folder, read_if_present, replace_file
from feedspiders.health.feed import forget_alert
from feedspiders.home.leftovers import delete_files
from feedspiders.site import NAME
from feedspiders.site.file.definitions import Definitions
from feedspiders.site.schema import sites_schema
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
            delete_files(home, name)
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
