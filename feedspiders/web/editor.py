"""The page that adds or edits a site, and its live preview."""

from collections.abc import Mapping

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from feedspiders.errors import FeedspidersError
from feedspiders.extract.text import xml_safe
from feedspiders.web.access import is_from_elsewhere
from feedspiders.web.form import SiteForm, posted_text
from feedspiders.web.rendering import fragment, page
from feedspiders.web.service import service_of
from feedspiders.web.site_page import back_to_site


def _form(request: Request, posted: Mapping[str, str]) -> SiteForm:
    service, name = service_of(request), request.path_params.get("name")
    if name:
        service.standing(name)
    definitions = service.board.definitions
    return SiteForm(name, definitions.written, definitions.defaults, posted)


def show(request: Request) -> Response:
    is_new = "name" not in request.path_params
    form = _form(request, {"url": request.query_params.get("url", "")} if is_new else {})
    # A link on another site must not make the service fetch an address.
    return page(request, "editor.html", form=form, starts_at_once=not is_from_elsewhere(request.headers))


async def save(request: Request) -> Response:
    return await run_in_threadpool(_save, request, await posted_text(request))


def _save(request: Request, posted: Mapping[str, str]) -> Response:
    form = _form(request, posted)
    try:
        with service_of(request).board.editing() as editor:
            form = SiteForm(form.name, editor.written, editor.defaults, posted)
            saved = form.save(editor)
    except FeedspidersError as error:
        form.problems[""], saved = str(error), None
    if saved:
        return back_to_site(saved, "edit" if form.name else "add")
    return page(request, "editor.html", 422, form=form, starts_at_once=True)


async def preview(request: Request) -> Response:
    posted = await posted_text(request)
    form = _form(request, posted)
    site = await run_in_threadpool(form.check)
    problems = {key: xml_safe(problem) for key, problem in form.problems.items()}
    if site is None or site.merge:
        return JSONResponse({"problems": problems})
    answer, fetched = await service_of(request).previews.preview(site, form.definition, "afresh" in posted)
    can_pick = site.kind in ("auto", "page") and fetched.is_web_page
    suggested = {"title": answer.title, "description": answer.description, "name": form.suggested_name}
    return JSONResponse(
        {
            "problems": problems,
            "detected": answer.found | suggested,
            "picker": f"/picker/{fetched.token}" if can_pick else None,
            "html": fragment("preview.html", answer=answer),
        }
    )
