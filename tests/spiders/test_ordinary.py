"""Spiders that know nothing of feedspiders, as a site's `spider`."""

import json

import pytest

from tests.support.pages import html, stories, story

SPIDER = """
import scrapy


class Follower(scrapy.Spider):
    name = "follower"
    suffix = ""

    def parse(self, response):
        yield from response.follow_all(css="h2 a", callback=self.read)

    def read(self, response):
        title = response.css("h1::text").get().strip() + self.suffix
        yield {"title": title, "link": "?utm_source=x", "date": response.css("time::text").get(), "ward": "North"}
        yield {"title": title, "link": response.url}
"""
CRAWL_SPIDER = """
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Story(scrapy.Item):
    headline = scrapy.Field()
    link = scrapy.Field()


class OwnPipeline:
    def process_item(self, item):
        return {"title": item["headline"].upper(), "link": item["link"]}


class Follower(CrawlSpider):
    name = "follower"
    start_urls = ["START"]
    rules = [Rule(LinkExtractor(allow="/story/"), callback="read")]
    custom_settings = {"ITEM_PIPELINES": {OwnPipeline: 1}}

    def read(self, response):
        yield Story(headline=response.css("h1::text").get(), link=response.url)
"""


@pytest.fixture
def town(workspace, website):
    workspace.write_spider("follower", SPIDER)
    for day, name in enumerate("ab", 1):
        website.serve(f"/story/{name}", html(f"<h1>Story {name}</h1><time>{day} May 2026</time>"))
    site = {"url": website.serve("/", stories("A", "B")), "spider": "follower"}
    workspace.write_sites(town=site)
    return site


def test_its_items_are_cleaned_filtered_and_listed_once(workspace, website, town):
    workspace.write_sites(
        town=town | {"templates": {"title": "{title} ({ward})"}, "include": "(north)", "exclude": "story a"}
    )
    assert workspace.cli("crawl").returncode == 0
    (entry,) = workspace.feed().entries
    assert (entry.title, entry.link, entry.published_parsed[:3]) == (
        "Story b (North)",
        website.origin + "/story/b",
        (2026, 5, 2),
    )


def test_scrapy_crawl_passes_it_its_arguments_and_exports_cleaned_items(workspace, town):
    assert workspace.run("scrapy", "crawl", "follower", "-a", "suffix=!", "-O", "items.json").returncode == 0
    assert workspace.titles() == ["Story b!", "Story a!"]
    assert [item["site"] for item in json.loads((workspace.root / "items.json").read_text())] == ["town", "town"]


def test_a_crawl_spider_keeps_its_start_urls_and_its_own_pipeline(workspace, website, town):
    workspace.write_spider("follower", CRAWL_SPIDER.replace("START", website.serve("/own", stories("A"))))
    workspace.cli("crawl")
    assert workspace.titles() == ["STORY A"] and not website.calls_to("/")


def test_it_runs_under_the_sites_headers_robots_and_guard(workspace, website, neighbour, town):
    website.serve("/robots.txt", "User-agent: *\nDisallow: /story/b")
    website.serve("/moved", status=302, Location=neighbour.serve("/inside", html("<h1>Inside</h1>")))
    website.serve("/", stories("A", "B", story("Moved", "/moved")))
    workspace.write_sites(town=town | {"headers": {"X-Key": "k"}})
    assert "partial" in workspace.cli("crawl").output
    assert (workspace.titles(), neighbour.calls, website.calls_to("/story/b")) == (["Story a"], [], [])
    assert website.calls_to("/story/a")[0].headers["x-key"] == "k"


def test_a_secret_that_a_page_repeats_reaches_neither_the_feed_nor_the_log(workspace, website, town):
    workspace.env["KEY"] = "k3y-0f-the-town"
    website.serve("/story/a", html("<h1>Hello k3y-0f-the-town</h1>"))
    workspace.write_sites(town=town | {"headers": {"X-Key": "${KEY}"}})
    log = workspace.run("scrapy", "crawl", "follower", "-L", "DEBUG").output
    assert "Hello REDACTED" in workspace.titles() and "Hello" in log and "k3y-0f" not in log


def test_the_projects_middleware_sees_each_request_once_with_its_site(workspace, website, town):
    workspace.write_settings("""
class Stamp:
    def process_request(self, request):
        request.headers["X-Seen"] = (request.headers.get("X-Seen") or b"") + request.meta["site"].encode()

DOWNLOADER_MIDDLEWARES = {Stamp: 500}
""")
    workspace.cli("crawl")
    assert {call.headers["x-seen"] for call in website.calls} == {"town"}


