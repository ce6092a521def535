"""What a page says about itself in schema.org or OpenGraph terms.

The things that it describes in JSON-LD, microdata or RDFa are all read as JSON-LD objects.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from html import unescape
from typing import Any

from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.page_state.literals import read_value
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.markup.links import absolute
from feedspiders.markup.text import text_of

Thing = dict[str, Any]

# A bound on the lists and wrappers around a thing. A graph with a page and its main entity needs half of it.
_MAX_DEPTH = 6
_VALUE_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")

_ITEM_TYPE = re.compile(
    r".*(Article|Posting|Event|Episode)|Report|Review|Recipe|Product|VideoObject|AudioObject|Book|Movie|Course|Dataset"
    r"|Festival|SpecialAnnouncement|RealEstateListing|SoftwareApplication"
)
_PAGE_TYPE = re.compile(r".*Page|CreativeWork")
# Without these, 5 of the 305 real pages that have no list would give their breadcrumbs or steps as one.
_MENU_TYPES = {"BreadcrumbList", "SiteNavigationElement", "HowToSection", "HowToStep"}
_MEMBER_KEYS = ("itemListElement", "blogPost", "hasPart")
_PROPERTIES = {
    "title": ("headline", "title", "name"),
    "link": ("url", "mainEntityOfPage", "@id"),
    "description": ("description", "abstract"),
    "date": ("datePublished", "datePosted", "uploadDate", "dateCreated", "startDate", "dateModified"),
    "author": ("author", "creator", "hiringOrganization"),
    "categories": ("articleSection",),
    "image": ("image", "thumbnailUrl"),
}
_OPEN_GRAPH = {
    "title": ("og:title", "twitter:title"),
    "description": ("og:description", "description"),
    "date": ("article:published_time", "og:article:published_time", "date", "dc.date"),
    "author": ("author", "article:author"),
    "categories": ("article:section",),
    "image": ("og:image",),
}


def read_jsonld_list(page: Page) -> Listing:
    """The longest list in a page's JSON-LD: an ItemList's members, or articles that stand side by side."""
    listing = describe(page)
    things = list(json_ld(page))
    by_id = index_by_id(things)
    lists = [_members(thing, by_id) for thing in things if not _types_of(thing) & _MENU_TYPES]
    members = max([*lists, [thing for thing in things if is_a(thing, _ITEM_TYPE)]], key=len)
    page.limits.check_items(len(members), page.url)
    listing.rows = [Row(values) for member in members if (values := _values(member, by_id))]
    if any("title" not in row.values for row in listing.rows):
        _title_by_link_text(listing, page)
    return listing


def describe_article(page: Page) -> Values:
    """Each field from the first vocabulary that has it."""
    found: Values = {}
    general: list[Values] = []
    for vocabulary in (json_ld, microdata, _rdfa):
        things = list(vocabulary(page))
        by_id = index_by_id(things)
        specific = next((thing for thing in things if is_a(thing, _ITEM_TYPE)), None)
        found = _values(specific, by_id) | found if specific else found
        general += [_values(thing, by_id) for thing in things if is_a(thing, _PAGE_TYPE)][:1]
        if {"title", "date", "description"} <= found.keys():
            break
    tagged = {field: [page.meta[name] for name in names if name in page.meta] for field, names in _OPEN_GRAPH.items()}
    tagged["description"] = [text.replace("<", "&lt;") for text in tagged["description"][:1]]
    # A WebPage's name usually carries the site's name too, so OpenGraph goes ahead of it.
    for fallback in (tagged, *general, {"title": [page.title]}):
        found = {field: texts for field, texts in fallback.items() if any(texts)} | found
    found.pop("link", None)
    return found


def _title_by_link_text(listing: Listing, page: Page) -> None:
    """A summary list gives only addresses, which the page's own links then name."""
    anchors = sorted(
        ((text_of(node).strip(), node.get("href", "")) for node in page.root.iter("a")), key=lambda a: len(a[0])
    )
    names = {absolute(href, page.base_url): text for text, href in anchors if text}
    for row in listing.rows:
        if "link" in row.values and (name := names.get(absolute(row.values["link"][0], page.base_url))):
            row.values.setdefault("title", [name])


