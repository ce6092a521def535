"""Selectors for one clicked element: a part to watch, a price, or the link to the next page."""

import re
from collections.abc import Iterator
from itertools import islice

from feedspiders.detect.html.names import is_generated, is_layout, is_plain, read_names
from feedspiders.extract.html_list import next_page, select_items
from feedspiders.extract.page import Page
from feedspiders.extract.prices import PRICE, price_in
from feedspiders.markup.links import web_url
from feedspiders.markup.nodes import is_struck_out, price_of
from feedspiders.markup.text import BLOCK_TAGS, Node, clean_text, text_of
from feedspiders.markup.vocabulary import wording

# In characters: of a badge or a button, and of a price with the words that stand beside it.
LONGEST_LABEL, _LONGEST_PRICE = 30, 60
# How many enclosing elements are looked at.
_REACH = 6
_TELLING_ATTRIBUTES = ("itemprop", "data-testid", "role", "aria-label", "title")
_HEADINGS = "self::h1 or self::h2 or self::h3 or self::h4"


def lasting_classes(node: Node) -> list[str]:
    """The classes that say what an element is. A number in a class mostly names one item."""
    names = (name for name in node.get("class", "").split() if is_plain(name) and not re.search(r"\d", name))
    return [name for name in names if not is_generated(name) and not is_layout(name)]


def text_test(node: Node) -> str | None:
    """An XPath predicate for an element with exactly this one's text."""
    text = node.xpath("normalize-space()")
    return f'normalize-space()="{text}"' if text and node.tag.isalnum() and not re.search(r'["()\xa0]', text) else None


def part_at(clicked: Node) -> Node:
    """A click on one bold word means its paragraph. An element with a name of its own is meant as it is."""
    for node in (clicked, *clicked.iterancestors()):
        if node.tag in BLOCK_TAGS or node.get("id") or lasting_classes(node):
            return node
    return clicked


def enclosing_part(part: Node) -> Node | None:
    """The nearest element that holds more text."""
    length = len(clean_text(text_of(part)))
    around = (node for node in part.iterancestors() if node.tag not in ("body", "html"))
    return next((node for node in around if len(clean_text(text_of(node))) > length), None)


def price_at(clicked: Node) -> Node | None:
    """The element with the whole price, of which the click may have hit the cents or the sign."""
    around = [clicked, *islice(clicked.iterancestors(), _REACH)]
    short = [node for node in around if len(clean_text(price_of(node))) <= _LONGEST_PRICE]
    priced = [node for node in short if re.search(PRICE, price_of(node)) and not is_struck_out(node)]
    if not priced:
        return next((node for node in short[:1] if price_in(price_of(node))), None)
    # A sale puts its price in a new element, so the box that holds just the price lasts longer.
    bare = [node for node in priced if re.fullmatch(PRICE, clean_text(price_of(node)))]
    return next((node for node in reversed(bare) if node.get("id") or lasting_classes(node)), (bare or priced)[0])


def selector_of(page: Page, node: Node) -> str:
    """It matches only this element, and names it by what is likeliest to last: its place is the last resort."""
    return next((one for one in _ways_to(node) if select_items(page, one) == [node]), None) or _by_place(page, node)


def next_link_selector(page: Page, clicked: Node) -> str | None:
    """It must lead on from the later pages too, where a link back looks much the same. None if it is no link."""
    links = clicked.xpath("ancestor-or-self::a[@href][1]") or clicked.xpath("self::*[count(.//a[@href])=1]//a[@href]")
    if not links or links[0].get("href").startswith("#"):
        return None
    link = links[0]
    if not (address := web_url(link.get("href"), page.base_url, page.encoding)):
        return None
    ways = (*_ways_forward(link), selector_of(page, link))
    return next((one for one in ways if next_page(page, one) == address), None)


def _ways_forward(link: Node) -> Iterator[str]:
    yield 'a[rel~="next"]'
    yield from (step for step in _steps(link) if wording("markup_forward").search(step))
    for holder in islice(link.iterancestors(), 2):
        yield from (f"{step} a" for step in _steps(holder) if wording("markup_forward").search(step))
    if clean_text(text_of(link)).isdecimal():
        # The number after that of the present page, which is marked or is no link.
        for shown in link.xpath("preceding::text()[normalize-space()][1]/ancestor::*[position() <= 2]")[::-1]:
            tests = [f'[contains(@class, "{name}")]' for name in shown.get("class", "").split() if is_plain(name)]
            for test in ("[@aria-current]", *tests, "[not(ancestor-or-self::a or .//a)]"):
                path = f"//{shown.tag}{test}[number(.) > 0]"
                if shown.tag.isalnum() and set(map(clean_text, map(text_of, link.xpath(path)))) == {"1"}:
                    yield f"({path})[1]/following::a[1][number(.) > 0]"
    elif same_words := text_test(link):
        yield f"//a[{same_words}]"


def _steps(node: Node) -> Iterator[str]:
    if not node.tag.isalnum():
        return
    if is_plain(name := node.get("id", "")) and not is_generated(name) and read_names(name).lasting:
        yield f"#{name}"
    # A class such as "open" or "in-stock" goes with the very change that is waited for.
    yield from (f"{node.tag}.{name}" for name in lasting_classes(node) if _is_no_state(name))
    for attribute in _TELLING_ATTRIBUTES:
        if re.fullmatch(rf"[^\W\d][^\d\"\\]{{0,{LONGEST_LABEL}}}", value := node.get(attribute, "")):
            yield f'{node.tag}[{attribute}="{value}"]'


def _is_no_state(name: str) -> bool:
    is_about_stock = wording("markup_stock_state").search(name)
    return bool(read_names(name).lasting) and not is_about_stock


def _ways_to(node: Node) -> Iterator[str]:
    yield from _steps(node)
    if not node.tag.isalnum():
        return
    own = [*_steps(node), node.tag]
    if node.tag in ("main", "h1", "article", "table"):
        yield node.tag
    for holder in islice(node.iterancestors(), _REACH):
        yield from (f"{outer} {step}" for outer in _steps(holder) for step in own)
    for heading in node.xpath(f"*[1][{_HEADINGS}]"):
        if same_words := text_test(heading):
            yield f"//{node.tag}[{heading.tag}[{same_words}]]"
    for label in node.xpath(f"preceding-sibling::*[1][{_HEADINGS} or self::dt or self::th or self::td]"):
        if same_words := text_test(label):
            yield f"//{label.tag}[{same_words}]/following-sibling::{node.tag}[1]"


def _by_place(page: Page, node: Node) -> str:
    """From the nearest enclosing element that has a name."""
    steps: list[str] = []
    for one in (node, *node.iterancestors()):
        if start := next((step for step in _steps(one) if select_items(page, step) == [one]), None):
            return " > ".join((start, *steps))
        if one.tag in ("body", "html"):
            return " > ".join((one.tag, *steps))
        tag = one.tag if one.tag.isalnum() else "*"
        alike = list(one.getparent().iterchildren(tag))
        place = f":nth-{'child' if tag == '*' else 'of-type'}({alike.index(one) + 1})"
        steps.insert(0, tag + place if len(alike) > 1 else tag)
    return " > ".join(steps)
