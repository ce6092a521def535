"""What a server's answer means: a redirect, a wish to be left alone, or an error to explain."""

import time
from email.utils import parsedate_to_datetime
from http.client import responses as reasons

from scrapy.http import Response
from w3lib.html import get_meta_refresh

from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.links import web_url
from feedspiders.fetch.document import header_of

_MAX_POSTPONEMENT = 7 * 86400
# A larger page, or a longer wait, is a page that reloads itself and not a signpost.
_SIGNPOST_BYTES, _SIGNPOST_SECONDS = 4096, 10
_ADVICE = {
    401: "the page needs a login, which headers or cookies can carry",
    403: "the site refuses this crawler; it may need headers or cookies",
    404: "check that the page has not moved",
    410: "the page is gone for good",
    429: "the site wants fewer requests; raise interval or delay",
}


def redirect_target(response: Response) -> str | None:
    if response.status in (301, 302, 303, 307, 308) and (location := header_of(response, "Location")):
        if target := web_url(location, response.url):
            return target
        raise CrawlError(f"{response.url} redirects to {location[:200]!r}, which is not an http or https address")
    if response.status == 200 and len(response.body) < _SIGNPOST_BYTES and b"refresh" in response.body.lower():
        seconds, href = get_meta_refresh(response.body.decode("latin-1"), response.url)
        target = web_url(href, response.url) if href and seconds is not None and seconds <= _SIGNPOST_SECONDS else None
        return target if target != response.url else None
    return None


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
    advice = _ADVICE.get(status, "it is tried again later")
    return HttpError(f"{response.url} answered {f'{status} {reasons.get(status, str())}'.strip()}; {advice}", status)
