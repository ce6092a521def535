"""Selectors that match the wrong things never fill a feed, and a list that merely turned over is fine."""

import asyncio

import pytest

from feedspiders.crawl.repairing import propose_repair
from tests.support.pages import html, stories, story


def numbered(first, last, section="news"):
    return [(f"The council decides on matter {n}", f"/{section}/{n}") for n in range(last, first - 1, -1)]


def old_look(rows, below=""):
    return stories(*(story(*row) for row in rows), below=below)


def new_look(rows, beside=""):
    cards = "".join(f'<article><h3><a href="{link}">{title}</a></h3></article>' for title, link in rows)
    return html(f"<main>{cards}</main>{beside}")


def box(rows):
    return "<aside><ol>" + "".join(f'<li><a href="{link}">{title}</a></li>' for title, link in rows) + "</ol></aside>"


def in_old_markup(rows):
    return "<aside>" + "".join(story(*row) for row in rows) + "</aside>"


def proposal(offline):
    visit = offline.new_visit(force=True)

    async def propose():
        return await propose_repair(await visit.run(), visit)

    return asyncio.run(propose())


ADVERTS = in_old_markup([(f"Buy a boat, offer {n}", f"https://shop.example/offer/{n}") for n in range(3)])


@pytest.mark.parametrize(
    "page",
    [
        new_look(numbered(2, 9), ADVERTS),
        new_look(numbered(2, 9), in_old_markup(numbered(5, 7))),
        new_look(numbered(2, 9), in_old_markup(numbered(90, 92))),
        new_look(numbered(21, 28), ADVERTS),
    ],
    ids=["adverts", "a few known items", "other stories", "adverts after a full turnover"],
)
def test_selectors_that_now_match_a_sidebar_publish_nothing(offline, page):
    offline.crawl(old_look(numbered(1, 8)))
    before = offline.feed_bytes()
    record = offline.crawl(page)
    assert (record.outcome, offline.feed_bytes()) == ("empty", before)
    assert "feedspiders repair town" in record.message


@pytest.mark.parametrize("label", ["<h2>Politics</h2>", '<h2><a href="/topic/politics">Politics</a></h2>'])
def test_a_title_selector_that_now_matches_a_label_publishes_nothing(offline, label):
    offline.crawl(old_look(numbered(1, 8)))
    before = offline.feed_bytes()
    page = old_look(numbered(2, 9)).replace("h2>", "h3>").replace("<h3>", label + "<h3>")
    assert (offline.crawl(page).outcome, offline.feed_bytes()) == ("empty", before)


@pytest.mark.parametrize("keys", [{}, {"auto_repair": True}, None], ids=["written", "auto_repair", "detected"])
@pytest.mark.parametrize("lingering", [3, 5])
def test_a_list_that_turned_over_is_fine_beside_a_box_of_its_old_items(offline, keys, lingering):
    offline.detect() if keys is None else offline.define(**keys)
    offline.crawl(old_look(numbered(1, 8)))
    assert offline.crawl(old_look(numbered(11, 18), box(numbered(1, lingering)))).outcome == "ok"
    assert offline.titles()[:8] == [title for title, _ in numbered(11, 18)]


@pytest.mark.parametrize("left", [0, 1])
def test_a_detected_list_survives_a_redesign_that_meets_a_turnover(offline, left):
    offline.detect()
    offline.crawl(old_look(numbered(1, 8)))
    assert offline.crawl(new_look(numbered(9 - left, 16 - left))).outcome == "ok"
    assert len(offline.entries) == 16 - left


def test_a_detected_list_is_not_replaced_by_one_with_other_links(offline):
    offline.detect()
    offline.crawl(old_look(numbered(1, 8)))
    others = [(f"How to use our new website, part {n}", f"/help/{n}") for n in range(8)]
    assert offline.crawl(new_look(others)).outcome == "empty"


def test_each_of_many_detected_urls_is_compared_with_its_own_items(offline):
    def publish(top):
        sections = [f"part{letter}" for letter in "abcdefghijkl"]
        rows = {
            name: [(f"{title} in {name}", link) for title, link in numbered(top - 29, top, name)] for name in sections
        }
        return [offline.web.serve(f"/{name}", old_look(rows[name])) for name in sections]

    offline.detect(url=publish(30))
    offline.crawl()
    publish(31)
    assert (offline.crawl().outcome, len(offline.entries)) == ("ok", 12 * 31)


def test_auto_repair_goes_on_with_the_same_guids(offline):
    offline.crawl(old_look(numbered(1, 8)), auto_repair=True)
    before = offline.guids
    assert offline.crawl(new_look(numbered(2, 9), ADVERTS)).outcome == "ok"
    assert offline.guids[1:] == before


