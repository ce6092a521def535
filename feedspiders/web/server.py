"""The service over HTTP: starting it, and its routes."""

import logging
import os
import re
import socket
from asyncio import CancelledError
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager, suppress
from http import HTTPStatus
from ipaddress import ip_address

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from feedspiders.actions.previewing import Previewer
from feedspiders.errors import DefinitionError, FeedspidersError, UsageError
from feedspiders.limits import MB, Limits
from feedspiders.problems import as_problem
from feedspiders.service.metrics import metrics_of
from feedspiders.service.scheduler import Scheduler
from feedspiders.service.scrapyd_nodes import ScrapydNode
from feedspiders.store.paths import Home, Locked
from feedspiders.web import api, dashboard, editor, feeds, importing, site_page
from feedspiders.web.access import PASSWORD_VARIABLE, Gatekeeper, Guard
from feedspiders.web.service import Service, service_of
from feedspiders.web.templating import page

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 3

_MAX_BODY = 200_000
_PREVIEW_SECONDS = 90
_POST = ["POST"]


def run_server(home: Home, host: str, port: int, node_urls: Sequence[str], base_path: str = "") -> None:
    """Runs until a signal ends it."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("feedspiders").setLevel(logging.INFO)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    base_path = _checked_base_path(base_path)
    password = os.environ.get(PASSWORD_VARIABLE, "").strip()
    nodes = list({node.name: node for node in map(ScrapydNode, node_urls)}.values())
    with _only_service(home), closing(_listen(host, port, is_guarded=bool(password))) as listener:
        scheduler = Scheduler(home, nodes)
        app = create_app(scheduler, Gatekeeper(scheduler.statuses, password, host, base_path))
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{base_path}"
        scheduler.statuses.note_address(address)
        logger.info("Serving %s at %s/", home.root, address)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        # uvicorn raises Ctrl-C again once it has shut down.
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def create_app(scheduler: Scheduler, gatekeeper: Gatekeeper) -> Starlette:
    previewer = Previewer(scheduler.statuses.home, _PREVIEW_SECONDS)
    registry = metrics_of(scheduler)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        scheduler.start()
        yield
        await previewer.aclose()
        await run_in_threadpool(scheduler.stop)

    def metrics(request: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    routes = [
        Route("/feeds/{file:path}", feeds.feed),
        Route("/static/rss/{file:path}", feeds.feed),
        Route("/feeds.opml", feeds.opml),
        Route("/healthz", _healthz),
        Route("/metrics", metrics),
        Route("/", dashboard.show),
        Route("/new", editor.show),
        Route("/new", editor.save, methods=_POST),
        Route("/preview", editor.preview, methods=_POST),
        Route("/notify", editor.test_message, methods=_POST),
        Route("/import", importing.show),
        Route("/import", importing.take, methods=_POST, max_body_size=Limits.load().file_mb * MB),
        Route("/selected", dashboard.act_on_many, methods=_POST, max_body_size=Limits.load().file_mb * MB),
        Route("/rename", dashboard.show_rename),
        Route("/rename", dashboard.rename, methods=_POST),
        Route("/picker/{token}", editor.picker_frame),
        Route("/picker/{token}", editor.pick, methods=_POST),
        Route("/sites/{name}", site_page.show),
        Route("/sites/{name}/edit", editor.show),
        Route("/sites/{name}/edit", editor.save, methods=_POST),
        Route("/sites/{name}/preview", editor.preview, methods=_POST),
        Route("/sites/{name}/notify", editor.test_message, methods=_POST),
        Route("/sites/{name}/update", site_page.update, methods=_POST),
        Route("/sites/{name}/pause", site_page.pause, methods=_POST),
        Route("/sites/{name}/resume", site_page.resume, methods=_POST),
        Route("/sites/{name}/clean", site_page.clean, methods=_POST),
        Route("/sites/{name}/reset", site_page.confirm_reset),
        Route("/sites/{name}/reset", site_page.reset, methods=_POST),
        Route("/sites/{name}/key", feeds.confirm_new_key),
        Route("/sites/{name}/key", feeds.new_key, methods=_POST),
        Route("/sites/{name}/delete", dashboard.confirm_delete),
        Route("/sites/{name}/delete", dashboard.delete, methods=_POST),
        Route("/sites/{name}/ignore", site_page.ignore, methods=_POST),
        Route("/sites/{name}/choose", site_page.leave),
        Route("/sites/{name}/choose", site_page.offer_choices, methods=_POST),
        Route("/sites/{name}/choose/apply", site_page.save_choice, methods=_POST),
        Route("/sites/{name}/repair", site_page.leave),
        Route("/sites/{name}/repair", site_page.propose_repair, methods=_POST),
        Route("/sites/{name}/repair/apply", site_page.save_repair, methods=_POST),
        Route("/api/sites", api.list_sites),
        Route("/api/sites/{name}", api.show_site),
        Route("/api/sites/{name}", api.put_site, methods=["PUT"]),
        Route("/api/sites/{name}", api.delete_site, methods=["DELETE"]),
        Route("/api/sites/{name}/crawl", api.crawl_site, methods=_POST),
        Route("/api/preview", api.preview, methods=_POST),
        Mount("/static", _CheckedFiles(packages=[("feedspiders.web", "static")])),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, gatekeeper)],
        exception_handlers={HTTPException: _explain, FeedspidersError: _explain},
        lifespan=lifespan,
        max_body_size=_MAX_BODY,
    )
    app.state.service = Service(scheduler.statuses, scheduler.dispatcher, previewer, gatekeeper)
    return app


def _checked_base_path(given: str) -> str:
    """With a slash before it and none after it, however it was typed."""
    parts = [part for part in given.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise UsageError(f'--base-path takes a path of letters, digits, "-" and "_", such as /tools/rss, not "{given}"')
    return "".join(f"/{part}" for part in parts)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A preview that the shutdown cuts short deserves no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


@contextmanager
def _only_service(home: Home) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(home.locked("_serve", wait=0))
        except Locked:
            raise UsageError(
                f"another `feedspiders serve` is running on {home.root}; use that one, or stop it first"
            ) from None
        yield


def _listen(host: str, port: int, is_guarded: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        if not is_guarded and not ip_address(address[0]).is_loopback:
            raise UsageError(f"other machines could reach {host}, so it needs a password; set {PASSWORD_VARIABLE}")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port") from None
    # asyncio sets this only on sockets that it made itself. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _CheckedFiles(StaticFiles):
    """Browsers ask whether these changed, so that after an upgrade no page mixes old scripts with new ones."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


async def _healthz(request: Request) -> Response:
    return PlainTextResponse("ok\n")


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, as_problem(error.detail)
    else:
        status, message = 409 if isinstance(error, UsageError) else 500, as_problem(error)
    service = service_of(request)
    if request.url.path.startswith(f"{service.root}/api/"):
        if isinstance(error, DefinitionError):
            return JSONResponse({"errors": error.problems}, 422)
        return JSONResponse({"errors": {"": str(message)}}, status)
    # A page, or a message about the home's files, is not for all to see.
    if service.gatekeeper.is_open(request.scope):
        return PlainTextResponse(f"{HTTPStatus(status).phrase}\n", status)
    return page(request, "error.html", status, message=message, is_missing=status == 404)
