import pytest
from parsel import Selector

from feedspiders import find_items
from feedspiders.extract.page import Page
from feedspiders.limits import Limits
from feedspiders.preview.messages import Pick, PickerPage
from feedspiders.preview.picking import inert_copy, pick
from tests.support.pages import STORY, html, stories, story

URL = "https://town.example/"


def clicked(page, css, field, selectors):
    number = Selector(inert_copy(page)).css(css).attrib["data-feedspiders-node"]
    return pick(Pick(PickerPage(URL, page.text, ()), selectors, field, int(number)), Limits())


def test_the_copy_for_the_frame_holds_nothing_that_runs_or_leads_away():
    head = '<meta http-equiv="refresh" content="0;/away"><link rel="preload" href="/away"><base href="/news/">'
    body = """<script>away()</script><svg><script>away()</script></svg><iframe src="/away"></iframe>
        <a href="javascript:away()" onclick="away()">Fair</a><form action="/away"></form><img data-src="fair.png">"""
    copy = inert_copy(Page(URL, html(body, head + '<link rel="stylesheet" href="town.css">')))
    assert "away" not in copy
    assert all(kept in copy for kept in ("Fair", "town.css", f'src="{URL}news/fair.png"', f'<base href="{URL}news/"'))


def test_numbers_in_the_copy_fit_the_page_though_scripts_are_gone():
    cards = (story(title, more=f"<script>1</script><!-- --><p>About the {title}.</p>") for title in ("Fair", "Flood"))
    page = Page(URL, stories(*cards))
    picked = clicked(page, "p", "description", STORY)
    assert picked.selectors == {"desc_selector": "p"}
    assert picked.marks["description"] == list(map(int, Selector(inert_copy(page)).xpath("//p/@*").getall()))


@pytest.mark.parametrize(
    ("field", "selectors", "advice"),
    [("date", {}, "title first"), ("date", STORY, "no item"), ("title", {}, "list"), ("leave-out", STORY, "no item")],
)
def test_a_click_that_gives_nothing_says_what_to_click(field, selectors, advice):
    picked = clicked(Page(URL, stories("Fair", "Flood", below="<address>Us</address>")), "address", field, selectors)
    assert not picked.selectors
    assert advice in picked.message


@pytest.mark.parametrize("item_selector", ["div.story", "//main/div", "div.story, li"])
@pytest.mark.parametrize("title", ["Flood", 'It\'s "wet" (again), \\ they say', "洪水"])
def test_an_item_that_is_left_out_stays_out_when_it_moves(item_selector, title):
    page, keys = Page(URL, stories("Fair", story(title, "/out"), "Ferry")), STORY | {"item_selector": item_selector}
    picked = clicked(page, "[href='#']:not(:contains('Fair'))", "leave-out", keys)
    later = find_items(stories("Fog", "Fair", story(title, "/out")), URL, **picked.selectors)
    assert [item.title for item in later] == ["Fog", "Fair"]


def test_an_item_without_words_of_its_own_is_left_out_by_its_class():
    page = Page(URL, stories("Fair", "Flood", '<div class="story advert"><img></div>'))
    assert clicked(page, "img", "leave-out", STORY).selectors["item_selector"] == "div.story:not(.advert)"
