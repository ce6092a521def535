"""Whether a list is the page's own, and whether another is nearly as likely."""

import pytest

from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page

from .pages import PROSE, each

TEASER = (
    '<div class="card"><img src="/{n}.jpg"><h3><a href="/blog/story-number-{n}">{title}</a></h3><i>{date}</i></div>'
)
JOB = '<li><h3><a href="%s/{n}">{title}</a></h3><p>Bergen, full-time</p></li>'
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
    "other products": ("/bell", PRODUCT + text(1) + teasers(8)),
    "teasers beside a list that is loading": (
        "/",
        f"<div>Loading…</div><section><h2>Life here</h2>{teasers(3)}</section>",
    ),
}
OWN_LISTS = {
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


def test_two_like_lists_are_a_close_call():
    first, second = lists_at("/", f"<ul>{each(JOB % '/jobs')}</ul><ol>{each(JOB % '/events', range(1, 8))}</ol>")
    assert (first.is_close_call, second.count) == (True, 7)


def test_a_far_smaller_list_is_no_close_call():
    first, _ = lists_at("/", f"{teasers(8)}<ol>{each(JOB % '/events', range(5, 8))}</ol>")
    assert not first.is_close_call
