from datetime import UTC, datetime

import pytest

from feedspiders.crawl import enriching
from tests.support.offline import DAY, HOUR
from tests.support.pages import html, stories, story


def dated(title, text):
    return story(title, more=f"<time>{text}</time>")


def day_of(entry):
    return datetime.fromtimestamp(entry.date, UTC).strftime("%Y-%m-%d")


def sheet(offline, path, titles, following=None):
    offline.web.serve(path, stories(*titles, below=f'<a rel="next" href="{following}">Older</a>' if following else ""))


@pytest.mark.parametrize("validator", [{"ETag": '"a"'}, {"Last_Modified": "Sun, 14 Jun 2026 09:00:00 GMT"}, {}])
def test_an_unchanged_site_costs_one_request(offline, validator):
    offline.web.serve("/", stories("A"), **validator)
    offline.crawl()
    offline.web.calls.clear()
    assert offline.crawl().outcome == "unchanged"
    (call,) = offline.web.calls
    assert {*validator.values()} <= {*call.headers.values()}


def test_an_edited_definition_applies_to_an_unchanged_page(offline):
    offline.web.serve("/", stories(story("A", more="<p>More</p>"), "Advert", "C", "D"), ETag='"a"')
    offline.crawl()
    assert offline.crawl(desc_selector="p", exclude=["advert"], limit=2).outcome == "ok"
    assert (offline.titles(), offline.entry("A").description) == (["A", "C"], "<p>More</p>")


@pytest.mark.parametrize(
    ("page", "status", "outcome"), [(stories("Error"), 500, "failed"), (html("Soon"), 200, "empty")]
)
def test_a_bad_crawl_changes_no_item_and_repeats_its_outcome(offline, page, status, outcome):
    offline.crawl(stories("A", "B"))
    offline.crawl(stories("A"))
    before = offline.feed_bytes()
    offline.web.serve("/", page, status=status, ETag='"b"' * (status == 200))
    assert [offline.crawl(after=9 * DAY).outcome for _ in range(2)] == [outcome, outcome]
    assert offline.feed_bytes() == before
    assert offline.crawl(stories("A")).outcome in ("ok", "unchanged")


def test_no_items_are_fine_when_allowed_or_filtered_away(offline):
    assert offline.crawl(stories("A"), include=["nothing like it"]).outcome == "ok"
    assert offline.crawl(html("No jobs now"), allow_empty=True).outcome == "ok"
    assert offline.titles() == []


def test_only_new_and_changed_items_are_fresh_and_known_ones_keep_their_dates(offline):
    offline.crawl(stories(dated("A", "2 hours ago"), dated("B", "1 May 2026")), date_selector="time")
    first = offline.entry("A").date
    offline.web.serve("/", stories(dated("C", "now"), dated("A", "yesterday"), dated("B", "1 May 2026")))
    assert offline.visit().fresh == {"https://town.example/story/c", "https://town.example/story/a"}
    offline.crawl(after=7 * HOUR)
    assert offline.entry("A").date == first


def test_ambiguous_dates_are_reported_until_date_order_settles_them(offline):
    page = stories(dated("A", "02/05/2026"))
    assert "date_order" in offline.crawl(page, date_selector="time").message
    assert day_of(offline.entry("A")) == "2026-06-15"
    assert [offline.crawl(changed).outcome for changed in (None, page + " ")] == ["partial", "partial"]
    assert offline.crawl(date_order="DMY").outcome == "ok"
    assert day_of(offline.entry("A")) == "2026-05-02"


def test_the_order_that_a_page_made_clear_is_remembered(offline):
    offline.crawl(stories(dated("A", "25/04/2026")), date_selector="time")
    assert offline.crawl(stories(dated("B", "02/05/2026"))).outcome == "ok"
    assert day_of(offline.entry("B")) == "2026-05-02"


def test_dates_are_read_again_only_when_a_key_about_dates_changes(offline):
    offline.crawl(stories(dated("A", "2026-05-02"), dated("B", "1 hour ago")), date_selector="time")
    before = [entry.date for entry in offline.entries]
    offline.crawl(desc_selector="time", title="Renamed")
    assert [entry.date for entry in offline.entries] == before
    offline.crawl(timezone="Asia/Tokyo")
    assert offline.entry("A").date == before[1] - 9 * HOUR


