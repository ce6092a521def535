"""The Scrapy download handler.

Scrapy's own handlers decide on TLS checks once per process and cannot refuse an address as they connect, and
scrapy-playwright's loads Playwright for every crawl. This one decides per request, and loads the browser on demand.
"""

import asyncio
import time
from typing import TYPE_CHECKING

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import PrivateAddress, origin_of
from feedspiders.fetch.compression import ENCODINGS, unpacked
from feedspiders.fetch.connections import Connections, unverified_tls
from feedspiders.fetch.responses import TooLarge, explain_connection
from feedspiders.problems import problem
from feedspiders.site.values import proxy_problem

if TYPE_CHECKING:
    from feedspiders.fetch.browser.renderer import Renderer


class GuardedDownloadHandler(BaseDownloadHandler):
    """Reads download_timeout, download_maxsize, proxy, verify_tls, public_only and browser_task in request.meta."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._connections = Connections()
        self._renderer: Renderer | None = None

    async def download_request(self, request: Request) -> Response:
        if task := request.meta.get("browser_task"):
            from feedspiders.fetch.browser.renderer import Renderer

            self._renderer = self._renderer or Renderer(self.crawler)
            return await self._renderer.render(request, task)
        timeout = request.meta.get("download_timeout") or self.crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        try:
            async with asyncio.timeout(timeout):
                return await self._download(request)
        except TimeoutError:
            cause, advice = "{url} timed out after {seconds:g} s", "raise {key.timeout} if the site is just slow"
            raise CrawlError(problem("timed-out", cause, advice, url=request.url, seconds=timeout)) from None
        except PrivateAddress:
            # The guard saw only the address, and allow_private_hosts takes the name.
            raise PrivateAddress(origin_of(request.url)[1]) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise explain_connection(error, request.url, bool(request.meta.get("proxy"))) from None

    async def close(self) -> None:
        await self._connections.close()
        if self._renderer:
            await self._renderer.close()

    async def _download(self, request: Request) -> Response:
        meta, url, started = request.meta, URL(request.url, encoded=True), time.monotonic()
        if (proxy := meta.get("proxy")) and (fault := proxy_problem(proxy)):
            raise CrawlError(problem("wrong-proxy", "the proxy for {url} {fault}", url=request.url, fault=fault))
        max_size = meta.get("download_maxsize") or self.crawler.settings.getint("DOWNLOAD_MAXSIZE")
        headers = [(name.decode(), value.decode()) for name, values in request.headers.items() for value in values]
        for_proxy = None
        if proxy and url.scheme == "https":
            # Inside the tunnel, the proxy's password would go to the site.
            for_proxy = [header for header in headers if header[0] == "Proxy-Authorization"]
            headers = [header for header in headers if header not in for_proxy]
        async with self._connections.session(bool(meta.get("public_only")) and not proxy).request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=for_proxy,
            ssl=True if meta.get("verify_tls", True) else unverified_tls(),
        ) as answer:
            meta["download_latency"] = time.monotonic() - started
            body = b"" if request.method == "HEAD" else await _read(answer, max_size)
        received = Headers(answer.raw_headers)
        encoding = answer.headers.get("Content-Encoding", "").strip().lower()
        # A range of a compressed file is never whole.
        if body and encoding in ENCODINGS and answer.status != 206:
            body = unpacked(body, encoding, max_size)
            del received["Content-Encoding"]
        kind = Response if answer.status == 304 else responsetypes.from_args(received, request.url, body=body)
        response = kind(request.url, answer.status, body=body)
        # The constructor would copy them.
        response.headers = received
        return response


async def _read(answer: aiohttp.ClientResponse, max_size: int) -> bytes:
    if (answer.content_length or 0) > max_size:
        raise TooLarge
    chunks, size = [], 0
    async for chunk in answer.content.iter_any():
        chunks.append(chunk)
        if (size := size + len(chunk)) > max_size:
            raise TooLarge
    return b"".join(chunks)
