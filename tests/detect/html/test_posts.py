"""A thread's items are its posts."""

import pytest

from feedspiders import find_items
from feedspiders.detect import KnownItem, detect_lists, find_again
from feedspiders.extract.page import Page
from training.made.parts import PLACES, TITLES, each, framed, text
from training.made.rare import POSTS, posts

URL = "https://example.org/threads/firmware.7/"


def thread(kind, count=6, around="%s"):
    return framed("<h1>Firmware</h1>" + around % posts(POSTS[kind], count))


@pytest.mark.parametrize("around", ["%s", '<div id="app"></div><noscript>%s</noscript>'], ids=["plain", "noscript"])
@pytest.mark.parametrize("kind", POSTS)
def test_each_post_has_its_text_author_date_and_link(kind, around):
    items = find_items(thread(kind, 8, around), URL)
    items.sort(key=lambda item: item.date, reverse=True)
    assert [item.title.partition(",")[0] for item in items] == TITLES
    assert all(title in item.description for title, item in zip(TITLES, items, strict=True))
    assert [item.author for item in items] == [f"{place} Sam" for place in PLACES]
    assert [item.date.day for item in items] == [28 - n for n in range(8)]
    assert [item.link[-1] for item in items] == list("01234567")


def test_a_link_with_a_session_gives_way_to_the_posts_id():
    html = thread("articles").replace('href="#', f'href="?sid={"0f" * 16}#')
    assert {item.link for item in find_items(html, URL)} == {f"{URL}#post-1{n}" for n in range(6)}


def test_the_comments_under_an_article_are_no_thread():
    html = framed(f"<h1>Firmware</h1>{text(12)}<h2>Comments</h2>{posts(POSTS['articles'], 4)}")
    assert find_items(html, "https://example.org/news/new-firmware-is-out") == []


def test_a_forums_index_is_a_list_of_threads():
    row = (
        '<div class="topic" id="t{n}"><h3><a href="/threads/{slug}">{title}</a></h3><a href="/u/{n}">{place} Sam</a>'
        '<time>{date}</time><p class="excerpt">I have a question about the harbour at {place}.</p></div>'
    )
    found = detect_lists(Page("https://example.org/forum/7", framed(each(row))))[0]
    assert (found.is_thread, found.sample) == (False, tuple(TITLES[:3]))


def test_posts_are_found_again_after_a_redesign():
    known = [KnownItem(item.title, item.link, item.description) for item in find_items(thread("articles"), URL)]
    found = find_again(Page(URL, thread("ids without links", 8)), known)
    assert (found.is_thread, found.count) == (True, 8)


@pytest.mark.parametrize("around", ["<noscript>%s</noscript>", '<div class="page-header">%s</div>'])
def test_a_thread_beside_a_login_form_is_no_wall(around):
    form = '<form><input name="user"><input type="password" name="pass"><button>Go</button></form>'
    assert len(find_items(thread("articles", 8, around + form), URL)) == 8


def test_a_thread_may_be_named_in_another_language():
    post = (
        '<div class="reponse" id="r1{n}"><div class="entete"><a href="/membre/{n}">{place} Sam</a> '
        '<span>{day}/03/2026 à 10:15</span></div><div class="contenu">%s</div></div>'
    )
    items = find_items(framed(f"<h1>Micrologiciel</h1>{posts(post, 6)}"), "https://example.org/sujet/7")
    assert {(item.author, item.link[-4:]) for item in items} == {(f"{PLACES[n]} Sam", f"#r1{n}") for n in range(6)}
