"""Telling a page from what stands in its place: a login form, a consent page, a browser check, a maintenance notice."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from lxml import etree

from feedspiders.errors import WallError
from feedspiders.extract.page import Page
from feedspiders.markup.text import Node, clean_text, is_page_without_scripts, text_of
from feedspiders.markup.vocabulary import names_of, naming, wording
from feedspiders.problems import Problem, problem
from feedspiders.threads import cached_property

WallKind = Literal["login", "consent", "browser check", "maintenance", "parked"]

_PHRASES: dict[WallKind, Problem] = {
    "login": problem("login-wall", "a login form", "set the {key.login!r} key in sites.json, or check it if it is set"),
    "consent": problem(
        "consent-wall",
        "a consent page",
        "set {key.click!r} to its button, or {key.cookies!r} to those of a browser that has accepted",
    ),
    "browser check": problem(
        "browser-check",
        "a browser check",
        "set {key.dynamic:true}, or set {key.cookies!r} to those of a browser that has passed it",
    ),
    "maintenance": problem("maintenance", "a maintenance or error notice", "the feed goes on when the site is back"),
    "parked": problem("parked-domain", "a parked domain", "if the site has moved, edit {key.url}"),
}
_FEED_ROOTS = frozenset({"rss", "feed", "rdf", "urlset", "sitemapindex"})
_NOT_OWN_TAGS = frozenset(
    {"head", "script", "style", "template", "noscript", "svg", "select", "nav", "footer", "aside"}
)
_NOT_OWN_NAMES = ("header_name", "footer_name", "sidebar_name")

# The limits below separate the walls from the short ordinary pages in tests/extract/test_walls.py. No real page of
# docs/performance.md changes sides when a limit on characters or links is halved or doubled.
# The most characters of its own that each kind of wall has.
_DEMAND = 150  # A demand to log in, with no form.
_BARE_FORM = 250  # A form without a heading.
_NOTICE = 700  # A few sentences.
_FORM_PAGE = 1_500  # A page around a form.
_SMALL_PRINT = 5_000  # A consent page.
# The characters of a link's label, and of the opening in which a text names its subject.
_LINK_LABEL, _OPENING = 30, 80
# The most links that could be items: in a notice, on a browser check, and in one that says where to go meanwhile.
_LINKS_IN_A_NOTICE, _LINKS_ON_A_CHECK, _LINKS_FOR_THE_MEANTIME = 3, 4, 8
# A login form may have this many such links or rows around it.
_AROUND_A_FORM = 2
# A page with more than these is no wall, and the rest of it is not read.
_MOST_LINKS, _MOST_TAGS = 25, 6_000

_BUTTONS = (
    "//button | //input[@type='submit'] | //a[@role='button' or contains(@class, 'btn') or contains(@class, 'button')"
    " or starts-with(normalize-space(), 'Accept ') or normalize-space() = 'I agree']"
)
_FULL_STOPS = " .…!。"


@dataclass(frozen=True)
class Wall:
    kind: WallKind

    @property
    def phrase(self) -> Problem:
        """Completes "URL shows ...": what the wall is, and what to do."""
        return _PHRASES[self.kind]

    def error_at(self, url: str) -> WallError:
        return WallError(problem("wall", "{url} shows {wall}", url=url, wall=self.phrase))


@dataclass
class _OwnContent:
    """What a page holds of its own, without menus, footer and cookie banners. Text is in lower case."""

    text: str = ""
    links: list[str] = field(default_factory=list)
    # The parts of the <title> and of the first heading.
    headings: list[str] = field(default_factory=list)
    inputs: list[Node] = field(default_factory=list)
    banners: list[Node] = field(default_factory=list)
    # List items, table rows and articles.
    row_nodes: list[Node] = field(default_factory=list)

    def is_headed(self, role: str) -> bool:
        return any(wording(role).fullmatch(heading) for heading in self.headings)

    def mentions(self, role: str) -> bool:
        return any(wording(role).search(text) for text in (*self.headings, self.text))

    @cached_property
    def other_links(self) -> int:
        """How many links could be items."""
        return sum(not wording("account_link", "login").search(text) for text in self.links)

    @cached_property
    def rows(self) -> int:
        """How many rows could be items."""
        texts = filter(None, map(_words, self.row_nodes))
        return sum(len(text) > _LINK_LABEL or not wording("account_link", "login").search(text) for text in texts)


def wall_on(page: Page) -> Wall | None:
    """The wall that a page is, if any. Of an ordinary page only the first few paragraphs or links are read."""
    is_short_text = page.kind == "text" and len(page.text) <= _NOTICE
    if not (page.kind == "html" or is_short_text) or page.root_name in _FEED_ROOTS:
        return None
    if not (content := _little_content(page)):
        return None
    if _is_browser_check(page, content):
        return Wall("browser check")
    if _is_login(page, content):
        return Wall("login")
    if _is_maintenance(content):
        return Wall("maintenance")
    if len(content.text) <= _FORM_PAGE and content.mentions("parked_domain"):
        return Wall("parked")
    return Wall("consent") if _is_consent(page, content) else None


def without_wall(page: Page) -> Page:
    """Raises WallError for a login form or a notice that stands in the page's place."""
    if wall := wall_on(page):
        raise wall.error_at(page.url)
    return page


