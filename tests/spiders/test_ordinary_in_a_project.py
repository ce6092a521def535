"""A project as `scrapy startproject` makes it, as a home."""

import socket

import pytest

from tests.support.pages import STORY, html, stories

SETTINGS = """
from feedspiders.settings import *

SPIDER_MODULES = ["shop.spiders"]
COMMANDS_MODULE = "shop.commands"
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 1
ITEM_PIPELINES = {"shop.parts.Titles": 300}
DOWNLOADER_MIDDLEWARES = {"shop.parts.Sign": 543}
PLAYWRIGHT_CONTEXTS = {"wide": {"viewport": {"width": 1777, "height": 600}}}
"""
PARTS = """
import scrapy


class Ware(scrapy.Item):
    name, title, href, listed = (scrapy.Field() for _ in range(4))


class Titles:
    def open_spider(self, spider):
        self.mark = spider.name == "wares" and spider.mark

    def process_item(self, item, spider):
        item["title"] = item["name"] + self.mark if isinstance(item, Ware) else item.title.upper()
        return item


class Sign:
    def process_request(self, request, spider):
        request.headers["X-Spider"] = spider.mark if request.meta.get("site") != "plain" else ""
"""
SPIDER = """
import scrapy
from scrapy_playwright.page import PageMethod
from shop.parts import Ware


class Wares(scrapy.Spider):
    name, mark = "wares", "!"

    def parse(self, response):
        for link in response.css("h2 a"):
            yield Ware(name=link.css("::text").get(), href=link.attrib["href"], listed="4 May 2026")

    def failed(self, failure):
        yield {"title": failure.type.__name__}
"""


@pytest.fixture
def project(workspace, website):
    """Call it with more methods for the spider, and more keys for its site."""

    def write(methods="", settings="", **keys):
        files = {"settings": SETTINGS + settings, "parts": PARTS, "spiders/wares": SPIDER + methods}
        for name, code in (dict.fromkeys(("__init__", "spiders/__init__", "commands/__init__"), "") | files).items():
            (workspace.root / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace.root / f"shop/{name}.py").write_text(code)
        (workspace.root / "scrapy.cfg").write_text("[settings]\ndefault = shop.settings\n")
        plain = {"url": website.serve("/plain", stories("Quay")), **STORY}
        workspace.write_sites(town={"url": website.origin + "/", "spider": "wares", **keys}, plain=plain)

    website.serve("/", stories("Bell", "Rope"))
    return write


def starting_with(*requests):
    return "\n    async def start(self):\n" + "".join(f"        yield scrapy.Request({one})\n" for one in requests)


def test_its_pipelines_and_middlewares_get_its_own_spider_and_items(workspace, website, project):
    project()
    output = workspace.cli("crawl").output
    assert (workspace.titles(), workspace.titles("plain")) == (["Bell!", "Rope!"], ["QUAY"])
    assert website.calls_to("/")[0].headers["x-spider"] == "!"
    assert '"templates": {"link": "{href}"}' in output and "no date, but listed could serve" in output


def test_scrapys_own_crawl_command_writes_the_feed_and_fails_with_the_site(workspace, website, project):
    project()
    assert workspace.run("scrapy", "crawl", "wares", "-a", "mark=?").returncode == 0
    assert workspace.titles() == ["Bell?", "Rope?"]
    website.serve("/", status=404)
    assert workspace.run("scrapy", "crawl", "wares").returncode == 1


def test_scrapy_parse_still_gets_the_spider_itself(workspace, website, project):
    project(settings="DOWNLOADER_MIDDLEWARES = {}")
    assert "Bell" in workspace.run("scrapy", "parse", "--spider", "wares", website.origin + "/").stdout


def test_timeouts_are_tried_again_and_errbacks_get_scrapys_exceptions(workspace, website, neighbour, project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        slow, closed = website.serve("/slow", wait=5), f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        requests = (f"'{slow}', meta={{'download_timeout': 1}}", f"'{closed}'", f"'{neighbour.origin}'")
        project(starting_with(*(f"{one}, errback=self.failed" for one in requests)), robots=False)
        workspace.cli("crawl", "town")
    assert sorted(workspace.titles()) == ["DOWNLOADCONNECTIONREFUSEDERROR", "DOWNLOADTIMEOUTERROR", "IGNOREREQUEST"]
    assert len(website.calls_to("/slow")) == 3


def test_a_spider_for_scrapy_playwright_works_as_written_or_is_refused_by_name(workspace, website, project):
    script = """const add = name => document.body.innerHTML += `<h2><a href="/${name}">${name}</a></h2>`;
        add(innerWidth + "é"); const more = () => fetch("/late").then(() => add("Late"))"""
    url = website.serve("/app", f"<body><script>{script}</script>", content_type="text/html")
    website.serve("/late", html(""), wait=1)
    methods = "[PageMethod('goto', 'URL', wait_until='commit'), PageMethod('evaluate', 'void more()'), WAIT]"
    methods = methods.replace("URL", url).replace("WAIT", "PageMethod('wait_for_load_state', 'networkidle')")
    named = f"'playwright': True, 'playwright_context': 'wide', 'playwright_page_methods': {methods}"
    requests = (
        f"'{url}', headers={{'X-Own': 'yes'}}, meta={{{named}}}",
        f"'{url}?2', meta={{'playwright': True, 'playwright_context_kwargs': {{'user_data_dir': 'profile'}}}}",
    )
    project(starting_with(*requests) + "    custom_settings = {'PLAYWRIGHT_MAX_CONTEXTS': 1}\n")
    output = workspace.cli("crawl", "town").output
    assert workspace.titles() == ["1777é!", "Late!"] and website.calls_to("/app")[0].headers["x-own"] == "yes"
    assert "user_data_dir is not supported" in output and "PLAYWRIGHT_MAX_CONTEXTS is refused" in output


def test_a_reactor_that_cannot_work_is_refused_by_name(workspace, project):
    project(settings="TWISTED_REACTOR = 'twisted.internet.selectreactor.SelectReactor'")
    done = workspace.cli("crawl")
    assert done.returncode == 2 and "TWISTED_REACTOR" in done.output
