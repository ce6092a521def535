"""The health feed's entries and their messages. Sites that have the same news together share one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field

from feedspiders.history.messages import NAMED_ITEMS, Message
from feedspiders.history.model import Entry
from feedspiders.history.state import State
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text, digest
from feedspiders.problems import Reason, as_problem

# So many sites with the same news within this time share one entry.
_GROUP_SIZE, _GROUP_SECONDS = 5, 2 * 3600


class Event(StrEnum):
    """What an entry tells of, where that is not a site's `State`. The values are stored."""

    RECOVERED = "well"
    FLAPPING = "flapping"
    UNSTORED = "unstored"
    NODE_DOWN = "down"
    NOTICE = "notice"
    MADE_PRIVATE = "moved"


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
    # The number that got entries of their own, before there were enough for a shared one.
    singles: int = 0
    # Of those in the shared entry.
    causes: dict[str, str] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)

    def is_open(self, now: float) -> bool:
        return 0 <= now - self.began < _GROUP_SECONDS


def entries_for(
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
