"""A website: a table of pages that a test edits, served on loopback or answered in memory."""

import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Call:
    path: str
    method: str
    headers: dict
    body: bytes
    time: float


class Pages:
    def __init__(self, origin):
        self.origin = origin
        self.calls = []
        self._pages = {}

    def serve(self, path, body="", *, status=200, content_type="text/html; charset=utf-8", wait=0, **headers):
        """Gives the page's URL. A header's name is written with underscores: Retry_After="60"."""
        named = {"Content-Type": content_type} | {name.replace("_", "-"): value for name, value in headers.items()}
        self._pages[path] = (status, named, body if isinstance(body, bytes) else body.encode(), wait)
        return self.origin + path

    def serve_by(self, path, respond):
        """A page that depends on the request. `respond` takes a Call, and gives the status, headers and text."""
        self._pages[path] = respond
        return self.origin + path

    def calls_to(self, path):
        return [call for call in self.calls if call.path == path]

    @property
    def paths(self):
        return [call.path for call in self.calls]

    def answer(self, method, path, headers, body):
        headers = {name.lower(): value for name, value in headers.items()}
        self.calls.append(call := Call(path, method, headers, body, time.monotonic()))
        page = self._pages.get(path, (404, {}, b"nothing here", 0))
        if callable(page):
            status, named, text = page(call)
            return status, {"Content-Type": "text/html; charset=utf-8"} | named, text.encode(), 0
        status, named, content, wait = page
        validators = {(named.get("ETag"), "if-none-match"), (named.get("Last-Modified"), "if-modified-since")}
        if any(value and headers.get(name) == value for value, name in validators):
            return 304, {}, b"", wait
        return status, named, content, wait


class Website(Pages):
    """It also works as an HTTP proxy for its own pages, whatever host is asked for."""

    def __init__(self, host="127.0.0.1", tls=None, keep_alive=False):
        answer = self.answer
        # The client's address for each connection that was accepted.
        self.connections = connections = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1" if keep_alive else "HTTP/1.0"
            disable_nagle_algorithm = True

            def setup(self):
                connections.append(self.client_address)
                super().setup()

            def respond(self):
                sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
                target = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
                status, headers, content, wait = answer(self.command, target, self.headers, sent)
                time.sleep(wait)
                self.send_response_only(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

            do_GET = do_HEAD = do_POST = respond

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request, client_address):
                """Crawlers hang up on purpose."""

        self._server = Server((host, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host, self.port = self._server.server_address
        super().__init__(f"{'https' if tls else 'http'}://{host}:{self.port}")
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
