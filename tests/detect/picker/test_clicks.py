import pytest

from feedspiders.detect import pick_field, pick_lists
from feedspiders.extract.html_list import read_list
from tests.detect.pages import page_with, rows_of
from training.made.parts import TITLES, each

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
    (found,) = pick_lists(page, node(page, clicked))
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
    assert pick_lists(page, node(page, "a.tag"))[0].sample == ("Tag 0", "Tag 1", "Tag 2")


def test_a_list_that_detection_rejects_can_be_picked():
    page = page_with("")
    (found,) = pick_lists(page, node(page, "footer a"))
    assert (found.count, len(rows_of(page, found)), found.sample[0]) == (12, 12, "Section 0")


def test_a_cell_gives_its_column():
    page = page_with("<table>" + each("<tr><td>Room {n}</td><td>Hall {n}</td><td>Desk {n}</td></tr>") + "</table>")
    assert pick_lists(page, node(page, "td", 4))[0].sample == ("Hall 0", "Hall 1", "Hall 2")


def test_an_element_that_does_not_repeat_gives_no_list():
    page = page_with("<h1>About us</h1>")
    assert pick_lists(page, node(page, "h1", 0)) == []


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


LINES = '<li><a href="{href}">{title}</a></li>'
ARTICLES = '<article><h3><a href="{href}">{title}</a></h3><p>All about story {n}.</p></article>'
HEADED = '<div class="post"><h2><a href="{href}">{title}</a></h2><p>All about story {n}.</p></div>'


def two_parts(frame, item, names=("News", "Jobs")):
    parts = zip(names, (range(5), range(5, 8)), strict=True)
    return page_with("".join(frame.format(name=name, items=each(item, numbers)) for name, numbers in parts))


@pytest.mark.parametrize(
    ("frame", "item"),
    [
        ("<h2>{name}</h2><ul>{items}</ul>", LINES),
        ('<div class="box"><h2>{name}</h2><ul class="links">{items}</ul></div>', LINES),
        ("<section><h2>{name}</h2>{items}</section>", ARTICLES),
        ("<section>{items}</section>", ARTICLES),
        ("<h2>{name}</h2>{items}", ARTICLES),
        ("<h2>{name}</h2>{items}", HEADED),
    ],
)
def test_a_title_gives_its_own_section_and_then_all_like_it(frame, item):
    page = two_parts(frame, item)
    own, whole = pick_lists(page, node(page, 'a[href="/news/6"]', 0))
    assert [row["title"] for row in rows_of(page, own)] == TITLES[5:]
    assert [row["title"] for row in rows_of(page, whole)] == TITLES


@pytest.mark.parametrize("names", [("4 March 2026", "3 March 2026"), ("2026", "2025")])
def test_headings_that_are_dates_do_not_divide_a_list(names):
    page = two_parts("<section><h2>{name}</h2>{items}</section>", ARTICLES, names)
    assert [found.count for found in pick_lists(page, node(page, "h3 a"))] == [8]


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize(
    ("frame", "item", "item_selector"),
    [
        ('<h2 class="day">{name}</h2>{items}', HEADED, "div.post"),
        ('<h2><span class="day">{name}</span> in town</h2><ul>{items}</ul>', LINES, "div > ul > li"),
        ('<section><div class="day">{name}</div><div>{items}</div></section>', ARTICLES, "article"),
    ],
)
def test_a_day_heading_is_the_date_of_the_items_below_it(frame, item, item_selector, number):
    days = ["4 March 2026", "3 March 2026"]
    page = two_parts(frame, item, days)
    selector = pick_field(page, item_selector, "date", node(page, ".day", number))
    rows = read_list(page, item_selector, {"date": selector}).rows
    assert [row.values["date"][-1] for row in rows] == days[:1] * 5 + days[1:] * 3


def test_a_lead_story_leads_on_to_the_whole_list_that_was_detected():
    leads = each('<section class="lead"><a href="{href}"><h1>{title}</h1></a><p>Lead {n}.</p></section>', range(2))
    rest = each('<li><h3><a href="{href}">{title}</a></h3><p>The summary of story {n}.</p></li>', range(2, 8))
    page = page_with(f"<main><div>{leads}</div><ul>{rest}</ul></main>")
    assert [one.count for one in pick_lists(page, node(page, "h1", 0))] == [2, 8]
