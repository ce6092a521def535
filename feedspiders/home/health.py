"""The health feed's files."""

import logging
from collections.abc import Callable, Mapping

from feedspiders.exporters.feed import Feed
from feedspiders.exporters.rss import render_rss
from feedspiders.history.health import Finding, Health, announce
from feedspiders.history.model import STORE_VERSION
from feedspiders.home.files import read_if_present, replace_file
from feedspiders.home.paths import HEALTH, Home
from feedspiders.home.recovery import history_from_feed
from feedspiders.home.store import DamagedStore, decode_store, save_store, set_aside

logger = logging.getLogger(__name__)

_DEFAULT_LINK = "http://127.0.0.1:8080/"


def report_health(
    home: Home,
    findings: Mapping[str, Finding],
    now: float,
    public_url: str | None = None,
    look_again: Callable[[str], Finding | None] | None = None,
) -> None:
    """Announce what changed. The feed is written even with no entries, so that it can be subscribed to early.

    `look_again` gives a site's present state, for findings that may be old by now.
    """
    store_file, feed_file = home.store_file(HEALTH), home.feed_file(HEALTH)
    with home.locked(HEALTH):
        before, is_sound = _read(home, now)
        if look_again:
            changed = [name for name, finding in findings.items() if finding.state != before.alerts.get(name, "well")]
            findings = {name: finding for name in changed if (finding := look_again(name))}
        health = announce(before, findings, now)
        if health is not before or not is_sound:
            save_store(store_file, health)
        feed = Feed(
            title="feedspiders: health",
            link=public_url or _DEFAULT_LINK,
            description="Says when a site breaks, why and what to do, and when it recovers.",
            updated=max((entry.date for entry in health.entries), default=0),
            entries=health.entries,
            address=f"{public_url.rstrip('/')}/{HEALTH}" if public_url else "",
        )
        if (rss := render_rss(feed)) != read_if_present(feed_file):
            replace_file(feed_file, rss)


def forget_alert(home: Home, name: str, now: float) -> None:
    """For a site that is removed, so that a later one of that name does not "recover"."""
    with home.locked(HEALTH):
        health, _ = _read(home, now)
        if health.alerts.pop(name, None):
            save_store(home.store_file(HEALTH), health)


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
    states = {entry.title.partition(" ")[0]: entry.categories[0] for entry in reversed(entries) if entry.categories}
    return Health(STORE_VERSION, {name: state for name, state in states.items() if state != "well"}, entries), False
