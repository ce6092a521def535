"""Repairing a site whose page was redesigned."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.actions.editing import apply_repair
from feedspiders.actions.previewing import repair_question
from feedspiders.actions.reporting import stored_items
from feedspiders.site import LIST_SELECTOR_KEYS
from feedspiders.web.form import posted_text
from feedspiders.web.service import named_site
from feedspiders.web.templating import page

_SHOWN_ITEMS = 10


async def propose(request: Request) -> Response:
    service, one = await run_in_threadpool(named_site, request)
    site = service.definitions.site(one.name)
    answer = await service.previewer.ask(repair_question(service.definitions, one.name))
    before = await run_in_threadpool(stored_items, service.home, one.name, site, _SHOWN_ITEMS)
    return page(request, "repair.html", one=one, answer=answer, before=before)


async def apply(request: Request) -> Response:
    posted = await posted_text(request)
    service, one = await run_in_threadpool(named_site, request)
    keys = (key for key in posted if key in LIST_SELECTOR_KEYS or key.startswith("fields."))
    await run_in_threadpool(apply_repair, service.home, one.name, {key: posted[key] for key in keys if posted[key]})
    await run_in_threadpool(service.statuses.refresh)
    # A paused site would otherwise never show that the repair worked.
    return service.go_to(one.name, done="repair", **service.update(one.name))
