"""Watching a text: what is read of the page, and what is announced when that differs from the last reading."""

import re
from dataclasses import dataclass, field

from feedspiders.extract.filters import holds_word
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Values
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import Node, shorten
from feedspiders.site import Site
from feedspiders.site.selectors import compile_selector, evaluate
from feedspiders.watch.comparing import changed_passages
from feedspiders.watch.lines import lines_of, tidy_lines
from feedspiders.watch.log import Log, reading_digest, with_announcement
from feedspiders.watch.main_text import main_and_rest

# In characters: of the text in the first item, of the page's name in a title, and of a text that is taken for a price.
_FIRST_ITEM, _NAME, _PRICE = 200_000, 60, 200
_PLACEHOLDER = re.compile(r"(loading|please wait|wird geladen|lädt|chargement|cargando|読み込み中|加载中)\W*", re.I)
# A text of up to so many characters that begins by saying one of these stands in for the real one.
_EXCUSE_LENGTH = 400
_EXCUSE = re.compile(
    r"^\W*(error )?404\b|page (was )?not found|page (can.?t|cannot|could not) be found|something went wrong"
    r"|an? (\w+ )?error (has )?occurred|too many requests|enable javascript|javascript is (required|disabled)"
    r"|not available in your (country|region)|seite (wurde )?nicht gefunden|page introuvable|página no encontrada",
    re.IGNORECASE,
)


class TextLog(Log):
    # With the lines to `ignore`, so that an edit of that key applies to both texts. None before the first reading.
    lines: list[str] | None = None
    # The page's lines outside its main text.
    rest: list[str] = []  # noqa: RUF012


@dataclass(frozen=True, slots=True)
class Text:
    lines: list[str]
    rest: list[str] = field(default_factory=list)


def watched_text(page: Page, site: Site) -> Text | None:
    """None if `watch_selector` matches nothing, or the page has no text, or it is still loading."""
    if site.watch_selector:
        text = _selected_text(page, site)
    else:
        text = Text(*main_and_rest(page.root)) if _is_markup(page) else Text(tidy_lines(page.text.splitlines()))
    if text is None or not text.lines:
        return text if site.watch_selector else None
    return None if all(map(_PLACEHOLDER.fullmatch, text.lines)) else text


def is_excuse(text: Text, log: TextLog) -> bool:
    """An error notice with the status 200. A status page that reports an error keeps some of its lines."""
    if sum(map(len, text.lines)) > _EXCUSE_LENGTH or not set(text.lines).isdisjoint(log.lines or ()):
        return False
    return any(map(_EXCUSE.search, text.lines[:2]))


def _is_markup(page: Page) -> bool:
    is_plain = page.headers.get("content-type", "").lower().startswith(("text/plain", "text/csv", "text/markdown"))
    return bool(page.root_name) and not is_plain and page.text.lstrip()[:1] not in "[{"


def _selected_text(page: Page, site: Site) -> Text | None:
    lines: list[str] = []
    elements: set[Node] = set()
    has_matched = False
    for query in map(compile_selector, site.watch_selector):
        for found in evaluate(query.on_page, page.root):
            has_matched = True
            if isinstance(found, str):
                lines += tidy_lines([found])
            elif query.take.startswith("@"):
                lines += tidy_lines([found.get(query.take[1:], "")])
            elif query.take == "own-text":
                lines += tidy_lines([" ".join(found.xpath("text()"))])
            elif found not in elements and elements.isdisjoint(found.iterancestors()):
                elements.add(found)
                lines += lines_of(found)
    return Text(lines) if has_matched else None


def after_reading(log: TextLog, text: Text, page: Page, site: Site) -> TextLog:
    """The log with this reading in it, and with an announcement if it is the first or shows a change."""
    after = TextLog(log.announced, reading_digest(site), text.lines, text.rest)
    own_title = site.title if len(site.url) == 1 else None
    name = shorten(own_title or page.title or page.url.partition("://")[2], _NAME)
    values: Values | None
    if log.lines is None:
        after.announced = []
        values = _as_it_stands(_without_ignored(text.lines, site), name)
    else:
        is_comparable = log.reading == after.reading
        values = _change(log, after, name, site) if is_comparable and log.lines != text.lines else None
    if values:
        if site.watch_selector and "price" in site.below | site.above:
            values["price"] = [shorten(" ".join(_without_ignored(text.lines, site)), _PRICE)]
        after.announced = with_announcement(after.announced, values, page.url, site)
    return after


def _without_ignored(lines: list[str], site: Site) -> list[str]:
    return [line for line in lines if not any(holds_word(line, word) for word in site.ignore)] if site.ignore else lines


def _as_it_stands(lines: list[str], name: str) -> Values:
    shown = shorten("\n".join(lines), _FIRST_ITEM).splitlines()
    return {"title": [name], "description": ["".join(f"<p>{text_to_html(line)}</p>" for line in shown)]}


def _change(old: TextLog, new: TextLog, name: str, site: Site) -> Values | None:
    was, is_now = (_without_ignored(log.lines or [], site) for log in (old, new))
    if not (passages := changed_passages(was, is_now, old.rest, new.rest)):
        return None
    from feedspiders.watch.difference import describe_change

    summary, difference = describe_change(passages)
    return {"title": [f"{name}: {summary}"], "description": [difference]}
