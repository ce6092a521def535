import asyncio
from datetime import UTC, datetime

import pytest

from feedspiders import find_items
from feedspiders.errors import CrawlError, DefinitionError
from tests.support.pages import STORY, html, stories, story

URL = "https://town.example/news/"
PAGE = stories(*(story(f"Café report, part {n}", f"{n}?utm_source=x", f"<time>{n} May 2026</time>") for n in (3, 2, 1)))


def test_a_pages_list_is_detected_and_cleaned():
    first = find_items(PAGE, URL)[0]
    assert (first.title, first.link, first.date) == ("Café report, part 3", URL + "3", datetime(2026, 5, 3, tzinfo=UTC))


def test_the_keys_of_a_site_apply():
    assert [item.link for item in find_items(PAGE, URL, **STORY, exclude="part 2", reverse=True)] == [
        URL + "1",
        URL + "3",
    ]


def test_text_is_not_decoded_again_by_the_pages_label():
    labelled = PAGE.replace("<head>", '<head><meta charset="windows-1252">')
    assert (
        find_items(labelled, URL)[0].title
        == find_items(labelled.encode("cp1252"), URL)[0].title
        == "Café report, part 3"
    )


def test_an_item_without_a_date_has_none():
    assert find_items(stories("A"), URL, **STORY)[0].date is None


def test_a_page_without_a_list_gives_no_items():
    assert find_items(html("<p>Welcome</p>"), URL) == []


def test_it_works_inside_an_event_loop():
    async def callback():
        return find_items(PAGE, URL)

    assert len(asyncio.run(callback())) == 3


def test_nothing_is_fetched(website):
    assert len(find_items(PAGE, website.origin + "/", full_text=True, next_selector="a", dynamic=True)) == 3
    assert not website.calls


def test_a_wrong_key_is_named():
    with pytest.raises(DefinitionError, match='did you mean "item_selector"'):
        find_items(PAGE, URL, item_selectr="div")


def test_a_page_that_cannot_be_read_raises():
    with pytest.raises(CrawlError, match="is not JSON"):
        find_items(PAGE, URL, source="json", item_selector="posts")
