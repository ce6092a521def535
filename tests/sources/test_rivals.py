"""What is new on a page reaches the feed, or the site says that it may not."""

import json

import pytest

from tests.support.offline import DAY
from tests.support.pages import html, story

ABOUT = "<p>The harbour trust looks after the quays, the slipway and the light on the north pier.</p>"


def title(n):
    return f"The council decides on matter {n}"


def cards(first, last, folder="news"):
    rows = (story(title(n), f"/{folder}/{n}", f"<p>What was said on day {n}.</p>") for n in range(last, first - 1, -1))
    return f"<section>{''.join(rows)}</section>"


def tiles(first, last, folder="notices"):
    rows = (f'<li><a href="/{folder}/{n}"><h3>Notice to mariners {n}</h3></a></li>' for n in range(last, first - 1, -1))
    return f'<div><ul class="tiles">{"".join(rows)}</ul></div>'


def main(content, beside="", head=""):
    return html(f"<main><h1>Harbour</h1>{content}</main>{beside}", head)


@pytest.fixture(params=["written", "detected"])
def site(request, offline):
    if request.param == "detected":
        offline.detect()
    return offline


@pytest.fixture
def auto(offline):
    offline.detect()
    return offline


def test_a_list_that_stands_still_beside_one_that_grows_is_doubted_until_it_goes_on(site):
    doubts = [site.crawl(main(cards(1, 20) + tiles(1, 3 + day)), after=DAY).doubt for day in range(5)]
    assert ["stands still" in doubt for doubt in doubts] == [False, False, False, True, True]
    assert "Notice to mariners" in doubts[-1] and "feedspiders choose town" in doubts[-1]
    assert "stands still" not in site.crawl(main(cards(1, 21) + tiles(1, 8))).doubt


def test_a_list_that_has_had_new_items_may_rest_for_a_week(offline):
    offline.crawl(main(cards(1, 20) + tiles(1, 3)))
    doubts = [offline.crawl(main(cards(1, 21) + tiles(1, 4 + day)), after=DAY).doubt for day in range(8)]
    assert list(map(bool, doubts)) == [False] * 7 + [True]


@pytest.mark.parametrize("box", ["<aside>{}</aside>", "<section><h2>Most read</h2>{}</section>"])
def test_a_quiet_list_beside_a_busy_box_stays_quiet(site, box):
    for day in range(6):
        record = site.crawl(main(cards(1, 10) + box.format(tiles(3 * day, 3 * day + 4))), after=DAY)
    assert (record.doubt, len(site.entries)) == ("", 10)


def test_a_box_that_shows_other_things_at_each_request_is_no_rival(offline):
    for turn in range(6):
        record = offline.crawl(main(cards(1, 10) + tiles(10 * turn, 10 * turn + 3)))
    assert not record.doubt


def test_a_main_list_that_appears_is_noticed_at_once(site):
    site.crawl(main(cards(1, 3, "perks")))
    record = site.crawl(main(tiles(1, 25, "jobs") + cards(1, 3, "perks")))
    assert "Notice to mariners 25" in record.doubt + record.notice


def test_a_detected_site_goes_over_to_the_pages_own_list_once_that_keeps_growing(auto):
    auto.crawl(main(cards(1, 3, "perks")))
    for day in range(3):
        record = auto.crawl(main(cards(10, 20 + day).replace("story", "job") + cards(1, 3, "perks")), after=DAY)
    assert (record.doubt, auto.titles()[0]) == ("", title(22)) and "now follows" in record.notice


def test_a_site_that_switches_gets_what_has_passed_to_the_next_page_meanwhile(auto):
    def jobs(first, last):
        return cards(first, last).replace("story", "job")

    auto.crawl(main(cards(1, 3, "perks")))
    auto.web.serve("/?page=2", main(jobs(4, 9)))
    for day in range(3):
        pager = '<a rel="next" href="/?page=2">Next</a>'
        auto.crawl(main(jobs(10, 20 + day) + pager + cards(1, 3, "perks")), after=DAY)
    assert {title(n) for n in range(4, 23)} <= set(auto.titles())


def test_a_page_that_changed_once_is_looked_at_within_a_day(offline):
    for day in range(10):
        offline.crawl(main(cards(1, 3) + f'<a href="/?day={day}">Top</a>'), after=DAY)
    assert not offline.crawl(main(tiles(1, 25) + cards(1, 3))).doubt
    assert offline.crawl(after=DAY).doubt


