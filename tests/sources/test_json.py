import json

import pytest

from tests.detect.json.answers import LINKS, TITLES, plain, rows, text
from tests.support.pages import html, stories, story

POSTS = rows(plain)
NEW = plain(9, "Lighthouse opens its doors", "https://town.example/news/lighthouse", "2026-03-09T09:00:00Z")
WITHOUT_ADDRESSES = [{key: value for key, value in post.items() if key != "url"} for post in POSTS]


@pytest.fixture
def auto(offline):
    offline.detect()
    return offline


def state(posts, name="posts"):
    return f'<script id="data" type="application/json">{json.dumps({"page": {name: posts}})}</script>'


def cards(posts):
    return [story(post["title"], post["url"]) for post in posts]


@pytest.mark.parametrize("source", [None, "json"])
def test_an_answer_needs_no_selectors(auto, source):
    assert auto.crawl(json.dumps({"posts": POSTS}), source=source).outcome == "ok"
    assert sorted(entry.link for entry in auto.entries) == sorted(LINKS)


def test_filters_see_the_rest_of_a_rows_text(auto):
    posts = [post | {"place": "Remote" if n == 1 else "Leith"} for n, post in enumerate(POSTS)]
    auto.crawl(json.dumps(posts), include=["remote"])
    assert auto.titles() == [TITLES[1]]


def test_a_price_is_a_field(auto):
    auto.crawl(json.dumps([post | {"price": 10 * n} for n, post in enumerate(POSTS, 1)]))
    assert auto.entry(TITLES[1]).fields == {"price": "20"}


def test_rows_without_addresses_link_to_their_page_and_the_message_says_what_to_do(auto):
    record = auto.crawl(html(state(WITHOUT_ADDRESSES)))
    assert {entry.link for entry in auto.entries} == {"https://town.example/"}
    assert (record.outcome, '"templates"' in record.message) == ("ok", True)


def test_rows_without_addresses_go_ahead_of_the_whole_sites_feed(auto):
    auto.web.serve("/feed", "<rss><channel><item><title>A blog post</title><link>/blog/1</link></item></channel></rss>")
    auto.crawl(html(state(WITHOUT_ADDRESSES)))
    assert sorted(auto.titles()) == sorted(TITLES)


def test_a_template_gives_rows_their_addresses(auto):
    record = auto.crawl(html(state(WITHOUT_ADDRESSES)), fields={"id": "id"}, templates={"link": "/items/{id}"})
    assert (auto.entry(TITLES[0]).link, record.message) == ("https://town.example/items/70", "")


def test_an_answer_without_a_list_says_so(auto):
    assert "no list was found in the JSON" in auto.crawl('{"status": "fine"}', source="json").message


@pytest.mark.parametrize(("answer", "cause"), [('{"posts": [', "is not JSON"), ("[" * 9_000, "levels of nesting")])
def test_a_bad_answer_is_refused(auto, answer, cause):
    record = auto.crawl(answer)
    assert (record.outcome, cause in record.message) == ("failed", True)


def test_an_answer_that_changes_shape_keeps_its_guids(auto):
    auto.crawl(json.dumps({"posts": POSTS}))
    before = auto.guids
    edges = [{"node": {"headline": post["title"], "href": post["url"], "at": post["date"]}} for post in [NEW, *POSTS]]
    assert auto.crawl(json.dumps({"data": {"edges": edges}})).outcome == "ok"
    assert auto.guids[1:] == before


def test_an_empty_list_is_not_replaced_by_the_archive_beside_it(auto):
    auto.crawl(json.dumps({"posts": POSTS}))
    record = auto.crawl(json.dumps({"posts": [], "archive": [NEW, *POSTS]}))
    assert (record.outcome, len(auto.entries), "allow_empty" in record.message) == ("empty", 4, True)


def test_a_list_that_shrinks_is_not_replaced_by_the_archive_beside_it(auto):
    auto.crawl(json.dumps({"posts": POSTS}))
    auto.crawl(json.dumps({"posts": POSTS[:1], "archive": [NEW, *POSTS]}))
    assert len(auto.entries) == 4


