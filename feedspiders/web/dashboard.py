"""The list of all sites."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from feedspiders.health.status import SiteStatus
from feedspiders.history.state import State
from feedspiders.markup.text import xml_safe
from feedspiders.web.service import service_of
from feedspiders.web.templating import page

_PER_PAGE = 100


def views_of(sites: Iterable[SiteStatus], query: str, tag: str) -> dict[str, list[SiteStatus]]:
    """The sites that a search and a tag leave, under each tab. Those that need a look come first."""
    words = query.casefold().split()
    found = [one for one in sites if _matches(one, words) and (not tag or tag in _tags_of(one))]
    troubled = {one.name for one in found if one.state.needs_a_look}
    found.sort(key=lambda one: (one.name not in troubled, one.title.casefold()))
    paused = [one for one in found if one.state is State.PAUSED]
    return {"": found, "trouble": found[: len(troubled)], "paused": paused}


def show(request: Request) -> Response:
    service, given = service_of(request), request.query_params
    statuses = service.statuses
    statuses.note_address(str(request.base_url).rstrip("/"))
    statuses.refresh()
    query, tag, view = (xml_safe(given.get(key, "")).strip() for key in ("q", "tag", "show"))
    sites = statuses.sites.values()
    views = views_of(sites, query, tag)
    view = view if view in views else ""
    pages = max(1, -(-len(views[view]) // _PER_PAGE))
    asked = given.get("page", "")[:9]
    number = min(max(int(asked), 1), pages) if asked.isdecimal() else 1

    def link(path: str = "/", **changes: object) -> str:
        """To another view, which keeps the present one's filters."""
        kept = {"q": query, "tag": tag, "show": view} | changes
        return f"{service.root}{path}?{urlencode({key: value for key, value in kept.items() if value})}"

    tags = Counter(name for one in sites for name in _tags_of(one))
    return page(
        request,
        "dashboard.html",
        sites=views[view][(number - 1) * _PER_PAGE : number * _PER_PAGE],
        counts={name: len(members) for name, members in views.items()},
        tags=sorted(tags.items(), key=lambda pair: pair[0].casefold()),
        query=query,
        tag=tag,
        view=view,
        number=number,
        pages=pages,
        link=link,
    )


def _tags_of(one: SiteStatus) -> tuple[str, ...]:
    return one.site.tags if one.site else ()


def _matches(one: SiteStatus, words: list[str]) -> bool:
    text = " ".join((one.name, one.title, *_tags_of(one), *(one.site.url if one.site else ()))).casefold()
    return all(word in text for word in words)
