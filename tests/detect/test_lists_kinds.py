"""Short lists, lists without links, odd links, and titles and dates that need more than one element."""

from datetime import date

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from feedspiders import find_items
from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page
from training.made import rare
from training.made.boxes import FACTS
from training.made.parts import TITLES, each, framed, text

ROW = '<li><a href="%s">{title}</a>%s</li>'
DAYS = [date(2026, 3, 28 - n) for n in range(8)]


def items(content, path="/notices"):
    return find_items(framed(f"<h1>Harbour</h1>{content}"), f"https://example.org{path}")


def titles(content, path="/notices"):
    return [item.title for item in items(content, path)]


@pytest.mark.parametrize("kind", rare.UNLINKED)
def test_items_need_no_links(kind):
    around, item = rare.UNLINKED[kind]
    assert titles(around % each(item, range(6))) == TITLES[:6]


@pytest.mark.parametrize("kind", rare.HEADED)
def test_a_heading_with_text_below_is_an_item(kind):
    item, title = rare.HEADED[kind]
    found = items(each(item, range(6)))
    assert [one.title for one in found] == [each(title, [n]) for n in range(6)]
    assert all(one.description for one in found)


@pytest.mark.parametrize("kind", rare.LINKED)
def test_a_name_is_the_title_and_not_a_number_or_a_label(kind):
    around, item = rare.LINKED[kind]
    assert titles(around % each(item, range(6))) == TITLES[:6]


@pytest.mark.parametrize("link", ["#!/app/{n}", "#/app/{n}", "/doc/{n}?lang=en"])
def test_routes_and_languages_are_links(link):
    found = items(f"<ul>{each(ROW % (link, ''))}</ul>", "/")
    assert [item.link for item in found] == ["https://example.org/" + each(link, [n]).lstrip("/") for n in range(8)]


@pytest.mark.parametrize("kind", ["named rows", "articles", "tiles", "openings"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_job_or_two_and_those_that_come_later(kind, count):
    def careers(count):
        around, item = rare.LINKED[kind]
        jobs = around % each(item.replace("{href}", "/careers/{n}"), range(count))
        return framed(f"<h1>Careers</h1>{text(3)}<h2>Open positions</h2>{jobs}{rare.PERKS}")

    found = detect_lists(Page("https://example.org/careers", careers(count)))[0]
    assert (found.sample, found.is_minor) == (tuple(TITLES[:count]), False)
    later = find_items(careers(4), "https://example.org/careers", **found.selectors)
    assert [item.title for item in later] == TITLES[:4]


@pytest.mark.parametrize("heading", ["Recommendations", "Work-related notices", "Popular science talks"])
def test_a_heading_may_hold_the_word_of_a_box(heading):
    assert titles(f"{text(1)}<h2>{heading}</h2><ul>{each(ROW % ('/r/{slug}', ' {date}'))}</ul>") == TITLES


def test_two_parts_are_joined_where_the_title_does_not_tell_the_items_apart():
    row = '<tr><td><a href="/meeting/{n}">Harbour board meeting</a></td><td>{day} March 2026</td></tr>'
    assert titles(f"<table>{each(row)}</table>") == [f"Harbour board meeting {28 - n} March 2026" for n in range(8)]


def test_a_committee_is_a_better_title_than_its_agenda():
    row = '<tr><td>{day} May 2026</td><td>Town council</td><td><a href="/{n}.pdf">Agenda</a></td></tr>'
    assert titles(f"<table>{each(row)}</table>")[0] == "Town council 28 May 2026"


@pytest.mark.parametrize("kind", FACTS)
def test_a_table_of_facts_is_no_list(kind):
    assert titles(FACTS[kind], "/visit") == []


def test_a_title_may_be_one_line_of_a_cell():
    row = '<tr><td><a href="/{n}.pdf">24-1{day}</a></td><td><b>Posted:</b> {date}<br><b>Caption:</b> {title}</td></tr>'
    assert titles(f"<table>{each(row)}</table>") == TITLES


@pytest.mark.parametrize(
    "row",
    [
        ROW % ("/2026/03/{day}/{slug}", ""),
        ROW % ("/{date}-{slug}", " <span>{day} Mar</span>"),
        ROW % ("/{slug}", ' <time datetime="2020-01-01">March {day}, 2026</time>'),
        ROW % ("/{slug}", ' <time datetime="20:00">8 pm</time> <span>{day} March 2026</span>'),
    ],
    ids=["only in the link", "the year in the link", "one attribute for all", "a time of day first"],
)
def test_dates_that_one_element_does_not_tell(row):
    assert [item.date.date() for item in items(f"<ul>{each(row)}</ul>")] == DAYS


@pytest.mark.parametrize("day", ["03-{day}", "Mar {day}"])
def test_the_year_may_stand_in_a_heading(day):
    row = ROW % ("/{slug}", f" <span>{day}</span>")
    archive = f"<h2>2023</h2><ul>{each(row, range(4))}</ul><h2>2021</h2><ul>{each(row, range(4, 8))}</ul>"
    assert [item.date.date() for item in items(archive)] == [
        one.replace(year=2023 if n < 4 else 2021) for n, one in enumerate(DAYS)
    ]


PIECES = [f"<{tag}>" for tag in ("ul", "li", "h1", "h2", "p", "div", "table", "tr", "td", "dt", "dd", "time", "o:p")]
PIECES += ["</li>", "</div>", "</a>", "</h2>", "<br>", "<noscript>", "<img src=a alt=' '>", '<div class="post" id=p1>']
PIECES += [f'<a href="{href}">' for href in ("/jobs/1", "/jobs/2", "/u/3", "#", "#!/x", "http://[", "?page=2")]
PIECES += [" ", "\xa0", "2026", "28 Mar", "2026-03-28", "Title:", "v1.2.0", TITLES[0], text(1)]


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.integers(1, 4))
def test_no_markup_makes_detection_fail(pieces, count):
    html = "".join("".join(pieces).replace("/1", f"/1{n}") for n in range(count))
    for found in detect_lists(Page("https://example.org/jobs", html)):
        assert 0 <= found.confidence <= 1 and found.selectors["title_selector"]
