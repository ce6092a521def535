"""A downloaded body. It becomes a `Page` only when someone reads it, which most crawls never need to."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha1

from scrapy.http import HtmlResponse, Response

from feedspiders.extract.page import Page
from feedspiders.site.limits import Limits

_NOT_TEXT = re.compile(r"(image|audio|video|font)/|application/(pdf|zip|msword|vnd\.(ms-|openxml|oasis))")


def header_of(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace").strip()


@dataclass
class Document:
    response: Response
    limits: Limits
    encoding: str | None = None
    remove: tuple[str, ...] = ()
    hide: Callable[[str], str] = str

    @property
    def not_modified(self) -> bool:
        return self.response.status == 304

    @property
    def is_text(self) -> bool:
        return not _NOT_TEXT.match(self.header("Content-Type").lower())

    def header(self, name: str) -> str:
        return self.hide(header_of(self.response, name))

    @cached_property
    def digest(self) -> str:
        return sha1(self.response.body, usedforsecurity=False).hexdigest()[:20]

    @cached_property
    def page(self) -> Page:
        response = self.response
        encoding = (
            response.encoding
            if isinstance(response, HtmlResponse) and "playwright" in response.flags
            else self.encoding
        )
        text = HtmlResponse(response.url, headers=response.headers, body=response.body, encoding=encoding).text
        headers = {name: self.header(name) for name in ("content-type", "content-language")}
        return Page(self.hide(response.url), self.hide(text), headers, remove=self.remove, limits=self.limits)
