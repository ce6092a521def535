"""The health feed's files."""

import logging
from collections.abc import Callable, Mapping

from feedspiders.exporters.feed import Feed
from feedspiders.exporters.rss import render_rss
from feedspiders.files import read_if_present, replace_file
from feedspiders.health.alerts import SITES_FILE, Finding, Health, announce, is_news, without_site
from feedspiders.history.model import STORE_VERSION
from feedspiders.site import NAME
from feedspiders.store.histories import DamagedStore, decode_store, save_store, set_aside
from feedspiders.store.paths import HEALTH, Home
from feedspiders.store.recovery import history_from_feed

logger = logging.getLogger(__name__)

_DEFAULT_SERVICE = "http://127.0.0.1:8080"


def report_health(
    home: Home,
    findings: Mapping[str, Finding],
    now: float,
    public_url: str | None = None,
    look_again: Callable[[str], Finding | None] | None = None,
) -> set[str]:
    """Announce what changed, and give the ids of the messages that wait to be sent.

    The feed is written even with no entries, so that it can be subscribed to early. `look_again` gives a site's
    present state, for findings that may be old by now.
    """
    store_file, feed_file = home.store_file(HEALTH), home.feed_file(HEALTH)
    with home.locked(HEALTH):
        before, is_sound = _read(home, now)
        service = _service_address(home, public_url)
        news = {}
        for name in (name for name, finding in findings.items() if is_news(before, name, finding)):
            if finding := look_again(name) if look_again else findings[name]:
                page = _page_of(name, service or _DEFAULT_SERVICE)
                news[name] = finding._replace(link=page if service else finding.link or page)
        health = announce(before, news, now, service and f"{service}/")
        if health != before or not is_sound:
            save_store(store_file, health)
        feed = Feed(
            title="feedspiders: health",
            link=public_url or f"{service or _DEFAULT_SERVICE}/",
            description="Says when a site breaks, why and what to do, and when it recovers.",
            updated=max((entry.date for entry in health.entries), default=0),
            entries=health.entries,
            address=f"{public_url.rstrip('/')}/{HEALTH}" if public_url else "",
        )
        if (rss := render_rss(feed)) != read_if_present(feed_file):
            replace_file(feed_file, rss)
    return {message.id for message in health.unsent}


def amend_health(home: Home, now: float, change: Callable[[Health], Health]) -> Health:
    with home.locked(HEALTH):
        before, _ = _read(home, now)
        if (health := change(before)) != before:
            save_store(home.store_file(HEALTH), health)
        return health


def forget_alert(home: Home, name: str, now: float) -> None:
    """For a site that is removed, so that a later one of that name does not "recover"."""
    amend_health(home, now, lambda health: without_site(health, name))


def save_service_address(home: Home, address: str) -> None:
    """From now on, entries link to the service's pages, whichever process writes them."""
    with home.locked(HEALTH):
        replace_file(_address_file(home), address.rstrip("/").encode())


def _service_address(home: Home, public_url: str | None) -> str:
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
        return decode_store(data, Health, path), True
    except DamagedStore as error:
        logger.warning("%s; it was kept as %s, and rebuilt from the health feed", error, set_aside(path, data))
    entries = history_from_feed(read_if_present(home.feed_file(HEALTH)) or b"", now).entries
    # An entry that several sites share does not say which, so they are announced once more at worst.
    states = {entry.title.partition(" ")[0]: entry.categories[0] for entry in reversed(entries) if entry.categories}
    alerts = {name: state for name, state in states.items() if state not in ("well", "notice")}
    return Health(STORE_VERSION, alerts, entries), False
