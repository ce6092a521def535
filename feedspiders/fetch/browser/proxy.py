"""A proxy in front of the browser: the one place that its redirects, sockets, workers and popups all pass."""

import asyncio
import os
import re
import ssl
import tempfile
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from urllib.parse import unquote, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import Origin, Reach, origin_of
from feedspiders.fetch.responses import untrusted_certificate
from feedspiders.problems import problem

_HOP_HEADERS = re.compile(rb"(?im)^(proxy-[\w-]+|connection):[^\n]*\n")
_REFUSAL = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class BrowserProxy:
    """With `trust`, the proxy makes each TLS connection itself and checks its certificate, in the browser's place."""

    def __init__(self, reach: Reach, trust: ssl.SSLContext | None = None) -> None:
        self._reach, self._trust = reach, trust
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
            origin = _, host, port = origin_of(f"https://{target}" if is_tunnel else target)
            with ExitStack() as cleanup:
                try:
                    proxy = self._reach.proxy_for(origin)
                    far_reader, far_writer = await self._connect(host, port, proxy)
                    cleanup.callback(far_writer.close)
                    if is_tunnel:
                        await self._open_tunnel(far_reader, far_writer, target, proxy)
                except (CrawlError, OSError) as error:
                    self.failures[host] = _explained(error, origin)
                    writer.write(_REFUSAL)
                    return
                if is_tunnel:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    if self._trust:
                        await writer.start_tls(_stand_in_tls())
                    await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
                else:
                    path = target if proxy else "/" + target.split("/", 3)[3]
                    # Each connection carries one request, since the next may be for a host that needs its own check.
                    own = _credentials(proxy) + b"Connection: close\r\n"
                    far_writer.write(f"{method} {path} HTTP/1.1\r\n".encode() + own + _HOP_HEADERS.sub(b"", headers))
                    await asyncio.gather(_copy(reader, far_writer), _copy_answer(far_reader, writer))

    async def _open_tunnel(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, target: str, proxy: str | None
    ) -> None:
        if proxy:
            writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n".encode() + _credentials(proxy) + b"\r\n")
            status = (await reader.readuntil(b"\r\n\r\n")).partition(b" ")[2][:3].decode()
            if status != "200":
                cause, advice = "the proxy answered {status} for {target}", "check {key.proxy} and its password"
                raise CrawlError(problem("proxy-refused", cause, advice, status=status, target=target))
        if self._trust:
            await writer.start_tls(self._trust, server_hostname=origin_of(f"https://{target}")[1])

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


def _explained(error: CrawlError | OSError, origin: Origin) -> CrawlError:
    _, host, port = origin
    if isinstance(error, CrawlError):
        return error
    if isinstance(error, ssl.SSLCertVerificationError):
        return untrusted_certificate(host, error.verify_message)
    cause, advice = "the browser cannot connect to {host}:{port}", "check the address and the network"
    return CrawlError(problem("no-connection", cause, advice, host=host, port=port))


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


@cache
def private_trust() -> ssl.SSLContext | None:
    """A context that trusts the authorities that the environment names, if it names any.

    Chromium ignores SSL_CERT_FILE, and has no safe flag in its place. So for a page whose authority it does not know,
    the proxy checks the certificates, and shows the browser a stand-in that the browser is told to accept.
    """
    return ssl.create_default_context() if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR") else None


@cache
def _stand_in_tls() -> ssl.SSLContext:
    """A server's context with a throwaway certificate, for the way from the proxy to the browser on loopback."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "feedspiders")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem, context = serialization.Encoding.PEM, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile() as file:  # Python loads a key only from a file.
        file.write(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        file.write(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        file.flush()
        context.load_cert_chain(file.name)
    return context
