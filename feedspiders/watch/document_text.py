"""What is watched of a document, by its kind."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from feedspiders.errors import CrawlError
from feedspiders.extract.json_paths import search
from feedspiders.extract.page import Page
from feedspiders.extract.pdf import pdf_lines
from feedspiders.extract.schema_org import json_ld
from feedspiders.markup.text import HEADINGS, Node, clean_text, own_text_of, text_of, xml_safe
from feedspiders.markup.vocabulary import wording
from feedspiders.markup.xml import is_cut_off
from feedspiders.problems import problem
from feedspiders.site import Site
from feedspiders.site.selectors import compile_selector, evaluate
from feedspiders.site.values import JSON_PATH
from feedspiders.watch.lines import lines_of, tidy_lines
from feedspiders.watch.main_text import page_lines

# The first of these keys that an object in a JSON array has names it, where a position would shift with each new one.
_NAMING_KEYS = ("name", "title", "id", "key", "slug")
# It stands in each line of its object, so it is cut to so many characters.
_LONGEST_NAME = 60
# The `watch_selector` for all of any document.
ALL_TEXT = "body"


@dataclass(frozen=True, slots=True)
class Text:
    # What is watched.
    lines: list[str]
    # The page's other lines, which are left out.
    rest: list[str] = field(default_factory=list)
    # Those of `lines` that stand outside the main text or in a frame.
    notes: list[str] = field(default_factory=list)
    # The elements that `watch_selector` matches.
    elements: list[Node] = field(default_factory=list)
    # In data and plain text every character counts. In prose, noise and form do not.
    is_exact: bool = False
    # Those of `lines` that each frame gave.
    frames: dict[str, list[str]] = field(default_factory=dict)


def watched_text(page: Page, site: Site) -> Text | None:
    """None if `watch_selector` matches nothing, or the page has no text, or it is still loading."""
    text = _selected_text(page, site) if _selects_in(page, site) else _whole_text(page)
    if text is None or not text.lines:
        return text if watches_a_part(site) else None
    is_loading = all(wording("loading").fullmatch(line.rstrip(" .…!")) for line in text.lines)
    return None if is_loading else text


def watches_a_part(site: Site) -> bool:
    return bool(site.watch_selector) and list(site.watch_selector) != [ALL_TEXT]


def _selects_in(page: Page, site: Site) -> bool:
    """A document without a `body` element is all body."""
    if watches_a_part(site) or not site.watch_selector:
        return bool(site.watch_selector)
    return page.kind == "html" or (page.kind == "xml" and page.root.find(f".//{ALL_TEXT}") is not None)


def with_frames(text: Text | None, frames: dict[str, list[str]]) -> Text | None:
    if not (lines := [line for frame in frames.values() for line in frame]):
        return text
    text = text or Text([])
    return replace(text, lines=[*text.lines, *lines], notes=[*text.notes, *lines], frames=frames)


def headings_on(page: Page) -> set[str]:
    """The texts that start a section, if they are lines of their own."""
    nodes = page.root.iter(*HEADINGS, "caption", "summary", "legend", "dt", "strong", "b")
    return {clean_text(text_of(node)) for node in nodes} if page.kind == "html" else set()


def _whole_text(page: Page) -> Text:
    match page.kind:
        case "html":
            found = page_lines(page.root)
            return Text([*found.main, *found.notes], found.rest, found.notes)
        case "pdf":
            return Text(pdf_lines(page))
        case "xml" if is_cut_off(page.text, page.root):
            raise CrawlError(problem("cut-off-xml", "{url} is XML that ends too early", url=page.url))
        case "xml":
            lines = _xml_lines(page.root)
        case "json":
            lines = _json_or_plain_lines(page)
        case "binary":
            lines = [f"Size: {len(page.body):,} bytes, SHA-256: {sha256(page.body).hexdigest()}"]
        case _:
            lines = _plain_lines(page.text)
    return Text(lines, is_exact=True)


def _selected_text(page: Page, site: Site) -> Text | None:
    lines: list[str] = []
    elements: dict[Node, None] = {}
    has_matched = False
    for selector in site.watch_selector:
        if selector.startswith(JSON_PATH):
            # A web page's JSON is its structured data, of which the first that has the path counts.
            documents = json_ld(page) if page.kind == "html" and "ld+json" in page.text else [page.json]
            values = (search(selector.removeprefix(JSON_PATH), document) for document in documents)
            value = next((one for one in values if one is not None), None)
            has_matched |= value is not None
            lines += () if value is None else _json_lines(value, "")
            continue
        query = compile_selector(selector)
        for found in evaluate(query.on_page, page.root):
            has_matched = True
            if isinstance(found, str):
                lines += tidy_lines([found])
            elif query.take.startswith("@"):
                lines += tidy_lines([found.get(query.take[1:], "")])
            elif query.take == "own-text":
                lines += tidy_lines([" ".join(found.xpath("text()"))])
            elif elements.keys().isdisjoint((found, *found.iterancestors())):
                elements[found] = None
                lines += _xml_lines(found) if page.kind == "xml" else lines_of(found)
    return Text(lines, elements=list(elements), is_exact=page.kind != "html") if has_matched else None


def _plain_lines(text: str) -> list[str]:
    return [line for line in (xml_safe(line).rstrip() for line in text.splitlines()) if line]


def _xml_lines(root: Node) -> list[str]:
    """A line for each element that says something: its name, its attributes in any order, and its own text."""
    lines = []
    for node in root.iter("*"):
        attributes = sorted(f'{name.rpartition("}")[2]}="{value}"' for name, value in node.attrib.items())
        text = clean_text(own_text_of(node))
        if attributes or text or not len(node):
            lines.append(clean_text(" ".join([node.tag.rpartition("}")[2], *attributes]) + (text and f": {text}")))
    return lines


def _json_or_plain_lines(page: Page) -> list[str]:
    try:
        return list(_json_lines(page.json, ""))
    except RecursionError:
        raise page.limits.exceeded("nesting", page.url) from None
    except CrawlError:
        # One object a line, or a script, only starts as JSON does. What is labelled as JSON was cut off.
        if page.headers.get("content-type", "").startswith("application/json"):
            raise
        return _plain_lines(page.text)


def _json_lines(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _json_lines(value[key], f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for member in value:
            yield from _json_lines(member, f"{path}[{_name_of(member)}]")
    else:
        yield xml_safe(f"{path}: {json.dumps(value, ensure_ascii=False)}".removeprefix(": "))


def _name_of(member: Any) -> str:
    names = (member.get(key) for key in _NAMING_KEYS) if isinstance(member, dict) else ()
    return next((clean_text(str(name))[:_LONGEST_NAME] for name in names if isinstance(name, str | int)), "")
