"""Narrowing an item selector, so that it passes over the items that a user clicked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import regex
from parsel import css2xpath

from feedspiders.detect.html.names import read_names
from feedspiders.detect.picker.single import LONGEST_LABEL, lasting_classes, text_test
from feedspiders.extract.html_list import select_items
from feedspiders.extract.page import Page
from feedspiders.markup.nodes import likely_title
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.markup.vocabulary import naming, wording
from feedspiders.site.selectors import SelectorError, compile_selector

# Words that a selector can quote as they are.
_QUOTABLE = re.compile(r"""\w[^"'\\()\s]*(?: [^"'\\()\s]+){0,9}""")
# Only an item's longest texts are tried, since each is searched for in all the others.
_TRIED_TEXTS = 10
# A selector that ends in a test of ours, in CSS and in XPath.
_CSS_END = regex.compile(r"([^,]+):not(\((?=\.|:has|:contains)(?:[^()]++|(?=\()(\((?:[^()]++|(?3))*\)))*\))")
_XPATH_END = regex.compile(r"(\(.+\).*)\[not(\((?:[^()]++|(?2))*\))\]")


class Test(NamedTuple):
    """What holds for an item that is left out. CSS cannot say all of them."""

    xpath: str
    css: str = ""

    @classmethod
    def of_css(cls, css: str) -> Self:
        return cls(css2xpath(css).replace("descendant-or-", "", 1), css)

    def holds_for(self, item: Node) -> bool:
        return bool(item.xpath(f"boolean({self.xpath})"))


@dataclass(frozen=True, slots=True)
class Narrowed:
    """An item selector, taken apart into the whole list and what is left out of it."""

    whole: str
    tests: tuple[Test, ...] = ()

    @classmethod
    def of(cls, selector: str) -> Self:
        tests: tuple[Test, ...] = ()
        while found := _XPATH_END.fullmatch(selector):
            selector, tests = found[1], (Test(found[2][1:-1]), *tests)
        while not selector.startswith(("(", "/")) and (found := _CSS_END.fullmatch(selector)):
            selector, tests = found[1], (Test.of_css(found[2][1:-1]), *tests)
        return cls(selector, tests)

    def without(self, *tests: Test) -> Self:
        return replace(self, tests=tuple(dict.fromkeys((*self.tests, *tests))))

    def selector_on(self, page: Page) -> str:
        """In CSS where that gives the same items, which it does not after XPath or a list of selectors."""
        if not self.tests:
            return self.whole
        path = self.whole if self.whole.startswith("(") else f"({compile_selector(self.whole).on_page.path})"
        xpath = path + "".join(f"[not({test.xpath})]" for test in self.tests)
        css = self.whole + "".join(f":not({test.css})" for test in self.tests)
        with suppress(SelectorError):
            if all(test.css for test in self.tests) and select_items(page, css) == select_items(page, xpath):
                return css
        return xpath


class ItemKind(NamedTuple):
    """Items such as adverts or pinned posts."""

    # The label or class that they share.
    name: str
    tests: tuple[Test, ...]

    def count_in(self, items: list[Node]) -> int:
        return sum(any(test.holds_for(item) for test in self.tests) for item in items)


def this_item(items: list[Node], item: Node) -> Test | None:
    """A test for words that no other item has, since an item's place changes. Its link's words are tried first."""
    for path in ("descendant-or-self::a//text()", ".//text()"):
        texts = {words for text in item.xpath(path) for words in _QUOTABLE.findall(text)}
        for words in sorted(texts, key=lambda words: (-len(words), words))[:_TRIED_TEXTS]:
            if [one for one in items if words in one.xpath("string()")] == [item]:
                return Test.of_css(f':contains("{words}")')
    return None


def kind_by_label(items: list[Node], item: Node, label: Node) -> ItemKind | None:
    """The items with the same label, or with a class around it that names an advert. None if it is no label.

    Any other class is passed over, since "Sponsored" and "New" may both be a `.badge`.
    """
    text, title = clean_text(text_of(label)), likely_title(item)
    if label is title or title in label.iterancestors() or label in title.iterancestors() or not _may_be_label(text):
        return None
    around = [node for node in (label, *label.iterancestors()) if node is item or item in node.iterancestors()]
    classes = {name: test for name, test in _class_tests(item, around) if _names_an_advert(name)}
    tests = list(classes.values())
    if same_words := text and text_test(label):
        by_words = Test(f".//{label.tag}[{same_words}]")
        if not tests or ItemKind("", (*tests, by_words)).count_in(items) > ItemKind("", tuple(tests)).count_in(items):
            tests.append(by_words)
    kind = ItemKind(text or next(iter(classes), ""), tuple(tests))
    # A label that most items have is like "Read more" and names no kind, unless it says that the item is an advert.
    most = len(items) - 1 if classes or _is_advert_label(text) else len(items) // 2
    return kind if 0 < kind.count_in(items) <= most else None


def likely_kind(items: list[Node], item: Node) -> ItemKind | None:
    """For a click beside any label: by a sign of an advert, else by a class that few of the others have."""
    labels = (node for node in item.iterdescendants("*") if _is_advert_label(clean_text(text_of(node))))
    if kind := next(filter(None, (kind_by_label(items, item, label) for label in labels)), None):
        return kind
    kinds = [ItemKind(name, (test,)) for name, test in _class_tests(item, list(item.iter("*")))]
    adverts = (kind for kind in kinds if _names_an_advert(kind.name) and kind.count_in(items) < len(items))
    rare = (ItemKind(name, (test,)) for name, test in _class_tests(item, [item]) if _names_a_kind(name))
    return next(adverts, None) or next((kind for kind in rare if 2 * kind.count_in(items) < len(items)), None)


def _class_tests(item: Node, nodes: list[Node]) -> Iterator[tuple[str, Test]]:
    for node in nodes:
        for name in lasting_classes(node):
            yield name, Test.of_css(f".{name}" if node is item else f":has(.{name})")


def _may_be_label(text: str) -> bool:
    """A date or a number says nothing of an item's kind. An icon has no text."""
    return len(text) <= LONGEST_LABEL and len(text) != 1 and not re.search(r"\d", text) and not _is_weekday(text)


def _is_weekday(text: str) -> bool:
    return bool(wording("weekday").fullmatch(text.rstrip(".,")))


def _names_a_kind(name: str) -> bool:
    """Whether a class names a kind of item, which "even" and "tag-garden" do not."""
    return bool(read_names(name).lasting or wording("markup_pinned").search(name))


def _names_an_advert(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()
    is_denied = re.search(r"(?<![a-z])no[nt]?(?![a-z])", words)
    return bool(naming("advert_name", "advert_label").search(words)) and not is_denied


def _is_advert_label(text: str) -> bool:
    return bool(wording("advert_label").fullmatch(text.strip("[]():· ")))
