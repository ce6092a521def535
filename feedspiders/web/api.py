"""The JSON API."""

from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from feedspiders.actions.editing import delete_sites, name_for_new_site, save_site
from feedspiders.actions.previewing import preview_json
from feedspiders.actions.remote import accepted_definition, shown_definition
from feedspiders.actions.summaries import status_json, stored_items
from feedspiders.errors import DefinitionError
from feedspiders.history.state import State
from feedspiders.site.definitions import Definitions
from feedspiders.web.service import named_site, service_of


def list_sites(request: Request) -> Response:
    statuses = service_of(request).statuses
    statuses.refresh()
    return JSONResponse({name: status_json(statuses.home, one) for name, one in statuses.sites.items()})


def show_site(request: Request, status: int = 200) -> Response:
    service, one = named_site(request)
    site = shown_definition(service.definitions.written.get(one.name))
    items = stored_items(service.home, one.name, one.site)
    return JSONResponse({"site": site, "status": status_json(service.home, one), "items": items}, status)


async def put_site(request: Request) -> Response:
    name, wanted = request.path_params["name"], await _definition_in(request)

    def decide(definitions: Definitions) -> tuple[str, dict[str, Any]]:
        return name, accepted_definition(definitions, name, definitions.written.get(name), wanted)[0]

    _, is_new = await run_in_threadpool(save_site, service_of(request).home, decide)
    return await run_in_threadpool(show_site, request, 201 if is_new else 200)


def delete_site(request: Request) -> Response:
    service, one = named_site(request)
    delete_sites(service.home, [one.name])
    return Response(status_code=204)


def crawl_site(request: Request) -> Response:
    service, one = named_site(request)
    service.update(one.name)
    return JSONResponse({"status": status_json(service.home, one)}, 202)


async def preview(request: Request) -> Response:
    service, wanted = service_of(request), await _definition_in(request)
    definitions = service.definitions
    name = name_for_new_site(definitions, None, "")
    definition, _ = await run_in_threadpool(accepted_definition, definitions, name, {}, wanted)
    answer = await service.previewer.ask(service.preview_question(name, definition, afresh=True))
    if answer.outcome is State.INVALID:
        raise DefinitionError(name, {"": answer.message})
    return JSONResponse(preview_json(answer) | {"site": shown_definition(answer.site)})


async def _definition_in(request: Request) -> dict[str, Any]:
    try:
        definition = msgspec.json.decode(await request.body())
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8: {error}") from None
    if not isinstance(definition, dict):
        raise DefinitionError("", {"": 'a site is an object such as {"url": "https://example.org/news"}'})
    return definition
