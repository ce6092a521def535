"""Narrowing an item selector, so that it passes over an item that a user clicked."""

import re
from collections import Counter
from contextlib import suppress

from parsel import css2xpath

from feedspiders.detect.html.names import is_generated, is_layout, is_plain
from feedspiders.extract.html_list import select_items
from feedspiders.extract.page import Page
from feedspiders.markup.text import Node
from feedspiders.site.selectors import SelectorError, compile_selector

# Words that a selector can quote as they are.
_QUOTABLE = re.compile(r"""\w[^"'\\()\s]*(?: [^"'\\()\s]+){0,9}""")
_TRIED_TEXTS = 10


def without_item(page: Page, item_selector: str, items: list[Node], item: Node) -> str | None:
    """Knows the item by words that no other has, since its place changes. Those of a link are likeliest its title."""
    for path in ("descendant-or-self::a//text()", ".//text()"):
        texts = {words for text in item.xpath(path) for words in _QUOTABLE.findall(text)}
        for words in sorted(texts, key=lambda words: (-len(words), words))[:_TRIED_TEXTS]:
            if [one for one in items if words in one.xpath("string()")] == [item]:
                kept = [one for one in items if one is not item]
                return _except(page, item_selector, f':contains("{words}")', kept)
    return None


def without_its_kind(page: Page, item_selector: str, items: list[Node], item: Node) -> tuple[str, str] | None:
    """Knows the item by a class that most others lack, as adverts and pinned posts have. Gives that class too."""
    marks = {one: _marks_of(one) for one in items}
    counts = Counter(test for own in marks.values() for test in own)
    for test, name in marks[item].items():
        if 2 * counts[test] < len(items) and not is_generated(name) and not is_layout(name):
            kept = [one for one in items if test not in marks[one]]
            return _except(page, item_selector, test, kept), name
    return None


def _marks_of(item: Node) -> dict[str, str]:
    """Each class of the item and then of its parts, under the CSS that tests for it."""
    own, inner = (" ".join(item.xpath(path)).split() for path in ("@class", "descendant::*/@class"))
    tests = {f".{name}": name for name in own} | {f":has(.{name})": name for name in inner}
    # A number in a class mostly names one item.
    return {test: name for test, name in tests.items() if is_plain(name) and not re.search(r"\d", name)}


def _except(page: Page, item_selector: str, test: str, kept: list[Node]) -> str:
    """In CSS where that gives the kept items, which it does not after XPath or a list of selectors."""
    with suppress(SelectorError):
        if select_items(page, css := f"{item_selector}:not({test})") == kept:
            return css
    return f"({compile_selector(item_selector).on_page.path})[not({css2xpath(test).replace('descendant-or-', '', 1)})]"
