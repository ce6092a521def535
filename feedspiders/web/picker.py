"""The picker's frame, and the clicks in it."""

import secrets

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from feedspiders.errors import CrawlError
from feedspiders.service.previews import Fetched
from feedspiders.service.workbench import PICKABLE_FIELDS, Pick, Picked, Show
from feedspiders.web.form import SELECTORS, posted_text
from feedspiders.web.rendering import fragment
from feedspiders.web.service import service_of

_GONE = "The page is no longer kept. Close the picker, and press Preview to fetch it again."
# The frame has an origin of its own and runs one script, ours. It may load the page's styles, pictures and fonts.
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'nonce-{}'; style-src * 'unsafe-inline';"
    " img-src * data:; font-src * data:; form-action 'none'; frame-ancestors 'self'"
)


def _fetched(request: Request) -> Fetched:
    if fetched := service_of(request).previews.page(request.path_params["token"]):
        return fetched
    raise CrawlError(_GONE)


async def frame(request: Request) -> Response:
    nonce, problem, copy = secrets.token_urlsafe(16), "", ""
    try:
        fetched = _fetched(request)
        task = Show(fetched.answer.url, fetched.answer.html, fetched.definition)
        copy = await service_of(request).previews.workbench.do(task, str)
    except CrawlError as error:
        problem = str(error)
    headers = {
        "Content-Security-Policy": _POLICY.format(nonce),
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    return HTMLResponse(fragment("frame.html", nonce=nonce, problem=problem) + copy, 410 if problem else 200, headers)


async def pick(request: Request) -> Response:
    posted = await posted_text(request)
    field, node = posted.get("field", ""), posted.get("node", "")[:9]
    if field not in PICKABLE_FIELDS:
        raise HTTPException(400, f"The field must be one of {', '.join(PICKABLE_FIELDS)}.")
    selectors = {key: posted.get(key, "") for key in SELECTORS}
    try:
        fetched = _fetched(request)
        number = int(node) if node.isdecimal() else None
        task = Pick(fetched.answer.url, fetched.answer.html, fetched.definition, selectors, field, number)
        picked = await service_of(request).previews.workbench.do(task, Picked)
    except CrawlError as error:
        picked = Picked({}, {}, str(error))
    return JSONResponse(msgspec.to_builtins(picked))
