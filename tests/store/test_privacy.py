import json
import shutil

import pytest

from feedspiders.actions.editing import delete_sites
from feedspiders.actions.summaries import status_json
from feedspiders.files import checksum
from tests.support.pages import STORY, html, stories, story

COOKIE = {"cookies": "auth=Zk93hQ7pLw"}


def published(runs):
    return "".join(path.read_text() for path in runs.home.output.iterdir())


def key_of(runs, name="club"):
    return status_json(runs.home, runs.status(name))["key"]


@pytest.mark.parametrize(
    ("keys", "is_private"),
    [
        ({}, False),
        (COOKIE, True),
        (COOKIE | {"private": False}, False),
        ({"private": True}, True),
        ({"headers": {"X-Team": "a"}}, True),
        ({"headers": {"user-agent": "Mine", "Content-Type": "text/plain"}}, False),
        ({"body": {"query": ["${TERM}"]}}, True),
        ({"body": "price=$${5}"}, False),
    ],
)
def test_a_feed_that_is_read_with_a_secret_is_private_by_default(runs, monkeypatch, keys, is_private):
    monkeypatch.setenv("TERM", "tide")
    runs.write_sites(club=runs.site("members", "Pay rise", formats=["atom"], **keys), all={"merge": ["club"]})
    runs.run()
    assert runs.titles("club") == runs.titles("all") == ["Pay rise"]
    assert ("Pay rise" in published(runs), runs.status("all").is_private) == (not is_private, is_private)


def test_other_users_can_open_neither_the_feed_nor_its_history(runs):
    runs.write_sites(club=runs.site("members", "Pay rise", **COOKIE))
    runs.run()
    assert [folder.stat().st_mode & 0o077 for folder in (runs.home.private, runs.home.state)] == [0, 0]


@pytest.mark.parametrize("edit", [COOKIE, {"private": True}, COOKIE | {"enabled": False}, COOKIE | {"limit": "x"}])
def test_any_crawl_moves_a_feed_that_has_turned_private_and_says_so_once(runs, edit):
    club, town = runs.site("members", "Pay rise", formats=["json"]), runs.site("news", "Fair")
    runs.write_sites(club=club, town=town)
    runs.run()
    before = runs.feed_bytes("club")
    runs.write_sites(club=club | edit, town=town)
    assert "private/" in str(runs.run("town")[""]) and "" not in runs.run("town")
    assert runs.feed_bytes("club") == before and runs.alerts == ["club is private now"]
    assert "Pay rise" not in published(runs) and "club" not in published(runs)


@pytest.mark.parametrize(
    ("before", "after", "is_published"),
    [({"private": True}, {}, True), (COOKIE, {}, False), (COOKIE, {"private": False}, True)],
)
def test_what_was_read_with_a_secret_is_published_only_on_the_owners_word(runs, before, after, is_published):
    club = runs.site("members", "Pay rise")
    for keys in (before, after):
        runs.write_sites(club=club | keys)
        runs.run()
    assert ("Pay rise" in published(runs), runs.titles("club")) == (is_published, ["Pay rise"])


def test_a_merged_feed_is_published_only_once_its_private_member_is_out_of_it(runs):
    sites = {"club": runs.site("members", "Pay rise", **COOKIE), "town": runs.site("news", "Fair")}
    runs.write_sites(**sites, all={"merge": ["club", "town"]})
    runs.run()
    runs.write_sites(**sites, all={"merge": ["town"]})
    run = runs.begin()
    assert "Pay rise" not in published(runs)
    run.finish()
    assert runs.titles("all") == ["Fair"] and not runs.home.has_private_feed("all")


def test_the_published_health_feed_names_no_private_site_even_after_it_is_removed(runs):
    runs.write_sites(club=runs.site("members", "Pay rise", **COOKIE), town=runs.site("news", "Fair"))
    runs.run()
    for path in ("/members", "/news"):
        runs.web.serve(path, html("<p>Gone</p>"))
    runs.run()
    assert sorted(runs.alerts) == ["club gives no items", "town gives no items"]
    delete_sites(runs.home, ["club"])
    runs.run()
    told = published(runs)
    assert "A private site needs a look" in told and "town gives no items" in told
    assert "club" not in told and "members" not in told