def test_a_future_date_stays_readable_and_the_item_is_dated_when_first_seen(offline):
    offline.crawl(stories(dated("Regatta", "4 July 2026")), date_selector="time")
    offline.crawl(stories(dated("Regatta", "July 4, 2026")), after=DAY)
    (entry,) = offline.feed().entries
    assert (entry.summary, entry.published_parsed[:3]) == ("<p>July 4, 2026</p>", (2026, 6, 15))


def test_unreadable_dates_are_reported_but_an_odd_badge_is_not(offline):
    good = [dated("A", "1 May 2026"), dated("B", "2 May 2026")]
    assert offline.crawl(stories(dated("C", "Hot!"), *good), date_selector="time").outcome == "ok"
    assert '"Hot!"' in offline.crawl(stories(dated("C", "Hot!"), dated("D", "17"))).message


def test_a_field_that_stops_matching_is_named_and_takes_nothing_away(offline):
    offline.crawl(
        stories(
            story("A", more="<p>Text</p><img src=a.png>"),
            story("B", more="<p>Text</p>"),
            story("C", more="<p>Text</p>"),
        ),
        desc_selector="p",
        image_selector="img",
    )
    for page in (stories("B", "C"), stories("D", "B")):
        record = offline.crawl(page)
        assert record.outcome == "partial" and record.message.startswith("desc_selector stopped matching")
    assert offline.entry("B").description == "<p>Text</p>"
    assert offline.crawl(stories(story("B", more="<p>Back</p>"))).outcome == "ok"


def test_a_pattern_that_stops_matching_is_named(offline):
    offline.crawl(stories(story("A", more="<i>By Kim</i>")), author_selector="i", patterns={"author": "By (.*)"})
    assert "patterns.author stopped matching" in offline.crawl(stories(story("A", more="<i>Author: Kim</i>"))).message
    assert offline.entry("A").author == "Kim"


def test_remove_selector_works_before_anything_is_read(offline):
    offline.crawl(
        stories(story("A<sup>new</sup> bridge", "/a"), '<div class="story ad"><h2>Buy</h2></div>'),
        remove_selector=["sup", ".ad"],
    )
    assert offline.titles() == ["A bridge"]


def test_reverse_comes_before_filters_and_limit(offline):
    offline.crawl(stories("Bus 1", "Bus 2", "Tram 3", "Bus 4"), reverse=True, include=["bus"], limit=2)
    assert offline.titles() == ["Bus 4", "Bus 2"]


def test_paging_stops_at_max_pages_a_loop_or_known_items(offline):
    sheet(offline, "/", "AB", "/2")
    sheet(offline, "/2", "CD", "/3")
    sheet(offline, "/3", "E", "/2")
    offline.crawl(next_selector="[rel=next]", max_pages=2)
    assert offline.titles() == list("ABCD")
    offline.crawl(max_pages=9)
    assert set(offline.titles()) == set("ABCDE")
    sheet(offline, "/", "NA", "/2")
    offline.web.calls.clear()
    offline.crawl()
    assert offline.web.paths == ["/", "/2"]


def test_a_later_page_that_fails_costs_no_item_and_is_tried_again(offline):
    sheet(offline, "/", "A", "/2")
    sheet(offline, "/2", "B")
    offline.crawl(next_selector="[rel=next]", retention=1)
    sheet(offline, "/", "NA", "/2")
    offline.web.serve("/2", status=500)
    assert "a later page failed" in offline.crawl().message
    assert offline.titles() == list("NAB")
    sheet(offline, "/2", "BC")
    assert offline.crawl().outcome == "ok" and "C" in offline.titles()


def test_several_urls_make_one_feed_and_fail_one_by_one(offline):
    urls = [offline.web.serve("/a", stories("A", "Both")), offline.web.serve("/b", stories("B", "Both"))]
    offline.crawl(url=urls, retention=1)
    assert offline.crawl().outcome == "unchanged"
    offline.web.serve("/a", status=404)
    assert offline.crawl().outcome == "partial"
    assert offline.titles() == ["A", "Both", "B"]


