"""Thousands of websites in one process: a server that answers on every loopback address (Linux only)."""

import multiprocessing
import os
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple
from unittest.mock import patch

import trustme
from aiohttp import web

from benchmarks import pages, script_built


class Sample(NamedTuple):
    """A page that is served at /sample/N, with a comment or a line that differs at each request."""

    body: bytes
    encoding: str = "utf-8"


@dataclass
class Farm:
    port: int
    _edition: Any
    _shows_change: Any
    scheme: str = "http"

    def url(self, site: int, path: str = "/list") -> str:
        return f"{self.scheme}://{_host(site)}:{self.port}{path}"

    def show_change(self, is_shown: bool) -> None:
        """Whether what differs in a sample is a line of text, and not a comment."""
        self._shows_change.value = is_shown

    def publish_one_more(self) -> None:
        self._edition.value += 1


def _host(site: int) -> str:
    """Each site has one of its own."""
    return f"127.{1 + site // 62500}.{site // 250 % 250}.{1 + site % 250}"


@contextmanager
def trusted_tls(sites: int) -> Iterator[ssl.SSLContext]:
    """A certificate for the first sites' hosts, which the processes that are started meanwhile trust."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*map(_host, range(sites))).configure_cert(context)
    with authority.cert_pem.tempfile() as path, patch.dict(os.environ, SSL_CERT_FILE=path):
        yield context


def _serve(
    listener: socket.socket, edition: Any, shows_change: Any, tls: ssl.SSLContext | None, samples: Sequence[Sample]
) -> None:
    listing, requests = lru_cache(maxsize=4)(pages.listing), count()

    async def sample(request: web.Request) -> web.Response:
        body, encoding = samples[int(request.match_info["number"])]
        start, end, rest = body.partition(b"</body>")
        change = b"<p>Visitor %d</p>" if shows_change.value else b"<!-- request %d -->"
        body = start + change % next(requests) + end + rest
        return web.Response(body=body, content_type="text/html", charset=encoding)

    async def answer(request: web.Request) -> web.Response:
        kind, etag = request.match_info["kind"], '"1"'
        if kind == "tagged" and request.headers.get("If-None-Match") == etag:
            return web.Response(status=304)
        if kind in ("list", "tagged"):
            text = listing(edition.value, int(request.query.get("items", pages.ITEMS)))
        elif kind == "fetching":
            text = script_built.FETCHING_PAGE
        elif kind == "api":
            return web.json_response(text=script_built.answer(edition.value))
        elif kind == "state":
            text = script_built.page_with_state(edition.value)
        elif kind == "sitemap.xml" and "urls" in request.query:
            text = pages.sitemap(f"http://{request.host}", int(request.query["urls"]))
        elif kind == "article":
            text = f"<title>Article {request.path}</title>"
        else:
            return web.Response(status=404)
        return web.Response(text=text, content_type="text/html", headers={"ETag": etag} if kind == "tagged" else {})

    app = web.Application()
    app.router.add_get(r"/sample/{number:\d+}", sample)
    app.router.add_get("/{kind:[^/]*}{rest:.*}", answer)
    web.run_app(app, sock=listener, print=None, access_log=None, backlog=1024, ssl_context=tls)


@contextmanager
def farm(tls: ssl.SSLContext | None = None, samples: Sequence[Sample] = ()) -> Iterator[Farm]:
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        listener.bind(("", 0))
        listener.listen(1024)
        context = multiprocessing.get_context("fork")
        edition, shows_change = context.Value("i", 0), context.Value("b", False)
        server = context.Process(target=_serve, args=(listener, edition, shows_change, tls, samples), daemon=True)
        server.start()
        try:
            yield Farm(listener.getsockname()[1], edition, shows_change, "https" if tls else "http")
        finally:
            server.kill()
