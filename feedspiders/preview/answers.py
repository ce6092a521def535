"""Turning a visit into the answer to a preview or a repair, with what else the site could follow on its page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec.structs import replace

from feedspiders.crawl.reading import Reading
from feedspiders.crawl.repairing import propose_repair
from feedspiders.crawl.visit import Visit
from feedspiders.detect import Candidate, detect_lists
from feedspiders.errors import CrawlError, did_you_mean
from feedspiders.extract.feed import is_feed
from feedspiders.extract.filters import holds_word, passes_filters
from feedspiders.extract.html_list import select_items
from feedspiders.extract.json_list import is_json
from feedspiders.extract.page import Page
from feedspiders.extract.pager import next_link
from feedspiders.extract.sitemap import is_sitemap
from feedspiders.extract.walls import wall_on
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.model import About, Entry
from feedspiders.history.notes import Choice
from feedspiders.history.state import State
from feedspiders.markup.text import holds, html_to_text
from feedspiders.preview.protocol import Answer, Option, OtherList, Question, TurnedAway, shown_items, with_selectors
from feedspiders.preview.watched import unwatched_lines, watched_by
from feedspiders.problems import Problem, Reason, as_problem, key, problem
from feedspiders.site import Site, field_of
from feedspiders.site.selectors import SelectorError, compile_selector, evaluate
from feedspiders.sources.choosing import BY_NAME, FRAME, JSON, PAGE, TEXT, source_of_whole
from feedspiders.sources.detection import all_lists, json_lists, named, weighed
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.rivals import choice_for
from feedspiders.sources.shortcut.model import is_shortcut

_RUNNERS_UP = 3

_MOST_LISTS = 6
_SHOWN_TITLES = 3

_STEP_END = re.compile(r"(?<=[\w\])*])(?=[\s>+~/.#\[:])")


async def repair_answer(done: SiteDone, visit: Visit) -> Answer:
    """The outcome is "ok" with a proposal in `found`, "unchanged" when none is needed, and else why there is none."""
    proposal = await propose_repair(done, visit)
    items = shown_items(proposal.entries, done.site.timezone)
    return Answer(proposal.outcome, proposal.message, found=proposal.changes, items=items, hints=list(proposal.hints))


def preview_answer(question: Question, done: SiteDone, visit: Visit) -> Answer:
    site, about = done.site, done.about or About()
    reading = visit.reading
    firsts = {url.reader.written_url: url.first for url in reading.urls}
    first = firsts.get(site.url[0])
    choice = (first.choice if first else None) or Choice("")
    found = {key: selector for key, selector in choice.selectors.items() if key not in site.list_selectors}
    matches = first.listing.matches if first else {}
    answer = Answer(
        done.outcome,
        # A crawl may advise a look at the preview, which this is.
        as_problem(done.message).without_advice_to("preview"),
        site=_written_out(question.definition, site, first, found),
        found=found,
        unmatched=[key for key in site.list_selectors if matches.get(field_of(key)) == 0],
        source=choice.source,
        in_browser=choice.browser,
        title=about.title,
        description=about.description,
        items=shown_items(done.listed or (), site.timezone),
        turned_away=_turned_away(reading),
        watched=None if done.outcome.is_broken else watched_by(site, done.notes),
        doubt=done.doubt or "",
        why=[reason for reader in visit.readers for reason in reader.reasons],
    )
    if (answer.doubt or question.with_options) and done.outcome != State.FAILED:
        doubted = (url for url, lookout in done.notes.lookouts.items() if lookout.doubt)
        reader = visit.readers[list(dict.fromkeys(site.url)).index(next(doubted, site.url[0]))]
        answer.options = options_at(reader, firsts.get(reader.written_url))
    if answer.turned_away and not answer.items and not answer.watched:
        answer.hints.append("items were found, but the filters turned them all away")
    document = first.document if first and choice.source == "frame" else visit.readers[0].document
    if document is None or done.outcome == State.FAILED:
        return answer
    page = document.page
    is_web_page = bool(page.root_name) and not is_feed(page) and not is_sitemap(page)
    if choice.source == "json" or (not choice.source and site.kind in ("auto", "json")):
        _add_json_lists(answer, page, site)
    if is_web_page and choice.source in ("", "page", "jsonld", "text") and site.kind in ("auto", "page", "jsonld"):
        answer.title = answer.title or page.title
        _add_html_lists(answer, page, site)
        _add_hints(answer, page, site, was_rendered=choice.browser or question.saved_page is not None)
    if answer.watched and is_web_page and choice.source == "text" and len(site.url) == 1:
        answer.watched.left_out = unwatched_lines(page, answer.watched)
    answer.can_pick = is_web_page and not site.spider
    answer.can_watch = answer.can_pick and not wall_on(page)
    answer.has_next_link = choice.source == "page" and bool(next_link(page))
    return answer


def _turned_away(reading: Reading) -> list[TurnedAway]:
    entries = (draft.entry for page in reading.pages for draft in page.drafts if not draft.is_wanted)
    return [_with_its_word(entry, reading.site) for entry in entries]


def _with_its_word(entry: Entry, site: Site) -> TurnedAway:
    item, text = entry.as_item(site.name), f"{entry.title} {html_to_text(entry.description)}"
    for name, words in site.exclude.items():
        for word in words:
            only_this = {"include": {}, "exclude": {name: (word,)}, "below": {}, "above": {}}
            if not passes_filters(item, site.model_copy(update=only_this)):
                is_plain_word = not name and bool(re.fullmatch("[A-Za-z]+", word))
                return TurnedAway(entry.title, word, is_plain_word and not holds_word(text, rf"/\b{word}\b/"))
    return TurnedAway(entry.title)


def _written_out(definition: dict[str, Any], site: Site, first: Found | None, found: dict[str, str]) -> dict[str, Any]:
    choice = first.choice if first else None
    if not (first and choice):
        return definition
    # These cannot be written as selectors, and a crawl finds them again from the address alone.
    if (
        choice.source == "frame"
        or "dates_in_state" in choice.settings
        or (is_shortcut(first) and not site.item_selector)
    ):
        return definition
    written = with_selectors(definition, found)
    if choice.source == "json" or (len(site.url) == 1 and choice.source not in ("page", "spider")):
        written["source"] = choice.source
        if choice.source == "feed" and choice.urls:
            written["url"] = choice.urls[0]
    if choice.browser:
        written["dynamic"] = True
    return written


def _add_html_lists(answer: Answer, page: Page, site: Site) -> None:
    item_selector = site.item_selector or answer.found.get("item_selector")
    shown = set(select_items(page, item_selector)) if item_selector else set()
    lists = detect_lists(page, _RUNNERS_UP + 1)
    _offer(answer, lists, [one for one in lists if set(select_items(page, one.selectors["item_selector"])) != shown])


def _add_json_lists(answer: Answer, page: Page, site: Site) -> None:
    shown = site.item_selector or answer.found.get("item_selector")
    # The crawl has told of broken JSON already.
    with suppress(CrawlError):
        lists = json_lists(page, site.json_selector, _RUNNERS_UP + 1)
        _offer(answer, lists, [one for one in lists if one.selectors["item_selector"] != shown], source="json")


def _offer(answer: Answer, lists: list[Candidate], others: list[Candidate], **keys: str) -> None:
    """`lists` are all that were detected, and `others` those of them that the answer does not show."""
    answer.others += [OtherList(keys | one.selectors, one.count, one.sample) for one in others[:_RUNNERS_UP]]
    answer.why += [f"another list has {named(one)}{weighed(one)}" for one in others if one is not lists[0]]
    answer.is_close_call |= bool(others) and "item_selector" in answer.found and lists[0].is_close_call


def _add_hints(answer: Answer, page: Page, site: Site, was_rendered: bool) -> None:
    if site.item_selector and not select_items(page, site.item_selector):
        # Without items, nothing can be said of the other selectors.
        answer.hints, answer.unmatched = explain_no_match(page, site.item_selector, was_rendered), []
    answer.hints += [_why_unmatched(page, name, site.list_selectors[name]) for name in answer.unmatched]


def _why_unmatched(page: Page, name: str, selector: str) -> Problem:
    outside = 'it is read inside each item; put "+ ", "~ " or "page:" before it to read outside'
    why = next(iter(explain_no_match(page, selector, in_browser=True)), outside)
    return problem("unmatched", "{key}: {why}", key=key(name), why=why)


def options_at(reader: UrlReader, followed: Found | None) -> list[Option]:
    """What is followed, then the list that a doubt names, the page's other lists, and its text."""
    choice = (followed.choice if followed else None) or reader.remembered
    options = [_option(followed or reader.nothing(), choice, reader, is_followed=True)] if choice else []
    document = followed.document if followed and choice and choice.source == FRAME.name else reader.document
    if document is None or reader.site.spider:
        return options
    page = document.page
    if page.kind not in ("html", "json") or (not is_json(page) and source_of_whole(page, reader)):
        return options
    lookout = (followed.lookout if followed else None) or reader.lookout
    # The crawl has told of broken JSON, or of a list past the limit, already.
    with suppress(CrawlError):
        others = list(_choices_on(page, lookout.rival if lookout else {}, choice, reader.site))
        is_on_page = choice and choice.source in (PAGE.name, FRAME.name, JSON.name)
        taken = [_links(followed, reader)] if followed and is_on_page else []
        for other in (replace(one, is_chosen=True) for one in others):
            found = BY_NAME[other.source].examine(document, reader, other)
            if (links := _links(found, reader)) and links not in taken:
                taken.append(links)
                options.append(_option(found, other, reader))
    if not (choice and choice.source == TEXT.name):
        text = Choice(TEXT.name, browser=reader.site.asks_for_browser, is_chosen=True)
        options.append(_option(reader.nothing(), text, reader))
    return options


