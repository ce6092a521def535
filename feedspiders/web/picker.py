"""The picker's frame, and the clicks in it."""

import asyncio
import secrets

import msgspec
from boltons.cacheutils import LRU
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from feedspiders.preview.messages import LIST_PICKS, WATCH_PICKS, Pick, Picked, PickerPage, Question
from feedspiders.site import LIST_SELECTOR_KEYS
from feedspiders.web.form import posted_text
from feedspiders.web.service import service_of
from feedspiders.web.templating import fragment

_GONE = "The page is no longer kept. Press Done, and then Preview to fetch it again."
_KEYS = (*LIST_SELECTOR_KEYS, "next_selector", "watch_selector", "remove_selector")
_KEPT_QUESTIONS, _KEPT_PAGES, _KEPT_SECONDS = 200, 6, 1800
# The frame has an origin of its own and runs one script, ours. It may load the page's styles, pictures and fonts.
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'nonce-{}'; style-src * 'unsafe-inline';"
    " img-src * data:; font-src * data:; form-action 'none'; frame-ancestors 'self'"
)


class PickerMemory:
    """By token: the previews that a picker could be opened for, and the pages that open pickers show."""

    def __init__(self) -> None:
        self.questions: dict[str, Question] = LRU(_KEPT_QUESTIONS)
        self.pages: dict[str, PickerPage] = LRU(_KEPT_PAGES)


def _memory(request: Request) -> PickerMemory:
    memory: PickerMemory = request.app.state.picker_memory
    return memory


def picker_path(request: Request, question: Question) -> str:
    token = secrets.token_urlsafe(12)
    _memory(request).questions[token] = msgspec.structs.replace(question, afresh=False, for_picker=True)
    return f"{service_of(request).root}/picker/{token}"


async def frame(request: Request) -> Response:
    memory, token, nonce = _memory(request), request.path_params["token"], secrets.token_urlsafe(16)
    question = memory.questions.get(token)
    answer = await service_of(request).previewer.ask(question) if question else None
    headers = {
        "Content-Security-Policy": _POLICY.format(nonce),
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    if not (answer and answer.page):
        return HTMLResponse(fragment("frame.html", nonce=nonce, problem=_GONE), 410, headers)
    # A click names an element by its number, so it must be looked up in this very page.
    memory.pages[token] = answer.page
    asyncio.get_running_loop().call_later(_KEPT_SECONDS, memory.pages.pop, token, None)
    return HTMLResponse(fragment("frame.html", nonce=nonce, problem="") + answer.inert_copy, 200, headers)


async def pick(request: Request) -> Response:
    posted = await posted_text(request)
    field, node = posted.get("field", ""), posted.get("node", "")[:9]
    if field not in (fields := (*LIST_PICKS, *WATCH_PICKS)):
        raise HTTPException(400, f"The field must be one of {', '.join(fields)}.")
    picked = Picked(message=_GONE)
    if page := _memory(request).pages.get(request.path_params["token"]):
        selectors = {key: posted[key] for key in _KEYS if posted.get(key)}
        click = Pick(page, selectors, field, int(node) if node.isdecimal() else None, "is_offer" in posted)
        picked = await service_of(request).previewer.pick(click)
    return JSONResponse(msgspec.to_builtins(picked))
