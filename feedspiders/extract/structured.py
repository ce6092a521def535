"""What a page says about itself in schema.org or OpenGraph terms."""

import re
from html import unescape

from feedspiders.extract.html_list import describe
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.extract.things import (
    Thing,
    each,
    index_by_id,
    is_a,
    json_ld,
    microdata,
    rdfa,
    resolved,
    scalar,
    types_of,
)
from feedspiders.markup.links import absolute
from feedspiders.markup.text import text_of

_ITEM_TYPE = re.compile(
    r".*(Article|Posting|Event|Episode)|Report|Review|Recipe|Product|VideoObject|AudioObject|Book|Movie|Course|Dataset"
    r"|Festival|SpecialAnnouncement|RealEstateListing|SoftwareApplication"
)
_PAGE_TYPE = re.compile(r".*Page|CreativeWork")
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
    lists = [_members(thing, by_id) for thing in things if not types_of(thing) & _MENU_TYPES]
    members = max([*lists, [thing for thing in things if is_a(thing, _ITEM_TYPE)]], key=len)
    if len(members) > page.limits.items:
        raise page.limits.exceeded("items", f"{page.url}, with {len(members):,} items,")
    listing.rows = [Row(values) for member in members if (values := _values(member, by_id))]
    if any("title" not in row.values for row in listing.rows):
        _title_by_link_text(listing, page)
    return listing


def _title_by_link_text(listing: Listing, page: Page) -> None:
    """A summary list gives only addresses, which the page's own links then name."""
    anchors = sorted(
        ((text_of(node).strip(), node.get("href", "")) for node in page.root.iter("a")), key=lambda a: len(a[0])
    )
    names = {absolute(href, page.base_url): text for text, href in anchors if text}
    for row in listing.rows:
        if "link" in row.values and (name := names.get(absolute(row.values["link"][0], page.base_url))):
            row.values.setdefault("title", [name])


def describe_article(page: Page) -> Values:
    """Each field from the first vocabulary that has it."""
    found: Values = {}
    general: list[Values] = []
    for vocabulary in (json_ld, microdata, rdfa):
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


def _members(holder: Thing, by_id: dict[str, Thing]) -> list[Thing]:
    members = []
    for element in (element for key in _MEMBER_KEYS for element in each(holder.get(key))):
        member = resolved(element, by_id) if isinstance(element, dict) else {"url": element}
        if inner := member.get("item"):
            member = member | (resolved(inner, by_id) if isinstance(inner, dict) else {"url": inner})
        if not types_of(member) & _MENU_TYPES:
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
