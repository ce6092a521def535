"""The picker's side of the server. Elements are known by their number in the tree that the crawler parses."""

from collections.abc import Mapping
from copy import deepcopy

from lxml import etree

from feedspiders.detect import pick_field, pick_list
from feedspiders.extract.html_list import element_of, match_field, select_items
from feedspiders.extract.links import absolute
from feedspiders.extract.markup import outer_html
from feedspiders.extract.nodes import image_source
from feedspiders.extract.page import Page
from feedspiders.extract.text import Node
from feedspiders.service.workbench import PICKABLE_FIELDS, Pick, Picked
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import compile_selector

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


def pick(page: Page, task: Pick) -> Picked:
    nodes = list(page.root.iter("*"))
    changes, problem = dict[str, str](), ""
    if task.node is not None and 0 <= task.node < len(nodes):
        changes, problem = _selectors_for(page, task, nodes[task.node])
    numbers = {node: number for number, node in enumerate(nodes)}
    marked = _matches(page, task.selectors | changes)
    marks = {field: [numbers[node] for node in found if node in numbers] for field, found in marked.items()}
    return Picked(changes, marks, problem)


def _selectors_for(page: Page, task: Pick, clicked: Node) -> tuple[dict[str, str], str]:
    if task.field == "title":
        if (candidate := pick_list(page, clicked)) is None:
            return {}, "Nothing else on the page is like that. Pick the title of one item in a list."
        # Once the item selector is written, the image is no longer detected.
        keys = ("item_selector", *(SELECTOR_KEYS[field] for field in (*PICKABLE_FIELDS, "image")))
        return {key: candidate.selectors.get(key, "") for key in keys}, ""
    if not (item_selector := task.selectors.get("item_selector")):
        return {}, "Pick a title first, so that the items are known."
    if selector := pick_field(page, item_selector, task.field, clicked):
        return {SELECTOR_KEYS[task.field]: selector}, ""
    return {}, f"That belongs to no item. Pick the {task.field} of one of the marked items."


def _matches(page: Page, selectors: Mapping[str, str]) -> dict[str, list[Node]]:
    items = select_items(page, selectors["item_selector"]) if selectors.get("item_selector") else []
    marked = {"item": items}
    for field in PICKABLE_FIELDS:
        selector = selectors.get(SELECTOR_KEYS[field])
        matches = match_field(page, items, compile_selector(selector)) if selector else []
        read = (node for found in matches for node in (found if field == "description" else found[:1]))
        marked[field] = list(map(element_of, read))
    return marked
