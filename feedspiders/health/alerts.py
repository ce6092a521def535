"""What the health feed says: once that a site broke, and once that it recovered.

Sites that have the same news at about the same time share one entry and one message.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from copy import deepcopy
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field

from feedspiders.health.status import SiteStatus
from feedspiders.history.messages import NAMED_ITEMS, Message, still_worth_sending
from feedspiders.history.model import Entry
from feedspiders.history.schedule import usual_wait
from feedspiders.history.state import State
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text, digest
from feedspiders.problems import Reason, as_problem, joined

# So many sites with the same news within this time share one entry.
_GROUP_SIZE, _GROUP_SECONDS = 5, 2 * 3600

_DAY = 86400
_KEPT_ENTRIES, _KEPT_SECONDS = 200, 7 * _DAY
_KEPT_CHANGES_SECONDS = 30 * _DAY
_STEADY_CRAWLS = 4
_NO_MORE = "nothing more is said until it is steady"


class Event(StrEnum):
    """What an entry tells of, where that is not a site's `State`. The values are stored."""

    RECOVERED = "well"
    FLAPPING = "flapping"
    UNSTORED = "unstored"
    NODE_DOWN = "down"
    NOTICE = "notice"
    MADE_PRIVATE = "moved"


# Trouble that comes and goes without anybody's doing.
_CAN_FLAP = (State.FAILED, State.EMPTY, State.PARTIAL, Event.UNSTORED, Event.NODE_DOWN)

# For one site, and for several.
_HEADLINES: dict[str, tuple[str, str]] = {
    State.EMPTY: ("gives no items", "give no items"),
    State.PARTIAL: ("needs a look", "need a look"),
    State.UNSURE: ("may follow the wrong thing", "may follow the wrong thing"),
    State.FAILED: ("keeps failing", "keep failing"),
    State.STALE: ("has gone quiet", "have gone quiet"),
    State.INVALID: ("has a wrong definition", "have wrong definitions"),
    Event.UNSTORED: ("cannot be stored", "cannot be stored"),
    Event.NODE_DOWN: ("takes no jobs", "take no jobs"),
    Event.FLAPPING: ("keeps breaking and recovering", "keep breaking and recovering"),
    Event.NOTICE: ("has been repaired", "have been repaired"),
    Event.MADE_PRIVATE: ("is private now", "are private now"),
    Event.RECOVERED: ("has recovered", "have recovered"),
}


class News(NamedTuple):
    cause: Reason
    link: str


class Group(Struct):
    """The sites that came into one state lately."""

    began: float
    # How many of them got entries of their own, before there were enough for a shared one.
    singles: int = 0
    # For the sites in the shared entry: each one's cause by its name, and the kinds of cause among them.
    causes: dict[str, str] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)

    def is_open(self, now: float) -> bool:
        return 0 <= now - self.began < _GROUP_SECONDS


class Finding(NamedTuple):
    state: State | Event
    cause: Reason = ""
    link: str = ""
    # A site whose trouble returns within this time is flapping. It stops once it has kept one state for as long.
    steady_after: float = _DAY
    # See `SiteDone.notice`.
    notice: Reason = ""


# Trouble with the file as a whole is reported under this name.
SITES_FILE = "sites.json"
SITES_FILE_IS_WELL = Finding(Event.RECOVERED, "It can be read again.")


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
    # The open group of each state.
    groups: dict[str, Group] = field(default_factory=dict)
    # Private sites share entries only with each other.
    private_groups: dict[str, Group] = field(default_factory=dict)
    unsent: list[Message] = field(default_factory=list)
    # By an entry's guid: the sites that it is about.
    subjects: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The guids of the entries about private sites. They stay unpublished after such a site is removed.
    withheld: list[str] = field(default_factory=list)
    # By the guid of an entry about one site: its cause, for the pages to word.
    causes: dict[str, Reason] = field(default_factory=dict)
    # The codes of the problems that were told of each `partial` site.
    codes: dict[str, list[str]] = field(default_factory=dict)


def finding_of(status: SiteStatus) -> Finding | None:
    """What the health feed should say of a site. None while it is too early to say, as after a single failure."""
    site, record, (state, cause, is_settled) = status.site, status.record, status.standing
    if site is None:
        return Finding(state, cause)
    # The last crawl says nothing about a definition that was edited since.
    if not is_settled or state is State.NEW or (record.setback or record).definition != site.digest:
        return None
    steady_after = max(_DAY, _STEADY_CRAWLS * usual_wait(site, record.last_attempt or 0))
    finding = Finding(state, cause, site.url[0] if site.url else "", steady_after, record.notice)
    return finding if state.needs_a_look else finding._replace(state=Event.RECOVERED, cause="It works again.")


def is_news(health: Health, name: str, finding: Finding) -> bool:
    """Whether it differs from what the health feed last said of the site."""
    return (
        finding.state != health.alerts.get(name, Event.RECOVERED)
        or _has_new_cause(health, name, finding)
        or _notice_digest(finding) != health.notices.get(name, "")
    )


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
            told = health.codes.pop(name, [])
            if news.state is State.PARTIAL:
                health.codes[name] = sorted({*told, *as_problem(news.cause).codes})
        if finding.notice and _notice_digest(finding) != health.notices.get(name):
            by_state[Event.NOTICE][name] = News(finding.notice, finding.link)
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
        for entry, message in _entries_for(groups, state, alike, now, overview) if alike else ():
            health.entries = [entry, *(other for other in health.entries if other.guid != entry.guid)]
            health.subjects[entry.guid] = message.earlier_sites + message.sites
            if len(health.subjects[entry.guid]) == 1:
                health.causes[entry.guid] = alike[message.sites[0]].cause
            health.unsent.append(message)


