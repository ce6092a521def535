"""A home over the years: quiet crawls, backups, removed sites and root."""

import os
import shutil
from pathlib import Path

import pytest

from feedspiders.files import replace_file, version_of
from feedspiders.home.upkeep import delete_site_files, reset_site
from feedspiders.site import parse_site
from feedspiders.store import publishing
from feedspiders.store.histories import read_record
from tests.support.offline import DAY, HOUR
from tests.support.pages import stories


def shown(offline):
    return [(entry.title, entry.id, entry.published) for entry in offline.feed().entries]


def test_a_crawl_that_changes_only_the_time_leaves_the_store_alone(offline):
    offline.crawl(stories("A"))
    before = version_of(offline.store())
    records = [offline.crawl() for _ in range(3)]
    assert version_of(offline.store()) == before
    assert read_record(offline.home, "town") == records[-1]
    assert records[-1].last_success == offline.now


def repeated_visit(offline, after=HOUR):
    offline.crawl(stories("A", "B"))
    offline.crawl(stories("A"))
    offline.now += after
    return offline.visit()


def test_a_repeat_is_published_at_once(offline):
    published = publishing.publish_repeat(offline.home, repeated_visit(offline), lambda name: True)
    assert published.record == read_record(offline.home, "town")
    assert published.record.last_success == offline.now


def test_a_repeat_does_not_wait_for_a_held_lock(offline):
    done = repeated_visit(offline)
    with offline.home.locked("town"):
        assert publishing.publish_repeat(offline.home, done, lambda name: True) is None


def test_a_visit_that_was_overtaken_is_no_repeat(offline):
    done = repeated_visit(offline)
    offline.crawl(stories("C", "A"))
    assert publishing.publish_repeat(offline.home, done, lambda name: True) is None


def test_a_visit_at_which_an_item_expires_is_left_to_be_published_in_full(offline):
    done = repeated_visit(offline, after=4 * DAY)
    assert publishing.publish_repeat(offline.home, done, lambda name: True) is None
    publishing.publish(offline.home, done)
    assert [entry.title for entry in offline.feed().entries] == ["A"]


@pytest.mark.parametrize("damage", [b"", b"\0" * 96, b"[17", b"\xff"])
def test_a_power_cut_may_lose_that_time_and_nothing_else(offline, damage):
    first = offline.crawl(stories("A"))
    offline.crawl()
    Path(offline.home.repeats_file("town")).write_bytes(damage)
    assert read_record(offline.home, "town") == first


def test_the_last_crawls_are_kept_with_alike_ones_counted(offline):
    for page in (stories("A"), None, None, stories("B", "A"), stories()):
        offline.crawl(page)
    crawls = read_record(offline.home, "town").last_crawls
    told = [(crawl.outcome, crawl.items, crawl.new_items, crawl.count) for crawl in crawls]
    assert told == [("empty", 2, 0, 1), ("ok", 2, 1, 1), ("unchanged", 1, 0, 2), ("ok", 1, 1, 1)]


def test_the_last_crawls_are_bounded(offline):
    for number in range(25):
        record = offline.crawl(stories(f"Story {number}", "A"))
    assert len(record.last_crawls) == 20


def test_a_changed_page_with_the_same_items_leaves_the_feed_alone(offline):
    offline.crawl(stories("A", "B"))
    feed = offline.home.feed_file("town")
    before = version_of(feed)
    assert offline.crawl(stories("A", "B", below="<footer>Another advert</footer>")).outcome in ("ok", "unchanged")
    assert version_of(feed) == before


@pytest.mark.parametrize("page", [stories("D", "A"), stories("A", "B"), stories()])
def test_an_old_backup_loses_and_redates_nothing_that_the_feed_holds(offline, page):
    offline.crawl(stories("A", "B"))
    backup = offline.store().read_bytes()
    offline.crawl(stories("D", "C", "A"))
    before = shown(offline)
    offline.store().write_bytes(backup)
    offline.crawl(page)
    assert shown(offline) == before


def test_an_old_backup_brings_no_expired_item_back(offline):
    offline.crawl(stories("A", "B"))
    backup = offline.store().read_bytes()
    offline.crawl(stories("C", "A"))
    offline.crawl(after=5 * DAY)
    offline.store().write_bytes(backup)
    offline.crawl()
    assert offline.titles() == ["C", "A"]


def test_the_feeds_follow_an_edit_without_a_crawl(offline):
    offline.crawl(stories("A"))
    publishing.rewrite_feeds(offline.home, parse_site("town", offline.definition | {"title": "Renamed"}))
    assert offline.feed().feed.title == "Renamed"
    offline.crawl()
    assert offline.feed().feed.title == "Town news"


@pytest.mark.parametrize(("path", "titles"), [("a", ["Flood", "Fair"]), ("other", ["Flood"])])
def test_a_removed_sites_history_goes_only_to_the_same_site(runs, path, titles):
    runs.write_sites(a=runs.site("a", "Fair"))
    runs.run()
    runs.write_sites()
    runs.run()
    runs.write_sites(a=runs.site(path, "Flood", title="Back"))
    runs.run("a")
    assert runs.titles("a") == titles


@pytest.mark.parametrize("forget", [delete_site_files, reset_site])
def test_a_login_is_forgotten_with_the_history(runs, forget):
    runs.write_sites(a=runs.site("a"))
    replace_file(str(runs.home.session_file("a")), b"{}")
    forget(runs.home, "a")
    assert not runs.home.session_file("a").exists()


def test_what_root_makes_is_given_to_the_owner_of_the_home(runs, monkeypatch):
    runs.write_sites(a=runs.site("a", "Fair"))
    given = {os.stat(path).st_ino: runs.root.stat().st_uid for path in runs.root.rglob("*")}
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "getegid", lambda: runs.root.stat().st_gid + 1)
    monkeypatch.setattr(os, "chown", lambda made, user, *_, **__: given.update({os.stat(made).st_ino: user}))
    runs.run(due=True)
    runs.run(due=True)
    assert {given.get(os.stat(path).st_ino) for path in runs.root.rglob("*")} == {runs.root.stat().st_uid}


@pytest.fixture
def indexed(runs):
    """A home whose sites are known not to be due."""
    runs.write_sites(a=runs.site("a", "Fair"), b=runs.site("b", "Ball", interval="1d"))
    runs.run(due=True)
    assert runs.run(due=True, after=1) == {}
    return runs


def test_the_index_names_only_the_sites_that_are_due(indexed):
    assert list(indexed.run(due=True, after=HOUR)) == ["a"]


def test_an_edit_makes_a_site_due_in_spite_of_the_index(indexed):
    indexed.write_sites(a=indexed.site("a", "Fair"), b=indexed.site("b", "Ball", interval=1))
    assert list(indexed.run(due=True, after=1)) == ["b"]


def test_a_reset_makes_a_site_due_in_spite_of_the_index(indexed):
    reset_site(indexed.home, "b")
    assert list(indexed.run(due=True, after=1)) == ["b"]


def test_a_step_back_of_the_clock_makes_all_sites_due(indexed):
    assert list(indexed.run(due=True, after=-30 * DAY)) == ["a", "b"]


def test_restored_histories_give_their_feeds_though_no_site_is_due(indexed):
    before = indexed.feed_bytes("b")
    shutil.rmtree(indexed.home.output)
    assert indexed.run(due=True, after=1) == {}
    assert indexed.feed_bytes("b") == before
