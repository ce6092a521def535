"""The common shapes of listing pages, read through the selectors that detection writes."""

from datetime import UTC, date, datetime

import pytest

from feedspiders.extract.dates import DateReader
from feedspiders.extract.detect import detect_lists
from feedspiders.extract.page import Page

from .pages import MENU, PROSE, TITLES, each, page_with, rows_of

DATED = {
    "cards": each(
        '<div class="card"><a href="/tag/local">Local</a><h2><a href="{href}">{title}</a></h2>'
        '<time datetime="{date}">in March</time><p>A short summary of story {n}, in a sentence.</p></div>'
    ),
    "whole-card links": each(
        '<a class="card" href="{href}"><img src="/{n}.jpg"><span>March {day}, 2026</span><h3>{title}</h3>'
        "<p>A short summary of story {n}, in a sentence that is longer than the title.</p></a>"
    ),
    "whole-card links with no heading": each(
        '<li><a href="{href}"><div><div>{day} March 2026</div><div>{title}</div><div>Local</div></div></a></li>'
    ),
    "a link around the card": each('<a href="{href}"><article><h3>{title}</h3><small>{date}</small></article></a>'),
    "an overlay link": each(
        '<div class="tile"><a class="cover" href="{href}"></a><h3>{title}</h3><span>{day}.03.2026</span></div>'
    ),
    "read-more links": each(
        '<div class="news"><h3>{title}</h3><em>{day}/03/2026</em><p>'
        + PROSE
        + '</p><a href="{href}">Read more</a></div>'
    ),
    "a bold title and a read-more link": each(
        "<div><b>{title}</b><br><i>{date}</i><p>Story {n}. " + PROSE + '</p><a href="{href}">More</a></div>'
    ),
    "a date inside the link": each('<li><a href="{href}"><span>{date}</span>{title}</a></li>'),
    "a date as loose text in the item": each('<li>{date} <a href="{href}">{title}</a></li>'),
    "a date in three boxes": each(
        '<div class="event"><div class="when"><b>{day}</b><i>Mar</i><u>2026</u></div><a href="{href}">{title}</a></div>'
    ),
    "a byline": each(
        '<article><h2><a href="{href}">{title}</a></h2><p class="meta">By <a href="/author/{n}">Writer {n}</a> on '
        'March {day}, 2026 in <a href="/c">Local</a> | <a href="{href}#comments">{n} comments</a></p></article>'
    ),
    "published and updated": each(
        '<article><h2><a href="{href}">{title}</a></h2><time class="updated" datetime="2026-04-01">April</time>'
        '<time class="published" datetime="{date}">March</time></article>'
    ),
    "a table": '<table><tr><th><a href="?sort=d">Date</a></th><th><a href="?sort=t">Title</a></th></tr>'
    + each('<tr><td>03/{day}/2026</td><td><a href="{href}">{title}</a></td></tr>')
    + '<tr><td colspan="2"><a href="?page=2">Next page</a></td></tr></table>',
    "a table of documents": "<table><tr><td>No.</td><td>Case</td><td>Filed</td><td>File</td></tr>"
    + each('<tr><td>26-10{n}</td><td>{title}</td><td>{date}</td><td><a href="{href}">PDF</a></td></tr>')
    + "</table>",
    "striped rows": "<table>"
    + each('<tr class="{stripe}"><td class="{stripe}"><a href="{href}">{title}</a></td><td>{date}</td></tr>')
    + "</table>",
    "a forum": '<table><tr><td colspan="4"><a href="/f">Town talk</a></td></tr>'
    + each(
        '<tr><td><a href="{href}#new"><img src="/new.gif" alt="Unread"></a></td><td><a href="{href}#new">»</a> '
        '<a href="{href}">{title}</a> <small><a href="{href}?p=2">2</a></small></td>'
        '<td><a href="/profile.php?u={n}">member_number_{n}</a></td><td>Mar {day}, 2026 10:15 am</td></tr>'
    )
    + "</table>",
    "two rows to an item": "<table>"
    + each(
        '<tr><td>{n}.</td><td><a href="{href}">{title}</a></td></tr>'
        '<tr><td colspan="2">{date} by <a href="/user/{n}">someone</a></td></tr>'
    )
    + "</table>",
    "a table layout": '<table><tr><td width="150"><table>'
    + each('<tr><td><a href="/m/{n}">Part {n}</a></td></tr>')
    + '</table></td><td width="600"><table>'
    + each('<tr><td><font><a href="{href}">{title}</a></font> <font>{date}</font></td></tr>')
    + "</table></td></tr></table>",
    "headings without wrappers": each('<h3><a href="{href}">{title}</a></h3><p>{date}</p><p>' + PROSE + "</p>"),
    "dates before headings": each(
        '<p class="date">{date}</p><h3><a href="{href}">{title}</a></h3><p>' + PROSE + "</p>"
    ),
    "terms and definitions": "<dl>" + each('<dt><a href="{href}">{title}</a></dt><dd>{date}</dd>') + "</dl>",
    "dates as terms": "<dl>" + each('<dt>2026年3月{day}日</dt><dd><a href="{href}">{title}</a></dd>') + "</dl>",
    "one list for each day": each('<h2>{day} March 2026</h2><ul><li><a href="{href}">{title}</a></li></ul>'),
    "links between line breaks": "<p>" + each('{date} - <a href="{href}">{title}</a><br>') + "</p>",
    "dates after bare links": "<p>" + each('<a href="{href}">{title}</a> ({date})<br>') + "</p>",
    "rows of a grid": "".join(
        '<div class="row">'
        + each('<div class="col-4"><div class="teaser"><a href="{href}">{title}</a><i>{date}</i></div></div>', part)
        + "</div>"
        for part in (range(3), range(3, 6), range(6, 8))
    ),
    "full posts": each(
        '<div class="post post-{n}0 category-c{n}"><h2><a href="{href}">{title}</a></h2><div class="entry">'
        + f'<p>{PROSE} See <a href="/x/{{n}}">another long page about the very same thing</a>.</p>' * 4
        + "<h3>Links</h3><ul>"
        + "".join(
            f'<li><a href="/see/{{n}}/{k}">Further reading, volume {k} of the set {{n}}</a></li>' for k in range(6)
        )
        + '</ul></div><p class="postmetadata">Posted on March {day}th, 2026</p></div>'
    ),
    "posts under their day's heading": each(
        '<div class="date-outer"><h2 class="date-header">Monday, March {day}, 2026</h2><div class="date-posts">'
        '<div class="post"><h3><a href="{href}">{title}</a></h3><div class="post-body">'
        + PROSE
        + "</div></div></div></div>"
    ),
    "a wrapper named after the sidebar": '<div class="content-sidebar-wrap"><h1>News</h1>'
    + each('<div class="item"><a href="{href}">{title}</a> <span>{date}</span><p>' + PROSE + "</p></div>")
    + "</div>",
    "utility classes": '<div class="grid gap-4 md:grid-cols-2">'
    + each('<div class="flex p-4"><a class="text-lg" href="{href}">{title}</a><p class="text-sm">{date}</p></div>')
    + "</div>",
    "a larger first item": each('<div class="lead story"><h2><a href="{href}">{title}</a></h2><i>{date}</i></div>', [0])
    + each('<div class="story"><h3><a href="{href}">{title}</a></h3><i>{date}</i></div>', range(1, 8)),
    "adverts between the items": each(
        '<div class="job"><a href="{href}">{title}</a><span>{date}</span></div><div class="ad"><a href="/ad">Ad</a></div>'
    ),
}
UNDATED = {
    "bare links": "<ul>" + each('<li><a href="{href}">{title}</a></li>') + "</ul>",
    "products": each(
        '<li class="product"><a href="{href}"><img src="/{n}.jpg" alt="Photo"></a><a href="/brand/{n}">Maker {n}</a>'
        '<div class="name"><a href="{href}">{title}</a></div><b>$1{n}.99</b><a href="/cart?add={n}">Add to cart</a></li>'
    ),
    "products in table cells": "<table>"
    + "".join(
        "<tr>"
        + each('<td><a href="{href}"><img src="/{n}.jpg"></a><br><a href="{href}">{title}</a><br>€1{n}</td>', part)
        + "</tr>"
        for part in (range(4), range(4, 8))
    )
    + "</table>",
    "pictures alone": each('<div class="photo"><a href="{href}"><img src="/{n}.jpg" alt="{title}"></a></div>'),
    "a category ahead of the title": each('<li><a href="/c/{n}">[Part {n}]</a> <a href="{href}">{title}</a></li>'),
    "a linked summary": each(
        '<div class="item"><div><a href="{href}">{title}</a></div><div><a href="{href}">Story {n}. '
        + PROSE
        + "</a></div></div>"
    ),
    "questions with tags": each(
        '<div class="question"><div>{n} votes</div><h3><a href="{href}">{title}</a></h3><ul>'
        + "".join(f'<li><a href="/tagged/t{{n}}{k}">topic-{{n}}{k}</a></li>' for k in range(5))
        + "</ul></div>"
    ),
    "an unnamed menu that is longer": "<div><ul>"
    + "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(90))
    + "</ul></div><div>"
    + each('<div><a href="{href}"><img src="/{n}.jpg"></a><a href="{href}">{title}</a> <b>1{n}.99 EUR</b></div>')
    + "</div>",
}


