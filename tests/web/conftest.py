import pytest
from starlette.testclient import TestClient

from feedspiders.service.nodes import Node
from feedspiders.service.scheduler import Scheduler
from feedspiders.web.access import Access
from feedspiders.web.app import create_app
from tests.support.pages import stories
from tests.support.workspace import QUICK, unused_port


@pytest.fixture
def visit(offline):
    """Gives a client of the routes, over a home with the crawled site "town". The scheduler does not run."""

    def client(password="", defaults=QUICK, others=None, **keys):
        offline.crawl(stories("Fair", "Flood"), formats=["atom", "json", "rdf"])
        offline.write_sites(defaults, town=offline.definition | keys, **others or {})
        scheduler = Scheduler(offline.home, [Node(f"http://127.0.0.1:{unused_port()}")])
        return TestClient(create_app(scheduler, Access(scheduler.board, password, "127.0.0.1")), "http://localhost")

    return client
