"""What the sources that read by selectors share: following a list through a redesign."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from feedspiders.errors import NoListError, RedesignError
from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.history.notes import Choice
from feedspiders.problems import Reason, problem
from feedspiders.site import Site, field_of
from feedspiders.sources.base import Source
from feedspiders.sources.detection import TO_SETTLE_IT, Selectors
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.verdict import Case, Comparison, Ruling, Verdict, judge

_ALWAYS_REPAIRED = ("item_selector", "title_selector", "link_selector")


def selectors_of(site: Site, choice: Choice) -> tuple[str, Selectors]:
    """The item selector, and each field's. Repaired ones go ahead of written ones, and those ahead of detected ones."""
    selectors = choice.selectors | site.list_selectors | choice.repaired
    return selectors.pop("item_selector"), {field_of(key): selector for key, selector in selectors.items()}


class SelectorSource(Source):
    finds_again = True

    def detect(self, page: Page, reader: UrlReader) -> Selectors | None:
        """The page's main list. Like `find_again`, this runs in a thread."""
        raise NotImplementedError

    def find_again(self, page: Page, reader: UrlReader) -> Selectors | None:
        """The list that holds `reader.known`."""
        raise NotImplementedError

    def is_api(self, choice: Choice) -> bool:
        return False

    def given_by(self, site: Site) -> Choice | None:
        return Choice(self.name, browser=site.asks_for_browser) if site.item_selector else None

    async def follow(self, reader: UrlReader, choice: Choice) -> Found | None:
        site = reader.site
        is_edited = reader.history.notes.identity_digest != site.identity_digest
        if (is_edited or not site.auto_repair) and not choice.is_chosen:
            choice = structs.replace(choice, repaired={})
        found = await (self.read_or_render if site.item_selector else self.read)(reader, choice)
        if site.item_selector and is_edited and reader.known:
            reader.explain("the selectors were edited, so what they give is taken")
            return found
        found = await self._as_before(found, reader) or found
        # Without `auto_repair`, a site whose selectors give nothing is `empty` whatever a search would find.
        may_heal = not site.item_selector or site.auto_repair or choice.is_chosen
        is_worth_a_search = found.listing.rows or may_heal or site.allow_empty
        ruling, other = await self.judge(found, reader, searches=bool(is_worth_a_search))
        match ruling.verdict:
            case Verdict.TURNED_OVER if not (found.comparison.links_alike or self.is_api(choice)):
                cause = "all items on {url} are new and have another kind of link, so they may be another list's"
                return replace(
                    found, doubt=problem("unsure-turned", cause, TO_SETTLE_IT, url=reader.url, site=site.name)
                )
            case Verdict.SAME | Verdict.TURNED_OVER:
                return _with_passed_over(found, reader)
            case Verdict.MOVED:
                assert other
                return _moved(found, other, reader)
            case Verdict.FOREIGN if site.item_selector or found.comparison.is_other_section:
                await reader.refuse_wall(found.document)
                raise _foreign(found, reader)
            case Verdict.EMPTY if site.item_selector or found.comparison.is_filler or reader.is_newly_chosen:
                return replace(found, listing=replace(found.listing, rows=[]))
        return None

    async def judge(self, found: Found, reader: UrlReader, searches: bool = True) -> tuple[Ruling, Found | None]:
        """The verdict on what the selectors give, and the other list that was weighed against it."""
        assert found.document and found.choice
        other = None
        if searches and reader.known and not found.comparison.is_sound:
            other = await self._search(found.document, reader, found.choice)
            if not other and not found.listing.rows and (rendered := reader.document) not in (None, found.document):
                assert rendered
                other = await self._search(rendered, reader, found.choice.in_browser())
        ruling = judge(self._case(found.comparison, other, reader, found.choice))
        reader.explain(f"the list on {found.listing.url} is {ruling}")
        return ruling, other

    async def known_list_in(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        """The followed list, for a site that read it elsewhere or in another way until now."""
        other = await self._search(document, reader, choice)
        return other if judge(self._case(Comparison(), other, reader, choice)).verdict is Verdict.MOVED else None

    def _case(self, own: Comparison, other: Found | None, reader: UrlReader, choice: Choice) -> Case:
        site = reader.site
        theirs = other.comparison if other else None
        return Case(own, theirs, bool(site.item_selector), self.is_api(choice), site.allow_empty)

    async def _search(self, document: Document, reader: UrlReader, choice: Choice) -> Found | None:
        """The list that holds the known items or, after a full turnover, the main one if it is built like them."""

        def read_with(selectors: Selectors | None) -> Found | None:
            found = None
            for trial in _ways_to_use(selectors, reader.site, choice) if selectors else ():
                if (found := self.examine(document, reader, trial)).comparison.is_sound:
                    break
            return found if found and found.listing.rows else None

        def search() -> Found | None:
            holder = read_with(self.find_again(document.page, reader))
            if holder and 2 * holder.comparison.rows > holder.comparison.usual and not holder.comparison.is_displaced:
                return holder
            # If the known items are only in a short list, it may be a "most read" box beside an all-new main list.
            main = read_with(self.detect(document.page, reader))
            return main if main and main.comparison.may_have_turned_over else holder

        return await reader.compute(search)

    async def _as_before(self, found: Found, reader: UrlReader) -> Found | None:
        """The list by the selectors that a redesign replaced, if they work again. It may have been a passing fault."""
        assert found.choice and found.document
        choice = found.choice
        if not (choice.earlier or (choice.repaired and not choice.is_chosen)):
            return None
        before = structs.replace(choice, selectors=choice.earlier or choice.selectors, repaired={}, earlier={})
        again = await self.found_in(found.document, reader, before)
        old = again.comparison
        # The old selectors may still match all but the newest items, which have the new look.
        if old.lost_fields or not old.links_alike or old.new < found.comparison.new:
            return None
        return None if judge(Case(old, found.comparison)).verdict is Verdict.MOVED else again

    def why_empty(self, reader: UrlReader) -> Reason:
        site = reader.site
        if not site.item_selector:
            return super().why_empty(reader)
        return problem(
            "no-match",
            '{key.item_selector} "{selector}" gives no items on {url}',
            "if it was redesigned, {run.repair}" if reader.history.known else "",
            "set {key.allow_empty} if that is normal",
            "" if reader.history.known else "test selectors with {command.preview}",
            selector=site.item_selector,
            url=reader.url,
            site=site.name,
        )


def _ways_to_use(selectors: Selectors, site: Site, choice: Choice) -> Iterator[Choice]:
    """Written selectors that still work should stay, so the smallest repairs come first."""
    written = site.list_selectors
    if choice.is_chosen and choice.repaired:
        # The written ones are for the list that the user gave up.
        yield structs.replace(choice, repaired=selectors)
        return
    if not site.item_selector and selectors != choice.selectors:
        is_other_list = selectors["item_selector"] != choice.selectors.get("item_selector")
        choice = structs.replace(choice, selectors=selectors, earlier=choice.selectors if is_other_list else {})
    choice = structs.replace(choice, repaired={})
    yield choice
    wanted = {*written, *_ALWAYS_REPAIRED} if site.item_selector else written if site.auto_repair else ()
    changes = {key: selector for key, selector in selectors.items() if key in wanted and selector != written.get(key)}
    for key in filter(written.__contains__, changes):
        yield structs.replace(choice, repaired={key: changes[key]})
    yield structs.replace(choice, repaired=changes)


def _moved(found: Found, other: Found, reader: UrlReader) -> Found:
    """Raises RedesignError if written selectors match the wrong things, and may not be replaced."""
    assert other.choice
    names = {"url": reader.url, "site": reader.site.name}
    if not other.choice.repaired or other.choice.is_chosen:
        return other
    if reader.site.auto_repair:
        changes = ", ".join(f'{key} "{selector}"' for key, selector in other.choice.repaired.items())
        cause = "The selectors stopped finding the list on {url}, so the feed goes on with {changes}"
        advice = "to save that, {run.repair:--apply}"
        return replace(other, notice=problem("repaired", cause, advice, changes=changes, **names))
    # Selectors that have only lost a field, or miss the newest items, still give the right ones.
    if judge(Case(replace(found.comparison, lost_fields=(), passed_over=""), other.comparison))[0] is not Verdict.MOVED:
        return _with_passed_over(found, reader)
    cause = "the selectors no longer match the known items, though their list is still on {url}"
    raise RedesignError(problem("redesigned", cause, "{run.repair}", **names))


def _with_passed_over(found: Found, reader: UrlReader) -> Found:
    if not (link := found.comparison.passed_over):
        return found
    cause = "the selectors pass over {url}, which looks like a new item"
    missed = problem("passed-over", cause, "{run.repair}, or edit {key.item_selector}", url=link, site=reader.site.name)
    return replace(found, problems=(*found.problems, missed))


def _foreign(found: Found, reader: UrlReader) -> NoListError:
    names = {"url": reader.url, "site": reader.site.name}
    if found.comparison.is_other_section:
        cause = "{url} now leads to {other_url}, which is another section"
        advice = "if the list has moved, edit {key.url}"
        return NoListError(problem("redirected", cause, advice, other_url=found.listing.url, **names))
    cause = "what the selectors match on {url} is nothing like the known items"
    return RedesignError(problem("foreign-list", cause, "if it is right, {run.reset}", **names))
