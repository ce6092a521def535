"""The whole path from definition to feed, in this process and on a clock that the test sets."""

import asyncio
from datetime import UTC, datetime
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy.http import Response

from feedspiders.crawl.visit import Visit
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.pacing import Hosts
from feedspiders.limits import Limits
from feedspiders.site import parse_site
from feedspiders.store.histories import read_history
from feedspiders.store.publishing import publish
from tests.support.pages import STORY
from tests.support.website import Pages
from tests.support.workspace import QUICK, Folder

START = datetime(2026, 6, 15, 12, tzinfo=UTC).timestamp()
HOUR, DAY = 3600, 86400


class Offline(Folder):
    """One site, "town", whose pages are in `web`. Each crawl is an hour after the last."""

    def __init__(self, root):
        super().__init__(root)
        self.web = Pages("https://town.example")
        self.now = START - HOUR
        self.limits = Limits()
        self.definition = {"url": self.web.origin + "/", **STORY}

    def define(self, **keys):
        """Add keys to the definition; None takes one out."""
        self.definition = {key: value for key, value in (self.definition | keys).items() if value is not None}

    def detect(self, **keys):
        self.define(**dict.fromkeys(STORY) | keys)

    def new_visit(self, force=False, code=None):
        site = parse_site("town", self.definition, QUICK)
        history = read_history(self.home, "town")
        fetcher = Fetcher(
            site, self._download, Hosts(), self.limits, {"User-Agent": "test"}, history.notes.robots, now=self.now
        )
        return Visit(history, fetcher, self.now, force, code)

    def visit(self, force=False, code=None):
        return asyncio.run(self.new_visit(force, code).run())

    def crawl(self, page=None, after=HOUR, force=False, code=None, **keys):
        """Serve `page` at the site's root, change `keys`, crawl, and give the record with its problems in words."""
        if page is not None:
            self.web.serve("/", page)
        self.define(**keys)
        self.now += after
        record = publish(self.home, self.visit(force, code)).record
        return replace(record, message=str(record.message), doubt=str(record.doubt), notice=str(record.notice))

    @property
    def entries(self):
        return read_history(self.home, "town").entries

    @property
    def notes(self):
        return read_history(self.home, "town").notes

    @property
    def guids(self):
        return [entry.guid for entry in self.entries]

    def entry(self, title):
        (found,) = [entry for entry in self.entries if entry.title == title]
        return found

    async def _download(self, request):
        path = urlsplit(request.url)._replace(scheme="", netloc="").geturl()
        status, headers, body, _ = self.web.answer(
            request.method, path, request.headers.to_unicode_dict(), request.body
        )
        return Response(request.url, status, headers, body)
