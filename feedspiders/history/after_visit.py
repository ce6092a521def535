"""What a visit found, and the history that follows from it."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.merge import adopt, expire, merge
from feedspiders.history.messages import Message, NewItem, still_worth_sending
from feedspiders.history.model import About, Entry, History
from feedspiders.history.notes import Notes
from feedspiders.history.record import GOOD_OUTCOMES, Crawl, Record, with_crawl
from feedspiders.history.state import State
from feedspiders.markup.text import counted, digest
from feedspiders.problems import Reason, as_problem
from feedspiders.site import Site

CHART_DAYS = 28
# A date without a time, in a zone that nobody named, may lie this far before the moment at which its item appeared.
_DATES_LAG = 2 * 86400
# A site without `notify` remembers this many of the items that its filters keep out, for a merged feed with `notify`.
_TURNED_AWAY = 1_000


@dataclass(slots=True)
class SiteDone:
    """The end of one site's visit, which is published once its items have passed the pipelines."""

    site: Site
    # The history that the visit started from. Nothing in it may be changed in place.
    basis: History
    at: float
    outcome: State
    notes: Notes
    message: Reason = ""
    # What the site lists now, in the page's order. None if that was not read.
    listed: list[Entry] | None = None
    # The guids of those that are new or changed.
    fresh: set[str] = field(default_factory=set)
    about: About | None = None
    rules: Rules = field(default_factory=Rules)
    # See `merge`.
    withdrawn: Collection[str] = ()
    pages_read: Collection[str] | None = None
    # Those of `withdrawn` that can never return, and so are not remembered.
    forgotten: Collection[str] = ()
    not_before: float | None = None
    # News for the health feed that is no trouble. Each text gives one entry, however many crawls repeat it.
    notice: Reason = ""
    # See `Record.doubt`. An empty one ends the doubt, and None leaves it as it was.
    doubt: Reason | None = None
    has_gap: bool = False
    # What the site lists besides `listed`: the items that the filters or the limit kept out.
    turned_away: Collection[Entry] = ()
    # Of a merged feed: the `Record.no_news` of its members.
    no_news: Collection[str] = ()
    # Of a merged feed: the guids of each member that has had a good crawl.
    members: Mapping[str, Collection[str]] | None = None


def apply(history: History, done: SiteDone) -> tuple[History, list[Entry]]:
    """The history after a visit, and its new entries. `history` may be newer than the visit's basis."""
    overtaken = history.record.last_attempt != done.basis.record.last_attempt
    listed, arrived = done.listed, []
    if listed is not None:
        known = history.known
        if overtaken:
            listed = adopt(listed, recognise(listed, known, done.rules)[0], known, done.at)
        known_guids = {entry.guid for entry in known}
        arrived = list({entry.guid: entry for entry in listed if entry.guid not in known_guids}.values())
        after = merge(history, listed, done.at, done.site.retention, done.withdrawn, done.pages_read)
        if done.forgotten:
            after.remembered = [entry for entry in after.remembered if entry.guid not in done.forgotten]
        after.about = done.about or history.about or About()
    elif done.outcome in GOOD_OUTCOMES:
        after = expire(history, done.at, done.site.retention)
    else:
        after = history
    # Notes must fit the stored entries, so a visit that read no items leaves those of a crawl that overtook it.
    notes = done.notes if listed is not None or not overtaken else history.notes
    record = _recorded(history.record, done, len(after.entries), len(arrived))
    if history.notes.answers != done.basis.notes.answers:
        # The user has said meanwhile what to follow, and the next crawl sees to that.
        notes, record.doubt, record.definition = history.notes, history.record.doubt, history.record.definition
    if listed is None:
        record.turned_away, record.no_news = history.record.turned_away, history.record.no_news
    else:
        record.turned_away = tuple(
            map(_digest_of, islice(done.turned_away, None if done.site.notify else _TURNED_AWAY))
        )
        no_news = {*history.record.no_news, *done.no_news, *_there_before_edit(history, done, arrived)}
        record.no_news = tuple(entry.guid for entry in after.entries if entry.guid in no_news)
    if done.site.notify:
        news = _news(history, done, arrived, set(record.no_news))
        messages = [_message(done, after.about or About(), news)] if news else []
        record.unsent = still_worth_sending(history.record.unsent + messages, done.at)
        record.send_error = history.record.send_error if record.unsent else ""
    return replace(after, notes=notes, record=record), arrived


