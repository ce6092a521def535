"""Each module's flows run in Chromium, against one running service."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from feedspiders.actions.editing import add_site
from feedspiders.fetch.browser.task import find_browser
from tests.service.serving import serving
from tests.support.pages import STORY
from tests.support.workspace import Workspace, eventually
from tests.web.chromium.steps import NEWS

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    workspace.env["TOWN_TOKEN"] = "not-for-strangers"
    workspace.write_sites({"delay": 0, "private": False, "headers": {"X-Token": "${TOWN_TOKEN}"}})
    return workspace


@pytest.fixture(scope="module")
def served(folder):
    with serving(folder) as service:
        yield service


# Playwright runs an event loop in this thread, which must be gone before another module's tests start theirs.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def page(browser, served):
    with browser.new_context(base_url=served.origin, permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        errors = []
        context.on("weberror", lambda failure: errors.append(failure.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def name(request):
    """A site's name that no other test has."""
    return re.sub(r"[\W_]+", "-", request.node.name)[5:100].strip("-")


@pytest.fixture
def crawled(folder, served, website, name):
    """Adds the site `name` with a page of its own, waits for its first crawl, and gives the path of its page."""

    def add(body=NEWS, **keys):
        definition = {"url": website.serve("/", body), "dynamic": False, **STORY, **keys}
        add_site(folder.home, name, {key: value for key, value in definition.items() if value is not None})
        eventually(lambda: served.get(f"/api/sites/{name}").json()["status"]["outcome"])
        return f"/sites/{name}"

    return add