def test_an_api_whose_other_list_gains_rows_is_doubted(offline):
    offline.detect(source="json", item_selector="parts")
    parts = [{"id": n, "name": f"Part {n}"} for n in range(8)]
    for day in range(4):
        events = [{"name": title(n), "url": f"/events/{n}", "date": f"2026-06-0{n + 1}"} for n in range(day + 2)]
        record = offline.crawl(json.dumps({"parts": parts, "events": events}), after=DAY)
    assert title(0) in record.doubt


def test_an_array_whose_one_row_comes_and_goes_is_a_rival(offline):
    offline.detect(source="json", item_selector="parts")
    parts = [{"id": n, "name": f"Part {n}"} for n in range(8)]
    for day in range(7):
        faults = [{"name": title(day), "url": f"/faults/{day}"}] * (day % 2)
        record = offline.crawl(json.dumps({"parts": parts, "open faults": faults}), after=DAY)
    assert title(5) in record.doubt


def test_an_emptied_array_is_not_repaired_into_the_longer_one_that_held_its_rows_too(offline):
    offline.detect(source="json", item_selector="Active", title_selector="Name", link_selector="Url", auto_repair=True)
    rows = [{"Name": title(n), "Url": f"/fires/{n}"} for n in range(12)]
    offline.crawl(json.dumps({"Active": rows[:4], "ThisYear": rows}))
    assert (offline.crawl(json.dumps({"Active": [], "ThisYear": rows})).outcome, len(offline.entries)) == ("empty", 4)


def test_a_detected_list_takes_in_a_kind_of_card_that_comes_later(auto):
    auto.crawl(main(cards(1, 8)))
    lead = f'<article class="lead"><h2><a href="/news/9">{title(9)}</a></h2><img src="/9.jpg"><p>At last.</p></article>'
    assert not auto.crawl(main(lead + cards(1, 8))).doubt
    assert len(auto.entries) == 9


def test_a_lead_story_that_repeated_an_item_at_detection_joins_once_it_has_its_own(auto):
    def lead(n):
        return f'<figure><h2><a href="/news/{n}">{title(n)}</a></h2><img src="/{n}.jpg"></figure>'

    auto.crawl(main(lead(8) + cards(1, 8)))
    assert not auto.crawl(main(lead(9) + cards(1, 8))).doubt
    assert len(auto.entries) == 9


@pytest.mark.parametrize("keys", [{"auto_repair": True}, {"auto_repair": True, "allow_empty": True}])
@pytest.mark.parametrize("beside", [(50, 58), (1, 8)], ids=["other items", "the same items"])
def test_a_repair_never_takes_a_list_that_stood_beside(offline, keys, beside):
    other = cards(*beside).replace("story", "teaser").replace("section", "article")
    offline.crawl(main(cards(1, 4) + other), **keys)
    offline.crawl(main(other))
    offline.crawl(main(cards(20, 21) + other))
    assert sorted(offline.titles()) == sorted(map(title, (1, 2, 3, 4, 20, 21)))


@pytest.mark.parametrize(
    "shown", [tiles(1, 5, "news"), tiles(1, 5), tiles(9, 9, "news")], ids=["alike", "unlike", "one"]
)
def test_allow_empty_hides_no_list_that_is_not_read(offline, shown):
    offline.crawl(main(cards(1, 4)), allow_empty=True)
    record = offline.crawl(main("<p>No openings right now.</p>"))
    assert (record.outcome, record.doubt) == ("ok", "")
    record = offline.crawl(main(shown))
    assert record.outcome == "empty" or record.doubt


def test_allow_empty_hides_no_mistyped_selector(offline):
    assert title(9) in offline.crawl(main(cards(1, 9)), item_selector="div.stroy", allow_empty=True).doubt


@pytest.mark.parametrize("keys", [{}, {"allow_empty": True}])
def test_a_redirect_to_the_front_page_gives_no_items(site, keys):
    site.crawl(url=site.web.serve("/news", main(cards(1, 8))), **keys)
    site.web.serve("/news", status=301, Location="/")
    record = site.crawl(main(cards(50, 58)))
    assert (record.outcome, len(site.entries), "another section" in record.message) == ("empty", 8, True)


def test_a_redirect_to_the_front_page_under_another_name_gives_no_items(site):
    site.crawl(url=site.web.serve("/news", main(cards(1, 8))))
    site.web.serve("/news", status=301, Location=site.web.serve("/start", main(cards(50, 58))))
    assert (site.crawl().outcome, len(site.entries)) == ("empty", 8)


