"""Real spiders and commands that use the fetcher's browser and login."""

import json

import pytest

from tests.fetch.members import Members
from tests.support.pages import STORY, html

ORDINARY = """
import scrapy
from scrapy_playwright.page import PageMethod

class Own(scrapy.Spider):
    name = "own"

    def parse(self, response):
        retitle = PageMethod("evaluate", "document.querySelector('h1').append(' and more')")
        meta = {"playwright": True, "playwright_page_methods": [retitle]}
        yield from response.follow_all(css="h2 a", callback=self.parse_story, meta=meta)

    def parse_story(self, response):
        yield {"title": response.css("h1").xpath("string()").get(), "link": response.url}
"""
RECORDER = """
import dataclasses, json, pathlib
from feedspiders.history.model import History
from feedspiders.site import parse_site
from feedspiders.spiders.selector2rss import FeedSpider

class Recorder(FeedSpider):
    name = "recorder"

    async def start(self):
        site = parse_site("town", {"url": URL, "delay": 0, "headers": {"X-Own": "1"}})
        document = await self.fetcher_for(site, History.new()).render(URL, lambda _, html: html.count("<iframe"))
        answers = [dataclasses.asdict(answer) for answer in document.api_answers]
        frames = document.page.css("iframe::attr(src)").getall()
        pathlib.Path("seen.json").write_text(json.dumps([answers, frames]))
        return
        yield
"""


def add_spider(workspace, code):
    (workspace.root / "spiders").mkdir()
    (workspace.root / "spiders" / "own.py").write_text(code)


def test_an_ordinary_spider_is_logged_in_also_in_the_browser(workspace, website):
    members = Members(website)
    members.guard("/story/a", lambda: html("<h1></h1><script>document.querySelector('h1').append('Built')</script>"))
    add_spider(workspace, ORDINARY)
    workspace.write_sites({"delay": 0}, town={"url": members.url, "login": members.login, "spider": "own"})
    workspace.cli("crawl")
    assert (workspace.titles(), len(members.logins)) == (["Built and more"], 1)


def test_a_rendered_page_has_its_api_answers_and_frames(workspace, website):
    website.serve("/api", '{"rows": []}', content_type="application/json")
    website.serve("/note", "plain words", content_type="text/plain")
    script = """const headers = {"Content-Type": "application/json", "Authorization": "token"};
        fetch("/note").then(() => fetch("/api", {method: "POST", body: "[1]", headers}))
          .then(answer => answer.json())
          .then(() => document.body.append(Object.assign(document.createElement("iframe"), {src: "/board"})))"""
    add_spider(workspace, f"URL = {website.serve('/', html(f'<script>{script}</script>'))!r}\n{RECORDER}")
    workspace.write_sites()
    output = workspace.run("scrapy", "crawl", "recorder").output
    assert (workspace.root / "seen.json").exists(), output
    (answer,), frames = json.loads((workspace.root / "seen.json").read_text())
    assert answer.pop("headers")["Content-Type"] == "application/json"
    request = {"url": website.origin + "/api", "method": "POST", "request_body": "[1]"}
    assert answer == request | {"text": '{"rows": []}'}
    assert frames == ["/board"]


def test_a_preview_uses_the_saved_sites_session(workspace, website):
    members = Members(website)
    workspace.write_sites(town={"url": members.url, "login": members.login, **STORY})
    workspace.cli("crawl")
    items = json.loads(workspace.cli("preview", "town", "--json").stdout)["items"]
    assert ([item["title"] for item in items], len(members.logins)) == (["A"], 1)


@pytest.mark.parametrize("command", ["remove", "reset"])
def test_the_session_goes_with_its_site(workspace, website, command):
    members = Members(website)
    workspace.write_sites(town={"url": members.url, "login": members.login, **STORY})
    workspace.cli("crawl")
    assert workspace.home.session_file("town").exists()
    done = workspace.cli(command, "town")
    assert not workspace.home.session_file("town").exists(), done.output
