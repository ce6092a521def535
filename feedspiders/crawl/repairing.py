"""New selectors for a site whose written ones no longer fit its pages."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from feedspiders.crawl.drafts import Drafter, read_dates
from feedspiders.crawl.visit import Visit
from feedspiders.errors import WallError
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import Entry, History
from feedspiders.history.notes import Choice
from feedspiders.history.state import State
from feedspiders.problems import Reason, key, problem
from feedspiders.site import key_of
from feedspiders.site.selectors import SelectorError
from feedspiders.sources.by_selectors import SelectorSource
from feedspiders.sources.choosing import BY_NAME
from feedspiders.sources.detection import Selectors
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.verdict import Verdict

_NOTHING_TO_REPAIR = "the stored items are still found, so there is nothing to repair"


@dataclass(slots=True)
class Repair:
    # OK with `changes`, UNCHANGED when none is needed, and else EMPTY or FAILED with why there is none.
    outcome: State
    message: Reason = ""
    changes: Selectors = field(default_factory=dict)
    # What the site gives with the changes.
    entries: list[Entry] = field(default_factory=list)
    hints: list[Reason] = field(default_factory=list)


async def propose_repair(done: SiteDone, visit: Visit) -> Repair:
    """From a forced visit of the site, with its history."""
    site = done.site
    source = BY_NAME.get("page" if site.kind == "auto" else site.kind)
    readers = [reader for reader in visit.readers if reader.document]
    if done.outcome == State.FAILED or not readers or not isinstance(source, SelectorSource):
        return Repair(State.FAILED, done.message or "the site's source is no page, so it has no selectors to repair")
    if not done.basis.known:
        cause, advice = "there are no stored items to look for", "try it with {command.preview}"
        return Repair(State.EMPTY, problem("nothing-stored", cause, advice, site=site.name))
    if not site.list_selectors:
        is_well = done.outcome != State.EMPTY
        return Repair(State.UNCHANGED, _NOTHING_TO_REPAIR) if is_well else Repair(State.EMPTY, done.message)
    firsts = {url.reader.written_url: url.first for url in visit.reading.urls}
    pages = [await _Trial.examine(source, reader, firsts.get(reader.written_url)) for reader in readers]
    changes = {name: text for page in pages for name, text in page.repair.items()}
    if not changes:
        return await _without_changes(pages)
    # Where only some of the site's pages were redesigned, a selector must fit the old design too.
    written = site.list_selectors
    for_both = {name: f"{written[name]}, {text}" if name in written else text for name, text in changes.items()}
    with suppress(SelectorError):  # Only CSS selectors can be joined with a comma.
        for trial in (changes, for_both):
            founds = [await page.read_with(trial) for page in pages]
            if all(page.is_served_by(found) for page, found in zip(pages, founds, strict=True)):
                return _proposal(trial, founds, readers[0])
    cause, advice = "the site's pages now need different selectors", "set {key.auto_repair}, or split the site"
    return Repair(State.EMPTY, problem("split-designs", cause, advice))


@dataclass(slots=True)
class _Trial:
    """One of the site's URLs: what the written selectors give there, and a better list if there is one."""

    source: SelectorSource
    reader: UrlReader
    as_written: Found
    better: Found | None

    @classmethod
    async def examine(cls, source: SelectorSource, reader: UrlReader, visited: Found | None) -> "_Trial":
        # A repair looks for the stored items even after an edit, and may replace any written selector.
        site, history = reader.site.model_copy(update={"auto_repair": True}), reader.history
        choices = {reader.written_url: Choice(source.name)} | history.notes.choices
        notes = structs.replace(history.notes, list_digest=site.list_digest, choices=choices)
        reader = replace(reader, site=site, history=structs.replace(history, notes=notes))
        document = (visited.document if visited and visited.listing.rows else None) or reader.document
        assert document
        choice = Choice(source.name, selectors=visited.choice.selectors if visited and visited.choice else {})
        found = replace(reader.nothing(), choice=choice, document=document)
        if site.item_selector or choice.selectors:
            found = await source.found_in(document, reader, choice)
        ruling, other = await source.judge(found, reader)
        return cls(source, reader, found, other if ruling.verdict is Verdict.MOVED else None)

    @property
    def repair(self) -> Selectors:
        return self.better.choice.repaired if self.better and self.better.choice else {}

    async def read_with(self, changes: Selectors) -> Found:
        best = self.better or self.as_written
        assert best.document and best.choice
        return await self.source.found_in(best.document, self.reader, structs.replace(best.choice, repaired=changes))

    def is_served_by(self, found: Found) -> bool:
        def items(one: Found) -> list[tuple[list[str] | None, ...]]:
            return [(row.values.get("title"), row.values.get("link")) for row in one.listing.rows]

        return items(found) == items(self.better or self.as_written)


async def _without_changes(pages: list[_Trial]) -> Repair:
    for page in pages:
        reader, comparison = page.reader, page.as_written.comparison
        if not comparison.fits:
            try:
                await reader.refuse_wall(page.as_written.document)
            except WallError as wall:
                return Repair(State.EMPTY, wall.problem)
            cause = "no list on {url} holds the stored items"
            advice = ("wait if it is under maintenance", "find new selectors with {command.preview}")
            return Repair(State.EMPTY, problem("no-repair", cause, *advice, url=reader.url, site=reader.site.name))
        if lost := [key(key_of(name)) for name in comparison.lost_fields]:
            cause = "nothing on {url} stands in for {keys}"
            return Repair(State.EMPTY, problem("no-field-repair", cause, "edit it by hand", url=reader.url, keys=lost))
    return Repair(State.UNCHANGED, _NOTHING_TO_REPAIR)


def _proposal(changes: Selectors, founds: list[Found], reader: UrlReader) -> Repair:
    drafter = Drafter(reader.site, History.new(), "", reuse=False)
    drafts = [draft for found in founds for draft in drafter.draft(found.listing, "")]
    read_dates(drafts, drafts, reader.site, reader.now, None)
    lost = dict.fromkeys(key_of(name) for found in founds for name, count in found.listing.matches.items() if not count)
    cause = "{name} matches nothing, and no replacement was found"
    hints: list[Reason] = [problem("no-field-repair", cause, "edit it by hand", name=key(name)) for name in lost]
    return Repair(State.OK, "", changes, [draft.entry for draft in drafts if draft.is_wanted], hints)
