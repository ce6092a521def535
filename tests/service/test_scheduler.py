"""What the service notices without crawling."""

import shutil
import time

import pytest

from feedspiders.home.upkeep import init_home
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.scheduler import HealthMonitor, Scheduler
from feedspiders.service.scrapyd_nodes import ScrapydNode
from feedspiders.service.status_cache import StatusCache
from tests.support.offline import DAY
from tests.support.pages import stories
from tests.support.receivers import Webhook
from tests.support.workspace import QUICK, eventually, unused_port


def crawled_town(offline, **keys):
    offline.crawl(stories("Fair"), **keys)
    offline.write_sites(town=offline.definition)
    return StatusCache(offline.home)


def monitor_of(statuses, *nodes):
    return HealthMonitor(statuses, Dispatcher(statuses, nodes))


def look_thrice(monitor):
    for _ in range(3):
        monitor.look()


def test_a_quiet_site_is_reported_once(offline, monkeypatch):
    monitor = monitor_of(crawled_town(offline, stale_after="2d"))
    monkeypatch.setattr(time, "time", lambda: offline.now)
    look_thrice(monitor)
    assert offline.titles("_health") == []
    offline.now += 3 * DAY
    look_thrice(monitor)
    assert offline.titles("_health") == ["town has gone quiet"]


def test_a_wrong_definition_is_reported_once_even_across_restarts(offline):
    offline.write_sites(town={"url": "https://town.example/", "intervall": 5})
    for _ in range(2):
        look_thrice(monitor_of(StatusCache(offline.home)))
    (entry,) = offline.feed("_health").entries
    assert 'did you mean "interval"' in entry.description


def test_a_file_that_is_half_saved_for_a_moment_is_no_news(offline):
    monitor = monitor_of(crawled_town(offline))
    offline.home.sites_file.write_text('{"sites": {')
    monitor.look()
    offline.write_sites(town=offline.definition)
    look_thrice(monitor)
    assert offline.titles("_health") == []


def test_the_last_good_definitions_outlast_a_restart(offline):
    crawled_town(offline)
    offline.home.sites_file.write_text('{"sites": {')
    statuses = StatusCache(offline.home)
    assert "line 1" in statuses.error
    assert statuses.sites["town"].title == "Town news"


def test_a_damaged_store_shows_as_a_failure(offline):
    statuses = crawled_town(offline)
    offline.store().write_text("{")
    statuses.refresh(thorough=True)
    assert statuses.sites["town"].state == "failed"
    assert "damaged" in statuses.sites["town"].message


def test_cleaning_drops_expired_items(offline, monkeypatch):
    crawled_town(offline)
    offline.crawl(stories("Flood"))
    assert offline.titles() == ["Flood", "Fair"]
    monkeypatch.setattr(time, "time", lambda: offline.now + 4 * DAY)
    Scheduler(offline.home, [dead_node()]).clean()
    assert offline.titles() == ["Flood"]


def dead_node():
    return ScrapydNode(f"http://127.0.0.1:{unused_port()}")


def test_a_node_that_stays_down_is_told_to_the_receivers_of_the_defaults(offline, website, monkeypatch):
    hook = Webhook(website)
    offline.write_sites(QUICK | {"notify_health": hook.url})
    statuses = StatusCache(offline.home)
    dispatcher = Dispatcher(statuses, [node := dead_node()])
    monitor = HealthMonitor(statuses, dispatcher)
    dispatcher.tick()
    look_thrice(monitor)
    assert offline.titles("_health") == []
    node.down_since -= 60
    look_thrice(monitor)
    assert hook.titles() == offline.titles("_health") == [f"scrapyd at {node.name} takes no jobs"]


def test_the_service_sends_what_a_killed_crawl_left(offline, website):
    hook = Webhook(website)
    statuses = crawled_town(offline, notify=hook.url)
    offline.now = time.time() - DAY
    offline.crawl(stories("Flood", "Fair"))
    monitor_of(statuses).look()
    assert eventually(hook.titles) == ["Town news: 1 new item"]


def test_a_mended_definition_is_no_recovery_yet(offline):
    monitor = monitor_of(crawled_town(offline))
    for keys in ({"intervall": 5}, {}):
        offline.write_sites(town=offline.definition | keys)
        look_thrice(monitor)
    assert offline.titles("_health") == ["town has a wrong definition"]


def test_entries_link_to_the_sites_page(offline):
    offline.write_sites(town={"url": 5})
    statuses = StatusCache(offline.home)
    statuses.note_address("https://feeds.example/rss/")
    monitor_of(statuses).look()
    assert offline.feed("_health").entries[0].link == "https://feeds.example/rss/sites/town"


def test_a_restart_without_sites_json_goes_on_from_the_last_good_copy(offline):
    crawled_town(offline)
    offline.home.sites_file.unlink()
    for _ in range(2):
        statuses = Scheduler(offline.home, [dead_node()]).statuses
    assert ("is gone" in statuses.error, list(statuses.sites)) == (True, ["town"])


def test_init_puts_the_last_good_copy_back_in_place_of_an_empty_file(offline):
    crawled_town(offline)
    offline.home.sites_file.unlink()
    init_home(offline.home)
    assert list(StatusCache(offline.home).sites) == ["town"]


@pytest.mark.parametrize("mistake", [{"hidden": True}, {"private": "ja"}, {"url": 5}])
def test_a_private_feed_stays_private_through_a_mistake_and_restarts(offline, mistake):
    crawled_town(offline, private=True)
    offline.write_sites(town={"url": "https://town.example/", **mistake})
    assert [StatusCache(offline.home).sites["town"].is_private for _ in range(2)] == [True, True]


def test_a_public_feed_stays_public_through_a_mistake(offline):
    crawled_town(offline)
    offline.write_sites(town=offline.definition | {"intervall": 5})
    assert not StatusCache(offline.home).sites["town"].is_private


def test_a_new_site_under_a_removed_ones_name_starts_with_nothing(offline):
    statuses = crawled_town(offline)
    for sites in ({}, {"town": {"url": "https://other.example/"}}):
        offline.write_sites(**sites)
        statuses.refresh()
    assert (statuses.sites["town"].state, list(offline.home.output.glob("town*"))) == ("new", [])


def test_a_crawl_that_changed_only_the_time_is_seen(offline):
    statuses = crawled_town(offline)
    offline.crawl()
    statuses.refresh(busy=["town"])
    assert statuses.sites["town"].record.last_attempt == offline.now


def test_the_feeds_of_restored_histories_are_written_at_the_start(offline):
    crawled_town(offline)
    before = offline.feed_bytes()
    shutil.rmtree(offline.home.output)
    scheduler = Scheduler(offline.home, [dead_node()])
    scheduler.start()
    try:
        eventually((offline.home.output / "town.xml").exists)
    finally:
        scheduler.stop()
    assert offline.feed_bytes() == before
