"""The rows of a JSON answer, or of the state that a page embeds, by JMESPath."""

import json
import re
from collections.abc import Mapping
from html import unescape
from typing import Any

from feedspiders.errors import CrawlError
from feedspiders.extract.html_list import describe
from feedspiders.extract.json_paths import NO_VALUE, first_key, href_in, search
from feedspiders.extract.page import Page, parse_json
from feedspiders.extract.page_state import read_state
from feedspiders.extract.page_state.literals import read_value
from feedspiders.extract.prices import as_people_write, is_price_field
from feedspiders.extract.rows import Listing, Row
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import without_references
from feedspiders.problems import problem
from feedspiders.site.selectors import compile_selector, evaluate

USUAL_KEYS = {"title": "title || name || headline", "link": "html_url || url || link || href"}
_MARKUP = re.compile(r"</\w+>|<(?:br|hr|img|p)\b|&#?\w{1,8};")
_ASSIGNMENT = re.compile(r"\s*(?:(?:var|let|const)\s+)?[\w$][\w$.\[\]\"']*\s*=\s*(?=[\[{(]|JSON\.parse)")


def is_json(page: Page) -> bool:
    return page.kind == "json"


def read_json(
    page: Page,
    item_selector: str,
    selectors: Mapping[str, str],
    json_selector: str | None = None,
    next_selector: str | None = None,
) -> Listing:
    document = document_of(page, json_selector, item_selector)
    return read_rows(page, document, item_selector, selectors, next_selector)


def document_of(page: Page, json_selector: str | None, item_selector: str = "") -> Any:
    """What JMESPath reads on this page. Of a page's state, only the part that `item_selector` needs is decoded."""
    if json_selector:
        return _embedded(page, json_selector)
    if is_json(page) or not page.root_name:
        return page.json
    state = read_state(page, first_key(item_selector))
    if state.refusals and not state.document:
        raise state.refusals[0]
    # Without any state, an API has answered with a web page, and `page.json` raises the error that says so.
    return state.document or page.json


def read_rows(
    page: Page, document: Any, item_selector: str, selectors: Mapping[str, str], next_selector: str | None = None
) -> Listing:
    listing = Listing(page.url, page.url) if is_json(page) else describe(page)
    members = members_of(document, item_selector)
    page.limits.check_items(len(members), page.url)
    paths = {field: path for field, path in (USUAL_KEYS | dict(selectors)).items() if path != NO_VALUE}
    on_page = {field: texts_of(search(path[5:], document)) for field, path in paths.items() if path.startswith("page:")}
    for member in members:
        read = {
            field: on_page[field] if field in on_page else texts_of(search(path, member))
            for field, path in paths.items()
        }
        read["title"] = [without_references(text) for text in read.get("title", ())]
        for field in filter(is_price_field, read):
            read[field] = list(map(as_people_write, read[field]))
        read["link"] = [href_in(text) if "<a " in text.lower() else text for text in read.get("link", ())]
        if paths.get("description", "").startswith("["):
            read["description"] = _paragraphs(read["description"])
        listing.rows.append(Row({field: texts for field, texts in read.items() if texts}))
    listing.matches = {field: sum(field in row.values for row in listing.rows) for field in selectors if field in paths}
    if next_selector and (following := texts_of(search(next_selector.removeprefix("page:"), document))):
        listing.next_url = web_url(following[0], listing.base_url)
    return listing


def members_of(document: Any, item_selector: str) -> list[Any]:
    found = search(item_selector, document)
    if isinstance(found, dict):
        # An object of objects is a list keyed by id; any other object is one item.
        return list(found.values()) if all(isinstance(member, dict) for member in found.values()) else [found]
    return found if isinstance(found, list) else []


def texts_of(value: Any) -> list[str]:
    """A value's texts and numbers, and those of the lists in a list."""
    if isinstance(value, str):
        return [value] if value.strip() else []
    members = value if isinstance(value, list) else [value]
    flat = (inner for member in members for inner in (member if isinstance(member, list) else [member]))
    scalars = (member for member in flat if isinstance(member, str | int | float))
    return [text for member in scalars if (text := member if isinstance(member, str) else json.dumps(member)).strip()]


def _paragraphs(texts: list[str]) -> list[str]:
    """A description that is made of several values has a paragraph for each."""
    # Some APIs escape their HTML once more.
    unescaped = (unescape(text) if text.startswith("&lt;") else text for text in dict.fromkeys(texts))
    return [f"<div>{text}</div>" if _MARKUP.search(text) else f"<p>{text_to_html(text)}</p>" for text in unescaped]


def _embedded(page: Page, json_selector: str) -> Any:
    query = compile_selector(json_selector)
    found = evaluate(query.on_page, page.root)
    if not found:
        return None
    holder = found[0]
    text = holder if isinstance(holder, str) else holder.get(query.take[1:]) if query.take[:1] == "@" else holder.text
    where = f"what json_selector matches on {page.url}"
    if assignment := _ASSIGNMENT.match(text or ""):
        try:
            return read_value(text, assignment.end())[0]
        except RecursionError:
            raise page.limits.exceeded("nesting", where) from None
        except ValueError:
            cause = "{where} is a script whose value is not data"
            raise CrawlError(problem("script-not-data", cause, "read the page with a spider", where=where)) from None
    return parse_json(text or "", where, page.limits)
