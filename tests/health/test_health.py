"""What the health feed, a crawl and `status` say of the same sites."""

import errno
from dataclasses import replace

import pytest

from feedspiders.crawl.run import CrawlRun
from feedspiders.health.alerts import Finding, Health, announce
from feedspiders.history.schedule import next_due
from feedspiders.history.state import State
from feedspiders.home.upkeep import delete_site_files
from feedspiders.problems import joined, problem
from feedspiders.store.publishing import publish
from tests.support.offline import DAY, HOUR
from tests.support.pages import html, stories
from tests.support.receivers import Webhook


def follow(runs, *pages, after=HOUR, **keys):
    """Crawl the site "a" once for each page: a list of titles, or an HTTP status."""
    runs.write_sites(a=runs.site("a", **keys))
    for page in pages:
        runs.web.serve("/a", status=page) if isinstance(page, int) else runs.site("a", *page)
        runs.run(after=after)


def test_trouble_and_recovery_are_each_told_once(runs):
    follow(runs, ["Fair"], [], [], ["Fair"], ["Fair"])
    assert runs.alerts == ["a gives no items", "a has recovered"]


def test_two_failures_are_no_news(runs):
    follow(runs, ["Fair"], 404, 404, ["Fair"])
    assert runs.alerts == []


def test_three_failures_are_told_with_the_cause_that_status_gives(runs):
    follow(runs, ["Fair"], 404, 404, 404)
    (entry,) = runs.feed("_health").entries
    assert (entry.title, entry.description) == ("a keeps failing", runs.status("a").message)


def test_a_single_failure_after_other_trouble_is_no_recovery(runs):
    follow(runs, ["Fair"], [], 404, [])
    assert runs.alerts == ["a gives no items"]


def test_a_request_for_a_weeks_rest_is_told_at_once(runs):
    follow(runs, ["Fair"])
    runs.web.serve("/a", status=429, Retry_After=str(7 * DAY))
    runs.run()
    assert runs.alerts == ["a keeps failing"]
    assert "left alone until" in runs.status("a").message


def test_a_site_that_flaps_gets_one_entry_that_says_so(runs):
    follow(runs, *[["Fair"], []] * 30)
    assert runs.alerts == ["a gives no items", "a has recovered", "a keeps breaking and recovering"]


def test_flapping_ends_after_a_steady_day(runs):
    follow(runs, *[["Fair"], []] * 3, *[["Fair"]] * 20)
    assert runs.alerts[-1] == "a keeps breaking and recovering"
    follow(runs, *[["Fair"]] * 10)
    assert runs.alerts[3:] == ["a has recovered"]


def test_trouble_that_returns_after_weeks_is_no_flapping(runs):
    follow(runs, ["Fair"], [], ["Fair"], [], after=14 * DAY)
    assert runs.alerts == ["a gives no items", "a has recovered", "a gives no items"]


def test_sites_that_break_together_share_an_entry_and_so_does_their_recovery(runs):
    runs.write_sites(**{f"s{n}": runs.site("a") for n in range(12)})
    runs.run()
    runs.site("a", "Fair")
    runs.run()
    assert runs.alerts == ["12 sites give no items", "12 sites have recovered"]
    assert "s11" in runs.feed("_health").entries[1].description


def test_sites_that_break_one_after_another_join_one_entry_under_its_guid(runs):
    runs.write_sites(**{f"s{n}": runs.site("a") for n in range(12)})
    guids = set()
    for n in range(12):
        runs.run(f"s{n}", after=60)
        guids.update(entry.id for entry in runs.feed("_health").entries)
    assert (len(guids), runs.alerts[-1]) == (5, "8 more sites give no items")


def test_other_trouble_during_an_outage_gets_an_entry_of_its_own(runs):
    runs.write_sites(**{f"s{n}": runs.site("a") for n in range(6)})
    runs.run()
    runs.write_sites(**{f"s{n}": runs.site("a") for n in range(6)}, walled=runs.site("b"))
    runs.web.serve("/b", html('<h1>Sign in</h1><form><input name="user"><input type="password"></form>'))
    runs.run(after=60)
    assert runs.alerts == ["6 sites give no items", "walled gives no items"]


def test_a_quiet_site_is_stale_everywhere(runs):
    follow(runs, ["Fair"], ["Fair"], after=2 * DAY, stale_after="1d")
    status = runs.status("a")
    assert (status.state, status.outcome, runs.alerts) == ("stale", "unchanged", ["a has gone quiet"])
    assert "stale_after" in status.message


def test_a_merged_feed_with_a_failing_member_is_partial_everywhere(runs):
    runs.write_sites(a=runs.site("a", "Fair"), b=runs.site("b"), both={"merge": ["a", "b"]})
    result, status = runs.run()["both"], runs.status("both")
    assert (result.outcome, result.message) == (status.state, status.message)
    assert status.state == "partial" and '"b" is empty' in status.message
    assert sorted(runs.alerts) == ["b gives no items", "both needs a look"]


