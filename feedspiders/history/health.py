"""What the health feed says: once that a site broke, and once that it recovered."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple

from msgspec import Struct, field

from feedspiders.extract.markup import text_to_html
from feedspiders.extract.text import clean_text, digest
from feedspiders.history.condition import TROUBLE, Condition, condition_of
from feedspiders.history.messages import NAMED_ITEMS, Message, still_worth_sending
from feedspiders.history.model import Entry
from feedspiders.history.record import Record
from feedspiders.history.schedule import usual_wait
from feedspiders.site import Site

_HOUR, _DAY = 3600, 86400
_KEPT_ENTRIES, _KEPT_SECONDS = 200, 7 * _DAY
_KEPT_CHANGES_SECONDS = 30 * _DAY
# So many sites with the same news within this time share one entry.
_GROUP_SIZE, _GROUP_SECONDS = 5, 2 * _HOUR
# Trouble that comes and goes without anybody's doing.
_CAN_FLAP = ("failed", "empty", "partial", "unstored", "down")
# For one site, and for several.
_HEADLINES = {
    "empty": ("gives no items", "give no items"),
    "partial": ("needs a look", "need a look"),
    "failed": ("keeps failing", "keep failing"),
    "stale": ("has gone quiet", "have gone quiet"),
    "invalid": ("has a wrong definition", "have wrong definitions"),
    "unstored": ("cannot be stored", "cannot be stored"),
    "down": ("takes no jobs", "take no jobs"),
    "flapping": ("keeps breaking and recovering", "keep breaking and recovering"),
    "notice": ("has been repaired", "have been repaired"),
    "well": ("has recovered", "have recovered"),
}


class Finding(NamedTuple):
    # A key of _HEADLINES.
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


class Group(Struct):
    """The sites that had the same news lately, with their causes."""

    began: float
    # The number that got entries of their own, before there were enough for a shared one.
    singles: int = 0
    causes: dict[str, str] = field(default_factory=dict)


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
    unsent: list[Message] = field(default_factory=list)


def finding_of(site: Site, condition: Condition, now: float, notice: str = "") -> Finding | None:
    """None while it is open how the site is, as before its first crawl or after a single failure."""
    if not condition.is_settled or condition.state == "new":
        return None
    state, cause = (condition.state, condition.cause) if condition.state in TROUBLE else ("well", "It works again.")
    return Finding(state, cause, site.url[0] if site.url else "", max(_DAY, 4 * usual_wait(site, now)), notice)


def is_news(health: Health, name: str, finding: Finding) -> bool:
    """Whether `announce` may do anything about it."""
    return finding.state != health.alerts.get(name, "well") or _notice_digest(finding) != health.notices.get(name, "")


def announce(before: Health, findings: Mapping[str, Finding], now: float, overview: str = "") -> Health:
    """Add entries for the sites whose state differs from the one last reported. Shared ones link to `overview`."""
    findings = {name: finding for name, finding in findings.items() if is_news(before, name, finding)}
    if not findings:
        return before
    health = deepcopy(before)
    by_state: dict[str, dict[str, Finding]] = defaultdict(dict)
    for name, finding in findings.items():
        if news := _news_of(health, name, finding, now):
            by_state[news.state][name] = news
            health.alerts[name] = news.state
        if finding.notice and _notice_digest(finding) != health.notices.get(name):
            by_state["notice"][name] = finding._replace(cause=finding.notice)
        health.notices[name] = _notice_digest(finding)
    for state, sites in by_state.items():
        _add_entries(health, state, sites, now, overview)
    _tidy(health, now)
    return health


def without_site(before: Health, name: str) -> Health:
    health = deepcopy(before)
    for by_name in (health.alerts, health.changes, health.notices):
        by_name.pop(name, None)
    return health


def examine(site: Site, record: Record, now: float) -> Finding | None:
    """An earlier name, until `add` uses the new one."""
    return finding_of(site, condition_of(site, record, now, {}), now)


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


def _add_entries(health: Health, state: str, sites: Mapping[str, Finding], now: float, overview: str) -> None:
    group = health.groups.get(state)
    if group is None or not 0 <= now - group.began < _GROUP_SECONDS:
        group = health.groups[state] = Group(now)
    for_one, for_several = _HEADLINES[state]
    if not group.causes and group.singles + len(sites) < _GROUP_SIZE:
        group.singles += len(sites)
        for name, finding in sites.items():
            entry = _entry(f"{name} {for_one}", state, [finding.cause], finding.link, digest(name, state, now), now)
            health.entries.insert(0, entry)
            text = f"{clean_text(finding.cause)}\n{entry.link}".strip()
            health.unsent.append(Message(entry.guid, now, entry.title, (text,), sites=(name,)))
        return
    # Sites that follow later join the entry under its guid, so that readers do not announce it again.
    earlier = tuple(group.causes)
    group.causes |= {name: finding.cause for name, finding in sites.items()}
    count, more = len(group.causes), " more" if group.singles else ""
    title = f"{count:,}{more} sites {for_several}" if count > 1 else f"{next(iter(sites))} {for_one}, like others"
    lines = _lines_by_cause(group.causes)
    link = overview or next(iter(sites.values())).link
    entry = _entry(title, state, lines, link, digest(state, group.began), group.began)
    health.entries = [entry, *(other for other in health.entries if other.guid != entry.guid)]
    parts, left_out = tuple(lines[:NAMED_ITEMS]), max(len(lines) - NAMED_ITEMS, 0)
    message_id = digest(entry.guid, now, *sites)
    health.unsent.append(Message(message_id, now, title, parts, left_out, sites=tuple(sites), earlier_sites=earlier))


def _lines_by_cause(causes: Mapping[str, str]) -> list[str]:
    names = defaultdict(list)
    for name, cause in causes.items():
        names[cause].append(name)
    return [clean_text(f"{', '.join(sites)}: {cause}") for cause, sites in names.items()]


def _entry(title: str, state: str, lines: list[str], link: str, key: str, at: float) -> Entry:
    return Entry(
        title=clean_text(title),
        link=link,
        guid=f"urn:feedspiders:health:{key}",
        date=int(at),
        description="<br>".join(text_to_html(clean_text(line)) for line in lines),
        categories=(state,),
    )


def _tidy(health: Health, now: float) -> None:
    health.alerts = {name: state for name, state in health.alerts.items() if state != "well"}
    health.notices = {name: notice for name, notice in health.notices.items() if notice}
    health.changes = {
        name: changes
        for name, changes in health.changes.items()
        if name in health.alerts or now - changes[-1].at < _KEPT_CHANGES_SECONDS
    }
    health.groups = {state: group for state, group in health.groups.items() if now - group.began < _GROUP_SECONDS}
    health.entries = [
        entry for rank, entry in enumerate(health.entries) if rank < _KEPT_ENTRIES or now - entry.date < _KEPT_SECONDS
    ]
    health.unsent = still_worth_sending(health.unsent, now)
