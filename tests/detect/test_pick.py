import pytest

from feedspiders.detect import pick_field, pick_list

from .pages import TITLES, each, page_with, rows_of

CARDS = each(
    '<div class="card"><a class="tag" href="/tag/{n}">Tag {n}</a><a href="{href}"><img src="/{n}.jpg"></a>'
    '<h2><a href="{href}"><em>New:</em> {title}</a></h2><time>{date}</time>'
    "<p>The summary of <b>story</b> {n}, in full.</p></div>"
)
ROWS = (
    "<table>"
    + each(
        '<tr class="story"><td>{n}.</td><td><a href="{href}">{title}</a></td></tr>'
        '<tr><td></td><td><span class="score">5 points</span> <span class="age">{date}</span></td></tr>'
    )
    + '</table><p class="end">The end</p>'
)


def node(page, css, number=2):
    return page.css(css)[number].root


@pytest.mark.parametrize("clicked", ["h2", "h2 a", "h2 em"])
def test_a_clicked_title_gives_its_list_with_every_field(clicked):
    page = page_with(CARDS)
    found = pick_list(page, node(page, clicked))
    assert found.selectors["item_selector"] == "div.card"
    assert rows_of(page, found)[1] == {
        "title": f"New: {TITLES[1]}",
        "link": "/news/1",
        "description": "<p>Tag 1</p><p>The summary of <b>story</b> 1, in full.</p>",
        "image": "/1.jpg",
        "dates": ["2026-03-27"],
    }


def test_the_title_is_what_was_clicked():
    page = page_with(CARDS)
    assert pick_list(page, node(page, "a.tag")).sample == ("Tag 0", "Tag 1", "Tag 2")


def test_a_list_that_detection_rejects_can_be_picked():
    page = page_with("")
    found = pick_list(page, node(page, "footer a"))
    assert (found.count, len(rows_of(page, found)), found.sample[0]) == (12, 12, "Section 0")


def test_a_cell_gives_its_column():
    page = page_with("<table>" + each("<tr><td>Room {n}</td><td>Hall {n}</td><td>Desk {n}</td></tr>") + "</table>")
    assert pick_list(page, node(page, "td", 4)).sample == ("Hall 0", "Hall 1", "Hall 2")


def test_an_element_that_does_not_repeat_gives_no_list():
    page = page_with("<h1>About us</h1>")
    assert pick_list(page, node(page, "h1", 0)) is None


@pytest.mark.parametrize(
    ("field", "clicked", "selector"),
    [("link", "h2 em", "h2 a"), ("date", "time", "time"), ("description", "p b", "p"), ("image", "img", "img")],
)
def test_a_field_inside_the_item(field, clicked, selector):
    page = page_with(CARDS)
    assert pick_field(page, "div.card", field, node(page, clicked)) == selector


@pytest.mark.parametrize("number", [0, 7])
def test_a_field_in_the_next_row(number):
    page = page_with(ROWS)
    assert pick_field(page, "tr.story", "date", node(page, "span.age", number)) == "+ span.age"


@pytest.mark.parametrize("clicked", ["nav a", "p.end", "body"])
def test_a_click_outside_the_items_gives_nothing(clicked):
    page = page_with(ROWS)
    assert pick_field(page, "tr.story", "date", node(page, clicked, 0)) is None
