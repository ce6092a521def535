import time

import pytest
from starlette.testclient import TestClient

from feedspiders.service.scheduler import Scheduler
from feedspiders.service.scrapyd_nodes import ScrapydNode
from feedspiders.web.access import Gatekeeper
from feedspiders.web.server import create_app
from tests.support.offline import HOUR
from tests.support.pages import stories
from tests.support.workspace import QUICK, unused_port


@pytest.fixture
def visit(offline):
    """Gives a client of the routes, over a home with the crawled site "town". The scheduler does not run."""

    def client(password="", defaults=QUICK, others=None, base_path="", **keys):
        offline.now = time.time() - HOUR
        offline.crawl(stories("Fair", "Flood"), formats=["atom", "json", "rdf"])
        offline.write_sites(defaults, town=offline.definition | keys, **others or {})
        scheduler = Scheduler(offline.home, [ScrapydNode(f"http://127.0.0.1:{unused_port()}")])
        app = create_app(scheduler, Gatekeeper(scheduler.statuses, password, "127.0.0.1", base_path))
        return TestClient(app, "http://localhost")

    return client