def _choices_on(page: Page, rival: dict[str, str], followed: Choice | None, site: Site) -> Iterator[Choice]:
    if rival:
        yield choice_for(Candidate(rival, 0, ()), page, followed, site)
    if followed and followed.source == JSON.name and ("in_state" in followed.settings or site.json_selector):
        for candidate in json_lists(page, site.json_selector, _MOST_LISTS):
            yield replace(choice_for(candidate, page, followed, site), source=JSON.name, settings=followed.settings)
    yield from (choice_for(candidate, page, followed, site) for candidate in all_lists(page, _MOST_LISTS))


def _links(found: Found, reader: UrlReader) -> set[tuple[str, str]]:
    return set(titles_and_links(found.listing, reader.site))


def _option(found: Found, choice: Choice, reader: UrlReader, is_followed: bool = False) -> Option:
    selectors = choice.selectors | choice.repaired
    keys = selectors if choice.source in (PAGE.name, FRAME.name, "spider") else selectors | {"source": choice.source}
    if choice.source == TEXT.name:
        return Option(reader.written_url, choice, keys, is_followed=is_followed)
    titles = tuple(title for title, _ in islice(titles_and_links(found.listing, reader.site), _SHOWN_TITLES))
    return Option(reader.written_url, choice, keys, len(found.listing.rows), titles, is_followed)


