"""One site's way to the web. Every hop of every request passes robots.txt, the delay and the guards here."""

import time
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import urldefrag, urljoin

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.gz import gunzip, gzip_magic_number

from feedspiders.errors import CrawlError, HttpError, LimitError
from feedspiders.fetch import robots
from feedspiders.fetch.addresses import Reach, origin_of
from feedspiders.fetch.answers import http_error, redirect_target, retry_after
from feedspiders.fetch.document import Document
from feedspiders.fetch.handler import ConnectionLost, TooLarge
from feedspiders.fetch.pacing import Hosts
from feedspiders.fetch.rendering import ItemCounter, Rendering
from feedspiders.fetch.secrets import Access
from feedspiders.history.notes import Robots, Snapshot
from feedspiders.site import Site
from feedspiders.site.limits import MB, Limits

Download = Callable[[Request], Awaitable[Response]]

_WORTH_A_RETRY = (500, 502, 503, 504)


class Fetcher:
    """Raises CrawlError for whatever keeps a page from coming."""

    def __init__(
        self,
        site: Site,
        download: Download,
        hosts: Hosts,
        limits: Limits,
        headers: Mapping[str, str],
        known_robots: Mapping[str, Robots],
    ) -> None:
        self.site, self.limits = site, limits
        self.access = Access(site)
        # The robots.txt files to remember, by origin.
        self.robots = {origin: file for origin, file in known_robots.items() if _is_current(file)}
        # From a Retry-After header of the site's own host.
        self.not_before: float | None = None
        # For a preview: the most articles or sitemap pages that are worth fetching.
        self.sample: int | None = None
        self._download, self._hosts, self._headers = download, hosts, headers
        self._reach = Reach.of(site, self.access.proxy)
        self._stale_robots = known_robots
        self._refusals: dict[str, HttpError] = {}
        self._with_cookies: list[tuple[Response, Request]] = []

    async def get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        """With `since`, the server may answer that nothing changed. `limit` names the limit on the size."""
        conditions = {"If-None-Match": since.etag, "If-Modified-Since": since.last_modified} if since else {}
        body = self.access.body if url in self.site.url else None
        conditions = {name: value for name, value in conditions.items() if value and body is None}
        response = await self._follow(url, body, conditions, limit, self.site.robots)
        if not 200 <= response.status < 300 and not (response.status == 304 and conditions):
            raise http_error(response)
        return self._document(response)

    async def render(self, url: str, count_items: ItemCounter) -> Document:
        if self.site.robots:
            await self._obey_robots(url)
        body = self.access.body if url in self.site.url else None
        meta = {"render": Rendering(self.site, self.access, self._reach, count_items)}
        headers = {"User-Agent": self._headers["User-Agent"]}
        response = await self._exchange(Request(url, body=body, headers=headers, meta=meta))
        if response.status >= 400:
            raise http_error(response)
        if len(response.body) > self.limits.page_mb * MB:
            raise self.limits.exceeded("page_mb", url)
        return self._document(response)

    async def sitemaps_of(self, url: str) -> list[str]:
        """Those that the robots.txt of the URL's host names."""
        return [urljoin(url, sitemap) for sitemap in robots.sitemaps_in(await self._robots_text(url))]

    def _document(self, response: Response) -> Document:
        site = self.site
        is_own = site.encoding and origin_of(response.url)[1].removeprefix("www.") in self._own_hosts()
        return Document(
            response, self.limits, site.encoding if is_own else None, site.remove_selector, self.access.hide
        )

    def _own_hosts(self) -> list[str]:
        return [host.removeprefix("www.") for _, host, _ in self._reach.origins]

    async def _follow(
        self, url: str, body: bytes | None, conditions: Mapping[str, str], limit: str, obey: bool
    ) -> Response:
        target = url
        for _ in range(self.limits.redirects + 1):
            if obey:
                await self._obey_robots(target)
            response = await self._send(target, body, conditions, limit)
            if (following := redirect_target(response)) is None:
                return response
            # The body may hold secrets too.
            keeps_body = response.status in (307, 308) and self._reach.is_own(origin_of(following))
            target, body = following, body if keeps_body else None
        raise self.limits.exceeded("redirects", url)

    async def _send(self, url: str, body: bytes | None, conditions: Mapping[str, str], limit: str) -> Response:
        max_size = getattr(self.limits, limit) * MB
        request = await self._request(url, body, conditions, max_size)
        try:
            try:
                response = await self._exchange(request)
                is_final = response.status not in _WORTH_A_RETRY or retry_after(response) is not None
            except ConnectionLost:
                is_final = False
            if not is_final:
                response = await self._exchange(request)
            if gzip_magic_number(response):
                response = response.replace(body=gunzip(response.body, max_size=max_size))
        except CrawlError as error:
            raise self.limits.exceeded(limit, url) if isinstance(error, TooLarge) else error from None
        except Exception as error:
            # Each of Scrapy's decompressors has an exception of its own, and none of them is public.
            if isinstance(error, IgnoreRequest) or hasattr(error, "decompressed_size"):
                raise self.limits.exceeded(limit, f"{url}, once decompressed,") from None
            raise CrawlError(f"{url} sent a body that cannot be read ({error})") from error
        if "Set-Cookie" in response.headers:
            self._with_cookies.append((response.replace(body=b""), request))
        return response

    async def _request(self, url: str, body: bytes | None, conditions: Mapping[str, str], max_size: int) -> Request:
        origin = scheme, host, _ = origin_of(url)
        proxy = self._reach.proxy_for(scheme, host)
        if proxy:
            await self._reach.check_for_proxy(host)
        headers = {**self._headers, **conditions}
        if self.site.language:
            headers["Accept-Language"] = f"{self.site.language}, *;q=0.5"
        if body is not None:
            headers["Content-Type"] = self.access.body_type
        is_own = self._reach.is_own(origin)
        meta = {
            "download_timeout": self.site.timeout,
            "download_maxsize": max_size,
            "proxy": proxy,
            "verify_tls": self.site.verify_tls,
            "public_only": not self._reach.may_be_private(host),
        }
        method = "GET" if body is None else "POST"
        request = Request(
            urldefrag(url).url if "#" in url else url, method=method, body=body, headers=headers, meta=meta
        )
        cookies = self._cookies_set_for(request)
        if is_own:
            request.headers.update(self.access.headers)
            cookies += filter(None, [self.access.headers.get("Cookie")])
            cookies += [f"{name}={value}" for name, value in self.access.cookies.items()]
        if cookies:
            request.headers["Cookie"] = "; ".join(cookies)
        return request

    def _cookies_set_for(self, request: Request) -> list[str]:
        """Cookies from earlier answers of this visit, which a consent or session redirect depends on."""
        if not self._with_cookies:
            return []
        jar = CookieJar()
        for response, its_request in self._with_cookies[:5] + self._with_cookies[5:][-5:]:
            jar.extract_cookies(response, its_request)
        jar.add_cookie_header(request)
        return [value.decode(errors="replace") for value in request.headers.getlist("Cookie")]

    async def _exchange(self, request: Request) -> Response:
        host = origin_of(request.url)[1]
        if host in self._refusals:
            raise self._refusals[host]
        await self._hosts.take_turn(host, self.site.delay)
        response = await self._download(request)
        if response.status >= 400 and ((moment := retry_after(response)) or response.status == 429):
            self._refusals[host] = http_error(response)
            if host.removeprefix("www.") in self._own_hosts():
                self.not_before = moment
        return response

    async def _obey_robots(self, url: str) -> None:
        if not robots.allows(await self._robots_text(url), url):
            raise CrawlError(f'robots.txt forbids {url}; set "robots": false only if the site\'s owner agrees')

    async def _robots_text(self, url: str) -> str:
        origin = "{}://{}:{}".format(*origin_of(url))
        if origin not in self.robots:
            async with self._hosts.robots_lock(origin):
                # With its own headers or proxy, a site may be shown another file than its neighbours.
                shared = {} if self.access.headers or self.access.cookies or self.access.proxy else self._hosts.robots
                file = shared.get(origin) or await self._fetch_robots(url, self._stale_robots.get(origin))
                self.robots[origin] = shared[origin] = file
        return self.robots[origin].text

    async def _fetch_robots(self, url: str, stale: Robots | None) -> Robots:
        try:
            response = await self._follow(urljoin(url, "/robots.txt"), None, {}, "page_mb", obey=False)
        except LimitError:
            return Robots(time.time())  # Endless redirects mean that there is no such file.
        if response.status < 500 and response.status != 429:
            text = Document(response, self.limits, hide=self.access.hide).page.text if response.status < 300 else ""
            return Robots(time.time(), robots.essentials(text))
        if stale and not self._refusals:
            return stale
        raise HttpError(f"{http_error(response)}; without robots.txt, no page may be fetched", response.status)


def _is_current(file: Robots) -> bool:
    return 0 <= time.time() - file.fetched < robots.REMEMBERED_FOR
