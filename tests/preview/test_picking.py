import pytest
from parsel import Selector

from feedspiders import find_items
from feedspiders.extract.html_list import next_page, select_items
from feedspiders.extract.page import Page
from feedspiders.limits import Limits
from feedspiders.preview.picking import inert_copy, pick
from feedspiders.preview.protocol import Pick, PickerPage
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
    later = find_items(stories("Fog", "Fair", story(title, "/out")), URL, **keys | picked.selectors)
    assert [item.title for item in later] == ["Fog", "Fair"]


def test_an_item_without_words_of_its_own_is_left_out_by_its_class():
    page = Page(URL, stories("Fair", "Flood", '<div class="story advert"><img></div>'))
    assert clicked(page, "img", "leave-out", STORY).selectors["item_selector"] == "div.story:not(.advert)"


def titles_left(page, keys):
    return [item.title for item in find_items(page.text, URL, **{key: text for key, text in keys.items() if text})]


def test_adverts_go_by_their_label_and_by_their_class():
    cards = [
        story("Shoes", more='<span class="ad-label">Anzeige</span>'),
        story("Hats", more='<span class="ad-label">Partner</span>'),
        story("Coats", more="<span>Anzeige</span>"),
    ]
    page = Page(URL, stories(story("Fair", more="<span>Neu</span>"), *cards))
    assert titles_left(page, STORY | clicked(page, ".ad-label", "leave-out", STORY).selectors) == ["Fair"]


@pytest.mark.parametrize("text", ["2 days ago", "Friday", "Read more"])
def test_a_date_or_a_button_is_no_label(text):
    page = Page(URL, stories("Fog", *(story(title, more=f"<i>{text}</i>") for title in ("Fair", "Flood", "Ferry"))))
    assert titles_left(page, STORY | clicked(page, "i", "leave-out", STORY).selectors) == ["Fog", "Flood", "Ferry"]


def test_no_kind_is_offered_by_a_class_that_posts_have_too():
    page = Page(URL, stories("Fair", "Flood", "Fog", *(story(title, more='<img class="photo">') for title in "AB")))
    assert clicked(page, ".story:has(img) a", "leave-out", STORY).offer is None


@pytest.mark.parametrize("item_selector", ["div.story", "//main/div"])
def test_what_was_left_out_stays_out_when_the_title_is_picked_again(item_selector):
    page = Page(URL, stories("Fair", "Flood", "Fog", "Ferry", story("Shoes", more="<b>Advert</b>")))
    keys = STORY | {"item_selector": item_selector}
    for css, field in (("a:contains(Fog)", "leave-out"), ("b", "leave-out"), ("a:contains(Fair)", "title")):
        keys |= clicked(page, css, field, keys).selectors
    assert titles_left(page, keys) == ["Fair", "Flood", "Ferry"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('<a id="x" rel="next" href="/2">»</a>', '<a rel="prev" href="/">«</a><a rel="next" href="/3">»</a>'),
        ('<b class="next"><a id="x" href="/2">→</a></b>', '<a href="/">←</a><b class="next"><a href="/3">→</a></b>'),
        ('<b>1</b> <a id="x" href="/2">2</a> <a href="/3">3</a>', '<a href="/">1</a> <b>2</b> <a href="/3">3</a>'),
        (
            '<li class="on"><a href="/">1</a></li><li><a id="x" href="/2">2</a></li>',
            '<li><a href="/">1</a></li><li class="on"><a href="/2">2</a></li><li><a href="/3">3</a></li>',
        ),
    ],
)
def test_a_picked_link_leads_on_from_the_second_page_too(first, second):
    selector = clicked(Page(URL, stories("Fair", below=first)), "#x", "next", {}).selectors["next_selector"]
    assert next_page(Page(URL + "2", stories("Fog", below=second)), selector) == URL + "3"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<p class="in-stock stock">Yes</p>', '<p>Sale</p><p class="out-of-stock stock">Wanted</p>'),
        ("<h2>Fees</h2><p>Yes</p>", "<p>News</p><h2>Fees</h2><p>Wanted</p>"),
        ("<table><tr><th>Fee</th><td>Yes</td></tr></table>", "<table><tr><td>A</td></tr><tr><th>Fee</th><td>Wanted"),
    ],
)
def test_a_picked_part_is_found_after_it_has_changed_and_moved(before, after):
    page = Page(URL, html(f"<p>Hello</p>{before}"))
    selector = clicked(page, "p:contains(Yes), td", "watch", {}).selectors["watch_selector"]
    assert [node.text for node in select_items(Page(URL, html(f"<p>Hello</p>{after}")), selector)] == ["Wanted"]


def test_the_title_of_a_pinned_thread_gives_all_threads_and_not_their_groups():
    rows = [story(f"How do I cut joint number {n}?", more="<p>Asked by a member last week.</p>") for n in range(9)]
    groups = f'<div class="group">{rows[0]}</div><div class="group">{"".join(rows[1:])}</div>'
    page = Page(URL, html(f"<main>{groups}</main>"))
    assert len(clicked(page, "a", "title", {}).marks["item"]) == 9


def test_a_second_click_on_a_watched_part_takes_it_back():
    page = Page(URL, html('<p id="hours">Open <b>late</b></p><p id="fees">Free</p>'))
    assert clicked(page, "b", "watch", {"watch_selector": "#hours\n#fees"}).selectors["watch_selector"] == "#fees"
