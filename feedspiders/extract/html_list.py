"""The rows of an HTML page, by selectors."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha1
from itertools import chain
from urllib.parse import quote, urldefrag

from lxml import etree

from feedspiders.extract.media import add_media
from feedspiders.extract.page import Page
from feedspiders.extract.prices import is_price_field
from feedspiders.extract.remainder import remainder_of
from feedspiders.extract.rows import Listing, Row, StoredRow, Values
from feedspiders.markup import nodes
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import outer_html, text_to_html
from feedspiders.markup.text import (
    Node,
    clean_text,
    digest,
    html_to_text,
    own_text_of,
    parse_fragment,
    shorten,
    text_of,
)
from feedspiders.markup.xml import XmlElement
from feedspiders.site.selectors import OPENING, REST, Query, compile_selector, evaluate

_READERS: dict[str, Callable[[Node], str]] = {
    "link": nodes.link_of,
    "comments": nodes.link_of,
    "image": nodes.image_of,
    "enclosure": nodes.media_of,
    "description": lambda node: _markup_of(node),
    "content": lambda node: _markup_of(node),
    "guid": lambda node: node.get("href") or nodes.title_of(node),
}
_GUESSED_TITLE_LENGTH = 200
_OPENING_LENGTH = 100
# The outermost element of a description may be a <blockquote> too, and quotes nothing.
_QUOTATIONS = "/html/body/div/*//*[self::blockquote or self::aside or contains(@class, 'quote')]"
# A string that XPath computed has no tag, and may have come from anywhere.
_UNSEEN_TAGS = frozenset({"script", "style", "meta", "input", etree.Comment, ""})
_UNSEEN_IN_SELECTOR = re.compile(r"\b(script|style)\b|\b(comment|node)\(")
_MAIN_FIELDS = frozenset({"title", "link", "description"})
_TAG = re.compile(r"</\w+>|<(?:br|hr|img|p)\b")
# What a script would have filled in.
_PLACEHOLDER = re.compile(r"\s*(\{\{[^{}]*\}\}|\$\{[^{}]*\})\s*")


def _element_reader(field: str) -> Callable[[Node], str]:
    return _READERS.get(field) or (nodes.price_of if is_price_field(field) else nodes.title_of)


def _markup_of(node: Node) -> str:
    """XML carries a description's HTML as text."""
    if not isinstance(node, XmlElement):
        return outer_html(node)
    text = text_of(node, " ")
    return text if _TAG.search(text) else text_to_html(text)


def element_of(match: Node) -> Node:
    """A text or an attribute stands for the element that holds it. A computed string has none, and stays."""
    return match.getparent() if isinstance(match, str) and hasattr(match, "getparent") else match


def select_items(page: Page, item_selector: str) -> list[Node]:
    found = evaluate(compile_selector(item_selector).on_page, page.root)
    page.limits.check_items(len(found), page.url, "matches of item_selector")
    elements = map(element_of, found)
    items = [node for node in dict.fromkeys(elements) if isinstance(getattr(node, "tag", None), str)]
    if next(page.root.iter("template"), None) is not None:
        return [item for item in items if next(item.iterancestors("template"), None) is None]
    return items


def describe(page: Page) -> Listing:
    """A listing with no rows yet, and what the page says about itself."""
    image = web_url(page.meta.get("og:image", ""), page.base_url) or ""
    return Listing(
        page.url, page.base_url, [], page.title, page.description, page.language, image=image, encoding=page.encoding
    )


