from msgspec.structs import replace

from feedspiders.history.health import Health, announce, examine
from feedspiders.history.merge import REMEMBERED
from feedspiders.history.record import Record
from feedspiders.history.schedule import next_due
from feedspiders.home.publishing import publish
from feedspiders.home.store import read_history
from feedspiders.site import parse_site
from tests.support.offline import DAY, HOUR
from tests.support.pages import stories

SITE = parse_site("town", {"url": "https://town.example/", "stale_after": "2d"})


def test_undated_items_keep_the_pages_order_above_earlier_arrivals(offline):
    offline.crawl(stories("B", "A"))
    offline.crawl(stories("A", "E", "D", "C", "B"), after=0.1)
    dates = [entry.date for entry in offline.entries]
    assert offline.titles() == ["E", "D", "C", "B", "A"]
    assert dates == sorted(set(dates), reverse=True)


def test_retention_counts_from_the_last_sighting_and_spares_listed_items(offline):
    offline.crawl(stories("Stays", "Leaves"))
    first = offline.entry("Leaves")
    assert offline.crawl(after=10 * DAY).outcome == "unchanged"
    offline.crawl(stories("Stays"), after=2 * DAY)
    assert offline.titles() == ["Stays", "Leaves"]
    assert offline.crawl(after=DAY + 1).outcome == "unchanged"
    assert offline.titles() == ["Stays"]
    offline.crawl(stories("Leaves", "Stays"), after=100 * DAY)
    assert (offline.entry("Leaves").guid, offline.entry("Leaves").date) == (first.guid, first.date)


def test_only_the_last_thousand_that_left_are_remembered(offline):
    offline.crawl(stories("Earliest"), retention=0)
    offline.crawl(stories(*(f"Story {n}" for n in range(REMEMBERED))))
    offline.crawl(stories("Last"))
    titles = {entry.title for entry in read_history(offline.home, "town").remembered}
    assert len(titles) == REMEMBERED and "Earliest" not in titles


def test_crawls_that_overlap_agree_on_guids_and_lose_nothing(offline):
    offline.crawl(stories("A"))
    offline.web.serve("/", stories("B", "A"))
    offline.now += HOUR
    slow = offline.visit()
    offline.crawl(stories("C", "B", "A"), after=5)
    before = [(entry.guid, entry.date) for entry in offline.entries]
    assert publish(offline.home, slow).new_items == 0
    assert [(entry.guid, entry.date) for entry in offline.entries] == before
    offline.crawl()
    assert all(entry.last_seen is None for entry in offline.entries)


def test_a_site_is_due_just_before_its_interval_and_later_as_it_keeps_failing():
    record = Record(last_attempt=DAY, definition=SITE.digest)
    waits = [(next_due(SITE, replace(record, failures=count)) - DAY) / HOUR for count in (0, 1, 2, 3, 50)]
    assert waits == [0.95, 0.95, 1.9, 3.8, 15.2]
    assert next_due(SITE, replace(record, not_before=5 * DAY)) == 5 * DAY
    assert next_due(SITE, replace(record, definition="edited")) == next_due(SITE, Record()) == 0


def test_health_speaks_once_for_each_change():
    def record(outcome, failures=0, last_new=0.5):
        return Record(outcome, "the cause", failures=failures, last_new=last_new * DAY)

    crawls = [record("ok"), record("failed", 1), record("failed", 2), record("failed", 3), record("failed", 4)]
    crawls += [record("ok"), record("empty"), record("failed", 1), record("empty"), record("unchanged", last_new=-5)]
    crawls += [record("unchanged", last_new=-5), record("ok")]
    health = Health(1)
    for turn, crawl in enumerate(crawls):
        if finding := examine(SITE, crawl, DAY + turn):
            health = announce(health, {"town": finding}, DAY + turn)
    assert [entry.categories[0] for entry in reversed(health.entries)] == ["failed", "well", "empty", "stale", "well"]
    assert "the cause" in health.entries[-1].description
