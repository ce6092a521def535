import json
from itertools import pairwise

import pytest

from feedspiders.importers.adding import add_sites
from feedspiders.importers.file_kinds import translate_file
from feedspiders.limits import Limits
from feedspiders.site.definitions import Definitions


class Mover:
    """Imports files into the offline home, and crawls what came in."""

    def __init__(self, offline):
        self.offline, self.home = offline, offline.home

    def take(self, content, name="town.yml"):
        """The arrivals. Whatever came in is valid."""
        path = self.home.root / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        arrivals = add_sites(self.home, translate_file(path, Limits()).sites)
        assert Definitions.read(self.home.sites_file).validate()[1] == []
        return arrivals

    @property
    def sites(self):
        return json.loads(self.home.sites_file.read_text())["sites"]

    def whole(self, content):
        """The definition of a file's one site, which must not be paused."""
        (arrival,) = self.take(content)
        assert arrival.site.missing == []
        return self.sites[arrival.name]

    def missing(self, content):
        """The warning for a file's one site, which must be paused."""
        (arrival,) = self.take(content)
        assert self.sites[arrival.name]["enabled"] is False
        return "; ".join(arrival.site.missing)

    def entries(self, content, page):
        self.offline.definition = self.whole(content)
        record = self.offline.crawl(page if isinstance(page, str) else json.dumps(page))
        assert record.outcome == "ok", record.message
        return self.offline.entries

    def counts(self, content, first, *pages):
        """How many items each of the later pages adds to a file's one site."""
        self.offline.definition = self.whole(content)
        sizes = [self.offline.crawl(page) and len(self.offline.entries) for page in (first, *pages)]
        return [after - before for before, after in pairwise(sizes)]


@pytest.fixture
def mover(offline):
    return Mover(offline)