def read_list(
    page: Page,
    item_selector: str,
    selectors: Mapping[str, str],
    stored_row: Callable[[str], StoredRow | None] | None = None,
) -> Listing:
    """`selectors` maps field names to selectors. A title or link without one is taken from the likeliest element.

    With `stored_row`, each row gets a digest, and one that is stored is not read in full.
    """
    items = select_items(page, item_selector)
    listing = describe(page)
    rows = [Row({}, item) for item in items]
    by_selector: dict[str | None, list[list[Node]]] = {None: [[]] * len(items)}
    describes_rest = selectors.get("description") == REST
    for field, selector in selectors.items():
        if (field, selector) in (("description", REST), ("title", OPENING)):
            continue
        query = compile_selector(selector)
        # A title and its link often have one selector.
        if selector not in by_selector:
            by_selector[selector] = match_field(page, items, query)
        matches = by_selector[selector]
        read = _reader_of(field, query.take)
        count = 0
        for row, found in zip(rows, matches, strict=True):
            if found and (values := read(found)):
                row.values[field] = values
                count += 1
        listing.matches[field] = count
    if selectors.get("title") == OPENING:
        by_selector[OPENING] = by_selector[None]
        listing.matches["title"] = _title_by_opening(rows)
    titles, dates = by_selector[selectors.get("title")], by_selector[selectors.get("date")]
    titled, linked = listing.matches.get("title"), listing.matches.get("link")
    setting = digest(page.url, page.base_url, page.encoding, item_selector, selectors).encode()
    for row, found, dated in zip(rows, titles, dates, strict=True):
        # A match of item_selector with none of these is a heading row or an advert.
        if "title" not in selectors or not _MAIN_FIELDS.isdisjoint(row.values):
            _complete(row.values, row.node, found, guess_title=not titled, guess_link=not linked, page=page)
            if not _PLACEHOLDER.fullmatch(row.values.get("title", ("",))[0]):
                listing.rows.append(row)
                if stored_row:
                    row.digest = _digest_of(row, setting)
                    row.stored = stored_row(row.digest)
                if describes_rest and not row.stored:
                    _describe_by_rest(row, found, dated)
    if describes_rest:
        described = (row.stored.has_description if row.stored else "description" in row.values for row in listing.rows)
        listing.matches["description"] = sum(described)
    add_media([row for row in listing.rows if not row.stored], "enclosure" in listing.matches, page)
    matched = chain(items, *chain.from_iterable(by_selector.values()))
    listing.reads_unseen = _reads_unseen(" ".join([item_selector, *selectors.values()]), matched)
    return listing


def _reads_unseen(selectors: str, matched: Iterable[Node]) -> bool:
    tags = {getattr(element_of(match), "tag", "") for match in matched}
    return bool(_UNSEEN_IN_SELECTOR.search(selectors)) or not tags.isdisjoint(_UNSEEN_TAGS)


def _digest_of(row: Row, setting: bytes) -> str:
    """The values are in it since a selector may read outside the row, and the markup since more is read from that."""
    markup = etree.tostring(row.node, encoding="utf-8", with_tail=False)
    return sha1(setting + repr(row.values).encode() + markup, usedforsecurity=False).hexdigest()[:16]


def _title_by_opening(rows: list[Row]) -> int:
    """Gives the number of rows that got a title."""
    for row in rows:
        if opening := opening_of(" ".join(row.values.get("description", ()))):
            row.values["title"] = [opening]
    return sum("title" in row.values for row in rows)


def opening_of(html: str) -> str:
    """The first words of a description. A reply's own are better than those that it quotes."""
    text = parse_fragment(html)
    for quoted in text.xpath(_QUOTATIONS):
        quoted.clear(keep_tail=True)
    return shorten(clean_text(text_of(text)) or html_to_text(html), _OPENING_LENGTH)


def _describe_by_rest(row: Row, titles: list[Node], dates: list[Node]) -> None:
    def elements(found: list[Node]) -> list[Node]:
        return [node for node in found if not isinstance(node, str)]

    # Only the first match is read as the title or date, and the others may be a place or a company.
    named = (node for node in elements(titles) if nodes.title_of(node).strip())
    title = next(named, None)
    title = nodes.likely_title(row.node) if title is None else title
    if rest := remainder_of(row.node, [title], elements(dates)[:1], row.values.get("link", [""])[0]):
        row.values["description"] = rest


def _complete(
    values: Values, item: Node, title_nodes: list[Node], guess_title: bool, guess_link: bool, page: Page
) -> None:
    if "title" not in values and (guess_title or "description" not in values or nodes.heading_in(item) is not None):
        title_nodes, guess_link = [nodes.likely_title(item)], True
        values["title"] = [shorten(clean_text(nodes.title_of(title_nodes[0])), _GUESSED_TITLE_LENGTH)]
    if "link" in values:
        return
    named = [node for node in title_nodes[:1] if not isinstance(node, str)]
    if guess_link and (href := next(filter(None, map(nodes.link_of, [*named, item])), "")):
        values["link"] = [href]
    elif anchor := next(filter(None, map(_anchor_of, [item, *named])), ""):
        values["link"] = [f"{urldefrag(page.url).url}#{quote(anchor, safe=':/')}"]


def _anchor_of(node: Node) -> str:
    targets = (target.get("name") or target.get("id") for target in node.iterchildren("a") if not target.get("href"))
    return str(node.get("id") or next(filter(None, targets), ""))


def match_field(page: Page, items: list[Node], query: Query) -> list[list[Node]]:
    """For each item, the elements and strings that a field's selector matches."""
    if query.whole_page:
        return [evaluate(query.on_page, page.root)] * len(items)
    if query.siblings:
        boundaries = {holder for item in items for holder in (item, *item.iterancestors())}
        return [_match_siblings(item, query, boundaries) for item in items]
    matches = [_match_inside(item, query) for item in items]
    return matches if any(matches) else _match_from_root(page, items, query)


