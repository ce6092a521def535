"""Keeping a site logged in: noticing that its session has ended, and logging in at most once in a crawl."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from math import ceil
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from scrapy.http import Response

from feedspiders.errors import CrawlError, HttpError
from feedspiders.extract.page import Page
from feedspiders.fetch.addresses import is_same_server, origin_of
from feedspiders.fetch.answers import NotSent, is_html, redirect_target, what_it_answered
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.document import Document
from feedspiders.fetch.login.form import LoginError, LoginForm
from feedspiders.fetch.login.session import credentials_digest, read_session, write_session
from feedspiders.fetch.login.signs import Signs, is_home_page, is_same_page, signs_on
from feedspiders.fetch.sender import Call, Sender
from feedspiders.site.login import Login

# A cookie may also hold a word, a date, a host or a path, which pages use too. An id has a run that none of them has.
_SESSION_ID = re.compile(r"(?i)[a-z0-9]{16}|(?=[a-z0-9]{8})([a-z]+[0-9]|[0-9]+[a-z])|^[\w+=-]{20,}$")
# Laravel and IIS have statuses of their own for a session that has ended.
_REFUSALS = (401, 403, 419, 440)


class LoginKeeper:
    def __init__(self, login: Login, sender: Sender, session_file: Path | None) -> None:
        self._url, self._sender, self._site = login.url, sender, sender.site
        self._values = sender.secrets.login_fields
        self._lists = sender.reach.urls
        self._origins = [origin_of(login.url), *sender.reach.origins]
        self._file = session_file
        self._session = read_session(self._file, credentials_digest(self._site, sender.secrets))
        self._saved = msgspec.json.encode(self._session)
        self._earlier_failures = self._session.failures
        self._logging_in, self._saving = asyncio.Lock(), asyncio.Lock()
        # What this crawl has done so far.
        self._has_logged_in = self._has_checked = self._got_new_cookie = self._is_confirmed = False
        self._lists_with_logout: list[bool] = []
        self._error: CrawlError | None = None
        sender.cookies.update(self._session.cookies)
        self._hide_secrets()

    def is_login_page(self, url: str) -> bool:
        """A home page or a list that holds the form is more than a login page."""
        return url not in self._lists and not is_home_page(self._url) and is_same_page(url, self._url)

    def reads_whole(self, url: str) -> bool:
        """Whether it takes the page itself to tell an ended session, so that a 304 would not do."""
        return url in self._lists

    async def logged_in(self, url: str, fetch: Callable[[], Awaitable[Response]]) -> Response:
        """The answer of `fetch` for `url` within a live session. It is asked again if that took a login."""
        try:
            # A login that is under way for another request decides this.
            async with self._logging_in:
                needs_login = not self._has_logged_in and not self._has_session()
            if needs_login:
                await self._log_in(url)
            is_fresh, response = self._has_logged_in, await fetch()
            signs = await self._signs_in(url, response)
            if not is_fresh and (signs.asks_for_login or self._may_have_ended(url, response, signs)):
                await self._log_in(url, may_be_live=not signs.asks_for_login)
                if is_fresh := self._has_logged_in:
                    response = await fetch()
                    signs = await self._signs_in(url, response)
            if is_fresh:
                self._judge_login(url, response, signs)
            return response
        finally:
            await self._save()

    def _has_session(self) -> bool:
        return any(cookie.name in self._session.login_cookies for cookie in self._sender.cookies)

    async def _signs_in(self, url: str, response: Response) -> Signs:
        """Only the site's own pages count. Another site's login is none of ours."""
        if not is_same_server(origin_of(url), self._origins) and origin_of(response.url) not in self._origins:
            return Signs()
        # Someone who asks for the login page itself gets it, with or without a session.
        if self.is_login_page(url):
            return Signs()
        if self.is_login_page(redirect_target(response) or response.url):
            return Signs(asks_for_login=True)
        if response.status not in (200, 401, 403):
            return Signs()
        return await asyncio.to_thread(self._signs_on, response)

    def _signs_on(self, response: Response) -> Signs:
        return signs_on(self._page_of(response), self._url, self._values) if is_html(response) else Signs()

    def _may_have_ended(self, url: str, response: Response, signs: Signs) -> bool:
        """Short of a login form, these are the ways in which sites treat a visitor who is not logged in."""
        session, is_list = self._session, url in self._lists
        return (
            (response.status in _REFUSALS and is_same_server(origin_of(response.url), self._origins))
            # An address with today's date in it may simply not exist yet.
            or (response.status == 404 and url in self._site.url)
            or (signs.links_to_login and not session.shows_login_link)
            or (is_list and _leads_elsewhere(url, response) and not session.leads_elsewhere)
            or (session.shows_logout and is_list and _is_plain_page(response) and not signs.offers_logout)
        )

    def _judge_login(self, url: str, response: Response, signs: Signs) -> None:
        """A site need not say that a password was wrong. The pages that follow the login show whether it worked."""
        session, is_list = self._session, url in self._lists
        if signs.asks_for_login or (signs.links_to_login and is_list and not self._got_new_cookie):
            # An article may be for other members than this one.
            cause = f"{url} still asks for a login after the form was sent; check login.fields"
            raise self._count_failure(cause, is_excused=not is_list)
        if response.status in (401, 403) and is_list:
            raise self._count_failure(f"{what_it_answered(response)} after the form was sent; check login.fields")
        session.shows_login_link |= signs.links_to_login
        session.leads_elsewhere |= is_list and _leads_elsewhere(url, response)
        if is_list and _is_plain_page(response):
            # With several URLs, it takes all of them.
            self._lists_with_logout.append(signs.offers_logout)
            session.shows_logout = all(self._lists_with_logout)
        if not self._is_confirmed:
            self._is_confirmed, session.failures, session.cause = True, 0, ""

    async def _log_in(self, url: str, may_be_live: bool = False) -> None:
        """With `may_be_live`, a login page that shows no form means that the session still holds."""
        async with self._logging_in:
            if self._error:
                raise self._error
            if self._has_logged_in or (may_be_live and self._has_checked):
                return
            try:
                if not (self._session.is_excused and url in self._lists):
                    self._wait_out_failures()
                page = await self._login_page()
                self._has_checked = True
                signs = await asyncio.to_thread(signs_on, page, self._url, self._values)
                if may_be_live and not signs.asks_for_login:
                    return
                await self._submit(LoginForm.find(page, self._values) or await self._form_built_by_scripts(page))
            except CrawlError as error:
                self._error = error if isinstance(error, LoginError | NotSent) else LoginError(str(error))
                raise self._error from None
            self._has_logged_in = True

    def _wait_out_failures(self) -> None:
        if minutes := ceil(self._session.wait_left(time.time()) / 60):
            wait = f"{minutes} min" if minutes < 120 else f"{round(minutes / 60)} h"
            raise LoginError(
                f"{self._session.cause}; so that the account is not locked, the next try is in {wait},"
                " or as soon as login is changed"
            )

    async def _login_page(self, browser: BrowserTask | None = None) -> Page:
        response = await self._sender.follow(Call(self._url, browser=browser))
        # Some sites send their login page with the status of a refusal.
        if response.status >= 400 and not (response.status in (401, 403) and b"<form" in response.body.lower()):
            raise HttpError(f"{what_it_answered(response)}; check login.url", response.status)
        return self._page_of(response)

    async def _form_built_by_scripts(self, plain: Page) -> LoginForm:
        def count_forms(url: str, html: str) -> int:
            return LoginForm.find(Page(url, html), self._values) is not None

        sender, form = self._sender, None
        if self._site.dynamic is not False and plain.has_scripts:
            task = BrowserTask(self._site, sender.secrets, sender.reach, sender.cookies, count_forms, has_steps=False)
            form = LoginForm.find(await self._login_page(task), self._values)
        if form is None:
            raise LoginError(f"{plain.url} has no login form; set login.url to the page that asks for the password")
        return form

    async def _submit(self, form: LoginForm) -> None:
        session, call, before = self._session, form.filled_in(self._origins), set(self._sender.cookies)
        session.password_fields, session.user_field = form.password_fields, form.user_field
        # The try is on disk before it is made, so that it counts even if this process dies.
        self._count_failure(f"no page came after the form was sent to {call.url}")
        await self._save()
        response = await self._sender.follow(call)
        if response.status >= 500:
            # Once, the site may just be down.
            cause = f"{what_it_answered(response)}; it is tried again later"
            raise self._count_failure(cause, is_excused=not self._earlier_failures)
        cookies = set(self._sender.cookies)
        if (await asyncio.to_thread(self._signs_on, response)).asks_for_login:
            cause = f"{response.url} showed the form again, so the name or password is probably wrong"
        elif response.status >= 400 and (response.url == call.url or cookies == before):
            cause = str(what_it_answered(response))
        elif not cookies and not self._sender.secrets.cookies:
            cause = f"{call.url} set no cookie, so there is no session"
        else:
            # Some sites set no new cookie, but mark the one that came with the form as logged in.
            self._got_new_cookie = bool(cookies - before)
            session.login_cookies = tuple(sorted({cookie.name for cookie in cookies - before or cookies}))
            return
        session.login_cookies = ()
        raise self._count_failure(f"{cause}; check login.fields")

    def _count_failure(self, cause: str, is_excused: bool = False) -> LoginError:
        session = self._session
        session.failures, session.last_try = self._earlier_failures + 1, time.time()
        session.cause, session.is_excused = self._sender.secrets.hide(cause), is_excused
        return LoginError(session.cause)

    def _hide_secrets(self) -> None:
        secrets, session = self._sender.secrets, self._session
        for name, value in self._values.items():
            if name in session.password_fields:
                secrets.add(value)
            elif name != session.user_field and session.last_try:
                secrets.add_variable(value)
        for cookie in self._sender.cookies:
            is_session = cookie.http_only or cookie.name in session.login_cookies
            if is_session and _SESSION_ID.search(cookie.value) and cookie.value not in self._values.values():
                secrets.add(cookie.value)

    async def _save(self) -> None:
        self._hide_secrets()
        async with self._saving:
            self._session.cookies = tuple(self._sender.cookies)
            if self._file and (data := msgspec.json.encode(self._session)) != self._saved:
                await asyncio.to_thread(write_session, self._file, data)
                self._saved = data

    def _page_of(self, response: Response) -> Page:
        """The page as it came: remove_selector and the hiding of secrets would spoil the form."""
        return Document(response, self._sender.limits, self._site.encoding).page


def _leads_elsewhere(url: str, response: Response) -> bool:
    """Some sites send a stranger to their home page."""
    return urlsplit(redirect_target(response) or response.url).path.rstrip("/") != urlsplit(url).path.rstrip("/")


def _is_plain_page(response: Response) -> bool:
    """The browser may show other links than the same page has without it."""
    return response.status == 200 and "playwright" not in response.flags and is_html(response)
