"""A proxy in front of the browser: the one place that its redirects, sockets, workers and popups all pass."""

import asyncio
import re
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import unquote, urlsplit

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import Reach, origin_of

_HOP_HEADERS = re.compile(rb"(?im)^(proxy-[\w-]+|connection):[^\n]*\n")
_REFUSAL = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class BrowserProxy:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._relays: set[asyncio.Task[None]] = set()
        # Why a host could not be reached, for when the page itself is on that host.
        self.failures: dict[str, CrawlError] = {}

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the proxy's address."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=256 * 1024)
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            for relay in self._relays:
                relay.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        relay.add_done_callback(lambda _: writer.close())

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            line, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            method, target, _ = line.decode().split(" ")
            is_tunnel = method == "CONNECT"
            scheme, host, port = origin_of(f"https://{target}" if is_tunnel else target)
            proxy = self._reach.proxy_for(scheme, host)
            try:
                far_reader, far_writer = await self._connect(host, port, proxy)
            except (CrawlError, OSError) as error:
                cause = CrawlError(f"the browser cannot connect to {host}:{port}; check the address and the network")
                self.failures[host] = error if isinstance(error, CrawlError) else cause
                writer.write(_REFUSAL)
                return
            try:
                if is_tunnel and not proxy:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    path = target if proxy else "/" + target.split("/", 3)[3]
                    # One request a connection, so that the next one is judged by its own host.
                    own = _credentials(proxy) + (b"" if is_tunnel else b"Connection: close\r\n")
                    far_writer.write(f"{method} {path} HTTP/1.1\r\n".encode() + own + _HOP_HEADERS.sub(b"", headers))
                if is_tunnel:
                    await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
                else:
                    await asyncio.gather(_copy(reader, far_writer), _copy_answer(far_reader, writer))
            finally:
                far_writer.close()

    async def _connect(self, host: str, port: int, proxy: str | None) -> Streams:
        if proxy:
            await self._reach.check_for_proxy(host)
            scheme, proxy_host, proxy_port = origin_of(proxy)
            return await asyncio.open_connection(proxy_host, proxy_port, ssl=scheme == "https" or None)
        *others, last = await self._reach.resolve(host)
        for address in others:
            with suppress(OSError):
                return await asyncio.open_connection(address, port, limit=256 * 1024)
        return await asyncio.open_connection(last, port, limit=256 * 1024)


def _credentials(proxy: str | None) -> bytes:
    parts = urlsplit(proxy or "")
    if not parts.username:
        return b""
    login = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
    return b"Proxy-Authorization: Basic " + login + b"\r\n"


async def _copy_answer(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    """Tells the browser not to use the connection again, whatever the server said."""
    line, _, headers = (await source.readuntil(b"\r\n\r\n")).partition(b"\r\n")
    sink.write(line + b"\r\nConnection: close\r\n" + _HOP_HEADERS.sub(b"", headers))
    await _copy(source, sink)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await source.read(64 * 1024):
            sink.write(chunk)
            await sink.drain()
    sink.close()
