"""A page's main text. All is kept but what is known to be something else, since a missed change costs most.

The figures beside the rules are of the 305 real texts in docs/performance.md, with one thing changed at a time.
Each text has labelled phrases of content and of boilerplate. A rule without a figure serves the case that it names.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from lxml import etree

from feedspiders.markup.nodes import is_hidden
from feedspiders.markup.text import HEADINGS, Node, clean_text, holds, text_of, within
from feedspiders.markup.vocabulary import names_of, naming, wording, words
from feedspiders.watch.boxes import CONTROLS, Sizes, Teasers, has_only_files, pages_linked
from feedspiders.watch.lines import UNSEEN, lines_of
from feedspiders.watch.stock import LABEL, is_disabled

_POPUP_ROLES = frozenset({"dialog", "alertdialog"})
_FRAME_ROLES = frozenset({"navigation", "search", "menu", "menubar", "banner", "contentinfo", *_POPUP_ROLES})
_BOX_TAGS = frozenset({"div", "article", "section", "aside", "ul", "ol", "header", "footer", "form", "table", "p"})
# The roles of the names that say that a box changes by itself, and that it runs along the page's edge.
_RESTLESS = ("advert_name", "restless_name", "counter_name")
_EDGES = ("header_name", "footer_name", "promotion_name", "ticker_name")
_MENUS = ("menu_name", "share_name", "tags_name", "contents_name", "pager_name")
_CLICKABLE = (
    ".//button | .//input | .//a[not(@href) or @href='#' or @role='button' or starts-with(@href, 'javascript')]"
)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_DIGIT = re.compile(r"\d")
_CLOCK = r"\d\d?(?:[:.h]\d\d|\s?[ap]\.?m\b|\s?(?:h|uhr)\b|[時点시])"
_TIME_SPAN = rf"{_CLOCK}\s?(?:[-–—~〜]|\w{{1,5}})\s?\d|\d\s?(?:[-–—]|\w{{1,5}}\s)\s?{_CLOCK}"

# In characters. Unless a line says otherwise, no text loses content at half or at twice the number.
# Enough to be what a page is for. Half and twice as much both let in more boilerplate.
_ENOUGH_TEXT = 400
# On a page with less prose, any <main> with text is believed, such as "All lifts are open".
# At twice as much, one text loses its content.
_SHORT_PAGE = 2_000
# The most of a menu's average label, and of a row of such labels.
_MENU_LABEL, _FEW_LABELS = 25, 50
# The most of a banner or a pop-up. One text has 2,500 of its content in a pop-up.
_BANNER = 3_000
# The most of a line of opening hours, and of an icon's name or the label beside it.
_HOURS_LINE, _ICON = 120, 25
# The least of a note, outside its links and labels: "Closed today" has as many.
_SENTENCE = 12
# On a page without a headline, a box with less prose than this before it is at the top.
_TOP_OF_PAGE = 100

# The least share of the page's prose in a <main> that is believed. At half of it, one text loses its content.
_IN_MAIN = 0.3
# The same for the region around the headline. No text loses content at 0.3 or at 0.8.
_IN_REGION = 0.6
# The least share of a box's text that is in links, for the box to be left out as each of these.
# No text loses content at half of any. Footers at 0.6 let in 5 phrases of boilerplate, and named menus at 0.75 two.
_SIDEBAR_LINKS, _FOOTER_LINKS, _NAMED_MENU_LINKS, _MENU_LINKS = 0.25, 0.3, 0.5, 0.6

# A menu or a footer that has no name leads to at least this many pages. Six score the same.
_PAGES_OF_AN_EDGE = 3
# A footer that has no name follows at least so many times its own prose, unlike a closing paragraph with links.
_TEXT_TO_FOOTER = 3
# A longer list to choose from is one of countries or years.
_MOST_CHOICES = 20


@dataclass(frozen=True, slots=True)
class PageLines:
    main: list[str]
    # What is watched too, though it stands around the main text: notices, pop-ups, notes and opening hours.
    notes: list[str]
    rest: list[str]


def page_lines(root: Node) -> PageLines:
    body = root.find("body")
    if body is None:
        return PageLines([], [], [])
    layout = _Layout(body)
    frame = layout.frame()
    notes = [line for box in frame for note in layout.notes_in(box) for line in lines_of(note, layout.noise_in(note))]
    noted = set(notes)
    rest = [line for box in frame for line in lines_of(box) if line not in noted]
    # A shop's hours often stand only in its footer. Nine of the texts have such lines.
    hours = _opening_hours(rest)
    notes += [line for at, line in enumerate(rest) if at in hours]
    notes += _wordless_lines(body, set(frame))
    return PageLines(lines_of(body, set(frame)), notes, [line for at, line in enumerate(rest) if at not in hours])


def _opening_hours(lines: list[str]) -> set[int]:
    """The positions of lines such as "Mon to Fri 9:00 to 17:00" and "Sunday closed", which may each be two lines."""
    found: set[int] = set()
    labels = rf"\b{words('weekday', 'opening')}\b"
    for at, line in enumerate(lines):
        if len(line) > _HOURS_LINE or not (found or _DIGIT.search(line)):
            continue
        text, above = line.lower(), lines[at - 1].lower() if at and len(lines[at - 1]) <= _MENU_LABEL else ""
        is_timed = re.search(_TIME_SPAN, text)
        if is_timed and re.search(labels, text):
            found.add(at)
        elif is_timed and re.search(labels, above):
            found.update((at - 1, at))
        elif at - 1 in found and re.search(labels, text) and len(text) <= _FEW_LABELS:
            found.add(at)
    return found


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
        self._teasers = Teasers(sizes, headline)
        self._teaser_boxes: set[Node] = set()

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
        own_cards = self._teaser_boxes if self._is_page_of_cards(frame) else ()
        return [node for node in frame if node not in own_cards]

    def notes_in(self, box: Node) -> Iterator[Node]:
        """The parts of a box of the frame that tell something: a notice, a pop-up, a note in a sidebar.

        They let in some 17 phrases of boilerplate. That is the price of hearing "No ferry today" wherever it stands.
        Without pop-ups, one real history misses a change.
        """
        walk = etree.iterwalk(box, events=("start",))
        sidebars: set[Node] = set()
        for _, node in walk:
            if not self._prose[node] and not holds(node, "dialog"):
                walk.skip_subtree()
                continue
            names = names_of(node)
            is_sidebar = _is_sidebar(node, names) or node.getparent() in sidebars
            if self._is_known_noise(node, names) or (is_sidebar and self._teasers.are_in(node, names)):
                walk.skip_subtree()
            elif ((is_sidebar or _is_popup(node, names) or _is_notice(node, names)) and self._only_tells(node)) or (
                (node is box or within(node, "header")) and self._tells_of_closure(node)
            ):
                yield node
                walk.skip_subtree()
            elif is_sidebar and node.tag not in ("ul", "ol", "form", "li"):
                sidebars.add(node)

    def _tells_of_closure(self, node: Node) -> bool:
        """A bar above the page may say "Closed today" under any name."""
        is_bar = self._text[node] <= _HOURS_LINE and not holds(node, "a", "button") and not within(node, "a")
        return is_bar and bool(wording("closure").search(text_of(node)))

    def noise_in(self, note: Node) -> set[Node]:
        return {node for node in note.iterdescendants("*") if self._is_known_noise(node, names_of(node))}

    def _is_known_noise(self, node: Node, names: str) -> bool:
        roles = (*_RESTLESS, "ticker_name", "promotion_name", "consent_name", "newsletter_name", "comments_name")
        return node.tag in ("nav", "select", "form") or bool(names and naming(*roles).search(names))

    def _only_tells(self, node: Node) -> bool:
        """It has words, and does not lead elsewhere, ask or sell. The first two keep out 6 and 5 phrases."""
        if not self._text[node] or self._text[node] > _BANNER or holds(node, "input", "nav"):
            return False
        linked = sum(self._text[link] for link in node.iter("a") if pages_linked(link))
        is_linked = linked >= _SIDEBAR_LINKS * self._text[node] and len(pages_linked(node)) > 1
        labels = sum(self._prose[label] for label in node.iter("button", *HEADINGS))
        # A pop-up may tell all in its heading.
        is_wordy = self._text[node] - linked - labels >= _SENTENCE or (
            _is_popup(node, names_of(node)) and labels > _MENU_LABEL
        )
        asks = holds(node, "button", "a") and wording("consent_topic", "login").search(text_of(node))
        return is_wordy and not is_linked and not asks and not _sells(node)

    def _is_page_of_cards(self, frame: list[Node]) -> bool:
        """Teasers stand beside a text. Where that is short or they outweigh it, they are what the page is for.

        Without this, one text loses its content.
        """
        inside = [node for node in frame if self._region in node.iterancestors()]
        own_prose = self._prose[self._region] - sum(self._prose[node] for node in inside)
        return own_prose < max(_ENOUGH_TEXT, sum(self._text[node] for node in self._teaser_boxes))

    def _find_main(self) -> Node | None:
        """What the page marks as its main content, unless the text is plainly elsewhere. Three texts need the mark."""
        main = max(self._body.xpath(".//main | .//*[@role='main']"), key=self._text.__getitem__, default=None)
        share = self._text[main] / max(self._prose[self._body], 1)
        is_credible = share > _IN_MAIN or (self._text[main] and self._prose[self._body] < _SHORT_PAGE)
        return main if is_credible else None

    def _find_region(self) -> Node:
        """The smallest element that holds the headline and most of the prose. It keeps out 9 phrases of boilerplate."""
        most = max(self._prose[self._body] * _IN_REGION, _ENOUGH_TEXT)
        return next((node for node in self._around_headline if self._prose[node] >= most), self._body)

    def _beside_region(self) -> list[Node]:
        """On a page without <main>, only what comes before the region is safe to leave out."""
        sides = (True,) if self._main is None else (True, False)
        path = (self._region, *self._region.iterancestors())
        return [sibling for node in path for side in sides for sibling in node.itersiblings("*", preceding=side)]

    def _is_announcement(self, node: Node) -> bool:
        """A headline or a notice, such as "Closed today", may stand above the main content."""
        is_title_block = node in self._around_headline and node.tag != "header" and node.find(".//nav") is None
        return is_title_block or (_is_notice(node, names_of(node)) and not _sells(node))

    def _is_frame(self, node: Node) -> bool:
        if node.tag in CONTROLS:
            return True
        if node.tag == "label":
            return _is_question(node)
        if node.tag == "form" and self._text[node] < _ENOUGH_TEXT and _asks_only_for_an_address(node):
            return True
        if node.tag not in _BOX_TAGS and "-" not in node.tag:
            return False
        names = names_of(node)
        beside = self._prose[self._region] - self._prose[node]
        # This keeps out 6 phrases of boilerplate.
        if names and naming("comments_name").search(names) and beside >= _ENOUGH_TEXT:
            return not _is_section(node)
        # Most of the prose is the text, whatever its box is called. Without this, two texts lose their content.
        if self._prose[node] > max(beside, _ENOUGH_TEXT) and self._link_share(node) < _NAMED_MENU_LINKS:
            return False
        if node.get("role") in _FRAME_ROLES or self._is_page_edge(node, names) or self._is_unnamed_edge(node):
            return True
        if _is_sidebar(node, names):
            # One without links is a note to the text, or the opening hours.
            return self._link_share(node) >= _SIDEBAR_LINKS or holds(node, "input") or self._teasers.are_in(node, names)
        if names and self._is_named_as_frame(node, names):
            return not _is_section(node)
        # Teasers hold 28 phrases of boilerplate, and two texts lose a phrase with them.
        if beside >= min(_ENOUGH_TEXT, self._text[node]) and self._teasers.are_in(node, names):
            self._teaser_boxes.add(node)
        return node in self._teaser_boxes

    def _is_page_edge(self, node: Node, names: str) -> bool:
        """The page's own header or footer, as against that of a section or a card. It keeps out 26 phrases."""
        if node.tag not in ("header", "footer") and not (names and naming(*_EDGES).search(names)):
            return False
        if holds(node, "nav") or "site-" in names or "copyright" in names:
            return True
        # One text loses content without each of these two. A header with a heading may open the text.
        is_part = self._main is not None or within(node, "article", "section", "blockquote", "li")
        is_outermost = node.tag == "footer" or node.getparent() in self._kept
        return not is_part and is_outermost and ("footer" in f"{node.tag} {names}" or not holds(node, *HEADINGS[1:]))

    def _is_unnamed_edge(self, node: Node) -> bool:
        """A menu before the text or a footer after it, which the markup calls neither. It keeps out 17 phrases."""
        if (
            self._main is not None
            or self._link_share(node) < _FOOTER_LINKS
            or len(pages_linked(node)) < _PAGES_OF_AN_EDGE
        ):
            return False
        before, own = self._prose_before[node], self._prose[node]
        after = self._prose[self._body] - before - own
        if self._is_above_headline and (self._headline is not None or before < _TOP_OF_PAGE):
            return self._is_like_a_menu(node) and (self._headline is not None or after >= _ENOUGH_TEXT)
        is_last = before >= max(_ENOUGH_TEXT, _TEXT_TO_FOOTER * own) and after < _ENOUGH_TEXT
        return is_last and bool(wording("small_print").search(text_of(node)))

    def _is_like_a_menu(self, node: Node) -> bool:
        """Short links and little else. With dates, they are news."""
        labels = [self._text[link] for link in node.iter("a") if self._text[link]]
        is_terse = self._link_share(node) >= _MENU_LINKS and sum(labels) <= _MENU_LABEL * len(labels)
        return is_terse and not within(node, "article") and not _YEAR.search(text_of(node))

    def _is_plain(self, node: Node) -> bool:
        """Words and nothing to click, as in a box called "share-price" or "social-services"."""
        return " " in text_of(node).strip() and not holds(node, "a", "button", "svg", "i", "img", "iframe")

    def _is_named_as_frame(self, node: Node, names: str) -> bool:
        # Of boilerplate, menus hold 11 phrases, buttons to share 1, consent 4, prompts 11 and the last names 6.
        if naming(*_MENUS).search(names) and self._link_share(node) >= _NAMED_MENU_LINKS:
            # A restaurant's menu has prices, or leads to files.
            return not has_only_files(node)
        if naming("share_name").search(names) and self._text[node] <= _FEW_LABELS and not self._is_plain(node):
            return True
        if naming("consent_name").search(names) and node.xpath(_CLICKABLE):
            # A table of cookies within the text is a part of a policy.
            return not (holds(node, "table") and self._main in node.iterancestors())
        is_prompt = naming("newsletter_name", "login_name").search(names) and holds(node, "input")
        return bool(is_prompt or naming(*_RESTLESS, "popup_name", "breadcrumb_name").search(names))


