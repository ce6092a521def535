"""What puts an ordinary Scrapy spider under its site's fetch keys, and notes its failed requests."""

from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from feedspiders.errors import CrawlError, describe_exception
from feedspiders.fetch.answers import http_error
from feedspiders.fetch.fetcher import Fetcher

# In `request.meta`: the request has passed the middlewares of an ordinary spider's own crawler.
IS_ORDINARY = "_feedspiders_ordinary"


class SiteCrawler(Crawler):
    """Runs an ordinary spider for one site."""

    fetcher: Fetcher
    failures: list[str]


class SiteMiddleware:
    """The outermost downloader middleware, so it sees a request's end after all redirects and retries."""

    def __init__(self, crawler: SiteCrawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: SiteCrawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        fetcher = self._crawler.fetcher
        request.meta.update({"site": fetcher.site.name, IS_ORDINARY: True})
        if not fetcher.may_cache(request):
            request.meta["dont_cache"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status >= 400 and not self._is_expected(request, response.status):
            self._crawler.failures.append(str(http_error(response)))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        is_explained = isinstance(exception, CrawlError)
        self._crawler.failures.append(
            str(exception)
            if is_explained
            else f"{request.url} failed: {str(exception) or describe_exception(exception)}"
        )

    def _is_expected(self, request: Request, status: int) -> bool:
        """Whether the spider asked to be given answers with this status, in one of Scrapy's ways."""
        settings, meta = self._crawler.settings, request.meta
        allowed = getattr(self._crawler.spider, "handle_httpstatus_list", settings.getlist("HTTPERROR_ALLOWED_CODES"))
        takes_all = meta.get("handle_httpstatus_all") or settings.getbool("HTTPERROR_ALLOW_ALL")
        return takes_all or status in meta.get("handle_httpstatus_list", allowed)


class SiteDownloadHandler(BaseDownloadHandler):
    """Sends each request through the site's fetcher: robots.txt, the delay, the session, the guards and the browser."""

    async def download_request(self, request: Request) -> Response:
        assert isinstance(self.crawler, SiteCrawler)
        return await self.crawler.fetcher.send(request)
