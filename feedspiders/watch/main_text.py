"""A page's main text. All is kept but what is known to be something else, since a missed change costs most."""

import re

from lxml import etree

from feedspiders.markup.text import Node, text_of
from feedspiders.markup.vocabulary import wording
from feedspiders.watch import box_names as named
from feedspiders.watch.box_names import names_of
from feedspiders.watch.boxes import CONTROLS, Sizes, has_only_files, holds, pages_linked, within
from feedspiders.watch.lines import HEADINGS, lines_of
from feedspiders.watch.teasers import Teasers

_FRAME_ROLES = frozenset({"navigation", "dialog", "alertdialog", "search", "menu", "menubar", "banner", "contentinfo"})
_BOX_TAGS = frozenset({"div", "article", "section", "aside", "ul", "ol", "header", "footer", "form", "table", "p"})
_CLICKABLE = (
    ".//button | .//input | .//a[not(@href) or @href='#' or @role='button' or starts-with(@href, 'javascript')]"
)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
# This many characters are enough to be what a page is for.
_ENOUGH_TEXT = 400
# The most characters that a menu's labels have on average, and a cookie banner in all.
_MENU_LABEL, _BANNER = 25, 1_500


def main_and_rest(root: Node) -> tuple[list[str], list[str]]:
    """The lines of the main text, and the page's other lines."""
    body = root.find("body")
    if body is None:
        return [], []
    frame = _Layout(body).frame()
    return lines_of(body, set(frame)), [line for node in frame for line in lines_of(node)]


class _Layout:
    """A page's own content lies in one region. Its frame is the rest: menus, banners, teasers, comments."""

    def __init__(self, body: Node) -> None:
        self._body = body
        sizes = Sizes(body)
        self._text, self._prose, self._link_share = sizes.text, sizes.prose, sizes.link_share
        # A linked <h1> is usually the site's logo.
        headline = next((node for node in body.iter("h1") if self._prose[node] and not within(node, "a", "nav")), None)
        self._prose_before, self._headline = sizes.prose_before, headline
        self._is_above_headline = True
        self._around_headline = [] if headline is None else [headline, *headline.iterancestors()]
        self._main = self._find_main()
        self._region = self._find_region() if self._main is None else self._main
        self._kept = {*self._around_headline, self._region, *self._region.iterancestors()}
        self._teasers = Teasers(sizes, self._region, headline)

    def frame(self) -> list[Node]:
        outside = {node for node in self._beside_region() if not self._is_announcement(node)}
        frame = []
        walk = etree.iterwalk(self._body, events=("start",))
        for _, node in walk:
            self._is_above_headline &= node is not self._headline
            if not self._text[node]:
                walk.skip_subtree()
            elif node in outside or (node not in self._kept and self._is_frame(node)):
                frame.append(node)
                walk.skip_subtree()
        return frame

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
        is_notice = node.get("role") in ("alert", "status") or named.NOTICE.search(names_of(node))
        return is_title_block or bool(is_notice and not named.SALES_TALK.search(text_of(node)))

    def _is_frame(self, node: Node) -> bool:
        if node.tag in CONTROLS:
            return True
        if node.tag == "label":
            return _is_question(node)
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
        if self._is_unnamed_edge(node) or (beside >= _ENOUGH_TEXT and self._is_cookie_banner(node)):
            return True
        if node.tag == "aside" or node.get("role") == "complementary" or (names and named.SIDEBAR.search(names)):
            # One without links is a note to the text, or the opening hours.
            return self._link_share(node) >= 0.25 or holds(node, "input") or self._teasers.are_in(node, names)
        if names and self._is_named_as_frame(node, names):
            return not _is_section(node)
        return beside >= min(_ENOUGH_TEXT, self._text[node]) and self._teasers.are_in(node, names)

    def _is_page_edge(self, node: Node, names: str) -> bool:
        """The page's own header or footer, as against that of a section or a card."""
        if node.tag not in ("header", "footer") and not (names and named.PAGE_EDGE.search(names)):
            return False
        if holds(node, "nav") or "site-" in names or "copyright" in names:
            return True
        is_part = self._main is not None or within(node, "article", "section", "blockquote", "li")
        is_outermost = node.tag == "footer" or node.getparent() in self._kept
        return not is_part and is_outermost and ("footer" in f"{node.tag} {names}" or not holds(node, *HEADINGS[1:]))

    def _is_unnamed_edge(self, node: Node) -> bool:
        """A menu before the text or a footer after it, on a page whose markup calls them neither."""
        if self._main is not None or self._link_share(node) < 0.3 or len(pages_linked(node)) < 3:
            return False
        before, own = self._prose_before[node], self._prose[node]
        after = self._prose[self._body] - before - own
        is_menu = self._is_like_a_menu(node)
        if self._is_above_headline and (self._headline is not None or before < _MENU_LABEL * 4):
            return is_menu and (self._headline is not None or after >= _ENOUGH_TEXT)
        if is_menu and self._region is not self._body and self._region not in node.iterancestors():
            return True
        is_last = before >= max(_ENOUGH_TEXT, 3 * own) and after < _ENOUGH_TEXT
        return is_last and bool(named.SMALL_PRINT.search(text_of(node)))

    def _is_like_a_menu(self, node: Node) -> bool:
        """Short links and little else. With dates, they are news."""
        labels = [self._text[link] for link in node.iter("a") if self._text[link]]
        is_terse = self._link_share(node) >= 0.6 and sum(labels) <= _MENU_LABEL * len(labels)
        return is_terse and not within(node, "article") and not _YEAR.search(text_of(node))

    def _is_cookie_banner(self, node: Node) -> bool:
        """Known by what it says. A policy's section on cookies has no button to accept them."""
        if self._text[node] > _BANNER or not holds(node, "button") or node.tag == "p":
            return False
        labels = (text_of(button).lower() for button in node.iter("button"))
        is_about_cookies = wording("consent_topic").search(text_of(node).strip().lower()[:200])
        return bool(is_about_cookies) and any(wording("consent_button").search(label) for label in labels)

    def _is_named_as_frame(self, node: Node, names: str) -> bool:
        if named.MENU.search(names) and self._link_share(node) >= 0.5:
            # A restaurant's menu has prices, or leads to files.
            return not has_only_files(node)
        if named.CONSENT.search(names) and node.xpath(_CLICKABLE):
            # A table of cookies within the text is a part of a policy.
            return not (holds(node, "table") and self._main in node.iterancestors())
        return bool(named.NOISE.search(names) or (named.PROMPT.search(names) and holds(node, "input")))


def _is_question(label: Node) -> bool:
    """Against spam, forms ask a new sum at each visit, or rename a field. What can be chosen is kept."""
    kinds = {field.get("type", "text").lower() for field in label.getparent().iter("input")}
    return not kinds.isdisjoint(("text", "email")) and kinds.isdisjoint(("radio", "checkbox")) and within(label, "form")


def _is_section(node: Node) -> bool:
    """Whether its id only repeats its heading, as in a policy's section on cookies or advertisements."""
    heading = next(node.iter(*HEADINGS), None)
    if heading is None or node.get("class") not in (None, "section") or holds(node, "form", "article"):
        return False
    return re.sub(r"[\W\d_]", "", node.get("id", "").lower()) == re.sub(r"[\W\d_]", "", text_of(heading).lower())
