"""Why a download failed, in words that tell the user what to do."""

import os
import re
import ssl

import aiohttp
from scrapy.exceptions import IgnoreRequest

from feedspiders.errors import CrawlError, FeedspidersError
from feedspiders.fetch.compression import UnpacksTooLarge
from feedspiders.limits import Limits
from feedspiders.problems import problem

_DECOMPRESSORS = re.compile(r"gzip|zlib|brotli|zstd|struct|EOFError")
# OpenSSL's reasons for a server whose protocol version, ciphers or keys are too weak to be accepted.
_OLD_TLS = re.compile(r"HANDSHAKE_FAILURE|UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|CIPHER|TOO_SMALL|LEGACY|INSUFFICIENT")
_CHECK_NETWORK = "check the address and the network"


class TooLarge(CrawlError):
    """The answer is longer than the request's `download_maxsize`."""


class ConnectionLost(CrawlError):
    """A failure that a second try may not meet."""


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
        cause = "the connection to {url} broke before the whole page came"
        return ConnectionLost(problem("connection-broke", cause, url=url))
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
