import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from feedspiders.web.advice import in_form_words, in_page_words

SITE = "/sites/town"


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("it is gone; if it moved, run `feedspiders repair town --apply`", "It is gone; if it moved, press Repair"),
        ("it is gone; test selectors with `feedspiders preview`", "It is gone; test selectors with Preview"),
        ("it is gone; `feedspiders status` lists the sites; wait", "It is gone; wait"),
        ('it is odd; set date_order to "DMY" or "MDY"', "It is odd; set Date order to “Day first” or “Month first”"),
        ('it is barred; set "robots": false if you may', "It is barred; set Obey robots.txt to “off” if you may"),
        ("it is slow; raise timeout", "It is slow; raise Time limit"),
        ("it is busy; raise interval or delay", "It is busy; raise Interval or Time between requests"),
        ("an item has no title, link or description", "An item has no title, link or description"),
        ('item_selector "body" gives no items', 'Item selector "body" gives no items'),
        ('no class "titel" (did you mean "title"?)', 'No class "titel" (did you mean "title"?)'),
        ("https://town.example/?wait_for=1 failed", "https://town.example/?wait_for=1 failed"),
    ],
)
def test_commands_and_keys_become_controls(message, told):
    assert in_page_words(message).striptags() == told


def test_a_control_on_another_page_is_a_link_to_it():
    message = "run `feedspiders repair town`; set wait_for"
    links = {here: re.findall('href="(.*?)"', in_page_words(message, SITE, here)) for here in ("/", SITE)}
    assert links == {"/": [SITE, f"{SITE}/edit#wait_for"], SITE: [f"{SITE}/edit#wait_for"]}
    assert 'href="#wait_for"' in in_form_words(message)


def test_a_long_address_gives_way_to_the_cause():
    told = in_page_words(f"https://town.example/{'a' * 2000} answered 404")
    assert len(told) < 120 and told.endswith("answered 404")


@given(
    st.lists(st.sampled_from(["<img>", "`", '"', "; ", "set ", "wait_for", "`feedspiders repair ", "http://", "a "]))
)
def test_whatever_a_message_holds_stays_text(parts):
    assert not Selector(f"<p>{in_page_words(''.join(parts), SITE)}</p>").css("img")


def test_advice_about_a_member_leads_to_that_members_controls():
    message = (
        'its member "port" is empty: no list; set wait_for; its member "sea" is empty: run `feedspiders repair sea`'
    )
    assert re.findall('href="(.*?)"', in_page_words(message, SITE, SITE)) == ["/sites/port/edit#wait_for", "/sites/sea"]


def test_a_message_about_no_one_site_has_no_links():
    assert "href" not in in_page_words("no list; set wait_for")
