"""What the sources with selectors share: noticing a redesign, and finding the list again after one."""

from collections.abc import Iterator

from msgspec.structs import replace

from feedspiders.errors import RedesignError
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.site import Site, field_of
from feedspiders.sources.base import Source
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.surroundings import is_aside, is_bygone, is_displaced, missed_link, stands_alone

# By their keys in sites.json, where an extra field is "fields.NAME".
Selectors = dict[str, str]

_ALWAYS_REPAIRED = ("item_selector", "title_selector", "link_selector")


def selectors_of(site: Site, choice: Choice) -> tuple[str, Selectors]:
    """The item selector, and each field's. Repaired ones go ahead of written ones, and those ahead of detected ones."""
    selectors = choice.selectors | site.list_selectors | choice.repaired
    return selectors.pop("item_selector"), {field_of(key): selector for key, selector in selectors.items()}


def is_sound(found: Found, reader: UrlReader) -> bool:
    listing = found.listing
    return reader.known.go_on_in(listing) and not _lost_fields(found, reader) and not is_displaced(listing, reader)


class SelectorSource(Source):
    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        """The page's main list. Like `find_again`, this runs in a thread."""
        return None

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        """The list that holds `reader.known`."""
        return None

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.item_selector else None

    async def found_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found:
        found = await super().found_in(document, reader, choice)
        if found.listing.rows and found.listing.rows[0].node is not None:
            is_alone = stands_alone(found.listing) or bool(missed_link(found.listing, reader))
            found.choice = replace(choice, stood_alone=is_alone)
        return found

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        site, known = reader.site, reader.known
        is_edited = reader.history.notes.identity_digest != site.identity_digest
        if is_edited or not site.auto_repair:
            choice = replace(choice, repaired={})
        found = await (self.read_or_render if site.item_selector else self.read)(reader, choice)
        if not known or (site.item_selector and is_edited):
            return found if found.listing.rows or site.item_selector else None
        if earlier := await self._as_before(found, reader):
            return earlier
        if is_sound(found, reader):
            return found
        if better := await self._after_redesign(found, reader):
            return better
        if link := missed_link(found.listing, reader):
            advice = f"run `feedspiders repair {site.name}`, or edit item_selector"
            found.problems.append(f"the selectors pass over {link}, which looks like a new item; {advice}")
        # A busy list may turn over completely between two crawls, but its links still look the same.
        if found.listing.rows and (known.are_in(found.listing) or known.resemble(found.listing)):
            return found
        if site.item_selector and known.are_unlike(found.listing):
            await reader.refuse_wall(found.document)
            raise RedesignError(
                f"what the selectors match on {reader.url} is nothing like the known items;"
                f" if it is right, run `feedspiders reset {site.name}`"
            )
        return found if site.item_selector else None

    async def _as_before(self, found: Found, reader: UrlReader) -> Found | None:
        """The list by the selectors that a redesign replaced, if they work again. It may have been a passing fault."""
        choice, known = found.choice, reader.known
        if not (choice and found.document and (choice.repaired or choice.earlier)):
            return None
        before = replace(choice, selectors=choice.earlier or choice.selectors, repaired={}, earlier={})
        again = await self.found_in(found.document, reader, before)
        if _lost_fields(again, reader) or not known.resemble(again.listing):
            return None
        # The old selectors may still match all but the newest items, which have the new look.
        has_the_news = known.count_new(again.listing) >= known.count_new(found.listing)
        return again if has_the_news and not known.have_moved(again.listing, found.listing) else None

    async def _after_redesign(self, found: Found, reader: UrlReader) -> Found | None:
        """Raises RedesignError if written selectors match the wrong things, and may not be replaced."""
        site = reader.site
        if site.item_selector and not (found.listing.rows or site.auto_repair or site.allow_empty):
            return None  # The site is `empty` whatever a search would find.
        better = await self.better_list(found, reader)
        if not (better and better.choice and better.choice.repaired):
            return better
        if site.auto_repair:
            changes = ", ".join(f'{key} "{selector}"' for key, selector in better.choice.repaired.items())
            better.notice = (
                f"The selectors stopped finding the list on {reader.url}, so the feed goes on with {changes};"
                f" to save that, run `feedspiders repair {site.name} --apply`"
            )
            return better
        if _has_moved(found.listing, better.listing, reader):
            raise RedesignError(
                f"the selectors no longer match the known items, though their list is still on {reader.url};"
                f" run `feedspiders repair {site.name}`"
            )
        return None

    async def better_list(self, found: Found, reader: UrlReader) -> Found | None:
        """The known list, if `found` is something else or has lost a field that can be had again."""
        assert found.document and found.choice
        known, listing = reader.known, found.listing
        again = await self.known_list_in(found.document, reader, found.choice)
        if not again and not listing.rows and (rendered := reader.document) and rendered is not found.document:
            again = await self.known_list_in(rendered, reader, found.choice.in_browser())
        # With allow_empty the list may really be empty, while a few of its items linger elsewhere on the page.
        if not again or (reader.site.allow_empty and not listing.rows and not known.go_on_in(again.listing)):
            return None
        # Events that are over and jobs that are filled move down the page, while their list stays where it was.
        is_in_place = listing.rows and known.resemble(listing) and not is_aside(listing)
        if is_in_place and is_bygone(again.listing.rows[-1]) and not is_bygone(listing.rows[-1]):
            return None
        if missed_link(listing, reader) and known.count_new(again.listing) and known.go_on_in(again.listing):
            return again
        is_as_long = len(again.listing.rows) * 2 > len(listing.rows)
        mends_fields = is_as_long and len(_lost_fields(again, reader)) < len(_lost_fields(found, reader))
        return again if mends_fields or _has_moved(listing, again.listing, reader) else None

    async def known_list_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        """The list that holds the known items or, after a full turnover, the main one if it is built like them."""
        known, page = reader.known, document.page

        async def read_with(selectors: Selectors | None) -> Found | None:
            found = None
            for trial in _ways_to_use(selectors, reader.site, choice) if selectors else ():
                if is_sound(found := await self.found_in(document, reader, trial), reader):
                    break
            return found if found and found.listing.rows else None

        holder = await read_with(await reader.compute(lambda: self.find_again(page, reader)))
        if holder is None or len(holder.listing.rows) * 2 <= len(known.listed) or is_displaced(holder.listing, reader):
            # So short a list may be a "most read" box, beside a main list whose items are all new.
            main = await read_with(await reader.compute(lambda: self.detect(page, reader)))
            holder = main if main and known.are_followed_by(main.listing) else holder
        if holder and reader.site.allow_empty and is_bygone(holder.listing.rows[0]):
            return None  # The list is empty, and these are the items that it had.
        if holder:
            holder.is_vouched_for = True
        return holder

    def no_match(self, reader: UrlReader) -> str:
        return f'item_selector "{reader.site.item_selector}" gives no items on {reader.url}'

    def why_empty(self, reader: UrlReader) -> str:
        if not reader.site.item_selector:
            return super().why_empty(reader)
        return f"{self.no_match(reader)}; set allow_empty if that is normal; test selectors with `feedspiders preview`"


