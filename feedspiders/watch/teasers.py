"""Telling a box that advertises other pages, such as "Most read", from links that are part of a text."""

from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.watch.box_names import TEASER_HEADING, TEASERS
from feedspiders.watch.boxes import Sizes, has_only_files, holds, pages_linked, within
from feedspiders.watch.lines import HEADINGS

# In characters: the most that a box's heading has, and the least of an article that stands by itself.
_LABEL, _ARTICLE = 60, 1_000


class Teasers:
    """Ask about a page's boxes from top to bottom."""

    def __init__(self, sizes: Sizes, region: Node, headline: Node | None) -> None:
        self._sizes, self._region = sizes, region
        article = None if headline is None else next(headline.iterancestors("article"), None)
        self._article = article if sizes.prose[article] >= _ARTICLE else None
        # One heading may stand over several boxes.
        self._labelled: set[Node] = set()

    def are_in(self, node: Node, names: str) -> bool:
        if not holds(node, "a") or has_only_files(node):
            return False
        sizes = self._sizes
        parts = [child for child in node if sizes.text[child]]
        if (names and TEASERS.search(names)) or self._opens_with_label(node) or self._follows_label(node):
            # A plan called "Most popular" and a chapter of recommendations are mostly prose.
            are_cards = holds(node, "img", *HEADINGS[2:]) or all(one.tag != "p" and holds(one, "a") for one in parts)
            if sizes.link_share(node) >= 0.4 or _is_card(node) or (are_cards and len(pages_linked(node)) > 1):
                self._labelled.add(node)
                return True
        if self._article is not None and self._article not in node.iterancestors("article"):
            return (sizes.link_share(node) >= 0.5 or _has_linked_heading(node)) and len(pages_linked(node)) > 1
        return len(parts) > 1 and sizes.prose[self._region] > 3 * sizes.text[node] and all(map(_is_card, parts))

    def _opens_with_label(self, node: Node) -> bool:
        text = self._sizes.text
        while (first := next((child for child in node if text[child]), None)) is not None:
            if first.tag in HEADINGS or text[first] <= _LABEL:
                return self._is_label(first)
            if text[first] < text[node]:
                break  # A label further in belongs to that part alone.
            node = first
        return False

    def _follows_label(self, node: Node) -> bool:
        previous = next((one for one in node.itersiblings(preceding=True) if self._sizes.text[one]), None)
        return self._is_label(previous) or (previous in self._labelled and _is_card(node))

    def _is_label(self, node: Node | None) -> bool:
        is_short = self._sizes.prose[node] > 0 and self._sizes.text[node] <= _LABEL
        return is_short and bool(TEASER_HEADING.match(clean_text(text_of(node))))


def _has_linked_heading(node: Node) -> bool:
    return any(pages_linked(heading) or within(heading, "a") for heading in node.iter(*HEADINGS))


def _is_card(node: Node) -> bool:
    """A picture, and a heading that leads to another page."""
    return holds(node, "img") and _has_linked_heading(node)