def test_auto_repair_says_so_once_and_keeps_its_repair(offline):
    offline.crawl(old_look(numbered(1, 8)), auto_repair=True)
    offline.web.serve("/", new_look(numbered(2, 9)))
    assert "feedspiders repair town --apply" in str(offline.visit().notice)
    offline.crawl()
    offline.web.serve("/", new_look(numbered(3, 10)))
    later = offline.visit()
    assert (later.outcome, later.notice) == ("ok", "")


def test_auto_repair_goes_back_to_the_written_selectors_when_the_old_look_returns(offline):
    offline.crawl(old_look(numbered(1, 8)), auto_repair=True)
    offline.crawl(new_look(numbered(2, 9)))
    offline.crawl(old_look(numbered(3, 10)))
    assert len(offline.entries) == 10 and not any(choice.repaired for choice in offline.notes.choices.values())


def test_allow_empty_does_not_hide_a_redesign(offline):
    offline.crawl(old_look(numbered(1, 8)), allow_empty=True)
    assert offline.crawl(new_look(numbered(2, 9))).outcome == "empty"


def test_edited_selectors_may_point_at_another_list_and_the_old_items_leave(offline):
    page = old_look(numbered(1, 8), box(numbered(50, 53, "events")).replace("matter", "event"))
    offline.crawl(page)
    offline.crawl(item_selector="aside li", title_selector="a", link_selector="a")
    assert [entry.link for entry in offline.entries] == [f"https://town.example/events/{n}" for n in (53, 52, 51, 50)]


def test_a_repair_that_auto_repair_made_is_proposed_for_saving(offline):
    offline.crawl(old_look(numbered(1, 8)), auto_repair=True)
    offline.crawl(new_look(numbered(2, 9)))
    assert proposal(offline).changes == offline.notes.choices[offline.definition["url"]].repaired != {}


def test_a_repair_serves_a_second_url_that_alone_was_redesigned(offline):
    def sport(first, last):
        return [(f"The team plays match {n}", f"/sport/{n}") for n in range(last, first - 1, -1)]

    urls = [offline.web.serve("/", old_look(numbered(1, 5))), offline.web.serve("/sport", old_look(sport(1, 5)))]
    offline.crawl(url=urls)
    offline.web.serve("/sport", new_look(sport(2, 6)))
    assert offline.crawl().outcome == "partial"
    assert (offline.crawl(**proposal(offline).changes).outcome, len(offline.entries)) == ("ok", 11)


def test_a_repair_keeps_patterns_and_finds_author_and_extra_fields(offline):
    def page(card, first):
        names = ["Kim Berg", "Ada Lund", "Per Holm"]
        rows = enumerate(numbered(first, first + 5))
        return html("".join(card.format(*row, names[int(row[1][6:]) % 3], f"Ward {row[1][6:]}") for _, row in rows))

    old = '<div class="story"><h2><a href="{1}">NEW: {0}</a></h2><i>{2}</i><u>{3}</u></div>'
    new = '<article><h3><a href="{1}">NEW: {0}</a></h3><p class="by">{2}</p><p class="in">{3}</p></article>'
    offline.crawl(page(old, 1), author_selector="i", fields={"ward": "u"}, patterns={"title": "NEW: (.*)"})
    offline.web.serve("/", page(new, 2))
    newest = proposal(offline).entries[0]
    assert (newest.title, newest.author, newest.fields) == (numbered(7, 7)[0][0], "Ada Lund", {"ward": "Ward 7"})


def test_a_sound_site_has_nothing_to_repair(offline):
    offline.crawl(old_look(numbered(1, 8)))
    assert proposal(offline).outcome == "unchanged"


@pytest.mark.parametrize("keys", [{"auto_repair": True}, None], ids=["auto_repair", "detected"])
def test_a_site_does_not_stick_to_a_box_that_stood_in_for_its_list_once(offline, keys):
    offline.detect() if keys is None else offline.define(**keys)
    popular = new_look(numbered(3, 8)).partition("<main>")[2].partition("</main>")[0]
    offline.crawl(old_look(numbered(3, 8)))
    offline.crawl(html(popular))
    offline.crawl(old_look(numbered(5, 10), f"<section>{popular}</section>"))
    assert len(offline.entries) == 8


@pytest.mark.parametrize("matched", [ADVERTS, story("Loading...", "#") * 8], ids=["adverts", "placeholders"])
def test_a_few_things_unlike_the_items_are_not_published_in_their_place(offline, matched):
    offline.crawl(old_look(numbered(1, 8)))
    before = offline.feed_bytes()
    assert (offline.crawl(html(matched)).outcome, offline.feed_bytes()) == ("empty", before)


def half_redesigned(new_rows, old_rows):
    cards = "".join(f'<div class="card"><h3><a href="{link}">{title}</a></h3></div>' for title, link in new_rows)
    return old_look(old_rows).replace("<main>", "<main>" + cards)


def test_selectors_that_pass_over_new_items_in_a_new_look_say_so(offline):
    offline.crawl(old_look(numbered(1, 8)))
    for newest in (9, 10):
        record = offline.crawl(half_redesigned(numbered(9, newest), numbered(2, 8)))
        assert record.outcome == "partial" and f"/news/{newest}" in record.message


