"""The rows of a JSON document, by JMESPath."""

import json
import re
from collections.abc import Mapping
from html import unescape
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from feedspiders.errors import CrawlError
from feedspiders.extract.html_list import describe
from feedspiders.extract.links import web_url
from feedspiders.extract.page import Page, parse_json
from feedspiders.extract.rows import Listing, Row
from feedspiders.site.selectors import compile_selector, evaluate

_USUAL_KEYS = {"title": "title || name || headline", "link": "html_url || url || link || href"}
_REFERENCE = re.compile(r"&#?\w{1,8};")
_ASSIGNMENT = re.compile(r"\s*(?:(?:var|let|const)\s+)?[\w$][\w$.\[\]\"']*\s*=\s*(?=[\[{])")


def read_json(
    page: Page,
    item_selector: str,
    selectors: Mapping[str, str],
    json_selector: str | None = None,
    next_selector: str | None = None,
) -> Listing:
    listing = describe(page) if json_selector else Listing(page.url, page.url)
    document = _embedded(page, json_selector) if json_selector else page.json
    found = _search(item_selector, document)
    if isinstance(found, dict):
        # An object of objects is a list keyed by id; any other object is one item.
        found = list(found.values()) if all(isinstance(member, dict) for member in found.values()) else [found]
    members = found if isinstance(found, list) else []
    if len(members) > page.limits.items:
        raise page.limits.exceeded("items", f"{page.url}, with {len(members):,} items,")
    paths = {**_USUAL_KEYS, **selectors}
    on_page = {field: _texts(_search(path[5:], document)) for field, path in paths.items() if path.startswith("page:")}
    for member in members:
        read = {
            field: on_page[field] if field in on_page else _texts(_search(path, member))
            for field, path in paths.items()
        }
        # Many APIs give a title with its character references still in it.
        read["title"] = [_REFERENCE.sub(lambda found: unescape(found[0]), text) for text in read["title"]]
        listing.rows.append(Row({field: texts for field, texts in read.items() if texts}))
    listing.matches = {field: sum(field in row.values for row in listing.rows) for field in selectors}
    if next_selector and (following := _texts(_search(next_selector.removeprefix("page:"), document))):
        listing.next_url = web_url(following[0], listing.base_url)
    return listing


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
            return json.JSONDecoder(strict=False).raw_decode(text, assignment.end())[0]
        except (ValueError, RecursionError):
            raise CrawlError(f"{where} is a script whose value is not JSON; read the page with a spider") from None
    return parse_json(text or "", where, page.limits)


def _search(path: str, document: Any) -> Any:
    try:
        return jmespath.search(path, document)
    except (JMESPathError, TypeError):
        # A function got a value of the wrong type, which for one item means no value.
        return None


def _texts(value: Any) -> list[str]:
    members = value if isinstance(value, list) else [value]
    scalars = (member for member in members if isinstance(member, str | int | float))
    return [text for member in scalars if (text := member if isinstance(member, str) else json.dumps(member)).strip()]
