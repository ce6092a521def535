import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.extract.page import Page
from feedspiders.extract.pager import guessed_next_link, last_link, next_link
from tests.support.pages import html

TOWN = "https://town.example"


def page(path, *links):
    return Page(TOWN + path, html("".join(f'<a href="{href}">{label}</a>' for label, href in links)))


@pytest.mark.parametrize(
    ("path", "label", "href"),
    [
        ("/news", "Next »", "/news?page=2"),
        ("/news/", "← Older posts", "/news/page/2/"),
        ("/news/page/2/", "Weiter", "/news/page/3/"),
        ("/news/index.html", "次へ", "/news/index2.html"),
        ("/news?after=ab", "Next", "/news?after=cd"),
        ("/", "Next", "/stories/page/2"),
        ("/t/mooring/48211", "2", "/t/mooring/48211?page=2"),
        ("/topic?t=7&start=15", "3", "/topic?t=7&start=30"),
    ],
)
def test_the_next_page_is_found_by_its_label(path, label, href):
    assert next_link(page(path, ("1", path.partition("?")[0]), (label, href))) == TOWN + href


@pytest.mark.parametrize(
    ("path", "label", "href"),
    [
        ("/news/ferry-fares", "Next", "/news/bridge-opens"),
        ("/news/48211", "Next", "/news/48212"),
        ("/topic?t=7", "Next", "/topic?t=8"),
        ("/news", "Next", "https://other.example/news?page=2"),
        ("/news", "2", "/news/ferry-fares#comments"),
        ("/news", "Next", "#"),
        ("/news?page=3", "2", "/news?page=2"),
    ],
)
def test_a_link_that_leaves_the_list_or_goes_back_is_no_next_page(path, label, href):
    assert next_link(page(path, (label, href))) is None


def test_a_declared_next_page_goes_ahead_and_loses_its_session():
    markup = html('<a href="/news?page=9">Next</a>', '<link rel="next" href="/news?page=2&PHPSESSID=4f2a">')
    assert next_link(Page(TOWN + "/news", markup)) == TOWN + "/news?page=2"


@pytest.mark.parametrize(
    ("answer", "header", "found"),
    [
        ({"links": {"next": {"href": "/api?page=2"}}}, "", "/api?page=2"),
        ({"next_page_url": "?page=2"}, "", "/api?page=2"),
        ([{"next": "/api/7"}], f'<{TOWN}/api?page=9>; rel="last", <{TOWN}/api?page=2>; rel="next"', "/api?page=2"),
        ({"next": "a-cursor"}, "", None),
    ],
)
def test_an_api_names_its_next_page(answer, header, found):
    assert next_link(Page(TOWN + "/api", json.dumps(answer)), header) == (found and TOWN + found)


def test_the_last_page_has_the_highest_number_of_this_list():
    links = [("2", "/t/7/page-2"), ("Last", "/t/7/page-12"), ("40", "/t/8/page-40")]
    assert last_link(page("/t/7/", *links)) == TOWN + "/t/7/page-12"
    assert last_link(page("/t/7/page-12", *links)) is None


def test_a_member_is_not_led_into_an_action_by_a_guess():
    links = page("/", ("Delete", "/?delete=2"), ("11-20", "/?von=11"))
    assert guessed_next_link(links, TOWN + "/", is_logged_in=True) == TOWN + "/?von=11"


@given(st.lists(st.tuples(st.sampled_from(["Next", "2", "٣", "»"]), st.text("/?=&#[]:%page019."))))
def test_any_links_give_a_page_of_the_same_site_or_none(links):
    for find in (next_link, last_link, lambda one: guessed_next_link(one, TOWN + "/news")):
        assert (find(page("/news", *links)) or TOWN).startswith(TOWN)