def test_a_callback_that_raises_is_named_and_its_item_stays(workspace, website, town):
    workspace.write_sites(town=town | {"retention": 0})
    workspace.cli("crawl")
    website.serve("/story/a", html("<p>No heading</p>"))
    output = workspace.cli("crawl").output
    assert "partial" in output and "follower.py, line 13" in output and len(workspace.titles()) == 2


def test_it_fails_when_no_item_came(workspace, website, town):
    website.serve("/", status=404)
    done = workspace.cli("crawl")
    assert done.returncode == 1 and "404" in done.output and workspace.status()["outcome"] == "failed"


def test_the_generic_spider_says_that_it_leaves_the_site_out(workspace, website, town):
    done = workspace.scrapy_crawl()
    assert done.returncode == 0 and "town: left out" in done.output and not website.calls


def test_without_a_site_it_runs_as_in_any_project(workspace, website, town):
    workspace.write_spider("follower", CRAWL_SPIDER.replace("START", town["url"]))
    workspace.write_sites()
    output = workspace.run("scrapy", "crawl", "follower", "-O", "items.json").output
    assert "no feed is written" in output and len(json.loads((workspace.root / "items.json").read_text())) == 2


WALL = html("<h1>Checking your browser before you continue</h1>")


def test_undated_items_keep_the_order_of_their_links_and_limit_takes_the_first(workspace, website, town):
    for name in "abcde":
        website.serve(f"/story/{name}", html(f"<h1>{name}</h1>"), wait=0.3 * (name == "a"))
    website.serve("/", stories(*"ABCDE"))
    workspace.write_sites(town=town | {"limit": 3})
    workspace.cli("crawl")
    assert workspace.titles() == ["a", "b", "c"]


def test_a_wall_is_named_and_gives_no_item(workspace, website, town):
    workspace.cli("crawl")
    website.serve("/story/a", WALL)
    output = workspace.cli("crawl").output
    assert "partial" in output and "browser check" in output and workspace.titles() == ["Story b", "Story a"]


def test_start_requests_and_the_sites_arguments_are_used(workspace, website, town):
    method = "\n    def start_requests(self):\n        yield scrapy.Request(self.page, self.read)\n"
    workspace.write_spider("follower", SPIDER + method)
    workspace.write_sites(town=town | {"spider_arguments": {"page": website.origin + "/story/b"}})
    workspace.cli("crawl")
    assert workspace.titles() == ["Story b"]


def test_a_spider_that_gives_up_is_partial(workspace, town):
    workspace.write_spider("follower", SPIDER + '        raise scrapy.exceptions.CloseSpider("banned")\n')
    output = workspace.cli("crawl").output
    assert "partial" in output and '"banned"' in output


def test_values_as_loaders_and_apis_give_them(workspace, website, town):
    item = (
        '{"title": ["Bridge ", "opens"], "url": b"/b", "author": [{"name": "Kim"}, "Lee"], "categories": [["x", "y"]]}'
    )
    workspace.write_spider("follower", SPIDER + f"\n    def parse(self, response):\n        yield {item}\n")
    workspace.cli("crawl")
    (entry,) = workspace.feed().entries
    assert (entry.title, entry.link, entry.author) == ("Bridge opens", website.origin + "/b", "Kim, Lee")
    assert [tag.term for tag in entry.tags] == ["x", "y"]


def test_a_pipeline_that_an_add_on_installs_runs_once(workspace, town):
    workspace.write_settings("""
class Mark:
    def process_item(self, item):
        item["title"] += "!"
        return item

class AddOn:
    def update_settings(self, settings):
        settings["ITEM_PIPELINES"][Mark] = 100

ADDONS = {AddOn: 1}
""")
    workspace.cli("crawl")
    assert workspace.titles() == ["Story b!", "Story a!"]


def test_items_that_lost_their_titles_in_a_redesign_are_not_published(workspace, website, town):
    parse = """
    def parse(self, response):
        for card in response.css("div.story"):
            yield {"title": card.css("h2 a::text").get(), "link": card.css("a::attr(href)").get()}
"""
    workspace.write_spider("follower", SPIDER + parse)
    workspace.cli("crawl")
    website.serve("/", stories("C", "A", "B").replace("<h2>", '<a href="/by/kim">Kim</a><h3>').replace("/h2", "/h3"))
    assert (workspace.cli("crawl").returncode, workspace.titles()) == (1, ["A", "B"])


def test_cookies_need_no_list_of_public_suffixes_from_the_web(workspace):
    code = "import feedspiders.settings, tldextract; print(tldextract.TLDExtract().suffix_list_urls)"
    assert workspace.run("python", "-c", code).stdout.strip() == "()"