def test_a_paused_member_is_no_trouble_for_a_merged_feed(runs):
    runs.write_sites(b=runs.site("b", enabled=False), both={"merge": ["b"]})
    runs.run("b")
    assert runs.status("both").state == "ok"


def test_status_shows_a_definition_that_only_a_crawl_finds_unusable(runs, monkeypatch):
    follow(runs, ["Fair"], headers={"Key": "${TOWN_KEY}"})
    status = runs.status("a")
    assert (status.state, runs.alerts) == ("invalid", ["a has a wrong definition"])
    assert "TOWN_KEY" in status.message
    monkeypatch.setenv("TOWN_KEY", "1")
    runs.run(due=True, after=1)
    assert runs.status("a").state == "ok"


def test_a_crawl_that_ends_after_a_mistake_was_made_tells_of_no_recovery(runs):
    follow(runs, [], ["Fair"], [])
    runs.site("a", "Fair")
    slow = runs.begin()
    runs.write_sites(a=runs.site("a", "Fair", intervall=5))
    runs.run()
    slow.finish()
    assert runs.alerts[-1] == "a has a wrong definition"


def test_a_doubt_is_one_entry_and_leaves_the_crawl_good(runs):
    runs.web.serve("/", stories("Fair"))
    runs.write_sites(town=runs.definition)
    states = []
    for doubt in ("it may be the other list", None, ""):
        run = CrawlRun(runs.home, runs.limits)
        (site,) = run.plan([], None, due=False, force=False)
        run.succeed(site, publish(runs.home, replace(runs.visit(), doubt=doubt)))
        run.finish()
        states.append((runs.status("town").state, runs.status("town").outcome, run.exit_code, run.results[0].message))
    assert states[1:] == [("unsure", "unchanged", 0, "it may be the other list"), ("unchanged", "unchanged", 0, "")]
    assert runs.alerts == ["town may follow the wrong thing", "town has recovered"]


def test_a_lasting_trifle_does_not_hide_new_trouble():
    health, trifle, gap = Health(1), problem("trifle", "no dates"), problem("gap", "items were missed")
    for now, cause in enumerate((trifle, trifle, joined(trifle, gap), trifle, gap)):
        health = announce(health, {"a": Finding(State.PARTIAL, cause)}, now)
    assert [entry.description for entry in health.entries] == ["no dates; items were missed", "no dates"]


@pytest.mark.parametrize(("keys", "days"), [({"interval": "6h"}, 2), ({"schedule": "0 8 * * *"}, 5)])
def test_a_site_that_nothing_crawls_is_not_well_for_long(runs, keys, days):
    follow(runs, ["Fair"], **keys)
    runs.now += (days - 1) * DAY - 1
    assert runs.status("a").state == "ok"
    runs.now += DAY + 2
    status = runs.status("a")
    assert (status.state, status.is_up, "no good crawl since" in status.message) == ("stale", False, True)


def test_a_full_disk_shows_at_once_and_is_told_once_a_day(runs, website, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    hook = Webhook(website)
    follow(runs, ["Fair"], notify_health=hook.url)
    runs.site("a", "Flood", "Fair")
    with monkeypatch.context() as full:
        full.setattr("os.fsync", refuse)
        for _ in range(4):
            runs.run(after=10 * HOUR)
            assert runs.status("a").state == "failed"
    assert hook.titles() == ["feedspiders cannot store anything"] * 2
    runs.run()
    assert (runs.status("a").state, runs.titles("a")[0]) == ("ok", "Flood")


def test_a_gap_brings_the_next_crawl_forward(runs):
    runs.web.serve("/", stories("Fair"))
    record = publish(runs.home, replace(runs.visit(), has_gap=True)).record
    site = runs.visit().site
    assert 0 < next_due(site, record, runs.now) - runs.now <= site.interval / 4


def test_a_notice_gives_one_entry_and_leaves_the_site_well(runs):
    runs.web.serve("/", stories("Fair"))
    runs.write_sites(town=runs.definition)
    for notice in ("New selectors are in use", "", "New selectors are in use"):
        run = CrawlRun(runs.home, runs.limits)
        (site,) = run.plan([], None, due=False, force=False)
        run.succeed(site, publish(runs.home, replace(runs.visit(), notice=notice)))
        run.finish()
    assert (runs.alerts, runs.status("town").state) == (["town has been repaired"], "unchanged")


def test_a_later_site_of_a_removed_ones_name_does_not_recover(runs):
    follow(runs, [])
    delete_site_files(runs.home, "a")
    follow(runs, ["Fair"])
    assert runs.alerts == ["a gives no items"]


def test_a_damaged_health_store_repeats_no_entry(runs):
    follow(runs, [])
    runs.store("_health").write_text("{")
    follow(runs, [])
    assert runs.alerts == ["a gives no items"]
