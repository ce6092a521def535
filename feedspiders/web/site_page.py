"""One site's page, and its buttons."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedspiders.errors import StoreError
from feedspiders.exporters.feed import description_of, rfc3339
from feedspiders.history.model import Entry
from feedspiders.home.store import read_history
from feedspiders.home.upkeep import clean_sites, remove_site
from feedspiders.service.board import Standing
from feedspiders.site import NAME
from feedspiders.web.feeds import feed_address
from feedspiders.web.rendering import page
from feedspiders.web.service import Service, service_of

_SHOWN_ITEMS = 50


def named_site(request: Request) -> tuple[Service, Standing]:
    service = service_of(request)
    service.board.refresh()
    return service, service.standing(request.path_params["name"])


def back_to_site(name: str, done: str) -> Response:
    """`done` names the notice to show."""
    return RedirectResponse(f"/sites/{name}?done={done}", 303)


def stored_items(service: Service, name: str) -> list[dict[str, str]]:
    """The newest, in the shape of a preview's."""
    try:
        entries = read_history(service.board.home, name).entries if NAME.fullmatch(name) else []
    except StoreError:
        return []  # The site's state tells of it.
    return [_shown(entry) for entry in entries[:_SHOWN_ITEMS]]


def _shown(entry: Entry) -> dict[str, str]:
    return {"title": entry.title, "link": entry.link, "date": rfc3339(entry.date), "description": description_of(entry)}


def show(request: Request) -> Response:
    service, standing = named_site(request)
    formats = standing.site.all_formats if standing.site else ("rss",)
    return page(
        request,
        "site.html",
        one=standing,
        items=stored_items(service, standing.name),
        addresses={format_name: feed_address(request, standing, format_name) for format_name in formats},
        done=request.query_params.get("done", ""),
        dropped=request.query_params.get("dropped", "")[:9],
    )


def update(request: Request) -> Response:
    service, standing = named_site(request)
    service.board.definitions.site(standing.name)
    service.dispatcher.request(standing.name)
    return back_to_site(standing.name, "update")


def pause(request: Request) -> Response:
    return _enable(request, False)


def resume(request: Request) -> Response:
    return _enable(request, True)


def _enable(request: Request, enabled: bool) -> Response:
    service, standing = named_site(request)
    with service.board.editing() as editor:
        # A site is enabled unless it says otherwise, so resuming takes the key out.
        editor.update(standing.name, {"enabled": None if enabled else False})
    return back_to_site(standing.name, "resume" if enabled else "pause")


def clean(request: Request) -> Response:
    service, standing = named_site(request)
    dropped, errors = clean_sites(service.board.home, service.board.definitions, [standing.name])
    if errors:
        raise errors[0]
    return back_to_site(standing.name, f"clean&dropped={dropped}")


def confirm_delete(request: Request) -> Response:
    return page(request, "delete.html", one=named_site(request)[1])


def delete(request: Request) -> Response:
    service, standing = named_site(request)
    remove_site(service.board.home, standing.name)
    return RedirectResponse("/?deleted", 303)
