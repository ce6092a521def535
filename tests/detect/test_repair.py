from datetime import UTC, datetime

import pytest

from feedspiders.detect import KnownItem, find_again
from tests.detect.pages import page_with, rows_of
from training.made.parts import PROSE, TITLES, URL, each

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


def bare(**more):
    return [KnownItem(item.title, item.link, **more) for item in stored()]


def test_the_author_and_extra_fields_are_found_again():
    page = page_with(
        each('<div><h3><a href="{href}">{title}</a></h3><i>Deck {n}</i><b>By Ann {n}</b><u>$1{n}</u></div>')
    )
    known = [
        KnownItem(item.title, item.link, author=f"Ann {n}", fields={"team": f"Deck {n}", "price": "$99"})
        for n, item in enumerate(stored())
    ]
    selectors = find_again(page, known).selectors
    assert [selectors[key] for key in ("author_selector", "fields.team", "fields.price")] == ["b", "i", "u"]


def test_no_field_is_added_that_the_items_never_had():
    page = page_with(each('<div><h3><a href="{href}">{title}</a></h3><u>$1{n}</u></div>'))
    assert set(find_again(page, bare()).selectors) == {"item_selector", "title_selector", "link_selector"}


def test_a_description_of_short_lines_stays_one():
    page = page_with(each('<div><h3><a href="{href}">{title}</a></h3><i>Leith</i><b>Deck</b></div>'))
    found = find_again(page, bare(description="<p>Leith</p><p>Deck</p>"))
    assert rows_of(page, found)[0]["description"] == "<p>Leith Deck</p>"


def test_titles_and_links_that_patterns_both_changed():
    page = page_with(each(CARD.replace("{title}", "Town: {title}")))
    known = [KnownItem(title, f"https://reader.example/{n}") for n, title in enumerate(TITLES)]
    assert [row["link"] for row in rows_of(page, find_again(page, known))] == [f"/news/{n}" for n in range(8)]


def test_a_new_lead_story_joins_the_list():
    lead = each('<section class="hero"><a href="{href}"><h2>{title}</h2></a></section>', [0])
    page = page_with(f"{lead}<div>{each(CARD, range(1, 8))}</div>")
    assert find_again(page, stored(range(1, 8))).count == 8


def test_a_section_that_was_not_followed_stays_out():
    page = page_with(f'<div id="town">{each(CARD, range(4))}</div><div id="sport">{each(CARD, range(4, 8))}</div>')
    assert find_again(page, stored(range(4))).count == 4


def test_a_most_read_box_is_not_the_list():
    fresh = each(CARD.replace("{title}", "A story that is new today, part {n}").replace("{href}", "/news/2{n}"))
    page = page_with(f"<div>{fresh}</div><div><h2>Most read</h2><ul>{each(LINK, range(6))}</ul></div>")
    assert find_again(page, bare()) is None


def test_a_wall_with_a_few_teasers_is_not_the_list():
    form = '<h1>Sign in</h1><form><input name="user"><input type="password"></form>'
    assert find_again(page_with(f"{form}<ul>{each(LINK, range(2))}</ul>"), bare()[:2]) is None
