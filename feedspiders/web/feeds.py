"""The stored feeds, and their list."""

import os
from email.utils import formatdate

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import NotModifiedResponse, StaticFiles

from feedspiders.exporters.feed import SUFFIXES
from feedspiders.exporters.opml import Subscription, render_opml
from feedspiders.home.paths import HEALTH
from feedspiders.service.board import Standing
from feedspiders.site import NAME
from feedspiders.web.access import PASSWORD_VARIABLE
from feedspiders.web.service import service_of

_FORMATS = {suffix: format_name for format_name, suffix in SUFFIXES.items()}
_MEDIA_TYPES = {
    "rss": "application/rss+xml; charset=utf-8",
    "atom": "application/atom+xml; charset=utf-8",
    "json": "application/feed+json",
    "rdf": "application/rdf+xml; charset=utf-8",
}
_is_not_modified = StaticFiles().is_not_modified


def feed_address(request: Request, standing: Standing, format_name: str = "rss") -> str:
    """A private feed is given at the service, since only that asks for the password."""
    published = standing.site.public_url if standing.site and not standing.is_private else None
    return f"{(published or f'{request.base_url}feeds').rstrip('/')}/{standing.name}{SUFFIXES[format_name]}"


async def feed(request: Request) -> Response:
    service = service_of(request)
    name, suffix = os.path.splitext(request.path_params["file"])
    standing = service.board.sites.get(name) if NAME.fullmatch(name) else None
    if suffix not in _FORMATS or not (standing or name == HEALTH):
        if service.board.error and not service.board.sites:
            return PlainTextResponse("The service cannot read its list of sites. Try again later.\n", 503)
        return PlainTextResponse("There is no such feed.\n", 404)
    is_guarded = standing is None or standing.is_private
    if standing and standing.is_private and not service.access.has_password:
        return PlainTextResponse(f"This feed is private, and is served only once {PASSWORD_VARIABLE} is set.\n", 403)
    if is_guarded and (challenge := service.access.challenge(request.headers)):
        return challenge
    format_name = _FORMATS[suffix]
    try:
        return _stored(request, service.board.home.feed_file(name, format_name), _MEDIA_TYPES[format_name], is_guarded)
    except FileNotFoundError:
        if standing and standing.site and format_name not in standing.site.all_formats:
            return PlainTextResponse(f'This feed is not written as {format_name}; add that to its "formats".\n', 404)
        return PlainTextResponse("This feed has not been written yet.\n", 404)
    except OSError as error:
        return PlainTextResponse(f"This feed's file cannot be read: {error.strerror}.\n", 500)


def _stored(request: Request, path: str, media_type: str, is_guarded: bool) -> Response:
    """The headers and the body come from one open file, since a crawl may replace the feed at any moment."""
    with open(path, "rb", buffering=0) as file:
        found = os.fstat(file.fileno())
        headers = {
            "etag": f'"{found.st_mtime_ns:x}-{found.st_size:x}"',
            "last-modified": formatdate(found.st_mtime, usegmt=True),
            "cache-control": "private, no-cache" if is_guarded else "no-cache",
            "x-content-type-options": "nosniff",
        }
        validators = Headers(headers)
        if _is_not_modified(validators, request.headers):
            return NotModifiedResponse(validators)
        return Response(file.read(), headers=headers, media_type=media_type)


def opml(request: Request) -> Response:
    service = service_of(request)
    subscriptions = [
        Subscription(one.title, feed_address(request, one), one.site.url[0] if one.site and one.site.url else None)
        for one in service.board.sites.values()
        if (one.site or one.record.last_success) and (service.access.has_password or not one.is_private)
    ]
    subscriptions.append(Subscription("feedspiders: health", f"{request.base_url}feeds/{HEALTH}.xml"))
    return Response(
        render_opml("feedspiders", subscriptions),
        headers={"Content-Disposition": 'attachment; filename="feeds.opml"'},
        media_type="text/x-opml",
    )
