import asyncio
import json

import pytest

from feedspiders.actions.editing import add_site, apply_repair, delete_sites, follow_option, rename_site, save_site
from feedspiders.errors import UsageError
from feedspiders.preview.answers import options_at
from feedspiders.site.definitions import Definitions
from feedspiders.store.publishing import publish
from tests.sources.test_rivals import ABOUT, cards, main, tiles, title
from tests.support.offline import DAY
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


def options(offline):
    visit = offline.new_visit(force=True)
    asyncio.run(visit.run())
    return options_at(visit.readers[0], visit.reading.urls[0].first)


def answer(offline, number):
    offline.write_sites(town=offline.definition)
    follow_option(offline.home, "town", options(offline)[number - 1])


def days(offline, *lasts):
    return [offline.crawl(main(cards(1, 20) + tiles(1, last)), after=DAY) for last in lasts][-1]


@pytest.fixture(params=["written", "detected"])
def doubted(request, offline):
    if request.param == "detected":
        offline.detect()
    assert days(offline, 4, 5, 6, 7).doubt
    return offline


def test_what_is_followed_comes_first_then_its_rival_and_last_the_text(doubted):
    assert [(one.is_followed, one.label, one.sample[:1]) for one in options(doubted)] == [
        (True, "a list of 20 items", (title(20),)),
        (False, "a list of 7 items", ("Notice to mariners 7",)),
        (False, "the page's text, for changes", ()),
    ]


def test_a_doubted_list_in_the_pages_state_offers_the_other_one_there(offline):
    def rows(folder, first):
        return [{"title": title(n), "url": f"/{folder}/{n}", "date": "2026-06-01"} for n in range(first, first + 6)]

    state = json.dumps({"news": rows("news", 1), "events": rows("events", 11)})
    offline.detect()
    record = offline.crawl(main(f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'))
    assert title(11) in record.doubt
    assert [one.sample[:1] for one in options(offline)] == [(title(1),), (title(11),), ()]
    answer(offline, 2)
    assert (offline.crawl().doubt, sorted(offline.titles())[0]) == ("", title(11))


def test_keeping_the_list_ends_the_doubt_for_good(doubted):
    before = doubted.guids
    answer(doubted, 1)
    assert (days(doubted, 8, 9, 10, 11).doubt, doubted.guids) == ("", before)


def test_another_list_replaces_the_items_and_is_kept(doubted):
    answer(doubted, 2)
    record = days(doubted, 7, 8)
    assert (record.outcome, record.doubt, len(doubted.entries)) == ("ok", "", 8)
    assert doubted.titles()[0] == "Notice to mariners 8"


def test_a_chosen_list_heals_after_a_redesign_and_keeps_its_guids(doubted):
    answer(doubted, 2)
    days(doubted, 7)
    before = doubted.guids
    doubted.crawl(main(cards(1, 20) + tiles(1, 8).replace("ul", "ol").replace("h3", "h4").replace("tiles", "rows")))
    assert doubted.guids[1:] == before


def test_a_chosen_text_stays_watched_though_the_page_has_lists(doubted):
    answer(doubted, 3)
    days(doubted, 7)
    doubted.crawl(main(ABOUT + cards(1, 21) + tiles(1, 7)), after=DAY)
    assert len(doubted.entries) == 2 and "slipway" in doubted.entries[0].description


def test_a_crawl_that_is_under_way_does_not_undo_the_answer(offline):
    offline.detect()
    offline.web.serve("/", main(cards(1, 20) + tiles(1, 7)))
    under_way = offline.visit()
    answer(offline, 2)
    publish(offline.home, under_way)
    offline.crawl()
    assert (offline.titles()[0], len(offline.entries)) == ("Notice to mariners 7", 7)
