"""A fetcher that asks for each page once, so that an edited definition is tried again at once."""

from collections.abc import Sequence

from scrapy.http import Response

from feedspiders.errors import CrawlError
from feedspiders.fetch.document import ApiAnswer
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.sender import Call
from feedspiders.markup.text import digest
from feedspiders.site import Site

# What each call gave, by a digest of the call.
Fetched = dict[str, tuple[Response, Sequence[ApiAnswer]] | CrawlError]

# With another value for one of these, the same call may get another answer.
_FETCH_KEYS = (
    *("url", "headers", "cookies", "login", "proxy", "language", "robots", "verify_tls", "timeout"),
    *("allow_private_hosts", "wait_for", "click", "scroll"),
)


def fetch_digest(site: Site) -> str:
    """Sites with the same one can share what was fetched."""
    return digest([getattr(site, key) for key in _FETCH_KEYS])


class RememberingFetcher(Fetcher):
    fetched: Fetched

    async def _fetch(self, call: Call) -> Response:
        key = digest(call.url, call.method, call.body, call.headers, call.limit, bool(call.browser))
        if key not in self.fetched:
            try:
                self.fetched[key] = await super()._fetch(call), call.browser.api_answers if call.browser else ()
            except CrawlError as error:
                # Each keystroke would otherwise wait for a dead server, or try a wrong password again.
                self.fetched[key] = error
        if isinstance(known := self.fetched[key], CrawlError):
            raise known
        if call.browser:
            call.browser.api_answers = known[1]
        return known[0]