def test_a_repair_takes_in_the_items_that_alone_have_a_new_look(offline):
    offline.crawl(old_look(numbered(1, 8)))
    offline.crawl(half_redesigned(numbered(9, 10), numbered(3, 8)))
    assert (offline.crawl(**proposal(offline).changes).outcome, len(offline.entries)) == ("ok", 10)


def test_a_detected_list_takes_in_the_items_that_alone_have_a_new_look(offline):
    offline.detect()
    offline.crawl(old_look(numbered(1, 8)))
    record = offline.crawl(half_redesigned(numbered(9, 10), numbered(3, 8)))
    assert (record.outcome, len(offline.entries)) == ("ok", 10)


def test_an_item_in_a_new_look_is_told_of_though_an_ordinary_one_comes_with_it(offline):
    offline.crawl(old_look(numbered(1, 8)))
    for newest in (9, 10):
        record = offline.crawl(half_redesigned(numbered(50, 50), numbered(1, newest)))
        assert (record.outcome, len(offline.entries)) == ("partial", newest) and "/news/50" in record.message
    assert offline.crawl(old_look(numbered(1, 10))).outcome == "ok"


def test_a_detected_list_takes_in_an_item_in_a_new_look_that_comes_with_an_ordinary_one(offline):
    offline.detect()
    offline.crawl(old_look(numbered(1, 8)))
    record = offline.crawl(half_redesigned(numbered(10, 10), numbered(1, 9)))
    assert (record.outcome, len(offline.entries)) == ("ok", 10)


def test_selectors_that_always_left_something_out_go_on_doing_so(offline):
    offline.crawl(half_redesigned(numbered(50, 50), numbered(1, 8)))
    assert offline.crawl(half_redesigned(numbered(51, 51), numbered(1, 8))).outcome == "ok"


def test_an_advert_among_the_items_is_no_redesign(offline):
    offline.crawl(old_look(numbered(1, 8)))
    advert = [("Buy a boat at half the price", "https://shop.example/offer/1")]
    assert offline.crawl(half_redesigned(advert, numbered(1, 8))).outcome == "ok"


@pytest.mark.parametrize(
    ("main", "beside"),
    [((3, 10), (1, 7)), ((21, 28), (1, 3)), ((21, 28), (90, 92)), ((2, 9), (90, 97))],
    ids=["most known items", "known items after a turnover", "others after a turnover", "as many others"],
)
def test_selectors_that_went_from_the_content_to_a_sidebar_publish_nothing(offline, main, beside):
    offline.crawl(old_look(numbered(1, 8)))
    assert offline.crawl(new_look(numbered(*main), in_old_markup(numbered(*beside)))).outcome == "empty"


def test_a_sidebar_that_is_followed_on_purpose_may_turn_over(offline):
    offline.crawl(new_look(numbered(1, 10), in_old_markup(numbered(1, 5))))
    assert offline.crawl(new_look(numbered(1, 10), in_old_markup(numbered(6, 10)))).outcome == "ok"


@pytest.mark.parametrize(
    "page",
    [
        html(in_old_markup(numbered(21, 28, "offers"))),
        old_look([(f"Follow us on channel {n}", f"https://social.example/town{n}") for n in range(8)]),
    ],
    ids=["in a sidebar", "on another host"],
)
def test_as_many_things_unlike_the_items_are_not_published_in_their_place(offline, page):
    offline.crawl(old_look(numbered(1, 8)))
    assert offline.crawl(page).outcome == "empty"


def past(rows):
    return "<section><h2>Past events</h2>" + box(rows).replace("aside", "div") + "</section>"


def test_a_list_may_shrink_while_its_items_move_to_an_archive(offline):
    offline.crawl(old_look(numbered(1, 10)))
    assert offline.crawl(old_look(numbered(8, 11), past(numbered(1, 7)))).outcome == "ok"


@pytest.mark.parametrize("is_detected", [False, True])
def test_a_list_that_emptied_into_an_archive_fills_again(offline, is_detected):
    offline.detect() if is_detected else offline.define()
    offline.crawl(old_look(numbered(1, 8)), allow_empty=True)
    assert offline.crawl(old_look([], past(numbered(1, 8)))).outcome == "ok"
    offline.crawl(old_look(numbered(9, 10), past(numbered(1, 8))))
    assert len(offline.entries) == 10


def test_a_front_page_may_turn_over_to_articles_of_other_sections(offline):
    def front(first, last, *sections):
        rows = enumerate(numbered(first, last))
        return old_look([(title, f"/{sections[at % 2]}/{title.replace(' ', '-')}") for at, (title, _) in rows])

    offline.detect()
    offline.crawl(front(1, 8, "sport", "town"))
    assert offline.crawl(front(11, 15, "money", "arts")).outcome == "ok"
