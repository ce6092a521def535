"""The list of all sites."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from feedspiders.extract.text import xml_safe
from feedspiders.service.board import Standing
from feedspiders.web.rendering import page
from feedspiders.web.service import service_of

_PER_PAGE = 50
_GROUPS = dict.fromkeys(("invalid", "failed", "empty", "partial"), "trouble") | {"paused": "paused"}


def show(request: Request) -> Response:
    service, given = service_of(request), request.query_params
    service.board.refresh()
    query, view = xml_safe(given.get("q", "")).strip(), given.get("show", "")
    words = query.casefold().split()
    found = [one for one in service.board.sites.values() if _matches(one, words)]
    group_of = {one.name: _GROUPS.get(service.dispatcher.state_of(one)) for one in found}
    found.sort(key=lambda one: (group_of[one.name] != "trouble", one.title.casefold()))
    views = {"": found} | {
        group: [one for one in found if group_of[one.name] == group] for group in ("trouble", "paused")
    }
    view = view if view in views else ""
    pages = max(1, -(-len(views[view]) // _PER_PAGE))
    asked = given.get("page", "")[:9]
    number = min(max(int(asked), 1), pages) if asked.isdecimal() else 1

    def link(**changes: object) -> str:
        return "/?" + urlencode({key: value for key, value in ({"q": query, "show": view} | changes).items() if value})

    return page(
        request,
        "dashboard.html",
        sites=views[view][(number - 1) * _PER_PAGE : number * _PER_PAGE],
        counts={name: len(members) for name, members in views.items()},
        query=query,
        view=view,
        number=number,
        pages=pages,
        link=link,
        was_deleted="deleted" in given,
    )


def _matches(standing: Standing, words: list[str]) -> bool:
    text = " ".join((standing.name, standing.title, *(standing.site.url if standing.site else ()))).casefold()
    return all(word in text for word in words)
