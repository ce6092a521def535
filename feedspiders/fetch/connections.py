"""Connections that are kept for a host's next request, and that never lead to a private address by surprise."""

import asyncio
import re
import socket
import ssl
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

from feedspiders.fetch.addresses import PrivateAddress, is_private

# Beyond this many hosts, those that were used longest ago lose their idle connections.
_MAX_HOSTS = 64
_IDLE_SECONDS = 75
_MAX_HEADERS, _MAX_HEADER, _MAX_HEAD = 1000, 64 * 1024, 512 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_HEADER_LINE = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)")
# Headers that say where the body ends. aiohttp refuses them if they come twice.
_FRAMING = (b"content-length", b"transfer-encoding")


@dataclass(slots=True)
class _Pool:
    session: aiohttp.ClientSession
    requests_under_way: int = 0


class Connections:
    """Each host has a pool of its own, and a second one for the sites that may reach it only at a public address.

    Every connection in that second pool passed the guard when it was opened, so reusing one skips no check.
    """

    def __init__(self) -> None:
        # In the order of their last use.
        self._pools: dict[tuple[str, bool], _Pool] = {}

    @asynccontextmanager
    async def to(self, host: str, public_only: bool) -> AsyncIterator[aiohttp.ClientSession]:
        pool = self._pools.pop((host, public_only), None) or _Pool(_new_session(host, public_only))
        self._pools[host, public_only] = pool
        pool.requests_under_way += 1
        try:
            yield pool.session
        finally:
            pool.requests_under_way -= 1
            if len(self._pools) > _MAX_HOSTS:
                await self._close_oldest_idle()

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].session.close()

    async def _close_oldest_idle(self) -> None:
        if key := next((key for key, pool in self._pools.items() if not pool.requests_under_way), None):
            await self._pools.pop(key).session.close()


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


def _new_session(host: str, public_only: bool) -> aiohttp.ClientSession:
    guard = partial(_public_socket, host) if public_only else None
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, socket_factory=guard)
    # aiohttp has no option for sloppy headers, and no public way to choose its protocol class.
    connector._factory = partial(_TolerantProtocol, loop=asyncio.get_running_loop())  # type: ignore[assignment]
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=["Accept-Encoding"],
        timeout=aiohttp.ClientTimeout(),
        max_field_size=_MAX_HEADER,
        max_headers=_MAX_HEADERS,
    )


def _public_socket(host: str, address: Any) -> socket.socket:
    """Judges the address that is really connected to, which no DNS answer can get around."""
    family, kind, protocol, _, (ip, *_) = address
    if is_private(ip):
        raise PrivateAddress(host)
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
            if end:
                data = tidy_head(data[: end.start()]) + data[end.end() :]
        super().data_received(data)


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