def test_an_answer_may_turn_over_completely(auto):
    auto.crawl(json.dumps(POSTS))
    assert auto.crawl(json.dumps([NEW | {"url": "https://elsewhere.example/"}])).outcome == "ok"


def test_auto_repair_finds_a_list_that_moved_and_keeps_the_written_id(auto):
    posts = [post | {"number": post["id"] * 3} for post in POSTS]
    written = {"source": "json", "item_selector": "posts", "title_selector": "title", "guid_selector": "number"}
    auto.crawl(json.dumps({"posts": posts}), auto_repair=True, **written)
    before = auto.guids
    renamed = [{"name" if key == "title" else key: value for key, value in post.items()} for post in posts]
    assert auto.crawl(json.dumps({"results": renamed})).outcome == "ok"
    assert (auto.guids, auto.entry(TITLES[0]).site_id) == (before, "210")


def test_state_is_read_where_the_html_has_no_list(auto):
    auto.crawl(html("<div id=app></div>" + state(POSTS)))
    assert sorted(auto.titles()) == sorted(TITLES)


def test_state_that_moves_is_found_again(auto):
    auto.crawl(html(state(POSTS)))
    assert auto.crawl(html(f"<script>window.store = {json.dumps({'all': [NEW, *POSTS]})}</script>")).outcome == "ok"
    assert len(auto.entries) == 5


def test_a_page_that_now_shows_its_list_in_html_keeps_its_guids(auto):
    auto.crawl(html(state(POSTS)))
    before = auto.guids
    assert (auto.crawl(stories(*cards(POSTS))).outcome, auto.guids) == ("ok", before)


def test_state_completes_a_list_of_which_the_html_shows_the_beginning(auto):
    posts = [{"title": post["title"], "slug": post["url"].rpartition("/")[2]} for post in [*POSTS, NEW]]
    auto.crawl(stories(*cards(POSTS), below=state(posts)))
    assert auto.entry(NEW["title"]).link == NEW["url"]


def test_state_with_other_items_among_the_shown_ones_leaves_the_html_list_alone(auto):
    auto.crawl(stories(*cards(POSTS), below=state([NEW, *POSTS])))
    assert sorted(auto.titles()) == sorted(TITLES)


def test_dates_that_only_the_state_holds(auto):
    auto.crawl(stories(*cards(POSTS), below=state(POSTS)))
    auto.crawl(stories(*cards([NEW, *POSTS]), below=state([NEW, *POSTS], "renamed")))
    assert [entry.dating for entry in auto.entries] == ["page"] * 5


def test_the_state_of_an_article_is_not_its_list(auto):
    article = "".join(f"<p>{text(n)}</p>" for n in range(40))
    assert "its text is watched" in auto.crawl(html(f"<article>{article}</article>{state(POSTS)}")).message


DEEP_STATE = f"<script>window.store = {'[' * 9_000}{']' * 9_000}</script>"


def test_state_past_a_limit_is_named(auto):
    assert "FEEDSPIDERS_MAX_NESTING" in auto.crawl(html(DEEP_STATE)).message


def test_state_past_a_limit_does_not_matter_beside_a_list(auto):
    assert auto.crawl(stories(*cards(POSTS), below=DEEP_STATE)).outcome == "ok"


@pytest.mark.parametrize("groups", [{"deck": POSTS}, {"deck": POSTS[:2], "product": POSTS[2:]}])
def test_a_list_in_named_groups_takes_in_all_of_them_and_later_ones(auto, groups):
    auto.crawl(json.dumps({"jobs": groups}))
    auto.crawl(json.dumps({"jobs": groups | {"galley": [NEW]}}))
    assert sorted(entry.link for entry in auto.entries) == sorted([*LINKS, NEW["url"]])


def test_what_is_past_is_no_group_of_the_list(auto):
    auto.crawl(json.dumps({"events": {"upcoming": POSTS, "past": [NEW]}}))
    assert sorted(entry.link for entry in auto.entries) == sorted(LINKS)
