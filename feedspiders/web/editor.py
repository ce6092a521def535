"""The page that adds or edits a site, with its live preview, its picker and its test message."""

import asyncio
import secrets
from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from feedspiders.actions.editing import save_site
from feedspiders.actions.remote import definitions_with
from feedspiders.errors import FeedspidersError, UsageError
from feedspiders.history.state import State
from feedspiders.notify.receivers import send_test
from feedspiders.preview.protocol import LIST_PICKS, WATCH_PICKS, Answer, Pick, Picked, Question
from feedspiders.problems import Reason, as_problem, key, problem
from feedspiders.site import LIST_SELECTOR_KEYS, Site
from feedspiders.site.definitions import Definitions
from feedspiders.store.privacy import why_private
from feedspiders.web.access import is_from_elsewhere
from feedspiders.web.advice import in_plain_words
from feedspiders.web.form import SiteForm, posted_text
from feedspiders.web.service import Service, request_marks, service_of
from feedspiders.web.templating import fragment, page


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
    # If the chosen option is no longer kept, the site is just `unsure`, and its page asks again.
    service.follow(name, posted.get("option", ""))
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
            # A text that only stands in for a list leaves the form as it is, if the page has lists to pick from.
            "is_watch": site.kind in ("text", "product") or bool(answer.watched and not answer.others),
            "question": _question(service, answer, site),
            "picker": _picker_path(service, question) if answer.can_pick else None,
            "html": fragment("preview.html", answer=answer, site=site, why_private=privacy, twin=twin),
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


def _question(service: Service, answer: Answer, site: Site) -> str:
    """What the user is asked before this is saved, as HTML. It is usually empty."""
    concern = _concern(answer, site)
    options = service.offer(answer.options) if answer.doubt and not concern else {}
    return fragment("question.html", concern=concern, options=options) if concern or options else ""


def _concern(answer: Answer, site: Site) -> Reason:
    """Why the feed would not give what its definition asks for."""
    if answer.outcome.is_broken or (answer.watched and answer.outcome is State.PARTIAL):
        return as_problem(answer.message).cause
    if answer.watched:
        return ""
    if answer.unmatched:
        keys = [key(name) for name in answer.unmatched]
        return problem("unmatched", "{keys: and } found nothing in the items", keys=keys)
    if answer.turned_away and not answer.items:
        return "the filters turn away every item that the page has now"
    if "no-next-link" in as_problem(answer.message).codes:
        return problem("no-next-link", "{key.next_selector} gives no link, so only one page is read")
    has_articles = any(item["content"] for item in answer.items)
    # An episode's page may have only its file.
    has_files = answer.outcome is not State.PARTIAL and any(item["enclosure"] for item in answer.items)
    if site.wants_full_text and answer.items and not has_articles and not has_files:
        return "none of the articles that were tried could be read"
    return ""


# The picker's frame, and the clicks in it.


_GONE = "The page is no longer kept. Press Done, and then Preview to fetch it again."
_KEYS = (*LIST_SELECTOR_KEYS, "next_selector", "watch_selector", "remove_selector")
_PAGE_KEPT_SECONDS = 1800
# The frame has an origin of its own and runs one script, ours. It may load the page's styles, pictures and fonts.
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'nonce-{}'; style-src * 'unsafe-inline';"
    " img-src * data:; font-src * data:; form-action 'none'; frame-ancestors 'self'"
)


def _picker_path(service: Service, question: Question) -> str:
    token = secrets.token_urlsafe(12)
    service.picker_questions[token] = msgspec.structs.replace(question, afresh=False, for_picker=True)
    return f"{service.root}/picker/{token}"


async def picker_frame(request: Request) -> Response:
    service, token, nonce = service_of(request), request.path_params["token"], secrets.token_urlsafe(16)
    question = service.picker_questions.get(token)
    answer = await service.previewer.ask(question) if question else None
    headers = {
        "Content-Security-Policy": _POLICY.format(nonce),
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    if not (answer and answer.page):
        return HTMLResponse(fragment("frame.html", nonce=nonce, problem=_GONE), 410, headers)
    # A click names an element by its number, so it must be looked up in this very page.
    service.picker_pages[token] = answer.page
    asyncio.get_running_loop().call_later(_PAGE_KEPT_SECONDS, service.picker_pages.pop, token, None)
    return HTMLResponse(fragment("frame.html", nonce=nonce, problem="") + answer.inert_copy, 200, headers)


async def pick(request: Request) -> Response:
    service, posted = service_of(request), await posted_text(request)
    field, node = posted.get("field", ""), posted.get("node", "")[:9]
    if field not in (fields := (*LIST_PICKS, *WATCH_PICKS)):
        raise HTTPException(400, f"The field must be one of {', '.join(fields)}.")
    picked = Picked(message=_GONE)
    if page := service.picker_pages.get(request.path_params["token"]):
        selectors = {key: posted[key] for key in _KEYS if posted.get(key)}
        click = Pick(page, selectors, field, int(node) if node.isdecimal() else None, "is_offer" in posted)
        picked = await service.previewer.pick(click)
    return JSONResponse(msgspec.to_builtins(picked))
