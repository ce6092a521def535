"""Repairing a site whose page was redesigned."""

from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedspiders.probe.messages import Question
from feedspiders.site import LIST_SELECTOR_KEYS
from feedspiders.web.form import posted_text
from feedspiders.web.rendering import page
from feedspiders.web.site_page import back_to_site, named_site, stored_items


async def propose(request: Request) -> Response:
    service, standing = await run_in_threadpool(named_site, request)
    name, definitions = standing.name, service.board.definitions
    definitions.site(name)
    answer = await service.previews.probes.ask(Question(name, definitions.written[name], repair=True))
    before = await run_in_threadpool(stored_items, service, name)
    return page(request, "repair.html", one=standing, answer=answer, before=before)


def leave(request: Request) -> Response:
    """For a proposal's address in a bookmark or a restored tab. Only a post may start a fetch."""
    return RedirectResponse(f"/sites/{quote(named_site(request)[1].name)}", 303)


async def apply(request: Request) -> Response:
    posted = await posted_text(request)
    service, standing = await run_in_threadpool(named_site, request)

    def save() -> None:
        with service.board.editing() as editor:
            editor.update(standing.name, {key: posted[key] for key in LIST_SELECTOR_KEYS if posted.get(key)})

    await run_in_threadpool(save)
    return back_to_site(standing.name, "repair")
