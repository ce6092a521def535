"""A page's main text. All is kept but what is known to be something else, since a missed change costs most."""

import re
from collections import Counter

from lxml import etree

from feedspiders.extract.text import Node, clean_text, text_of
from feedspiders.watch import box_names as named
from feedspiders.watch.box_names import names_of
from feedspiders.watch.lines import HEADINGS, UNSEEN, lines_of

_FRAME_TAGS = frozenset({"nav", "dialog", "select", "textarea"})
_FRAME_ROLES = frozenset({"navigation", "dialog", "alertdialog", "search", "menu", "menubar", "banner", "contentinfo"})
_BOX_TAGS = frozenset({"div", "section", "aside", "ul", "ol", "header", "footer", "form", "table", "p"})
_FILE = re.compile(r"\.(pdf|docx?|xlsx?|zip|gz|jpe?g|png|webp)$", re.IGNORECASE)
# In characters: enough text to be what a page is for, and the most that a box's heading has.
_ENOUGH_TEXT, _LABEL = 400, 60


def main_lines(root: Node) -> list[str]:
    body = root.find("body")
    return [] if body is None else lines_of(body, _Layout(body).frame())


class _Layout:
    """A page's own content lies in one region. Its frame is the rest: menus, banners, teasers, comments."""

    def __init__(self, body: Node) -> None:
        self._body = body
        # For each element, the characters in it: all of them, and those outside links and navigation.
        self._text: Counter[Node] = Counter()
        self._prose: Counter[Node] = Counter()
        self._measure()
        # A linked <h1> is usually the site's logo.
        headline = next((node for node in body.iter("h1") if self._prose[node] and not _within(node, "a", "nav")), None)
        self._around_headline = [] if headline is None else [headline, *headline.iterancestors()]
        self._main = self._find_main()
        self._region = self._find_region() if self._main is None else self._main
        self._kept = {*self._around_headline, self._region, *self._region.iterancestors()}

    def frame(self) -> set[Node]:
        frame = {node for node in self._beside_region() if not self._is_announcement(node)}
        walk = etree.iterwalk(self._body, events=("start",))
        for _, node in walk:
            if node in frame or (self._text[node] and node not in self._kept and self._is_frame(node)):
                frame.add(node)
                walk.skip_subtree()
        return frame

    def _measure(self) -> None:
        walk = etree.iterwalk(self._body, events=("start", "end"))
        for event, node in walk:
            if node.tag in UNSEEN:
                if event == "start":
                    walk.skip_subtree()
            elif event == "end":
                text = prose = len((node.text or "").strip())
                for child in node:
                    tail = len((child.tail or "").strip())
                    text += tail + self._text[child]
                    prose += tail + self._prose[child]
                self._text[node] = text
                self._prose[node] = 0 if node.tag in _FRAME_TAGS or (node.tag == "a" and node.get("href")) else prose

    def _find_main(self) -> Node | None:
        """What the page marks as its main content, unless the text is plainly elsewhere."""
        main = max(self._body.xpath(".//main | .//*[@role='main']"), key=self._text.__getitem__, default=None)
        share = self._text[main] / max(self._prose[self._body], 1)
        is_credible = share > 0.3 or (self._text[main] and self._prose[self._body] < 5 * _ENOUGH_TEXT)
        return main if is_credible or (main in self._around_headline and self._text[main] > _ENOUGH_TEXT) else None

    def _find_region(self) -> Node:
        """The smallest element that holds the headline and most of the prose."""
        most = max(self._prose[self._body] * 0.6, _ENOUGH_TEXT)
        return next((node for node in self._around_headline if self._prose[node] >= most), self._body)

    def _beside_region(self) -> list[Node]:
        """Without a mark, only what comes before the region is safe to leave out."""
        sides = (True,) if self._main is None else (True, False)
        path = (self._region, *self._region.iterancestors())
        return [sibling for node in path for side in sides for sibling in node.itersiblings("*", preceding=side)]

    def _is_announcement(self, node: Node) -> bool:
        """A headline or a notice, such as "Closed today", may stand above the main content."""
        is_title_block = node in self._around_headline and node.tag != "header" and node.find(".//nav") is None
        return is_title_block or node.get("role") in ("alert", "status") or bool(named.NOTICE.search(names_of(node)))

    def _is_frame(self, node: Node) -> bool:
        if node.tag in _FRAME_TAGS:
            return True
        if node.tag not in _BOX_TAGS and "-" not in node.tag:
            return False
        names = names_of(node)
        beside = self._prose[self._region] - self._prose[node]
        if names and named.COMMENTS.search(names) and beside >= _ENOUGH_TEXT:
            return not _is_section(node)
        if self._prose[node] > max(beside, _ENOUGH_TEXT) and self._link_share(node) < 0.5:
            return False
        if node.get("role") in _FRAME_ROLES or self._is_page_edge(node, names):
            return True
        if node.tag == "aside" or node.get("role") == "complementary" or (names and named.SIDEBAR.search(names)):
            # One without links is a note to the text, or the opening hours.
            return self._link_share(node) >= 0.25 or _holds(node, "input") or self._holds_teasers(node, names)
        if names and self._is_named_as_frame(node, names):
            return not _is_section(node)
        return beside >= min(_ENOUGH_TEXT, self._text[node]) and self._holds_teasers(node, names)

    def _link_share(self, node: Node) -> float:
        return 1 - self._prose[node] / self._text[node]

    def _is_page_edge(self, node: Node, names: str) -> bool:
        """The page's own header or footer, as against that of a section or a card."""
        if node.tag not in ("header", "footer") and not (names and named.PAGE_EDGE.search(names)):
            return False
        if _holds(node, "nav") or "site-" in names or "copyright" in names:
            return True
        is_part = self._main is not None or _within(node, "article", "section", "blockquote", "li")
        is_outermost = node.tag == "footer" or node.getparent() in self._kept
        return not is_part and is_outermost and ("footer" in f"{node.tag} {names}" or not _holds(node, *HEADINGS[1:]))

    def _is_named_as_frame(self, node: Node, names: str) -> bool:
        if named.MENU.search(names) and self._link_share(node) >= 0.5:
            # A restaurant's menu has prices, or leads to files.
            return bool(_pages_linked(node)) or not _holds(node, "a") or "menu" not in names
        if named.CONSENT.search(names) and _holds(node, "button", "input"):
            return True
        return bool(named.NOISE.search(names) or (named.PROMPT.search(names) and _holds(node, "input")))

    def _holds_teasers(self, node: Node, names: str) -> bool:
        if not _holds(node, "a"):
            return False
        cards = [child for child in node if self._text[child]]
        if (names and named.TEASERS.search(names)) or self._opens_with_label(node) or self._follows_label(node):
            # A plan called "Most popular" and a chapter of recommendations are mostly prose.
            has_cards = _holds(node, "img", *HEADINGS[2:]) or all(
                card.tag != "p" and _holds(card, "a") for card in cards
            )
            return self._link_share(node) >= 0.4 or (has_cards and len(_pages_linked(node)) > 1)
        return len(cards) > 1 and self._prose[self._region] > 3 * self._text[node] and all(map(_is_card, cards))

    def _opens_with_label(self, node: Node) -> bool:
        while (first := next((child for child in node if self._text[child]), None)) is not None:
            if first.tag in HEADINGS or self._text[first] <= _LABEL:
                return self._is_label(first)
            if first.tag not in ("div", "header") or self._text[first] < self._text[node]:
                break  # A label further in belongs to that part alone.
            node = first
        return False

    def _follows_label(self, node: Node) -> bool:
        return self._is_label(next((one for one in node.itersiblings(preceding=True) if self._text[one]), None))

    def _is_label(self, node: Node | None) -> bool:
        """Whether it is a heading such as "Most read"."""
        is_short = self._prose[node] > 0 and self._text[node] <= _LABEL
        return is_short and bool(named.TEASER_HEADING.match(clean_text(text_of(node))))


def _within(node: Node, *tags: str) -> bool:
    return next(node.iterancestors(*tags), None) is not None


def _holds(node: Node, *tags: str) -> bool:
    return next(node.iter(*tags), None) is not None


def _pages_linked(node: Node) -> set[str]:
    addresses = (link.get("href", "").partition("#")[0] for link in node.iter("a"))
    return {address for address in addresses if address and not _FILE.search(address.partition("?")[0])}


def _is_section(node: Node) -> bool:
    """Whether its id only repeats its heading, as in a policy's section on cookies or advertisements."""
    heading = next(node.iter(*HEADINGS), None)
    if heading is None or node.get("class") not in (None, "section") or _holds(node, "form", "article"):
        return False
    return re.sub(r"[\W\d_]", "", node.get("id", "").lower()) == re.sub(r"[\W\d_]", "", text_of(heading).lower())


def _is_card(node: Node) -> bool:
    """A picture, and a heading that leads to another page."""
    heading = next(node.iter(*HEADINGS), None)
    is_linked = heading is not None and (_holds(heading, "a") or _within(heading, "a"))
    return is_linked and _holds(node, "img") and bool(_pages_linked(node))
