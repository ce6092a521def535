"""What the health feed says: once that a site broke, and once that it recovered."""

from collections import defaultdict
from collections.abc import Container, Mapping
from copy import deepcopy
from typing import NamedTuple

from msgspec import Struct, field

from feedspiders.health.entries import Group, News, entries_for
from feedspiders.health.state import TROUBLE, Condition
from feedspiders.history.messages import Message, still_worth_sending
from feedspiders.history.model import Entry
from feedspiders.history.record import Record
from feedspiders.history.schedule import usual_wait
from feedspiders.markup.text import digest
from feedspiders.site import Site

_DAY = 86400
_KEPT_ENTRIES, _KEPT_SECONDS = 200, 7 * _DAY
_KEPT_CHANGES_SECONDS = 30 * _DAY
_STEADY_CRAWLS = 4
# Trouble that comes and goes without anybody's doing.
_CAN_FLAP = ("failed", "empty", "partial", "unstored", "down")


class Finding(NamedTuple):
    # One of TROUBLE, or "well", "unstored", or "down" for a node.
    state: str
    cause: str = ""
    link: str = ""
    # Trouble that returns within this time is flapping, which ends when a state has lasted as long.
    steady_after: float = _DAY
    # See `SiteDone.notice`.
    notice: str = ""


# Trouble with the file as a whole is reported under this name.
SITES_FILE = "sites.json"
SITES_FILE_IS_WELL = Finding("well", "It can be read again.")


class Change(Struct, array_like=True):
    state: str
    at: float


class Health(Struct, omit_defaults=True):
    """The format of the health feed's store."""

    version: int
    # The sites whose trouble has been reported, and its kind.
    alerts: dict[str, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    # Each site's latest changes of state, oldest first.
    changes: dict[str, list[Change]] = field(default_factory=dict)
    # The digest of each site's last notice.
    notices: dict[str, str] = field(default_factory=dict)
    # By state.
    groups: dict[str, Group] = field(default_factory=dict)
    # Private sites share entries only with each other.
    private_groups: dict[str, Group] = field(default_factory=dict)
    unsent: list[Message] = field(default_factory=list)
    # By an entry's guid: the sites that it is about.
    subjects: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The guids of the entries about private sites. They stay unpublished after such a site is removed.
    withheld: list[str] = field(default_factory=list)


def finding_of(site: Site, condition: Condition, record: Record) -> Finding | None:
    """None while it is open how the site is, as before its first crawl or after a single failure."""
    if not condition.is_settled or condition.state == "new":
        return None
    state, cause = (condition.state, condition.cause) if condition.state in TROUBLE else ("well", "It works again.")
    steady_after = max(_DAY, _STEADY_CRAWLS * usual_wait(site, record.last_attempt or 0))
    return Finding(state, cause, site.url[0] if site.url else "", steady_after, str(record.notice))


def is_news(health: Health, name: str, finding: Finding) -> bool:
    """Whether `announce` may do anything about it."""
    return finding.state != health.alerts.get(name, "well") or _notice_digest(finding) != health.notices.get(name, "")


def announce(
    before: Health, findings: Mapping[str, Finding], now: float, overview: str = "", private: Container[str] = ()
) -> Health:
    """Add entries for the sites whose state differs from the one last reported. Shared ones link to `overview`."""
    findings = {name: finding for name, finding in findings.items() if is_news(before, name, finding)}
    if not findings:
        return before
    health = deepcopy(before)
    by_state: dict[str, dict[str, News]] = defaultdict(dict)
    for name, finding in findings.items():
        if news := _news_of(health, name, finding, now):
            by_state[news.state][name] = News(news.cause, news.link)
            health.alerts[name] = news.state
        if finding.notice and _notice_digest(finding) != health.notices.get(name):
            by_state["notice"][name] = News(finding.notice, finding.link)
        health.notices[name] = _notice_digest(finding)
    for state, sites in by_state.items():
        add_entries(health, state, sites, now, overview, private)
    _tidy(health, now)
    return health


def add_entries(
    health: Health, state: str, sites: Mapping[str, News], now: float, overview: str, private: Container[str]
) -> None:
    for groups, is_private in ((health.groups, False), (health.private_groups, True)):
        alike = {name: news for name, news in sites.items() if (name in private) == is_private}
        for entry, message in entries_for(groups, state, alike, now, overview) if alike else ():
            health.entries = [entry, *(other for other in health.entries if other.guid != entry.guid)]
            health.subjects[entry.guid] = message.earlier_sites + message.sites
            health.unsent.append(message)


def without_site(before: Health, name: str) -> Health:
    health = deepcopy(before)
    for by_name in (health.alerts, health.changes, health.notices):
        by_name.pop(name, None)
    return health


def _notice_digest(finding: Finding) -> str:
    return finding.notice and digest(finding.notice)


def _news_of(health: Health, name: str, finding: Finding, now: float) -> Finding | None:
    """Notes a change of state, and gives what there is to say about it."""
    told, changes = health.alerts.get(name, "well"), health.changes.get(name, [])
    lately = [change for change in changes if 0 <= now - change.at < finding.steady_after]
    if told == "flapping" and finding.state in (*_CAN_FLAP, "well"):
        if changes and changes[-1].state == finding.state:
            return None if lately else finding
        health.changes[name] = [Change(finding.state, now)]
        return None
    if finding.state == told:
        return None
    health.changes[name] = [*lately, Change(finding.state, now)]
    if finding.state in _CAN_FLAP and any(change.state == finding.state for change in lately):
        return finding._replace(state="flapping", cause=f"{finding.cause}; nothing more is said until it is steady")
    return finding


def _tidy(health: Health, now: float) -> None:
    health.alerts = {name: state for name, state in health.alerts.items() if state != "well"}
    health.notices = {name: notice for name, notice in health.notices.items() if notice}
    health.changes = {
        name: changes
        for name, changes in health.changes.items()
        if name in health.alerts or now - changes[-1].at < _KEPT_CHANGES_SECONDS
    }
    health.groups = {state: group for state, group in health.groups.items() if group.is_open(now)}
    health.private_groups = {state: group for state, group in health.private_groups.items() if group.is_open(now)}
    health.entries = [
        entry for rank, entry in enumerate(health.entries) if rank < _KEPT_ENTRIES or now - entry.date < _KEPT_SECONDS
    ]
    kept = {entry.guid for entry in health.entries}
    health.subjects = {guid: names for guid, names in health.subjects.items() if guid in kept}
    health.withheld = [guid for guid in health.withheld if guid in kept]
    health.unsent = still_worth_sending(health.unsent, now)
