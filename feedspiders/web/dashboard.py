"""The list of all sites, and what is done from it: acting on many at once, deleting, and mending a wrong name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedspiders.actions.editing import delete_sites, merged_feeds_losing, rename_site, set_enabled, set_word
from feedspiders.errors import DefinitionError
from feedspiders.health.status import SiteStatus
from feedspiders.history.state import State
from feedspiders.markup.text import clean_text, xml_safe
from feedspiders.site.naming import free_name, slug
from feedspiders.web.form import posted_text
from feedspiders.web.service import named_site, request_marks, service_of
from feedspiders.web.templating import page

_PER_PAGE = 100

# What the dashboard was showing, and shows again afterwards.
_VIEW = ("q", "show", "tag", "page")


def _views_of(sites: Iterable[SiteStatus], query: str, tag: str) -> dict[str, list[SiteStatus]]:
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
    views = _views_of(sites, query, tag)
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


def confirm_delete(request: Request) -> Response:
    return _ask_before_deleting(request, [named_site(request)[1].name])


def delete(request: Request) -> Response:
    service = service_of(request)
    # After a double click the site is gone already, which is what was asked for.
    delete_sites(service.home, [request.path_params["name"]], from_merged_feeds=True)
    return service.go_to(None, done="delete", count=1)


async def act_on_many(request: Request) -> Response:
    async with request.form(max_files=0, max_fields=100_000) as form:
        action, tag = str(form.get("action")), clean_text(str(form.get("tag_name", "")))
        names = None if "all" in form else list(map(str, form.getlist("site")))
    return await run_in_threadpool(_act, request, action, names, tag)


def _act(request: Request, action: str, names: list[str] | None, tag: str) -> Response:
    """Without names, it acts on all that the dashboard listed, on any of its pages."""
    service = service_of(request)
    view = {key: text for key, text in request.query_params.items() if key in _VIEW}
    service.statuses.refresh()
    sites = service.statuses.sites
    if names is None:
        views = _views_of(sites.values(), view.get("q", ""), view.get("tag", ""))
        names = [one.name for one in views.get(view.get("show", ""), ())]
    present = [name for name in names if name in sites]
    sound = [name for name in present if sites[name].site]
    skipped = len(present) - len(sound)
    if action == "delete":
        delete_sites(service.home, names, from_merged_feeds=True)
        return service.go_to(None, done=action, count=len(names), **view)
    if not present:
        return service.go_to(None, done="nothing", **view)
    if action == "confirm-delete":
        return _ask_before_deleting(request, present)
    if action == "merge":
        return RedirectResponse(f"{service.root}/new?merge={'%0A'.join(sound)}", 303)
    if action == "update":
        for name in sound:
            service.update(name)
    elif action in ("pause", "resume"):
        set_enabled(service.home, sound, action == "resume")
    elif action in ("tag", "untag"):
        if not tag:
            return service.go_to(None, done="no-tag", **view)
        sound = set_word(service.home, sound, "tags", tag, action == "tag")
    else:
        raise HTTPException(400, "The action must be update, pause, resume, tag, untag, merge or delete.")
    return service.go_to(None, done=action, count=len(sound), skipped=skipped, **view)


def _ask_before_deleting(request: Request, names: Sequence[str]) -> Response:
    service = service_of(request)
    sites = service.statuses.sites
    losing = merged_feeds_losing(service.definitions, names)
    merged = [(sites[name], bool(kept)) for name, kept in losing.items()]
    return page(request, "delete.html", doomed=[sites[name] for name in names], merged=merged)


def show_rename(request: Request) -> Response:
    service = service_of(request)
    one = service.status_of(request.query_params.get("name", ""))
    suggested = free_name(slug(one.name) or "site", service.definitions.written)
    return page(request, "rename.html", one=one, new=suggested, problem="")


async def rename(request: Request) -> Response:
    service, new = service_of(request), (await posted_text(request)).get("new", "")
    one = await run_in_threadpool(service.status_of, request.query_params.get("name", ""))
    try:
        new = await run_in_threadpool(rename_site, service.home, one.name, new)
    except DefinitionError as error:
        return page(request, "rename.html", 422, one=one, new=new, problem=error.problems["name"])
    return service.go_to(new, done="add", **request_marks(None))
