import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import feedparser
import pytest

from tests.support.pages import STORY, html, stories, story
from tests.support.workspace import eventually


@pytest.fixture
def town(workspace, website):
    site = {"url": website.serve("/", stories("B", "A", "A"), ETag='"1"'), **STORY}
    workspace.write_sites(town=site)
    return site


def test_a_second_crawl_announces_only_what_is_new(workspace, website, town):
    assert "town: ok, 2 items, 2 new" in workspace.scrapy_crawl("-a", "site=town").output
    before = workspace.feed().entries
    website.serve("/", stories("A", "C", "B"))
    assert "town: ok, 3 items, 1 new" in workspace.scrapy_crawl("-a", "site=town").output
    assert [(entry.id, entry.published) for entry in workspace.feed().entries[1:]] == [
        (e.id, e.published) for e in before
    ]
    assert sorted(path.name for path in workspace.home.output.iterdir()) == ["_health.xml", "town.xml"]


def test_the_worst_site_decides_the_exit_code(workspace, website, town):
    workspace.write_sites(town=town, down=town | {"url": website.origin + "/down"}, typo=town | {"limt": 1})
    codes = [
        workspace.scrapy_crawl("-a", f"site={names}").returncode for names in ("typo,town,down", "town, down", "town")
    ]
    assert codes == [2, 1, 0]
    assert workspace.titles("_health") == ["typo has a wrong definition"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["selector2rss", "-a", "site=twon"], 'did you mean "town"'),
        (["selector2rss", "-a", "sites=town"], 'did you mean "site"'),
        (["selector2rss", "-a", "due=soon"], "must be 1 or 0"),
        (["selector2rss", "-s", "FEEDSPIDERS_MAX_ITEMS=lots"], "whole number"),
        (["selector2rs"], 'did you mean "selector2rss"'),
        (["changelog", "-a", "site=town"], "does not use the spider"),
    ],
)
def test_a_wrong_command_is_explained(workspace, town, arguments, cause):
    done = workspace.run("scrapy", "crawl", *arguments)
    assert done.returncode == 2 and cause in done.output


def test_paused_postponed_and_fresh_sites_are_left_alone(workspace, website, town):
    busy = town | {"url": website.serve("/busy", status=429, Retry_After="3600")}
    workspace.write_sites(
        town=town, paused=town | {"url": website.serve("/paused", stories("A")), "enabled": False}, busy=busy
    )
    for arguments in ([], ["-a", "due=1"], []):
        workspace.scrapy_crawl(*arguments)
    assert [len(website.calls_to(path)) for path in ("/", "/paused", "/busy")] == [2, 0, 1]
    assert workspace.scrapy_crawl("-a", "site=paused").returncode == 0 and workspace.titles("paused") == ["A"]


def test_scrapys_export_gives_every_listed_item_in_any_format(workspace, town):
    workspace.scrapy_crawl()
    workspace.scrapy_crawl("-O", "items.jsonl", "-O", "items.rss", "-O", "items.csv")
    rows = [json.loads(line) for line in (workspace.root / "items.jsonl").read_text().splitlines()]
    guids = [entry.id for entry in workspace.feed().entries]
    assert [(row["site"], row["guid"]) for row in rows] == [("town", guid) for guid in guids]
    assert [entry.id for entry in feedparser.parse((workspace.root / "items.rss").read_bytes()).entries] == guids
    assert len((workspace.root / "items.csv").read_text().splitlines()) == 3


def test_overlapping_crawls_announce_each_item_once(workspace, website, town):
    website.serve("/", stories("B", "A"), wait=1)
    with ThreadPoolExecutor() as pool:
        outputs = [done.output for done in pool.map(lambda _: workspace.scrapy_crawl(), range(3))]
    assert sorted(output.strip()[-5:] for output in outputs) == ["0 new", "0 new", "2 new"]
    assert workspace.titles() == ["B", "A"]


