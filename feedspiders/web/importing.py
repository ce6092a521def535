"""The page that imports subscriptions, and has the bookmarklet."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.actions.remote import import_upload
from feedspiders.errors import UsageError
from feedspiders.web.service import service_of
from feedspiders.web.templating import page


def show(request: Request, status: int = 200, typed: str = "", problem: str = "") -> Response:
    return page(request, "import.html", status, typed=typed, problem=problem)


async def take(request: Request) -> Response:
    async with request.form(max_files=1) as form:
        upload, typed = form.get("file"), str(form.get("urls", ""))
        name, content = (upload.filename or "", await upload.read()) if isinstance(upload, UploadFile) else ("", b"")
    if not name and not typed.strip():
        return show(request, 422, problem="Choose a file, or paste some addresses.")
    try:
        arrivals, skipped = await run_in_threadpool(import_upload, service_of(request).home, name, content, typed)
    except UsageError as error:
        return show(request, 422, typed, f"Nothing was imported. {error}")
    return page(request, "imported.html", arrivals=arrivals, skipped=skipped)
