from feedspiders.home.publishing import publish
from tests.support.offline import DAY, HOUR
from tests.support.pages import stories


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
