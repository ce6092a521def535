"""What a probe is asked and what it answers. Both cross a process boundary as JSON."""

from typing import Any

from msgspec import Struct, field


class Question(Struct):
    name: str
    # As it would stand in sites.json. The home's defaults apply to it.
    definition: dict[str, Any]
    # A saved page to read instead of the definition's URL.
    file: str | None = None
    # Look for the site's stored items in the page, and propose selectors for them.
    repair: bool = False
    # Fetch at most this many articles or pages of a sitemap.
    sample: int | None = None
    wants_html: bool = False


class OtherList(Struct):
    selectors: dict[str, str]
    count: int
    sample: tuple[str, ...]


class Answer(Struct):
    # A crawl's outcome, or "invalid".
    outcome: str
    message: str = ""
    # For "invalid": the cause, by key.
    problems: dict[str, str] = field(default_factory=dict)
    # The definition with all that was detected or repaired written out.
    site: dict[str, Any] = field(default_factory=dict)
    # The selectors that were detected or, for a repair, the keys to change.
    found: dict[str, str] = field(default_factory=dict)
    source: str = ""
    in_browser: bool = False
    title: str = ""
    description: str = ""
    # The fields of a FeedItem. `date` is in RFC 3339, and null where the page gives none.
    items: list[dict[str, Any]] = field(default_factory=list)
    others: list[OtherList] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    # With `wants_html`: the page that was read, and its address after redirects.
    html: str = ""
    url: str = ""