def _is_sidebar(node: Node, names: str) -> bool:
    is_named_so = bool(names and naming("sidebar_name").search(names))
    return is_named_so or node.tag == "aside" or node.get("role") == "complementary"


def _is_popup(node: Node, names: str) -> bool:
    return (
        node.tag == "dialog" or node.get("role") in _POPUP_ROLES or bool(names and naming("popup_name").search(names))
    )


def _is_notice(node: Node, names: str) -> bool:
    return node.get("role") in ("alert", "status") or bool(names and naming("notice_name").search(names))


def _sells(node: Node) -> bool:
    """A notice or a pop-up about a sale. With these watched, one real history gives 15 false alarms."""
    names = names_of(node)
    return (_is_popup(node, names) or _is_notice(node, names)) and bool(wording("sales_talk").search(text_of(node)))


def _asks_only_for_an_address(form: Node) -> bool:
    """As a newsletter's does. It keeps out 6 phrases of boilerplate."""
    kinds = [field.get("type", "text").lower() for field in form.iter("input", "select", "textarea")]
    return [kind for kind in kinds if kind not in ("hidden", "submit", "checkbox")] == ["email"]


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


def _wordless_lines(root: Node, frame: Collection[Node]) -> list[str]:
    """What the text says without a word of its own: by striking out, by an icon, or by the state of a control."""
    lines = []
    walk = etree.iterwalk(root, events=("start",))
    for _, node in walk:
        if node.tag in UNSEEN or (node in frame and node.tag != "select"):
            walk.skip_subtree()
        elif (say := _SAYINGS.get(node.tag)) and not is_hidden(node) and (line := say(node)):
            lines.append(clean_text(line))
    return lines


