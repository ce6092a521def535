"""A user's own Scrapy settings work, or are refused by name."""

import pytest
from scrapy.settings import Settings

from feedspiders.components import check_download_handlers, keep_needed_components, refused_settings
from feedspiders.errors import UsageError
from feedspiders.fetch.handler import GuardedDownloadHandler
from tests.support.pages import STORY, stories
from tests.support.workspace import eventually


def settings_with(**own):
    settings = Settings()
    settings.setmodule("feedspiders.settings")
    settings.setdict(own)
    return settings


def components(**own):
    settings = settings_with(**own)
    keep_needed_components(settings, stands_in=False)
    return " ".join([*settings["DOWNLOADER_MIDDLEWARES_BASE"], *settings["EXTENSIONS_BASE"]])


@pytest.mark.parametrize(
    ("switch", "component"),
    [
        ("HTTPCACHE_ENABLED", "HttpCache"),
        ("AUTOTHROTTLE_ENABLED", "AutoThrottle"),
        ("MEMUSAGE_LIMIT_MB", "MemoryUsage"),
    ],
)
def test_a_component_runs_once_its_switch_is_set(switch, component):
    assert component in components(**{switch: 1}) and component not in components()


@pytest.mark.parametrize("own", [{"RETRY_TIMES": 9}, {"ROBOTSTXT_OBEY": False}, {"CLOSESPIDER_ITEMCOUNT": 1}])
def test_a_setting_that_the_crawl_cannot_follow_is_refused_by_name(own):
    (refusal,) = refused_settings(settings_with(**own))
    assert next(iter(own)) in refusal


def test_a_setting_that_asks_for_what_happens_anyway_is_not_refused():
    assert not list(refused_settings(settings_with(ROBOTSTXT_OBEY=True, COOKIES_ENABLED=True, DOWNLOAD_DELAY=2)))


def test_a_download_handler_must_keep_the_guard():
    class Mine(GuardedDownloadHandler):
        pass

    check_download_handlers(settings_with(DOWNLOAD_HANDLERS={"https": Mine}))
    with pytest.raises(UsageError, match="private addresses"):
        check_download_handlers(
            settings_with(DOWNLOAD_HANDLERS={"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"})
        )


@pytest.fixture
def town(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY, "robots": False})


def test_the_http_cache_lies_in_the_home_from_any_folder(workspace, website, town, tmp_path_factory):
    workspace.write_settings("HTTPCACHE_ENABLED = True")
    for _ in range(2):
        workspace.run("feedspiders", "crawl", "--force", cwd=tmp_path_factory.mktemp("elsewhere"))
    assert (workspace.titles(), website.paths) == (["A"], ["/"])


def test_a_middleware_knows_the_site_and_its_refusal_is_the_message(workspace, town):
    workspace.write_settings("""
from scrapy.exceptions import IgnoreRequest

class Gate:
    def process_request(self, request):
        raise IgnoreRequest(request.meta["site"] + " is closed today")

DOWNLOADER_MIDDLEWARES = {Gate: 500}
""")
    assert "town is closed today" in workspace.cli("crawl").output


def test_a_refused_setting_stops_no_feed(workspace, town):
    done = workspace.scrapy_crawl("-s", "CLOSESPIDER_ITEMCOUNT=1")
    assert "CLOSESPIDER_ITEMCOUNT is refused" in done.output and workspace.titles() == ["A"]


def test_settings_that_cannot_be_loaded_are_named_with_their_line(workspace, town):
    workspace.write_settings("DOWNLOAD_DELAY = slowly")
    done = workspace.cli("crawl")
    assert done.returncode == 2 and "NameError" in done.output and "mine.py, line 2" in done.output


def test_a_component_that_cannot_be_loaded_is_not_taken_for_an_empty_home(workspace, town):
    workspace.write_settings('SPIDER_MIDDLEWARES = {"mine.Missing": 500}')
    done = workspace.cli("crawl")
    assert done.returncode == 2 and "Missing" in done.output and "No site" not in done.output


def test_a_held_lock_keeps_no_other_site_waiting(workspace, website):
    held, other = website.serve("/", stories("A")), website.serve("/other", stories("B"), wait=1)
    workspace.write_sites(town={"url": held, **STORY}, other={"url": other, **STORY})
    with workspace.start("scrapy", "crawl", "selector2rss") as crawl:
        with workspace.home.locked("town"):
            eventually(lambda: "other: ok" in crawl.log.read_text(), 45)
        assert crawl.wait(60) == 0
    assert workspace.titles() == ["A"]
