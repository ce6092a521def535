"""The stored feeds: for readers, as a page for a person who opens one in a browser, and listed as OPML."""

import os
from collections.abc import Mapping
from contextlib import suppress
from email.utils import formatdate, parsedate_to_datetime
from zoneinfo import ZoneInfo

from lxml import etree
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.staticfiles import NotModifiedResponse, StaticFiles

from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import SUFFIXES, Feed
from feedspiders.exporters.opml import Subscription, render_opml
from feedspiders.files import read_if_present
from feedspiders.health.feed import TITLE as HEALTH_TITLE
from feedspiders.health.feed import causes_by_guid
from feedspiders.health.status import SiteStatus
from feedspiders.history.model import History
from feedspiders.markup.text import Node, html_to_text
from feedspiders.problems import Problem, Reason
from feedspiders.site import NAME, Site
from feedspiders.site.secrets import without_hidden_arguments
from feedspiders.store.paths import HEALTH
from feedspiders.store.privacy import key_query, opens_feed, replace_key
from feedspiders.web.advice import in_page_words
from feedspiders.web.service import Service, named_site, service_of
from feedspiders.web.templating import page

_NEEDS_KEY = "This feed is private. Its page in the service shows the address that opens it.\n"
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

_SHOWN_ITEMS = 50


def feed_address(request: Request, one: SiteStatus | None, format_name: str = "rss") -> str:
    """None stands for the health feed. Its address, like a private feed's, is the service's own and has a key."""
    name, is_guarded = one.name if one else HEALTH, one is None or one.is_private
    published = one.site.public_url if one and one.site and not is_guarded else None
    folder = (published or f"{request.base_url}feeds").rstrip("/")
    return f"{folder}/{name}{SUFFIXES[format_name]}{key_query(service_of(request).home, name) if is_guarded else ''}"


async def feed(request: Request) -> Response:
    service = service_of(request)
    name, suffix = os.path.splitext(request.path_params["file"])
    one = service.statuses.sites.get(name) if NAME.fullmatch(name) else None
    if suffix not in _FORMATS or not (one or name == HEALTH):
        if service.statuses.error and not service.statuses.sites:
            return PlainTextResponse("The service cannot read its list of sites. Try again later.\n", 503)
        return PlainTextResponse("There is no such feed.\n", 404)
    is_guarded = one is None or one.is_private
    is_admitted = is_guarded and _is_admitted(request, service, name)
    # Where there is no password, the health feed without its key is the published one.
    if is_guarded and not is_admitted and (one or service.gatekeeper.has_password):
        return service.gatekeeper.challenge(request.headers) or PlainTextResponse(_NEEDS_KEY, 403)
    if one is None:
        service.statuses.note_address(str(request.base_url).rstrip("/"))
    format_name, headers = _FORMATS[suffix], _GUARDED if is_guarded else _PUBLIC

    def file_of(wanted: str) -> str:
        # Whoever was not admitted reads output/ alone, whatever has changed since the site's status was taken.
        return service.home.feed_file(name, wanted) if is_admitted else service.home.feed_path(name, wanted, False)

    is_for_a_person = request.headers.get("sec-fetch-dest") == "document" and "raw" not in request.query_params
    try:
        if not is_for_a_person:
            return _stored(request, file_of(format_name), _MEDIA_TYPES[format_name], headers)
    except FileNotFoundError:
        pass
    except OSError as error:
        return PlainTextResponse(f"This feed's file cannot be read: {error.strerror}.\n", 500)
    site = (one and one.site) or Site(name=name, title=None if one else HEALTH_TITLE)
    if format_name not in site.all_formats and not os.path.exists(file_of(format_name)):
        return PlainTextResponse(f'This feed is not written as {format_name}; add that to its "formats".\n', 404)
    if not is_for_a_person:
        data = await run_in_threadpool(_feed_bytes, file_of(format_name), site, format_name)
        return Response(data, headers=headers, media_type=_MEDIA_TYPES[format_name])

    def for_a_person() -> Response:
        address = feed_address(request, one, format_name)
        shown = address if is_admitted else address.partition("?")[0]
        rss, causes = _feed_bytes(file_of("rss"), site, "rss"), {} if one else causes_by_guid(service.home, is_admitted)
        return _feed_page(request, rss, site, shown, one.why_private if one else None, causes)

    return await run_in_threadpool(for_a_person)


