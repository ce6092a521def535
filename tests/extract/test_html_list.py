import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.errors import LimitError
from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.limits import Limits
from feedspiders.markup.text import clean_text
from feedspiders.preview.answers import explain_no_match
from feedspiders.site.selectors import SelectorError, compile_selector
from tests.support.pages import html

JOBS = html(
    '<h1>Openings</h1><ul id="jobs">'
    '<li class="job" data-id="1"><h2>Baker <em>wanted</em></h2><a href="/1">More</a><i>Oslo</i><i>Bergen</i></li>'
    '<li class="job" data-id="2"><h2>Pilot</h2><a href="/2">More</a><i>Bodø</i></li></ul>'
)


def values(page, item, field, selector):
    listing = read_list(Page("https://town.example/", page), item, {field: selector})
    return [[clean_text(text) for text in row.values.get(field, [])] for row in listing.rows]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("h2", ["Baker wanted", "Pilot"]),
        ("h2::text", ["Baker", "Pilot"]),
        ("h2 ::text", ["Baker wanted", "Pilot"]),
        ("> h2", ["Baker wanted", "Pilot"]),
        ("//h2", ["Baker wanted", "Pilot"]),
        ("(//i)[1]", ["Oslo", "Bodø"]),
        ("./h2/text()", ["Baker", "Pilot"]),
        ("xpath:h2", ["Baker wanted", "Pilot"]),
        ("h2/descendant::text()", ["Baker wanted", "Pilot"]),
        ("concat(//i, '//')", ["Oslo//", "Bodø//"]),
        ("@data-id", ["1", "2"]),
        ("::attr(data-id)", ["1", "2"]),
        ("li.job::attr(data-id)", ["1", "2"]),
        ("i", ["Oslo", "Bodø"]),
        ("i[1]", ["Oslo", "Bodø"]),
        ("li > :not(h2, a)", ["Oslo", "Bodø"]),
        ("page:h1", ["Openings", "Openings"]),
        ("#jobs > li > h2", ["Baker wanted", "Pilot"]),
        ("/html/body/ul/li/h2", ["Baker wanted", "Pilot"]),
    ],
)
def test_a_field_selector_is_read_inside_its_item(selector, expected):
    assert values(JOBS, "li.job", "author", selector) == [[text] for text in expected]


def test_each_match_is_a_category():
    assert values(JOBS, "li.job", "categories", "i") == [["Oslo", "Bergen"], ["Bodø"]]


@pytest.mark.parametrize("selector", ["a.card", "//a", ".", "@href"])
def test_a_selector_that_fits_only_the_item_takes_the_item(selector):
    assert values(html('<a class="card" href="/1"><b>One</b></a>'), "a.card", "link", selector) == [["/1"]]


def test_a_match_below_the_item_wins_over_the_item():
    page = html('<div class="row">Outer <div>Inner</div></div>')
    assert values(page, "div.row", "title", "div") == [["Inner"]]


@pytest.mark.parametrize("rows", ["<tr><td>A</td></tr>", "<tbody><tr><td>A</td></tr></tbody>"])
@pytest.mark.parametrize("selector", ["table > tbody > tr", "tbody tr", "/html/body/table/tbody/tr[1]"])
def test_tbody_is_optional(rows, selector):
    assert values(html(f"<table>{rows}</table>"), selector, "title", "td") == [["A"]]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("+ p", [["<p>One</p>"], []]),
        ("~ p", [["<p>One</p>", "<p>Two</p>"], []]),
        ("~ p, ~ ul", [["<p>One</p>", "<p>Two</p>"], ["<ul><li>Three</li></ul>"]]),
        ("~", [["Loose &amp; free", "<p>One</p>", "<p>Two</p>"], ["<ul><li>Three</li></ul>"]]),
    ],
)
def test_siblings_are_read_up_to_the_next_item(selector, expected):
    page = html("<h3>A</h3>Loose &amp; free<p>One</p><p>Two</p><h3>B</h3><ul><li>Three</li></ul>")
    assert values(page, "h3", "description", selector) == expected