def _little_content(page: Page) -> _OwnContent | None:
    """None as soon as the page has shown more than any wall does."""
    content, pieces, length = _OwnContent(), [], 0
    walk = etree.iterwalk(page.root, events=("start", "end", "comment"))
    for step, (event, node) in enumerate(walk):
        if event == "start" and not _is_own(node, content):
            walk.skip_subtree()
            continue
        if event == "start":
            _note(node, content)
        if piece := ((node.text if event == "start" else node.tail) or "").strip():
            pieces.append(piece)
            length += len(piece)
        if length > _SMALL_PRINT or len(content.links) > _MOST_LINKS or step > _MOST_TAGS:
            return None
    content.text = clean_text(" ".join(pieces)).lower()
    parts = (
        part for heading in (page.title.lower(), *content.headings) for part in re.split(r" [-|–—·・‹›»] ", heading)
    )
    content.headings = [part.strip(_FULL_STOPS) for part in parts]
    return content


def _is_own(node: Node, content: _OwnContent) -> bool:
    if node.tag in ("html", "body", "main"):
        return True
    if is_page_without_scripts(node):
        return True
    names = names_of(node)
    if wording("consent_name").search(names):
        content.banners.append(node)
        return False
    is_frame = node.tag == "header" or wording(*_NOT_OWN_NAMES).search(names) or naming("menu_name").search(names)
    if is_frame and node.tag not in _NOT_OWN_TAGS:
        # A wrapper may be named "with-sidebar", and a notice's heading may stand in a header.
        return node.find(".//main") is not None or (node.find(".//h1") is not None and not _is_top_bar(node))
    return node.tag not in _NOT_OWN_TAGS and node.get("hidden") is None


def _is_top_bar(node: Node) -> bool:
    """A site's name with a login form beside it, as on every page of a forum."""
    return node.tag == "header" and node.find(".//form") is not None


def _note(node: Node, content: _OwnContent) -> None:
    if node.tag == "a" and node.get("href"):
        if text := _words(node):
            content.links.append(text)
    elif node.tag in ("h1", "h2") and not content.headings:
        content.headings.append(_words(node))
    elif node.tag == "input":
        content.inputs.append(node)
    elif node.tag in ("li", "tr", "article"):
        content.row_nodes.append(node)


def _words(node: Node) -> str:
    return clean_text(text_of(node, " ")).lower()


def _is_browser_check(page: Page, content: _OwnContent) -> bool:
    """Without this, a real history of a text gives 2 false alarms."""
    if len(content.text) > _FORM_PAGE or content.other_links > _LINKS_ON_A_CHECK:
        return False
    if wording("browser_check_markup").search(page.text) or content.is_headed("refusal_heading"):
        return True
    # A form that asks for something else may have a captcha too.
    has_form = sum(map(_is_typed_in, content.inputs)) > 1
    is_worded = content.is_headed("browser_check_heading") or content.mentions("browser_check")
    if "refresh" in page.meta or "noindex" in page.meta.get("robots", ""):
        is_worded = is_worded or content.mentions("browser_check_wait")
    return is_worded and _is_notice(content) and not has_form


def _is_login(page: Page, content: _OwnContent) -> bool:
    has_password = any(node.get("type", "").lower() == "password" for node in content.inputs)
    if len(content.text) > _FORM_PAGE:
        return has_password and content.rows <= _AROUND_A_FORM and content.is_headed("login_heading")
    if not has_password:
        # It may ask for the name first, or only lead to other services' logins.
        asks_for_login = content.is_headed("login_heading") or bool(wording("login_markup").search(page.text))
        is_bare_demand = len(content.text) < _DEMAND and not content.other_links and content.mentions("login_demand")
        return is_bare_demand or (asks_for_login and _is_notice(content))
    if any(wording("login").search(text) for text in (*content.headings, urlsplit(page.url).path.lower())):
        return content.other_links <= _AROUND_A_FORM or content.rows <= _AROUND_A_FORM
    most_text = _NOTICE if content.mentions("login_demand") else _BARE_FORM
    return len(content.text) <= most_text and content.other_links <= (0 if content.rows else _AROUND_A_FORM)


def _is_maintenance(content: _OwnContent) -> bool:
    # On a status page, maintenance is the news.
    if any("status" in heading for heading in content.headings):
        return False
    if not _is_notice(content):
        # It may offer a few links for the meantime, if its heading leaves no doubt.
        says_so = any(wording("maintenance").fullmatch(heading.removeprefix("the ")) for heading in content.headings)
        is_sure = says_so or (content.is_headed("maintenance_heading") and content.mentions("maintenance"))
        return is_sure and len(content.text) <= _NOTICE and content.other_links <= _LINKS_FOR_THE_MEANTIME
    # A notice of a few words may have no heading, so its whole text is tried as one.
    is_only_that = wording("maintenance_heading").fullmatch(content.text.strip(_FULL_STOPS))
    return bool(is_only_that) or content.is_headed("maintenance_heading") or content.mentions("maintenance")


def _is_consent(page: Page, content: _OwnContent) -> bool:
    buttons = page.root.xpath(_BUTTONS)
    labels = (_words(node) or node.get("value", "").lower() for node in buttons)
    if not any(wording("consent_button").search(label) for label in labels):
        return False
    is_headed = any(wording("consent_heading").search(heading) for heading in content.headings)
    is_announced = is_headed or bool(wording("consent_address").search(page.url))
    if content.banners and len(content.text) < _LINK_LABEL and not content.links:
        # With scripts, the page behind the banner may be still to come.
        return is_announced or not page.root.xpath("//script[@src]")
    if is_announced:
        return content.mentions("consent_topic")
    # Otherwise its text must begin with cookies. An ordinary page mentions them in a line at its end.
    return (
        _is_notice(content)
        and not content.other_links
        and bool(wording("consent_topic").search(content.text[:_OPENING]))
    )


def _is_notice(content: _OwnContent) -> bool:
    """A few sentences, and no list."""
    return len(content.text) <= _NOTICE and content.rows <= 1 and content.other_links <= _LINKS_IN_A_NOTICE


def _is_typed_in(node: Node) -> bool:
    return node.get("type", "text").lower() in ("text", "email", "tel")
