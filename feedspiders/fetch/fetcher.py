"""One site's way to the web for one crawl: pages, API calls and a spider's requests, under its keys and guards."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response

from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.browser.task import BrowserTask, ItemCounter
from feedspiders.fetch.document import ApiAnswer, Document
from feedspiders.fetch.pacing import Hosts
from feedspiders.fetch.responses import http_error
from feedspiders.fetch.robots import RobotsFiles
from feedspiders.fetch.sender import Call, Download, Sender
from feedspiders.history.notes import Robots, Snapshot
from feedspiders.limits import Limits
from feedspiders.site import Site

if TYPE_CHECKING:
    from feedspiders.fetch.login.keeper import LoginKeeper

# Of a spider's headers, the browser has its own for these, or gets them another way.
_NOT_FOR_THE_BROWSER = ("Accept-Encoding", "Cookie", "User-Agent")


class Fetcher:
    """Raises CrawlError for whatever keeps a page from coming.

    A site with `login` keeps its session in `session_file`. Without one, the session ends with this object.
    `now` is the crawl's time, which decides what a URL with a date in it stands for.
    """

    def __init__(
        self,
        site: Site,
        download: Download,
        hosts: Hosts,
        limits: Limits,
        headers: Mapping[str, str],
        known_robots: Mapping[str, Robots],
        session_file: Path | None = None,
        now: float | None = None,
    ) -> None:
        self.site, self.limits = site, limits
        self._sender = Sender(site, download, hosts, limits, headers, time.time() if now is None else now)
        self._robots_files = RobotsFiles(self._sender, hosts, known_robots)
        self.secrets = self._sender.secrets
        # The robots.txt files to remember, by origin.
        self.robots = self._robots_files.current
        # For a preview: the most articles or sitemap pages that are worth fetching.
        self.sample: int | None = None
        # For each selector of `click` that was tried in this crawl: whether it did anything on any page.
        self.clicks: dict[str, bool] = {}
        self._login: LoginKeeper | None = None
        if site.login:
            # Most sites have no login, and are spared the import.
            from feedspiders.fetch.login import keeper

            self._login = keeper.LoginKeeper(site.login, self._sender, session_file)

    @property
    def not_before(self) -> float | None:
        """From a Retry-After header of the site's own host."""
        return self._sender.not_before

    async def get(self, url: str, since: Snapshot | None = None, limit: str = "page_mb") -> Document:
        """With `since`, the server may answer that nothing changed. `limit` names the limit on the size."""
        return self._document(await self._fetch(Call(url, since=since, limit=limit, **self._post_for(url))))

    async def head(self, url: str) -> Document:
        """The headers of a file, without the file."""
        # Only without compression is Content-Length the file's own length.
        call = Call(url, "HEAD", headers={"Accept": "*/*", "Accept-Encoding": "identity"})
        return self._document(await self._fetch(call))

    async def call(
        self,
        url: str,
        method: str = "GET",
        body: str = "",
        headers: Mapping[str, str] | None = None,
        since: Snapshot | None = None,
    ) -> Document:
        """Repeat the request of an `ApiAnswer`."""
        if self._login:
            self._login.add_list(url)
        return self._document(await self._fetch(Call(url, method, body.encode(), headers or {}, since)))

    async def render(self, url: str, count_items: ItemCounter) -> Document:
        """The page in the browser, once `count_items` finds its list complete."""
        task = self._browser_task(count_items)
        response = await self._fetch(Call(url, browser=task, **self._post_for(url)))
        for selector, has_worked in task.clicks.items():
            self.clicks[selector] = has_worked or self.clicks.get(selector, False)
        return self._document(response, task.api_answers)

    async def sitemaps_of(self, url: str) -> list[str]:
        """The sitemaps that are named in the robots.txt of the URL's host."""
        return await self._robots_files.sitemaps_of(url)

    async def send(self, request: Request) -> Response:
        """One hop of an ordinary spider's request, whatever its status. Redirects and retries are left to Scrapy."""
        request.meta["site"] = self.site.name
        if self._login:
            return await self._login.logged_in(request.url, lambda: self._send_copy(request))
        return await self._send_copy(request)

    def may_cache(self, request: Request) -> bool:
        """Whether Scrapy's HTTP cache may answer a spider's request. It cannot tell browser pages or sessions apart."""
        return not self._login and not self._needs_browser(request)

    async def _fetch(self, call: Call) -> Response:
        if self._login:
            if self._login.reads_whole(call.url):
                call.since = None
            response = await self._login.logged_in(call.url, lambda: self._sender.follow(call, self._obey_robots))
        else:
            response = await self._sender.follow(call, self._obey_robots)
        if not 200 <= response.status < 300 and response.status != 304:
            raise http_error(response)
        return response

    async def _send_copy(self, request: Request) -> Response:
        """Scrapy builds a redirect from the original request, which therefore never holds the site's secrets."""
        post = self._post_for_spider(request)
        copy = request.replace(method="POST", body=post["body"]) if post else request.copy()
        copy.headers.update(post.get("headers", {}))
        if self._login:
            # The login reads the answer before Scrapy has decompressed it.
            copy.headers.pop("Accept-Encoding", None)
        if self._needs_browser(request):
            # A spider does not say what its items are, so the browser waits until no more elements come.
            task = copy.meta["browser_task"] = self._browser_task(lambda _, html: html.count("<"))
            headers = request.headers.to_unicode_dict().items()
            task.headers = {str(name): value for name, value in headers if name not in _NOT_FOR_THE_BROWSER}
            # wait_for, click and scroll describe the list, and would not fit the pages that it links to.
            task.has_steps = request.url in self._sender.reach.urls or not request.meta.get("depth")
        response = await self._sender.send(copy, await self._obey_robots(request.url))
        if "download_latency" in copy.meta:
            request.meta["download_latency"] = copy.meta["download_latency"]
        return response

    async def _obey_robots(self, url: str) -> float:
        # A site sends a visitor whose session has ended to its login page, which robots.txt often forbids.
        if not self.site.robots or (self._login and self._login.is_login_page(url)):
            return 0
        return await self._robots_files.obey(url)

    def _needs_browser(self, request: Request) -> bool:
        return request.method != "HEAD" and bool(request.meta.get("playwright", self.site.asks_for_browser))

    def _browser_task(self, count_items: ItemCounter) -> BrowserTask:
        sender = self._sender
        return BrowserTask(self.site, self.secrets, sender.reach, sender.cookies, count_items, self._obey_robots)

    def _post_for(self, url: str) -> dict[str, Any]:
        """The arguments that make a request a POST, if it is for the site's own URL and the site has a `body`."""
        if self.secrets.body is None or url not in self._sender.reach.urls:
            return {}
        return {"method": "POST", "body": self.secrets.body, "headers": {"Content-Type": self.secrets.body_type}}

    def _post_for_spider(self, request: Request) -> dict[str, Any]:
        """Scrapy redirects the spider's GET, so the body is added again after the redirects that keep a POST."""
        keeps_body = all(status in (307, 308) for status in request.meta.get("redirect_reasons", ()))
        if request.method != "GET" or not keeps_body or not self._sender.reach.is_own(origin_of(request.url)):
            return {}
        return self._post_for(request.meta.get("redirect_urls", [request.url])[0])

    def _document(self, response: Response, api_answers: Sequence[ApiAnswer] = ()) -> Document:
        site = self.site
        encoding = (
            site.encoding if site.encoding and self._sender.reach.is_own_host(origin_of(response.url)[1]) else None
        )
        return Document(response, self.limits, encoding, site.remove_selector, self.secrets.hide_in_page, api_answers)
