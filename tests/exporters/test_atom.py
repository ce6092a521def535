from uuid import NAMESPACE_URL, uuid5

from feedspiders.exporters.feed import keep_atom_id
from feedspiders.history.model import STORE_VERSION, About, History
from feedspiders.site import parse_site
from tests.support.pages import stories, story

URL = "https://town.example/"


def id_after(before, name="town"):
    after = History(STORE_VERSION, about=About(link=URL + "corrected"))
    keep_atom_id(parse_site(name, {"url": URL, "formats": "atom"}), before, after)
    return after.about.atom_id


def test_two_feeds_of_one_page_have_different_ids():
    assert id_after(History.new(), "boats") != id_after(History.new(), "trains")


def test_a_feed_that_was_published_under_its_pages_id_keeps_it():
    before = History(STORE_VERSION, about=About(link=URL), published={"atom": "1-0"})
    assert id_after(before) == uuid5(NAMESPACE_URL, URL).urn


def test_the_id_outlasts_an_edit_of_the_link(offline):
    offline.crawl(stories("Ebb"), formats="atom")
    before = offline.feed(format_name="atom").feed.id
    offline.crawl(channel={"link": "https://harbour.example/"})
    assert offline.feed(format_name="atom").feed.id == before


def test_only_an_edited_entry_gets_a_new_time(offline):
    offline.crawl(stories(story("Ebb", "/1"), "Flood"), formats="atom")
    offline.crawl(stories(story("Ebb at noon", "/1"), "Flood"))
    edited, same = offline.feed(format_name="atom").entries
    assert (edited.updated > edited.published, same.updated) == (True, same.published)


def test_an_entry_without_text_shows_its_title(offline):
    offline.crawl(stories(story("a &lt; b", "/1")), formats="atom")
    assert offline.feed(format_name="atom").entries[0].summary == "a &lt; b"
