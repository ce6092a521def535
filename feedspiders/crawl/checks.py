"""What needs a look after a crawl, in words that say what to do."""

from collections import Counter
from collections.abc import Mapping, Sequence

from feedspiders.crawl.drafts import Draft
from feedspiders.crawl.reading import Reading
from feedspiders.extract.loader import narrowed
from feedspiders.history.model import Entry
from feedspiders.markup.text import clean_text, counted, shorten
from feedspiders.problems import Reason, key, problem
from feedspiders.site import SELECTOR_KEYS, Site, key_of
from feedspiders.watch.stock import are_sold_out_badges

# The characters of a date that a message quotes.
_QUOTED = 60
# The fields that an Entry holds under other or further names.
_STORED_AS = {
    "description": ("description", "description_digest"),
    "link": ("link", "linkless"),
    "guid": ("site_id",),
    "date": ("date_text_digest",),
}


class FieldCheck:
    """Which fields stopped matching. Only those that most items had count, since a rare one may be absent by chance."""

    def __init__(self, reading: Reading) -> None:
        matches: Counter[str] = Counter()
        for page in reading.pages:
            matches.update(page.found.listing.matches)
        rows = reading.rows
        for field, pattern in reading.site.patterns.items():
            # A title or link stays whole where its pattern does not fit, so nothing is lost there.
            if matches[field] and field not in ("title", "link"):
                matches[f"patterns.{field}"] = sum(
                    bool(narrowed(field, row.values.get(field, []), pattern)) for row in rows
                )
        watched = reading.history.notes.fields
        missing = [field for field, count in matches.items() if rows and not count]
        listed = [entry for entry in reading.history.entries if missing and entry.last_seen is None]
        self.lost = [
            field
            for field in missing
            if field in watched and not are_sold_out_badges(entry.fields.get(field, "") for entry in listed)
        ]
        self.never_matched = [field for field in missing if field not in watched]
        common = [field for field, count in matches.items() if count * 2 >= len(rows)]
        self.watched = (*common, *self.lost) if rows else watched

    def problems(self, site: Site) -> list[Reason]:
        if not self.lost:
            return []
        if site.spider:
            cause, advice = 'the spider "{spider}" no longer gives a {fields: or }', "compare it with the page"
            return [problem("fields-lost", cause, advice, spider=site.spider, fields=self.lost)]
        keys = [key(key_of(field)) for field in self.lost]
        return [
            problem("fields-lost", "{keys} stopped matching", "correct it, or {run.repair}", keys=keys, site=site.name)
        ]

    def keep_lost_values(self, entry: Entry, stored: Entry) -> None:
        """A selector that stopped matching takes nothing away from the items that it gave values to."""
        for field in (name.removeprefix("patterns.") for name in self.lost):
            # If its row were skipped next time, the kept value would count as a match.
            entry.markup_digest = ""
            if field in SELECTOR_KEYS:
                for name in _STORED_AS.get(field, (field,)):
                    setattr(entry, name, getattr(stored, name))
            elif field in stored.fields:
                entry.fields[field] = stored.fields[field]

    def remarks(self, site: Site) -> list[Reason]:
        return [
            problem("never-matched", "{name} matches nothing", name=key(key_of(field)))
            for field in self.never_matched
            if field in site.field_selectors or field.startswith("patterns.")
        ]


def date_problems(drafts: Sequence[Draft], listed: Sequence[Entry], is_order_known: bool) -> list[Reason]:
    """A few unreadable dates among many are no fault: they are badges such as "New" in the date's place."""
    texts: dict[str, list[str]] = {"ambiguous": [], "unreadable": []}
    dated = 0
    for draft, entry in zip(drafts, listed, strict=True):
        if draft.dates:
            dated += 1
            if entry.dating in texts:
                texts[entry.dating].append(shorten(clean_text(draft.dates[-1]), _QUOTED))
    problems: list[Reason] = []
    if (ambiguous := texts["ambiguous"]) and not is_order_known:
        cause, advice = 'the date "{text}" could be day or month first', 'set {key.date_order} to "DMY" or "MDY"'
        problems.append(problem("ambiguous-date", cause, advice, text=ambiguous[0]))
    if (unreadable := texts["unreadable"]) and len(unreadable) * 2 >= dated:
        cause = '{count} of {dated} dates could not be read, such as "{text}"'
        advice = "check {key.date_selector}, or set {key.date_format} or {key.language}"
        problems.append(
            problem("unreadable-dates", cause, advice, count=len(unreadable), dated=dated, text=unreadable[0])
        )
    return problems


def id_problems(reading: Reading, distinct: Sequence[Draft]) -> list[Reason]:
    site = reading.site
    if not site.has_own_ids:
        return []
    links = {draft.entry.link for page in reading.pages for draft in page.drafts}
    # An item may stand twice, as a lead and as a row, under two spellings of its link.
    if len(links) <= 2 * len(distinct):
        return []
    name = key("guid_selector") if site.guid_selector else "the guid"
    cause, items = "{name} makes {items} of {links} with different links", counted(len(distinct), "item")
    return [problem("shared-ids", cause, "give each its own id", name=name, items=items, links=len(links))]


def filter_problems(reading: Reading, kept: Sequence[Draft]) -> list[Reason]:
    """A filter that needs a field which nothing gives would keep the feed empty for good."""
    if kept or not reading.rows:
        return []
    site, rows = reading.site, reading.rows
    # A field with a selector may be a badge that no item has today.
    given = {"", "title", "link", *site.field_selectors, *site.templates}.union(*(row.values for row in rows))
    lacking = {name: [field for field in getattr(site, name) if field not in given] for name in ("below", "above")}
    if given.isdisjoint(site.include):
        lacking["include"] = list(site.include)
    cause = 'no item has the field "{field}", so "{name}" turns them all away'
    advice = "correct it, or give the field a selector"
    if (choice := reading.pages[0].found.choice) and choice.source == "text":
        cause = 'no {field} was found in the watched text, so "{name}" turns every change away'
        advice = "set {key.watch_selector} to the element with the price"
    return [
        problem("filter-lacks-field", cause, advice, field=fields[0], name=key(name))
        for name, fields in lacking.items()
        if fields
    ]


def paging_remarks(reading: Reading) -> list[Reason]:
    first = reading.pages[0].found.listing if reading.pages else None
    is_lost = reading.site.next_selector and first and not first.next_url
    return [problem("no-next-link", "{key.next_selector} gives no link")] if is_lost else []


def click_problems(clicks: Mapping[str, bool]) -> list[Reason]:
    """A button that used to do something may have been the way to a part of the list."""
    cause = "{key.click} ({selector}) used to work, and now finds nothing or has no effect"
    advice = "correct it, or take it out if the page no longer needs it"
    return [problem("click-lost", cause, advice, selector=one) for one, works in clicks.items() if not works]
