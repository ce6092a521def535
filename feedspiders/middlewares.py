"""What puts an ordinary Scrapy spider under its site's fetch keys, and notes its failures and its items' order."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from feedspiders.errors import CrawlError, WallError, describe_exception
from feedspiders.extract.page import Page
from feedspiders.fetch.answers import http_error
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.threads import off_loop

# In `request.meta`: the request has passed the middlewares of an ordinary spider's own crawler.
IS_ORDINARY = "_feedspiders_ordinary"
# Also there: how the request was reached. (0, 2) is the third request from the page of the first start request.
ROUTE = "_feedspiders_route"


class SiteCrawler(Crawler):
    """Runs an ordinary spider for one site."""

    fetcher: Fetcher
    failures: list[CrawlError]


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
        if response.status >= 400 and not self._is_expected(request, response.status):
            self._crawler.failures.append(http_error(response))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, CrawlError):
            exception = CrawlError(f"{request.url} failed: {str(exception) or describe_exception(exception)}")
        self._crawler.failures.append(exception)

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
        from feedspiders.extract.walls import wall_on

        if not isinstance(response, HtmlResponse) or response.status >= 300:
            return None
        wall = wall_on(Page(response.url, response.text, limits=self._crawler.fetcher.limits))
        return WallError(f"{response.url} shows {wall.phrase}") if wall else None


def _routed(output: Any, route: tuple[int, ...]) -> Any:
    if isinstance(output, Request):
        output.meta[ROUTE] = route
    return output


class SiteDownloadHandler(BaseDownloadHandler):
    """Sends each request through the site's fetcher: robots.txt, the delay, the session, the guards and the browser."""

    async def download_request(self, request: Request) -> Response:
        assert isinstance(self.crawler, SiteCrawler)
        return await self.crawler.fetcher.send(request)
