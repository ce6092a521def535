"""What the user's pipelines make of a visit's items, written back into its entries."""

import dataclasses
from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.loader import load_item, values_of
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import Entry
from feedspiders.history.state import State
from feedspiders.items import FeedItem
from feedspiders.markup.text import clean_text, counted
from feedspiders.problems import joined, problem
from feedspiders.site import Site


def revise(done: SiteDone, items: Mapping[str, FeedItem], failures: Mapping[str, str]) -> SiteDone:
    """`items` and `failures` are by the guids that the items were yielded with. An item in neither was dropped."""
    yielded = {entry.guid: entry.as_item(done.site.name) for entry in done.listed or () if entry.guid in done.fresh}
    if items == yielded and not failures:
        return done
    stored = {entry.guid: entry for entry in done.basis.known}
    revised: dict[str, Entry] = {}
    failures = dict(failures)
    for entry in done.listed or ():
        guid = entry.guid
        if guid in items and guid not in failures and items[guid] != yielded.get(guid):
            try:
                entry = _revised(entry, items[guid], stored, done)
            except ValueError as error:
                failures[guid] = str(error)
        if guid in failures and guid in stored:
            # It stays as it was. Without a fingerprint, the next crawl yields it again.
            revised[guid] = replace(stored[guid], fingerprint="", last_seen=None)
        elif guid not in failures and (guid in items or guid not in done.fresh):
            revised.setdefault(entry.guid, entry)
    done = dataclasses.replace(done, listed=list(revised.values()))
    if not failures:
        return done
    failed = problem(
        "pipeline-failed",
        "a pipeline failed on {items}, which the next crawl tries again: {cause}",
        items=counted(len(failures), "item"),
        cause=clean_text(next(iter(failures.values()))),
    )
    if revised.keys() <= failures.keys():
        # Not one item came through, so the history stays as it was.
        notes = replace(done.basis.notes, snapshot=None, incomplete=True)
        return dataclasses.replace(done, outcome=State.FAILED, message=failed, listed=None, notes=notes)
    notes = replace(done.notes, snapshot=None, incomplete=True)
    return dataclasses.replace(done, outcome=State.PARTIAL, message=joined(failed, done.message), notes=notes)


def _revised(entry: Entry, item: FeedItem, stored: Mapping[str, Entry], done: SiteDone) -> Entry:
    """Raises ValueError for a value that cannot be used."""
    # The site's patterns and templates have been applied already.
    loaded = load_item(values_of(item), Site(name=done.site.name), entry.link)
    if loaded is None:
        raise ValueError("it left an item with no title, link or description")
    cleaned, dates = loaded
    revised = replace(entry)
    revised.take_content(cleaned)
    if (revised.title, revised.link) != (entry.title, entry.link):
        revised.original = entry.original or (entry.title, entry.link)
    # Readers have a known item under its guid and date, so those stay.
    if entry.guid not in stored:
        revised.guid = cleaned.guid or entry.guid
        if revised.guid in stored:
            revised.date = stored[revised.guid].date
        elif dates and item.date != entry.as_item(done.site.name).date:
            revised.date, revised.dating, revised.upcoming = _moment(dates, done), "page", ""
    return revised


def _moment(spellings: list[str], done: SiteDone) -> int:
    site = done.site
    now = datetime.fromtimestamp(done.at, ZoneInfo(site.timezone))
    date = DateReader(now, site.language or "", site.date_format, site.date_order).read(spellings)
    if date is None:
        raise ValueError(f'the date "{spellings[0]}" cannot be read; give a datetime')
    return int(date.timestamp())
