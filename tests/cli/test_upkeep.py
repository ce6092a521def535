import os
import pty
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from tests.support.pages import STORY, stories
from tests.support.receivers import SECRET, Webhook
from tests.support.workspace import PROGRAMS, eventually


@pytest.fixture
def town(workspace, website):
    site = {"url": website.serve("/", stories("B", "A")), **STORY}
    workspace.write_sites(**{"town": site, "town.old": site})
    assert "2 sites: 2 ok; 4 new items" in workspace.cli("crawl").stdout
    return site


def test_init_makes_a_home_that_is_found_from_below_and_overwrites_nothing(workspace, tmp_path):
    del workspace.env["FEEDSPIDERS_HOME"]
    folder = tmp_path / "my feeds"
    folder.mkdir()
    workspace.run("feedspiders", "init", cwd=folder)
    assert "my feeds/sites.json is fine: 0 sites" in workspace.run("feedspiders", "check", cwd=folder / "output").stdout
    assert workspace.run("scrapy", "crawl", "selector2rss", cwd=folder).returncode == 0
    (folder / "sites.json").write_text("mine")
    workspace.run("feedspiders", "init", cwd=folder)
    assert (folder / "sites.json").read_text() == "mine"


def test_without_sites_json_the_way_to_one_is_shown(workspace):
    for command in ("check", "status", "crawl"):
        done = workspace.cli(command)
        assert done.returncode == 2 and "feedspiders init" in done.output


def test_check_reports_every_wrong_site(workspace):
    workspace.write_sites(a={"url": "nowhere"}, b={"url": "http://127.0.0.1/", "limit": "[bold]x"})
    done = workspace.cli("check")
    assert done.returncode == 2 and 'site "a"' in done.output and "[bold]x" in done.output


def test_status(workspace, website, town):
    workspace.write_sites(town=town, new=town, paused=town | {"enabled": False})
    crawled = workspace.status()
    assert (crawled["outcome"], crawled["items"]) == ("ok", 2) and crawled["next_due"] > crawled["last_success"]
    assert (workspace.status("new")["outcome"], workspace.status("paused")["next_due"]) == (None, None)
    assert [line.split()[1] for line in workspace.cli("status").stdout.splitlines()[1:]] == ["ok", "new", "paused"]


def test_remove_takes_only_that_sites_files_and_spares_a_member_of_a_merged_feed(workspace, town):
    assert workspace.cli("remove", "town").returncode == 0
    assert sorted(path.name for path in workspace.root.glob("*/town*")) == ["town.old.json", "town.old.xml"]
    assert workspace.cli("remove", "town").returncode == 2
    workspace.write_sites(town=town, all={"merge": ["town"]})
    assert 'merged feed "all"' in workspace.cli("remove", "town").output


def test_reset_forgets_the_history_and_keeps_the_feed(workspace, website, town):
    workspace.cli("reset", "town")
    assert workspace.titles() == ["B", "A"]
    website.serve("/", stories("A"))
    assert "1 item, 1 new" in workspace.cli("crawl", "town").stdout


def test_clean_drops_only_expired_items(workspace, website, town):
    website.serve("/", stories("B"))
    workspace.cli("crawl")
    workspace.write_sites(**{"town": town | {"retention": 0}, "town.old": town})
    assert "Dropped 1 expired item" in workspace.cli("clean").stdout
    assert (workspace.titles(), workspace.titles("town.old")) == (["B"], ["B", "A"])


def test_crawl_shows_a_progress_bar_on_a_terminal(workspace, town):
    screen, terminal = pty.openpty()
    env = workspace.env | {"TERM": "xterm"}
    crawl = subprocess.Popen([PROGRAMS / "feedspiders", "crawl"], env=env, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert crawl.wait() == 0 and b"Crawling" in shown and b"2/2" in shown


def test_check_refuses_a_wrong_receiver_without_showing_it(workspace):
    workspace.write_sites(town={"url": "https://town.example/", "notify": f"pigeon://loft/{SECRET}"})
    done = workspace.cli("check")
    assert done.returncode == 2 and "notify" in done.output and SECRET not in done.output


def test_check_points_out_an_interval_under_a_minute(workspace):
    workspace.write_sites(town={"url": "https://town.example/", "interval": 30})
    done = workspace.cli("check")
    assert done.returncode == 0 and "interval: is only 30 s" in done.stderr


def test_notify_tells_of_each_receiver(workspace, website):
    working, broken = Webhook(website), Webhook(website, "broken")
    broken.answer(500)
    workspace.write_sites(town={"url": "https://town.example/", "notify": working.url, "notify_health": broken.url})
    done = workspace.cli("notify", "town")
    assert (done.returncode, len(working.take())) == (1, 1)
    assert "notify: sent" in done.stdout and "notify_health: not sent" in done.stderr and SECRET not in done.output


def test_crawl_writes_the_log_file_that_the_homes_settings_name(workspace, town):
    (workspace.root / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (workspace.root / "mine.py").write_text('LOG_FILE = "crawl.log"\n')
    assert "town: unchanged" in workspace.cli("crawl").stdout
    assert "town: unchanged" in (workspace.root / "crawl.log").read_text()


def test_a_crawl_that_is_stopped_before_its_first_result_says_so(workspace, website):
    workspace.write_settings("""
import asyncio

class Stuck:
    async def process_item(self, item):
        await asyncio.Event().wait()

ITEM_PIPELINES = {Stuck: 100}
""")
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY})
    with workspace.start("feedspiders", "crawl") as crawl:
        eventually(lambda: website.calls_to("/"))
        while crawl.poll() is None and "stopped" not in crawl.log.read_text():
            crawl.send_signal(signal.SIGINT)
            time.sleep(0.5)
    assert "The crawl was stopped" in crawl.log.read_text()
