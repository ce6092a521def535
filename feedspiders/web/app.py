"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from feedspiders.errors import FeedspidersError, UsageError
from feedspiders.service.metrics import metrics_of
from feedspiders.service.previews import Previews
from feedspiders.service.scheduler import Scheduler
from feedspiders.web import dashboard, editor, feeds, picker, repair, site_page
from feedspiders.web.access import OPEN_PATHS, Access, Guard
from feedspiders.web.rendering import page
from feedspiders.web.service import Service

_MAX_BODY = 200_000
_POST = ["POST"]


def create_app(scheduler: Scheduler, access: Access) -> Starlette:
    service = Service(scheduler.board, scheduler.dispatcher, Previews(scheduler.board.home), access)
    registry = metrics_of(scheduler)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        scheduler.start()
        yield
        await service.previews.close()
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
        Route("/picker/{token}", picker.frame),
        Route("/picker/{token}", picker.pick, methods=_POST),
        Route("/sites/{name}", site_page.show),
        Route("/sites/{name}/edit", editor.show),
        Route("/sites/{name}/edit", editor.save, methods=_POST),
        Route("/sites/{name}/preview", editor.preview, methods=_POST),
        Route("/sites/{name}/update", site_page.update, methods=_POST),
        Route("/sites/{name}/pause", site_page.pause, methods=_POST),
        Route("/sites/{name}/resume", site_page.resume, methods=_POST),
        Route("/sites/{name}/clean", site_page.clean, methods=_POST),
        Route("/sites/{name}/delete", site_page.confirm_delete),
        Route("/sites/{name}/delete", site_page.delete, methods=_POST),
        Route("/sites/{name}/repair", repair.leave),
        Route("/sites/{name}/repair", repair.propose, methods=_POST),
        Route("/sites/{name}/repair/apply", repair.apply, methods=_POST),
        Mount("/static", StaticFiles(packages=[("feedspiders.web", "static")])),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, access)],
        exception_handlers={HTTPException: _explain, FeedspidersError: _explain},
        lifespan=lifespan,
        max_body_size=_MAX_BODY,
    )
    app.state.service = service
    return app


async def _healthz(request: Request) -> Response:
    return PlainTextResponse("ok\n")


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 409 if isinstance(error, UsageError) else 500, str(error)
    # A page may tell of sites.json, which is not for all to see.
    if OPEN_PATHS.match(request.scope["path"]):
        return PlainTextResponse(f"{message}\n", status)
    return page(request, "error.html", status, message=message, is_missing=status == 404)
