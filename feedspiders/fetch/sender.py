"""Sending one site's requests. Each hop gets the site's keys and guards anew, so no redirect can get around them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urldefrag

from scrapy import Request
from scrapy.http import Response

from feedspiders.errors import CrawlError, HttpError
from feedspiders.fetch.addresses import Reach, is_same_server, origin_of
from feedspiders.fetch.browser.task import BrowserTask
from feedspiders.fetch.compression import GZIP_START, unpacked
from feedspiders.fetch.cookies import Cookies
from feedspiders.fetch.document import is_usable_date
from feedspiders.fetch.pacing import Hosts
from feedspiders.fetch.responses import (
    ConnectionLost,
    NotSent,
    explain_download,
    http_error,
    redirect_target,
    retry_after,
)
from feedspiders.fetch.secrets import Secrets
from feedspiders.history.notes import Snapshot
from feedspiders.limits import MB, Limits
from feedspiders.problems import problem
from feedspiders.site import Site

Download = Callable[[Request], Awaitable[Response]]
# Raises CrawlError if robots.txt forbids the URL, and gives its host's Crawl-delay otherwise.
RobotsCheck = Callable[[str], Awaitable[float]]

_WORTH_A_RETRY = (500, 502, 503, 504)
# A page that sets a new cookie at each reload is taken as it is after this many.
_MAX_RELOADS = 2


@dataclass(slots=True)
class Call:
    """What to ask for. It becomes one Scrapy request for each redirect and each try."""

    url: str
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    # With it, the server may answer that nothing changed.
    since: Snapshot | None = None
    # The name of the limit on the answer's size.
    limit: str = "page_mb"
    may_retry: bool = True
    browser: BrowserTask | None = None


class Sender:
    def __init__(
        self, site: Site, download: Download, hosts: Hosts, limits: Limits, headers: Mapping[str, str], now: float
    ) -> None:
        self.site, self.limits = site, limits
        self.secrets = Secrets(site)
        self.reach = Reach.of(site, self.secrets.proxy, now)
        self.cookies = Cookies(self.secrets.cookies, self.reach, holds_login=site.login is not None)
        # From a Retry-After header of the site's own host.
        self.not_before: float | None = None
        self._download, self._hosts, self._headers = download, hosts, headers
        self._refusals: dict[str, HttpError] = {}

    def is_refused(self, host: str) -> bool:
        """Whether the host has asked to be left alone, and so gets no more requests in this crawl."""
        return host in self._refusals

    async def follow(self, call: Call, obey_robots: RobotsCheck | None = None) -> Response:
        """The answer at the end of all redirects, whatever its status."""
        hop, reloads = call, 0
        for _ in range(self.limits.redirects + 1):
            crawl_delay = await obey_robots(hop.url) if obey_robots else 0
            conditions = self._conditions(hop)
            cookies = set(self.cookies)
            response = await self._with_retry(hop, conditions, crawl_delay)
            if response.status == 304 and not conditions:
                raise http_error(response)
            # Some sites set a cookie, and have the page reload itself to see whether it comes back.
            may_reload = reloads < _MAX_RELOADS and not cookies.issuperset(self.cookies)
            if call.browser or (target := redirect_target(response, may_reload)) is None:
                return response
            reloads += response.status == 200 and _without_fragment(target) == response.url
            hop = self._redirected(hop, response.status, target)
        raise self.limits.exceeded("redirects", call.url)

    async def send(self, request: Request, crawl_delay: float = 0, limit: str = "page_mb") -> Response:
        """One hop. The site's secrets are added to `request`, so it must not be used again."""
        await self._apply_keys(request, limit)
        host = origin_of(request.url)[1]
        if host not in self._refusals:
            await self._hosts.take_turn(host, self.site.delay, crawl_delay)
        # Another request may have been refused while this one waited for its turn.
        if refusal := self._refusals.get(host):
            raise NotSent(refusal.problem, refusal.status)
        try:
            response = await self._download_with_secret_arguments(request)
        except Exception as error:
            raise explain_download(error, request.url, self.limits, limit) from None
        self.cookies.take_from(response, request)
        if response.status >= 400 and ((moment := retry_after(response)) or response.status == 429):
            self._refusals[host] = http_error(response)
            if self.reach.is_own_host(host):
                self.not_before = moment
        return response

    async def _download_with_secret_arguments(self, request: Request) -> Response:
        """The secret arguments are put into the address for the download alone, and hidden again in the response."""
        if not self.site.secret_url:
            return await self._download(request)
        sent = request.replace(url=self.secrets.reveal(request.url))
        response = await self._download(sent)
        request.meta.update(sent.meta)
        return response.replace(url=self.secrets.hide_arguments(response.url), request=request)

    def _conditions(self, hop: Call) -> dict[str, str]:
        """The headers that allow a 304. They are sent only to the address that gave the ETag or the date."""
        since = hop.since
        if since is None or hop.method != "GET":
            return {}
        if since.url != self.secrets.hide_in_page(_without_fragment(hop.url)):
            return {}
        conditions = {"If-None-Match": since.etag} if since.etag else {}
        if since.last_modified and is_usable_date(since.last_modified):
            conditions["If-Modified-Since"] = since.last_modified
        return conditions

    def _redirected(self, hop: Call, status: int, target: str) -> Call:
        # The body may hold secrets, so it never goes on to a stranger.
        is_trusted = is_same_server(origin_of(target), [origin_of(hop.url), *self.reach.origins])
        if hop.method in ("GET", "HEAD") or (status in (307, 308) and is_trusted):
            return replace(hop, url=target)
        headers = {name: value for name, value in hop.headers.items() if name.title() not in ("Content-Type", "Origin")}
        return replace(hop, url=target, method="GET", body=b"", headers=headers)

    async def _with_retry(self, hop: Call, conditions: Mapping[str, str], crawl_delay: float) -> Response:
        if hop.may_retry:
            try:
                response = await self._try(hop, conditions, crawl_delay)
                if response.status not in _WORTH_A_RETRY or retry_after(response):
                    return response
            except ConnectionLost:
                pass
        return await self._try(hop, conditions, crawl_delay)

    async def _try(self, hop: Call, conditions: Mapping[str, str], crawl_delay: float) -> Response:
        request = Request(
            hop.url if hop.browser else _without_fragment(hop.url),
            method=hop.method,
            body=hop.body,
            headers={**hop.headers, **conditions},
            meta={"browser_task": hop.browser} if hop.browser else {},
        )
        response = await self.send(request, crawl_delay, hop.limit)
        if not response.body.startswith(GZIP_START):
            return response
        try:
            body = await asyncio.to_thread(unpacked, response.body, "gzip", request.meta["download_maxsize"])
        except Exception as error:
            raise explain_download(error, hop.url, self.limits, hop.limit) from None
        return response.replace(body=body)

    async def _apply_keys(self, request: Request, limit: str) -> None:
        site, meta, headers = self.site, request.meta, request.headers
        origin = scheme, host, _ = origin_of(request.url)
        if scheme not in ("http", "https"):
            raise CrawlError(problem("off-the-web", "{url} is not an http or https address", url=request.url[:200]))
        # A spider may name a proxy for its request, but the site's key comes first.
        proxy = (not self.reach.proxy and meta.get("proxy")) or self.reach.proxy_for(origin)
        if proxy:
            await self.reach.check_for_proxy(host)
        meta.update(
            site=site.name,
            download_timeout=meta.get("download_timeout", site.timeout),
            download_maxsize=getattr(self.limits, limit) * MB,
            proxy=proxy,
            verify_tls=site.verify_tls,
            public_only=not self.reach.may_be_private(host),
        )
        if site.login or "browser_task" in meta:
            # Scrapy's cache knows a request by its address alone, not by its session or by how it was fetched.
            meta["dont_cache"] = True
        if "browser_task" in meta:
            # A page may have to wait for a plain request for robots.txt, which must not queue behind it.
            meta["download_slot"] = f"{host} in the browser"
        for name, value in self._headers.items():
            headers.setdefault(name, value)
        if site.language:
            headers["Accept-Language"] = f"{site.language}, *;q=0.5"
        if self.secrets.headers and self.reach.is_own(origin):
            headers.update(self.secrets.headers)
        self.cookies.add_to(request)


def _without_fragment(url: str) -> str:
    return urldefrag(url).url if "#" in url else url
