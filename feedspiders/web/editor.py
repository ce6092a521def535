"""The page that adds or edits a site, its live preview, and its test message."""

from collections.abc import Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from feedspiders.actions.editing import save_site
from feedspiders.actions.remote import definitions_with
from feedspiders.errors import FeedspidersError, UsageError
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.notify import send_test
from feedspiders.preview.messages import Answer
from feedspiders.problems import as_problem, key, problem
from feedspiders.site import Site
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.privacy import why_private
from feedspiders.web.access import is_from_elsewhere
from feedspiders.web.advice import in_page_words, in_plain_words
from feedspiders.web.form import SiteForm, posted_text
from feedspiders.web.picker import picker_path
from feedspiders.web.service import Service, service_of
from feedspiders.web.templating import fragment, page
from feedspiders.web.update_result import request_marks


def _form(request: Request, posted: Mapping[str, str]) -> SiteForm:
    service, name = service_of(request), request.path_params.get("name")
    if name:
        service.status_of(name)
    return SiteForm(name, service.definitions, posted)


def show(request: Request) -> Response:
    given = {name: request.query_params.get(name, "") for name in ("url", "merge")}
    form = _form(request, {} if "name" in request.path_params else given)
    # A link on another site must not make the service fetch an address.
    return page(request, "editor.html", form=form, starts_at_once=not is_from_elsewhere(request.headers))


async def save(request: Request) -> Response:
    return await run_in_threadpool(_save, request, await posted_text(request))


def _save(request: Request, posted: Mapping[str, str]) -> Response:
    service, form = service_of(request), _form(request, posted)

    def decide(definitions: Definitions) -> tuple[str, dict[str, Any]]:
        nonlocal form
        form = SiteForm(form.name, definitions, posted)
        return form.decide()

    marks = request_marks(service.statuses.sites.get(form.name or ""))
    try:
        name, is_new = save_site(service.home, decide)
    except FeedspidersError as error:
        form.problems = form.problems or {"": error.problem}
        return page(request, "editor.html", 422, form=form, starts_at_once=True)
    return service.go_to(name, done="add" if is_new else "edit", **marks)


async def preview(request: Request) -> Response:
    service, posted = service_of(request), await posted_text(request)
    form = await run_in_threadpool(_form, request, posted)
    checked = await run_in_threadpool(form.check)
    if checked is None:
        return JSONResponse({"problems": _problems(form)})
    definition, site = checked
    question = service.preview_question(site.name, definition, afresh="afresh" in posted)
    answer = await service.previewer.ask(question)
    privacy = why_private(service.home, definitions_with(service.definitions, site.name, definition), site.name)
    twin = None if form.name else _twin_of(service, site)
    suggested = {"title": answer.title, "description": answer.description, "name": form.suggested_name}
    return JSONResponse(
        {
            "problems": _problems(form),
            "detected": answer.found | suggested | ({"source": "json"} if answer.source == "json" else {}),
            "unmatched": answer.unmatched,
            "doubt": _doubt(answer),
            "picker": picker_path(request, question) if answer.can_pick else None,
            "html": fragment("preview.html", answer=answer, why_private=privacy, twin=twin),
        }
    )


async def test_message(request: Request) -> Response:
    form = await run_in_threadpool(_form, request, await posted_text(request))
    checked = await run_in_threadpool(form.check)
    try:
        deliveries = await run_in_threadpool(send_test, checked[1]) if checked else None
    except UsageError:
        deliveries = []
    return JSONResponse({"problems": _problems(form), "html": fragment("deliveries.html", deliveries=deliveries)})


def _twin_of(service: Service, site: Site) -> tuple[str, str] | None:
    """The name and path of a site that follows the same page."""
    sites = service.statuses.sites.values()
    twins = (one.name for one in sites if site.url and one.site and one.site.url == site.url)
    return next(((name, service.path_of(name)) for name in twins), None)


def _problems(form: SiteForm) -> dict[str, str]:
    return {name: in_plain_words(reason) for name, reason in form.problems.items()}


def _doubt(answer: Answer) -> str:
    """Why the user should be asked before this is saved, or nothing."""
    if answer.outcome not in GOOD_OUTCOMES:
        return in_page_words(as_problem(answer.message).cause).striptags()
    if answer.unmatched:
        keys = [key(name) for name in answer.unmatched]
        return in_page_words(problem("unmatched", "{keys: and } found nothing in the items", keys=keys)).striptags()
    return ""
