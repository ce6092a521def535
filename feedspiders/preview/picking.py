"""The picker: the copy of a page that it shows, and what a click in it means.

Elements are known by their number in the tree that the crawler parses.
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy

from lxml import etree

from feedspiders.crawl.visit import Visit
from feedspiders.detect import pick_field, pick_lists
from feedspiders.detect.picker import single
from feedspiders.detect.picker.leave_out import ItemKind, Narrowed, kind_by_label, likely_kind, this_item
from feedspiders.errors import CrawlError
from feedspiders.extract.html_list import element_of, match_field, select_items
from feedspiders.extract.page import Page
from feedspiders.extract.prices import price_in
from feedspiders.limits import Limits
from feedspiders.markup.links import absolute
from feedspiders.markup.nodes import image_source, price_of
from feedspiders.markup.safe_html import outer_html
from feedspiders.markup.text import Node, clean_text, counted, text_of
from feedspiders.preview.protocol import Alternative, Pick, Picked, PickerPage
from feedspiders.site import LIST_SELECTOR_KEYS, SELECTOR_KEYS
from feedspiders.site.selectors import OPENING, REST, SelectorError, compile_selector

_ACTIVE_TAGS = ("script", "noscript", "template", "iframe", "frame", "object", "embed", "meta", "base", "dialog")
_ACTIVE_ATTRIBUTES = ("action", "formaction", "target", "ping", "autofocus", "autoplay", "integrity", "crossorigin")
# A page sets this on all that is behind its cookie notice.
_UNCLICKABLE = "inert"
_FOCUSABLE = ("a", "area", "button", "input", "select", "textarea", "summary")

_MARKED_FIELDS = ("title", "link", "description", "date")
# The keys whose matches on the whole page are marked, by the name of their mark. Each holds one selector a line.
_PAGE_KEYS = {"next": "next_selector", "watch": "watch_selector", "skip": "remove_selector"}
# Only these must have the same text without scripts. A reworded date is no reason to use a browser at each crawl.
_COMPARED_BY_TEXT = ("title", "watch")


async def page_to_pick_on(visit: Visit) -> tuple[PickerPage, str] | None:
    """The page and its inert copy. Unless the items came from its plain HTML, it is shown as a browser builds it."""
    reader = visit.readers[0]
    first = next((url.first for url in visit.reading.urls if url.reader is reader), reader.nothing())
    site, source = reader.site, first.choice.source if first.choice else ""
    is_framed = source == "frame"
    document, plain = first.document if is_framed else reader.document, None
    if document and not is_framed and site.dynamic == "auto" and not site.asks_for_browser:
        with suppress(CrawlError):  # A site may let only browsers in.
            plain = await reader.get(reader.url)
        if source not in ("page", "text") or not first.listing.rows:
            document = await reader.try_browser(plain) or document
    if document is None:
        return None
    page, plain_html = document.page, plain.page.text if plain and plain is not document else None
    return PickerPage(page.url, page.text, site.remove_selector, is_framed, plain_html), inert_copy(page)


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


class _Refusal(Exception):
    """Why a click gives nothing."""


def pick(click: Pick, limits: Limits) -> Picked:
    shown = click.page
    page = Page(shown.url, shown.html, remove=shown.remove, limits=limits)
    nodes, picked = list(page.root.iter("*")), Picked()
    numbers = {node: number for number, node in enumerate(nodes)}
    try:
        if click.node is not None and 0 <= click.node < len(nodes):
            picked = _ClickedElement(page, numbers, nodes[click.node], click).meaning()
        keys = click.selectors | picked.selectors
        marked = _matches(page, keys)
        if picked.selectors and shown.plain_html is not None:
            plain = Page(shown.url, shown.plain_html, remove=shown.remove, limits=limits)
            if _gist(_matches(plain, keys)) != _gist(marked):
                picked.selectors["dynamic"] = "true"
    except (SelectorError, _Refusal) as error:
        # Before any click, the form may hold selectors that are not meant for HTML.
        return Picked(message="" if click.node is None else str(error))
    if picked.selectors and shown.is_framed:
        picked.selectors["url"] = page.url
    picked.marks = {name: [numbers[node] for node in found if node in numbers] for name, found in marked.items()}
    return picked


class _ClickedElement:
    def __init__(self, page: Page, numbers: Mapping[Node, int], clicked: Node, click: Pick) -> None:
        self._page, self._numbers, self._clicked = page, numbers, clicked
        self._keys, self._field, self._is_offer = click.selectors, click.field, click.is_offer

    def meaning(self) -> Picked:
        meanings = {
            "title": self._list,
            "leave-out": self._left_out,
            "next": self._next_link,
            "watch": self._part,
            "skip": self._part,
            "price": self._price,
        }
        return meanings.get(self._field, self._field_of_items)()

    def _offer(self, label: str, node: Node = None) -> Alternative:
        return Alternative(label, self._numbers[self._clicked if node is None else node])

    def _items(self) -> list[Node]:
        if not (items := _items_of(self._page, self._keys)):
            raise _Refusal("Pick a title first, so that the items are known.")
        return items

    def _list(self) -> Picked:
        """A clicked title sets all of a list's selectors, but keeps earlier picks if the items are the same."""
        page = self._page
        if not (lists := pick_lists(page, self._clicked)):
            raise _Refusal("Nothing else on the page is like that. Pick the title of one item in a list.")
        if len(lists) > 1 and _are_groups_of(*(_items_of(page, one.selectors) for one in lists[:2])):
            del lists[0]
        found = lists[-1 if self._is_offer else 0].selectors
        keys = dict.fromkeys(LIST_SELECTOR_KEYS, "") | found
        before, note = _items_of(page, self._keys), ""
        if _overlap(before, select_items(page, found["item_selector"])):
            keys |= _kept_picks(page, self._keys, found, self._clicked)
        elif before:
            note = "That is another list, with fields of its own."
        offer = self._offer(f"Take all {lists[1].count} like these") if len(lists) > 1 and not self._is_offer else None
        return Picked(keys, note=f"{counted(len(_items_of(page, keys)), 'item')} marked. {note}", offer=offer)

    def _field_of_items(self) -> Picked:
        items, field = self._items(), self._field
        if not (selector := pick_field(self._page, self._keys["item_selector"], field, self._clicked)):
            raise _Refusal(f"That belongs to no item. Pick the {field} of one of the marked items.")
        count = sum(map(bool, _in_each(self._page, items, selector)))
        return Picked({SELECTOR_KEYS[field]: selector}, note=f"{counted(count, field)} marked.")

    def _left_out(self) -> Picked:
        """A click on a label means all items with it, and any other means one item. The offer is the other of these."""
        items, clicked = self._items(), self._clicked
        item = next((node for node in (clicked, *clicked.iterancestors()) if node in items), None)
        if item is None:
            raise _Refusal("That is no item. Click inside one of the marked items.")
        labelled, test = kind_by_label(items, item, clicked), this_item(items, item)
        kind, alone = labelled or likely_kind(items, item), test and ItemKind("", (test,))
        meanings = [one for one in ((kind, alone) if labelled else (alone, kind)) if one]
        if not meanings:
            raise _Refusal("Nothing tells that item from the others.")
        meant, offer = meanings[-1 if self._is_offer else 0], None
        if len(meanings) > 1 and not self._is_offer:
            other = meanings[1]
            offer = self._offer(f"Leave out every “{other.name}”" if other.name else "Leave out only this one")
        selector = Narrowed.of(self._keys["item_selector"]).without(*meant.tests).selector_on(self._page)
        gone = meant.count_in(items)
        note = f"Left out {gone} with “{meant.name}”. " if meant.name else ""
        note += f"{counted(len(items) - gone, 'item')} marked."
        return Picked({"item_selector": selector}, note=note, offer=offer)

    def _next_link(self) -> Picked:
        if not (selector := single.next_link_selector(self._page, self._clicked)):
            raise _Refusal("That is no link to another page. A button that loads more belongs under “Click first”.")
        return Picked({"next_selector": selector}, note="The link to the next page is marked.")

    def _part(self) -> Picked:
        """A clicked part replaces the marked parts inside it. A click in a marked part unmarks that part."""
        page, part, key = self._page, single.part_at(self._clicked), _PAGE_KEYS[self._field]
        if self._is_offer:
            part = self._clicked
        matches = {line: select_items(page, line) for line in self._keys.get(key, "").splitlines()}
        around, inside = {part, *part.iterancestors()}, set(part.iter("*"))
        lines = [line for line, found in matches.items() if around.isdisjoint(found)]
        offer = None
        if len(lines) == len(matches):
            lines = [line for line in lines if not (matches[line] and inside.issuperset(matches[line]))]
            lines.append(single.selector_of(page, part))
            if (wider := single.enclosing_part(part)) is not None:
                offer = self._offer("Take more around it", wider)
        note = f"{counted(len(lines), 'part')} {'watched' if self._field == 'watch' else 'left out'}."
        if offer and ":nth" in lines[-1]:
            note += " This one is known only by its place, which may shift."
        return Picked({key: "\n".join(lines), "source": "text"}, note=note, offer=offer)

    def _price(self) -> Picked:
        if (node := single.price_at(self._clicked)) is None:
            raise _Refusal("That is no price. Click the amount.")
        keys = {"watch_selector": single.selector_of(self._page, node), "source": "text"}
        return Picked(keys, note=f"The price is {price_in(price_of(node))}.")


