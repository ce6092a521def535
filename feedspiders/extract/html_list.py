"""The rows of an HTML page, by selectors."""

import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, urldefrag

from feedspiders.extract.media import add_media
from feedspiders.extract.page import Page
from feedspiders.extract.prices import is_price_field
from feedspiders.extract.remainder import remainder_of
from feedspiders.extract.rows import Listing, Row, Values
from feedspiders.markup import nodes
from feedspiders.markup.links import web_url
from feedspiders.markup.safe_html import outer_html, text_to_html
from feedspiders.markup.text import (
    Node,
    clean_text,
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
_MAIN_FIELDS = frozenset({"title", "link", "description"})
_TAG = re.compile(r"</\w+>|<(?:br|hr|img|p)\b")
# A template's slot, such as {{title}}, that a script would have filled in.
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


def read_list(page: Page, item_selector: str, selectors: Mapping[str, str]) -> Listing:
    """`selectors` maps field names to selectors. A title or link without one is taken from the likeliest element."""
    reading = ListReading(page, select_items(page, item_selector), selectors)
    reading.add_slow_values(reading.listing.rows)
    if reading.describes_rest:
        reading.listing.matches["description"] = sum("description" in row.values for row in reading.listing.rows)
    return reading.listing


class ListReading:
    """The rows of some of a page's items, at first without their `:rest` and media.

    `skipped` is the number of further items, which count as having matched every selector.
    """

    def __init__(self, page: Page, items: list[Node], selectors: Mapping[str, str], skipped: int = 0) -> None:
        self._page, self._items, self._selectors, self._skipped = page, items, selectors, skipped
        self.listing = listing = describe(page)
        self.describes_rest = selectors.get("description") == REST
        # The items in which a selector gave nothing, or matched only when it was run from the page's root.
        self.incomplete: set[Node] = set()
        # By selector and item. A title and its link often have one selector.
        self._matches: dict[str, dict[Node, list[Node]]] = {}
        rows = [Row({}, item) for item in items]
        for field, selector in selectors.items():
            if (field, selector) not in (("description", REST), ("title", OPENING)):
                self._read_field(rows, field, selector)
        if selectors.get("title") == OPENING:
            _title_by_opening(rows)
            self._count(rows, "title")
        guess_title, guess_link = not listing.matches.get("title"), not listing.matches.get("link")
        for row in rows:
            # A match of item_selector with none of these is a heading row or an advert.
            if "title" not in selectors or not _MAIN_FIELDS.isdisjoint(row.values):
                _complete(row.values, row.node, self._matched("title", row), guess_title, guess_link, page)
                if not _PLACEHOLDER.fullmatch(row.values.get("title", ("",))[0]):
                    listing.rows.append(row)

    def add_slow_values(self, rows: list[Row]) -> None:
        for row in rows if self.describes_rest else ():
            _describe_by_rest(row, self._matched("title", row), self._matched("date", row))
        add_media(rows, "enclosure" in self.listing.matches)

    @property
    def matched(self) -> Iterator[Node]:
        """All that the fields' selectors matched."""
        return (node for by_item in self._matches.values() for found in by_item.values() for node in found)

    def _read_field(self, rows: list[Row], field: str, selector: str) -> None:
        query = compile_selector(selector)
        if selector not in self._matches:
            matches = match_nearby(self._page, self._items, query)
            if not (self._skipped or any(matches)):
                matches = _match_from_root(self._page, self._items, query)
                self.incomplete.update(self._items)
            self._matches[selector] = dict(zip(self._items, matches, strict=True))
        for row, found in zip(rows, self._matches[selector].values(), strict=True):
            if found and (values := read_values(field, found, query.take)):
                row.values[field] = values
        self._count(rows, field)

    def _count(self, rows: list[Row], field: str) -> None:
        without = [row.node for row in rows if field not in row.values]
        self.incomplete.update(without)
        self.listing.matches[field] = len(rows) - len(without) + self._skipped

    def _matched(self, field: str, row: Row) -> list[Node]:
        by_item = self._matches.get(self._selectors.get(field, ""))
        return by_item[row.node] if by_item else []


def _title_by_opening(rows: list[Row]) -> None:
    for row in rows:
        if opening := opening_of(" ".join(row.values.get("description", ()))):
            row.values["title"] = [opening]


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
    matches = match_nearby(page, items, query)
    return matches if any(matches) else _match_from_root(page, items, query)


def match_nearby(page: Page, items: list[Node], query: Query) -> list[list[Node]]:
    """Like `match_field`, without trying the selector from above the items."""
    if query.whole_page:
        return [evaluate(query.on_page, page.root)] * len(items)
    if query.siblings:
        boundaries = {holder for item in items for holder in (item, *item.iterancestors())}
        return [_match_siblings(item, query, boundaries) for item in items]
    return [_match_inside(item, query) for item in items]


def _match_inside(item: Node, query: Query) -> list[Node]:
    for path in query.in_item:
        if found := evaluate(path, item):
            return found[1:] if len(found) > 1 and found[0] is item else found
    return []


def _match_from_root(page: Page, items: list[Node], query: Query) -> list[list[Node]]:
    """For a selector that starts above the item, as one copied from an inspector does."""
    inside: dict[Node, list[Node]] = {item: [] for item in items}
    for found in () if query.siblings else evaluate(query.on_page, page.root):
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
