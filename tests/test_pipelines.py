"""A user's own pipelines and signal handlers, in real crawls."""

import json

import pytest

from tests.support.pages import STORY, stories

IMPORTS = """
import asyncio, dataclasses, json, os
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
"""


@pytest.fixture
def piped(workspace, website):
    """Crawls a page of these titles, with `body` as the `process_item` of a pipeline."""

    def crawl(body, *titles, priority=100, options=()):
        lines = "".join(f"        {line}\n" for line in body.splitlines())
        pipeline = f"class Mine:\n    async def process_item(self, item):\n{lines}        return item\n"
        workspace.write_settings(f"{IMPORTS}{pipeline}ITEM_PIPELINES = {{Mine: {priority}}}\n")
        workspace.write_sites(town={"url": website.serve("/", stories(*titles), ETag=f'"{titles}"'), **STORY})
        return workspace.cli("crawl", *options)

    return crawl


def test_a_slow_pipeline_may_change_and_drop_through_an_adapter(piped, workspace):
    body = """fields = ItemAdapter(item)
await asyncio.sleep(0.2 * (fields["title"] == "First"))
if fields["title"] == "Advert": raise DropItem("an advert")
fields["title"] += "!" """
    piped(body, "First", "Advert", "Last")
    assert workspace.titles() == ["First!", "Last!"]


def test_a_replaced_item_gives_its_guid_date_and_cleaned_markup(piped, workspace):
    piped('item = dataclasses.replace(item, guid="urn:a", date="3 May 2021", description="<script>x</script>Hi")', "A")
    (entry,) = workspace.feed().entries
    assert (entry.id, entry.published_parsed[:3], entry.summary) == ("urn:a", (2021, 5, 3), "Hi")


def test_items_that_a_pipeline_gives_one_guid_are_one_item_for_good(piped, workspace):
    piped('item.guid = "urn:same"', "A", "B")
    first = workspace.feed().entries
    piped('item.guid = "urn:same"', "C")
    assert [(entry.id, entry.published) for entry in workspace.feed().entries] == [("urn:same", first[0].published)]


def test_an_item_whose_link_and_guid_a_pipeline_rewrites_is_known_again(piped, workspace):
    body = 'item.title, item.link, item.guid = "Read this", "https://m.example/1", "x" + item.guid'
    piped(body, "A")
    before = [entry.id for entry in workspace.feed().entries]
    piped(body, "A", options=["--force"])
    assert [entry.id for entry in workspace.feed().entries] == before


@pytest.mark.parametrize("priority", [100, 900])
def test_an_item_whose_pipeline_raises_is_tried_again(piped, workspace, priority):
    body = 'if item.title == "B" and not os.path.exists("mended"): 1 / 0'
    output = piped(body, "B", "A", priority=priority).output
    assert workspace.titles() == ["A"] and "partial" in output and "ZeroDivisionError" in output and "mine.py" in output
    (workspace.root / "mended").touch()
    assert "town: ok" in piped(body, "B", "A", priority=priority).output and workspace.titles() == ["B", "A"]


def test_a_pipeline_that_returns_nothing_is_named(piped):
    assert "each pipeline must return the item" in piped("return", "A").output


def test_a_pipeline_after_the_feeds_own_drops_nothing_from_the_feed(piped, workspace):
    piped('raise DropItem("stored elsewhere")', "A", priority=900)
    assert workspace.titles() == ["A"]


def test_the_signal_comes_after_the_feed_is_written_for_merged_feeds_too(workspace, website):
    workspace.write_settings("""
import json, os
from feedspiders.signals import site_published

class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.heard, site_published)
        return cls()

    @staticmethod
    def heard(site, new_items):
        print(json.dumps([site, [item.title for item in new_items], os.path.exists(f"output/{site}.xml")]))

EXTENSIONS = {Listener: 0}
""")
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY}, all={"merge": ["town"]})
    heard = [json.loads(line) for line in workspace.scrapy_crawl().stdout.splitlines()]
    assert heard == [["town", ["A"], True], ["all", ["A"], True]]


def test_an_item_that_a_spider_middleware_drops_holds_no_site_up(workspace, website):
    workspace.write_settings("""
class Sieve:
    async def process_start(self, start):
        async for item in start:
            if item.title != "B":
                yield item

SPIDER_MIDDLEWARES = {Sieve: 500}
""")
    workspace.write_sites(town={"url": website.serve("/", stories("A", "B")), **STORY})
    workspace.scrapy_crawl()
    assert workspace.titles() == ["A"]


def test_a_pipeline_that_raises_on_closing_costs_no_merged_feed(workspace, website):
    workspace.write_settings("""
import logging

logging.getLogger("scrapy.core.engine").disabled = True

class Mine:
    def close_spider(self):
        raise OSError("the database is gone")

ITEM_PIPELINES = {**ITEM_PIPELINES, Mine: 100}
""")
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY}, all={"merge": ["town"]})
    workspace.scrapy_crawl()
    assert workspace.titles("all") == ["A"]


def test_a_crawl_whose_pipeline_fails_on_every_item_is_failed_and_loses_nothing(piped, workspace):
    body = 'if os.path.exists("broken"): 1 / 0'
    piped(body, "A")
    (workspace.root / "broken").touch()
    output = piped(body, "C", "B").output
    assert "town: failed" in output and "2 items" in output and workspace.titles() == ["A"]
    (workspace.root / "broken").unlink()
    assert "town: ok" in piped(body, "C", "B").output and workspace.titles() == ["C", "B", "A"]


def test_a_slow_disk_does_not_use_up_the_open_files(workspace, website):
    workspace.write_settings("""
import os, resource, time
resource.setrlimit(resource.RLIMIT_NOFILE, (180, 180))
os.fsync = lambda descriptor: time.sleep(0.2)
""")
    site = {"url": website.serve("/", stories("A")), "formats": ["atom", "json", "rdf"], **STORY}
    workspace.write_sites(**{f"town{number}": site for number in range(40)})
    assert "40 sites: 40 ok" in workspace.cli("crawl").output
