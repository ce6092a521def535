"""Whether a list is the page's own, and whether another is nearly as likely."""

import pytest

from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page

from .pages import PROSE, each

TEASER = (
    '<div class="card"><img src="/{n}.jpg"><h3><a href="/blog/story-number-{n}">{title}</a></h3><i>{date}</i></div>'
)
JOB = '<li><h3><a href="%s/{n}">{title}</a></h3><p>Bergen, full-time</p></li>'
CARD = '<div class="card"><img src="/{n}.jpg"><h3><a href="/things/{n}">{title}</a></h3><b>%s</b></div>'
COMMENT = '<li id="c{n}"><b>Reader no. {n}</b> <a href="/p#c{n}">{date}</a><p>{title}, I hear.</p></li>'
SOURCE = '<li><a href="https://paper{n}.example/{n}">{title}</a> <i>{date}</i></li>'
CHAPTER = "<section><h2>{title}</h2>" + f"<p>{PROSE}</p>" * 5 + '<a href="/guides/{n}">More</a></section>'
ARTICLE = '<meta property="og:type" content="article">'
PRODUCT = '<script type="application/ld+json">{"@type": "Product", "name": "Bell"}</script>'


def text(paragraphs):
    return f"<p>{PROSE}</p>" * paragraphs


def teasers(count):
    return f"<div>{each(TEASER, range(count))}</div>"


def lists_at(path, content):
    return detect_lists(Page(f"https://example.org{path}", f"<body><h1>Harbour</h1>{content}</body>"))


BOXES = {
    "related stories": ("/p", f"{text(3)}<h2>You may also like</h2>{teasers(8)}"),
    "stories like the one that is open": ("/blog/ferry-fares-go-up", text(5) + teasers(8)),
    "teasers on a page about the company": ("/about", f"{text(8)}<h2>From the blog</h2>{teasers(5)}"),
    "a few related things under a short text": ("/p", f"<p>Brass.</p><h2>Related</h2>{teasers(5)}"),
    "comments": ("/p", f"{text(5)}<h2>8 thoughts on the harbour</h2><ol>{each(COMMENT)}</ol>"),
    "references": ("/p", f"{text(5)}<h2>References</h2><ol>{each(SOURCE)}</ol>"),
    "undated cards in one part of a page": ("/p", f"{text(9)}<h2>Our work</h2><div>{each(CARD % '')}</div>"),
    "the chapters of an article": ("/p", ARTICLE + each(CHAPTER)),
    "other products": ("/bell", PRODUCT + text(1) + teasers(8)),
    "teasers beside a list that is loading": (
        "/",
        f"<div>Loading…</div><section><h2>Life here</h2>{teasers(3)}</section>",
    ),
}
OWN_LISTS = {
    "a category that calls itself a product": ("/collections/bells", PRODUCT + text(1) + teasers(8)),
    "a list with a second page": ("/p", f'{text(20)}<h2>Related</h2>{teasers(4)}<a href="/p?page=2">Next</a>'),
    "goods under a long introduction": ("/p", f"{text(16)}<h2>Our range</h2><div>{each(CARD % '$12.00')}</div>"),
    "openings on a page about the company": (
        "/company",
        f"{text(12)}<h2>Open positions</h2><ul>{each(JOB % 'https://apply.example/x', range(4))}</ul>",
    ),
    "a short introduction": ("/", text(2) + teasers(3)),
    "a long text below the list": ("/", teasers(6) + text(12)),
    "pages below this one": ("/blog/", text(9) + teasers(4)),
    "a few openings under a long text": (
        "/careers",
        f"{text(6)}<ul>{each(JOB % 'https://jobs.example/x', range(4))}</ul>",
    ),
    "a popular list that is all there is": ("/", f"<h2>Popular this week</h2>{teasers(8)}"),
    "a spinner below the list": ("/", f"<h2>News</h2>{teasers(3)}<div>Loading…</div>"),
}


@pytest.mark.parametrize("kind", BOXES)
def test_a_box_is_minor(kind):
    assert lists_at(*BOXES[kind])[0].is_minor


@pytest.mark.parametrize("kind", OWN_LISTS)
def test_a_pages_own_list_is_not_minor(kind):
    assert not lists_at(*OWN_LISTS[kind])[0].is_minor


def test_the_pages_own_list_goes_ahead_of_a_larger_box():
    openings = f"<ul>{each(JOB % '/careers', range(3, 8))}</ul>"
    first, second = lists_at("/careers", f"{openings}<p>{PROSE}</p><div>Loading</div><h2>Life here</h2>{teasers(6)}")
    assert (first.count, first.is_minor, second.is_minor) == (5, False, True)


def test_openings_with_short_titles_beat_a_row_of_wordy_teasers():
    openings = each('<li><a href="/careers/{n}"><h3>Harbour Pilot no. {n}</h3></a><span>Leith</span></li>', range(6))
    row = each(
        '<div><h3><a href="/blog/{n}">{title}</a></h3><p>Read how we work, in our own words.</p></div>', range(3)
    )
    assert lists_at("/", f"<ul>{openings}</ul><section><h2>Life here</h2>{row}</section>")[0].count == 6


def test_plain_links_above_the_title_are_a_menu():
    menu = each('<li><a href="/products/{n}">{title}</a> and all that goes with it</li>')
    page = Page("https://example.org/p", f"<body><ul>{menu}</ul><h1>Harbour</h1>{text(5)}</body>")
    assert detect_lists(page)[0].is_minor


def test_cards_after_a_button_for_more_are_not_the_lists():
    beside = f"<section>{each(TEASER, range(5, 8))}</section>"
    assert lists_at("/", f"{teasers(5)}<button>Load more</button>{beside}")[0].count == 5


def test_a_release_with_its_date_in_one_heading_is_titled_by_it():
    releases = each(
        "<section><h2>3.{day}.1 ({date})</h2><ul><li><p>{title}, and more was mended.</p></li></ul></section>"
    )
    assert lists_at("/changes", releases)[0].sample[0].startswith("3.28.1")


def test_the_headings_inside_dated_posts_are_no_items():
    chapters = "".join(
        f'<h2 id="c{at}">{{title}}, part {at}<a href="{{href}}#c{at}">#</a></h2>{text(1)}' for at in range(4)
    )
    post = f'<article><h2><a href="{{href}}">{{title}}</a></h2><time>{{date}}</time><div>{chapters}</div></article>'
    assert lists_at("/blog", each(post, range(4)))[0].count == 4


def test_a_table_of_downloads_under_a_text_is_no_list():
    rows = each('<tr><td>2.{day}.10</td><td><a href="https://files.example/{n}.tgz">tarball</a></td></tr>')
    assert lists_at("/download", f"{text(2)}<table>{rows}</table>") == []


def test_two_like_lists_are_a_close_call():
    first, second = lists_at("/", f"<ul>{each(JOB % '/jobs')}</ul><ol>{each(JOB % '/events', range(1, 8))}</ol>")
    assert (first.is_close_call, second.count) == (True, 7)


def test_a_far_smaller_list_is_no_close_call():
    first, _ = lists_at("/", f"{teasers(8)}<ol>{each(JOB % '/events', range(5, 8))}</ol>")
    assert not first.is_close_call
