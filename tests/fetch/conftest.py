import asyncio
import ssl

import pytest
import trustme
from scrapy import Spider
from scrapy.crawler import Crawler

from feedspiders.fetch import addresses
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.handler import GuardedDownloadHandler
from feedspiders.fetch.pacing import Hosts
from feedspiders.limits import Limits
from feedspiders.site import parse_site
from tests.support.workspace import QUICK


class Client:
    """Fetchers on the real download handler, in this process and without Scrapy's engine."""

    def __init__(self, runner):
        self.run = runner.run
        self.handler = GuardedDownloadHandler(Crawler(Spider))

    def fetcher(self, url, session_file=None, now=None, **keys):
        site = parse_site("town", {"url": url, "robots": False, **keys}, QUICK)
        download = self.handler.download_request
        return Fetcher(site, download, Hosts(), Limits(), {"User-Agent": "test"}, {}, session_file, now)

    def get(self, url, **keys):
        """The URL's document, as one crawl of a site with these keys gets it."""
        return self.run(self.fetcher(url, **keys).get(url))


@pytest.fixture
def client():
    addresses._system_proxies.cache_clear()
    with asyncio.Runner() as runner:
        made = Client(runner)
        yield made
        runner.run(made.handler.close())
    addresses._system_proxies.cache_clear()


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority):
    """A server's context for 127.0.0.1, signed by an authority that nobody trusts by default."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context
