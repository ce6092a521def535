"""Whether a list is the page's own, and whether another is nearly as likely."""

import pytest

from feedspiders import find_items
from feedspiders.detect import detect_lists
from feedspiders.detect.models import model
from feedspiders.extract.page import Page
from training.made.boxes import BOXES, JOB, OWN_LISTS, TEASER, teasers
from training.made.parts import PROSE, TITLES, each, text


def lists_at(path, content):
    return detect_lists(Page(f"https://example.org{path}", f"<body><h1>Harbour</h1>{content}</body>"))


@pytest.mark.parametrize("kind", BOXES)
def test_a_box_is_minor(kind):
    assert lists_at(*BOXES[kind])[0].is_minor


@pytest.mark.parametrize("kind", OWN_LISTS)
def test_a_pages_own_list_is_not_minor(kind):
    assert not lists_at(*OWN_LISTS[kind][:2])[0].is_minor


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


def test_two_like_lists_are_a_close_call():
    first, second = lists_at("/", f"<ul>{each(JOB % '/jobs')}</ul><ol>{each(JOB % '/events', range(1, 8))}</ol>")
    assert (first.is_close_call, second.count) == (True, 7)


def test_a_far_smaller_list_is_no_close_call():
    first, _ = lists_at("/", f"{teasers(8)}<ol>{each(JOB % '/events', range(5, 8))}</ol>")
    assert not first.is_close_call


def test_a_plain_list_is_sure_and_says_why():
    (found,) = lists_at("/blog", teasers(8))
    assert (found.doubt, found.confidence > 0.95, found.title_confidence > 0.95) == (None, True, True)
    assert "it is much of the page" in found.pros


def test_a_runner_up_says_why_it_lost():
    _, box = lists_at("/", f"{teasers(8)}<aside><ol>{each(JOB % '/events', range(4, 8))}</ol></aside>")
    assert box.is_box and box.confidence < 0.05 and box.cons


def test_doubtful_titles_come_with_the_other_choice():
    row = '<li><div><a href="/x/{n}">{title}</a></div><div><h3>%s</h3></div><a href="/{n}.pdf">PDF</a></li>'
    rows = "".join(each(row % TITLES[-1 - n], [n]) for n in range(8))
    first, second = lists_at("/", f"<ul>{rows}</ul>")
    assert first.doubt == "titles"
    assert {first.sample[0], second.sample[0]} == {TITLES[0], TITLES[-1]}


def test_a_crawl_that_detects_nothing_loads_no_model():
    model.cache_clear()
    assert find_items(teasers(8), "https://example.org/", item_selector="div.card", title_selector="h3")
    assert model.cache_info().currsize == 0


@pytest.mark.parametrize("path", ["/", "/info", "/news"])
def test_two_sections_without_links_are_no_list(path):
    sections = "<article><h2>Registration</h2><p>It is closed.</p></article>"
    sections += "<article><h2>Fees and funding</h2><p>Ask us.</p></article>"
    assert all(found.is_minor for found in lists_at(path, sections))


def test_top_stories_join_bare_links_that_lead_all_over_the_web():
    top = '<p><a href="https://a.example/it-is-back"><b>AGAIN</b></a></p><p><a href="https://b.example/why-it-is"><i>Why</i></a></p>'
    column = each('<p><a href="https://paper{n}.example/{slug}">{title}</a></p>')
    assert lists_at("/", f'<div class="top">{top}</div><div class="column">{column}</div>')[0].count == 10
