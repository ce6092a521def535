"""A feed reader that polls the service and notes every broken promise."""

import threading
import time
from collections import Counter, defaultdict

import httpx
from lxml import etree

from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.store.histories import read_history
from tests.soak.clock import true_time
from tests.soak.world import PERKS


class Reader(threading.Thread):
    def __init__(self, address, home, world):
        super().__init__(daemon=True)
        self._client = httpx.Client(base_url=address, timeout=30)
        self._home, self._world = home, world
        self.stopping = threading.Event()
        self.faults = []
        self.polls = 0
        # By site, then by guid: the title and the date.
        self.seen = defaultdict(dict)

    def run(self):
        while not self.stopping.wait(0.2):
            for name in self._world.sites:
                try:
                    self._poll(name)
                    self._compare_with_site(name)
                except Exception as error:
                    self.faults.append(f"{name}: {error!r}")

    def has_seen(self, name, title):
        return any(title == seen for seen, _ in self.seen[name].values())

    def _poll(self, name):
        answer = self._client.get(f"/feeds/{name}.xml")
        self.polls += 1
        if answer.status_code == 404 and not self.seen[name]:
            return
        items = etree.fromstring(answer.raise_for_status().content).findall("channel/item")
        shown = {item.findtext("guid"): (item.findtext("title"), item.findtext("pubDate")) for item in items}
        assert len(shown) == len(items), "a guid is in the feed twice"
        titles, reposts = Counter(title for title, _ in shown.values()), self._world.sites[name].reposts
        assert all(count <= 1 + reposts[title] for title, count in titles.items()), "an item is in the feed twice"
        assert all(title.startswith("Story-number-") for title in titles.keys() - PERKS), "an error became an item"
        assert shown.items() >= self.seen[name].items(), "an item was lost, announced again or dated anew"
        self.seen[name] = shown

    def _compare_with_site(self, name):
        """A good crawl saw whatever the site listed from its start until now."""
        history = read_history(self._home, name)
        if history.record.outcome in GOOD_OUTCOMES:
            certain = self._world.sites[name].listed_throughout(true_time(history.record.last_attempt), time.time())
            assert certain <= {entry.title for entry in history.entries}, "an item that a good crawl saw is missing"
