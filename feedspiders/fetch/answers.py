"""What a server's answer means: a redirect, a wish to be left alone, or an error to explain."""

import re
import time
from email.utils import parsedate_to_datetime
from html import escape
from http.client import responses as reasons
from urllib.parse import urldefrag

from parsel import Selector
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from feedspiders.errors import CrawlError, HttpError
from feedspiders.fetch.document import header_of
from feedspiders.markup.links import web_url

_MAX_POSTPONEMENT = 7 * 86400
# The most text and the longest wait of a page that only leads on to another.
_SIGNPOST_CHARACTERS, _SIGNPOST_SECONDS = 1000, 10
_META_REFRESH = re.compile(rb"""=\s*["']?(?:[Rr]efresh|REFRESH)["'\s/>]""")
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_ADVICE = {
    401: 'the page needs a login; set or check "login", or send credentials in "headers" or "cookies"',
    403: "the site refuses this crawler; it may need headers or cookies",
    404: "check that the page has not moved",
    410: "the page is gone for good",
    429: "the site wants fewer requests; raise interval or delay",
}


class NotSent(HttpError):
    """The request never went out, because its host had asked to be left alone."""


def redirect_target(response: Response) -> str | None:
    if response.status in (301, 302, 303, 307, 308) and (location := header_of(response, "Location")):
        if target := web_url(location, response.url):
            return target
        raise CrawlError(f"{response.url} redirects to {location[:200]!r}, which is not an http or https address")
    return _refresh_target(response) if response.status == 200 else None


def _refresh_target(response: Response) -> str | None:
    """Where a Refresh header or its <meta> twin leads, if the page is only a signpost."""
    body = response.body
    if header := header_of(response, "Refresh"):
        markup = f'<meta http-equiv="refresh" content="{escape(header)}">'
    elif (b"efresh" in body or b"EFRESH" in body) and _META_REFRESH.search(body) and is_html(response):
        markup = body.decode("latin-1")
    else:
        return None
    seconds, href = get_meta_refresh(markup, response.url)
    target = web_url(href, response.url) if href else None
    if target is None or seconds is None or urldefrag(target).url == response.url or seconds > _SIGNPOST_SECONDS:
        return None
    # A page that has something to show and leaves time to read it is one that reloads itself.
    return target if seconds == 0 or _text_length(body) < _SIGNPOST_CHARACTERS else None


def is_html(response: Response) -> bool:
    """Feeds, which may quote a page's markup, are often labelled as HTML too."""
    is_labelled_so = "html" in (header_of(response, "Content-Type").lower() or "html")
    return is_labelled_so and bool(response.body) and not _FEED.search(response.body, 0, 500)


def _text_length(body: bytes) -> int:
    root = Selector(body=body or b" ", type="html", encoding="latin-1")
    return len("".join("".join(root.xpath("//text()[not(parent::script or parent::style)]").getall()).split()))


def retry_after(response: Response) -> float | None:
    """The time before which the server asks not to be visited again."""
    text, now = header_of(response, "Retry-After"), time.time()
    try:
        moment = now + int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return None
    return min(moment, now + _MAX_POSTPONEMENT) if moment > now else None


def http_error(response: Response) -> HttpError:
    status = response.status
    return HttpError(f"{what_it_answered(response)}; {_ADVICE.get(status, 'it is tried again later')}", status)


def what_it_answered(response: Response) -> str:
    return f"{response.url} answered {response.status} {reasons.get(response.status, '')}".strip()
