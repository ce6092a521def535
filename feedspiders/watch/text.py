"""Watching a text: what is announced when it differs from the last reading."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import partial
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from feedspiders.errors import CrawlError
from feedspiders.extract.filters import holds_word
from feedspiders.extract.page import Page
from feedspiders.extract.prices import Price, as_people_write, price_in
from feedspiders.extract.rows import Values
from feedspiders.markup.nodes import price_of
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import clean_text, shorten
from feedspiders.markup.vocabulary import wording
from feedspiders.site import Site
from feedspiders.watch.comparing import Passage, changed_lines, changed_passages
from feedspiders.watch.counters import RISES, count_rises, is_counter, with_labels, words_of_counter
from feedspiders.watch.difference import describe_change, replacement_html
from feedspiders.watch.document_text import Text, headings_on, watched_text
from feedspiders.watch.lines import FILE, without_bullet
from feedspiders.watch.log import Log, reader_digest, reading_digest
from feedspiders.watch.price_changes import PriceChange, PriceRecord, change_of
from feedspiders.watch.stock import IN_STOCK, stock_in, stock_shown_by

# In characters: bounds on what an item shows and the store keeps.
_LONGEST_FIRST_ITEM, _LONGEST_PAGE_NAME, _LONGEST_PRICE_TEXT = 200_000, 60, 200
# A text of up to so many characters with an excuse in its heading or first sentence stands in for the real one.
# None of the 305 real texts is taken for one, even at twice the length.
_EXCUSE_LENGTH, _OPENING_LINES = 400, 2
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")


class TextLog(Log):
    # With the lines to `ignore`, so that an edit of that key applies to both texts. None before the first reading.
    lines: list[str] | None = None
    # The page's lines outside its main text.
    rest: list[str] = []  # noqa: RUF012
    # See `counters.Rises`.
    rises: dict[str, int] = {}  # noqa: RUF012
    # Of a watched price, as of a product.
    stock: str = ""
    # The lines of each frame that was read, which stand in while it fails.
    frames: dict[str, list[str]] = {}  # noqa: RUF012


def learned_counters(log: TextLog, site: Site) -> list[str]:
    """The lines that are ignored as counters, as they now stand."""
    numbered = _numbered_lines(log.lines or [], [], site) if log.rises else {}
    return [line for line, labelled in numbered.items() if is_counter(labelled, log.rises)]


def _watched_price(text: Text) -> Price | None:
    return price_in(_price_text(text))


def is_excuse(text: Text, log: TextLog) -> bool:
    """An error notice with the status 200. A status page that reports an error keeps some of its lines."""
    if sum(map(len, text.lines)) > _EXCUSE_LENGTH or not set(text.lines).isdisjoint(log.lines or ()):
        return False
    return any(map(wording("excuse").search, text.lines[:_OPENING_LINES]))


def after_reading(log: TextLog, text: Text, page: Page, site: Site) -> TextLog:
    """The log with this reading in it, and with an announcement if it is the first or shows a wanted change."""
    is_first, is_comparable = log.lines is None, log.reading == reading_digest(site)
    after = TextLog([] if is_first else log.announced, reading_digest(site), reader_digest(page.kind), lines=text.lines)
    after.rest, after.frames, after.rises = text.rest, text.frames, log.rises if is_comparable else {}
    name = _name_of(page, site)
    price_change = _note_price(log, after, text, site) if site.watches_a_price else None
    price = {"price": [_price_text(text)]} if price_change else {}
    is_told, may_tell = False, is_comparable and not _is_held_back(text.lines, site)
    if is_first:
        lines = _without_ignored(text.lines, site)
        is_told = after.announce(_as_it_stands(lines, name, site) | price, page.url, site)
    elif may_tell and price_change and site.has_price_triggers and price_change.is_wanted_by(site):
        values = _price_values(price_change, _watched_price(text), log.stock, after.stock, name) | price
        is_told = after.announce(values, page.url, site, text.lines)
    elif may_tell and log.lines != text.lines and (site.has_text_triggers or not site.has_price_triggers):
        is_told = _announce_text(log, after, text, page, site, price)
    if is_told and price_change:
        after.prices = after.prices.with_reading(_watched_price(text), site, is_told=True)
    return after


def _name_of(page: Page, site: Site) -> str:
    own_title = site.title if len(site.url) == 1 else None
    file_name = unquote(urlsplit(page.url).path.rpartition("/")[2]) if page.kind != "html" else ""
    title = page.title if page.kind in ("html", "xml") else ""
    return shorten(own_title or title or file_name or page.url.partition("://")[2], _LONGEST_PAGE_NAME)


def _as_it_stands(lines: list[str], name: str, site: Site) -> Values:
    shown = shorten("\n".join(lines), _LONGEST_FIRST_ITEM).splitlines()
    if absent := [word for word in site.disappears if not _stands_in(lines, word)]:
        # A misspelled word, or one outside the watched part, would keep the feed silent for good.
        shown.insert(0, f"The watched text below does not hold “{absent[0]}” now, so that cannot yet disappear.")
    return {"title": [name], "description": ["".join(f"<p>{text_to_html(line)}</p>" for line in shown)]}


def _announce_text(log: TextLog, after: TextLog, text: Text, page: Page, site: Site, fields: Values) -> bool:
    is_upgraded = log.reader != after.reader
    if not log.reader and page.kind == "json":
        log, is_upgraded = replace(log, lines=_from_raw_json(log.lines or [], text, page, site)), False
    elif not log.reader and page.kind == "xml":
        # Up to release 1.1 it was read as a web page, so it is once more.
        page = copy(page)
        vars(page).pop("selector", None)
        page.kind = "html"
        text = watched_text(page, site) or Text(log.lines or [], log.rest)
    old, new = _without_ignored(log.lines or [], site), _without_ignored(text.lines, site)
    gone, come = _numbered_lines(old, new, site), _numbered_lines(new, old, site)
    has_trigger_words = bool(site.appears or site.disappears)
    if has_trigger_words and not _has_appeared(site.appears, old, new) and not _has_appeared(site.disappears, new, old):
        return False
    if not has_trigger_words:
        old, new = _without_counters(old, gone, log), _without_counters(new, come, log)
    if text.is_exact:
        passages = changed_lines(old, new)
    else:
        # A trigger's words count wherever they stand, even in what is otherwise noise.
        trigger_words = (*site.appears, *site.disappears, *site.while_present, *site.while_absent)
        is_never_noise = partial(_holds_any, (*site.never_ignore, *trigger_words))
        passages = changed_passages(old, new, log.rest, text.rest, headings_on(page), is_never_noise)
    if is_upgraded:
        passages = _despite_upgrade(passages, log, text, page)
    if not (passages := [passage for passage in passages if _is_of_wanted_kind(passage, site)]):
        return False
    summary, difference = describe_change(passages, text.is_exact)
    added = [line for passage in passages for line in passage.new]
    told = set(added)
    counting = count_rises(
        log.rises, gone, {line: come[line] for line in come if line in told and not has_trigger_words}
    )
    difference += "".join(map(_counter_notice, counting.learned))
    values = {
        "title": [f"{_name_of(page, site)}: {summary}"],
        "description": [difference],
    } | fields
    is_told = after.announce(values, page.url, site, added or [line for passage in passages for line in passage.old])
    if is_told:
        after.rises = counting.rises  # No line is ignored unless an item has said so.
    return is_told


def _holds_any(filter_words: Sequence[str], line: str) -> bool:
    return any(holds_word(without_bullet(line), word) for word in filter_words)


def _without_ignored(lines: list[str], site: Site) -> list[str]:
    return [line for line in lines if not _holds_any(site.ignore, line)] if site.ignore else lines


def _stands_in(lines: list[str], word: str) -> bool:
    # Words may be broken over two lines, and a pattern may start with "^".
    return holds_word(" ".join(lines), word) or (word[0] == "/" and any(map(partial(_holds_any, [word]), lines)))


def _has_appeared(filter_words: Sequence[str], old: list[str], new: list[str]) -> bool:
    return any(_stands_in(new, word) and not _stands_in(old, word) for word in filter_words)


def _is_held_back(lines: list[str], site: Site) -> bool:
    if not (site.while_present or site.while_absent):
        return False
    is_there = partial(_stands_in, _without_ignored(lines, site))
    is_lacking = site.while_present and not any(map(is_there, site.while_present))
    return bool(is_lacking or any(map(is_there, site.while_absent)))


def _is_of_wanted_kind(passage: Passage, site: Site) -> bool:
    """Words that replace others were both added and removed."""
    if not site.changes:
        return True
    old, new = (Counter(_WORD.findall(" ".join(lines))) for lines in (passage.old, passage.new))
    return any(
        {"added": new - old or old == new, "removed": old - new or old == new}.get(kind) for kind in site.changes
    )


# Counters


def _numbered_lines(lines: list[str], others: list[str], site: Site) -> dict[str, str]:
    """Those that are not among the others and could be counters. Someone who watches one alone wants to hear of it."""
    if len(lines) == 1 or site.watches_a_price:
        return {}
    found = with_labels(lines, set(lines).difference(others))
    return {line: labelled for line, labelled in found.items() if not _holds_any(site.never_ignore, labelled)}


def _without_counters(lines: list[str], numbered: dict[str, str], log: TextLog) -> list[str]:
    counters = {line for line, labelled in numbered.items() if log.rises and is_counter(labelled, log.rises)}
    return [line for line in lines if line not in counters]


def _counter_notice(line: str) -> str:
    notice = (
        f"The number in “{line}” has risen {RISES} times, so this line is ignored from now on, as a counter."
        f" To undo that, add “{words_of_counter(line)}” to the site's never_ignore."
    )
    return f"\n<p>{text_to_html(notice)}</p>"


# A watched price


def _price_text(text: Text) -> str:
    shown = shorten(clean_text(" ".join(map(price_of, text.elements)) or " ".join(text.lines)), _LONGEST_PRICE_TEXT)
    return as_people_write(shown) if text.is_exact else shown


def _note_price(log: TextLog, after: TextLog, text: Text, site: Site) -> PriceChange:
    price = _watched_price(text)
    shown = stock_shown_by(node for element in text.elements for node in element.iter("*"))
    said = shown or next(filter(None, map(stock_in, text.lines)), "")
    after.stock = said or (IN_STOCK if price else log.stock)
    after.has_lost_price = bool(text.lines) and not (price or said)
    # What was read under other keys, or before the price was watched, is nothing to compare with.
    is_known = log.reading == after.reading and bool(log.prices.marks or log.stock)
    record = log.prices if is_known else PriceRecord()
    after.prices = record.with_reading(price, site)
    return change_of(record, price, log.stock, after.stock, site) if is_known else PriceChange()


def _price_values(change: PriceChange, price: Price | None, old_stock: str, stock: str, name: str) -> Values:
    old, new, state = str(change.old_price or ""), str(price or ""), stock if stock != old_stock else ""
    told = ", ".join(filter(None, (" → ".join(filter(None, (old, new))), state)))
    shown = ", ".join(filter(None, (replacement_html(old, new) if old else text_to_html(new), state)))
    return {"title": [f"{name}: {told}"], "description": [f"<p>{shown}</p>"], "stock": [stock]}


# After an upgrade


def _from_raw_json(stored: list[str], text: Text, page: Page, site: Site) -> list[str]:
    """Up to release 1.1, the lines of JSON were stored as they came, with single spaces."""
    try:
        before = watched_text(Page(page.url, "\n".join(stored), {"content-type": "application/json"}), site)
    except CrawlError:
        before = None
    spaced = {clean_text(line): line for line in text.lines}
    return [spaced.get(clean_text(line), line) for line in before.lines] if before else text.lines


def _despite_upgrade(passages: list[Passage], log: TextLog, text: Text, page: Page) -> list[Passage]:
    """Another release may have watched other parts, so only words that came to the whole page or left it count."""
    if page.kind != "html" and (page.kind != "text" or "<" in page.text):
        return []
    was, now = (
        "".join(_WORD.findall(" ".join(lines).lower()))
        for lines in ([*(log.lines or ()), *log.rest], [*text.lines, *text.rest])
    )
    notes = set(text.notes)

    def has_other_words(lines: list[str], whole: str) -> bool:
        own = (line for line in lines if line not in notes and FILE not in line)
        return any(word not in whole for word in set(_WORD.findall(" ".join(own).lower())))

    return [one for one in passages if has_other_words(one.old, now) or has_other_words(one.new, was)]