# Why a selector matches nothing.


def explain_no_match(page: Page, selector: str, in_browser: bool) -> list[Reason]:
    hints: list[Reason] = [*_unknown_names(page, selector), *_working_start(page, selector)]
    if not in_browser and page.has_scripts:
        hints.append(problem("has-scripts", "the page has scripts", "if they build the list, set {key.dynamic:true}"))
    if frames := page.root.xpath("//iframe/@src"):
        advice = "if the list is inside it, use the frame's address: {url}"
        hints.append(problem("has-frame", "the page has a frame", advice, url=str(frames[0])))
    return hints


def _unknown_names(page: Page, selector: str) -> list[str]:
    classes = {name for names in page.root.xpath("//@class") for name in names.split()}
    present = {".": classes, "#": set(page.root.xpath("//@id"))}
    bare = re.sub(r"\[[^\]]*\]", "", selector)
    hints = [
        f'no element has the {"class" if sign == "." else "id"} "{name}"{did_you_mean(name, present[sign])}'
        for sign, name in re.findall(r"([.#])([^\W\d][\w-]*)", bare)
        if name not in present[sign]
    ]
    for word in re.findall(r"(?:^|[\s>])([a-z][\w-]*)", bare):
        if word in classes and not holds(page.root, word):
            hints.append(f'"{word}" is a class here, so write it with a dot: .{word}')
    return hints


def _working_start(page: Page, selector: str) -> list[str]:
    for cut in reversed(list(_STEP_END.finditer(selector))):
        start = selector[: cut.start()]
        try:
            count = len(evaluate(compile_selector(start).on_page, page.root))
        except SelectorError:
            continue
        if count:
            return [f'"{start}" matches {count} on the page, so the fault is in "{selector[cut.start() :].strip()}"']
    return []