def _recorded(before: Record, done: SiteDone, items: int, arrived: int) -> Record:
    site, is_good = done.site, done.outcome in GOOD_OUTCOMES
    arrivals = before.arrivals
    if arrived:
        today, oldest = day_of(done.at), day_of(done.at - CHART_DAYS * 86400)
        arrivals = {day: count for day, count in arrivals.items() if oldest < day <= today}
        arrivals[today] = arrivals.get(today, 0) + arrived
    # A time that a wrong clock left in the future would keep the site from ever going stale.
    last_new = before.last_new and min(before.last_new, done.at)
    return Record(
        outcome=done.outcome,
        message=done.message or "",
        items=items,
        last_attempt=done.at,
        last_success=done.at if is_good else before.last_success,
        last_new=done.at if arrived or (is_good and last_new is None) else last_new,
        failures=before.failures + 1 if done.outcome == State.FAILED else 0,
        not_before=done.not_before,
        definition=site.digest,
        arrivals=arrivals,
        last_crawls=with_crawl(before.last_crawls, Crawl(done.at, done.outcome, done.message, items, arrived)),
        addresses=addresses_digest(site),
        members=None if done.members is None else tuple(done.members),
        notice=done.notice or (before.notice if before.definition == site.digest else ""),
        doubt=before.doubt if done.doubt is None else done.doubt or "",
        receivers=before.receivers,
        receiver_fault=before.receiver_fault,
        has_gap=done.has_gap,
    )


def addresses_digest(site: Site) -> str:
    return digest(site.written_url, site.merge)


def _there_before_edit(before: History, done: SiteDone, arrived: list[Entry]) -> list[str]:
    """A looser filter, a higher limit or more pages bring items that were there all along. These are their guids."""
    record = before.record
    if not before.about or (before.notes.definition, record.definition) == (done.notes.definition, done.site.digest):
        return []
    seen, long_ago = set(record.turned_away), (record.last_success or 0) - _DATES_LAG
    return [
        entry.guid
        for entry in arrived
        if _digest_of(entry) in seen or (entry.dating == "page" and entry.date < long_ago)
    ]


def _news(before: History, done: SiteDone, arrived: list[Entry], no_news: Collection[str]) -> list[Entry]:
    """The items that are new to the site too, and not only to its feed."""
    record = before.record
    is_edited = record.definition != done.site.digest
    if not before.about:
        return arrived if not is_edited and any(map(_found_nothing, record.last_crawls)) else []
    arrived = [entry for entry in arrived if entry.guid not in no_news]
    if done.members is None or before.record.members is None:
        return arrived
    # Nor is it news what a merged feed's new member brings.
    of_new_members = {
        guid for name, guids in done.members.items() if name not in before.record.members for guid in guids
    }
    return [entry for entry in arrived if entry.guid not in of_new_members]


def _found_nothing(crawl: Crawl) -> bool:
    """Whether the page was empty or missing. A page that did not answer may well have had items."""
    return crawl.outcome == State.EMPTY or not {"http-404", "http-410"}.isdisjoint(as_problem(crawl.message).codes)


def _digest_of(entry: Entry) -> str:
    on_page = entry.as_on_page()
    return digest(on_page.title, on_page.link)


def _message(done: SiteDone, about: About, arrived: list[Entry]) -> Message:
    site = done.site
    return Message(
        id=digest(done.at, arrived[0].guid),
        at=done.at,
        title=f"{site.title or about.title or site.name}: {counted(len(arrived), 'new item')}",
        sites=(site.name,),
        items=tuple(map(_new_item, arrived)),
    )


def _new_item(entry: Entry) -> NewItem:
    item = NewItem(**{name: getattr(entry, name) for name in NewItem.__struct_fields__})
    return replace(item, date=datetime.fromtimestamp(entry.date, UTC).isoformat())


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))