def _kept_picks(page: Page, old: Mapping[str, str], new: Mapping[str, str], clicked: Node) -> dict[str, str]:
    """The keys that carry what `old` left out, and the fields that it read otherwise, over to the new list."""
    whole = select_items(page, new["item_selector"])
    holders = {clicked, *clicked.iterancestors()}.intersection(whole)
    tests = [test for test in Narrowed.of(old["item_selector"]).tests if not any(map(test.holds_for, holders))]
    kept = {"item_selector": Narrowed.of(new["item_selector"]).without(*tests).selector_on(page)}
    old_items, items = _items_of(page, old), _items_of(page, kept)

    def read(its_items: list[Node], keys: Mapping[str, str], field: str) -> list[Node]:
        return [found[0] for found in _in_each(page, its_items, keys.get(SELECTOR_KEYS[field], "")) if found]

    for field, key in SELECTOR_KEYS.items():
        was = [node for node in read(old_items, old, field) if not isinstance(node, str)]
        # A link in the old title is dropped with that title. Another field is dropped if it is the new title.
        titles = read(old_items, old, "title") if field == "link" else read(items, new, "title")
        if field == "title" or not was or _overlap(was, titles) or set(was) & set(read(items, new, field)):
            continue
        refitted = (pick_field(page, kept["item_selector"], field, node) for node in (was[0], was[-1]))
        ways = [old[key], *filter(None, refitted)]
        best = max(ways, key=lambda selector: len(read(items, {key: selector}, field)))
        kept |= {key: best} if read(items, {key: best}, field) else {}
    return kept


