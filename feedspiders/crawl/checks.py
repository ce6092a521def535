"""What needs a look after a crawl, in words that say what to do."""

from collections import Counter
from collections.abc import Sequence

from feedspiders.crawl.drafts import Draft
from feedspiders.crawl.paging import Reading
from feedspiders.extract.loader import narrowed
from feedspiders.history.model import Entry
from feedspiders.markup.text import clean_text, counted, shorten
from feedspiders.site import SELECTOR_KEYS, Site, key_of

# The fields that an Entry holds under other or further names.
_STORED_AS = {
    "description": ("description", "description_digest"),
    "link": ("link", "linkless"),
    "guid": ("site_id",),
    "date": ("date_text_digest",),
}


class FieldCheck:
    """Which fields stopped matching. One that few items had may be absent by chance, so it is not watched."""

    def __init__(self, reading: Reading) -> None:
        matches: Counter[str] = Counter()
        for page in reading.pages:
            matches.update(page.found.listing.matches)
        values = [row.values for page in reading.pages for row in page.found.listing.rows]
        rows = len(values)
        for field, pattern in reading.site.patterns.items():
            # A title or link stays whole where its pattern does not fit, so nothing is lost there.
            if matches[field] and field not in ("title", "link"):
                matches[f"patterns.{field}"] = sum(bool(narrowed(field, one.get(field, []), pattern)) for one in values)
        watched = reading.history.notes.fields
        missing = [field for field, count in matches.items() if rows and not count]
        self.lost = [field for field in missing if field in watched]
        self.never_matched = [field for field in missing if field not in watched]
        common = [field for field, count in matches.items() if count * 2 >= rows]
        self.watched = (*common, *self.lost) if rows else watched

    def problems(self, site: Site) -> list[str]:
        if not self.lost:
            return []
        if site.spider:
            return [f'the spider "{site.spider}" no longer gives a {" or ".join(self.lost)}; compare it with the page']
        keys = ", ".join(map(key_of, self.lost))
        return [f"{keys} stopped matching; correct it, or run `feedspiders repair {site.name}`"]

    def keep_lost_values(self, entry: Entry, stored: Entry) -> None:
        """A selector that stopped matching takes nothing away from the items that it gave values to."""
        for field in (name.removeprefix("patterns.") for name in self.lost):
            if field in SELECTOR_KEYS:
                for name in _STORED_AS.get(field, (field,)):
                    setattr(entry, name, getattr(stored, name))
            elif field in stored.fields:
                entry.fields[field] = stored.fields[field]

    def remarks(self, site: Site) -> list[str]:
        return [
            f"{key_of(field)} matches nothing"
            for field in self.never_matched
            if field in site.field_selectors or field.startswith("patterns.")
        ]


def date_problems(drafts: Sequence[Draft], listed: Sequence[Entry], is_order_known: bool) -> list[str]:
    """An odd unreadable date among many is a badge such as "New" in the date's place, and no fault."""
    texts: dict[str, list[str]] = {"ambiguous": [], "unreadable": []}
    dated = 0
    for draft, entry in zip(drafts, listed, strict=True):
        if draft.dates:
            dated += 1
            if entry.dating in texts:
                texts[entry.dating].append(shorten(clean_text(draft.dates[-1]), 60))
    problems = []
    if (ambiguous := texts["ambiguous"]) and not is_order_known:
        problems.append(f'the date "{ambiguous[0]}" could be day or month first; set date_order to "DMY" or "MDY"')
    if (unreadable := texts["unreadable"]) and len(unreadable) * 2 >= dated:
        problems.append(
            f'{len(unreadable)} of {dated} dates could not be read, such as "{unreadable[0]}";'
            " check date_selector, or set date_format or language"
        )
    return problems


def id_problems(reading: Reading, distinct: Sequence[Draft]) -> list[str]:
    site = reading.site
    if not site.has_own_ids:
        return []
    links = {draft.entry.link for page in reading.pages for draft in page.drafts}
    if len(links) <= 2 * len(distinct):
        return []
    key = "guid_selector" if site.guid_selector else "the guid"
    return [f"{key} makes {counted(len(distinct), 'item')} of {len(links)} with different links; give each its own id"]


def filter_problems(reading: Reading, kept: Sequence[Draft]) -> list[str]:
    """A filter that needs a field which nothing gives would keep the feed empty for good."""
    site, rows = reading.site, [row for page in reading.pages for row in page.found.listing.rows]
    if kept or not rows:
        return []
    # A field with a selector may be a badge that no item has today.
    given = {"", "title", "link", *site.field_selectors, *site.templates}.union(*(row.values for row in rows))
    lacking = {key: [field for field in getattr(site, key) if field not in given] for key in ("below", "above")}
    if given.isdisjoint(site.include):
        lacking["include"] = list(site.include)
    return [
        f'no item has the field "{fields[0]}", so "{key}" turns them all away; correct it, or give the field a selector'
        for key, fields in lacking.items()
        if fields
    ]


def paging_remarks(reading: Reading) -> list[str]:
    first = reading.pages[0].found.listing if reading.pages else None
    return ["next_selector gives no link"] if reading.site.next_selector and first and not first.next_url else []
