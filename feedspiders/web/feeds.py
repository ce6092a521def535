"""The stored feeds, and their list."""

import os
from email.utils import formatdate

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import NotModifiedResponse, StaticFiles

from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed
from feedspiders.exporters.opml import Subscription, render_opml
from feedspiders.files import read_if_present
from feedspiders.health.status import SiteStatus
from feedspiders.history.model import History
from feedspiders.site import NAME, Site
from feedspiders.store.paths import HEALTH, Home
from feedspiders.web.access import PASSWORD_VARIABLE
from feedspiders.web.feed_page import feed_page
from feedspiders.web.service import service_of

_HEALTH_TITLE = "feedspiders: health"
_FORMATS = {suffix: format_name for format_name, suffix in SUFFIXES.items()}
_MEDIA_TYPES = {
    "rss": "application/rss+xml; charset=utf-8",
    "atom": "application/atom+xml; charset=utf-8",
    "json": "application/feed+json",
    "rdf": "application/rdf+xml; charset=utf-8",
}
_PUBLIC = {"cache-control": "no-cache", "vary": "Sec-Fetch-Dest", "x-content-type-options": "nosniff"}
_GUARDED = _PUBLIC | {"cache-control": "private, no-cache"}
_is_not_modified = StaticFiles().is_not_modified


def feed_address(request: Request, one: SiteStatus | None, format_name: str = "rss") -> str:
    """None stands for the health feed. A private feed is given at the service, which asks for the password."""
    published = one.site.public_url if one and one.site and not one.is_private else None
    folder = (published or f"{request.base_url}feeds").rstrip("/")
    return f"{folder}/{one.name if one else HEALTH}{SUFFIXES[format_name]}"


async def feed(request: Request) -> Response:
    service = service_of(request)
    name, suffix = os.path.splitext(request.path_params["file"])
    one = service.statuses.sites.get(name) if NAME.fullmatch(name) else None
    if suffix not in _FORMATS or not (one or name == HEALTH):
        if service.statuses.error and not service.statuses.sites:
            return PlainTextResponse("The service cannot read its list of sites. Try again later.\n", 503)
        return PlainTextResponse("There is no such feed.\n", 404)
    is_guarded = one is None or one.is_private
    if one and one.is_private and not service.gatekeeper.has_password:
        return PlainTextResponse(f"This feed is private, and is served only once {PASSWORD_VARIABLE} is set.\n", 403)
    if is_guarded and (challenge := service.gatekeeper.challenge(request.headers)):
        return challenge
    if one is None:
        service.statuses.note_address(str(request.base_url).rstrip("/"))
    format_name, headers = _FORMATS[suffix], _GUARDED if is_guarded else _PUBLIC
    is_for_a_person = request.headers.get("sec-fetch-dest") == "document" and "raw" not in request.query_params
    try:
        if not is_for_a_person:
            return _stored(request, service.home.feed_file(name, format_name), _MEDIA_TYPES[format_name], headers)
    except FileNotFoundError:
        pass
    except OSError as error:
        return PlainTextResponse(f"This feed's file cannot be read: {error.strerror}.\n", 500)
    site = (one and one.site) or Site(name=name, title=None if one else _HEALTH_TITLE)
    if format_name not in site.all_formats and not os.path.exists(service.home.feed_file(name, format_name)):
        return PlainTextResponse(f'This feed is not written as {format_name}; add that to its "formats".\n', 404)
    data = await run_in_threadpool(_feed_bytes, service.home, site, "rss" if is_for_a_person else format_name)
    if is_for_a_person:
        return await run_in_threadpool(feed_page, request, data, site, feed_address(request, one, format_name))
    return Response(data, headers=headers, media_type=_MEDIA_TYPES[format_name])


def _stored(request: Request, path: str, media_type: str, headers: dict[str, str]) -> Response:
    """The headers and the body come from one open file, since a crawl may replace the feed at any moment."""
    with open(path, "rb", buffering=0) as file:
        found = os.fstat(file.fileno())
        headers = headers | {
            "etag": f'"{found.st_mtime_ns:x}-{found.st_size:x}"',
            "last-modified": formatdate(found.st_mtime, usegmt=True),
        }
        validators = Headers(headers)
        if _is_not_modified(validators, request.headers):
            return NotModifiedResponse(validators)
        return Response(file.read(), headers=headers, media_type=media_type)


def _feed_bytes(home: Home, site: Site, format_name: str) -> bytes:
    """A feed that is not written yet has no items, which a reader takes better than an error."""
    if stored := read_if_present(home.feed_file(site.name, format_name)):
        return stored
    return RENDERERS[format_name](Feed.of(site, History.new()))


def opml(request: Request) -> Response:
    service = service_of(request)
    subscriptions = [
        _subscription(request, one)
        for one in service.statuses.sites.values()
        if (one.site or one.record.last_success) and (service.gatekeeper.has_password or not one.is_private)
    ]
    if "health" in request.query_params or b"<item>" in (read_if_present(service.home.feed_file(HEALTH)) or b""):
        subscriptions.append(Subscription(_HEALTH_TITLE, feed_address(request, None)))
    return Response(
        render_opml("feedspiders", subscriptions),
        headers={"Content-Disposition": 'attachment; filename="feeds.opml"'},
        media_type="text/x-opml",
    )


def _subscription(request: Request, one: SiteStatus) -> Subscription:
    urls, tags = (one.site.url, one.site.tags) if one.site else ((), ())
    return Subscription(one.title, feed_address(request, one), next(iter(urls), None), tags)