def _match_inside(item: Node, query: Query) -> list[Node]:
    for path in query.in_item:
        if found := evaluate(path, item):
            return found[1:] if len(found) > 1 and found[0] is item else found
    return []


def _match_from_root(page: Page, items: list[Node], query: Query) -> list[list[Node]]:
    """For a selector that starts above the item, as one copied from an inspector does."""
    inside: dict[Node, list[Node]] = {item: [] for item in items}
    for found in evaluate(query.on_page, page.root):
        node = element_of(found)
        if hasattr(node, "iterancestors"):
            owner = next((holder for holder in (node, *node.iterancestors()) if holder in inside), None)
            if owner is not None:
                inside[owner].append(found)
    return list(inside.values())


def _match_siblings(item: Node, query: Query, boundaries: set[Node]) -> list[Node]:
    following = list(_following(item, boundaries))
    if not query.in_item:
        return following[:1] if query.siblings == "+" else following
    elements = [node for node in following if not isinstance(node, str)][: 1 if query.siblings == "+" else None]
    for path in query.in_item:
        if found := [match for sibling in elements for match in evaluate(path, sibling)]:
            return found
    return []


def _following(item: Node, boundaries: set[Node]) -> Iterator[Node]:
    """The elements and loose text after an item, up to the next item."""
    if (item.tail or "").strip():
        yield item.tail
    for sibling in item.itersiblings():
        if sibling in boundaries:
            return
        if isinstance(sibling.tag, str):
            yield sibling
        if (sibling.tail or "").strip():
            yield sibling.tail


def _reader_of(field: str, take: str) -> Callable[[list[Node]], list[str]]:
    """Like `read_values`, with a short path for the usual match, which is one element."""
    if take or field == "date":
        return lambda found: read_values(field, found, take)
    read_element = _element_reader(field)

    def read(found: list[Node]) -> list[str]:
        if len(found) > 1 or not isinstance(getattr(found[0], "tag", None), str):
            return read_values(field, found, take)
        text = read_element(found[0])
        return [text] if text and not text.isspace() else []

    return read


def read_values(field: str, found: list[Node], take: str) -> list[str]:
    """The raw values of a field, from what its selector matched."""
    if field in ("description", "content"):
        pieces = ((node, _read(field, node, take)) for node in _outermost(found))
        return [
            text_to_html(piece) if take or isinstance(node, str) else piece for node, piece in pieces if piece.strip()
        ]
    if field == "categories":
        return [text for node in found if (text := _read(field, node, take)).strip()]
    if isinstance(found[0], str) and not getattr(found[0], "is_attribute", False):
        found = ["".join(node for node in found if isinstance(node, str))]
    for node in found:
        if field == "date" and not take and hasattr(node, "get"):
            texts = nodes.date_texts_of(node)
        else:
            texts = [_read(field, node, take)]
        # An empty match, such as a picture's link ahead of the title's, gives way to the next.
        if values := [text for text in texts if text and not text.isspace()]:
            return values
    return []


def _outermost(found: list[Node]) -> list[Node]:
    if len(found) == 1:
        return found
    matched = {node for node in found if hasattr(node, "iterancestors")}
    return [node for node in found if node not in matched or matched.isdisjoint(node.iterancestors())]


def _read(field: str, node: Node, take: str) -> str:
    if isinstance(node, str):
        name = getattr(node, "attrname", None) if field == "image" else None
        return nodes.image_in_attribute(name, str(node)) if name else str(node)
    if not isinstance(getattr(node, "tag", None), str):
        return ""
    if not take:
        return _element_reader(field)(node)
    if take[0] == "@":
        holders = (holder.attrib.items() for holder in node.iter("*"))
        value = next((value for attributes in holders for name, value in attributes if name == take[1:]), "")
        return nodes.image_in_attribute(take[1:], value) if field == "image" else value
    own = own_text_of(node) if take == "own-text" else ""
    return own if own.strip() else text_of(node)


def read_first(page: Page, field: str, selector: str) -> list[str]:
    """A field's raw values from the whole page."""
    query = compile_selector(selector)
    found = evaluate(query.on_page, page.root)
    return read_values(field, found, query.take) if found else []


def next_page(page: Page, selector: str) -> str | None:
    hrefs = read_first(page, "link", selector)
    return web_url(hrefs[0], page.base_url, page.encoding) if hrefs else None
