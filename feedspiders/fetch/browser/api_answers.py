"""The JSON that a page fetched, from which a plain request for its list can be learned."""

from collections.abc import Iterable
from contextlib import suppress

from playwright.async_api import Error, Request

from feedspiders.fetch.document import ApiAnswer
from feedspiders.fetch.secrets import Secrets
from feedspiders.limits import MB

_MAX_ANSWERS, _MAX_SIZE, _MAX_TOTAL_SIZE, _MAX_REQUEST_SIZE = 50, 5 * MB, 20 * MB, 64 * 1024
_HARMLESS_HEADERS = ("accept", "content-type", "x-requested-with")
# The browser adds these by itself, and those that start with "sec-".
_USUAL_HEADERS = {"accept-encoding", "accept-language", "cache-control", "content-length", "cookie", "origin"}
_USUAL_HEADERS |= {"pragma", "referer", "user-agent", *_HARMLESS_HEADERS}


async def read_api_answers(requests: Iterable[Request], secrets: Secrets) -> list[ApiAnswer]:
    answers: list[ApiAnswer] = []
    size = 0
    for request in requests:
        # The page may have moved on and taken the answer with it, and a request's body need not be text.
        with suppress(Error, UnicodeError):
            if (text := await _json_of(request)) and size + len(text) <= _MAX_TOTAL_SIZE:
                answers.append(_described(request, text, secrets))
                size += len(text)
        if len(answers) == _MAX_ANSWERS:
            break
    return answers


async def _json_of(request: Request) -> str | None:
    response = await request.response()
    if response is None or not response.ok or len(request.post_data_buffer or b"") > _MAX_REQUEST_SIZE:
        return None
    # Many servers label JSON as text, HTML or a script.
    kind = response.headers.get("content-type", "text")
    if not any(word in kind for word in ("json", "text", "javascript")):
        return None
    if (await request.sizes())["responseBodySize"] > _MAX_SIZE or len(body := await response.body()) > _MAX_SIZE:
        return None
    text = body.decode("utf-8-sig", "replace")
    return text if text.lstrip().startswith(("{", "[")) else None


def _described(request: Request, text: str, secrets: Secrets) -> ApiAnswer:
    while request.redirected_from:
        request = request.redirected_from
    hide = secrets.hide_in_page
    # The site's own headers are added to a repeated request anyway.
    headers = {name: value for name, value in request.headers.items() if name.title() not in secrets.headers}
    return ApiAnswer(
        url=hide(request.url),
        method=request.method,
        request_body=hide((request.post_data_buffer or b"").decode()),
        headers={name.title(): hide(value) for name, value in headers.items() if name in _HARMLESS_HEADERS},
        other_headers=tuple(name for name in headers if name not in _USUAL_HEADERS and not name.startswith("sec-")),
        text=hide(text),
    )
