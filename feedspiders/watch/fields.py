"""The `watch_fields` key: an item of its own for each change in a known item's field."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from msgspec import json

from feedspiders.extract.prices import PRICE, as_people_write, is_price_field, plainly_priced, price_in
from feedspiders.history.model import Entry, History
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import digest, html_to_text, shorten
from feedspiders.site import FIELD_ALIASES, SELECTOR_KEYS, Site
from feedspiders.watch.difference import replacement_html
from feedspiders.watch.price_changes import PriceRecord, change_of
from feedspiders.watch.stock import are_sold_out_badges, stock_in

# For each watched field, each item's last value by its guid. The key changes with the way in which the field is read.
WatchedValues = dict[str, dict[str, str]]

# The most characters of a value in an item's title. The description has all of it.
_IN_TITLE = 80
# A field's key with this ending holds the `PriceRecord`s of the items whose value has changed.
_RECORDS = " prices"
# A price field's key has this ending, to set its values apart from those that an earlier release read in another way.
_PRICE_READER = " 2"


def announce_changes(
    site: Site,
    history: History,
    listed: Sequence[Entry],
    fresh: Collection[str],
    turned_away: Mapping[str, Entry],
    now: float,
) -> tuple[list[Entry], WatchedValues]:
    """The entries that announce changes, and the values to keep for the next crawl.

    `fresh` are the guids of the listed entries that were read anew. `turned_away` holds the known items that a filter
    now rejects, by their guids: a price that leaves the limit and comes back has changed twice.
    """
    on_page = {entry.guid: entry for entry in listed} | dict(turned_away)
    # These are as the pipelines left them, which is no change on the page.
    untouched = {entry.guid for entry in history.entries if entry.last_seen is None} - {*fresh, *turned_away}
    known = {entry.guid for entry in history.known}
    changes: dict[str, list[tuple[str, str, str]]] = {}
    values: WatchedValues = {}
    for field in dict.fromkeys(FIELD_ALIASES.get(name, name) for name in site.watch_fields):
        key = _key_of(field, site)
        stored = history.notes.watched.get(key) or _from_earlier_reader(field, key, history.notes.watched, on_page)
        before = {guid: value for guid, value in stored.items() if guid in known}
        read = {
            guid: before[guid] if guid in untouched and guid in before else _value(entry, field)
            for guid, entry in on_page.items()
        }
        shared = [guid for guid in read if guid in before]
        was, is_now = [before[guid] for guid in shared], [read[guid] for guid in shared]
        if _vanished(was, is_now) or field == "date":
            read = {guid: value for guid, value in read.items() if value}
        values[key] = before | read
        records = {guid: text for guid, text in history.notes.watched.get(key + _RECORDS, {}).items() if guid in known}
        for guid in () if _vanished(is_now, was) else shared:
            old, new = before[guid], values[key][guid]
            if not _differs(old, new):
                continue
            if site.has_price_triggers:
                is_wanted, old, records[guid] = _triggered(field, old, new, records.get(guid), site)
                if not is_wanted:
                    continue
            changes.setdefault(guid, []).append((field, old, new))
        if records:
            values[key + _RECORDS] = records
    date = max([int(now), *(entry.date + 1 for entry in (*listed, *history.entries))]) if changes else 0
    return [_announcement(entry, changes[entry.guid], date) for entry in listed if entry.guid in changes], values


def _key_of(field: str, site: Site) -> str:
    # A template may put other fields into this one.
    inputs = site.field_selectors if field in site.templates else site.field_selectors.get(field)
    how = (inputs, site.patterns.get(field), site.templates.get(field), site.remove_selector, site.strip_params)
    return f"{field} {digest(how, site.list_digest, site.encoding)}{_PRICE_READER if is_price_field(field) else ''}"


def _from_earlier_reader(field: str, key: str, watched: WatchedValues, on_page: Mapping[str, Entry]) -> dict[str, str]:
    """The prices that an earlier release stored. One that may differ only by the way of reading becomes today's."""
    earlier = watched.get(key.removesuffix(_PRICE_READER), {}) if is_price_field(field) else {}
    today = {guid: _value(entry, field) for guid, entry in on_page.items() if guid in earlier}
    return {
        guid: today[guid] if _is_part_of(old, today[guid]) else old for guid, old in earlier.items() if guid in today
    }


def _is_part_of(old: str, new: str) -> bool:
    """Today's reader leaves out former prices, marks raised cents and rounds. It adds no word and no digit."""
    was, now = (re.findall(r"\d+|[^\W\d]+", re.sub(r"[.,]", "", text)) for text in (old, new))

    def was_there(part: str) -> bool:
        # A former price, or raised cents after a space, may have run into it or stood apart.
        is_joined = any(part in one and (len(one) >= 2 * len(part) or not part.isdigit()) for one in was)
        return part in was or is_joined or part in map("".join, pairwise(was))

    return as_people_write(old) == new or (bool(new) and all(map(was_there, now)))


def _triggered(field: str, old: str, new: str, stored: str | None, site: Site) -> tuple[bool, str, str]:
    """Whether `changes` and `min_change` want this change, the value that it counts from, and the record to store."""
    was, price = (price_in(text) if is_price_field(field) or re.search(PRICE, text) else None for text in (old, new))
    record = json.decode(stored, type=PriceRecord) if stored else PriceRecord().with_reading(was, site)
    change = change_of(record, price, stock_in(old), stock_in(new), site)
    is_wanted = change.is_wanted_by(site) or not (site.changes or was or price)
    start = str(change.old_price) if change.old_price and was and change.old_price.amount != was.amount else old
    return is_wanted, start, json.encode(record.with_reading(price, site, is_wanted)).decode()


def _value(entry: Entry, field: str) -> str:
    if field in ("description", "content"):
        return html_to_text(getattr(entry, field))
    if field == "categories":
        return ", ".join(sorted(entry.categories))
    if field == "date":
        return entry.upcoming  # A date that has passed is the entry's own, and never changes.
    return str(getattr(entry, field)) if field in SELECTOR_KEYS else entry.fields.get(field, "")


def _differs(old: str, new: str) -> bool:
    """A price that is only spelled in another way, as "£349" and "£ 349.00" are, is the same."""
    return old != new and plainly_priced(old) != plainly_priced(new)


def _vanished(before: list[str], after: list[str]) -> bool:
    """Whether most items had a value and none has. That is a selector's doing, unlike one lost "sold out" badge."""
    return not any(after) and sum(map(bool, before)) * 2 > len(before) and not are_sold_out_badges(before)


def _announcement(item: Entry, changes: list[tuple[str, str, str]], date: int) -> Entry:
    told = ", ".join(
        f"{field} {shorten(old, _IN_TITLE) or 'none'} → {shorten(new, _IN_TITLE) or 'none'}"
        for field, old, new in changes
    )
    description = "".join(f"<p>{text_to_html(field)}: {replacement_html(old, new)}</p>" for field, old, new in changes)
    guid = f"{item.guid}{'-' if '#' in item.guid else '#'}{digest(changes, date)}"
    title = f"{item.title}: {told}"
    return Entry(
        title, item.link, guid, date, description, image=item.image, fields=dict(item.fields), change_of=item.guid
    )