def _is_admitted(request: Request, service: Service, name: str) -> bool:
    """By the feed's own key, or by the service's password."""
    has_password = service.gatekeeper.has_password and not service.gatekeeper.challenge(request.headers)
    return opens_feed(service.home, name, request.query_params.get("key", "")) or has_password


def confirm_new_key(request: Request) -> Response:
    one = _keyed_site(request)
    return page(request, "key.html", one=one, title=one.title if one else HEALTH_TITLE)


def new_key(request: Request) -> Response:
    service, one = service_of(request), _keyed_site(request)
    replace_key(service.home, one.name if one else HEALTH)
    return service.go_to(one.name, done="key") if one else RedirectResponse(feed_address(request, None), 303)


def _keyed_site(request: Request) -> SiteStatus | None:
    """None stands for the health feed."""
    if request.path_params["name"] == HEALTH:
        return None
    one = named_site(request)[1]
    if not one.is_private or not NAME.fullmatch(one.name):
        raise HTTPException(404, "This feed is public, so it has no key.")
    return one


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


def _feed_bytes(path: str, site: Site, format_name: str) -> bytes:
    """A feed that is not written yet has no items, which a reader takes better than an error."""
    if stored := read_if_present(path):
        return stored
    return RENDERERS[format_name](Feed.of(site, History.new()))


def opml(request: Request) -> Response:
    service = service_of(request)
    sites = (one for one in service.statuses.sites.values() if one.site or one.record.last_success)
    subscriptions = [_subscription(request, one) for one in sites]
    subscriptions.append(Subscription(HEALTH_TITLE, feed_address(request, None)))
    return Response(
        render_opml("feedspiders", subscriptions),
        headers={"Content-Disposition": 'attachment; filename="feeds.opml"', "Cache-Control": "private, no-cache"},
        media_type="text/x-opml",
    )


def _subscription(request: Request, one: SiteStatus) -> Subscription:
    urls, tags = (one.site.url, one.site.tags) if one.site else ((), ())
    return Subscription(one.title, feed_address(request, one), next(map(without_hidden_arguments, urls), None), tags)


def _feed_page(
    request: Request, rss: bytes, site: Site, address: str, why_private: Problem | None, causes: Mapping[str, Reason]
) -> Response:
    """It says only what the feed itself does, so that whoever may read the feed sees no more than that."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True)
    root = etree.fromstring(rss, parser)
    channel = next(iter(root), root) if root is not None else etree.Element("channel")
    items = channel.findall("item")
    shown = [_parts_of(item, site) for item in items[:_SHOWN_ITEMS]]
    for item in shown if site.name == HEALTH else ():
        # An entry about one site links to that site's page, which has the controls.
        site_page = item["link"] if item["link"].startswith(f"{request.base_url}sites/") else ""
        lines = [cause] if (cause := causes.get(item["guid"])) else map(html_to_text, item["description"].split("<br>"))
        item["advice"] = Markup("<br>").join(in_page_words(line, site_page) for line in lines)
    about = _parts_of(channel, site)
    response = page(
        request,
        "feed.html",
        feed=about,
        items=shown,
        count=len(items),
        address=address,
        why_private=why_private,
        is_health=site.name == HEALTH,
    )
    response.headers["Vary"] = "Sec-Fetch-Dest"
    return response


def _parts_of(element: Node, site: Site) -> dict[str, str]:
    parts = {name: element.findtext(name, "") for name in ("title", "link", "description", "guid")}
    parts["local_date"] = ""
    with suppress(ValueError):
        date = parsedate_to_datetime(element.findtext("pubDate", ""))
        parts["local_date"] = date.astimezone(ZoneInfo(site.timezone)).isoformat()
    return parts
