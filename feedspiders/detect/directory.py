"""The listing that a web server makes of a folder. Its form is fixed, so it needs no detection."""

import re

from feedspiders.detect.candidate import Candidate, first_titles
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


def directory_listing(page: Page) -> Candidate | None:
    if not _TITLE.match(page.title) or not (files := page.root.xpath(_FILES)):
        return None
    selectors = {"item_selector": _FILES, "title_selector": ".", "link_selector": "."}
    if time := next((path for path in _TIMES if files[0].xpath(path) and files[-1].xpath(path)), None):
        selectors["date_selector"] = time
    return Candidate(selectors, len(files), first_titles(page, files, "."))