def test_earlier_health_entries_are_withdrawn_when_their_site_turns_private(runs):
    club = runs.site("members")
    runs.write_sites(club=club)
    runs.run()
    assert "members" in published(runs)
    runs.write_sites(club=club | {"private": True})
    runs.run()
    assert "members" not in published(runs)


def test_a_backup_of_the_state_brings_back_a_private_feed_with_its_key(runs):
    runs.write_sites(club=runs.site("members", "Pay rise", **COOKIE))
    runs.run()
    key, feed = key_of(runs), runs.feed_bytes("club")
    shutil.rmtree(runs.home.private)
    runs.run(due=True, after=1)
    assert (key_of(runs), runs.feed_bytes("club")) == (key, feed) and "Pay rise" not in published(runs)


def test_removing_a_site_takes_its_private_feed_and_its_key(runs):
    club = runs.site("members", "Pay rise", **COOKIE)
    runs.write_sites(club=club)
    runs.run()
    key = key_of(runs)
    delete_sites(runs.home, ["club"])
    assert not list(runs.home.private.iterdir())
    runs.write_sites(club=club)
    assert key_of(runs) != key


def test_a_paid_podcast_plays_only_from_a_private_feed_and_a_public_one_says_so(runs):
    episode = story("Pilot", "/pilot?token=Zk93hQ7pLw", '<audio src="/pilot.mp3?token=Zk93hQ7pLw"></audio>')
    show = {"url": runs.web.serve("/show?token=Zk93hQ7pLw", stories(episode)), **STORY, "enclosure_selector": "audio"}
    runs.write_sites(show=show | {"private": True})
    assert runs.run()["show"].outcome == "ok" and "Zk93" not in runs.store("show").read_text()
    (item,) = runs.feed("show").entries
    assert (item.link[-6:], item.enclosures[0].href[-20:]) == ("/pilot", "mp3?token=Zk93hQ7pLw")
    runs.write_sites(show=show)
    assert [runs.run()["show"].outcome for _ in range(2)] == ["partial"] * 2 and "Zk93" not in published(runs)


def test_a_key_that_an_earlier_release_published_goes_even_from_a_paused_site(runs):
    town = runs.site("news?api_key=Zk93hQ7pLw", story("Fair", ""), story("Flood", "/flood?api_key=Zk93hQ7pLw"))
    sites = {"other": runs.site("other", "Tides"), "all": {"merge": ["other", "town"]}}
    runs.write_sites(town=town, **sites)
    runs.run()
    for name in ("town", "all"):
        feed = runs.home.output / f"{name}.xml"
        written = checksum(feed.read_bytes())
        feed.write_text(feed.read_text().replace("REDACTED", "Zk93hQ7pLw"))
        store = runs.store(name).read_text().replace(written, checksum(feed.read_bytes()))
        runs.store(name).write_text(store.replace("REDACTED", "Zk93hQ7pLw"))
    runs.write_sites(town=town | {"enabled": False}, **sites)
    assert runs.run()["all"].new_items == 0 and "Zk93" not in published(runs)


def test_a_paused_feed_is_moved_when_a_null_cancels_the_defaults_word(runs):
    club = runs.site("members", "Pay rise", **COOKIE)
    for keys in ({}, {"private": None, "enabled": False}):
        runs.home.sites_file.write_text(json.dumps({"defaults": {"private": False}, "sites": {"club": club | keys}}))
        runs.run()
        assert ("Pay rise" in published(runs)) == (not keys)


@pytest.mark.parametrize("is_removed", [False, True])
def test_the_copies_that_a_crash_left_go_with_the_published_feed(runs, is_removed):
    club = runs.site("members", "Pay rise")
    runs.write_sites(club=club)
    runs.run()
    for name in (".club.xml.part", ".club.atom.part"):
        (runs.home.output / name).write_text("Pay rise")
    if is_removed:
        delete_sites(runs.home, ["club"])
    else:
        runs.write_sites(club=club | {"private": True})
        runs.run()
    assert "Pay rise" not in published(runs)