def without_site(before: Health, name: str) -> Health:
    health = deepcopy(before)
    for by_name in (health.alerts, health.changes, health.notices, health.codes):
        by_name.pop(name, None)
    return health


def _notice_digest(finding: Finding) -> str:
    return digest(str(finding.notice)) if finding.notice else ""


def _has_new_cause(health: Health, name: str, finding: Finding) -> bool:
    """A site may stay `partial` for years over a trifle, which must not hide that it now loses items."""
    told = health.codes.get(name)
    return finding.state is State.PARTIAL and told is not None and not set(as_problem(finding.cause).codes) <= set(told)


def _news_of(health: Health, name: str, finding: Finding, now: float) -> Finding | None:
    """Notes a change of state, and gives what there is to say about it."""
    told, changes = health.alerts.get(name, Event.RECOVERED), health.changes.get(name, [])
    lately = [change for change in changes if 0 <= now - change.at < finding.steady_after]
    if told == Event.FLAPPING and finding.state in (*_CAN_FLAP, Event.RECOVERED):
        if changes and changes[-1].state == finding.state:
            return None if lately else finding
        health.changes[name] = [Change(finding.state, now)]
        return None
    if finding.state == told:
        return finding if _has_new_cause(health, name, finding) else None
    health.changes[name] = [*lately, Change(finding.state, now)]
    if finding.state in _CAN_FLAP and any(change.state == finding.state for change in lately):
        return finding._replace(state=Event.FLAPPING, cause=joined(finding.cause, _NO_MORE))
    return finding


def _tidy(health: Health, now: float) -> None:
    health.alerts = {name: state for name, state in health.alerts.items() if state != Event.RECOVERED}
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
    health.causes = {guid: cause for guid, cause in health.causes.items() if guid in kept}
    health.withheld = [guid for guid in health.withheld if guid in kept]
    health.unsent = still_worth_sending(health.unsent, now)


def _entries_for(
    groups: dict[str, Group], state: str, sites: Mapping[str, News], now: float, overview: str
) -> Iterator[tuple[Entry, Message]]:
    """An entry with the guid of an earlier one replaces it. `groups`, by state, is brought up to date."""
    group = groups.get(state)
    if group is None or not group.is_open(now):
        group = groups[state] = Group(now)
    if group.causes:
        # Readers do not announce an entry again, so only sites with the same kind of cause may join it.
        if joining := {name: news for name, news in sites.items() if _kind_of(news.cause) in group.kinds}:
            yield _shared(group, state, joining, now, overview)
        sites = {name: news for name, news in sites.items() if name not in joining}
        is_shared = len(sites) >= _GROUP_SIZE
        if is_shared:
            group = groups[state] = Group(now)
    elif not (is_shared := group.singles + len(sites) >= _GROUP_SIZE):
        group.singles += len(sites)
    if is_shared:
        yield _shared(group, state, sites, now, overview)
    else:
        yield from (_single(name, state, news, now) for name, news in sites.items())


def _kind_of(cause: Reason) -> str:
    return " ".join(as_problem(cause).codes) or str(cause)


def _single(name: str, state: str, news: News, now: float) -> tuple[Entry, Message]:
    entry = _entry(f"{name} {_HEADLINES[state][0]}", state, [str(news.cause)], news.link, digest(name, state, now), now)
    text = f"{clean_text(str(news.cause))}\n{news.link}".strip()
    return entry, Message(entry.guid, now, entry.title, (text,), sites=(name,))


def _shared(group: Group, state: str, sites: Mapping[str, News], now: float, overview: str) -> tuple[Entry, Message]:
    earlier = tuple(group.causes)
    group.causes |= {name: str(news.cause) for name, news in sites.items()}
    group.kinds = sorted({*group.kinds, *(_kind_of(news.cause) for news in sites.values())})
    first, count, (for_one, for_several) = next(iter(group.causes)), len(group.causes), _HEADLINES[state]
    more = " more" if group.singles else ""
    title = f"{count:,}{more} sites {for_several}" if count > 1 else f"{first} {for_one}, like others"
    names_by_cause = defaultdict(list)
    for name, cause in group.causes.items():
        names_by_cause[cause].append(name)
    lines = [clean_text(f"{', '.join(names)}: {cause}") for cause, names in names_by_cause.items()]
    link = overview or next(iter(sites.values())).link
    entry = _entry(title, state, lines, link, digest(state, group.began, first), group.began)
    parts, left_out = tuple(lines[:NAMED_ITEMS]), max(len(lines) - NAMED_ITEMS, 0)
    message_id = digest(entry.guid, now, *sites)
    return entry, Message(message_id, now, entry.title, parts, left_out, sites=tuple(sites), earlier_sites=earlier)


def _entry(title: str, state: str, lines: list[str], link: str, key: str, at: float) -> Entry:
    return Entry(
        title=clean_text(title),
        link=link,
        guid=f"urn:feedspiders:health:{key}",
        date=int(at),
        description="<br>".join(text_to_html(clean_text(line)) for line in lines),
        categories=(state,),
    )
