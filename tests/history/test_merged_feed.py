import pytest

from feedspiders.history.after_visit import apply
from feedspiders.history.merged_feed import join_members
from feedspiders.history.model import Entry, History
from feedspiders.site import parse_site
from tests.support.offline import START

MERGED = parse_site("all", {"merge": ["a", "b"]})
MEMBER = parse_site("a", {"url": "https://town.example/"})


def item(title, path, guid=None, **more):
    link = "https://town.example" + path
    return Entry(title, link, guid or link, int(START), **more)


def joined(history, *feeds):
    members = [(MEMBER, History(1, entries=entries)) for entries in feeds]
    return apply(history, join_members(MERGED, history, members, START))[0]


def test_an_item_keeps_its_guid_when_it_passes_to_another_member():
    one, other = item("Rope", "/rope"), item("Rope", "/rope", "http://town.example/rope")
    before = joined(History.new(), [one], [other])
    assert [entry.guid for entry in joined(before, [], [other]).entries] == [one.guid]


def test_what_a_member_holds_to_be_new_is_new():
    before = joined(History.new(), [item("Agenda", "/a/agenda"), item("Minutes", "/a/minutes")])
    after = [item("Agenda", "/b/agenda"), item("Minutes", "/b/minutes")]
    assert [entry.guid for entry in joined(before, after).entries] == [entry.guid for entry in after]


def test_an_announced_change_stands_beside_its_item():
    rope = item("Rope", "/rope")
    feed = [item("Rope: 5 to 4", "/rope", "change-1", change_of=rope.guid), rope]
    history = joined(joined(joined(History.new(), [rope], [rope]), feed, [rope]), feed, [rope])
    assert sorted(entry.guid for entry in history.entries) == ["change-1", rope.guid]


@pytest.mark.parametrize("unset", [None, ""])
def test_a_key_that_is_not_set_decides_nothing_about_merging(runs, unset):
    town = runs.site("news", "Fair")
    town["URL"] = town.pop("url")
    runs.write_sites(town=town | {"merge": unset}, all={"merge": ["town"], "url": unset})
    runs.run()
    assert runs.titles("town") == runs.titles("all") == ["Fair"]
