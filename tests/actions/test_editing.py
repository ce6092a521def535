import pytest

from feedspiders.actions.editing import add_site, apply_repair, delete_sites, rename_site, save_site
from feedspiders.errors import UsageError
from feedspiders.site.file.definitions import Definitions
from tests.support.pages import stories

PAGE = {"url": "https://port.example/"}


def written(offline):
    return Definitions.read(offline.home.sites_file).written


def test_a_member_of_a_merged_feed_stays_unless_it_may_be_taken_out(offline):
    offline.write_sites(a=PAGE, all={"merge": ["a"]})
    with pytest.raises(UsageError, match='merged feed "all"'):
        delete_sites(offline.home, ["a"])
    assert list(written(offline)) == ["a", "all"]


def test_a_merged_feed_goes_with_its_last_member(offline):
    offline.write_sites(a=PAGE, b=PAGE, inner={"merge": "a"}, outer={"merge": ["inner", "b"]})
    delete_sites(offline.home, ["a"], from_merged_feeds=True)
    assert written(offline) == {"b": PAGE, "outer": {"merge": ["b"]}}


def test_an_edit_rewrites_the_feed_without_a_crawl(offline):
    offline.crawl(stories("Fair"))
    offline.write_sites(town=offline.definition)
    save_site(offline.home, lambda _: ("town", offline.definition | {"title": "Ours", "enabled": False}))
    assert (offline.feed().feed.title, offline.titles()) == ("Ours", ["Fair"])


def test_a_new_site_gets_no_items_of_an_earlier_one_of_its_name(offline):
    offline.crawl(stories("Fair"))
    offline.write_sites()
    add_site(offline.home, "town", PAGE)
    assert not offline.store().exists()


def test_a_repair_of_an_extra_field_keeps_the_others(offline):
    offline.write_sites(town=PAGE | {"itemSelector": "li", "fields": {"price": "b", "place": "i"}})
    apply_repair(offline.home, "town", {"item_selector": "tr", "fields.price": "td"})
    assert written(offline)["town"] == PAGE | {"itemSelector": "tr", "fields": {"price": "td", "place": "i"}}


def test_a_rename_changes_nothing_but_the_name(offline):
    text = '{"sites": {\n  // mine\n  "my \\"news\\"": {"url": "https://port.example/"} // too\n}}'
    offline.home.sites_file.write_text(text)
    rename_site(offline.home, 'my "news"', "news")
    assert offline.home.sites_file.read_text() == text.replace('my \\"news\\"', "news")
