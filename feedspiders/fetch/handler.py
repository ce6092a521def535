"""The Scrapy download handler.

Scrapy's own handlers decide on TLS checks once per process and cannot refuse an address as they connect, and
scrapy-playwright's loads Playwright for every crawl. This one decides per request, and loads the browser on demand.
"""

import asyncio
import os
import socket
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import PrivateAddress, is_private

if TYPE_CHECKING:
    from feedspiders.fetch.browser import Browser

_MAX_HEADER = 64 * 1024
# The host that the current request connects to, if it must be a public one.
_guarded_host: ContextVar[str | None] = ContextVar("guarded_host")


class TooLarge(CrawlError):
    pass


class ConnectionLost(CrawlError):
    """A failure that a second try may not meet."""


def _guarded_socket(address: Any) -> socket.socket:
    """Judges the address that is really connected to, which no DNS answer can get around."""
    family, kind, protocol, _, (ip, *_) = address
    if (host := _guarded_host.get()) and is_private(ip):
        raise PrivateAddress(host)
    return socket.socket(family, kind, protocol)


class GuardedDownloadHandler(BaseDownloadHandler):
    """Reads these request.meta keys: download_timeout, download_maxsize, proxy, verify_tls, public_only and render."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._session: aiohttp.ClientSession | None = None
        self._browser: Browser | None = None

    async def download_request(self, request: Request) -> Response:
        if rendering := request.meta.get("render"):
            from feedspiders.fetch.browser import Browser

            self._browser = self._browser or Browser(self.crawler)
            return await self._browser.render(request, rendering)
        timeout = request.meta.get("download_timeout") or self.crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        try:
            async with asyncio.timeout(timeout):
                return await self._download(request)
        except TimeoutError:
            raise CrawlError(
                f"{request.url} timed out after {timeout:g} s; raise timeout if the site is just slow"
            ) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise _explained(error, request) from None

    async def _download(self, request: Request) -> Response:
        meta, url = request.meta, URL(request.url, encoded=True)
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # No connection is kept: idle ones use up the open files, and reusing one would skip the guard.
                connector=aiohttp.TCPConnector(
                    limit=0, force_close=True, happy_eyeballs_delay=0.25, socket_factory=_guarded_socket
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(),
                max_field_size=_MAX_HEADER,
            )
        _guarded_host.set(url.host if meta.get("public_only") and not meta.get("proxy") else None)
        max_size = meta.get("download_maxsize") or self.crawler.settings.getint("DOWNLOAD_MAXSIZE")
        async with self._session.request(
            request.method,
            url,
            data=request.body or None,
            headers=[(name.decode(), values[-1].decode()) for name, values in request.headers.items()],
            allow_redirects=False,
            proxy=meta.get("proxy"),
            ssl=meta.get("verify_tls", True),
        ) as answer:
            chunks, size = [], 0
            if (answer.content_length or 0) > max_size:
                raise TooLarge
            async for chunk in answer.content.iter_any():
                chunks.append(chunk)
                if (size := size + len(chunk)) > max_size:
                    raise TooLarge
        headers, body = Headers(answer.raw_headers), b"".join(chunks)
        return responsetypes.from_args(headers, request.url, body=body)(request.url, answer.status, headers, body)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
        if self._browser:
            await self._browser.close()


def _explained(error: Exception, request: Request) -> CrawlError:
    url = request.url
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
        return CrawlError(
            f"the TLS certificate of {url} is not trusted ({cause}); set verify_tls to false to accept it"
        )
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return CrawlError(f"the proxy answered {error.status} for {url}; check proxy and its password")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return CrawlError(f"the host name {error.host} was not found for {url}; check the address and the network")
    if isinstance(error, aiohttp.ClientSSLError):
        return CrawlError(f"no TLS connection could be made to {url}; check that the site serves https")
    if isinstance(error, aiohttp.ClientConnectorError):
        via = " through the proxy" if request.meta.get("proxy") else ""
        cause = os.strerror(error.errno) if error.errno else "no address answered"
        return CrawlError(f"cannot connect to {url}{via}: {cause}; check the address and the network")
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError):
        return ConnectionLost(f"the connection to {url} broke before the whole page came")
    if isinstance(error, aiohttp.ClientResponseError):
        return CrawlError(f"{url} did not answer in HTTP; check the address and its port")
    return CrawlError(f"{url} cannot be requested ({type(error).__name__}); check the address, headers and proxy")
