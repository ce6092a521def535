"""What the browser is asked to do for one page. This module loads no Playwright."""

import os
import shutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import Reach
from feedspiders.fetch.cookies import Cookies
from feedspiders.fetch.document import ApiAnswer
from feedspiders.fetch.secrets import Secrets
from feedspiders.problems import problem
from feedspiders.site import Site

BROWSER_VARIABLE = "FEEDSPIDERS_BROWSER"
# The headless shell comes first, since it renders a page for a third of the CPU.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

# From a page's URL and HTML to the number of items in it. It is called in a worker thread.
ItemCounter = Callable[[str, str], int]


@dataclass(slots=True)
class BrowserTask:
    site: Site
    secrets: Secrets
    reach: Reach
    cookies: Cookies
    count_items: ItemCounter
    # Raises CrawlError for an address that the page must not move on to.
    check_address: Callable[[str], Awaitable[object]] | None = None
    # Whether the site's wait_for, click and scroll apply to this page.
    has_steps: bool = True
    # The headers that an ordinary spider gave its request.
    headers: Mapping[str, str] = field(default_factory=dict)
    # The browser fills these in: what the page fetched, and for each selector of `click` whether it did anything.
    api_answers: Sequence[ApiAnswer] = ()
    clicks: dict[str, bool] = field(default_factory=dict)


def find_browser() -> str | None:
    """The browser's program, or None for Playwright's own download."""
    if named := os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(named):
            return found
        cause = "{variable} names {named}, which is no program"
        raise CrawlError(problem("no-browser", cause, "correct it or unset it", variable=BROWSER_VARIABLE, named=named))
    return next(filter(None, map(shutil.which, _BROWSERS)), None)
