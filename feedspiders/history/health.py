"""What the health feed says: once that a site broke, and once that it recovered."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct, field

from feedspiders.extract.markup import text_to_html
from feedspiders.extract.text import clean_text, digest
from feedspiders.history.model import Entry
from feedspiders.history.record import Record
from feedspiders.site import Site

FAILURES_BEFORE_ALERT = 3

_KEPT_ENTRIES = 200
_KEPT_SECONDS = 7 * 86400
_HEADLINES = {
    "empty": "gives no items",
    "partial": "needs a look",
    "failed": "keeps failing",
    "stale": "has gone quiet",
    "invalid": "has a wrong definition",
    "unstored": "cannot be stored",
    "well": "has recovered",
}


class Finding(NamedTuple):
    # A key of _HEADLINES.
    state: str
    cause: str = ""
    link: str = ""


# Trouble with the file as a whole is reported under this name.
SITES_FILE = "sites.json"
SITES_FILE_IS_WELL = Finding("well", "It can be read again.")


class Health(Struct, omit_defaults=True):
    """The format of the health feed's store."""

    version: int
    # The sites whose trouble has been reported, and its kind.
    alerts: dict[str, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)


def examine(site: Site, record: Record, now: float) -> Finding | None:
    """How the site is, or None while that is open, as after a single failure."""
    link = site.url[0] if site.url else ""
    if record.outcome == "failed":
        advice = f"{record.message}. It failed {record.failures} times running; check that the page opens in a browser."
        return Finding("failed", advice, link) if record.failures >= FAILURES_BEFORE_ALERT else None
    if record.outcome in ("empty", "partial"):
        return Finding(record.outcome, record.message, link)
    if site.stale_after and record.last_new and now - record.last_new > site.stale_after:
        since = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(record.last_new))
        advice = f"Nothing new has come since {since}. Check whether the list has moved, or raise stale_after."
        return Finding("stale", advice, link)
    return Finding("well", "It works again.", link) if record.outcome else None


def announce(health: Health, findings: Mapping[str, Finding], now: float) -> Health:
    """Add an entry for each site whose state differs from the one last reported."""
    alerts, news = dict(health.alerts), []
    for name, finding in findings.items():
        if finding.state != alerts.get(name, "well"):
            alerts[name] = finding.state
            news.append(
                Entry(
                    title=clean_text(f"{name} {_HEADLINES[finding.state]}"),
                    link=finding.link,
                    guid=f"urn:feedspiders:health:{digest(name, finding.state, now)}",
                    date=int(now),
                    description=text_to_html(clean_text(finding.cause)),
                    categories=(finding.state,),
                )
            )
    if not news:
        return health
    entries = news + health.entries
    kept = [entry for rank, entry in enumerate(entries) if rank < _KEPT_ENTRIES or now - entry.date < _KEPT_SECONDS]
    return Health(health.version, {name: state for name, state in alerts.items() if state != "well"}, kept)
