"""Who may ask for what."""

import re
import socket
from base64 import b64decode
from hmac import compare_digest

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from feedspiders.service.status_cache import StatusCache

PASSWORD_VARIABLE = "FEEDSPIDERS_PASSWORD"

# The feed routes ask for the password themselves, where a feed needs it. A feed's page needs the styles.
_OPEN_PATHS = re.compile(r"/healthz\Z|/feeds/|/static/")
_PORT = re.compile(r":\d*\Z")


def _host_name(authority: str) -> str:
    return _PORT.sub("", authority).strip("[]").rstrip(".").lower()


class Gatekeeper:
    def __init__(self, statuses: StatusCache, password: str, host: str, base_path: str = "") -> None:
        self.statuses, self.base_path = statuses, base_path
        self._password = password.encode(errors="surrogateescape")
        self._own_hosts = {"localhost", "127.0.0.1", "::1", host.lower(), socket.gethostname().lower()}

    @property
    def has_password(self) -> bool:
        return bool(self._password)

    def challenge(self, headers: Headers) -> Response | None:
        """The answer to a request that lacks the password, if one is set."""
        if not self._password or compare_digest(_given_password(headers), self._password):
            return None
        asking = {"WWW-Authenticate": 'Basic realm="feedspiders", charset="UTF-8"'}
        return PlainTextResponse("This needs the service's password, with any user name.\n", 401, asking)

    def refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # Without a password, a page could reach the service by pointing its own name at 127.0.0.1.
        if not self._password and not self._is_own(_host_name(headers.get("host", ""))):
            advice = f"To use another host name, set {PASSWORD_VARIABLE}, or name it in public_url."
            return PlainTextResponse(f"This service does not answer to that host name. {advice}\n", 403)
        if scope["method"] not in ("GET", "HEAD") and is_from_elsewhere(headers):
            return PlainTextResponse("Other sites may not post to this service. Use its own pages.\n", 403)
        if scope["path"] == self.base_path:
            return RedirectResponse(f"{self.base_path}/", 308)
        if not scope["path"].startswith(f"{self.base_path}/"):
            return PlainTextResponse(f"This service is under {self.base_path}/.\n", 404)
        return None if self.is_open(scope) else self.challenge(headers)

    def is_open(self, scope: Scope) -> bool:
        return bool(_OPEN_PATHS.match(scope["path"], len(self.base_path)))

    def _is_own(self, host: str) -> bool:
        return host in self._own_hosts or host in self.statuses.public_hosts


def is_from_elsewhere(headers: Headers) -> bool:
    """Whether a browser sent the request for another site's page. Programs such as curl send neither header."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()


def _given_password(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


class Guard:
    """The middleware that applies a `Gatekeeper`, by sites.json as it is at that moment."""

    def __init__(self, app: ASGIApp, gatekeeper: Gatekeeper) -> None:
        self._app, self._gatekeeper = app, gatekeeper

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            if self._gatekeeper.statuses.is_behind:
                await run_in_threadpool(self._gatekeeper.statuses.refresh)
            # Starlette then routes by the rest of the path, and makes addresses that start with this.
            scope["root_path"] = self._gatekeeper.base_path
            refusal = self._gatekeeper.refusal(scope)
        await (refusal or self._app)(scope, receive, send)
