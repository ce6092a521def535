"""What a detected item holds besides its title and link."""

import pytest

from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page
from feedspiders.markup.text import html_to_text
from tests.detect.pages import page_with, rows_of
from training.made.parts import PROSE, TITLES, each

TITLE = '<h3><a href="{href}">{title}</a></h3>'


def rows(item, later=None):
    """The rows of a page of such items, or of `later` ones with the selectors that the first page gave."""
    found = detect_lists(page_with(each(item)))[0]
    return rows_of(page_with(each(later or item)), found)


@pytest.mark.parametrize(
    ("rest", "wanted"),
    [
        ("<span>Remote</span><span>Full-time</span>", "Remote Full-time"),
        ("in Bergen", "in Bergen"),
        (
            "<p>A summary of the story, in one sentence.</p><b>Leith</b>",
            "A summary of the story, in one sentence. Leith",
        ),
        ("<time>{date}</time><i>Leith</i><button>Save</button><a href='{href}'>Read more</a>", "Leith"),
        ("<span>Leith · {date}</span><i>Deck</i>", "Leith · 2026-03-28 Deck"),
        ('<div class="sm:hidden">Leith</div><div class="hidden sm:block">Leith</div>', "Leith"),
        ("<i>1 &lt;b&gt; 2</i>", "1 <b> 2"),
    ],
)
def test_the_description_holds_the_rest_of_the_text(rest, wanted):
    assert html_to_text(rows(f"<div>{TITLE}{rest}</div>")[0]["description"]) == wanted


def test_the_cells_of_a_row_stay_apart():
    page = page_with("<table>" + each(f"<tr><td>{TITLE}</td><td>Leith</td><td>Deck</td></tr>") + "</table>")
    assert rows_of(page, detect_lists(page)[0])[0]["description"] == "<p>Leith</p><p>Deck</p>"


def test_a_whole_post_is_its_own_description():
    post = f'<article>{TITLE}<div class="content">{f"<p>{PROSE}</p>" * 5}</div><div>3 comments</div></article>'
    assert "comments" not in rows(post)[0]["description"]


@pytest.mark.parametrize(
    ("tag", "wanted"),
    [
        ("<b>1.04{n},00 €</b>", "1.040,00 €"),
        ('<span class="price"><bdi><span>$</span>2{n}.00</bdi></span>', "$20.00"),
        ("<div><s>£99</s> <span>£7{n}</span></div>", "£70"),
        (
            '<p class="price"><span class="sr-only">Sale price</span>CHF 1{n}.50<i class="old">CHF 30</i></p>',
            "CHF 10.50",
        ),
    ],
)
def test_a_shops_list_has_a_price(tag, wanted):
    assert rows(f'<li class="product">{TITLE}{tag}</li>')[0]["price"] == wanted


def test_the_price_selector_outlasts_the_start_of_a_sale():
    item = '<li class="product">' + TITLE + '<span class="price">%s</span></li>'
    amount = '<span class="price-amount">$%s</span>'
    sale = f"<del>{amount % 349}</del><ins>{amount % 279}</ins>"
    assert rows(item % (amount % 349), later=item % sale)[0]["price"] == "$279"


def test_a_sum_in_a_summary_is_no_price():
    assert "price" not in rows(f"<div>{TITLE}<p>It cost $1{{n}} million. {PROSE}</p></div>")[0]


@pytest.mark.parametrize(
    "release",
    [
        '<h2 id="r{n}">1.{n}.0 ({date})<a class="headerlink" href="#r{n}">¶</a></h2><p>Fixed fault {n}.</p>',
        '<section><h2 id="r{n}"><a href="#r{n}">#</a> 1.{n}.0 ({date})</h2><p>Fixed fault {n}.</p></section>',
        '<div class="heading"><h2>1.{n}.0 ({date})</h2><a id="r{n}" href="#r{n}"></a></div>'
        "<ul><li>Fixed fault {n}.</li></ul>",
    ],
)
def test_a_heading_with_an_anchor_gives_a_clean_title_and_its_place_on_the_page(release):
    first = rows(release)[0]
    assert (first["title"], first["link"][-3:]) == ("1.0.0 (2026-03-28)", "#r0")
    assert "2026-03-28" in first["dates"][-1]
    assert "Fixed fault 0" in first["description"]


def test_the_heading_of_a_long_day_dates_its_items():
    items = "".join(f'<div class="paper"><a href="/p/{n}">{TITLES[n % 8]} {n}</a></div>' for n in range(60))
    page = page_with(f"<h3>Fri, 6 Mar 2026 (60 entries)</h3>{items}")
    assert "6 Mar 2026" in rows_of(page, detect_lists(page)[0])[-1]["dates"][-1]


def test_a_notice_without_a_page_does_not_take_its_share_link():
    share = '<a href="https://twitter.com/intent/tweet?text={n}">Tweet</a>'
    found = rows('<div id="n{n}"><h3>{title}</h3><i>{date}</i><p>' + PROSE + f"</p>{share}</div>")
    assert found[0]["link"] == "#n0"


def test_talks_whose_only_links_are_their_files():
    found = rows('<div class="talk"><h3>{title}</h3><span>42:1{n}</span> <a href="/{n}.mp3">Download</a></div>')
    assert [(row["title"], row["link"], row["dates"]) for row in found[:1]] == [(TITLES[0], "/0.mp3", [])]


FILES = {"tides.pdf": "2026-03-01 10:00", "a-name-that-is-too-long-to-show.csv": "2026-03-02 10:00"}


@pytest.mark.parametrize(
    ("around", "row"),
    [
        (
            '<pre><a href="?C=N;O=D">Name</a><hr><a href="/">Parent Directory</a>\n%s</pre>',
            '<a href="{name}">{shown}</a>   {time}   41K\n',
        ),
        ('<pre><a href="../">../</a>\n%s</pre>', '<a href="{name}">{shown}</a>   {time}   4123\n'),
        (
            '<table><tr><th><a href="?C=N;O=D">Name</a></th></tr>'
            '<tr><td><a href="/up/">Parent Directory</a></td></tr>%s</table>',
            '<tr><td><img src="/i.gif"></td><td><a href="{name}">{shown}</a></td><td>{time}</td><td>41K</td></tr>',
        ),
    ],
)
def test_a_servers_directory_listing(around, row):
    shown = {name: name if len(name) < 24 else name[:20] + "..&gt;" for name in FILES}
    files = "".join(row.format(name=name, shown=shown[name], time=time) for name, time in FILES.items())
    page = Page("https://example.org/files/", "<title>Index of /files</title>" + around % files)
    found = rows_of(page, detect_lists(page)[0])
    assert {row["title"]: row["dates"][-1].strip()[:16] for row in found} == FILES
    assert [row["link"] for row in found] == list(FILES)


DAY_AND_MONTH = "<div>" + TITLE + '<span class="date"><b>{day}</b> <b>Mar</b></span></div>'


def test_a_day_and_a_month_in_elements_of_their_own_take_the_year_above():
    page = page_with(f"<section><h2>2023</h2>{each(DAY_AND_MONTH)}</section>")
    assert rows_of(page, detect_lists(page)[0])[0]["dates"] == ["28 Mar 2023"]


def test_a_year_in_a_filter_is_not_the_items():
    page = page_with(f"<ul><li><button><span>2027</span></button></li></ul><section>{each(DAY_AND_MONTH)}</section>")
    assert "2027" not in "".join(rows_of(page, detect_lists(page)[0])[0]["dates"])
