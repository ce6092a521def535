"""What holds for the selectors of any page."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.detect import KnownItem, detect_lists, find_again, pick_field, pick_lists
from feedspiders.extract.page import Page
from feedspiders.site.selectors import compile_selector
from tests.detect.pages import page_with, rows_of
from training.made.parts import PROSE, TITLES, URL, each

BODY = '<h2><a href="{href}">{title}</a></h2><time>{date}</time><p>' + PROSE + "</p>"


def test_selectors_name_no_single_item_state_or_category():
    post = '<article id="post-1{n}" class="post-1{n} odd category-local is-new post">' + BODY + "</article>"
    assert detect_lists(page_with(each(post)))[0].selectors == {
        "item_selector": "article.post",
        "title_selector": "h2 a",
        "link_selector": "h2 a",
        "desc_selector": "p",
        "date_selector": "time",
    }


@pytest.mark.parametrize(
    ("today", "rebuilt"),
    [
        ("css-1x9k2", "css-7hq0z"),
        ("Card_root__a1B2c", "Card_root__zzTop"),
        ("c1a2b3c", "c9f8e7d"),
        ("sc-a bdVaJa", "kQwErT"),
    ],
)
def test_selectors_outlast_generated_class_names(today, rebuilt):
    found = detect_lists(page_with(each(f'<div class="{today}">{BODY}</div>')))[0]
    later = page_with(each(f'<div class="{rebuilt}">{BODY}</div>', range(2, 5)))
    assert [row["title"] for row in rows_of(later, found)] == TITLES[2:5]


def test_runners_up_are_other_lists():
    box = each('<li><a href="/old/{n}">Most read: {title}</a></li>', range(4))
    page = page_with(f"<main>{each(f'<article>{BODY}</article>')}</main><aside><ul>{box}</ul></aside>")
    assert [found.count for found in detect_lists(page)] == [8, 4]
    assert len(detect_lists(page, most=1)) == 1


def test_a_very_long_list():
    items = "".join(f'<li><a href="/{n}">{TITLES[n % 8]} {n}</a></li>' for n in range(10_000))
    assert detect_lists(page_with(f"<ul>{items}</ul>"))[0].count == 10_000


def test_a_very_deep_page():
    page = page_with("<div>" * 1_900 + each(f"<article>{BODY}</article>"))
    known = [KnownItem(title, f"{URL}/{n}") for n, title in enumerate(TITLES)]
    found = [detect_lists(page)[0], find_again(page, known), *pick_lists(page, page.css("h2 a")[0].root)]
    assert [candidate.count for candidate in found] == [8, 8, 8]


TAGS = st.sampled_from(["div", "li", "tr", "td", "h2", "p", "a", "span", "dt", "time", "img", "svg", "o:p"])
ATTRIBUTES = st.sampled_from(
    ["", 'href="/news/{n}"', 'class="title"', 'class="md:flex 2x é"', 'id="a b"', 'class="date {stripe}"', 'width="²"']
)
MARKUP = st.recursive(
    st.sampled_from(["{title}", "{date}", "v1.{n}.0", PROSE, "", "<!-- -->", '<a href="{href}">{title}</a>']),
    lambda inner: st.builds(
        lambda tag, attribute, parts: f"<{tag} {attribute}>{''.join(parts)}</{tag}>",
        TAGS,
        ATTRIBUTES,
        st.lists(inner, max_size=4),
    ),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(MARKUP, min_size=1, max_size=3), st.integers(0, 500))
def test_any_markup_gives_selectors_that_the_crawl_can_use(parts, number):
    page = Page(URL, each("".join(parts)))
    elements = list(page.root.iter("*"))
    clicked = elements[number % len(elements)]
    known = [KnownItem(title, f"{URL}/{n}") for n, title in enumerate(TITLES)]
    for found in filter(None, [*detect_lists(page), find_again(page, known), *pick_lists(page, clicked)]):
        assert rows_of(page, found) or not found.sample
        for field in ("title", "link", "description", "date", "image"):
            if selector := pick_field(page, found.selectors["item_selector"], field, clicked):
                compile_selector(selector)
