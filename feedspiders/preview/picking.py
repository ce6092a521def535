"""The picker's side of the server. Elements are known by their number in the tree that the crawler parses."""

from collections.abc import Mapping
from copy import deepcopy

from lxml import etree

from feedspiders.detect import pick_field, pick_lists
from feedspiders.detect.picker.leave_out import without_item, without_its_kind
from feedspiders.extract.html_list import element_of, match_field, select_items
from feedspiders.extract.page import Page
from feedspiders.limits import Limits
from feedspiders.markup.links import absolute
from feedspiders.markup.nodes import image_source
from feedspiders.markup.safe_html import outer_html
from feedspiders.markup.text import Node
from feedspiders.preview.messages import LEAVE_OUT, PICKABLE_FIELDS, Offer, Pick, Picked
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import SelectorError, compile_selector

_ACTIVE_TAGS = ("script", "noscript", "template", "iframe", "frame", "object", "embed", "meta", "base", "dialog")
_ACTIVE_ATTRIBUTES = ("action", "formaction", "target", "ping", "autofocus", "autoplay", "integrity", "crossorigin")
# A page sets this on all that is behind its cookie notice.
_UNCLICKABLE = "inert"
_FOCUSABLE = ("a", "area", "button", "input", "select", "textarea", "summary")


def inert_copy(page: Page) -> str:
    """The page with its elements numbered, and without anything that runs, loads a document or leads away."""
    root = deepcopy(page.root)
    for number, node in enumerate(list(root.iter("*"))):
        for name in node.keys():  # noqa: SIM118 - an element is no dictionary
            if name.isidentifier() and (name.startswith("on") or name in (*_ACTIVE_ATTRIBUTES, _UNCLICKABLE)):
                del node.attrib[name]
        node.set("data-feedspiders-node", str(number))
        if node.tag in _FOCUSABLE or "tabindex" in node.attrib:
            node.set("tabindex", "-1")
        if node.tag in ("a", "area") and "href" in node.attrib:
            node.set("href", "#")
        elif node.tag == "img" and (source := absolute(image_source(node), page.base_url)):
            node.set("src", source)
        elif node.tag == "link" and "stylesheet" not in node.get("rel", "").lower():
            node.tag = "meta"
    etree.strip_elements(root, etree.Comment, *_ACTIVE_TAGS, with_tail=False)
    root.insert(0, etree.Element("base", href=absolute(page.base_url, page.url) or ""))
    return outer_html(root)


def pick(click: Pick, limits: Limits) -> Picked:
    page = Page(click.page.url, click.page.html, remove=click.page.remove, limits=limits)
    nodes, picked = list(page.root.iter("*")), Picked()
    try:
        if click.node is not None and 0 <= click.node < len(nodes):
            picked = _take(page, nodes[click.node], click)
        # A picked list brings all its own selectors.
        kept = {} if "item_selector" in picked.selectors else click.selectors
        marked = _matches(page, kept | picked.selectors)
    except SelectorError as error:
        # Before any click, the form may hold selectors that are not meant for HTML.
        return Picked(message="" if click.node is None else str(error))
    numbers = {node: number for number, node in enumerate(nodes)}
    picked.marks = {field: [numbers[node] for node in found if node in numbers] for field, found in marked.items()}
    return picked


def _take(page: Page, clicked: Node, click: Pick) -> Picked:
    address = {"url": page.url} if click.page.is_framed else {}
    if click.field == "title":
        return _list_at(page, clicked, address)
    if not (item_selector := click.selectors.get("item_selector")):
        return Picked(message="Pick a title first, so that the items are known.")
    if click.field == LEAVE_OUT:
        return _list_without(page, clicked, click.selectors | address)
    if selector := pick_field(page, item_selector, click.field, clicked):
        return Picked({SELECTOR_KEYS[click.field]: selector})
    return Picked(message=f"That belongs to no item. Pick the {click.field} of one of the marked items.")


def _list_at(page: Page, clicked: Node, address: dict[str, str]) -> Picked:
    if not (lists := pick_lists(page, clicked)):
        return Picked(message="Nothing else on the page is like that. Pick the title of one item in a list.")
    wider = (Offer(f"Take all {one.count} like these", one.selectors | address) for one in lists[1:])
    return Picked(lists[0].selectors | address, offer=next(wider, None))


def _list_without(page: Page, clicked: Node, keys: dict[str, str]) -> Picked:
    item_selector = keys["item_selector"]
    items = select_items(page, item_selector)
    item = next((node for node in (clicked, *clicked.iterancestors()) if node in items), None)
    if item is None:
        return Picked(message="That is no item. Click inside one of the marked items.")
    offer = None
    if kind := without_its_kind(page, item_selector, items, item):
        offer = Offer(f"Leave out every “{kind[1]}”", keys | {"item_selector": kind[0]})
    if narrowed := without_item(page, item_selector, items, item):
        return Picked(keys | {"item_selector": narrowed}, offer=offer)
    return Picked(offer.selectors) if offer else Picked(message="Nothing tells that item from the others.")


def _matches(page: Page, selectors: Mapping[str, str]) -> dict[str, list[Node]]:
    items = select_items(page, selectors["item_selector"]) if selectors.get("item_selector") else []
    marked = {"item": items}
    for field in PICKABLE_FIELDS:
        selector = selectors.get(SELECTOR_KEYS[field])
        matches = match_field(page, items, compile_selector(selector)) if selector else []
        read = (node for found in matches for node in (found if field == "description" else found[:1]))
        marked[field] = list(map(element_of, read))
    return marked
