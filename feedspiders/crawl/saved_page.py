"""Visiting a page that is already at hand, with no network."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.http import Response

from feedspiders.crawl.visit import Visit
from feedspiders.errors import CrawlError
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.pacing import Hosts
from feedspiders.history.model import History
from feedspiders.limits import Limits
from feedspiders.markup.links import web_url
from feedspiders.problems import problem
from feedspiders.site import parse_site, with_canonical_keys
from feedspiders.sources.spider import SiteCode

_NOWHERE = "https://saved-page.invalid/"
_WITHOUT_NETWORK = {"robots": False, "dynamic": False, "delay": 0, "max_pages": 1} | dict.fromkeys(
    ("headers", "cookies", "login", "proxy", "body", "full_text", "content_selector")
)


@dataclass(frozen=True, slots=True)
class SavedPage:
    url: str
    body: bytes

    @classmethod
    def of(cls, body: bytes, limits: Limits, url: str | None = None) -> "SavedPage":
        """Without a `url`, its links are resolved against the address that it gives for itself, if any."""
        if url is None:
            page = Document(Response(_NOWHERE, body=body), limits).page
            named = page.css("link[rel=canonical]::attr(href)").get() or page.meta.get("og:url", "")
            url = web_url(named, _NOWHERE) or _NOWHERE
        return cls(url, body)

    def visit(self, name: str, definition: Mapping[str, Any], limits: Limits, code: SiteCode | None = None) -> Visit:
        """The first visit of a site with this page at its `url`. `definition` has its defaults in it."""
        site = parse_site(name, with_canonical_keys(definition) | _WITHOUT_NETWORK | {"url": self.url})
        now = time.time()
        own = Request(site.address(site.url[0], now).partition("#")[0]).url

        async def download(request: Request) -> Response:
            if fetcher.secrets.hide_arguments(request.url) != own:
                raise CrawlError(problem("saved-page", "{url} is not fetched for a saved page", url=request.url))
            return Response(own, body=self.body)

        fetcher = Fetcher(site, download, Hosts(), limits, {}, {})
        fetcher.sample = 0
        return Visit(History.new(), fetcher, now, force=True, code=code)
