"""The common shapes of listing pages, read through the selectors that detection writes."""

from datetime import UTC, date, datetime

import pytest

from feedspiders.detect import detect_lists
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.page import Page
from tests.detect.pages import page_with, rows_of
from training.made.boxes import NO_LISTS
from training.made.classic import DATED, UNDATED
from training.made.modern import MODERN
from training.made.parts import MENU, PROSE, TITLES, each


@pytest.mark.parametrize("shape", DATED | UNDATED | MODERN)
def test_the_main_list_gives_its_titles_and_links(shape):
    page = page_with((DATED | UNDATED | MODERN)[shape])
    found = detect_lists(page)[0]
    rows = rows_of(page, found)
    assert [row["title"] for row in rows] == TITLES, found
    assert [row["link"] for row in rows] == [f"/news/{n}" for n in range(8)], found
    assert (found.count, found.sample) == (8, tuple(TITLES[:3]))
    assert not found.is_minor
    assert ("date_selector" in found.selectors) == (shape in DATED)


@pytest.mark.parametrize("shape", DATED)
def test_each_item_gets_its_own_date(shape):
    page = page_with(DATED[shape])
    found = detect_lists(page)[0]
    reader = DateReader(datetime(2026, 6, 1, tzinfo=UTC))
    dates = [reader.read(row["dates"]).date() for row in rows_of(page, found)]
    assert dates == [date(2026, 3, 28 - n) for n in range(8)], found


@pytest.mark.parametrize("count", [2, 3])
def test_a_short_list_that_is_all_the_page_has(count):
    items = "".join(f'<li class="post"><a href="/{name}">{name}</a></li>' for name in "ABC"[:count])
    for body in (f"<ul>{items}</ul>", f"{MENU}<h1>Blog</h1><ul>{items}</ul>"):
        assert detect_lists(Page("https://example.org/", body))[0].sample == tuple("ABC"[:count])


def test_two_posts_beat_a_long_sidebar():
    posts = each('<article><h2><a href="{href}">{title}</a></h2><p>' + PROSE + "</p></article>", range(2))
    archive = "".join(f'<li><a href="/{year}/03">March {year}</a> (4)</li>' for year in range(1990, 2026))
    assert detect_lists(page_with(f"<div>{posts}</div><div><ul>{archive}</ul></div>"))[0].sample == tuple(TITLES[:2])


@pytest.mark.parametrize(
    "release",
    [
        "<h2>v1.{n}.0</h2><ul><li>Fixed fault {n} in the parser</li><li>Made start-up faster</li></ul>",
        '<h2 id="r{n}">1.{n}.0 ({date})</h2><h3>Fixed</h3><ul><li>Fault {n} <a href="/pull/{n}1">#{n}1</a></li>'
        '<li>Slow start {n} <a href="/pull/{n}2">#{n}2</a></li><li>A crash <a href="/pull/{n}3">#{n}3</a></li></ul>',
        '<section><h2>Release 1.{n}.0 <a href="#r{n}">¶</a></h2><p>Fixed fault {n} in the parser.</p></section>',
    ],
)
def test_a_changelog_has_one_item_for_each_release(release):
    page = page_with(each(release))
    rows = rows_of(page, detect_lists(page)[0])
    assert [f"1.{n}.0" in row["title"] and f"ault {n}" in row["description"] for n, row in enumerate(rows)] == [
        True
    ] * 8


@pytest.mark.parametrize(
    "notice",
    [
        '<div class="notice"><h3>{title}</h3><span>{date}</span><p>' + PROSE + "</p></div>",
        "<h3>{title}</h3><p>{date}</p><p>" + PROSE + "</p>",
        "<tr><td>{date}</td><td>{title}</td></tr>",
    ],
)
def test_dated_notices_need_no_links(notice):
    page = page_with(f"<table>{each(notice)}</table>" if "<tr>" in notice else each(notice))
    found = detect_lists(page)[0]
    assert [(row["title"], row["dates"][-1].strip()) for row in rows_of(page, found)] == [
        (title, f"2026-03-{28 - n}") for n, title in enumerate(TITLES)
    ]
    assert "link_selector" not in found.selectors


@pytest.mark.parametrize("kind", NO_LISTS)
def test_a_page_without_a_list_gives_none(kind):
    assert all(found.is_minor for found in detect_lists(page_with(NO_LISTS[kind])))