def _struck_out(node: Node) -> str:
    text = text_of(node).strip()
    return text and f"Struck out: {text}"


def _button(node: Node) -> str:
    is_input = node.tag == "input"
    if is_input and node.get("type", "").lower() not in ("submit", "button"):
        return ""
    label = (node.get("value", "") if is_input else text_of(node)).strip()[:LABEL]
    return label and (f"Disabled: {label}" if is_disabled(node) else label if is_input else "")


def _choices(select: Node) -> str:
    labels = [text_of(option).strip() for option in select.iter("option") if option.get("disabled") is None]
    return f"To choose: {', '.join(sorted(labels))}" if 0 < len(labels) <= _MOST_CHOICES else ""


def _icon(image: Node) -> str:
    """One that follows a label, as in "Lift 2: <img alt=open>"."""
    box, name = image.getparent(), image.get("alt", "").strip()
    label = (box.text or "").strip() if len(box) == 1 and box.tag != "a" and not (image.tail or "").strip() else ""
    return f"{label} {name}" if 0 < len(label) <= _ICON and 0 < len(name) <= _ICON else ""


_SAYINGS = {"button": _button, "input": _button, "select": _choices, "img": _icon}
_SAYINGS |= dict.fromkeys(("s", "del", "strike"), _struck_out)
