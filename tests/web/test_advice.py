import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from feedspiders.problems import joined, problem
from feedspiders.web.advice import in_form_words, in_page_words

SITE = "/sites/town"
BROKEN = problem("broken", "it is gone", "{run.repair}", "set {key.wait_for}", site="town")


@pytest.mark.parametrize(
    ("advice", "told"),
    [
        ("if it moved, {run.repair:--apply}", "; if it moved, press Repair"),
        ("test selectors with {command.preview}", "; test selectors with Preview"),
        ("{command.status} lists the sites", ""),
        ('set {key.date_order:"DMY"}', "; set Date order to “Day first”"),
        ("set {key.robots:false} if you may", "; set Obey robots.txt to “off” if you may"),
        ("raise {key.interval} or {key.delay!r}", "; raise Interval or Time between requests"),
        ("check {key.login!r}", '; check "login"'),
    ],
)
def test_commands_and_keys_become_controls(advice, told):
    assert in_page_words(problem("gone", "it is gone", advice, site="town")).striptags() == f"It is gone{told}"


def test_a_message_that_an_earlier_release_stored_shows_as_it_is():
    assert in_page_words("no list; run `feedspiders repair town`") == "No list; run `feedspiders repair town`"


def test_a_control_on_another_page_is_a_link_to_it():
    links = {here: re.findall('href="(.*?)"', in_page_words(BROKEN, SITE, here)) for here in ("/", SITE)}
    assert links == {"/": [SITE, f"{SITE}/edit#wait_for"], SITE: [f"{SITE}/edit#wait_for"]}
    assert 'href="#wait_for"' in in_form_words(BROKEN)


def test_a_long_address_gives_way_to_the_cause():
    told = in_page_words(problem("gone", "{url} answered 404", url=f"https://town.example/{'a' * 2000}"))
    assert len(told) < 120 and told.endswith("answered 404")


@given(st.lists(st.sampled_from(["<img>", "`", '"', "; ", "{key.url}", "wait_for", "`feedspiders repair "])))
def test_whatever_an_argument_holds_stays_text(parts):
    text = "".join(parts)
    told = in_page_words(joined(text, problem("odd", "{text} {url}", text=text, url=text)), SITE)
    assert not Selector(f"<p>{told}</p>").css("img, a, strong")


def test_advice_about_a_member_leads_to_that_members_controls():
    unwell = problem("member", "its member {name:site} is empty: {cause}", name="sea", cause=BROKEN)
    assert re.findall('href="(.*?)"', in_page_words(unwell, SITE, SITE)) == ["/sites/sea", "/sites/sea/edit#wait_for"]


def test_a_problem_about_no_one_site_has_no_links():
    assert "href" not in in_page_words(BROKEN)
