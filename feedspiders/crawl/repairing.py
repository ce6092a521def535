"""New selectors for a site whose written ones no longer fit its pages."""

from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from feedspiders.crawl.dating import read_dates
from feedspiders.crawl.drafts import Drafter
from feedspiders.crawl.paging import Reading
from feedspiders.errors import WallError
from feedspiders.extract.rows import Listing
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Choice
from feedspiders.history.report import SiteDone
from feedspiders.site import key_of
from feedspiders.site.selectors import SelectorError
from feedspiders.sources.base import source_named
from feedspiders.sources.known_items import KnownItems
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.selected import Selectors, SelectorSource, is_sound

_NOTHING_TO_REPAIR = "the stored items are still found, so there is nothing to repair"


@dataclass(slots=True)
class Proposal:
    # "ok" with `changes`, "unchanged" when none is needed, and else "empty" or "failed" with why there is none.
    outcome: str
    message: str = ""
    changes: Selectors = field(default_factory=dict)
    # What the site gives with the changes.
    entries: list[Entry] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)


async def propose_repair(done: SiteDone, reading: Reading) -> Proposal:
    """From a forced visit of the site, with its history."""
    site = done.site
    source = source_named("page" if site.kind == "auto" else site.kind)
    readers = [reader for reader in reading.readers if reader.document]
    if done.outcome == "failed" or not readers or not isinstance(source, SelectorSource):
        return Proposal("failed", done.message or "the site's source is no page, so it has no selectors to repair")
    if not done.basis.known:
        return Proposal(
            "empty", f"there are no stored items to look for; try it with `feedspiders preview {site.name}`"
        )
    if not site.list_selectors:
        is_well = done.outcome != "empty"
        return Proposal("unchanged", _NOTHING_TO_REPAIR) if is_well else Proposal("empty", done.message)
    pages = [await _Page.examine(source, reader, reading.firsts.get(reader.written_url)) for reader in readers]
    changes = {key: text for page in pages for key, text in page.repair.items()}
    if not changes:
        return await _without_changes(pages)
    # Where only some of the site's pages were redesigned, a selector must fit the old design too.
    written = site.list_selectors
    for_both = {key: f"{written[key]}, {text}" if key in written else text for key, text in changes.items()}
    with suppress(SelectorError):  # Only CSS selectors can be joined with a comma.
        for trial in (changes, for_both):
            founds = [await page.read_with(trial) for page in pages]
            if all(page.is_served_by(found) for page, found in zip(pages, founds, strict=True)):
                return _proposal(trial, founds, readers[0])
    return Proposal("empty", "the site's pages now need different selectors; set auto_repair, or split the site")


@dataclass(slots=True)
class _Page:
    """One of the site's URLs: what the written selectors give there, and a better list if there is one."""

    source: SelectorSource
    reader: UrlReader
    as_written: Found
    better: Found | None

    @classmethod
    async def examine(cls, source: SelectorSource, reader: UrlReader, visited: Found | None) -> "_Page":
        # A repair looks for the stored items even after an edit, and may replace any written selector.
        reader.site = site = reader.site.model_copy(update={"auto_repair": True})
        reader.known = KnownItems(reader.history.known, site, reader.page_name)
        document = (visited.document if visited and visited.listing.rows else None) or reader.document
        assert document
        choice = Choice(source.name, selectors=visited.choice.selectors if visited and visited.choice else {})
        found = Found(Listing(reader.url, reader.url), choice, document)
        if site.item_selector or choice.selectors:
            found = await source.found_in(document, reader, choice)
        return cls(source, reader, found, None if is_sound(found, reader) else await source.better_list(found, reader))

    @property
    def repair(self) -> Selectors:
        return self.better.choice.repaired if self.better and self.better.choice else {}

    async def read_with(self, changes: Selectors) -> Found:
        best = self.better or self.as_written
        assert best.document and best.choice
        return await self.source.found_in(best.document, self.reader, replace(best.choice, repaired=changes))

    def is_served_by(self, found: Found) -> bool:
        def items(one: Found) -> list[tuple[list[str] | None, ...]]:
            return [(row.values.get("title"), row.values.get("link")) for row in one.listing.rows]

        return items(found) == items(self.better or self.as_written)


async def _without_changes(pages: list[_Page]) -> Proposal:
    for page in pages:
        reader, listing = page.reader, page.as_written.listing
        if not listing.rows or not (reader.known.are_in(listing) or reader.known.resemble(listing)):
            try:
                await reader.refuse_wall(page.as_written.document)
            except WallError as wall:
                return Proposal("empty", str(wall))
            advice = (
                f"wait if it is under maintenance; find new selectors with `feedspiders preview {reader.site.name}`"
            )
            return Proposal("empty", f"no list on {reader.url} holds the stored items; {advice}")
        if lost := [key_of(name) for name in reader.history.notes.fields if listing.matches.get(name) == 0]:
            return Proposal("empty", f"nothing on {reader.url} stands in for {', '.join(lost)}; edit it by hand")
    return Proposal("unchanged", _NOTHING_TO_REPAIR)


def _proposal(changes: Selectors, founds: list[Found], reader: UrlReader) -> Proposal:
    drafter = Drafter(reader.site, History.new(), "", reuse=False)
    drafts = [draft for found in founds for draft in drafter.draft(found.listing, "")]
    read_dates(drafts, drafts, reader.site, reader.now, None)
    lost = dict.fromkeys(key_of(name) for found in founds for name, count in found.listing.matches.items() if not count)
    hints = [f"{key} matches nothing, and no replacement was found; edit it by hand" for key in lost]
    return Proposal("ok", "", changes, [draft.entry for draft in drafts if draft.is_wanted], hints)
