"""Storing and writing the health feed, and keeping private sites out of the published one."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache

from msgspec.structs import replace

from feedspiders.errors import DefinitionError, FeedspidersError, StoreError
from feedspiders.exporters.feed import Feed
from feedspiders.exporters.rss import render_rss
from feedspiders.files import read_if_present, replace_file
from feedspiders.health.alerts import (
    SITES_FILE,
    SITES_FILE_IS_WELL,
    Event,
    Finding,
    Health,
    News,
    add_entries,
    announce,
    finding_of,
    is_news,
    without_site,
)
from feedspiders.health.status import SiteStatus, status_of
from feedspiders.history.model import STORE_VERSION, Entry
from feedspiders.history.state import State
from feedspiders.problems import Problem, Reason
from feedspiders.site import NAME
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import DamagedStore, decode_store, save_store, set_aside
from feedspiders.store.migration import health_without_keys
from feedspiders.store.paths import HEALTH, Home
from feedspiders.store.privacy import OWNER_ONLY, close_private_folders, why_private
from feedspiders.store.recovery import history_from_feed

logger = logging.getLogger(__name__)

_NO_TROUBLE = (Event.RECOVERED, Event.NOTICE, Event.MADE_PRIVATE)
TITLE = "feedspiders: health"
DEFAULT_SERVICE = "http://127.0.0.1:8080"


def report_health(
    home: Home,
    findings: Mapping[str, Finding],
    now: float,
    definitions: Definitions | None = None,
    look_again: Callable[[str], Finding | None] | None = None,
    moved: Mapping[str, Problem] | None = None,
) -> set[str]:
    """Announce what changed, and give the ids of the messages that wait to be sent.

    The feed is written even with no entries, so that it can be subscribed to early. `look_again` gives a site's
    present state, for findings that may be old by now. `moved` tells of the feeds that have just left output/.
    """
    definitions = definitions or Definitions({}, home.sites_file)
    private = _PrivateSites(home, definitions)
    with home.locked(HEALTH):
        before, is_sound = _read(home, now)
        service = service_address(home, definitions.public_url)
        overview, news = service and f"{service}/", {}
        for name in (name for name, finding in findings.items() if is_news(before, name, finding)):
            if finding := look_again(name) if look_again else findings[name]:
                page = _page_of(name, service or DEFAULT_SERVICE)
                news[name] = finding._replace(link=page if service else finding.link or page)
        health = announce(before, news, now, overview, private)
        if moved:
            health = deepcopy(health)
            told = {name: News(why, _page_of(name, service or DEFAULT_SERVICE)) for name, why in moved.items()}
            add_entries(health, Event.MADE_PRIVATE, told, now, overview, private)
        health = replace(health, withheld=[entry.guid for entry in health.entries if private.are_in(entry, health)])
        if health != before or not is_sound:
            save_store(home.store_file(HEALTH), health)
        _write_feeds(home, health, definitions.public_url, service or DEFAULT_SERVICE)
    return {message.id for message in health.unsent}


class Findings:
    """What one crawl has found, gathered so that sites which break together share an entry."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._findings: dict[str, Finding] = {}
        # The sites whose stores hold what was found.
        self._recorded: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._findings)

    def note_sites_file(self, error: FeedspidersError | None) -> None:
        self._findings[SITES_FILE] = Finding(State.INVALID, error.problem) if error else SITES_FILE_IS_WELL

    def note_status(self, status: SiteStatus) -> None:
        if finding := finding_of(status):
            self._findings[status.name] = finding
            self._recorded.add(status.name)

    def note_error(self, name: str, error: FeedspidersError) -> None:
        if isinstance(error, DefinitionError | StoreError):
            state = State.INVALID if isinstance(error, DefinitionError) else Event.UNSTORED
            self._findings[name] = Finding(state, error.problem)

    def report(self, definitions: Definitions) -> bool:
        """Write the health feed, and say whether any of its entries wait to be sent."""
        findings, self._findings = self._findings, {}

        def look_again(name: str) -> Finding | None:
            """Another crawl may have visited the site since this one did, or the user may have edited it."""
            if name not in self._recorded:
                return findings[name]
            return finding_of(status_of(self._home, definitions, name)) if name in definitions.written else None

        return bool(report_health(self._home, findings, time.time(), definitions, look_again))