def test_a_merged_feed_follows_its_members(workspace, website, town):
    other = town | {
        "url": website.serve("/other", stories(story("A again", "/story/a"), "X", "Advert")),
        "retention": 0,
    }
    workspace.write_sites(
        outer={"merge": "both"}, both={"merge": ["town", "other"], "exclude": "advert"}, town=town, other=other
    )
    assert workspace.scrapy_crawl("-a", "site=outer").returncode == 0
    assert sorted(workspace.titles("outer")) == ["A", "B", "X"]
    assert workspace.feed("both").entries[0].source.title == "Town news"
    website.serve("/other", stories("Y"))
    workspace.scrapy_crawl("-a", "site=other")
    assert sorted(workspace.titles("outer")) == ["A", "B", "Y"]


def test_the_health_feed_reports_a_break_and_the_recovery_once_each(workspace, website, town):
    for page in (html("Soon"), html("Soon!"), stories("A")):
        website.serve("/", page)
        workspace.scrapy_crawl()
    recovery, alert = workspace.feed("_health").entries
    assert (alert.title, recovery.title) == ("town gives no items", "town has recovered")
    assert "div.story" in alert.summary


def test_a_long_crawl_does_not_report_trouble_that_has_passed_meanwhile(workspace, website, town):
    website.serve("/", html("Soon"))
    workspace.write_sites(town=town, slow=town | {"url": website.serve("/slow", stories("A"), wait=3)})
    with workspace.start("scrapy", "crawl", "selector2rss") as crawl:
        eventually(lambda: "town: empty" in crawl.log.read_text())
        crawl.suspend()
        website.serve("/", stories("A"))
        workspace.scrapy_crawl("-a", "site=town")
        crawl.resume()
        crawl.wait(60)
    assert workspace.titles("_health") == []


def test_an_interrupted_crawl_keeps_what_it_finished_and_does_not_claim_success(workspace, website, town):
    workspace.write_sites(town=town, slow=town | {"url": website.serve("/slow", wait=30), "timeout": 4})
    with workspace.start("scrapy", "crawl", "selector2rss") as crawl:
        eventually(workspace.store().exists)
        crawl.send_signal(signal.SIGTERM)
        assert crawl.wait(30) == 1
    assert workspace.titles() == ["B", "A"] and "Traceback" not in crawl.log.read_text()
    assert "1 site still to do" in crawl.log.read_text()


def test_a_site_that_is_removed_during_its_crawl_stays_removed(workspace, website, town):
    website.serve("/", stories("A"), wait=4)
    with workspace.start("scrapy", "crawl", "selector2rss") as crawl:
        eventually(lambda: website.calls_to("/"))
        workspace.write_sites()
        assert crawl.wait(30) == 0
    assert not workspace.store().exists()


def test_scrapy_shell_still_works_for_trying_selectors(workspace, website, town):
    moved = website.serve("/old", status=301, Location="/")
    assert workspace.run("scrapy", "shell", moved, "-c", "response.css('h2 a::text').get()").stdout.strip() == "B"


def test_a_good_crawl_logs_one_line_for_a_site(workspace, website, town):
    for name in "ab":
        website.serve(
            f"/story/{name}", html("<article>" + "<p>A paragraph of the whole story, told at length.</p>" * 9)
        )
    workspace.write_sites(town=town | {"full_text": True})
    assert workspace.scrapy_crawl().output.split()[2:] == ["INFO", "town:", "ok,", "2", "items,", "2", "new"]


def test_heavy_libraries_load_only_when_needed(workspace, town):
    def imported(*command):
        lines = workspace.run(sys.executable, "-X", "importtime", "-m", *command).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    crawl = imported("scrapy", "crawl", "selector2rss")
    assert "nh3" in crawl and not crawl & {"playwright", "dateparser", "extruct", "trafilatura", "feedparser"}
    status = imported("feedspiders.cli", "status")
    assert "typer" in status and not status & {"scrapy", "twisted"}
