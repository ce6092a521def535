"""Whole crawls of several sites, with their merged feeds, health and messages, in this process."""

import asyncio
import time

import pytest

from feedspiders.crawl.run import CrawlRun
from feedspiders.crawl.visit import Visit
from feedspiders.errors import FeedspidersError
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.pacing import Hosts
from feedspiders.health.status import status_of
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import read_history
from feedspiders.store.publishing import publish
from tests.support.offline import HOUR, Offline
from tests.support.pages import STORY, stories


class Runs(Offline):
    """The time of day is `now`."""

    def __init__(self, root, monkeypatch):
        super().__init__(root)
        monkeypatch.setattr(time, "time", lambda: self.now)

    def site(self, path, *titles, **keys):
        """Serve a list, and give a definition for it."""
        return {"url": self.web.serve(f"/{path}", stories(*titles)), **STORY, **keys}

    def begin(self, *names, due=False, after=HOUR):
        """A run whose sites are published, and that is yet to finish."""
        self.now += after
        run = CrawlRun(self.home, self.limits)
        for site in run.plan(list(names), None, due, force=False):
            history = read_history(self.home, site.name)
            try:
                fetcher = Fetcher(
                    site, self._download, Hosts(), self.limits, {"User-Agent": "test"}, history.notes.robots
                )
                run.succeed(site, publish(self.home, asyncio.run(Visit(history, fetcher, self.now).run())))
            except FeedspidersError as error:
                run.fail(site.name, error)
        return run

    def run(self, *names, **options):
        """The results by name."""
        run = self.begin(*names, **options)
        run.finish()
        return {result.name: result for result in run.results}

    def status(self, name):
        return status_of(self.home, Definitions.read(self.home.sites_file), name)

    @property
    def alerts(self):
        """Oldest first."""
        return self.titles("_health")[::-1]


@pytest.fixture
def runs(tmp_path, monkeypatch):
    return Runs(tmp_path, monkeypatch)
