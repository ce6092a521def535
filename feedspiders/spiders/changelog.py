"""A per-site spider for changelogs in plain text or Markdown, which have no elements for a selector to match."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise

from feedspiders.extract.page import Page
from feedspiders.items import FeedItem
from feedspiders.spiders import SiteSpider

# "## [1.2.0] - 2026-03-03", or "Version 1.2.0 (3 March 2026)" above a line of dashes.
_RELEASE = re.compile(
    r"^(?P<hashes>#{1,3} +)?(?:\w+ )?\[?v?(?P<version>\d+(?:\.\d+)+[\w.+-]*)\]?(?:\(http[^)]*\))?(?P<rest>.{0,80})$"
    r"(?(hashes)|\n[-=~]{3,}$)",
    re.MULTILINE,
)
_LINK_DEFINITION = re.compile(r"^\[v?([^\]]+)\]: *(http\S+) *$", re.MULTILINE)


class Changelog(SiteSpider):
    """One item for each release, with its notes."""

    name = "changelog"

    def extract(self, page: Page) -> Iterator[FeedItem]:
        text = "\n".join(page.text.splitlines())
        links = dict(_LINK_DEFINITION.findall(text))
        text = _LINK_DEFINITION.sub("", text)
        for release, following in pairwise([*_RELEASE.finditer(text), None]):
            assert release
            notes = text[release.end() : following.start() if following else None].strip()
            yield FeedItem(
                title=release["version"],
                link=links.get(release["version"]),
                description=f"<pre>{escape(notes)}</pre>",
                date=release["rest"].strip(" -()") or None,
                guid=release["version"],
            )