def _are_groups_of(boxes: list[Node], items: list[Node]) -> bool:
    """Whether the boxes only group the items, as a forum groups its pinned threads and its others."""
    held = Counter(holder for item in items for holder in item.iterancestors())
    return any(held[box] > 1 for box in boxes)


def _overlap(some: list[Node], others: list[Node]) -> bool:
    """Whether a node of one list is, or lies inside, a node of the other."""

    def holders(nodes: list[Node]) -> set[Node]:
        return {holder for node in nodes if not isinstance(node, str) for holder in (node, *node.iterancestors())}

    return not (holders(some).isdisjoint(others) and holders(others).isdisjoint(some))


def _items_of(page: Page, keys: Mapping[str, str]) -> list[Node]:
    try:
        return select_items(page, keys["item_selector"]) if keys.get("item_selector") else []
    except SelectorError:
        return []  # It is a path in JSON.


def _in_each(page: Page, items: list[Node], selector: str) -> list[list[Node]]:
    if not items or selector in ("", REST, OPENING):
        return []
    return [list(map(element_of, found)) for found in match_field(page, items, compile_selector(selector))]


def _matches(page: Page, keys: Mapping[str, str]) -> dict[str, list[Node]]:
    marked = {"item": _items_of(page, keys)}
    for field in _MARKED_FIELDS:
        matches = _in_each(page, marked["item"], keys.get(SELECTOR_KEYS[field], ""))
        marked[field] = [node for found in matches for node in (found if field == "description" else found[:1])]
    for name, key in _PAGE_KEYS.items():
        lines = keys.get(key, "").splitlines() if name != "next" or marked["item"] else ()
        marked[name] = [node for line in lines for node in select_items(page, line)]
    return marked


def _gist(marked: Mapping[str, list[Node]]) -> list[object]:
    texts = (node for name in _COMPARED_BY_TEXT for node in marked[name] if not isinstance(node, str))
    return [*(len(found) for name, found in marked.items() if name != "skip"), *map(clean_text, map(text_of, texts))]
