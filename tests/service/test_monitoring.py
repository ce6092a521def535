"""What the service notices without crawling."""

import time

from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.health_monitor import HealthMonitor
from feedspiders.service.nodes import Node
from feedspiders.service.scheduler import Scheduler
from feedspiders.service.status_cache import StatusCache
from tests.support.offline import DAY
from tests.support.pages import stories
from tests.support.workspace import unused_port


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
    Scheduler(offline.home, [Node(f"http://127.0.0.1:{unused_port()}")]).clean()
    assert offline.titles() == ["Flood"]