def test_a_missing_title_and_link_come_from_the_likeliest_elements():
    page = html('<article><a href="/tag">tag</a><h3><a href="/1">The story</a></h3></article>')
    (row,) = read_list(Page("https://town.example/", page), "article", {}).rows
    assert row.values == {"title": ["The story"], "link": ["/1"]}


@pytest.mark.parametrize("selector", ["picture", "img"])
def test_a_picture_may_have_its_source_beside_its_img(selector):
    page = html('<li><picture><source srcset="/small.jpg 1x, /big.jpg 2x"><img alt=""></picture></li>')
    assert values(page, "li", "image", selector) == [["/big.jpg"]]


@pytest.mark.parametrize(
    ("item", "link"),
    [
        ("<li onclick=\"location = '/1'\">A <a href='/tag/x'>Tag</a></li>", "/1"),
        ("<li onclick=\"location = '/1'\"><a href='/2'>A</a></li>", "/2"),
        ("<li onclick=\"location = '/job/' + id\">A</li>", None),
    ],
)
def test_a_script_gives_the_link_only_where_it_is_whole_and_there_is_no_other(item, link):
    assert values(html(item), "li", "link", ".") == [[link] if link else []]


def test_a_heading_row_is_no_item():
    page = html('<table><tr><th>Name</th></tr><tr><td><a href="/1">A</a></td></tr></table>')
    assert values(page, "tr", "title", "a") == [["A"]]


def test_xhtml_with_a_declaration_is_read_as_html():
    page = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body><p>A</p></body></html>'
    assert values(page, "p", "title", ".") == [["A"]]


def test_what_follows_a_stray_end_of_the_page_is_read():
    assert values(html("<p>A</p>") + "<p>B</p>", "p", "title", ".") == [["A"], ["B"]]


def test_a_page_may_leave_out_its_body():
    assert values("<title>T</title><main><p>A</p></main>", "body > main > p", "title", ".") == [["A"]]


def test_too_many_items_and_too_deep_nesting_are_refused_by_name():
    with pytest.raises(LimitError, match=r"limit of 1 items.*FEEDSPIDERS_MAX_ITEMS"):
        read_list(Page("https://town.example/", JOBS, limits=Limits(items=1)), "li", {})
    with pytest.raises(LimitError, match="2,000 levels"):
        read_list(Page("https://town.example/", "<div>" * 5000), "li", {})
    assert values("<div>" * 1900 + "<p>Deep</p>", "p", "title", ".") == [["Deep"]]


@pytest.mark.parametrize(
    ("selector", "hint"),
    [("li.jobs", 'did you mean "job"'), ("ul job", "write it with a dot"), ("#jobs > tr", '"#jobs" matches 1')],
)
def test_a_selector_without_matches_is_explained(selector, hint):
    assert hint in " ".join(map(str, explain_no_match(Page("https://town.example/", JOBS), selector, in_browser=False)))


PIECES = ["li", "h2", ".job", "#jobs", " ", ">", "+", "~", ",", "[", "]", "(", ")", "/", "//", "@", "::", "text"]
PIECES += ["::text", "::attr(", "'", '"', "|", "*", ".", "..", ":not(", "page:", "xpath:", "tbody", "text()", "1", "\\"]
PIECES += ["comment()", "$x", "re:test(", "count(", "namespace::*", ":nth-child(", "\x00", "é", "foo()", "="]


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join),
    st.sampled_from(["title", "date", "description"]),
)
def test_any_selector_gives_rows_or_a_clear_error(selector, field):
    page = Page("https://town.example/", JOBS + "<!-- note -->")
    try:
        compile_selector(selector)
        rows = read_list(page, selector, {}).rows + read_list(page, "li", {field: selector}).rows
    except SelectorError as error:
        assert "not valid" in str(error)
    else:
        assert all(type(text) is str for row in rows for texts in row.values.values() for text in texts)


def test_a_post_is_titled_by_its_own_opening_words():
    reply = "<blockquote>Is it safe?</blockquote><p>It is. " + "We tried it. " * 20 + "</p>"
    page = Page("https://town.example/", f"<article><h4>Sam</h4><div>{reply}</div></article>")
    (row,) = read_list(page, "article", {"title": ":opening", "description": "div"}).rows
    assert row.values["title"] == ["It is. " + "We tried it. " * 6 + "We tried it.…"]
