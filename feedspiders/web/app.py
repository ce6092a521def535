"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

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
from feedspiders.web import api, choosing, dashboard, editor, feeds, importing, managing, picker, repair, site_page
from feedspiders.web.access import Gatekeeper, Guard
from feedspiders.web.service import Service, service_of
from feedspiders.web.templating import page

_MAX_BODY = 200_000
_PREVIEW_SECONDS = 90
_POST = ["POST"]


class _CheckedFiles(StaticFiles):
    """Browsers ask whether these changed, so that after an upgrade no page mixes old scripts with new ones."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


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
        Route("/selected", managing.act_on_many, methods=_POST, max_body_size=Limits.load().file_mb * MB),
        Route("/rename", managing.show_rename),
        Route("/rename", managing.rename, methods=_POST),
        Route("/picker/{token}", picker.frame),
        Route("/picker/{token}", picker.pick, methods=_POST),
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
        Route("/sites/{name}/delete", managing.confirm_delete),
        Route("/sites/{name}/delete", managing.delete, methods=_POST),
        Route("/sites/{name}/ignore", site_page.ignore, methods=_POST),
        Route("/sites/{name}/choose", site_page.leave),
        Route("/sites/{name}/choose", choosing.ask, methods=_POST),
        Route("/sites/{name}/choose/apply", choosing.apply, methods=_POST),
        Route("/sites/{name}/repair", site_page.leave),
        Route("/sites/{name}/repair", repair.propose, methods=_POST),
        Route("/sites/{name}/repair/apply", repair.apply, methods=_POST),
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
    app.state.picker_memory = picker.PickerMemory()
    return app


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
