"""A saved file in place of the web."""

from dataclasses import dataclass
from pathlib import Path

from scrapy import Request
from scrapy.http import Response

from feedspiders.errors import CrawlError
from feedspiders.extract.links import web_url
from feedspiders.fetch.document import Document
from feedspiders.home.files import read_input
from feedspiders.site.limits import Limits

_NOWHERE = "https://saved-page.invalid/"


@dataclass(frozen=True, slots=True)
class SavedPage:
    url: str
    body: bytes

    @classmethod
    def read(cls, path: Path, limits: Limits) -> "SavedPage":
        """Its links are resolved against the address that it gives for itself, if any."""
        body = read_input(path, limits)
        page = Document(Response(_NOWHERE, body=body), limits).page
        named = page.css("link[rel=canonical]::attr(href)").get() or page.meta.get("og:url", "")
        return cls((web_url(named, _NOWHERE) or _NOWHERE).partition("#")[0], body)

    async def download(self, request: Request) -> Response:
        if request.url != self.url:
            raise CrawlError(f"{request.url} is not fetched for a saved page")
        return Response(self.url, body=self.body)
