"""What a response means, or why none came: a redirect, a wish to be left alone, or a failure to explain."""

import os
import re
import ssl
import time
from email.utils import parsedate_to_datetime
from http.client import responses as reasons
from urllib.parse import quote, urldefrag

import aiohttp
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from feedspiders.errors import CrawlError, FeedspidersError, HttpError
from feedspiders.extract.page import Page
from feedspiders.fetch.compression import UnpacksTooLarge
from feedspiders.fetch.document import Document, header_of
from feedspiders.limits import Limits
from feedspiders.markup.links import web_url
from feedspiders.problems import Problem, problem

_MAX_POSTPONEMENT = 7 * 86400
# A signpost is a page that only leads on to another. It has less text than this, and refreshes within this time.
_SIGNPOST_CHARACTERS, _SIGNPOST_SECONDS = 1000, 10
_META_REFRESH = re.compile(rb"""<meta\b[^<>]*=\s*["']?refresh["'\s/>][^<>]*""", re.IGNORECASE)
_LONG_WAIT = re.compile(rb"""content\s*=\s*["']?\s*[1-9][0-9][0-9]""", re.IGNORECASE)
# What HTML's "shared declarative refresh steps" accept: seconds, and maybe an address, which may be quoted.
_REFRESH = re.compile(
    r"""\s*(?=[0-9.])([0-9]*)[0-9.]*(?:(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*).*|'([^']*).*|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_ADVICE = {
    401: "the page needs a login; set or check {key.login!r}, or send credentials in {key.headers} or {key.cookies}",
    403: "the site refuses this crawler; it may need {key.headers} or {key.cookies}",
    404: "check that the page has not moved",
    410: "the page is gone for good",
    429: "the site wants fewer requests; raise {key.interval} or {key.delay}",
}


class NotSent(HttpError):
    """The request never went out, because its host had asked to be left alone."""


def is_put_off(error: CrawlError) -> bool:
    """Whether the host only asked for a pause. That says nothing about the item, so it counts as no try."""
    return isinstance(error, NotSent) or (isinstance(error, HttpError) and error.status == 429)


def redirect_target(response: Response, may_reload: bool = False) -> str | None:
    """Where a browser would go next. Only with `may_reload` can that be the page itself, by a refresh."""
    if response.status in (301, 302, 303, 307, 308) and (location := _address_header(response, "Location")):
        if target := web_url(location, response.url):
            return target
        cause = "{url} redirects to {target!r}, which is not an http or https address"
        raise CrawlError(problem("redirect-off-the-web", cause, url=response.url, target=location[:200]))
    target = _refresh_target(response) if response.status == 200 else None
    return target if target and (may_reload or urldefrag(target).url != response.url) else None


def _address_header(response: Response, name: str) -> str:
    """Bytes that are not UTF-8 are escaped one by one, so that the server gets back what it sent."""
    text = (response.headers.get(name) or b"").decode(errors="surrogateescape").strip()
    return re.sub(r"[\udc80-\udcff]", lambda byte: quote(byte[0], errors="surrogateescape"), text)


def _refresh_target(response: Response) -> str | None:
    """Where a Refresh header or its <meta> twin leads, if the page is only a signpost."""
    header, body = _address_header(response, "Refresh"), response.body
    tags = _META_REFRESH.findall(body) if b"efresh" in body or b"EFRESH" in body else ()
    # Many news pages reload every few minutes, and are spared the parsing.
    has_tag = not all(map(_LONG_WAIT.search, tags)) and is_html(response)
    if not header and not has_tag:
        return None
    page = Document(response, Limits()).page
    written = page.root.xpath("//meta[@http-equiv][not(ancestor::noscript)]") if has_tag else ()
    contents = [meta.get("content", "") for meta in written if meta.get("http-equiv").strip().lower() == "refresh"]
    refresh = next(filter(None, map(_REFRESH.fullmatch, [header, *contents])), None)
    if refresh is None or (seconds := float(refresh[1] or 0)) > _SIGNPOST_SECONDS:
        return None
    # A page that has something to show and leaves time to read it is one that reloads itself.
    if seconds and _text_length(page) >= _SIGNPOST_CHARACTERS:
        return None
    href = (refresh[2] or refresh[3] or refresh[4] or "").strip()
    return (
        web_url(href, response.url if refresh.string == header else page.base_url, page.encoding) if href else page.url
    )


def is_html(response: Response) -> bool:
    """Feeds, which may quote a page's markup, are often labelled as HTML too."""
    is_labelled_so = "html" in (header_of(response, "Content-Type").lower() or "html")
    return is_labelled_so and bool(response.body) and not _FEED.search(response.body, 0, 500)


def _text_length(page: Page) -> int:
    return len("".join("".join(page.root.xpath("//text()[not(parent::script or parent::style)]")).split()))


def retry_after(response: Response) -> float | None:
    """The time before which the server asks not to be visited again."""
    text, now = header_of(response, "Retry-After"), time.time()
    try:
        moment = now + int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return None
    return min(moment, now + _MAX_POSTPONEMENT) if moment > now else None


def http_error(response: Response, advice: str = "") -> HttpError:
    """`advice` is a problem's template. Without it, the status decides."""
    advice = advice or _ADVICE.get(response.status, "it is tried again later")
    reason = problem("http-status", "{answered}", *advice.split("; "), answered=what_it_answered(response))
    return HttpError(reason, response.status)


def what_it_answered(response: Response) -> Problem:
    status = f"{response.status} {reasons.get(response.status, '')}".strip()
    return problem(f"http-{response.status}", "{url} answered {status}", url=response.url, status=status)


# Why a download failed, in words that tell the user what to do.


_DECOMPRESSORS = re.compile(r"gzip|zlib|brotli|zstd|struct|EOFError")
# OpenSSL's reasons for a server whose protocol version, ciphers or keys are too weak to be accepted.
_OLD_TLS = re.compile(r"HANDSHAKE_FAILURE|UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|CIPHER|TOO_SMALL|LEGACY|INSUFFICIENT")
_CHECK_NETWORK = "check the address and the network"


class TooLarge(CrawlError):
    """The answer is longer than the request's `download_maxsize`."""


class ConnectionLost(CrawlError):
    """A failure that a second try may not meet."""


def connection_broke(url: str) -> CrawlError:
    cause = "the connection to {url} broke before the whole page came"
    return ConnectionLost(problem("connection-broke", cause, url=url))


def untrusted_certificate(url: str, cause: object) -> CrawlError:
    advice = "name its authority in SSL_CERT_FILE, or set {key.verify_tls:false} to accept it"
    return _failure("untrusted-certificate", "the TLS certificate of {url} is not trusted ({why})", advice, url, cause)


def old_tls(url: str, cause: object) -> CrawlError:
    advice = "set {key.verify_tls:false} to accept older ones, which works outside the browser only"
    return _failure(
        "old-tls", "{url} agreed on no TLS version and cipher that count as safe ({why})", advice, url, cause
    )


def explain_download(error: Exception, url: str, limits: Limits, limit: str) -> FeedspidersError:
    """For whatever the download handler, a downloader middleware or a decompressor raised."""
    if isinstance(error, TooLarge):
        return limits.exceeded(limit, url)
    if isinstance(error, FeedspidersError):
        return error
    # Scrapy's exception for a body that grows too large is not public.
    if isinstance(error, UnpacksTooLarge) or hasattr(error.__cause__ or error, "decompressed_size"):
        return limits.exceeded(limit, f"{url}, once decompressed,")
    if isinstance(error, IgnoreRequest):
        why = f": {error}" if str(error) else ""
        return _failure("middleware-refused", "a downloader middleware refused {url}{why}", "", url, why)
    if _DECOMPRESSORS.search(f"{type(error).__module__}.{type(error).__name__}"):
        return _failure("unreadable-body", "{url} sent a body that cannot be read ({why})", "", url, error)
    why = f"{type(error).__name__}: {error}"
    return _failure("middleware-failed", "a downloader middleware failed on {url} ({why})", "", url, why)


def explain_connection(error: Exception, url: str, has_proxy: bool) -> CrawlError:
    """For what aiohttp raised."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return untrusted_certificate(url, getattr(error.certificate_error, "verify_message", error.certificate_error))
    if isinstance(error, aiohttp.ClientHttpProxyError):
        advice = "check {key.proxy} and its password"
        return _failure("proxy-refused", "the proxy answered {why} for {url}", advice, url, error.status)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return _failure("unknown-host", "the host name {why} was not found for {url}", _CHECK_NETWORK, url, error.host)
    if isinstance(error, aiohttp.ClientConnectorError):
        return _explain_connecting(error.os_error, url, has_proxy)
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError):
        return connection_broke(url)
    if isinstance(error, aiohttp.ClientResponseError):
        # The rest of aiohttp's message quotes the offending line, which may hold a cookie.
        why = re.split(r"[:\n]", error.message)[0].strip().rstrip(".")
        if "status line" in why.lower():
            return _failure("not-http", "{url} did not answer in HTTP", "check the address and its port", url)
        advice = "{key.dynamic:true} may get the page"
        return _failure("unreadable-headers", "{url} sent headers that cannot be read ({why})", advice, url, why)
    advice = "check the address, {key.headers} and {key.proxy}"
    return _failure("wrong-request", "{url} cannot be requested ({why})", advice, url, type(error).__name__)


def _explain_connecting(error: OSError, url: str, has_proxy: bool) -> CrawlError:
    if isinstance(error, ssl.SSLError):
        if _OLD_TLS.search(reason := getattr(error, "reason", None) or ""):
            return old_tls(url, reason)
        return _failure("no-tls", "no TLS connection could be made to {url}", "check that the site serves https", url)
    if isinstance(error, ConnectionResetError) and url.startswith("https"):
        # Some servers hang up without a word when they share no cipher with the client.
        advice = "if it offers only old ciphers, set {key.verify_tls:false}"
        return ConnectionLost(problem("handshake-broke", "{url} hung up during the TLS handshake", advice, url=url))
    cause = "cannot connect to {url} through the proxy: {why}" if has_proxy else "cannot connect to {url}: {why}"
    why = os.strerror(error.errno) if error.errno else "no address answered"
    return _failure("no-connection", cause, _CHECK_NETWORK, url, why)


def _failure(code: str, cause: str, advice: str, url: str, why: object = "") -> CrawlError:
    return CrawlError(problem(code, cause, advice, url=url, why=why))
