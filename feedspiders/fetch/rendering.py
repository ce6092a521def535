"""What the browser is asked to do for one page. This module loads no Playwright."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import Reach
from feedspiders.fetch.secrets import Access
from feedspiders.site import Site

BROWSER_VARIABLE = "FEEDSPIDERS_BROWSER"
# The headless shell comes first, since it renders a page for a third of the CPU.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

# From a page's URL and HTML to the number of items in it.
ItemCounter = Callable[[str, str], int]


@dataclass(frozen=True, slots=True)
class Rendering:
    site: Site
    access: Access
    reach: Reach
    count_items: ItemCounter


def find_browser() -> str | None:
    """The browser's program, or None for Playwright's own download."""
    if named := os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(named):
            return found
        raise CrawlError(f"{BROWSER_VARIABLE} names {named}, which is no program; correct it or unset it")
    return next(filter(None, map(shutil.which, _BROWSERS)), None)
