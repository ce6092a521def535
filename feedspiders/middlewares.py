"""What puts an ordinary Scrapy spider under its site's fetch keys, and notes its failures and its items' order."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider, exceptions
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from feedspiders.errors import CrawlError, WallError, describe_exception
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.responses import http_error
from feedspiders.fetch.sender import Download
from feedspiders.items import DictItem
from feedspiders.problems import problem
from feedspiders.threads import off_loop

# In `request.meta`: the request has passed the middlewares of an ordinary spider's own crawler.
IS_ORDINARY = "_feedspiders_ordinary"
# Also there: how the request was reached. (0, 2) is the third request from the page of the first start request.
ROUTE = "_feedspiders_route"
# And: the site's fetcher has made the request itself, as for robots.txt or a login.
_FETCHERS_OWN = "_feedspiders_own"

# What Scrapy's own handlers and middlewares raise, by the codes of our problems. Retries and errbacks go by these.
_SCRAPYS_ERRORS: dict[str, type[Exception]] = {
    "timed-out": exceptions.DownloadTimeoutError,
    "unknown-host": exceptions.CannotResolveHostError,
    "no-connection": exceptions.DownloadConnectionRefusedError,
    "connection-broke": exceptions.ResponseDataLossError,
    **dict.fromkeys(("handshake-broke", "no-tls", "old-tls", "untrusted-certificate"), exceptions.DownloadFailedError),
    **dict.fromkeys(("not-http", "unreadable-headers", "proxy-refused"), exceptions.DownloadFailedError),
}
# Each page has a context of its own behind the guard, and is closed before the spider gets it.
_REFUSED_META = dict.fromkeys(("playwright_include_page", "playwright_page"), "use playwright_page_methods")
_REFUSED_CONTEXT_OPTIONS = {
    "proxy": "use the key {key.proxy!r}",
    "user_data_dir": "use the key {key.login!r} or {key.cookies!r}",
}


class SiteCrawler(Crawler):
    """Runs an ordinary spider for one site."""

    fetcher: Fetcher
    failures: list[CrawlError]
    # The download handler of the crawl that this one runs in.
    download_directly: Download

    async def download_for_fetcher(self, request: Request) -> Response:
        """A project's downloader middlewares need their own spider. Scrapy's leave such a request to the fetcher."""
        left_alone = dict.fromkeys(("dont_redirect", "dont_retry", "dont_merge_cookies", "allow_offsite"), True)
        # The request that waits for this one holds a place in its host's slot.
        own = {_FETCHERS_OWN: True, "download_slot": _FETCHERS_OWN}
        try:
            return await self.engine.download_async(request.replace(meta=request.meta | left_alone | own))
        except Exception as error:
            raise _ours(error) or error from None


class _OfSiteCrawler:
    def __init__(self, crawler: SiteCrawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: SiteCrawler) -> Self:
        return cls(crawler)


class SiteDownloaderMiddleware(_OfSiteCrawler):
    """It is the outermost, so it sees a request's end after all redirects and retries."""

    def process_request(self, request: Request) -> None:
        fetcher = self._crawler.fetcher
        request.meta.update({"site": fetcher.site.name, IS_ORDINARY: True})
        if not fetcher.may_cache(request):
            request.meta["dont_cache"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        if (
            response.status >= 400
            and _FETCHERS_OWN not in request.meta
            and not self._is_expected(request, response.status)
        ):
            self._crawler.failures.append(http_error(response))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if _FETCHERS_OWN not in request.meta:
            why = str(exception) or describe_exception(exception)
            foreign = CrawlError(problem("request-failed", "{url} failed: {why}", url=request.url, why=why))
            self._crawler.failures.append(_ours(exception) or foreign)

    def _is_expected(self, request: Request, status: int) -> bool:
        """Whether the spider asked to be given answers with this status, in one of Scrapy's ways."""
        settings, meta = self._crawler.settings, request.meta
        allowed = getattr(self._crawler.spider, "handle_httpstatus_list", settings.getlist("HTTPERROR_ALLOWED_CODES"))
        takes_all = meta.get("handle_httpstatus_all") or settings.getbool("HTTPERROR_ALLOW_ALL")
        return takes_all or status in meta.get("handle_httpstatus_list", allowed)


class SiteSpiderMiddleware(_OfSiteCrawler):
    """It is the innermost, so it sees what the spider yields in the spider's own order."""

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider: Any = self._crawler.spider
        # Scrapy no longer calls this method, but many spiders have it.
        if type(spider).start is Spider.start and hasattr(spider, "start_requests"):
            for number, output in enumerate(spider.start_requests()):
                yield _routed(output, (number,))
            return
        number = 0
        async for output in start:
            yield _routed(output, (number,))
            number += 1

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """A wall gives no items. It is no failure if the spider goes on from it, as one that logs in does."""
        wall = await off_loop(self._wall_on, response)
        route, requests = response.meta.get(ROUTE, ()), 0
        try:
            async for output in result:
                if isinstance(output, Request):
                    yield _routed(output, (*route, requests))
                    requests += 1
                elif not wall:
                    yield output
        finally:
            if wall and not requests:
                self._crawler.failures.insert(0, wall)

    def _wall_on(self, response: Response) -> WallError | None:
        if not isinstance(response, HtmlResponse) or response.status >= 300:
            return None
        wall = wall_on(Page(response.url, response.text, limits=self._crawler.fetcher.limits))
        return wall.error_at(response.url) if wall else None


def _routed(output: Any, route: tuple[int, ...]) -> Any:
    if isinstance(output, Request):
        output.meta[ROUTE] = route
    return output


class SiteDownloadHandler(BaseDownloadHandler):
    """Sends each request through the site's fetcher: robots.txt, the delay, the session, the guards and the browser."""

    async def download_request(self, request: Request) -> Response:
        assert isinstance(self.crawler, SiteCrawler)
        if _FETCHERS_OWN in request.meta:
            return await self.crawler.download_directly(request)
        try:
            if request.meta.get("playwright"):
                _prepare_for_browser(request.meta, self.crawler)
            return await self.crawler.fetcher.send(request)
        except CrawlError as error:
            raise _scrapys(error) from error


def _scrapys(error: CrawlError) -> Exception:
    """Whatever a guard or a limit refuses is an IgnoreRequest, as with Scrapy's own middlewares."""
    known = (_SCRAPYS_ERRORS[code] for code in error.problem.codes[:1] if code in _SCRAPYS_ERRORS)
    return next(known, exceptions.IgnoreRequest)(str(error))


def _ours(error: Exception) -> CrawlError | None:
    return next((one for one in (error, error.__cause__) if isinstance(one, CrawlError)), None)


def _prepare_for_browser(meta: dict[str, Any], crawler: Crawler) -> None:
    """Fill in what scrapy-playwright would take from the spider and its settings, and refuse what cannot work."""
    named = crawler.settings.getdict("PLAYWRIGHT_CONTEXTS").get(meta.get("playwright_context", "default"))
    options = meta["playwright_context_kwargs"] = named or meta.get("playwright_context_kwargs") or {}
    for given, refused in ((meta, _REFUSED_META), (options, _REFUSED_CONTEXT_OPTIONS)):
        for name in filter(given.get, refused):
            cause = "{name} is not supported in the browser"
            raise CrawlError(problem("not-in-browser", cause, refused[name], name=name))
    meta["playwright_page_event_handlers"] = {
        event: getattr(crawler.spider, handler) if isinstance(handler, str) else handler
        for event, handler in (meta.get("playwright_page_event_handlers") or {}).items()
    }


class SitePipeline:
    """It comes before the project's pipelines."""

    def process_item(self, item: Any) -> Any:
        return DictItem(item) if type(item) is dict else item
