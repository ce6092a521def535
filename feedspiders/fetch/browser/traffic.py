"""A page's requests: giving the site's own ones its secrets, checking where the page moves, and what it fetched."""

import time
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import scrapy
from playwright.async_api import CDPSession, Error, Request
from playwright.async_api import Page as BrowserPage

from feedspiders.errors import CrawlError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.document import ApiAnswer
from feedspiders.fetch.secrets import Secrets
from feedspiders.limits import MB

_API_REQUESTS = ("xhr", "fetch")
_AWAITED_REQUESTS = ("document", "script", *_API_REQUESTS)
# Bounds on what is kept of a page's requests for data, from which a plain request for its list is learned.
_MAX_API_REQUESTS = 200
_MAX_ANSWERS, _MAX_SIZE, _MAX_TOTAL_SIZE, _MAX_REQUEST_SIZE = 50, 5 * MB, 20 * MB, 64 * 1024
_HARMLESS_HEADERS = ("accept", "content-type", "x-requested-with")


class Traffic:
    def __init__(self, request: scrapy.Request, task: BrowserTask) -> None:
        self._first_request, self._task = request, task
        self._has_started = False
        self._main_frame = ""
        self.loading: set[Request] = set()
        self.last_activity = time.monotonic()
        self.finished_api_requests: list[Request] = []
        # The page's latest address and status, which scripts and redirects may have changed.
        self.url, self.status = request.url, 200
        # Why the page cannot be read, where the browser's own error would not say.
        self.failure: CrawlError | None = None

    @property
    def awaits_data(self) -> bool:
        return any(request.resource_type in _API_REQUESTS for request in self.loading)

    async def watch(self, page: BrowserPage) -> None:
        page.on("request", lambda request: self._started(request, page))
        page.on("requestfinished", self._finished)
        page.on("requestfailed", self._ended)
        page.on("response", lambda response: self._answered(response, page))
        # Playwright's own routes see no redirects, and its overrides follow one to any host.
        # The browser's protocol asks again at each hop.
        session = await page.context.new_cdp_session(page)
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda paused: self._decide(session, paused))
        pattern = {"urlPattern": "*"} if self._task.secrets.headers else {"resourceType": "Document"}
        await session.send("Fetch.enable", {"patterns": [pattern]})

    def _started(self, request: Request, page: BrowserPage) -> None:
        if request.resource_type in _AWAITED_REQUESTS:
            self.loading.add(request)
        if _is_page_itself(request, page):
            self.url = request.url

    def _finished(self, request: Request) -> None:
        self._ended(request)
        if request.resource_type in _API_REQUESTS and len(self.finished_api_requests) < _MAX_API_REQUESTS:
            self.finished_api_requests.append(request)

    def _ended(self, request: Request) -> None:
        if request in self.loading:
            self.loading.remove(request)
            self.last_activity = time.monotonic()

    def _answered(self, response: Any, page: BrowserPage) -> None:
        if _is_page_itself(response.request, page):
            self.status = response.status

    async def _decide(self, session: CDPSession, paused: dict[str, Any]) -> None:
        request, answer = paused["request"], {"requestId": paused["requestId"]}
        is_page = paused["resourceType"] == "Document" and paused["frameId"] == self._main_frame
        with suppress(Error):  # The page has closed meanwhile.
            try:
                if is_page and self._task.check_address:
                    await self._task.check_address(request["url"])
            except CrawlError as error:
                self.failure = error
                await session.send("Fetch.failRequest", answer | {"errorReason": "BlockedByClient"})
            else:
                await session.send("Fetch.continueRequest", answer | self._changes_to(request, is_page))

    def _changes_to(self, request: dict[str, Any], is_page: bool) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        added, first = {}, self._first_request
        if is_page and not self._has_started:
            self._has_started = True
            if first.method != "GET":
                changes = {"method": first.method, "postData": b64encode(first.body).decode()}
                added["Content-Type"] = (first.headers.get("Content-Type") or b"").decode()
        if is_page and origin_of(request["url"]) == origin_of(first.url):
            added |= self._task.headers
        if self._task.reach.is_own(origin_of(request["url"])):
            added |= self._task.secrets.headers
        if added:
            headers = {name.title(): value for name, value in request["headers"].items()} | added
            changes["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
        return changes


def _is_page_itself(request: Request, page: BrowserPage) -> bool:
    with suppress(Error):  # A worker's request has no frame.
        return request.is_navigation_request() and request.frame == page.main_frame
    return False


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
        text=hide(text),
    )
