"""What a box's markup tells: how much text it has, and whether it advertises other pages."""

import re
from collections import Counter

from lxml import etree

from feedspiders.markup.text import HEADINGS, Node, clean_text, holds, text_of, within
from feedspiders.markup.vocabulary import naming, wording
from feedspiders.watch.lines import UNSEEN

# Their text is for getting around or typing in, and never a page's own.
CONTROLS = frozenset({"nav", "dialog", "select", "textarea"})
_FILE = re.compile(r"\.(pdf|docx?|xlsx?|zip|gz|jpe?g|png|webp)$", re.IGNORECASE)

# The figures in this file are of the 305 real texts, as in main_text.py.
# The most characters of a box's heading. At half of it, 3 more phrases of boilerplate are watched.
_LABEL = 60
# An <article> with this many characters stands by itself, so that boxes of links outside it are teasers.
# Half and twice as many score the same.
_ARTICLE = 1_000
# The most characters of a card. At half of it one page's teasers are watched, and twice as many score the same.
_CARD = 500
# The least share of its text that is in links: of a box that is named or headed as teasers, and of one that is not.
# No text loses content at half of either.
_LINKED_IF_LABELLED, _LINKED = 0.4, 0.5


class Sizes:
    """The characters in each element: `text` counts all, and `prose` those outside links and controls."""

    def __init__(self, body: Node) -> None:
        self.text: Counter[Node] = Counter()
        self.prose: Counter[Node] = Counter()
        self.prose_before: Counter[Node] = Counter()
        walk = etree.iterwalk(body, events=("start", "end", "comment"))
        # Running totals, and what they were where each open element began.
        text = prose = 0
        starts = []
        for event, node in walk:
            if event == "start":
                starts.append((text, prose))
                if node.tag in UNSEEN:
                    walk.skip_subtree()
                    continue
            elif event == "end":
                text_before, prose_before = starts.pop()
                if node.tag in CONTROLS or (node.tag == "a" and node.get("href")):
                    prose = prose_before
                self.text[node], self.prose[node] = text - text_before, prose - prose_before
                self.prose_before[node] = prose_before
            length = len(((node.text if event == "start" else node.tail) or "").strip())
            text, prose = text + length, prose + length

    def link_share(self, node: Node) -> float:
        return 1 - self.prose[node] / self.text[node]


def has_only_files(node: Node) -> bool:
    return not pages_linked(node) and any(link.get("href", "#")[:1] != "#" for link in node.iter("a"))


def pages_linked(node: Node) -> set[str]:
    """Files do not count: a link to one belongs to the text."""
    addresses = (link.get("href", "").partition("#")[0] for link in node.iter("a"))
    return {address for address in addresses if address and not _FILE.search(address.partition("?")[0])}


class Teasers:
    """Tells a box such as "Most read" from links that are part of a text. Ask about boxes from top to bottom."""

    def __init__(self, sizes: Sizes, headline: Node | None) -> None:
        self._sizes = sizes
        article = None if headline is None else next(headline.iterancestors("article"), None)
        self._article = article if sizes.prose[article] >= _ARTICLE else None
        # One heading may stand over several boxes.
        self._labelled: set[Node] = set()

    def are_in(self, node: Node, names: str) -> bool:
        if not holds(node, "a") or has_only_files(node):
            return False
        sizes = self._sizes
        # The name keeps out 8 phrases of boilerplate, a heading in the box 7, and one above it 2.
        is_named = names and naming("teaser_name").search(names)
        is_labelled = is_named or self._opens_with_label(node) or self._follows_label(node)
        # A plan called "Most popular" and a chapter of recommendations are mostly prose.
        if is_labelled and (sizes.link_share(node) >= _LINKED_IF_LABELLED or _is_card(node) or self._holds_cards(node)):
            self._labelled.add(node)
            return True
        # This keeps out 6 phrases of boilerplate.
        if self._article is not None and self._article not in node.iterancestors("article"):
            return sizes.link_share(node) >= _LINKED and len(pages_linked(node)) > 1
        return False

    def _holds_cards(self, node: Node) -> bool:
        """Several parts that each lead to a page, and say little. Two texts have a long section that only looks so."""
        text, pages = self._sizes.text, len(pages_linked(node))
        parts = [child for child in node if text[child]]
        are_cards = holds(node, "img", *HEADINGS[2:]) or all(one.tag != "p" and holds(one, "a") for one in parts)
        return are_cards and pages > 1 and text[node] <= _CARD * pages

    def _opens_with_label(self, node: Node) -> bool:
        return self._is_label(next((child for child in node if self._sizes.text[child]), None))

    def _follows_label(self, node: Node) -> bool:
        previous = next((one for one in node.itersiblings(preceding=True) if self._sizes.text[one]), None)
        return self._is_label(previous) or (previous in self._labelled and _is_card(node))

    def _is_label(self, node: Node | None) -> bool:
        is_short = self._sizes.prose[node] > 0 and self._sizes.text[node] <= _LABEL
        return is_short and bool(wording("teaser_heading").match(clean_text(text_of(node))))


def has_linked_heading(node: Node) -> bool:
    return any(pages_linked(heading) or within(heading, "a") for heading in node.iter(*HEADINGS))


def _is_card(node: Node) -> bool:
    """A picture, and a heading that leads to another page."""
    return holds(node, "img") and has_linked_heading(node)
