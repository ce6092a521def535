"""A downloaded body. It becomes a `Page` only when someone reads it, which most crawls never need to."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from hashlib import sha1

from scrapy.http import HtmlResponse, Response

from feedspiders.extract.page import Kind, Page, kind_of
from feedspiders.limits import Limits
from feedspiders.threads import cached_property

# A calendar breaks its long lines anywhere, even within a character.
_FOLD = re.compile(rb"\r?\n[ \t]")
# What no reader sees, and many pages make anew at each request: comments, scripts, nonces and the tokens of forms.
# No part runs past an end tag, so one that only looks like a script or a comment cannot swallow the page's items.
_UNSEEN = re.compile(
    rb"<(?:!--[^<>]*+(?<=--)>|script\b(?:[^<]++|<(?!/))*+|style\b[^<>]*+"
    rb"|(?:meta|input)\b(?=[^<>]*?(?:[cx]srf|[Tt]oken|nonce|__VIEWSTATE|__EVENTVALIDATION))[^<>]*+)"
)


def header_of(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace").strip()


def _digest_of(data: bytes) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()[:20]


def is_usable_date(last_modified: str) -> bool:
    """A server whose Last-Modified lies in the future would answer "not modified" until then."""
    try:
        return parsedate_to_datetime(last_modified).timestamp() <= time.time()
    except (ValueError, OverflowError):
        return False


@dataclass(frozen=True, slots=True)
class ApiAnswer:
    """JSON that a page fetched in the browser, and the request for it. `Fetcher.call` can repeat that."""

    url: str
    method: str
    request_body: str
    # The request's headers that are safe to store and send again, such as Content-Type.
    headers: Mapping[str, str]
    text: str


@dataclass
class Document:
    response: Response
    limits: Limits
    encoding: str | None = None
    remove: tuple[str, ...] = ()
    hide: Callable[[str], str] = str
    api_answers: Sequence[ApiAnswer] = ()

    @property
    def url(self) -> str:
        """The address that answered, after any redirect."""
        return self.hide(self.response.url)

    @property
    def validators(self) -> tuple[str, str]:
        """The ETag and Last-Modified that let the server answer 304 next time. Either may be empty."""
        last_modified = self.header("Last-Modified")
        return self.header("ETag"), last_modified if last_modified and is_usable_date(last_modified) else ""

    @property
    def not_modified(self) -> bool:
        return self.response.status == 304

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.response.body, self.header("Content-Type"))

    @property
    def is_text(self) -> bool:
        return self.kind not in ("pdf", "binary")

    def header(self, name: str) -> str:
        return self.hide(header_of(self.response, name))

    @cached_property
    def digest(self) -> str:
        return _digest_of(self.response.body)

    @cached_property
    def visible_digest(self) -> str:
        """Of an HTML page without what no reader sees. It takes a tenth of the time of parsing the page."""
        return _digest_of(self.url.encode(errors="replace") + _UNSEEN.sub(b"", self.response.body))

    @cached_property
    def page(self) -> Page:
        headers = {name: self.header(name) for name in ("content-type", "content-language")}
        if not self.is_text:
            return Page(self.url, "", headers, limits=self.limits, body=self.response.body)
        decoded = self._as_text()
        text, encoding = self.hide(decoded.text), decoded.encoding
        return Page(self.url, text, headers, remove=self.remove, limits=self.limits, encoding=encoding, kind=self.kind)

    def _as_text(self) -> HtmlResponse:
        response, is_calendar = self.response, self.kind == "calendar"
        # The browser has decoded its page already, whatever `encoding` says.
        needs_no_help = "playwright" in response.flags or not (self.encoding or is_calendar)
        if isinstance(response, HtmlResponse) and needs_no_help:
            return response
        body = _FOLD.sub(b"", response.body) if is_calendar else response.body
        return HtmlResponse(response.url, headers=response.headers, body=body, encoding=self.encoding)
