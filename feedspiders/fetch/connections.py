"""aiohttp's pools of connections, set up to refuse private addresses and to put up with sloppy headers."""

import re
import socket
import ssl
import warnings
from functools import cache, partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey

from feedspiders.fetch.addresses import PrivateAddress, is_private

# Idle connections are open files, so a pool keeps them for this many servers, this many for each, and this long.
_IDLE_SERVERS, _IDLE_FOR_A_SERVER, _IDLE_SECONDS = 48, 6, 75
_MAX_HEADERS, _MAX_HEADER, _MAX_HEAD = 1000, 64 * 1024, 512 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_HEADER_LINE = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)")
_TIDY_HEAD = re.compile(rb"[^\r\n]*\r\n(?:[\w-]+:[^\r\n\0]*\r\n)*\r\n")
# Headers that say where the body ends. aiohttp refuses them if they come twice.
_FRAMING = (b"content-length", b"transfer-encoding")


class Connections:
    """Requests that may reach only public addresses have a pool of their own.

    Every connection in it passed the guard when it was opened, so reusing one skips no check.
    """

    def __init__(self) -> None:
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    def session(self, public_only: bool) -> aiohttp.ClientSession:
        if public_only not in self._sessions:
            self._sessions[public_only] = aiohttp.ClientSession(
                connector=_Pool(public_only),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=["Accept-Encoding"],
                timeout=aiohttp.ClientTimeout(),
                max_field_size=_MAX_HEADER,
                max_headers=_MAX_HEADERS,
            )
        return self._sessions[public_only]

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


@cache
def unverified_tls() -> ssl.SSLContext:
    """For `verify_tls: false`. Where any certificate will do, old versions and ciphers are no further risk."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers("ALL:!aNULL:@SECLEVEL=0")
    context.options |= getattr(ssl, "OP_LEGACY_SERVER_CONNECT", 0x4)  # Python names this flag from 3.12 on.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = ssl.TLSVersion.TLSv1
    return context


class _Pool(aiohttp.TCPConnector):
    """aiohttp has no option for sloppy headers or for a limit on idle connections, so this uses its private names."""

    def __init__(self, public_only: bool) -> None:
        super().__init__(
            limit=0, keepalive_timeout=_IDLE_SECONDS, socket_factory=_public_socket if public_only else None
        )
        self._factory = partial(_TolerantProtocol, loop=self._loop)  # type: ignore[assignment]

    def _release(self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        is_spare = len(self._conns.get(key, ())) >= _IDLE_FOR_A_SERVER
        super()._release(key, protocol, should_close=should_close or is_spare)
        if len(self._conns) > _IDLE_SERVERS:
            # aiohttp adds a server to `_conns` again after each use, so the first one has been idle longest.
            for idle, _ in self._conns.pop(next(iter(self._conns))):
                idle.abort()


def _public_socket(address: Any) -> socket.socket:
    """Judges the address that is really connected to, which no DNS answer can get around."""
    family, kind, protocol, _, (ip, *_) = address
    if is_private(ip):
        raise PrivateAddress(ip)
    return socket.socket(family, kind, protocol)


class _TolerantProtocol(ResponseHandler):
    """Holds back each answer until its headers are complete, and passes them on tidied."""

    _held: bytes | None = None

    def set_response_params(self, **params: Any) -> None:
        super().set_response_params(**params)
        self._held = b""

    def data_received(self, data: bytes) -> None:
        if self._held is not None:
            data = self._held + data
            is_http = b"HTTP/".startswith(data[:5])
            end = _END_OF_HEAD.search(data) if is_http else None
            if is_http and not end and len(data) < _MAX_HEAD:
                self._held = data
                return
            self._held = None
            if end and not _is_tidy(data[: end.end()]):
                data = tidy_head(data[: end.start()]) + data[end.end() :]
        super().data_received(data)


def _is_tidy(head: bytes) -> bool:
    lowered = head.lower()
    return bool(_TIDY_HEAD.fullmatch(head)) and all(lowered.count(name) < 2 for name in _FRAMING)


def tidy_head(head: bytes) -> bytes:
    """A status line and headers without what browsers pass over: lines that are no header, and exact repeats."""
    status, *lines = head.replace(b"\0", b" ").splitlines()
    kept, framing = [status], set()
    for line in lines:
        if line.startswith((b" ", b"\t")) and len(kept) > 1:
            kept[-1] += line
        elif header := _HEADER_LINE.fullmatch(line):
            name, value = header[1].lower(), header[2].strip()
            if (name, value) not in framing:
                kept.append(header[1] + b": " + value)
            if name in _FRAMING:
                framing.add((name, value))
    return b"\r\n".join(kept) + b"\r\n\r\n"
