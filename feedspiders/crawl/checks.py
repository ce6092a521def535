"""What needs a look after a crawl, in words that say what to do."""

from collections import Counter
from collections.abc import Sequence

from feedspiders.crawl.drafts import Draft
from feedspiders.crawl.paging import Reading
from feedspiders.extract.feed import is_feed
from feedspiders.extract.loader import narrowed
from feedspiders.extract.text import clean_text, counted, shorten
from feedspiders.history.model import Entry
from feedspiders.site import Site, key_of


class FieldCheck:
    """Which fields stopped matching. One that few items had may be absent by chance, so it is not watched."""

    def __init__(self, reading: Reading) -> None:
        matches: Counter[str] = Counter()
        for sheet in reading.sheets:
            matches.update(sheet.found.listing.matches)
        values = [row.values for sheet in reading.sheets for row in sheet.found.listing.rows]
        rows = len(values)
        for field, pattern in reading.fetch.site.patterns.items():
            # A title or link stays whole where its pattern does not fit, so nothing is lost there.
            if matches[field] and field not in ("title", "link"):
                matches[f"patterns.{field}"] = sum(bool(narrowed(field, one.get(field, []), pattern)) for one in values)
        watched = reading.history.notes.fields
        missing = [field for field, count in matches.items() if rows and not count]
        self.rotten = [field for field in missing if field in watched]
        self.never_matched = [field for field in missing if field not in watched]
        common = [field for field, count in matches.items() if count * 2 >= rows]
        self.watched = (*common, *self.rotten) if rows else watched

    def problems(self, site: Site) -> list[str]:
        if not self.rotten:
            return []
        keys = ", ".join(map(key_of, self.rotten))
        return [f"{keys} stopped matching; correct it, or run `feedspiders repair {site.name}`"]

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
    site = reading.fetch.site
    if not site.has_own_ids:
        return []
    links = {draft.entry.link for sheet in reading.sheets for draft in sheet.drafts}
    if len(links) <= 2 * len(distinct):
        return []
    key = "guid_selector" if site.guid_selector else "the guid"
    return [f"{key} makes {counted(len(distinct), 'item')} of {len(links)} with different links; give each its own id"]


def paging_remarks(reading: Reading) -> list[str]:
    first = reading.sheets[0].found.listing if reading.sheets else None
    return ["next_selector gives no link"] if reading.fetch.site.next_selector and first and not first.next_url else []


def why_empty(site: Site, reading: Reading) -> str:
    url, had_items = site.url[0], bool(reading.history.known)
    first = reading.firsts.get(url)
    if site.spider:
        return f'the spider "{site.spider}" finds no items on {url}; compare its extract method with the page'
    page = reading.page
    if page and site.kind in ("auto", "page") and not page.root_name and page.text.lstrip().startswith(("{", "[")):
        return f'{url} is JSON; set "source" to "json", and item_selector to the JMESPath of its list'
    if page and site.kind in ("auto", "feed") and is_feed(page):
        return f"the feed {url} has no items; set allow_empty if that is normal"
    if site.item_selector and site.kind in ("page", "json"):
        matched = f'item_selector "{site.item_selector}" gives no items on {url}'
        if had_items and site.kind == "page":
            return f"{matched}; if the page was redesigned, run `feedspiders repair {site.name}`"
        return f"{matched}; test selectors with `feedspiders preview`, or set allow_empty if that is normal"
    if had_items and first and first.choice:
        return (
            f"the list that was followed is gone from {url}, and no other holds its items;"
            f" if the site really changed, run `feedspiders reset {site.name}`"
        )
    sought = {"feed": "feed with items", "sitemap": "sitemap with pages", "jsonld": "JSON-LD list"}.get(
        site.kind, "list"
    )
    return f"no {sought} was found at {url}; check the address, or set item_selector"
