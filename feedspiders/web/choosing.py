"""Saying what a site follows on its page: on a page of its own, and when the form is saved."""

import secrets
from collections.abc import Sequence

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.actions.choosing import choose, options_question
from feedspiders.preview.messages import Option
from feedspiders.web.form import posted_text
from feedspiders.web.service import Service, named_site
from feedspiders.web.templating import page


def offered(service: Service, options: Sequence[Option]) -> dict[str, Option]:
    """By token. An option says what to fetch, so it stays here, and a page only names it."""
    by_token = {secrets.token_urlsafe(12): option for option in options}
    service.options.update(by_token)
    return by_token


def take(service: Service, name: str, token: str) -> bool:
    """False for an option that is no longer kept, or that is for another address than the site's."""
    option = service.options.get(token)
    site = service.status_of(name).site
    if not (option and site and option.url in site.url):
        return False
    choose(service.home, name, option)
    return True


async def ask(request: Request) -> Response:
    service, one = await run_in_threadpool(named_site, request)
    answer = await service.previewer.ask(options_question(service.definitions, one.name))
    return page(request, "choose.html", one=one, answer=answer, options=offered(service, answer.options))


async def apply(request: Request) -> Response:
    token = (await posted_text(request)).get("option", "")
    service, one = await run_in_threadpool(named_site, request)
    if not await run_in_threadpool(take, service, one.name, token):
        raise HTTPException(409, "That choice is no longer kept. Press Choose on the site's page again.")
    return service.go_to(one.name, done="choose", **service.update(one.name))