def _ways_to_use(selectors: Selectors, site: Site, choice: Choice) -> Iterator[Choice]:
    """Written selectors that still work should stay, so the smallest repairs come first."""
    written = site.list_selectors
    if not site.item_selector and selectors != choice.selectors:
        is_other_list = selectors["item_selector"] != choice.selectors.get("item_selector")
        choice = replace(choice, selectors=selectors, earlier=choice.selectors if is_other_list else {})
    choice = replace(choice, repaired={})
    yield choice
    wanted = {*written, *_ALWAYS_REPAIRED} if site.item_selector else written if site.auto_repair else ()
    changes = {key: selector for key, selector in selectors.items() if key in wanted and selector != written.get(key)}
    for key in filter(written.__contains__, changes):
        yield replace(choice, repaired={key: changes[key]})
    yield replace(choice, repaired=changes)


def _has_moved(old: Listing, new: Listing, reader: UrlReader) -> bool:
    went_aside = is_aside(old) and is_displaced(old, reader) and not is_aside(new)
    return went_aside or reader.known.have_moved(old, new)


def _lost_fields(found: Found, reader: UrlReader) -> list[str]:
    """Those that most items had at the last crawl, and none has now."""
    return [field for field in reader.history.notes.fields if found.listing.matches.get(field) == 0]