def _members(holder: Thing, by_id: dict[str, Thing]) -> list[Thing]:
    members = []
    for element in (element for key in _MEMBER_KEYS for element in each(holder.get(key))):
        member = resolved(element, by_id) if isinstance(element, dict) else {"url": element}
        if inner := member.get("item"):
            member = member | (resolved(inner, by_id) if isinstance(inner, dict) else {"url": inner})
        if not _types_of(member) & _MENU_TYPES:
            members.append(member)
    return members


def _values(thing: Thing, by_id: dict[str, Thing]) -> Values:
    values = {}
    for field, names in _PROPERTIES.items():
        wanted = ("url", "contentUrl", "@id", "@value") if field in ("link", "image") else ("name", "@value")
        candidates = ([scalar(value, wanted, by_id) for value in each(thing.get(name))] for name in names)
        if texts := next((texts for candidate in candidates if (texts := list(filter(None, candidate)))), list[str]()):
            # Text in a script is not unescaped by the parser, though sites write it as if it were.
            values[field] = (
                [unescape(text) for text in texts] if field in ("title", "author", "categories") else texts[:1]
            )
    if "description" in values and "&lt;" in values["description"][0] and "<" not in values["description"][0]:
        values["description"] = [unescape(values["description"][0])]
    return values


def json_ld(page: Page) -> Iterator[Thing]:
    # One script at a time, so that a broken one costs no other.
    for script in page.root.iter("script"):
        if script.get("type", "").strip().lower().startswith("application/ld+json"):
            yield from _things(list(_values_in(script.text or "")))


def _values_in(script: str) -> Iterator[Any]:
    """Sites write these by hand: in CDATA or a comment, one after another, with a comma or a semicolon too many."""
    at = 0
    with suppress(ValueError, RecursionError):
        while start := _VALUE_START.search(script, at):
            value, at = read_value(script, start.start())
            yield value


def microdata(page: Page) -> Iterator[Thing]:
    if "itemscope" in page.text:
        from extruct.uniform import _umicrodata_microformat as as_json_ld
        from extruct.w3cmicrodata import MicrodataExtractor

        # Themes mix up the two attributes that hold a property's value.
        for node in page.root.xpath("//link[@itemprop and not(@href)] | //meta[@itemprop and not(@content)]"):
            node.set("href" if node.tag == "link" else "content", node.get("content") or node.get("href", ""))
        items = _extracted(MicrodataExtractor().extract_items, page.root, page)
        yield from _things(as_json_ld(items, "http://schema.org"))


def _rdfa(page: Page) -> Iterator[Thing]:
    if "typeof=" in page.text:
        from extruct.rdfa import RDFaExtractor

        for thing in _extracted(RDFaExtractor().extract, page.text.encode(errors="replace"), page):
            yield {local_name(name): value for name, value in thing.items()}


def _extracted(extract: Callable[..., Any], source: Any, page: Page) -> list[Any]:
    try:
        return list(extract(source, base_url=page.base_url))
    except Exception:  # extruct passes on whatever its parsers raise; the next vocabulary may still be sound.
        return []


def _things(value: Any, depth: int = 0) -> Iterator[Thing]:
    """The objects of a document, out of the lists and wrappers around them."""
    for thing in each(value):
        if isinstance(thing, dict) and depth < _MAX_DEPTH:
            yield thing
            yield from _things([*each(thing.get("@graph")), *each(thing.get("mainEntity"))], depth + 1)
        elif isinstance(thing, list) and depth < _MAX_DEPTH:
            yield from _things(thing, depth + 1)


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def local_name(name: str) -> str:
    return re.split(r"[/#:]", name)[-1]


def _types_of(thing: Thing) -> set[str]:
    return {local_name(name) for name in each(thing.get("@type")) if isinstance(name, str)}


def is_a(thing: Thing, kind: re.Pattern[str]) -> bool:
    return any(map(kind.fullmatch, _types_of(thing)))


def index_by_id(things: list[Thing]) -> dict[str, Thing]:
    return {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and len(thing) > 1}


def resolved(thing: Thing, by_id: dict[str, Thing]) -> Thing:
    return by_id.get(thing["@id"], {}) | thing if isinstance(thing.get("@id"), str) else thing


def scalar(value: Any, wanted: tuple[str, ...], by_id: dict[str, Thing]) -> str:
    if isinstance(value, dict):
        thing = resolved(value, by_id)
        value = next((each(thing[name])[0] for name in wanted if thing.get(name)), None)
        value = value.get("@value") if isinstance(value, dict) else value
    return str(value).strip() if isinstance(value, str | int | float) else ""