@pytest.mark.parametrize(
    "job",
    [
        '<p><a href="https://jobs.example/7">Harbour pilot, full time</a></p>',
        "<details><summary>Harbour pilot</summary></details>",
    ],
)
@pytest.mark.parametrize(("before", "is_doubted"), [("<p>None just now.</p>", True), (ABOUT * 5, False)])
def test_the_first_item_of_an_empty_section_is_told_of(site, job, before, is_doubted):
    site.crawl(main(f"{cards(1, 8, 'perks')}<h2>Jobs</h2>{before}"))
    doubt = site.crawl(main(f"{cards(1, 8, 'perks')}<h2>Jobs</h2>{job}"), after=DAY).doubt
    assert ("Harbour pilot" in doubt) is is_doubted


@pytest.mark.parametrize("heading", ["Neueste Kommentare", "Çok okunanlar"])
def test_a_busy_box_is_known_by_its_heading_alone(site, heading):
    pages = (main(cards(1, 20), f"<div><h2>{heading}</h2>{tiles(1 + day, 5 + day)}</div>") for day in range(5))
    assert not any(site.crawl(page, after=DAY).doubt for page in pages)


@pytest.mark.parametrize("first", [2, 20])
def test_a_list_goes_on_behind_a_redirect_to_its_new_address(site, first):
    site.crawl(url=site.web.serve("/news", main(cards(1, 8))))
    site.web.serve("/news", status=301, Location=site.web.serve("/latest", main(cards(first, first + 7))))
    assert (site.crawl().outcome, site.titles()[0]) == ("ok", title(first + 7))


@pytest.mark.parametrize(("path", "is_doubted"), [("/jobs", True), ("/index.php", False), ("/en/", False)])
def test_a_new_site_that_leads_to_the_front_page_is_doubted(offline, path, is_doubted):
    url = offline.web.serve(path, status=301, Location="/")
    assert bool(offline.crawl(main(cards(1, 8)), url=url).doubt) is is_doubted


@pytest.mark.parametrize("heading", ["", "<h2>You may also like</h2>"])
def test_suggestions_under_no_results_are_no_items(site, heading):
    site.crawl(main(cards(1, 4)))
    record = site.crawl(main(f"<p>No results for pilot.</p>{heading}{cards(50, 58)}"))
    assert (record.outcome, len(site.entries), "suggestions" in record.message) == ("empty", 4, True)
    assert site.crawl(main(cards(5, 8))).outcome == "ok"


def test_a_notice_that_is_always_there_for_a_script_to_show_means_nothing(site):
    for first in (1, 20):
        record = site.crawl(main(f'<p class="is-off">No results found.</p>{cards(first, first + 7)}'))
    assert (record.outcome, len(site.entries)) == ("ok", 16)


def test_written_selectors_that_now_give_a_list_with_other_links_are_doubted(offline):
    offline.crawl(main(cards(1, 8)))
    assert "another kind of link" in offline.crawl(main(cards(11, 18, "help"))).doubt
    assert offline.crawl(main(cards(12, 19, "help")), after=DAY).doubt


def test_a_sitemap_with_more_new_pages_than_are_taken_says_so(auto):
    for month in (4, 5):
        dates = (f"2026-0{month}-01T10:{n:02}:00Z" for n in range(55))
        urls = (f"<url><loc>{auto.web.origin}/{date}.mp3</loc><lastmod>{date}</lastmod></url>" for date in dates)
        record = auto.crawl(f"<urlset>{''.join(urls)}</urlset>")
    assert (record.outcome, "may have been missed" in record.message) == ("partial", True)


def test_placeholders_are_no_items_at_a_first_crawl_either(offline):
    assert offline.crawl(main(story("Loading…", "") * 3)).outcome == "empty"


def test_a_list_whose_links_lead_to_another_script_is_not_the_known_one_turned_over(offline):
    def links(script, name, numbers):
        rows = (f'<div class="{name}"><h2><a href="/town/{script}?id={n}">{title(n)}</a></h2></div>' for n in numbers)
        return main("".join(rows))

    offline.crawl(links("notice.php", "story", range(15)), auto_repair=True)
    assert offline.crawl(links("advert", "card", range(20, 40))).outcome == "empty"
    assert offline.crawl(links("notice.php", "card", range(20, 40))).outcome == "ok"
