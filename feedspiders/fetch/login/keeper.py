"""Keeping a site logged in: noticing that its session has ended, and logging in at most once in a crawl."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from functools import partial
from math import ceil
from pathlib import Path

import msgspec
from scrapy.http import Response

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.fetch.addresses import is_same_server, origin_of
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.document import Document
from feedspiders.fetch.login.form import LoginError, LoginForm
from feedspiders.fetch.login.session import (
    Session,
    account_digest,
    credentials_digest,
    read_session,
    sessions_beside,
    turn_to_log_in,
    write_session,
)
from feedspiders.fetch.login.signs import PublicLists, Reply, Signs, is_home_page, is_same_page, signs_on
from feedspiders.fetch.responses import NotSent, http_error, is_html, redirect_target, what_it_answered
from feedspiders.fetch.sender import Call, Sender
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, as_problem, problem
from feedspiders.site.values import Login

# Only a cookie that looks like a random id is hidden. Hiding a word, a date, a host or a path would garble pages.
_SESSION_ID = re.compile(r"(?i)[a-z0-9]{16}|(?=[a-z0-9]{8})([a-z]+[0-9]|[0-9]+[a-z])|^[\w+=-]{20,}$")
# Laravel and IIS have statuses of their own for a session that has ended.
_REFUSALS = (401, 403, 419, 440)

# If another site of the account logged in fewer seconds ago than this, its session is assumed to be live.
_FRESH_LOGIN = 15 * 60

Fetch = Callable[[], Awaitable[Response]]


class LoginKeeper:
    def __init__(self, login: Login, sender: Sender, session_file: Path | None) -> None:
        self._url, self._sender, self._site = login.url, sender, sender.site
        self._values = sender.secrets.login_fields
        # For each of the site's URLs as it is fetched now: a key that stays the same when a date in the URL changes.
        self._lists = dict(zip(sender.reach.urls, map(digest, self._site.url), strict=True))
        self._origins = [origin_of(login.url), *sender.reach.origins]
        self._file = session_file
        stored, credentials = read_session(session_file), credentials_digest(self._site, sender.secrets)
        self._is_edited = stored is not None and stored.credentials != credentials
        self._session = stored if stored and not self._is_edited else Session(credentials)
        self._saved = msgspec.json.encode(self._session, order="deterministic")
        self._session.account = self._session.account or account_digest(login.url, sender.secrets)
        self._earlier_failures = self._session.failures
        self._public_lists = PublicLists(self._session.comparisons, sender.cookies, self._shows_end)
        self._turn = asyncio.Lock()
        # What this crawl has done so far.
        self._has_logged_in = self._has_shared = self._has_checked = self._got_new_cookie = self._is_confirmed = False
        self._lists_with_logout: list[bool] = []
        self._error: CrawlError | None = None
        sender.cookies.update(self._session.cookies)
        self._hide_secrets()

    def is_login_page(self, url: str) -> bool:
        """A home page or a list does not count, even if it holds the form, since members are sent there too."""
        return url not in self._lists and not is_home_page(self._url) and is_same_page(url, self._url)

    def add_list(self, url: str) -> None:
        """A request that stands in for the site's page is one of its lists too."""
        self._lists.setdefault(url, digest(url))

    def reads_whole(self, url: str) -> bool:
        """Whether only the page's content can show that the session has ended, so that a 304 must not be asked for."""
        return url in self._lists and not self._public_lists.refuses_strangers(self._lists[url])

    async def logged_in(self, url: str, fetch: Fetch) -> Response:
        """The answer of `fetch` for `url` within a live session. It is asked again if that took a login."""
        try:
            answer = await (self._list if url in self._lists else self._other_page)(url, fetch)
            return answer.response
        finally:
            async with self._turn:
                await self._save()

    async def _list(self, url: str, fetch: Fetch) -> Reply:
        """No other request may run meanwhile, since the jar is emptied to see what a stranger gets for the list."""
        ask = partial(self._ask, url, fetch)
        async with self._turn:
            answer = await ask() if self._has_session() else None
            if answer and self._has_logged_in:
                self._judge_login(answer)
            elif answer is None or self._shows_end(answer):
                answer = await self._renewed(url, fetch, answer)
            elif not self._has_shared:
                if not await self._public_lists.doubt(answer, ask):
                    return answer
                answer = await self._renewed(url, fetch, answer)
            await self._public_lists.compare(answer, ask)
            return answer

    async def _other_page(self, url: str, fetch: Fetch) -> Reply:
        # Taking the lock waits for a login that another request has begun.
        async with self._turn:
            has_session, renewals = self._has_session(), (self._has_logged_in, self._has_shared)
        answer = await self._ask(url, fetch) if has_session else None
        if answer and (renewals[0] or not self._shows_end(answer)):
            return self._judge_login(answer) if renewals[0] else answer
        async with self._turn:
            if renewals == (self._has_logged_in, self._has_shared):
                return await self._renewed(url, fetch, answer)
        return await self._other_page(url, fetch)

    def _has_session(self) -> bool:
        return self._has_logged_in or any(cookie.name in self._session.login_cookies for cookie in self._sender.cookies)

    # Telling that a session has ended

    async def _ask(self, url: str, fetch: Fetch) -> Reply:
        document = self._document_of(response := await fetch())
        key = self._lists.get(url, "")
        # The browser shows other texts than the same page has without it.
        key += " in the browser" if key and "playwright" in response.flags else ""
        return Reply(url, document, await self._signs_in(url, document), key)

    async def _signs_in(self, url: str, document: Document) -> Signs:
        """Only the site's own pages count. Another site's login is none of ours."""
        response = document.response
        if not is_same_server(origin_of(url), self._origins) and origin_of(response.url) not in self._origins:
            return Signs()
        # Someone who asks for the login page itself gets it, with or without a session.
        if self.is_login_page(url):
            return Signs()
        if self.is_login_page(redirect_target(response) or response.url):
            return Signs(asks_for_login=True)
        if response.status not in (200, 401, 403):
            return Signs()
        return await asyncio.to_thread(self._signs_on, document)

    def _signs_on(self, document: Document) -> Signs:
        return signs_on(document.page, self._url, self._values) if is_html(document.response) else Signs()

    def _shows_end(self, answer: Reply) -> bool:
        """These are the plain ways in which sites treat a visitor who is not logged in."""
        session, url, response, signs = self._session, answer.url, answer.response, answer.signs
        is_list = url in self._lists
        return (
            signs.asks_for_login
            or (response.status in _REFUSALS and is_same_server(origin_of(response.url), self._origins))
            # An address with today's date in it may simply not exist yet.
            or (response.status == 404 and url in self._site.url)
            or (signs.links_to_login and not session.shows_login_link)
            or (is_list and answer.leads_elsewhere and not session.leads_elsewhere)
            or (session.shows_logout and is_list and answer.is_plain_page and not signs.offers_logout)
        )

    # Getting a new one

    async def _renewed(self, url: str, fetch: Fetch, doubted: Reply | None) -> Reply:
        """The answer in the session of another site of the account, or else after a login."""
        if self._error:
            raise self._error
        if doubted and self._has_checked and not doubted.signs.asks_for_login:
            return doubted
        async with turn_to_log_in(self._file, self._url):
            try:
                others = await asyncio.to_thread(sessions_beside, self._file, self._session.account)
                if shared := self._take_session_from(others):
                    doubted = await self._ask(url, fetch)
                    if await self._holds(shared, doubted):
                        return doubted
                self._take_wait_from(others)
                may_be_live = doubted is not None and not doubted.signs.asks_for_login
                await self._log_in(url, may_be_live and not self._session.has_scripted_form)
                if doubted and not self._has_logged_in:
                    return doubted
                return self._judge_login(await self._ask(url, fetch))
            finally:
                await self._save()

    def _take_session_from(self, others: list[Session]) -> Session | None:
        """Take over the latest session of the account's other sites, if it is newer than this site's own."""
        session, cookies = self._session, self._sender.cookies
        other = next((other for other in others if other.login_cookies), None)
        if other is None or self._has_shared or (other.last_try < session.last_try and self._has_session()):
            return None
        values = {(cookie.place, cookie.value) for cookie in cookies}
        if all((one.place, one.value) in values for one in other.cookies if one.name in other.login_cookies):
            return None
        cookies.update(other.cookies, before=cookies)
        session.login_cookies, session.has_scripted_form = other.login_cookies, other.has_scripted_form
        session.password_fields, session.user_field = other.password_fields, other.user_field
        self._has_shared = True
        self._hide_secrets()
        return other

    async def _holds(self, shared: Session, answer: Reply) -> bool:
        """Whether another site's session is live. A fresh login is trusted only where the page cannot tell."""
        session = self._session
        if answer.signs.asks_for_login or answer.response.status in _REFUSALS:
            return False
        is_fresh = not shared.failures and 0 <= time.time() - shared.last_try < _FRESH_LOGIN
        if is_fresh and not self._public_lists.can_tell(answer.list_key):
            self._note_members_signs(answer)
        elif self._shows_end(answer) or (answer.list_key and not await self._public_lists.vouch_for(answer)):
            return False
        session.failures, session.cause, session.last_try = 0, "", shared.last_try
        self._earlier_failures = 0
        return True

    def _take_wait_from(self, others: list[Session]) -> None:
        """A failed login of any of the account's sites makes this one wait too, unless its `login` was just edited."""
        session = self._session
        last = next((other for other in others if not other.is_refused_alone), None)
        if last and last.last_try > session.last_try and not self._is_edited:
            session.failures, session.last_try = last.failures, last.last_try
            session.cause, session.is_excused, session.is_refused_alone = last.cause, last.is_excused, False
            self._earlier_failures = last.failures

    async def _log_in(self, url: str, may_be_live: bool) -> None:
        """With `may_be_live`, a login page that shows no form means that the session still holds."""
        try:
            if not (self._session.is_excused and url in self._lists):
                self._wait_out_failures()
            page = await self._login_page()
            self._has_checked = True
            signs = await asyncio.to_thread(signs_on, page, self._url, self._values)
            if may_be_live and not signs.asks_for_login:
                return
            form = LoginForm.find(page, self._values)
            self._session.has_scripted_form = form is None
            await self._submit(form or await self._form_built_by_scripts(page))
        except CrawlError as error:
            self._error = error if isinstance(error, LoginError | NotSent) else LoginError(error.problem)
            raise self._error from None
        self._has_logged_in = True

    def _wait_out_failures(self) -> None:
        if minutes := ceil(self._session.wait_left(time.time()) / 60):
            wait = f"{minutes} min" if minutes < 120 else f"{round(minutes / 60)} h"
            advice = (
                "so that the account is not locked, the next try is in {wait}, or as soon as {key.login} is changed"
            )
            raise LoginError(problem("login-waits", "{cause}", advice, cause=self._session.cause, wait=wait))

    async def _login_page(self, browser: BrowserTask | None = None) -> Page:
        response = await self._sender.follow(Call(self._url, browser=browser))
        # Some sites send their login page with the status of a refusal.
        if response.status >= 400 and not (response.status in (401, 403) and b"<form" in response.body.lower()):
            raise http_error(response, "check {key.login}.url")
        return self._document_of(response).page

    async def _form_built_by_scripts(self, plain: Page) -> LoginForm:
        def count_forms(url: str, html: str) -> int:
            return LoginForm.find(Page(url, html), self._values) is not None

        sender, form = self._sender, None
        if self._site.dynamic is not False and plain.has_scripts:
            task = BrowserTask(self._site, sender.secrets, sender.reach, sender.cookies, count_forms, has_steps=False)
            form = LoginForm.find(await self._login_page(task), self._values)
        if form is None:
            advice = "set {key.login}.url to the page that asks for the password"
            raise LoginError(problem("no-login-form", "{url} has no login form", advice, url=plain.url))
        return form

    async def _submit(self, form: LoginForm) -> None:
        session, call, before = self._session, form.filled_in(self._origins), set(self._sender.cookies)
        session.password_fields, session.user_field = form.password_fields, form.user_field
        # The try is on disk before it is made, so that it counts even if this process dies.
        self._count_failure(f"no page came after the form was sent to {call.url}")
        await self._save()
        response = await self._sender.follow(call)
        if response.status >= 500:
            # A first such failure is excused, since the site may just be down.
            raise self._count_failure(http_error(response).problem, is_excused=not self._earlier_failures)
        cookies = set(self._sender.cookies)
        if (await asyncio.to_thread(self._signs_on, self._document_of(response))).asks_for_login:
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
        raise self._count_failure(_check_the_fields(cause))

    def _judge_login(self, answer: Reply) -> Reply:
        """A site need not say that a password was wrong. The pages that follow the login show whether it worked."""
        session, signs, is_list = self._session, answer.signs, answer.url in self._lists
        if signs.asks_for_login or (signs.links_to_login and is_list and not self._got_new_cookie):
            # An article may be closed to this account, so only a list's refusal counts against the password.
            cause = f"{answer.url} still asks for a login after the form was sent"
            raise self._count_failure(_check_the_fields(cause), is_excused=not is_list, is_alone=not is_list)
        if answer.response.status in (401, 403) and is_list:
            cause = f"{what_it_answered(answer.response)} after the form was sent"
            is_alone = answer.response.status == 403 and self._got_new_cookie
            raise self._count_failure(_check_the_fields(cause), is_alone=is_alone)
        self._note_members_signs(answer)
        if not self._is_confirmed:
            self._is_confirmed, session.failures, session.cause = True, 0, ""
        return answer

    def _note_members_signs(self, answer: Reply) -> None:
        session, is_list = self._session, answer.url in self._lists
        session.shows_login_link |= answer.signs.links_to_login
        session.leads_elsewhere |= is_list and answer.leads_elsewhere
        if is_list and answer.is_plain_page:
            # A missing way to log out is a sign only if all of the site's lists show one to a member.
            self._lists_with_logout.append(answer.signs.offers_logout)
            session.shows_logout = all(self._lists_with_logout)

    def _count_failure(self, cause: Reason, is_excused: bool = False, is_alone: bool = False) -> LoginError:
        session = self._session
        session.failures, session.last_try = self._earlier_failures + 1, time.time()
        session.cause, session.is_excused = self._sender.secrets.hide(str(cause)), is_excused
        session.is_refused_alone = is_alone
        return LoginError(as_problem(cause).with_texts(self._sender.secrets.hide))

    # Keeping it

    def _hide_secrets(self) -> None:
        secrets, session = self._sender.secrets, self._session
        for name, value in self._values.items():
            if name in session.password_fields:
                secrets.add(value)
            elif name != session.user_field and (session.last_try or session.password_fields):
                secrets.add_variable(value)
        for cookie in self._sender.cookies:
            is_session = cookie.http_only or cookie.name in session.login_cookies
            if is_session and _SESSION_ID.search(cookie.value) and cookie.value not in self._values.values():
                secrets.add(cookie.value)

    async def _save(self) -> None:
        self._hide_secrets()
        self._session.cookies = tuple(self._sender.cookies)
        if self._file and (data := msgspec.json.encode(self._session, order="deterministic")) != self._saved:
            await asyncio.to_thread(write_session, self._file, data)
            self._saved = data

    def _document_of(self, response: Response) -> Document:
        """The page as it came: remove_selector and the hiding of secrets would spoil the form."""
        return Document(response, self._sender.limits, self._site.encoding)


def _check_the_fields(cause: str) -> Reason:
    return problem("login-refused", "{cause}", "check {key.login}.fields", cause=cause)
