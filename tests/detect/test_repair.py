from datetime import UTC, datetime

import pytest

from feedspiders.detect import KnownItem, find_again

from .pages import PROSE, TITLES, URL, each, page_with, rows_of

CARD = (
    '<div class="css-1x9k2"><a href="/tag/local">Local</a><h3><a href="{href}">{title}</a></h3><i>2026-04-0{n}</i>'
    "<b>{date}</b><p>" + PROSE + "</p><div>Summary of story {n}.</div></div>"
)
LINK = '<li><a href="{href}">{title}</a></li>'


def stored(numbers=range(8)):
    return [
        KnownItem(
            TITLES[n],
            f"https://example.org/news/{n}",
            f"<p>Summary of story {n}.</p>",
            datetime(2026, 3, 28 - n, tzinfo=UTC),
        )
        for n in numbers
    ]


def test_the_fields_reproduce_the_stored_items():
    page = page_with(each(CARD))
    found = find_again(page, stored())
    assert [(row["title"], row["link"], row["dates"], row["description"]) for row in rows_of(page, found)] == [
        (TITLES[n], f"/news/{n}", [f"2026-03-{28 - n}"], f"<div>Summary of story {n}.</div>") for n in range(8)
    ]
    assert "css-1x9k2" not in str(found.selectors)


def test_items_may_have_come_and_gone():
    assert find_again(page_with(each(CARD, range(6))), stored(range(3, 8))).count == 6


@pytest.mark.parametrize("href", ["http://www.example.org/news/{n}/?utm_source=x", "/stories/2026/{n}"])
def test_links_may_be_respelled_or_moved(href):
    page = page_with(each(CARD.replace("{href}", href)))
    assert [row["link"] for row in rows_of(page, find_again(page, stored()))] == [href.format(n=n) for n in range(8)]


def test_the_stored_link_is_taken_even_if_it_is_not_the_titles():
    page = page_with(each('<li><a href="https://elsewhere.example/{n}">{title}</a> <a href="{href}">★</a></li>'))
    known = [KnownItem(item.title, item.link) for item in stored()]
    assert [row["link"] for row in rows_of(page, find_again(page, known))] == [f"/news/{n}" for n in range(8)]


def test_titles_that_a_template_added_to_are_known_by_their_links():
    known = [KnownItem(f"{item.title} (Town)", item.link) for item in stored()]
    assert find_again(page_with(each(CARD)), known).sample == tuple(TITLES[:3])


def test_items_without_links_are_known_by_their_titles():
    page = page_with(each("<h2>{title}</h2><p>Summary of story {n}.</p>"))
    found = find_again(page, [KnownItem(item.title, URL, item.description) for item in stored()])
    assert [row["description"] for row in rows_of(page, found)] == [f"<p>Summary of story {n}.</p>" for n in range(8)]


def test_one_stored_item_is_enough_when_title_and_link_agree():
    assert find_again(page_with(each(CARD, range(2))), stored([1])).sample == tuple(TITLES[:2])


def test_the_main_list_wins_over_a_box_of_the_same_posts():
    page = page_with(f"<ul>{each(LINK)}</ul><section>{each(CARD)}</section>")
    assert "Summary" in rows_of(page, find_again(page, stored()))[0]["description"]


@pytest.mark.parametrize(
    "content",
    [
        each(CARD.replace("{title}", "What to do while we are away, tip {n}")),
        f"<h1>Back soon</h1><footer><ul>{each(LINK)}</ul></footer>",
        f"<h1>Sign in</h1><aside><ul>{each(LINK, range(5))}</ul></aside>",
        f"<h1>Back soon</h1><div><h4>Recent posts</h4><ul>{each(LINK, range(3))}</ul></div>",
        f"<h1>Back soon</h1><div><ul>{each(LINK.replace('</a>', '</a> {date}'), range(3))}</ul></div>",
        f"<article><h1>{TITLES[0]}</h1><p>{PROSE}</p><p>{PROSE}</p></article>",
        "",
    ],
)
def test_another_page_is_never_adopted(content):
    assert find_again(page_with(content), stored()) is None


def test_nothing_is_vouched_for_without_a_history():
    assert find_again(page_with(each(CARD)), []) is None
