"""Why a download failed, in words that tell the user what to do."""

import os
import re
import ssl

import aiohttp
from scrapy.exceptions import IgnoreRequest

from feedspiders.errors import CrawlError, FeedspidersError
from feedspiders.limits import Limits

_DECOMPRESSORS = re.compile(r"gzip|zlib|brotli|zstd|struct|EOFError")
# OpenSSL's reasons for a server whose protocol version, ciphers or keys are too weak to be accepted.
_OLD_TLS = re.compile(r"HANDSHAKE_FAILURE|UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|CIPHER|TOO_SMALL|LEGACY|INSUFFICIENT")


class TooLarge(CrawlError):
    """The answer is longer than the request's `download_maxsize`."""


class ConnectionLost(CrawlError):
    """A failure that a second try may not meet."""


def untrusted_certificate(url: str, cause: object) -> CrawlError:
    return CrawlError(
        f"the TLS certificate of {url} is not trusted ({cause}); name its authority in SSL_CERT_FILE,"
        " or set verify_tls to false to accept it"
    )


def old_tls(url: str, cause: object) -> CrawlError:
    return CrawlError(
        f"{url} agreed on no TLS version and cipher that count as safe ({cause});"
        " set verify_tls to false to accept older ones, which works outside the browser only"
    )


def explain_download(error: Exception, url: str, limits: Limits, limit: str) -> FeedspidersError:
    """For whatever the download handler, a downloader middleware or a decompressor raised."""
    if isinstance(error, TooLarge):
        return limits.exceeded(limit, url)
    if isinstance(error, FeedspidersError):
        return error
    # Scrapy's exception for a body that grows too large is not public.
    if hasattr(error, "decompressed_size") or hasattr(error.__cause__, "decompressed_size"):
        return limits.exceeded(limit, f"{url}, once decompressed,")
    if isinstance(error, IgnoreRequest):
        return CrawlError(f"a downloader middleware refused {url}" + (f": {error}" if str(error) else ""))
    if _DECOMPRESSORS.search(f"{type(error).__module__}.{type(error).__name__}"):
        return CrawlError(f"{url} sent a body that cannot be read ({error})")
    return CrawlError(f"a downloader middleware failed on {url} ({type(error).__name__}: {error})")


def explain_connection(error: Exception, url: str, has_proxy: bool) -> CrawlError:
    """For what aiohttp raised."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return untrusted_certificate(url, getattr(error.certificate_error, "verify_message", error.certificate_error))
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return CrawlError(f"the proxy answered {error.status} for {url}; check proxy and its password")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return CrawlError(f"the host name {error.host} was not found for {url}; check the address and the network")
    if isinstance(error, aiohttp.ClientConnectorError):
        return _explain_connecting(error.os_error, url, has_proxy)
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError):
        return ConnectionLost(f"the connection to {url} broke before the whole page came")
    if isinstance(error, aiohttp.ClientResponseError):
        # The rest of aiohttp's message quotes the offending line, which may hold a cookie.
        cause = re.split(r"[:\n]", error.message)[0].strip().rstrip(".")
        if "status line" in cause.lower():
            return CrawlError(f"{url} did not answer in HTTP; check the address and its port")
        return CrawlError(f'{url} sent headers that cannot be read ({cause}); "dynamic": true may get the page')
    return CrawlError(f"{url} cannot be requested ({type(error).__name__}); check the address, headers and proxy")


def _explain_connecting(error: OSError, url: str, has_proxy: bool) -> CrawlError:
    if isinstance(error, ssl.SSLError):
        if _OLD_TLS.search(reason := getattr(error, "reason", None) or ""):
            return old_tls(url, reason)
        return CrawlError(f"no TLS connection could be made to {url}; check that the site serves https")
    if isinstance(error, ConnectionResetError) and url.startswith("https"):
        # Some servers hang up without a word when they share no cipher with the client.
        return ConnectionLost(
            f"{url} hung up during the TLS handshake; if it offers only old ciphers, set verify_tls to false"
        )
    cause = os.strerror(error.errno) if error.errno else "no address answered"
    via = " through the proxy" if has_proxy else ""
    return CrawlError(f"cannot connect to {url}{via}: {cause}; check the address and the network")