def test_an_article_is_fetched_once_and_again_only_for_another_selector(offline):
    offline.web.serve("/story/a", html('<div id="text"><p>Whole <img data-src="p.png"></p></div>'))
    offline.crawl(stories("A"), content_selector="#text")
    offline.crawl(stories(story("A, corrected", "/story/a")), title="Renamed")
    assert (
        offline.feed().entries[0].content[0].value
        == '<div><p>Whole <img src="https://town.example/story/p.png" /></p></div>'
    )
    assert len(offline.web.calls_to("/story/a")) == 1
    offline.crawl(content_selector="#text p")
    assert offline.entries[0].content.startswith("<p>")


def test_an_article_is_found_without_a_selector(offline):
    text = "".join(f"<p>Paragraph {n} tells at some length how the new bridge came to be built.</p>" for n in range(8))
    offline.web.serve("/story/a", html(f'<nav><a href="/">Menu</a></nav><article>{text}<img src="/b.jpg"></article>'))
    offline.crawl(stories("A"), full_text=True)
    content = offline.entry("A").content
    assert "Paragraph 7" in content and "Menu" not in content and '<img src="https://town.example/b.jpg"' in content


def test_a_failing_article_is_tried_at_the_next_few_crawls(offline):
    assert "1 of 1 articles failed" in offline.crawl(stories("Dead"), content_selector="p").message
    for _ in range(enriching.MAX_TRIES + 2):
        offline.crawl()
    assert len(offline.web.calls_to("/story/dead")) == enriching.MAX_TRIES
    offline.crawl(stories("Late", "Dead"))
    offline.web.serve("/story/late", html("<p>Here now</p>"))
    assert offline.crawl().outcome == "ok"
    assert offline.entry("Late").content == "<p>Here now</p>"


@pytest.mark.parametrize(
    ("encoding", "content_type", "head", "keys"),
    [
        ("shift_jis", "text/html", '<meta charset="Shift_JIS">', {}),
        ("utf-16", "text/html; charset=iso-8859-1", "", {}),
        ("utf-8", "application/octet-stream", "", {}),
        ("euc_jp", "text/html; charset=utf-8", "", {"encoding": "euc-jp"}),
    ],
)
def test_encodings(offline, encoding, content_type, head, keys):
    offline.web.serve("/", stories(story("港のお知らせ", "/1"), head=head).encode(encoding), content_type=content_type)
    offline.crawl(**keys)
    assert offline.titles() == ["港のお知らせ"]


@pytest.mark.parametrize(
    "notice",
    ["<h2>Down for maintenance</h2>", '<h2><a :href="post.url">{{ post.title }}</a></h2>'],
)
def test_a_notice_or_a_placeholder_in_the_items_markup_is_no_item(offline, notice):
    offline.crawl(stories("A", "B"))
    page = html(f'<div class="story">{notice}</div><template>{story("Unseen")}</template>')
    assert (offline.crawl(page).outcome, offline.titles()) == ("empty", ["A", "B"])


def test_a_title_that_the_page_cuts_short_is_taken_whole_from_its_tooltip(offline):
    offline.crawl(
        stories(story("Harbour bri...", '/a" title="Harbour bridge opens'), story("Wait...", '/b" title="Permalink'))
    )
    assert offline.titles() == ["Harbour bridge opens", "Wait..."]


def test_a_card_with_another_heading_keeps_its_title_and_link(offline):
    lead = story("Lead", more="<p>Summary</p>").replace("h2", "h1")
    offline.crawl(stories(lead, "B"), desc_selector="p")
    assert offline.entry("Lead").link == "https://town.example/story/lead"


@pytest.mark.parametrize(
    ("page", "keys", "outcome", "said"),
    [
        ('{"posts": []}', {}, "empty", 'set "source" to "json"'),
        (
            "<rss><item><title>A</title></item></rss>",
            {"item_selector": "item", "title_selector": "title"},
            "partial",
            "is a feed",
        ),
        (stories("A"), {"next_selector": "button"}, "ok", "next_selector gives no link"),
        (stories("A", "B", "C"), {"guid_selector": "page:title"}, "partial", "guid_selector makes 1 item of 3"),
    ],
)
def test_a_definition_that_does_not_fit_its_page_is_explained(offline, page, keys, outcome, said):
    record = offline.crawl(page, **keys)
    assert record.outcome == outcome and said in record.message