def _write_feeds(home: Home, health: Health, public_url: str | None, service: str) -> None:
    """The one in output/ tells nothing of private sites. Once there are such entries, private/ has the whole feed."""
    link = public_url or f"{service}/"

    def write(entries: list[Entry], is_private: bool) -> None:
        feed = Feed(
            title=TITLE,
            link=link,
            description="Says when a site breaks, why and what to do, and when it recovers.",
            updated=max((entry.date for entry in entries), default=0),
            entries=entries,
            address=f"{public_url.rstrip('/')}/{HEALTH}" if public_url and not is_private else "",
        )
        path = home.feed_path(HEALTH, "rss", is_private)
        if (rss := render_rss(feed)) != read_if_present(path):
            replace_file(path, rss, OWNER_ONLY if is_private else None)

    write(_public_entries(health, link), is_private=False)
    if health.withheld or home.has_private_feed(HEALTH):
        close_private_folders(home)
        write(health.entries, is_private=True)


def amend_health(home: Home, now: float, change: Callable[[Health], Health]) -> Health:
    with home.locked(HEALTH):
        before, _ = _read(home, now)
        if (health := change(before)) != before:
            save_store(home.store_file(HEALTH), health)
        return health


def causes_by_guid(home: Home, with_private: bool) -> dict[str, Reason]:
    """The problems behind the entries that are about one site."""
    with suppress(StoreError):
        path = home.store_file(HEALTH)
        health = decode_store(read_if_present(path) or b"", Health, path)
        # The published stand-in for an entry about a private site has that entry's guid.
        shown = health.causes.keys() - (() if with_private else health.withheld)
        return {guid: health.causes[guid] for guid in shown if len(health.subjects.get(guid, ())) == 1}
    return {}


def forget_alert(home: Home, name: str, now: float) -> None:
    """For a site that is removed, so that a later one of that name does not "recover"."""
    amend_health(home, now, lambda health: without_site(health, name))


def save_service_address(home: Home, address: str) -> None:
    """From now on, entries link to the service's pages, whichever process writes them."""
    with home.locked(HEALTH):
        replace_file(_address_file(home), address.rstrip("/").encode())


def service_address(home: Home, public_url: str | None) -> str:
    """Empty in a home where the service has never run."""
    seen = (read_if_present(_address_file(home)) or b"").decode(errors="replace")
    published = (public_url or "").rstrip("/")
    return published.removesuffix("/feeds") if seen and published.endswith("/feeds") else seen


def _address_file(home: Home) -> str:
    return str(home.service_state / "address.txt")


def _page_of(name: str, service: str) -> str:
    return f"{service}/sites/{name}" if NAME.fullmatch(name) and name != SITES_FILE else f"{service}/"


def _read(home: Home, now: float) -> tuple[Health, bool]:
    path = home.store_file(HEALTH)
    data = read_if_present(path)
    if data is None:
        return Health(STORE_VERSION), True
    try:
        return decode_store(health_without_keys(data), Health, path), True
    except DamagedStore as error:
        logger.warning("%s; it was kept as %s, and rebuilt from the health feed", error, set_aside(path, data))
    entries = history_from_feed(read_if_present(home.feed_file(HEALTH)) or b"", now).entries
    # An entry that several sites share does not say which, so they are announced once more at worst.
    states = {entry.title.partition(" ")[0]: entry.categories[0] for entry in reversed(entries) if entry.categories}
    alerts = {name: state for name, state in states.items() if state not in _NO_TROUBLE}
    withheld = [entry.guid for entry in entries] if home.has_private_feed(HEALTH) else []
    return Health(STORE_VERSION, alerts, entries, withheld=withheld), False


class _PrivateSites:
    """The sites whose entries are not published. A merged feed is one if a member is, since it quotes their trouble."""

    def __init__(self, home: Home, definitions: Definitions) -> None:
        @cache
        def is_private(name: str) -> bool:
            if name not in definitions.written:
                return bool(NAME.fullmatch(name)) and home.has_private_feed(name)
            if why_private(home, definitions, name):
                return True
            try:
                return any(map(is_private, definitions.site(name).merge))
            except DefinitionError:
                return False

        self._is_private = is_private

    def __contains__(self, name: object) -> bool:
        return self._is_private(name)

    def are_in(self, entry: Entry, health: Health) -> bool:
        # An entry that was rebuilt from the feed, or is from an earlier release, has no subjects. Any word may be one.
        names = health.subjects.get(entry.guid) or NAME.findall(f"{entry.title} {entry.description}")
        return entry.guid in health.withheld or any(name in self for name in names)


def _public_entries(health: Health, link: str) -> list[Entry]:
    withheld = set(health.withheld)
    return [
        _needs_a_look(entry, link) if entry.guid in withheld else entry
        for entry in health.entries
        if entry.guid not in withheld or Event.RECOVERED not in entry.categories
    ]


def _needs_a_look(entry: Entry, link: str) -> Entry:
    advice = "Run feedspiders status, or read the whole entry in the service or in private/_health.xml."
    return Entry("A private site needs a look", link, entry.guid, entry.date, advice)
