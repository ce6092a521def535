"""A visit, told as a preview."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from feedspiders.crawl.paging import Reading
from feedspiders.detect import detect_lists
from feedspiders.exporters.feed import description_of, rfc3339
from feedspiders.extract.diagnosis import explain_no_match
from feedspiders.extract.html_list import select_items
from feedspiders.extract.page import Page
from feedspiders.history.about import About
from feedspiders.history.model import Entry
from feedspiders.history.notes import Choice
from feedspiders.history.report import SiteDone
from feedspiders.probe.messages import Answer, OtherList, Question
from feedspiders.site import Site, key_of, with_canonical_keys

_RUNNERS_UP = 3


def shown_items(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    def shown(entry: Entry) -> dict[str, Any]:
        item = asdict(entry.as_item(""))
        del item["site"]
        date = rfc3339(entry.date) if entry.dating == "page" else None
        return item | {"date": date, "description": description_of(entry) or None}

    return [shown(entry) for entry in entries]


def preview(question: Question, done: SiteDone, reading: Reading) -> Answer:
    site, document, about = done.site, reading.readers[0].document, done.about or About()
    page = document.page if document else None
    first = reading.firsts.get(site.url[0])
    choice = (first.choice if first else None) or Choice("")
    found = {key: selector for key, selector in choice.selectors.items() if not getattr(site, key)}
    answer = Answer(
        done.outcome,
        # A crawl's advice is to look at a preview.
        done.message.partition("; test selectors")[0],
        site=_written_out(question.definition, site, choice, found),
        found=found,
        source=choice.source,
        in_browser=choice.browser,
        title=about.title,
        description=about.description,
        items=shown_items(done.listed or ()),
    )
    if page and done.outcome != "failed" and page.root_name and choice.source in ("", "page", "jsonld"):
        answer.title = answer.title or page.title
        answer.others = _other_lists(page, site.item_selector or found.get("item_selector"))
        answer.hints = _hints(page, site, reading, choice.browser or bool(question.file), bool(answer.items))
    if page and question.wants_html:
        answer.html, answer.url = page.text, page.url
    return answer


def _written_out(definition: dict[str, Any], site: Site, choice: Choice, found: dict[str, str]) -> dict[str, Any]:
    settled: dict[str, Any] = dict(found)
    if len(site.url) == 1 and choice.source in ("feed", "sitemap", "jsonld"):
        settled["source"] = choice.source
        if choice.source == "feed" and choice.urls:
            settled["url"] = choice.urls[0]
    if choice.browser:
        settled["dynamic"] = True
    return with_canonical_keys(definition) | settled


def _other_lists(page: Page, item_selector: str | None) -> list[OtherList]:
    shown = set(select_items(page, item_selector)) if item_selector else set()
    others = [
        OtherList(candidate.selectors, candidate.count, candidate.sample)
        for candidate in detect_lists(page, _RUNNERS_UP + 1)
        if set(select_items(page, candidate.selectors["item_selector"])) != shown
    ]
    return others[:_RUNNERS_UP]


def _hints(page: Page, site: Site, reading: Reading, in_browser: bool, has_items: bool) -> list[str]:
    if site.item_selector and not select_items(page, site.item_selector):
        return explain_no_match(page, site.item_selector, in_browser)
    hints = []
    for field, count in reading.pages[0].found.listing.matches.items() if reading.pages else ():
        if not count and (selector := site.field_selectors.get(field)):
            causes = explain_no_match(page, selector, in_browser=True)[:1]
            causes = causes or ['it is read inside each item; put "+ ", "~ " or "page:" before it to read outside']
            hints.append(f"{key_of(field)}: {causes[0]}")
    if not has_items and any(one.drafts for one in reading.pages):
        hints.append("items were found, but include or exclude turned them all away")
    return hints
