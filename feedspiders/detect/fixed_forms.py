"""Lists whose form is fixed, so that no model is needed: a web server's listing of a folder, and a page of players."""

import re

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.selectors.writing import first_titles
from feedspiders.extract.page import Page

_TITLE = re.compile(r"Index of /|Directory [Ll]isting [Ff]or |\S+ - /\S*$")
# Not the links that sort the columns, lead up or away, or are only an icon.
_FILES = (
    "//a[@href][normalize-space()][not(starts-with(@href, '?') or starts-with(@href, '..') or contains(@href, '://')"
    " or contains(., 'Parent Directory') or normalize-space() = '..' or @href = '/')][not(ancestor::h1)]"
)
_TIME = "contains(., ':')"
# Where servers put a file's time: in a later cell, after the link, or ahead of it.
_TIMES = (
    f"./ancestor::td[1]/following-sibling::td[{_TIME}][1]",
    f"./following-sibling::text()[1][{_TIME}]",
    f"./preceding-sibling::text()[1][{_TIME}]",
)
_IS_PLAYER = "(self::audio or self::video[@controls]) and descendant-or-self::*/@src"
# The largest box around each player that holds no other. In a flat page, that is the player itself.
_ITEMS = f"//*[{_IS_PLAYER}]/ancestor-or-self::*[count(descendant-or-self::*[{_IS_PLAYER}]) = 1][last()]"
_FILE = f"(./descendant-or-self::*[{_IS_PLAYER}]/descendant-or-self::*/@src)[1]"
_IS_HEADING = "self::h2 or self::h3 or self::h4 or self::h5"
# Where a title may be, likeliest first.
_TITLES = (
    f"./descendant::*[{_IS_HEADING}][1]",
    f"./preceding-sibling::*[{_IS_HEADING}][1]",
    "./descendant::text()[normalize-space()][not(ancestor::audio or ancestor::video)][1]/..",
    "./preceding-sibling::*[normalize-space()][1]",
)
# With more players than this, finding each one's box would take too long.
_MAX_PLAYERS = 500
# With more characters than this for each player, the page is an article that they illustrate.
_PROSE = 800


def directory_listing(page: Page) -> Candidate | None:
    if not _TITLE.match(page.title) or not (files := page.root.xpath(_FILES)):
        return None
    selectors = {"item_selector": _FILES, "title_selector": ".", "link_selector": "."}
    if time := next((path for path in _TIMES if files[0].xpath(path) and files[-1].xpath(path)), None):
        selectors["date_selector"] = time
    return Candidate(selectors, len(files), first_titles(page, files, "."))


def list_of_players(page: Page) -> Candidate | None:
    """None unless there are several, and each has a title of its own."""
    if (
        not 1 < sum(1 for _ in page.root.iter("audio", "video")) <= _MAX_PLAYERS
        or len(items := page.root.xpath(_ITEMS)) < 2
    ):
        return None
    if sum(len(text) for text in page.root.xpath("//p//text()")) > _PROSE * len(items):
        return None
    for path in _TITLES:
        titles = {item.xpath(f"normalize-space({path})") for item in items}
        if len(titles - {""}) == len(items):
            selectors = {"item_selector": _ITEMS, "title_selector": path, "link_selector": _FILE}
            return Candidate(selectors, len(items), first_titles(page, items, path))
    return None