@pytest.mark.parametrize("shape", DATED | UNDATED)
def test_the_main_list_gives_its_titles_and_links(shape):
    page = page_with((DATED | UNDATED)[shape])
    found = detect_lists(page)[0]
    rows = rows_of(page, found)
    assert [row["title"] for row in rows] == TITLES, found
    assert [row["link"] for row in rows] == [f"/news/{n}" for n in range(8)], found
    assert (found.count, found.sample) == (8, tuple(TITLES[:3]))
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


NO_LISTS = {
    "about us": "<h1>About us</h1><p>We are a town.</p>",
    "an article": f"<article><h1>{TITLES[0]}</h1><time>2026-03-01</time>"
    + each("<h2>Part {n}</h2><p>" + PROSE + ' As told in <a href="{href}">{title}</a>, it went well.</p>')
    + "</article>",
    "an article with further reading": f"<h1>{TITLES[0]}</h1>{f'<p>{PROSE}</p>' * 12}<ul>"
    + each('<li><a href="{href}">{title}</a></li>', range(3))
    + "</ul>",
    "an article with comments": f'<h1>{TITLES[0]}</h1>{f"<p>{PROSE}</p>" * 5}<ol id="comments">'
    + each('<li><a href="/u/{n}">Reader {n}</a> <a href="#c{n}">{date}</a><p>I agree with it.</p></li>')
    + "</ol>",
    "numbered sections": each("<h2>2.{n} Scope of the terms</h2><p>" + PROSE + "</p>"),
    "a table of contents": "<ul>" + each('<li><a href="#s{n}">{title}</a></li>') + f"</ul><p>{PROSE}</p>",
    "a tag cloud": "<div>" + each('<a href="/tag/t{n}">topic{n}</a> ') + "</div>",
    "pagination": "<div>" + each('<a href="?page={n}">{n}</a> ') + "</div>",
    "a language picker": "<ul>"
    + "".join(f'<li><a href="/{name[:2].lower()}/">{name}</a></li>' for name in ("English", "Deutsch", "Français"))
    + "</ul>",
    "an unnamed menu": "<ul>"
    + "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "About", "Services", "Contact"))
    + "</ul><h1>Welcome</h1><p>We are a town.</p>",
    "a login form": '<form><input type="password"></form><p><a href="/forgot">Have you forgotten your password?</a></p>'
    '<p><a href="/join">Create a new account for free</a></p>',
    "a consent wall": f"<h1>Before you go on</h1><p>{PROSE}</p><ul>"
    '<li><a href="/privacy">Read our privacy policy</a></li><li><a href="/cookies">Manage your cookie settings</a></li>'
    "</ul><button>Accept all</button>",
    "recent posts in the footer": "<h1>Back soon</h1><footer><ul>"
    + each('<li><a href="{href}">{title}</a> {date}</li>', range(4))
    + "</ul></footer>",
    "nothing": "",
}


@pytest.mark.parametrize("kind", NO_LISTS)
def test_a_page_without_a_list_gives_none(kind):
    assert detect_lists(page_with(NO_LISTS[kind])) == []
